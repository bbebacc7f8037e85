"""Findings as text for a terminal."""

from __future__ import annotations

import textwrap
from typing import Any

from ..codes import ERROR, WARNING
from ..errors import InputError
from ..findings import counted


def report(findings: Any, width: int = 100) -> str:
    """Returned findings as text for a terminal: grouped by subject, errors first."""
    if not isinstance(findings, list) or not all(map(_is_finding, findings)):
        raise InputError("The input is not a list of findings. Give the findings that a module or filter returned.")
    by_subject: dict[str, list[dict[str, Any]]] = {}
    for finding in sorted(findings, key=lambda finding: finding["severity"] != ERROR):
        by_subject.setdefault(finding["subject"], []).append(finding)
    lines = []
    for subject, group in by_subject.items():
        lines.append(subject)
        for finding in group:
            text = f"{finding['message'].removeprefix(f'{subject}: ')} [{finding['code']}]"
            label = f"  {'ERROR' if finding['severity'] == ERROR else WARNING:<9}"
            lines += textwrap.wrap(
                text, width, initial_indent=label, subsequent_indent=" " * len(label), break_on_hyphens=False
            )
    errors = sum(finding["severity"] == ERROR for finding in findings)
    return "\n".join([*lines, f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"])


def _is_finding(entry: Any) -> bool:
    fields = ("severity", "code", "subject", "message")
    return isinstance(entry, dict) and all(isinstance(entry.get(field), str) for field in fields)
