"""The operators that an extra spec's value may start with."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

_NUMERIC = {"=": operator.ge, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, "<=": operator.le}
_TEXTUAL: dict[str, Callable[[str, str], Any]] = {
    "s==": operator.eq,
    "s!=": operator.ne,
    "s<": operator.lt,
    "s<=": operator.le,
    "s>": operator.gt,
    "s>=": operator.ge,
    "<in>": operator.contains,
}


class Condition(NamedTuple):
    holds: Callable[[str], bool | None]  # None where Nova raises an exception
    may_crash: bool = False


def condition(wanted: str) -> Condition:
    """Without an operator, the whole text must be equal. Most operators read only the first word after them."""
    sign, *words = wanted.split() or [""]
    if sign == "<or>":
        return Condition(lambda value: value in words[::2] if words else None, not words)
    if sign not in (*_NUMERIC, *_TEXTUAL, "<all-in>"):
        return Condition(lambda value: value == wanted)
    if not words:
        return Condition(lambda value: False)
    if sign == "<all-in>":
        return Condition(lambda value: all(word in value for word in words))
    if sign in _TEXTUAL:
        return Condition(lambda value: bool(_TEXTUAL[sign](value, words[0])))
    return Condition(lambda value: _compared(sign, value, words[0]), True)


def _compared(sign: str, value: str, wanted: str) -> bool | None:
    try:
        return bool(_NUMERIC[sign](float(value), float(wanted)))
    except ValueError:
        return None
