"""Read the stored state."""

from __future__ import annotations

from typing import Any

from ...files.versioned import Format
from ..parse import read_devices
from .inventory import Sighting
from .model import STATE_FILE, VERSION, Reading, Settings, State


def _state(stored: dict[str, Any]) -> State:
    settings = Settings(**{**stored["settings"], "sources": tuple(stored["settings"]["sources"])})
    sightings = tuple(Sighting(**sighting) for sighting in stored["sightings"])
    doubted, document = tuple(stored["shared_serials"]), stored["document"]
    if not all(isinstance(text, str) for texts in (doubted, *sightings) for text in texts):
        raise ValueError
    if document is None:
        return State(settings, None, sightings, doubted)
    devices, _ = read_devices(document, STATE_FILE)
    if len(devices) != len(document["devices"]):
        raise ValueError
    return State(settings, Reading(document["source"], document["machine"], tuple(devices)), sightings, doubted)


STATE_FORMAT = Format(VERSION, _state, "Delete it, and apply the roles again.", field="version")
