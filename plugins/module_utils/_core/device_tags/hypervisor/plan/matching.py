"""Find the device that an entry names, and make the document."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ....codes import Code
from ....findings import Finding, listed
from ....spelling import closest
from ....values import shown
from ...check import unmatchable
from ...model import Device
from ...parse import repeated_tags
from ...schema import DISK, NIC
from ..model import Entry
from ..parse.definition import FUNCTION, Definition, Hardware

_ADDRESS_FIELDS = ("host_address", "guest_address")


def answering(definition: Definition, names: Mapping[str, str]) -> list[Hardware]:
    """The XML has no MAC or serial of a passed-through function. There they describe it, and its address names it."""
    first = next(field for field in (*_ADDRESS_FIELDS, *names) if field in names)
    return [
        one
        for one in definition.named.get((first, names[first]), ())
        if all(
            one.names.get(field) == name or (one.device.type == FUNCTION and field in ("mac", "serial"))
            for field, name in names.items()
        )
    ]


def stated_match(definition: Definition, entry: Entry) -> list[Hardware]:
    """One device, the views of one disk, or nothing."""
    found = answering(definition, entry.names)
    if len(found) > 1:
        return found if definition.are_one_disk([one.device for one in found]) else []
    return [one for one in found if _is_complete(one, entry)]


def stored_match(definition: Definition, entry: Entry) -> list[Hardware]:
    """A disk that had no serial when it was tagged is not the one that has its target and a serial now."""
    return [one for one in stated_match(definition, entry) if "serial" in entry.names or not one.device.serial]


def pinned(definition: Definition, entry: Entry) -> Entry | None:
    """The entry as it is stored. It names the device itself, because another may later take its place."""
    found = stated_match(definition, entry)
    if not found:
        return None
    known = {**entry.names, **found[0].names}
    names: dict[str, str] = {}
    for field in ("serial", "mac", "target", *_ADDRESS_FIELDS):
        if field in known:
            names[field] = known[field]
            if answering(definition, names) == found:
                break
    return replace(entry, names=names)


def unmatched(definition: Definition, entry: Entry) -> Finding:
    found = answering(definition, entry.names)
    field, name = next(iter(entry.names.items()))
    near = None
    if len(found) > 1:
        text = f"{len(found)} devices have the {entry.label}. Add a disk's target, or a NIC's guest_address."
    elif found and found[0].device.type == DISK:
        text = f"the device with the {entry.label} is a disk. Remove vlan and vf_trusted."
    elif found:
        text = f"the XML does not say what the device with the {entry.label} is. Add a NIC's mac, or a disk's serial."
    else:
        others = [value for kind, value in definition.named if kind == field]
        near = None if name in others else closest(name, others, 0)
        text = (
            f"no device has the {entry.label}. The domain has {f'the {field} {listed(others)}' if others else 'none'}."
        )
        functions = [one.host_address or "" for one in definition.hardware if one.device.type == FUNCTION]
        if functions and entry.names.keys() <= {"mac", "serial"}:
            text += f" If it is a passed-through function, add its host_address: {listed(functions)}."
    return Finding(Code.UNMATCHED_TAG, field, text, near)


def tagged(
    definition: Definition, matches: Iterable[tuple[Entry, Sequence[Hardware]]]
) -> tuple[list[Device], list[Finding]]:
    """The document's devices, in the order of the XML."""
    stated: dict[Hardware, Entry] = {}
    findings = []
    for entry, found in matches:
        for one in found:
            findings += conflicts(stated[one], entry) if one in stated else []
            stated[one] = joined(stated[one], entry) if one in stated else entry
    every, shown_devices = [], []
    for one in definition.hardware:
        device = _described(one.device, stated[one]) if one in stated else one.device
        every.append(device)
        if device.tags or one.listed_untagged or (one in stated and stated[one].facts):
            shown_devices.append(device)
    findings += repeated_tags(shown_devices, definition.are_one_disk)
    return shown_devices, [*findings, *unmatchable(every, definition.are_one_disk)]


def joined(first: Entry, second: Entry) -> Entry:
    return replace(first, tags=tuple(dict.fromkeys(first.tags + second.tags)), **second.facts)


def conflicts(first: Entry, second: Entry) -> list[Finding]:
    """Two entries may name one device, but may not say different things about it."""
    one, other = ({**entry.names, **entry.facts} for entry in (first, second))
    pairs = [(field, field) for field in one if field in other and one[field] != other[field]]
    pairs += [pair for pair in (("mac", "serial"), ("serial", "mac")) if pair[0] in one and pair[1] in other]
    return [
        Finding(
            Code.INVALID_FIELD,
            field,
            f"two entries name the device with the {first.label}, one with the {field} {shown(one[field])} "
            f"and one with the {rival} {shown(other[rival])}. Keep one.",
        )
        for field, rival in pairs
    ]


def _is_complete(hardware: Hardware, entry: Entry) -> bool:
    device = hardware.device
    if device.type == DISK:
        return not entry.facts
    return bool(device.mac) or (device.type == FUNCTION and bool(entry.names.keys() & {"mac", "serial"}))


def _described(device: Device, entry: Entry) -> Device:
    if device.type == FUNCTION and "mac" in entry.names:
        device = replace(device, type=NIC, mac=entry.names["mac"], vf_trusted=False)
    elif device.type == FUNCTION:
        device = replace(device, type=DISK, serial=entry.names["serial"])
    return replace(device, tags=entry.tags, **entry.facts)
