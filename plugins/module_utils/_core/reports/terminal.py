"""Findings as text for a terminal."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from ..codes import WARNING
from ..errors import InputError
from .model import Reported, sample, tally, visible

USUAL_LIMIT = 50
_WIDTH = 100
_LONGEST_TEXT = 1000
_CODES_COUNTED = 5
_INDENT = " " * 11


def table(findings: Sequence[Reported], limit: int = USUAL_LIMIT) -> str:
    """Grouped by subject, errors first. A limit of 0 shows all."""
    if limit < 0:
        raise InputError(f"limit is {limit}. Give the number of findings to show, or 0 for all.")
    shown, rest = sample(findings, limit or len(findings))
    by_subject: dict[str, list[Reported]] = {}
    for found in shown:
        by_subject.setdefault(found.subject, []).append(found)
    lines = []
    for subject, group in by_subject.items():
        lines.append(clipped(subject, _WIDTH))
        lines += [line for found in group for line in _lines(found)]
    if rest:
        codes = [f"{count} {visible(code)}" for code, count in Counter(found.code for found in rest).most_common()]
        some = ", ".join(codes[:_CODES_COUNTED]) + (", and others" if codes[_CODES_COUNTED:] else "")
        lines += wrapped(f"... and {len(rest)} more: {some}. A report file lists all.", "", "    ")
    return "\n".join([*lines, tally(findings)])


def _lines(found: Reported) -> Iterator[str]:
    label = f"  {'ERROR' if found.is_error else WARNING}".ljust(len(_INDENT))
    yield from wrapped(f"{clipped(found.text, _LONGEST_TEXT)} [{visible(found.code)}]", label, _INDENT)
    if found.place:
        yield f"{_INDENT}at {visible(found.place)}"  # never wrapped, so that a terminal can open it


def wrapped(text: str, first: str, others: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=first, subsequent_indent=others, break_on_hyphens=False)


def clipped(text: str, most: int) -> str:
    text = visible(text[: most + 1])
    return text if len(text) <= most else f"{text[: most - 3]}..."
