"""Choose the document: that of the first source which answers, or else the stored one."""

from __future__ import annotations

import time
from typing import NamedTuple

from ...codes import Code
from ...errors import RackwrightError
from ...findings import Finding
from ..model import Device
from .inventory import machine_id, read_disks, read_nics
from .model import Reading, State
from .plan.matching import match
from .sources import CONFIG_DRIVE, FW_CFG, read_source, url_of
from .system import System


class Choice(NamedTuple):
    """Only a current document can vouch for a disk that may have been swapped."""

    reading: Reading | None
    was_read: bool
    is_current: bool
    failures: list[Finding]
    is_early: bool = False  # so early in a boot that a disk may be yet to show
    asked_at: float = 0


def choose(state: State, system: System, offline: bool) -> Choice:
    """A config drive knows less than the service did when it last answered. So a later source replaces no answer."""
    stored, failures, now = state.reading, [], time.time()
    for source in state.settings.sources:
        if not (offline and url_of(source)):
            try:
                devices, from_nova = read_source(source, system, state.settings.timeout)
            except RackwrightError as error:
                failures.append(Finding(Code.SOURCE_FAILED, None, str(error), subject=source))
            else:
                is_current = source not in (CONFIG_DRIVE, FW_CFG) or not stored or devices != stored.devices
                reading = Reading(source, machine_id(system), devices, from_nova)
                return Choice(reading, True, is_current, failures, offline, now)
        if stored and source == stored.source and _is_of_this_guest(stored.machine, stored.devices, system):
            break
    return Choice(stored, False, False, failures, offline)


def _is_of_this_guest(machine: str, devices: tuple[Device, ...], system: System) -> bool:
    """A guest that was booted from a snapshot has the stored document of another."""
    if machine:
        return machine == machine_id(system)
    return match(devices, read_disks(system), read_nics(system)).names_a_device
