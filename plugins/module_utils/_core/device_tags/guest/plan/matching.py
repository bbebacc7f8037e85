"""Which device of the guest is the tagged one. An address never decides: the guest numbers its buses in its own way."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ....findings import listed
from ....values import as_uuid, shown
from ...model import Device
from ...parse import repeated_tags
from ...schema import DISK, NIC
from ..inventory import Disk, Nic, Sighting

# virtio, ATA and NVMe have room for 20 characters of a serial, and QEMU's SCSI for 36.
_CUTS = (20, 36)
# What a disk on a bus of the document can be in the guest. Other buses, such as none, rule nothing out.
_KINDS = {"pci": ("virtio", "nvme"), "ccw": ("virtio",), "ide": ("ata",), "sata": ("ata",)}
_KINDS |= {"scsi": ("scsi",), "usb": ("usb",)}
# udev has no way to quote a pattern's characters.
_FIT_FOR_A_RULE = re.compile(r"[A-Za-z0-9 #+.,/:=@_-]+")
_KEYS = ("ID_SERIAL", "ID_SERIAL_SHORT", "ID_SCSI_SERIAL", "ID_PATH", "DEVPATH")
_RENEW = "Read a newer document, from the metadata service or a file"


class DiskRole(NamedTuple):
    """`disk` is None while it is unplugged. Without `is_whole`, another disk's serial could look the same."""

    tags: tuple[str, ...]
    serial: str
    sighting: Sighting
    is_whole: bool
    disk: Disk | None


class NicRole(NamedTuple):
    tags: tuple[str, ...]
    mac: str
    nic: Nic | None


class Unresolved(NamedTuple):
    type: str
    tag: str
    reason: str


@dataclass
class Roles:
    """Each of `disks` and `nics` gets rules. `shared` are serials of the document that several disks show."""

    disks: list[DiskRole] = field(default_factory=list)
    nics: list[NicRole] = field(default_factory=list)
    unresolved: list[Unresolved] = field(default_factory=list)
    shared: set[str] = field(default_factory=set)

    @property
    def names_a_device(self) -> bool:
        return any(role.disk for role in self.disks) or any(role.nic for role in self.nics)

    def give_up(self, kind: str, tags: Sequence[str], reason: str) -> None:
        self.unresolved += [Unresolved(kind, tag, reason) for tag in tags]


class _Candidate(NamedTuple):
    sighting: Sighting
    disk: Disk | None


def match(
    devices: Sequence[Device],
    disks: Sequence[Disk],
    nics: Sequence[Nic],
    known: Sequence[Sighting] = (),
    doubted: Collection[str] = (),
) -> Roles:
    """`known` disks keep their rules while unplugged. A `doubted` serial or MAC gets none."""
    roles = Roles()
    repeated: dict[str, set[str | None]] = {}
    for kind in (DISK, NIC):
        tags = [found.key or "" for found in repeated_tags([device for device in devices if device.type == kind])]
        roles.give_up(kind, tags, f"the document has it on more than one {kind}. Give each its own tag")
        repeated[kind] = set(tags)
    present = [_Candidate(disk.sighting, disk) for disk in disks if disk.sighting]
    absent = [_Candidate(sighting, None) for sighting in known]
    by_serial = _grouped(devices, DISK)
    found = {serial: _showing(views, present) or _showing(views, absent) for serial, views in by_serial.items()}
    claims = Counter(candidate.sighting for candidates in found.values() for candidate in candidates)
    for serial, views in by_serial.items():
        own = _tags(views, repeated[DISK])
        reason = _doubt_about_disk(views, found[serial], claims, doubted)
        roles.shared |= {one.sighting.serial for one in found[serial] if one.disk and len(found[serial]) > 1}
        if reason:
            roles.give_up(DISK, own, reason)
        elif own:
            ((sighting, disk),) = found[serial]
            roles.disks.append(DiskRole(own, serial, sighting, _is_whole(serial, sighting), disk))
            roles.give_up(DISK, () if disk else own, _not_found(serial))
    for mac, entries in _grouped(devices, NIC).items():
        _match_nic(roles, mac, _tags(entries, repeated[NIC]), len(entries), nics, doubted)
    roles.unresolved.sort()
    return roles


def _grouped(devices: Sequence[Device], kind: str) -> dict[str, list[Device]]:
    groups: dict[str, list[Device]] = {}
    for device in devices:
        if device.type == kind:
            groups.setdefault((device.serial if kind == DISK else device.mac) or "", []).append(device)
    return dict(sorted(groups.items()))


def _tags(devices: Sequence[Device], but: Collection[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for device in devices for tag in device.tags if tag not in but))


def _showing(views: Sequence[Device], candidates: Sequence[_Candidate]) -> list[_Candidate]:
    serial = views[0].serial or ""
    whole = [one for one in candidates if _is_whole(serial, one.sighting)]
    forms = {_folded(serial[:length]) for length in (*_CUTS, None)} - {""}
    on_its_bus = [
        one
        for one in candidates
        if _folded(one.sighting.serial) in forms
        and any(view.bus not in _KINDS or one.sighting.kind in _KINDS[view.bus] for view in views)
    ]
    # A whole serial beats a cut one, but not from a bus that the document does not name.
    return whole if any(one in on_its_bus for one in whole) else whole + on_its_bus


def _is_whole(serial: str, sighting: Sighting) -> bool:
    """A serial that just fills the room may be the start of a longer one, unless it is a complete UUID."""
    return sighting.serial == serial and (len(serial) not in _CUTS or as_uuid(serial) is not None)


def _folded(serial: str) -> str:
    """On most buses udev puts an underscore for white space."""
    return re.sub(r"\s+", "_", serial.strip())


def _doubt_about_disk(
    views: Sequence[Device], found: Sequence[_Candidate], claims: Counter[Sighting], doubted: Collection[str]
) -> str | None:
    serial = views[0].serial
    if not serial:
        return "the document gives the disk no serial, and an address may point at another. Give the disk a serial"
    # Two views of one disk are each on a bus of their own, and have the same tags.
    if len({view.bus for view in views}) < len(views) or len({frozenset(view.tags) for view in views}) > 1:
        return f"the document gives several disks the serial {shown(serial)}. Give each its own"
    if not found:
        return _not_found(serial)
    sighting, disk = found[0]
    advice = f"Give each disk a serial that differs in its first {_CUTS[0]} characters"
    if len(found) > 1:
        names = listed([one.disk.name for one in found if one.disk])
        return f"{names} all show the serial {shown(sighting.serial)}. {advice}" if disk else _not_found(serial)
    if claims[sighting] > 1:
        return f"several serials of the document show as {shown(sighting.serial)} in the guest. {advice}"
    if not _fits_a_rule(sighting):
        return f"a udev rule cannot match {shown(sighting.serial)}. Give the disk a serial of letters and digits"
    if sighting.serial in doubted:
        if not disk:
            return _not_found(serial)
        return f"disks have changed since the document was made, so {disk.name} may have another role now. {_RENEW}"
    return None


def _fits_a_rule(sighting: Sighting) -> bool:
    has_known_keys = sighting.serial_key in _KEYS and sighting.place_key in _KEYS
    return has_known_keys and all(map(_FIT_FOR_A_RULE.fullmatch, (sighting.serial, sighting.place)))


def _not_found(serial: str) -> str:
    return f"no disk shows the serial {shown(serial)}. Attach it, or renew the document"


def _match_nic(
    roles: Roles, mac: str, tags: tuple[str, ...], entries: int, nics: Sequence[Nic], doubted: Collection[str]
) -> None:
    found = [nic for nic in nics if nic.mac == mac]
    if entries > 1:
        roles.give_up(NIC, tags, f"the document gives several NICs the address {mac}. Give each its own")
    elif len(found) > 1:
        roles.give_up(NIC, tags, f"{listed([nic.name for nic in found])} all came with {mac}. Give each its own")
    elif found and mac in doubted:
        text = f"{found[0].name} was unplugged since the document was made, so it may have another role now. {_RENEW}"
        roles.give_up(NIC, tags, text)
    elif tags:
        roles.nics += [] if mac in doubted else [NicRole(tags, mac, found[0] if found else None)]
        roles.give_up(NIC, () if found else tags, f"no NIC has the address {mac}. Attach it, or renew the document")
