"""The libvirt domains that name a device. Their files are read, so libvirt may be down or in a container."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from .nodes import Node
from .pci import PciDevice

_FOLDERS = (
    # Packages, and the containers that share these folders with the host
    "etc/libvirt/qemu",
    "run/libvirt/qemu",
    # kolla-ansible, on Docker and on Podman
    "var/lib/docker/volumes/nova_libvirt_qemu/_data",
    "var/lib/containers/storage/volumes/nova_libvirt_qemu/_data",
)


def domains_with(device: PciDevice, nodes: Sequence[Node]) -> Iterator[str]:
    """A stopped domain counts: its owner expects the data to be there when it starts."""
    disks = {os.path.realpath(node.path) for node in nodes if node.is_block}
    seen = set()
    for path in _files(device.root):
        try:
            tree = ElementTree.parse(path).getroot()
            named = _names_address(tree, device.address) or _names_disk(tree, device.root, disks)
        except FileNotFoundError:
            continue
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            yield f"{path} is not a domain's XML ({error}), so it may name the device. Repair or remove the file."
            continue
        if named and path.stem not in seen:
            seen.add(path.stem)
            yield (
                f"it is assigned to the libvirt domain {path.stem} ({path}). "
                "If Nova has no such server on this host, destroy and undefine the domain."
            )


def _files(root: Path) -> Iterator[Path]:
    for folder in _FOLDERS:
        # Not glob, which takes a folder that we may not read for an empty one.
        try:
            names = sorted(os.listdir(root / folder))
        except FileNotFoundError:
            continue
        yield from (root / folder / name for name in names if name.endswith(".xml"))


def _names_address(tree: ElementTree.Element, address: str) -> bool:
    """Only an address under <source> is the host's. The others are where the guest sees its devices."""
    for element in tree.iterfind(".//source/address[@slot]"):
        parts = tuple(_number(element.get(part, "0")) for part in ("domain", "bus", "slot", "function"))
        if "{:04x}:{:02x}:{:02x}.{:x}".format(*parts) == address:
            return True
    short = address.removeprefix("0000:")
    return any(short in word.get("value", "").lower() for word in tree.iterfind(".//{*}commandline/{*}arg"))


def _names_disk(tree: ElementTree.Element, root: Path, disks: set[str]) -> bool:
    sources = (source.get("dev") or source.get("file") or "" for source in tree.iterfind(".//disk//source"))
    return any(os.path.realpath(root / path[1:]) in disks for path in sources if path.startswith("/dev/"))


def _number(text: str) -> int:
    """As C reads it, and so libvirt."""
    return int(text, 16 if text.lower().startswith("0x") else 8 if text.startswith("0") else 10)
