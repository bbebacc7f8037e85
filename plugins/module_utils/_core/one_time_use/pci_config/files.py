"""Nova's files on the host: read as they are, with the devices that they are about."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...codes import Code
from ...errors import InputError
from ...files.ini import Ini
from ...files.limits import MAX_BYTES, too_large
from ...findings import Finding
from .layout import Layout
from .sysfs import Device, devices_under


class HostConfig(NamedTuple):
    file: Ini
    others: Mapping[str, Ini]
    layout: Layout
    unread: Sequence[Finding]
    root: str
    hardware: Sequence[Device]


def read_host(layout: Layout, root: str) -> HostConfig:
    path, orders, hardware = layout.path, layout.orders, devices_under(root)
    file = Ini(path, "") if layout.may_lack(path) and is_missing(path) else read(path)
    others, unread = {name: read(name) for name in orders[0].files if name != path}, []
    for name in sorted({name for order in orders for name in order.files} - {path, *others}):
        try:
            others[name] = read(name)
        except InputError as error:  # Nova may not read it at all
            text = f"If nova-compute reads this file, its entries may hide a tag. {error} Or set config_files."
            unread.append(Finding(Code.SUSPECT_DEVICE_SPEC, "config_files", text, subject=name))
    return HostConfig(file, others, layout, unread, root, hardware)


def is_missing(path: str) -> bool:
    """Unlike os.path.exists, it does not take a folder that may not be entered for an empty one."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def read(path: str) -> Ini:
    return Ini(path, text_of(path))


def text_of(path: str) -> str:
    content = content_of(path)
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line} is not UTF-8, so Nova cannot read it. Save the file as UTF-8.") from None


def content_of(path: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a regular file. Give the path of nova-compute's configuration file.")
        if status.st_size > MAX_BYTES:
            raise too_large(path)
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: str, error: OSError) -> InputError:
    if isinstance(error, PermissionError):
        return InputError(f"{path} cannot be read ({error.strerror}). Use become.")
    return InputError(f"{path} cannot be read ({error.strerror}). Give a file that nova-compute reads, or create it.")
