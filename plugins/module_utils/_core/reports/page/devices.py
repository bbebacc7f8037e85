"""The pool of one-time-use devices, by state."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ...one_time_use.api import BURNED, EXPOSED, FREE, IN_USE, STATES
from ..entries import Entry, entries_of
from .markup import BAD, GOOD, PLAIN, WARN, Html, Section, amount, badge, joined, table, tag

_HELD = "held"
# The most urgent first
_LOOKS = {
    EXPOSED: (BAD, "exposed", "In use and not reserved: its next user would get it uncleaned."),
    BURNED: (WARN, "burned", "Waits for its cleaning."),
    _HELD: (WARN, "on hold", ""),
    IN_USE: (PLAIN, "in use", ""),
    FREE: (GOOD, "free", ""),
}
_ON_HOLD = {
    EXPOSED: f"{_LOOKS[EXPOSED][2]} On hold.",
    BURNED: "Reserved, and neither erased nor released until the hold ends.",
    IN_USE: "On hold.",
    FREE: "Not reserved yet, so a server can still get it. Run reclaim_devices.",
}


def devices_section(given: Any) -> Section:
    devices = entries_of(given, "devices", "Give the devices that one_time_devices_info returned.")
    devices.sort(key=lambda device: (list(_LOOKS).index(_shown_state(device)), device.text("provider")))
    by_class: dict[str, Counter[str]] = defaultdict(Counter)
    for device in devices:
        by_class[device.text("resource_class")][_shown_state(device)] += 1
    pools = [_pool(name, counts) for name, counts in sorted(by_class.items())]
    rows = table("devices", ("State", "Device", "Class", "Note"), [_row(device) for device in devices])
    total, worst = Counter(map(_shown_state, devices)), _shown_state(devices[0])
    tone, word, _ = _LOOKS[worst]
    tone, caption = (GOOD, "are free") if worst in (IN_USE, FREE) else (tone, f"free, {total[worst]:,} {word}")
    return Section("Device pool", tone, f"{total[FREE]:,} of {len(devices):,}", caption, joined([*pools, rows]))


def _shown_state(device: Entry) -> str:
    """An unused device on hold is neither to be had nor to be cleaned."""
    state = device.choice("state", STATES)
    return _HELD if device.optional_flag("held") and state in (FREE, BURNED) else state


def _pool(resource_class: str, counts: Counter[str]) -> Html:
    present = [(tone, word, counts[state]) for state, (tone, word, _) in reversed(_LOOKS.items()) if counts[state]]
    name = tag("div", tag("b", resource_class), " ", tag("span.note", amount(sum(counts.values()), "device")))
    legend = tag("div.legend", *(badge(tone, f"{count:,} {word}") for tone, word, count in present))
    return tag("div.pool", name, legend, _bar([(tone, count) for tone, _, count in present]))


def _bar(shares: Sequence[tuple[str, int]]) -> Html:
    """SVG, because the page's policy forbids the style attributes that could size a box."""
    parts, start = [], 0
    for tone, count in shares:
        parts.append(tag(f"rect.{tone}", x=str(start), width=str(count), height="1"))
        start += count
    return tag("svg", *parts, viewBox=f"0 0 {start} 1", preserveAspectRatio="none", aria_hidden="true")


def _row(device: Entry) -> tuple[str, ...]:
    tone, word, meaning = _LOOKS[_shown_state(device)]
    remark = _ON_HOLD[device.text("state")] if device.optional_flag("held") else meaning
    return badge(tone, word), tag("b", device.text("provider")), device.text("resource_class"), remark
