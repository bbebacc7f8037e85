"""The pool of one-time-use devices, by state."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ..entries import Entry, entries_of
from .markup import BAD, GOOD, PLAIN, WARN, Html, Section, amount, badge, joined, table, tag

# The most urgent first
_STATES = {
    "exposed": (BAD, "exposed", "In use and not reserved: its next user would get it uncleaned."),
    "burned": (WARN, "burned", "Waits for its cleaning."),
    "in_use": (PLAIN, "in use", ""),
    "free": (GOOD, "free", ""),
}


def devices_section(given: Any) -> Section:
    devices = entries_of(given, "devices", "Give the devices that one_time_devices_info returned.")
    devices.sort(key=_urgency)
    by_class: dict[str, Counter[str]] = defaultdict(Counter)
    for device in devices:
        by_class[device.text("resource_class")][device.text("state")] += 1
    pools = [_pool(name, counts) for name, counts in sorted(by_class.items())]
    rows = table("devices", ("State", "Device", "Class", "Note"), [_row(device) for device in devices])
    total = sum(by_class.values(), Counter[str]())
    free = sum(device.text("state") == "free" and not device.optional_flag("held") for device in devices)
    troubles = [f"{total[state]:,} {state}" for state in ("exposed", "burned") if total[state]]
    tone = BAD if total["exposed"] else WARN if total["burned"] else GOOD
    figure = f"{free:,} of {len(devices):,}"
    return Section("Device pool", tone, figure, ", ".join(["free", *troubles]), joined([*pools, rows]))


def _urgency(device: Entry) -> tuple[int, bool, str]:
    state = list(_STATES).index(device.choice("state", _STATES))
    return state, not device.optional_flag("held"), device.text("provider")


def _pool(resource_class: str, counts: Counter[str]) -> Html:
    present = [(tone, word, counts[state]) for state, (tone, word, _) in reversed(_STATES.items()) if counts[state]]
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
    tone, word, meaning = _STATES[device.text("state")]
    if device.optional_flag("held"):
        meaning = f"{meaning if tone == BAD else ''} On hold: it is neither erased nor released.".strip()
    return badge(tone, word), tag("b", device.text("provider")), device.text("resource_class"), meaning
