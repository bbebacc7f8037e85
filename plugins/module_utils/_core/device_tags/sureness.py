"""Which tagged devices a guest could not tell from another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ..codes import Code
from ..findings import Finding
from ..values import shown
from .document import Device, are_one_disk
from .schema import DISK, NIC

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
        doubtful = [device for device in group if device.tags and not (device.path or device.devname)]
        if kind == DISK and not name:
            yield from (_doubt(device, "serial", "has no serial", "Give it one.") for device in doubtful)
        elif kind == NIC and len(group) > 1:
            yield from (_doubt(device, "mac", "shares its MAC", "Give each NIC its own.") for device in doubtful)
        elif kind == DISK and not are_one(group) and not _shown_whole_and_differ(group):
            advice = f"Let the serials differ within their first {SHORT_SERIAL} characters."
            yield from (_doubt(device, "serial", "shares its serial", advice) for device in doubtful)


def _seen_as(device: Device) -> tuple[str, str]:
    return device.type, (device.mac if device.type == NIC else (device.serial or "")[:SHORT_SERIAL]) or ""


def _shown_whole_and_differ(disks: Sequence[Device]) -> bool:
    return all(disk.bus in _WHOLE_SERIAL_BUSES for disk in disks) and len({disk.serial for disk in disks}) == len(disks)


def _doubt(device: Device, field: str, cause: str, advice: str) -> Finding:
    text = f"the {device.type} with the tag {shown(device.tags[0])} {cause}, so a guest may not find it. {advice}"
    return Finding(Code.UNMATCHABLE_DEVICE, field, text)
