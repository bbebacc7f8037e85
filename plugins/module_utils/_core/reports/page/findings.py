"""The findings, by severity."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from ...codes import Code
from ..model import Reported, sample
from .markup import BAD, ROWS_IN_VIEW, WARN, Html, Section, amount, badge, joined, note, table, tag

_MEANINGS = {code.label: code.meaning for code in Code}
_TOLD_AGAIN_IN = {Code.DRIFT.label: "drift", Code.NO_HOST.label: "fit"}


def errors_section(errors: Sequence[Reported]) -> Section:
    return Section("Errors", BAD, f"{len(errors):,}", _kinds(errors), _listing(errors))


def warnings_section(warnings: Sequence[Reported], other_sections: Collection[str]) -> Section:
    """Those that another section tells more briefly are folded away."""
    parts = [_listing([found for found in warnings if _TOLD_AGAIN_IN.get(found.code) not in other_sections])]
    repeated = [found for found in warnings if _TOLD_AGAIN_IN.get(found.code) in other_sections]
    if repeated:
        label = f"{amount(len(repeated), 'warning')} that the sections below also show"
        parts.append(tag("details", tag("summary", label), _listing(repeated)))
    return Section("Warnings", WARN, f"{len(warnings):,}", _kinds(warnings), joined(parts))


def _kinds(findings: Sequence[Reported]) -> str:
    return f"of {amount(len({found.code for found in findings}), 'kind')}"


def _listing(findings: Sequence[Reported]) -> Html:
    if not findings:
        return Html()
    first, rest = sample(findings, ROWS_IN_VIEW)
    rows = table("findings", ("Severity", "Subject", "Cause and fix"), [_row(found) for found in (*first, *rest)])
    return joined([_by_code(findings), rows]) if rest else rows


def _row(found: Reported) -> tuple[str, ...]:
    code = tag("code", found.code, title=_MEANINGS.get(found.code, found.code))
    place = tag("code.place", found.place) if found.place else ""
    severity = badge(BAD if found.is_error else WARN, found.severity)
    return severity, tag("b", found.subject), joined([found.text, note(code, " ", place)])


def _by_code(findings: Sequence[Reported]) -> Html:
    counts = Counter(found.code for found in findings).most_common()
    return tag("ul.counts", *(tag("li", tag("b", f"{count:,}"), " ", tag("code", code)) for code, count in counts))
