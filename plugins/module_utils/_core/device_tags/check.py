"""Slips in a document, and the tagged devices that a guest could not tell from another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..codes import Code
from ..fields import duplicates_in
from ..findings import Finding
from ..spelling import closest
from ..values import shown
from .model import FIELDS, Device, are_one_disk
from .parse import document_fault, read_devices
from .schema import ADDRESSES, DISK, NIC

_TYPES = (NIC, DISK, "share")
# virtio, IDE and SATA show a guest no more of a serial. Nova calls the bus of a SATA disk none.
SHORT_SERIAL = 20
_WHOLE_SERIAL_BUSES = ("scsi", "usb")


def unmatchable(
    devices: Sequence[Device], are_one: Callable[[Sequence[Device]], bool] = are_one_disk
) -> Iterator[Finding]:
    """`devices` may hold untagged ones, which count as rivals."""
    alike: dict[tuple[str, str], list[Device]] = {}
    for device in devices:
        alike.setdefault(_seen_as(device), []).append(device)
    for (kind, name), group in alike.items():
        unnamed = [device for device in group if device.tags and not (device.path or device.devname)]
        if kind == DISK and not name:
            yield from (_ambiguous(device, "serial", "has no serial", "Give it one.") for device in unnamed)
        elif kind == NIC and len(group) > 1:
            yield from (_ambiguous(device, "mac", "shares its MAC", "Give each NIC its own.") for device in unnamed)
        elif kind == DISK and not are_one(group) and not _shown_whole_and_differ(group):
            advice = f"Let the serials differ within their first {SHORT_SERIAL} characters."
            yield from (_ambiguous(device, "serial", "shares its serial", advice) for device in unnamed)


def _seen_as(device: Device) -> tuple[str, str]:
    return device.type, (device.mac if device.type == NIC else (device.serial or "")[:SHORT_SERIAL]) or ""


def _shown_whole_and_differ(disks: Sequence[Device]) -> bool:
    return all(disk.bus in _WHOLE_SERIAL_BUSES for disk in disks) and len({disk.serial for disk in disks}) == len(disks)


def _ambiguous(device: Device, field: str, cause: str, advice: str) -> Finding:
    text = f"the {device.type} with the tag {shown(device.tags[0])} {cause}, so a guest may not find it. {advice}"
    return Finding(Code.UNMATCHABLE_DEVICE, field, text)


def check_document(data: Any, source: str) -> list[Finding]:
    """What breaks the schema, and what it has to allow although it is probably a slip."""
    if fault := document_fault(data):
        return [Finding(Code.INVALID_DEVICE, "devices", fault, subject=source)]
    devices, findings = read_devices(data, source)
    findings += [one.about(source) for one in (*duplicates_in(data), *unmatchable(devices), *_without_devices(data))]
    for number, entry in enumerate(data.get("devices", ())):
        if isinstance(entry, dict):
            findings += [one.about(f"{source}, devices[{number}]") for one in (*duplicates_in(entry), *_slips(entry))]
    return findings


def _without_devices(data: Mapping[str, Any]) -> Iterator[Finding]:
    typed = None if "devices" in data else closest("devices", data)
    if typed:
        yield Finding(Code.UNKNOWN_FIELD, typed, f"{shown(typed)} is not read. Did you mean devices?", "devices")


def _slips(entry: Mapping[str, Any]) -> Iterator[Finding]:
    for field, known in (("type", _TYPES), ("bus", tuple(ADDRESSES))):
        value = entry.get(field)
        if value and isinstance(value, str) and value not in known:
            text = f"the {field} {shown(value)} is not known, so a guest may skip it. Known: {', '.join(known)}."
            yield Finding(Code.UNKNOWN_FIELD, field, text, closest(value, known))
    if entry.get("type") in (NIC, DISK):
        for word in entry:
            meant = None if word in FIELDS else closest(word, [field for field in FIELDS if field not in entry])
            if meant:
                yield Finding(Code.UNKNOWN_FIELD, word, f"{shown(word)} is not read. Did you mean {meant}?", meant)


def listed_twice(names: Sequence[str], thing: str) -> list[Finding]:
    text = f"the {thing} is listed twice. Put all its devices into one entry."
    twice = [name for name, times in Counter(names).items() if name and times > 1]
    return [Finding(Code.DUPLICATE_NAME, "name", text, subject=name) for name in twice]
