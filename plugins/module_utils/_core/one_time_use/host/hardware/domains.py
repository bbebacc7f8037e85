"""The libvirt domains that name a device. Their files are read, so libvirt may be down or in a container."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from ....deployments import Deployment
from .nodes import Node
from .pci import PciDevice, attribute

# Packages, and the containers that share these folders with the host
_DEFINED = "etc/libvirt/qemu"  # the other has only the running domains
_FOLDERS = (_DEFINED, "run/libvirt/qemu")
_KOLLA_LIBVIRT = "etc/kolla/nova-libvirt"
_KOLLA_VOLUME = "volumes/nova_libvirt_qemu/_data"
# Docker's and Podman's data folder, and the file and the setting that move it.
_ENGINES = (
    ("var/lib/docker", "etc/docker/daemon.json", re.compile(r'"(?:data-root|graph)"\s*:\s*"/([^"]+)"')),
    (
        "var/lib/containers/storage",
        "etc/containers/storage.conf",
        re.compile(r"""^\s*graphroot\s*=\s*["']/([^"']+)""", re.MULTILINE),
    ),
)
_DAEMONS = (b"libvirtd", b"virtqemud")
_SIGNS_OF_LIBVIRT = ("run/libvirt", "var/lib/libvirt/qemu", _KOLLA_LIBVIRT)


def domains_with(device: PciDevice, nodes: Sequence[Node]) -> Iterator[str]:
    """A stopped domain counts: its owner expects the data to be there when it starts."""
    disks = {os.path.realpath(node.path) for node in nodes if node.is_block}
    seen = set()
    daemons = _daemons(device.root)
    folders = _folders(device.root, daemons)
    if device.deployment and not _shows_stopped_domains(device, folders):
        yield (
            f"deployment is {device.deployment.value}, and the folder in which its libvirt keeps the domains is not "
            "found, so a stopped one may have the device. Start libvirt, or check deployment and root."
        )
        return
    if not folders:
        for sign in [*daemons, *(device.root / name for name in _SIGNS_OF_LIBVIRT)]:
            if sign.exists():
                yield (
                    f"the host has libvirt ({sign}), and no folder of its domains is found, so one may have the "
                    "device. Start libvirt, or make /etc/libvirt/qemu a link to that folder."
                )
                return
    for path in (folder / name for folder, names in folders.items() for name in names if name.endswith(".xml")):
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


def has_domain_folder(root: Path) -> bool:
    return bool(_folders(root, _daemons(root)))


def _shows_stopped_domains(device: PciDevice, folders: Collection[Path]) -> bool:
    """Beside Kolla's container, a folder of the host's own is a leftover."""
    in_container = device.deployment is Deployment.KOLLA and (device.root / _KOLLA_LIBVIRT).exists()
    defined = {folder for folder in folders if folder.match(_DEFINED) or folder.match(_KOLLA_VOLUME)}
    return bool(defined - {device.root / _DEFINED} if in_container else defined)


def _folders(root: Path, daemons: Sequence[Path]) -> dict[Path, list[str]]:
    """Those that exist, with the names in each. A daemon in a container of any kind shows its own under /proc."""
    candidates = [top / folder for top in (root, *(daemon / "root" for daemon in daemons)) for folder in _FOLDERS]
    for usual, settings, moved in _ENGINES:
        candidates += [root / data / _KOLLA_VOLUME for data in (usual, *moved.findall(attribute(root / settings)))]
    found = {}
    for place in candidates:
        # Not glob, which takes a folder that we may not read for an empty one.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            found[place] = sorted(os.listdir(place))
    return found


def _daemons(root: Path) -> list[Path]:
    """Plain calls, because every guard reads the name of every process."""
    found, processes = [], f"{root}/proc"
    for number in filter(str.isdigit, os.listdir(processes) if os.path.isdir(processes) else ()):
        with (
            contextlib.suppress(FileNotFoundError, ProcessLookupError),
            open(f"{processes}/{number}/comm", "rb", 0) as name,
        ):
            if name.read(16).strip() in _DAEMONS:
                found.append(root / "proc" / number)
    return found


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
