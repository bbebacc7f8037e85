"""Devices and cleanings as text for a terminal, and what a whole run came to on one host."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from ..codes import ERROR
from ..errors import InputError
from ..options import Entries
from .model.addresses import host_and_address
from .model.devices import FREE, IN_USE, STATES


@dataclass(frozen=True)
class ReportOptions:
    cleanings: Entries = ()


@dataclass(frozen=True)
class OutcomeOptions:
    results: Entries = ()
    scans: Entries = ()
    answers_for_pool: bool = False


def devices_report(devices: Any, cleanings: Any) -> str:
    try:
        lines = [_cleaning(one) for one in cleanings]
        lines += [_waiting(one) for one in devices if one["state"] not in (FREE, IN_USE) or one.get("held")]
        counts = Counter(one["state"] for one in devices)
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            "The input is not a list of devices. Give the devices that one_time_devices_info returned, "
            "and the cleanings that device_clean returned."
        ) from None
    return "\n".join([*lines, ", ".join(f"{counts[state]} {state.replace('_', ' ')}" for state in STATES)])


def host_outcome(options: OutcomeOptions) -> tuple[str, list[Any], list[str]]:
    """The devices as text, the findings, and why the host fails. Any step may have been skipped, or have failed."""
    steps, scans, answers_for_pool = options.results, options.scans, options.answers_for_pool
    names = {name for step in steps for name in step.get("names", ())}
    devices = {device["provider"]: device for step in steps for device in step.get("devices", ())}
    uuids = {device["uuid"] for device in devices.values()}

    def is_own(subject: str) -> bool:
        return subject == "hold" or subject in uuids or (host_and_address(subject)[0] or "").lower() in names

    shared = [one for scan in scans for one in scan.get("findings", ())]
    shared = [one for one in shared if answers_for_pool or is_own(one["subject"])]
    own = [one for step in steps for one in step.get("findings", ())]
    findings = list({(one["code"], one["message"]): one for one in (*shared, *own)}.values())
    # A step that failed for its findings has said no more than they do.
    affected = [*steps, *(scans if answers_for_pool or any(step.get("request") for step in steps) else ())]
    failures = [str(one.get("msg")) for one in affected if one.get("failed") and "request" not in one]
    failures += [one["message"] for one in findings if one["severity"] == ERROR]
    cleanings = [one for step in steps for one in step.get("cleanings", ())]
    untold = [one for one in dict.fromkeys(failures) if not any(one != it and one in it for it in failures)]
    return devices_report(list(devices.values()), cleanings), findings, untold


def _cleaning(cleaning: Any) -> str:
    facts = "".join(f", {name} {cleaning[name]}" for name in ("profile", "method", "serial") if cleaning[name])
    return f"{cleaning['provider']}: {cleaning['outcome']} at generation {cleaning['generation']}{facts}"


def _waiting(device: Any) -> str:
    return f"{device['provider']}: {device['state'].replace('_', ' ')}{', on hold' if device.get('held') else ''}"
