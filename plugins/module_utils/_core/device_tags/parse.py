"""Read the `devices` of a meta_data.json. Only the standard library may be used here: guests run this file too."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import Finding, listed
from ..spelling import closest
from ..values import shown
from .model import FIELDS, MAX_DEVICES, Device, are_one_disk
from .schema import ADDRESSES, DISK, HIGHEST_VLAN, MAC, NIC, NONE, address_pattern
from .tags import tag_faults


def read_devices(data: Any, source: str) -> tuple[list[Device], list[Finding]]:
    """An entry that breaks the schema is reported and left out. Devices with a repeated tag are reported and kept.

    Raises InputError for what is no such document at all. Before 2016-06-30 it had no `devices`: that is no device.
    """
    if fault := document_fault(data):
        raise InputError(f"{source}: {fault}")
    devices, findings = [], []
    for number, entry in enumerate(data.get("devices", [])):
        faults = [fault.about(f"{source}, devices[{number}]") for fault in _faults(entry)]
        findings += faults
        if not faults:
            devices.append(_device(entry))
    return devices, findings + [found.about(source) for found in repeated_tags(devices)]


def document_fault(data: Any) -> str | None:
    """Why it is no such document at all."""
    if not isinstance(data, dict):
        return f"the document is {shown(data)}. Give a mapping with the key devices."
    entries = data.get("devices", [])
    if not isinstance(entries, list):
        return f"devices is {shown(entries)}. Give a list."
    if len(entries) > MAX_DEVICES:
        return f"devices has more than the limit of {MAX_DEVICES:,} entries. Give one server's."
    return None


def repeated_tags(
    devices: Sequence[Device], are_one: Callable[[Sequence[Device]], bool] = are_one_disk
) -> list[Finding]:
    """The key of each finding is the tag."""
    bearers: dict[tuple[str, str], list[Device]] = {}
    for device in devices:
        for tag in device.tags:
            bearers.setdefault((device.type, tag), []).append(device)
    return [
        Finding(
            Code.REPEATED_TAG,
            tag,
            f"the tag {shown(tag)} is on {listed([device.label for device in group])}, "
            "so a guest cannot tell which is meant. Give each its own tag.",
        )
        for (_, tag), group in bearers.items()
        if len(group) > 1 and not are_one(group)
    ]


def _device(entry: dict[str, Any]) -> Device:
    stated = {name: entry[name] for name in FIELDS if entry.get(name) not in (None, "")}
    if stated.get("address") == NONE:
        del stated["address"]
    for name, tidied in (("mac", str.lower), ("vlan", int), ("tags", lambda tags: tuple(dict.fromkeys(tags)))):
        if name in stated:
            stated[name] = tidied(stated[name])
    return Device(**stated)


def _faults(entry: Any) -> Iterator[Finding]:
    """What the schema refuses, in words. A test holds the two equal."""
    if not isinstance(entry, dict):
        yield Finding(Code.INVALID_DEVICE, None, f"the entry is {shown(entry)}. Give a mapping with type and bus.")
        return
    for name, choices in (("type", (NIC, DISK)), ("bus", tuple(ADDRESSES))):
        if not (isinstance(entry.get(name), str) and entry[name]):
            yield _fault(entry, name, f"Give one of {', '.join(choices)}.")
    for name in ("address", "serial", "path", "devname"):
        if not isinstance(entry.get(name), (str, type(None))):
            yield _fault(entry, name, "Give it as text, in quotes.")
    yield from _address_faults(entry)
    yield from _nic_faults(entry)
    tags = entry.get("tags")
    if isinstance(tags, list) and all(isinstance(tag, str) for tag in tags):
        yield from (fault._replace(key="tags") for tag in tags for fault in tag_faults(tag))
    elif tags is not None:
        yield _fault(entry, "tags", "Give a list of tags, each as text.")


def _address_faults(entry: dict[str, Any]) -> Iterator[Finding]:
    bus, address = entry.get("bus"), entry.get("address")
    if not (isinstance(bus, str) and bus in ADDRESSES and isinstance(address, str)):
        return
    if not re.fullmatch(address_pattern(bus), address):
        mended = [
            one for one in (address.lower(), f"0000:{address.lower()}") if re.fullmatch(address_pattern(bus), one)
        ]
        advice = f"On the bus {bus}, write it like {ADDRESSES[bus].example}." if bus != NONE else "Leave it out."
        yield _fault(entry, "address", advice, *mended)


def _nic_faults(entry: dict[str, Any]) -> Iterator[Finding]:
    mac, vlan = entry.get("mac"), entry.get("vlan")
    if (mac is not None or entry.get("type") == NIC) and not (isinstance(mac, str) and re.fullmatch(MAC, mac)):
        yield _fault(entry, "mac", "Give the NIC's address, like 52:54:00:12:34:56.")
    if vlan is not None and not (type(vlan) in (int, float) and 0 <= vlan <= HIGHEST_VLAN and vlan == int(vlan)):
        yield _fault(entry, "vlan", f"Give a number from 0 to {HIGHEST_VLAN}, without quotes.")
    if not isinstance(entry.get("vf_trusted"), (bool, type(None))):
        yield _fault(entry, "vf_trusted", "Give true or false, without quotes.")


def _fault(entry: dict[str, Any], name: str, advice: str, suggestion: str | None = None) -> Finding:
    if name in entry:
        return Finding(Code.INVALID_DEVICE, name, f"{name} is {shown(entry[name])}. {advice}", suggestion)
    typed = closest(name, [word for word in entry if word not in FIELDS])
    advice = f"Is {shown(typed)} meant to be {name}?" if typed else advice
    return Finding(Code.INVALID_DEVICE, name, f"{name} is missing. {advice}")
