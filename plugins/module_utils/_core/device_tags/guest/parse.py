"""Read the stored state."""

from __future__ import annotations

from typing import Any

from ...files.versioned import Format
from ..parse import read_devices
from .inventory import Sighting
from .model import STATE_FILE, VERSION, Reading, Settings, State
from .sources import may_be_novas


def _state(stored: dict[str, Any]) -> State:
    settings = Settings(**{**stored["settings"], "sources": tuple(stored["settings"]["sources"])})
    sightings = tuple(Sighting(**sighting) for sighting in stored["sightings"])
    is_first = stored["version"] == 1
    doubted, document = tuple(stored["shared_serials" if is_first else "doubted"]), stored["document"]
    if not all(isinstance(text, str) for texts in (doubted, *sightings) for text in texts):
        raise ValueError
    if document is None:
        return State(settings, None, sightings, doubted)
    devices, _ = read_devices(document, STATE_FILE)
    if len(devices) != len(document["devices"]) or not isinstance(document["source"], str):
        raise ValueError
    from_nova = may_be_novas(document["source"]) if is_first else bool(document["from_nova"])
    reading = Reading(document["source"], document["machine"], tuple(devices), from_nova)
    return State(settings, reading, sightings, doubted)


STATE_FORMAT = Format(VERSION, _state, "Delete it, and apply the roles again.", field="version", older=(1,))
