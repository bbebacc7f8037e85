"""Devices and cleanings as text for a terminal."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..errors import InputError
from .devices import FREE, IN_USE, STATES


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


def _cleaning(cleaning: Any) -> str:
    facts = "".join(f", {name} {cleaning[name]}" for name in ("profile", "method", "serial") if cleaning[name])
    return f"{cleaning['provider']}: {cleaning['outcome']} at generation {cleaning['generation']}{facts}"


def _waiting(device: Any) -> str:
    return f"{device['provider']}: {device['state'].replace('_', ' ')}{', on hold' if device.get('held') else ''}"
