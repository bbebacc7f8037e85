"""Which devices the document cannot vouch for, because they were unplugged after it was made."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..choice import Choice
from ..model import Reading, State
from ..sources import CONFIG_DRIVE, is_from_nova, url_of

# Nova's metadata service keeps an answer for 15 s, and learns of a detach after the guest. The timer runs at 30 s.
_CACHED_SECONDS = 25


def doubts(
    state: State, choice: Choice, unplugged: Mapping[str, float], present: Collection[str]
) -> tuple[set[str], set[str]]:
    """The serials and MACs that get no role now, and those of them that a reboot must not forget."""
    source = choice.reading.source if choice.reading else ""
    if choice.is_current:
        recent = (key for key, when in unplugged.items() if url_of(source) and when > choice.asked_at - _CACHED_SECONDS)
        doubted = {key for key in recent if _tags_of(key, state.reading) == _tags_of(key, choice.reading)}
        return doubted, doubted
    doubted = {*unplugged, *state.doubted}
    if source == CONFIG_DRIVE and not choice.is_early:  # detached while the guest was off
        doubted |= {sighting.serial for sighting in state.sightings if sighting.serial not in present}
    # fw_cfg and files are renewed by whoever changes the devices. Nova never rewrites a config drive.
    return doubted, doubted if is_from_nova(source) else set(state.doubted)


def _tags_of(key: str, reading: Reading | None) -> set[str]:
    devices = reading.devices if reading else ()
    return {tag for one in devices if (one.serial or one.mac or "").startswith(key) for tag in one.tags}
