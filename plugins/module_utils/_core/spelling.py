"""Find the word that was meant. difflib cannot: it scores a swap of two letters like two unrelated mistakes."""

from __future__ import annotations

import re
from collections.abc import Iterable

_SEPARATORS = re.compile(r"[\s:_.\-]")


def squashed(word: str) -> str:
    """The word without letter case and separators."""
    return _SEPARATORS.sub("", word).lower()


def closest(word: str, candidates: Iterable[str], most: int | None = None) -> str | None:
    """The candidate that is fewest slips away, whatever the letter case. Short words get less leeway."""
    word = word.strip().lower()
    if most is None:
        most = 1 if len(word) < 8 else 2
    letters = set(word)
    near = [name for name in candidates if abs(len(name) - len(word)) <= most]
    near = [name for name in near if len(letters.difference(name.lower())) <= most]
    for slips in range(most + 1):
        matches = [name for name in near if _within(word, name.lower(), slips)]
        if matches:
            # A swapped, doubled or dropped letter is likelier than a foreign one.
            return min(matches, key=lambda name: (len(letters.difference(name.lower())), -len(name)))
    return None


def did_you_mean(suggestion: str | None, otherwise: str) -> str:
    return f"Did you mean {suggestion}?" if suggestion else otherwise


def _within(typed: str, meant: str, slips: int) -> bool:
    if typed == meant:
        return True
    if not slips or abs(len(typed) - len(meant)) > slips:
        return False
    same, shorter = 0, min(len(typed), len(meant))
    while same < shorter and typed[same] == meant[same]:
        same += 1
    typed, meant = typed[same:], meant[same:]
    return (
        _within(typed[1:], meant[1:], slips - 1)
        or _within(typed[1:], meant, slips - 1)
        or _within(typed, meant[1:], slips - 1)
        or (typed[:2] == meant[1::-1] and _within(typed[2:], meant[2:], slips - 1))
    )
