"""From the options of device_clean to its result."""

from __future__ import annotations

import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.parcel import Files
from ..findings import Notes, codes_named, fail_on_error, listed
from ..plan import Run
from .devices import Device, parse_devices
from .profiles import read_profiles
from .reclaim import Policy, Reclaim


def clean_devices(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    ignored = codes_named(options["ignore"])
    devices, findings = parse_devices(options["devices"])
    profiles, profile_findings = read_profiles(options["profiles"])
    with Notes(ignored) as notes:
        notes.vet([*findings, *profile_findings])
        _refuse_other_hosts(devices, options["host"])
        folders = (_absolute(options, "records_dir"), _absolute(options, "root"))
        policy = Policy(profiles, options["erase"], options["adopt"], *folders, run.check_mode)
        handled = run.each(lambda device: Reclaim(device, policy).run(), devices)
        notes.add(found for one in handled for found in one.findings)
    result = {
        **run.result([one for one in handled if one.action], notes.findings),
        "cleanings": [one.cleaning for one in handled if one.cleaning],
        "release": [one.device.to_release() for one in handled if one.release],
        "burn": [one.device.to_burn() for one in handled if one.burn],
    }
    fail_on_error(notes.findings, "; every other device is done", result)
    return result


def _refuse_other_hosts(devices: Sequence[Device], stated: str | None) -> None:
    """Like machines have their devices at the same addresses, so a wrong inventory would erase the wrong one."""
    name = (stated or "").strip() or socket.gethostname()
    others = {(device.host or "").lower() for device in devices} - {name.lower()}
    if others and not stated:
        # A careless hosts file gives any machine this name.
        others -= {full for full in [socket.getfqdn().lower()] if full.partition(".")[0] != "localhost"}
    if others:
        raise InputError(
            f"devices holds devices of {listed(sorted(others))}, and this host is {name}, so nothing was done. "
            "Give only its own, or set host to its name in Placement."
        )


def _absolute(options: Mapping[str, Any], option: str) -> Path:
    path = Path(options[option])
    if not path.is_absolute():
        raise InputError(f"{option} is {options[option]!r}, which depends on the working folder. Give a full path.")
    return path
