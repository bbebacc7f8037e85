"""Write an override on the controller. Several hosts may do so at once."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import InputError, RackwrightError
from ...files.durable import require_writable, write_bytes
from ..pci_config.apply import editing, write
from ..pci_config.tools import Tool


@contextmanager
def editing_in(folder: Path, tool: Tool) -> Iterator[None]:
    """The folder is never made, because the tool would not read a mistyped one."""
    if not os.path.isdir(folder):
        raise InputError(
            f"{folder} is not a folder on the controller. Create it, or set override_dir, or "
            f"one_time_use_override_dir, to the one that {tool.title} reads."
        )
    with editing(str(folder), is_folder=True):
        yield


def save(path: Path, old: str | None, new: str, *, check_mode: bool) -> None:
    try:
        require_writable(path.resolve().parent)
        if old is not None:
            _require_owner(path)
            write(str(path), old, new, check_mode=check_mode)
        elif not check_mode:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_bytes(path, new.encode(), 0o644)
    except OSError as error:
        fix = "Run as the user who runs the deployment tool."
        raise RackwrightError(f"{path} cannot be written on the controller ({error.strerror}). {fix}") from None


def _require_owner(path: Path) -> None:
    """Only root can give the new file another's owner or group, and check mode has to know that."""
    status, user = path.stat(), os.geteuid()
    groups = (os.getegid(), path.resolve().parent.stat().st_gid, *os.getgroups())
    if user and (status.st_uid != user or status.st_gid not in groups):
        raise PermissionError(errno.EPERM, "it belongs to another user or group")
