"""Scalars as people write them."""

from __future__ import annotations

import re
import uuid
from typing import Any, NamedTuple

TRUE_WORDS = frozenset({"1", "t", "true", "on", "y", "yes"})
FALSE_WORDS = frozenset({"0", "f", "false", "off", "n", "no"})
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


class Unquoted(NamedTuple):
    """A scalar of a file whose value does not spell the text that was written, such as 1.10 or no."""

    text: str
    value: bool | int | float


def as_text(value: object) -> str | None:
    """None for what is not a scalar."""
    if isinstance(value, str):
        return value
    if isinstance(value, Unquoted):
        return value.text
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, (int, float)) else None


def as_boolean(value: object) -> bool | None:
    word = (as_text(value) or "").strip().lower()
    return True if word in TRUE_WORDS else False if word in FALSE_WORDS else None


def as_integer(value: object) -> int | None:
    """Takes 4, "4" and 4.0. None for what could be read in two ways: YAML's 010 is 8, and 4.000 may be 4000."""
    if type(value) is int:
        return value
    try:
        number = int((as_text(value) or "").strip().removesuffix(".0"))
    except ValueError:
        return None
    return None if isinstance(value, Unquoted) and value.value != number else number


def as_uuid(text: str) -> str | None:
    """In lower case and with dashes, as the services store it."""
    return str(uuid.UUID(text.strip())) if _UUID.fullmatch(text.strip()) else None


def names_in(value: object) -> tuple[str, ...]:
    """A list of names, also as the text of an AWX survey or of -e: blank, or with commas or lines."""
    items = value if isinstance(value, (list, tuple)) else (as_text(value) or "").split(",")
    lines = (line.strip() for item in items for line in (as_text(item) or "").splitlines())
    return tuple(filter(None, lines))


def words_in(value: object) -> list[str]:
    """As names_in, for names that hold neither a space nor a comma, so that those part them too."""
    return [word for name in names_in(value) for word in name.replace(",", " ").split()]


def shown(value: Any) -> str:
    """A value for a message: short, on one line, and never the content of a list or mapping."""
    text = as_text(value)
    if text is None:
        return "empty" if value is None else "a mapping" if isinstance(value, dict) else "a list"
    return repr(text if len(text) <= 60 else text[:57] + "...")
