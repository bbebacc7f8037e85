"""The findings by severity, and the drift."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ...codes import ERROR, WARNING, Code
from ..entries import entries_of
from ..model import Reported, sample
from .markup import BAD, PLAIN, ROWS_IN_VIEW, WARN, Html, Section, amount, badge, joined, note, table, tag

_MEANINGS = {code.label: code.meaning for code in Code}


class Change(NamedTuple):
    area: str
    name: str
    action: str


def findings_section(findings: Sequence[Reported], severity: str, drift: Collection[Change]) -> Section | None:
    chosen = [found for found in findings if found.severity == severity]
    if not chosen:
        return None
    tone, heading = {ERROR: (BAD, "Errors"), WARNING: (WARN, "Warnings")}[severity]
    drifting = {(change.area, change.name) for change in drift}
    listed = [found for found in chosen if _drift_of(found) not in drifting]
    first, rest = sample(listed, ROWS_IN_VIEW)
    parts = [_by_code(listed)] if rest else []
    if listed:
        rows = [_row(found, tone) for found in (*first, *rest)]
        parts.append(table("findings", ("Severity", "Subject", "Cause and fix"), rows))
    if len(listed) < len(chosen):
        others = amount(len(chosen) - len(listed), "other warning" if listed else "warning")
        parts.append(tag("p.note.aside", "See ", tag("a", "Drift", href="#drift"), f" for {others}."))
    caption = f"of {amount(len({found.code for found in chosen}), 'kind')}"
    return Section(heading, tone, f"{len(chosen):,}", caption, joined(parts))


def _row(found: Reported, tone: str) -> tuple[str, ...]:
    code = tag("code", found.code, title=_MEANINGS.get(found.code, found.code))
    return badge(tone, found.severity), tag("b", found.subject), joined([found.text, note(code, " ", _place(found))])


def _place(found: Reported) -> str:
    return tag("code.place", found.place) if found.place else ""


def _by_code(findings: Sequence[Reported]) -> Html:
    counts = Counter(found.code for found in findings).most_common()
    return tag("ul.counts", *(tag("li", tag("b", f"{count:,}"), " ", tag("code", code)) for code, count in counts))


def _drift_of(found: Reported) -> tuple[str | None, str] | None:
    """The area and the name, if the finding only tells of a difference, which the page shows once."""
    return (found.key, found.subject) if found.code == Code.DRIFT.label and not found.is_error else None


def read_drift(given: Any) -> list[Change]:
    entries = entries_of(given, "drift", "Give a list of mappings with area, name and action.")
    return sorted(Change(one.text("area"), one.text("name"), one.text("action")) for one in entries)


def drift_section(drift: Sequence[Change], findings: Sequence[Reported]) -> Section | None:
    if not drift:
        return None
    actions = defaultdict(list)
    for change in drift:
        actions[change.area, change.name].append(change.action)
    causes = defaultdict(list)
    for found in findings:
        causes[_drift_of(found)].append(tag("div", found.text, note(_place(found))))
    rows = [
        (
            joined(badge(PLAIN, action) for action in its_actions),
            joined([tag("b", name), note(area.replace("_", " "))]),
            joined(causes[area, name]),
        )
        for (area, name), its_actions in actions.items()
    ]
    body = table("drift", ("Action", "Name", "Difference"), rows)
    return Section("Drift", WARN, f"{len(drift):,}", "from the site", body)
