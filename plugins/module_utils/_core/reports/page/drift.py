"""Where a cloud differs from its site."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...codes import Code
from ..entries import entries_of
from ..model import Reported
from .markup import BAD, PLAIN, WARN, Section, badge, joined, note, table, tag


def drift_section(given: Any, findings: Sequence[Reported]) -> Section:
    """The entries say what differs, and the findings of an audit say how."""
    changes = entries_of(given, "drift", "Give a list of mappings with area, name and action.")
    actions, causes = defaultdict(list), defaultdict(list)
    for change in changes:
        actions[change.text("area"), change.text("name")].append(change.text("action"))
    for found in findings:
        if found.code == Code.DRIFT.label:
            causes[found.key, found.subject].append(tag("div", found.text))
    rows = [
        (
            joined(badge(PLAIN, action) for action in sorted(its_actions)),
            joined([tag("b", name), note(area.replace("_", " "))]),
            joined(causes[area, name]),
        )
        for (area, name), its_actions in sorted(actions.items())
    ]
    body = table("drift", ("Action", "Name", "Difference"), rows)
    is_error = any(found.is_error and found.code == Code.DRIFT.label for found in findings)
    return Section("Drift", BAD if is_error else WARN, f"{len(changes):,}", "from the site", body)
