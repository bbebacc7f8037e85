"""The files by which udev tells of devices that came and went, whether or not the program runs."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from .model import STATE_FILE
from .plan.names import digest
from .system import RUN_FOLDER, System

PLUGGED = f"{RUN_FOLDER}/plugged"  # touched whenever a disk or NIC comes or goes
LASTING_FOLDER = os.path.dirname(STATE_FILE)


class Marks(NamedTuple):
    unplugged: set[str]  # serials and MACs
    lasting: list[str]  # the files below /etc
    changed_at: float  # the last hot-plug, or else the boot
    has_timer: bool  # a hot-plug of this boot has started it


def unplugged_mark(serial_or_mac: str) -> str:
    """udev makes this file when the device goes. What comes back may be a look-alike, or have another tag."""
    return f"{RUN_FOLDER}/unplugged-{digest(serial_or_mac)}"


def lasting_mark(serial_or_mac: str) -> str:
    """The same for a power cut, until the program has stored the doubt."""
    return f"{LASTING_FOLDER}/unplugged-{digest(serial_or_mac)}"


def read_marks(system: System, keys: Iterable[str]) -> Marks:
    lasting = sorted(f"{LASTING_FOLDER}/{path.name}" for path in system.path(LASTING_FOLDER).glob("unplugged-*"))
    times = {key: _made_at(system, unplugged_mark(key)) for key in keys}
    unplugged = {key for key, when in times.items() if when or lasting_mark(key) in lasting}
    plugged_at, now = _made_at(system, PLUGGED), time.time()
    # A time that is yet to come is from before the clock was set back.
    past = [when for when in (plugged_at, *times.values()) if when < now + 1]
    return Marks(unplugged, lasting, max([_booted_at(system), *past]), bool(plugged_at))


def _made_at(system: System, name: str) -> float:
    try:
        return system.path(name).stat().st_mtime
    except OSError:
        return 0


def _booted_at(system: System) -> float:
    try:
        return time.time() - float(system.path("/proc/uptime").read_text().partition(" ")[0])
    except (OSError, ValueError):
        return 0
