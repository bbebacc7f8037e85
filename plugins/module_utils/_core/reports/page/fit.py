"""Each flavor's fit, its capacity, and what rules hosts out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..entries import Entry, entries_of
from ..funnel import cause_with_hosts
from .markup import BAD, GOOD, PLAIN, URGENCY, WARN, Html, Section, amount, badge, joined, note, some_of, table, tag

# For a result that has blockers and no causes
_REASONS = {
    "undefined": "Placement does not know ",
    "unavailable": "No host has ",
    "combination": "No one host has ",
}
_HOSTS_NAMED = 4


def fit_section(given: Any) -> Section:
    flavors = entries_of(given, "fit", "Give the flavors that flavor_fit_info returned.")
    flavors.sort(key=lambda flavor: (URGENCY.index(_look(flavor)[0]), flavor.text("name")))
    tones = [_look(flavor)[0] for flavor in flavors]
    caption = "have a host now" + (f", {tones.count(PLAIN):,} more may" if PLAIN in tones else "")
    body = table("fit", ("Fit", "Flavor", "Hosts, or why there is none"), [_row(flavor) for flavor in flavors])
    return Section("Flavor fit", tones[0], f"{tones.count(GOOD):,} of {len(flavors):,}", caption, body)


def _look(flavor: Entry) -> tuple[str, str]:
    if flavor.flag("fits"):
        return (PLAIN, "may fit") if _unchecked(flavor) else (GOOD, "fits")
    reason = flavor.choice("reason", (*_REASONS, "invalid", "filtered", "refused"))
    return (BAD, "invalid") if reason == "invalid" else (WARN, "refused" if reason == "refused" else "no host")


def _row(flavor: Entry) -> tuple[str, ...]:
    found = flavor.entries("causes") if flavor.has("causes") else []
    causes = [cause_with_hosts(cause, _HOSTS_NAMED) for cause in found]
    if flavor.flag("fits"):
        doubts = [note(f"Not checked: {sentence}") for sentence in _unchecked(flavor)]
        ruled_out = f"{amount(sum(cause.number('count') for cause in found), 'host')} ruled out"
        others = tag("details", tag("summary", ruled_out), *map(note, causes)) if causes else ""
        detail = joined([_room(flavor), *doubts, others])
    else:
        detail = joined(tag("div", cause) for cause in causes) if causes else joined([_blocked(flavor)])
    return badge(*_look(flavor)), tag("b", flavor.text("name")), detail


def _unchecked(flavor: Entry) -> Sequence[str]:
    return flavor.names("unchecked") if flavor.has("unchecked") else ()


def _room(flavor: Entry) -> Html:
    hosts = flavor.names("hosts")
    if flavor.has("capacity"):
        servers, left = amount(flavor.number("capacity"), "more server"), flavor.entries("funnel")[-1].number("left")
        count = f"{'At most ' if _unchecked(flavor) else ''}{servers} on {amount(left, 'host')}"
    else:
        count = f"{'At least ' if flavor.optional_flag('truncated') else ''}{amount(len(hosts), 'host')}"
    return joined([count, " ", tag("span.note", some_of(hosts))])


def _blocked(flavor: Entry) -> str:
    reason = flavor.text("reason")
    if reason not in _REASONS:
        return "The flavor has an error, so Placement was not asked." if reason == "invalid" else "No host is left."
    blockers = [one.text("name") if reason == "undefined" else _demand(one) for one in flavor.entries("blockers")]
    conjunction = " and " if reason == "combination" else " or "
    named = conjunction.join(filter(None, [", ".join(blockers[:-1]), *blockers[-1:]]))
    return f"{_REASONS[reason]}{named}."


def _demand(blocker: Entry) -> str:
    kind, name = blocker.choice("kind", ("resource", "trait", "forbidden_trait")), blocker.text("name")
    if kind == "resource":
        return f"{blocker.number('amount'):,} {name} free"
    return f"the trait {name}" if kind == "trait" else f"a provider without the trait {name}"
