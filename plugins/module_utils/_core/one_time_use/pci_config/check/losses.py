"""The burn lives in the provider's inventory. Find the changes after which Nova would forget it, or not make it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ....codes import Code
from ....errors import InputError
from ....findings import Finding, listed
from ....spelling import closest, did_you_mean
from ....values import as_boolean, shown
from ...model.addresses import pci_address
from ..model.selection import Selection, is_within_reach, one_device
from ..parse.entry import TAG, Entry, claims
from ..sysfs import Device

NO_SCAN = "Give devices, from one_time_devices_info, to show that none does, or set force."
EMPTY_SCAN = "devices is empty, yet the host has one-time-use devices. Check the scan's host name, or set force."

_STATES = {"free": None, "burned": "burned", "in_use": "in use", "exposed": "in use and not reserved"}
_DEFAULT_CLASS = re.compile("CUSTOM_PCI_([0-9A-F]{4})_([0-9A-F]{4})")
_SOURCE = "Give the devices that one_time_devices_info returns for this host."


class Unclean(NamedTuple):
    name: str
    address: str
    resource_class: str
    condition: str


def unclean_among(devices: Sequence[Mapping[str, Any]]) -> list[Unclean]:
    hosts = sorted({str(device["host"]) for device in devices if device.get("host")})
    if len(hosts) > 1:
        raise InputError(f"devices holds those of several hosts ({listed(hosts)}). {_SOURCE}")
    unclean = []
    for number, device in enumerate(devices, 1):
        state, resource_class = device.get("state"), device.get("resource_class")
        address, held = pci_address(str(device.get("address"))), as_boolean(device.get("held") or False)
        if not isinstance(state, str) or state not in _STATES:
            hint = did_you_mean(closest(str(state), _STATES), _SOURCE)
            raise InputError(f"devices, entry {number}: state is {shown(state)}. {hint}")
        condition = _STATES[state] if held is False else "on hold"
        if not condition:
            continue
        if not address or not is_within_reach(address) or not isinstance(resource_class, str):
            raise InputError(f"devices, entry {number}: it lacks a PCI address or a resource_class. {_SOURCE}")
        unclean.append(Unclean(str(device.get("provider") or address), address, resource_class, condition))
    return unclean


def losses(
    before: Sequence[Entry], after: Sequence[Entry], unclean: Sequence[Unclean], hardware: Sequence[Device]
) -> Iterator[Finding]:
    known = {device.address: device.selection for device in hardware}
    for device in unclean:
        pieces = [known[device.address]] if device.address in known else _candidates(device, before)
        harms = (_harm(entry, piece, device.resource_class) for entry, piece in claims(after, pieces))
        harm = next(filter(None, harms), None)
        if harm:
            text = (
                f"The device is {device.condition}, and {harm}. It could then reach a tenant uncleaned. "
                "Keep its entry until it is cleaned and released, or set force."
            )
            yield Finding(Code.BURN_LOST, "device_spec", text, subject=device.name)


def may_own(entries: Sequence[Entry], device: Unclean) -> bool:
    """Whether one of the entries can be the one that made the provider of a device which is not at hand."""
    return bool(_owned_by(entries, device))


def doubts(before: Sequence[Entry], after: Sequence[Entry], advice: str) -> Iterator[Finding]:
    """With no scan, any device that an entry could match may be a burned one."""
    for index, old in enumerate(before):
        harm = next(_harms(old, before[:index], after), None) if old.may_burn else None
        if harm:
            text = f"A burned device may belong to this entry, and {harm}. {advice}"
            yield Finding(Code.BURN_LOST, "device_spec", text, subject=old.subject)


def _harms(old: Entry, earlier: Sequence[Entry], after: Sequence[Entry]) -> Iterator[str]:
    if old.selection is None:
        # Nova never ran with devname beside the tag, so only damage leaves a doubt.
        if not old.stated.get("devname"):
            yield "the entry cannot be read, so it cannot be compared with the new list"
        return
    own = [piece for taker, piece in claims(earlier, [old.selection]) if taker is None]
    for entry, piece in claims(after, own):
        harm = _harm(entry, piece, old.class_of(piece))
        if harm:
            yield harm


def _candidates(device: Unclean, before: Sequence[Entry]) -> list[Selection]:
    """All that a device can be which sysfs does not show: its class and its old entry hint at its IDs."""
    return _owned_by(before, device) or [_any_at(device)]


def _owned_by(entries: Sequence[Entry], device: Unclean) -> list[Selection]:
    return [
        piece
        for entry, piece in claims(entries, [_any_at(device)])
        if entry and entry.burns and entry.class_of(piece) == device.resource_class
    ]


def _any_at(device: Unclean) -> Selection:
    ids = _DEFAULT_CLASS.fullmatch(device.resource_class)
    return one_device(device.address, *(ids.groups() if ids else ()))


def _harm(entry: Entry | None, devices: Selection, resource_class: str | None) -> str | None:
    if entry is None:
        return "no entry would match it, so Nova would delete its provider"
    if not entry.is_reported:
        return f"{entry.subject} would give it a physical_network, so Nova would delete its provider"
    if not entry.burns:
        return f"it would go by {entry.subject}, without {TAG}"
    if entry.class_of(devices) != resource_class:
        old, new = (name or "the one made of its IDs" for name in (resource_class, entry.class_of(devices)))
        return f"{entry.subject} would change its resource class from {old} to {new}, in an unreserved inventory"
    return None
