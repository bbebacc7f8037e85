"""The devices that a scan returned, after their way through a playbook."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...findings import Finding
from ...values import as_uuid, shown
from ..model.addresses import pci_address
from ..model.devices import MOST, STATES, Device, timestamp

_REQUIRED = ("provider", "uuid", "host", "address", "resource_class", "generation", "state")
_VOCABULARY = Vocabulary(dict.fromkeys((*_REQUIRED, "held", "surveyed_at"), ()))


def parse_devices(entries: Sequence[Mapping[str, Any]]) -> tuple[list[Device], list[Finding]]:
    """The devices are usable only if there is no error."""
    devices, findings = [], []
    for number, entry in enumerate(entries, 1):
        fields = Fields(entry, _VOCABULARY)
        device = _device(fields)
        devices.append(device)
        found = [*fields.findings, *map(_VOCABULARY.unknown, fields.others)]
        # A mistyped held must not pass for a device that is not held, whatever is silenced.
        found = [one._replace(code=Code.INVALID_FIELD) if one.code is Code.MISTYPED_FIELD else one for one in found]
        findings += [finding.about(device.provider or f"devices, entry {number}") for finding in found]
    seen = set()
    for device in devices:
        if device.address and (device.host, device.address) in seen:
            text = f"{device.address} is in devices twice. Give the devices of one scan."
            findings.append(Finding(Code.DUPLICATE_NAME, "address", text, subject=device.provider))
        seen.add((device.host, device.address))
    return devices, findings


def _device(fields: Fields) -> Device:
    advice = "Give the devices as one_time_devices_info returns them."
    missing = [field for field in _REQUIRED if fields.stated.get(field, "") == ""]
    if missing:
        fields.refuse(missing[0], f"It lacks {', '.join(missing)}. {advice}")
    read = {}
    for field, reader in (("uuid", as_uuid), ("address", pci_address), ("surveyed_at", _time)):
        text = fields.text(field)
        read[field] = reader(text) if text else None
        if text and not read[field]:
            fields.refuse(field, f"{field} is {shown(text)}. {advice}")
    return Device(
        provider=fields.text("provider") or "",
        uuid=read["uuid"] or "",
        host=fields.text("host"),
        address=read["address"],
        resource_class=fields.text("resource_class") or "",
        generation=fields.integer("generation", 0, MOST) or 0,
        state=fields.choice("state", STATES) or "",
        held=bool(fields.boolean("held")),
        surveyed_at=read["surveyed_at"] or "",
    )


def _time(text: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
        return timestamp(moment) if moment.tzinfo else None
    except (ValueError, OverflowError):
        return None
