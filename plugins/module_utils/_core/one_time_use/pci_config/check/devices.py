"""Hold the entries against the devices of the host."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ....codes import Code
from ....findings import Finding, listed
from ....values import as_boolean
from ..parse.entry import TAG, Entry
from ..sysfs import Device
from .entries import NO_VFS, bars_virtual_functions, is_hidden, takes_by_mistake


class Matching:
    def __init__(self, entries: Sequence[Entry], devices: Sequence[Device]) -> None:
        self._entries = entries
        self._devices = devices
        self._taken = {device: entry for device in devices if (entry := device.entry_among(entries))}

    def summary(self) -> list[dict[str, Any]]:
        return [
            {
                "address": device.address,
                "vendor_id": device.selection.only("vendor_id"),
                "product_id": device.selection.only("product_id"),
                "resource_class": entry.class_of(device.selection) if entry.is_reported else None,
                TAG: entry.burns and not device.parent,
            }
            for device, entry in self._taken.items()
        ]

    def findings(self, reporting: bool) -> Iterator[Finding]:
        for index, entry in enumerate(self._entries):
            if entry.selection and not is_hidden(entry, self._entries[:index]):
                yield from (found.about(entry.subject) for found in self._reach(entry))
            if bars_virtual_functions(entry, reporting):
                yield from (found.about(entry.subject) for found in self._virtual_functions(entry))
        if reporting:
            yield from self._families()

    def _reach(self, entry: Entry) -> Iterator[Finding]:
        matched = [device for device in self._devices if device.matches(entry)]
        if not matched:
            yield Finding(Code.SUSPECT_DEVICE_SPEC, None, "It matches no device of this host. Compare with lspci -Dnn.")
        lost = [one for one in matched if entry.burns and not one.parent and takes_by_mistake(self._taken[one])]
        if lost:
            text = (
                f"Nova would never burn {_addresses(lost)}, because {self._taken[lost[0]].subject} matches first. "
                f"Put this entry before it, or set {TAG} to false there if that is meant."
            )
            yield Finding(Code.NEVER_BURNED, TAG, text)

    def _virtual_functions(self, entry: Entry) -> Iterator[Finding]:
        own = [device for device, taker in self._taken.items() if taker is entry]
        virtual = [device for device in own if device.parent]
        capable = [device for device in own if device.has_sriov]
        fix = "Narrow the entry to the physical function, with its product_id."
        if virtual:
            text = f"It matches {_addresses(virtual)}. {NO_VFS} {fix}"
            yield Finding(Code.INVALID_DEVICE_SPEC, TAG, text)
        elif capable and entry.selection and not entry.selection.only("product_id"):
            text = f"It can match the virtual functions of {_addresses(capable)}, once there are any. {NO_VFS} {fix}"
            yield Finding(Code.SUSPECT_DEVICE_SPEC, "product_id", text)

    def _families(self) -> Iterator[Finding]:
        """A physical function and its virtual functions share one provider."""
        families: dict[str, dict[Device, Entry]] = {}
        for device, entry in self._taken.items():
            if entry.is_reported:
                families.setdefault(device.parent or device.address, {})[device] = entry
        for parent, family in families.items():
            if any(device.parent and TAG in entry.stated for device, entry in family.items()):
                continue  # reported with its entry
            kinds = {(entry.class_of(device.selection), entry.provider_traits) for device, entry in family.items()}
            if len(family) > 1 and not all(device.parent for device in family):
                text = "Both it and its virtual functions are matched, which Nova refuses. Choose one by product_id."
                yield Finding(Code.INVALID_DEVICE_SPEC, None, text, subject=parent)
            elif len(kinds) > 1:
                text = "Its virtual functions differ in resource class or traits, which Nova refuses. Make them alike."
                yield Finding(Code.INVALID_DEVICE_SPEC, None, text, subject=parent)


def meant_to_burn(entries: Sequence[Entry], devices: Sequence[Device]) -> set[str]:
    """The addresses that the operator has marked, even with a slip, or behind an entry that says nothing of the tag."""
    deciding = [entry for entry in entries if entry.flag(TAG) is not None or _has_mistyped_tag(entry)]
    taken = ((device, device.entry_among(deciding)) for device in devices if not device.parent)
    return {device.address for device, entry in taken if entry and entry.flag(TAG) is not False}


def _has_mistyped_tag(entry: Entry) -> bool:
    slips = (finding.key for finding in entry.findings if finding.suggestion == TAG)
    return any(as_boolean(entry.stated.get(key or "")) is not False for key in slips)


def _addresses(devices: Sequence[Device]) -> str:
    return listed([device.address for device in devices])
