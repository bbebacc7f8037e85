"""Findings as every kind of report reads them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..codes import ERROR, WARNING
from ..findings import counted
from .entries import Entry, entries_of


class Reported(NamedTuple):
    """Its code is plain text, so that a playbook can add findings of its own."""

    severity: str
    code: str
    subject: str
    key: str | None
    message: str
    suggestion: str | None
    file: str | None
    line: int | None

    @property
    def is_error(self) -> bool:
        return self.severity == ERROR

    @property
    def text(self) -> str:
        """The message without its subject, on one line."""
        return " ".join(self.message.removeprefix(f"{self.subject}: ").split("\n"))

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""

    def as_dict(self) -> dict[str, Any]:
        return {field: value for field, value in self._asdict().items() if value or field not in ("file", "line")}


_ABOUT = ("cloud", "region", "release", "release_source", "ironic_release", "scheduler_source")


def read_about(given: Any) -> dict[str, str]:
    entry = Entry(given or {}, "about", "Give what a module returned as about.")
    return {field: entry.text(field) for field in _ABOUT if entry.has(field)}


def headline(about: Mapping[str, str]) -> str:
    """Such as: Cloud prod, region RegionOne, OpenStack 2025.1 (detected)"""
    forms = {"cloud": "cloud {}", "region": "region {}", "release": "OpenStack {}", "ironic_release": "Ironic of {}"}
    forms["scheduler_source"] = "scheduler's settings {}"
    parts = {field: form.format(about[field]) for field, form in forms.items() if field in about}
    if "release" in parts and "release_source" in about:
        parts["release"] += f" ({about['release_source']})"
    text = visible(", ".join(parts.values()))
    return text[:1].upper() + text[1:]


def read_findings(given: Any) -> list[Reported]:
    """Errors first, and otherwise in the given order."""
    advice = "Give the list of findings that a module or filter returned."
    return sorted(map(finding_of, entries_of(given, "findings", advice)), key=lambda found: not found.is_error)


def finding_of(entry: Entry) -> Reported:
    return Reported(
        severity=entry.choice("severity", (ERROR, WARNING)),
        code=entry.text("code"),
        subject=entry.text("subject"),
        key=entry.optional_text("key"),
        message=entry.text("message"),
        suggestion=entry.optional_text("suggestion"),
        file=entry.optional_text("file"),
        line=entry.number("line") if entry.has("line") else None,
    )


def summary_of(findings: Sequence[Reported]) -> dict[str, Any]:
    errors = sum(found.is_error for found in findings)
    codes = Counter(found.code for found in findings)
    return {"errors": errors, "warnings": len(findings) - errors, "codes": dict(sorted(codes.items()))}


def tally(findings: Sequence[Reported]) -> str:
    summary = summary_of(findings)
    return f"{counted(summary['errors'], 'error')}, {counted(summary['warnings'], 'warning')}"


def sample(findings: Sequence[Reported], most: int) -> tuple[list[Reported], list[Reported]]:
    """Those to show, and the rest. Errors go first, and codes take turns, so that a flood of one hides no other."""
    seen: Counter[tuple[str, str]] = Counter()
    ranks = []
    for position, found in enumerate(findings):
        seen[found.severity, found.code] += 1
        ranks.append((not found.is_error, seen[found.severity, found.code], position))
    chosen = {position for _, _, position in sorted(ranks)[:most]}
    return (
        [found for position, found in enumerate(findings) if position in chosen],
        [found for position, found in enumerate(findings) if position not in chosen],
    )


def visible(text: str) -> str:
    """Spell out what a terminal would obey, XML forbids or a reader cannot see, such as \\x1b or \\u202e."""
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() else one.encode("unicode_escape").decode() for one in text)
