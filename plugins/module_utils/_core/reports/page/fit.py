"""Each flavor's fit."""

from __future__ import annotations

from typing import Any

from ..entries import Entry, entries_of
from .markup import BAD, GOOD, URGENCY, WARN, Section, amount, badge, joined, some_of, table, tag

_REASONS = {
    "undefined": "Placement does not know ",
    "unavailable": "No host has ",
    "combination": "No one host has ",
}


def fit_section(given: Any) -> Section:
    flavors = entries_of(given, "fit", "Give the flavors that flavor_fit_info returned.")
    flavors.sort(key=lambda flavor: (URGENCY.index(_tone(flavor)), flavor.text("name")))
    fitting = sum(flavor.flag("fits") for flavor in flavors)
    body = table("fit", ("Fit", "Flavor", "Hosts, or why there is none"), [_row(flavor) for flavor in flavors])
    return Section("Flavor fit", _tone(flavors[0]), f"{fitting:,} of {len(flavors):,}", "have a host now", body)


def _tone(flavor: Entry) -> str:
    return GOOD if flavor.flag("fits") else BAD if flavor.text("reason") == "invalid" else WARN


def _row(flavor: Entry) -> tuple[str, ...]:
    name = tag("b", flavor.text("name"))
    if flavor.flag("fits"):
        hosts = flavor.names("hosts")
        count = f"{'At least ' if flavor.optional_flag('truncated') else ''}{amount(len(hosts), 'host')}"
        return badge(GOOD, "fits"), name, joined([count, " ", tag("span.note", some_of(hosts))])
    reason = flavor.choice("reason", (*_REASONS, "invalid"))
    if reason == "invalid":
        return badge(BAD, "invalid"), name, "The flavor has an error, so Placement was not asked."
    blockers = [one.text("name") if reason == "undefined" else _demand(one) for one in flavor.entries("blockers")]
    conjunction = " and " if reason == "combination" else " or "
    named = conjunction.join(filter(None, [", ".join(blockers[:-1]), *blockers[-1:]]))
    return badge(WARN, "no host"), name, f"{_REASONS[reason]}{named}."


def _demand(blocker: Entry) -> str:
    kind, name = blocker.choice("kind", ("resource", "trait", "forbidden_trait")), blocker.text("name")
    if kind == "resource":
        return f"{blocker.number('amount'):,} {name} free"
    return f"the trait {name}" if kind == "trait" else f"a provider without the trait {name}"
