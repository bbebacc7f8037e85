"""The guest's disks and NICs, as the kernel and udev see them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .system import System

_IFF_UP = 1
_PERMANENT = "0"
_PCI_ADDRESS = re.compile(r"[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")


class Sighting(NamedTuple):
    """What a rule can know a disk by: the udev properties that hold its serial and its place."""

    kind: str
    serial_key: str
    serial: str
    place_key: str
    place: str


@dataclass(frozen=True)
class Node:
    folder: Path
    properties: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.folder.name


@dataclass(frozen=True)
class Disk(Node):
    sighting: Sighting | None
    partitions: Mapping[str, Node]  # by number

    @property
    def nodes(self) -> list[Node]:
        return [self, *self.partitions.values()]


@dataclass(frozen=True)
class Nic(Node):
    """`mac` is the address that the hardware came with, and None for a bond, a bridge, a VLAN and their like."""

    index: str
    mac: str | None
    in_use: bool
    other_names: tuple[str, ...]

    @property
    def pci_address(self) -> str | None:
        return next((part for part in reversed(self.folder.parts) if _PCI_ADDRESS.fullmatch(part)), None)


def read_disks(system: System) -> list[Disk]:
    disks = []
    for folder in _folders(system, "block"):
        if (folder / "partition").exists() or _text(folder / "hidden") == "1":
            continue
        numbered = sorted((_text(path), path.parent) for path in folder.glob(f"{folder.name}*/partition"))
        partitions = {number: Node(path, _block_properties(system, path)) for number, path in numbered if number}
        properties = _block_properties(system, folder)
        disks.append(Disk(folder, properties, _sighting(system, folder, properties), partitions))
    return disks


def read_nics(system: System) -> list[Nic]:
    links = {link.get("ifname"): link for link in system.links()}
    nics = []
    for folder in _folders(system, "net"):
        index, link = _text(folder / "ifindex"), links.get(folder.name, {})
        if index:
            in_use = bool(int(_text(folder / "flags") or "0", 16) & _IFF_UP) or any(folder.glob("upper_*"))
            mac, names = _own_mac(folder, link), tuple(link.get("altnames", ()))
            nics.append(Nic(folder, _properties(system, f"n{index}"), index, mac, in_use, names))
    return nics


def serials_and_macs(disks: Iterable[Disk], nics: Iterable[Nic]) -> set[str]:
    return {disk.sighting.serial for disk in disks if disk.sighting} | {nic.mac for nic in nics if nic.mac}


def machine_id(system: System) -> str:
    """The UUID of the server or domain, where the firmware tells it."""
    return _text(system.path("/sys/class/dmi/id/product_uuid")).lower()


def _own_mac(folder: Path, link: Mapping[str, Any]) -> str | None:
    """A bond gives all its members one address, and anyone may set another. ip tells permaddr only if it differs."""
    if not (folder / "device").exists() or any(folder.glob("lower_*")):
        return None
    own = link.get("permaddr") or _text(folder / "bonding_slave/perm_hwaddr")
    is_unchanged = bool(link) or _text(folder / "addr_assign_type") == _PERMANENT
    return (own or (_text(folder / "address") if is_unchanged else "")).lower() or None


def _sighting(system: System, folder: Path, properties: Mapping[str, str]) -> Sighting | None:
    if folder.name.startswith("vd"):
        kind, keys = "virtio", ["ID_SERIAL"]
    else:
        # A SCSI disk's ID_SERIAL_SHORT may be cut or be a WWN, where ID_SCSI_SERIAL is whole.
        kind = "nvme" if folder.name.startswith("nvme") else properties.get("ID_BUS", "")
        keys = ["ID_SCSI_SERIAL", "ID_SERIAL_SHORT"]
    key = next((key for key in keys if properties.get(key)), None)
    if key is None or "virtual/block" in str(folder):  # a multipath map repeats the serial of its paths
        return None
    if properties.get("ID_PATH"):
        return Sighting(kind, key, properties[key], "ID_PATH", properties["ID_PATH"])
    return Sighting(kind, key, properties[key], "DEVPATH", f"/{folder.relative_to(system.path('/sys').resolve())}")


def _folders(system: System, subsystem: str) -> list[Path]:
    return [path.resolve() for path in sorted(system.path(f"/sys/class/{subsystem}").glob("*")) if path.is_dir()]


def _block_properties(system: System, folder: Path) -> dict[str, str]:
    return _properties(system, f"b{_text(folder / 'dev')}")


def _properties(system: System, record: str) -> dict[str, str]:
    lines = _content(system.path(f"/run/udev/data/{record}")).split("\n")
    return {key[2:]: value for key, _, value in (line.partition("=") for line in lines) if key.startswith("E:")}


def _text(path: Path) -> str:
    return _content(path).strip()


def _content(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:  # a device may go while it is read
        return ""
