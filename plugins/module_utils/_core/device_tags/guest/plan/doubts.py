"""Which devices the document cannot vouch for, because they were unplugged after it was made."""

from __future__ import annotations

from collections.abc import Collection

from ..choice import Choice
from ..marks import Marks
from ..model import Reading, State
from ..sources import CONFIG_DRIVE, url_of

# Nova's metadata service keeps an answer for 15 s, and learns of a change after the guest. The timer runs at 30 s.
_CACHED_SECONDS = 25


def doubts(state: State, choice: Choice, marks: Marks, present: Collection[str]) -> tuple[set[str], set[str]]:
    """The serials and MACs that get no role now, and those of them that a reboot must not forget."""
    reading, doubted = choice.reading, {*marks.unplugged, *state.doubted}
    if not (reading and reading.from_nova):  # whoever changes the devices renews such a document
        return (set(), set()) if choice.is_current else (doubted, set(state.doubted))
    if not choice.is_current:
        if reading.source == CONFIG_DRIVE and not choice.is_early:  # detached while the guest was off
            doubted |= {sighting.serial for sighting in state.sightings if sighting.serial not in present}
    elif reading.source != CONFIG_DRIVE:
        # Each of Nova's workers may have a cache of its own, so an old answer can follow a new one.
        doubted = doubted if seconds_in_cache(marks, choice.asked_at) else set()
    elif (
        state.reading and url_of(state.reading.source) and reading.machine and reading.machine == state.reading.machine
    ):
        doubted |= {key for key in present if _tags_of(key, state.reading) != _tags_of(key, reading)}
    else:
        doubted = set()
    return doubted, doubted


def seconds_in_cache(marks: Marks, now: float) -> float:
    """For how much longer Nova's service may answer with what was true before the last change."""
    return min(max(marks.changed_at + _CACHED_SECONDS - now, 0), _CACHED_SECONDS)


def _tags_of(key: str, reading: Reading) -> set[str]:
    return {tag for one in reading.devices if (one.serial or one.mac or "").startswith(key) for tag in one.tags}
