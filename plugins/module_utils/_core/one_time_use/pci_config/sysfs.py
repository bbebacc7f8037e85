"""The host's PCI devices, from sysfs."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ..model.addresses import pci_address
from .model.selection import Selection, is_within_reach, one_device
from .parse.entry import Entry


class Device(NamedTuple):
    address: str
    selection: Selection
    parent: str | None = None  # set for a virtual function
    has_sriov: bool = False

    def matches(self, entry: Entry) -> bool:
        """The whole address of a physical function also stands for its virtual functions."""
        if entry.selection is None:
            return False
        if self.parent and entry.address == self.parent:
            ids = self.selection.only("vendor_id"), self.selection.only("product_id")
            return entry.selection.overlaps(one_device(self.parent, *ids))
        return entry.selection.overlaps(self.selection)

    def entry_among(self, entries: Sequence[Entry]) -> Entry | None:
        return next(filter(self.matches, entries), None)


def devices_under(root: str) -> list[Device]:
    if not os.path.isdir(root):
        raise InputError(f"root: {root} is not a folder. Give the one that holds the host's sys, usually /.")
    folder = Path(root, "sys/bus/pci/devices")
    try:
        names = sorted(os.listdir(folder)) if folder.is_dir() else []
        devices = [_device(folder / name) for name in names if pci_address(name) == name and is_within_reach(name)]
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}). Check root, or use become.") from None
    return [device for device in devices if device]


def _device(folder: Path) -> Device | None:
    try:
        ids = [_identifier(folder / name) for name in ("vendor", "device")]
    except FileNotFoundError:
        return None  # unplugged since the listing
    link = folder / "physfn"
    parent = os.path.basename(os.path.realpath(link)) if os.path.lexists(link) else None
    return Device(folder.name, one_device(folder.name, *ids), parent, (folder / "sriov_numvfs").exists())


def _identifier(path: Path) -> str:
    text = path.read_text(errors="replace").strip()
    if not re.fullmatch("(0x)?[0-9a-fA-F]{4}", text):
        raise InputError(f"{path} does not hold a PCI ID. Check that root is the host's root folder.")
    return text
