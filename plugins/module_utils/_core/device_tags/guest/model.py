"""What is kept between runs. It is in /etc, because /var may be on a disk that is mounted by its role."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import InputError
from ..model import Device
from .inventory import Sighting
from .sources import DEFAULT_SOURCES, check_source

STATE_FILE = "/etc/rackwright/guest-device-roles.json"
VERSION = 2
ALTERNATIVE, RENAME, NO_NAMES = NIC_NAMES = ("alternative", "rename", "none")
_MOST_SOURCES, _LONGEST_TIMEOUT = 8, 60


@dataclass(frozen=True)
class Settings:
    sources: tuple[str, ...] = DEFAULT_SOURCES
    nic_names: str = ALTERNATIVE
    timeout: int = 10

    def __post_init__(self) -> None:
        if not 1 <= len(self.sources) <= _MOST_SOURCES:
            raise InputError(f"sources has {len(self.sources)} entries. Give 1 to {_MOST_SOURCES}.")
        for source in self.sources:
            check_source(source)
        if self.nic_names not in NIC_NAMES:
            raise InputError(f"nic_names is unknown. Give one of {', '.join(NIC_NAMES)}.")
        if not 1 <= self.timeout <= _LONGEST_TIMEOUT:
            raise InputError(f"timeout is {self.timeout}. Give 1 to {_LONGEST_TIMEOUT} seconds.")


class Reading(NamedTuple):
    source: str
    machine: str
    devices: tuple[Device, ...]
    from_nova: bool  # Nova changes a tag by unplugging the device, so any unplug may have outdated it


@dataclass(frozen=True)
class State:
    """`sightings` are the disks that have rules. `doubted` are serials and MACs that `reading` cannot vouch for."""

    settings: Settings
    reading: Reading | None = None
    sightings: tuple[Sighting, ...] = ()
    doubted: tuple[str, ...] = ()

    def as_text(self) -> str:
        read = self.reading
        stored = {
            "version": VERSION,
            "settings": vars(self.settings),
            "document": read and {**read._asdict(), "devices": [device.as_dict() for device in read.devices]},
            "sightings": [sighting._asdict() for sighting in self.sightings],
            "doubted": self.doubted,
        }
        return json.dumps(stored, indent=2) + "\n"
