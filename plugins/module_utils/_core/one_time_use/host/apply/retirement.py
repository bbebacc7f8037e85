"""End a device's one-time use on purpose: the host sets its record aside."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ....codes import Code
from ....errors import RecordError
from ....findings import Finding
from ...model.holds import Selector
from ...model.pool import Expected, ExpectedDevice
from ..records import LockedError, Records
from .reclaim import Policy

_STILL_LISTED = (
    "retire names it, but Placement still lists it as one-time-use, so it is not retired. "
    "Remove its tag and restart nova-compute, or take it out of retire."
)
_STILL_TAGGED = "retire names it, but an entry still marks it as one-time-use, so it is not retired. Remove its tag."
_ON_HOLD = "retire names it, but it is on hold, so it is not retired. Name it in end_holds too."
_RETIRED = "It is retired, so nothing cleans it from now on. {} Take it out of retire."
_WAS_CLEAN = "It was clean when it was last seen."
_WAS_NOT_CLEAN = "Its record does not show it clean: erase it before anyone else gets it."


@dataclass(frozen=True)
class Retirement:
    name: str
    address: str

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "address": self.address, "action": "retired"}

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return {"record": "kept"}, {"record": "retired"}


def retire(
    expected: Expected, providers: Collection[str], chosen: Selector, policy: Policy
) -> tuple[list[Retirement], list[Finding]]:
    retired, findings, listed = [], [], expected.listed_among(providers)
    for device in expected.devices:
        name = expected.provider(device)
        if not _is_named(device, expected, chosen):
            continue
        try:
            if device.address in listed or device.stated or device.configured:
                code, text = Code.NO_EFFECT, _STILL_LISTED if device.address in listed else _STILL_TAGGED
            else:
                code, text = _set_aside(device, _is_named(device, expected, policy.end_holds), policy)
        except (LockedError, RecordError) as error:
            code, text = Code.DEVICE_LOCKED if isinstance(error, LockedError) else Code.BAD_RECORD, str(error)
        findings.append(Finding(code, "retire", text, subject=name))
        if code is Code.DEVICE_RETIRED:
            retired.append(Retirement(name, device.address))
    return retired, findings


def _is_named(device: ExpectedDevice, expected: Expected, selector: Selector) -> bool:
    return any(selector.names(f"{host}_{device.address}") for host in expected.names)


def _set_aside(device: ExpectedDevice, ends_hold: bool, policy: Policy) -> tuple[Code, str]:
    records = Records(policy.records_dir, device.address, check_mode=policy.check_mode)
    with records.locked():
        record = records.read()
        if not ends_hold and (records.held_since() is not None or (record and record.seen.held_as)):
            return Code.DEVICE_HELD, _ON_HOLD
        records.retire()
    was_clean = record and record.in_pool and record.in_pool[:2] == record.seen[:2]
    return Code.DEVICE_RETIRED, _RETIRED.format(_WAS_CLEAN if was_clean else _WAS_NOT_CLEAN)
