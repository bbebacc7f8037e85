"""The findings by severity, and the drift."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...codes import ERROR, WARNING, Code
from ..entries import entries_of
from ..model import Reported, sample
from .markup import BAD, PLAIN, ROWS_IN_VIEW, WARN, Html, Section, amount, badge, joined, note, some_of, table, tag

_MEANINGS = {code.label: code.meaning for code in Code}
_DIFFERENCES = {
    "create": "The site has it, and the cloud does not.",
    "update": "The cloud has it with other values.",
    "replace": "It differs in what only a new one can change.",
    "delete": "The cloud has it, and the site does not keep it.",
}


def findings_section(findings: Sequence[Reported], severity: str) -> Section | None:
    chosen = [found for found in findings if found.severity == severity]
    if not chosen:
        return None
    tone, heading = {ERROR: (BAD, "Errors"), WARNING: (WARN, "Warnings")}[severity]
    first, rest = sample(chosen, ROWS_IN_VIEW)
    rows = [_row(found, tone) for found in (*first, *rest)]
    body = joined([_by_code(chosen) if rest else "", table("findings", ("Severity", "Subject", "Cause and fix"), rows)])
    caption = f"in {amount(len({found.subject for found in chosen}), 'subject')}"
    return Section(heading, tone, f"{len(chosen):,}", caption, body)


def _row(found: Reported, tone: str) -> tuple[str, ...]:
    code = tag("code", found.code, title=_MEANINGS.get(found.code, found.code))
    place = tag("code.place", found.place) if found.place else ""
    return badge(tone, found.severity), tag("b", found.subject), joined([found.text, note(code, " ", place)])


def _by_code(findings: Sequence[Reported]) -> Html:
    counts = Counter(found.code for found in findings).most_common()
    return tag("ul.counts", *(tag("li", tag("b", f"{count:,}"), " ", tag("code", code)) for code, count in counts))


def drift_section(given: Any) -> Section:
    entries = entries_of(given, "drift", "Give a list of mappings with area, name and action.")
    changes = sorted((one.text("area").replace("_", " "), one.text("name"), one.text("action")) for one in entries)
    rows = [
        (badge(PLAIN, action), tag("b", name), area, _DIFFERENCES.get(action, "")) for area, name, action in changes
    ]
    body = table("drift", ("A run would", "Name", "Area", "Difference"), rows)
    return Section("Drift", WARN, f"{len(rows):,}", f"in {some_of(sorted({area for area, _, _ in changes}))}", body)
