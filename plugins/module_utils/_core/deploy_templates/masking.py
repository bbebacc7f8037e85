"""Secrets in step arguments: hide them, and compare with values in which Ironic has hidden them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

MASK = "******"
_A_MASK = re.compile(r"(?<!\*)\*{6}(?!\*)")  # a longer row of stars is the operator's own text
# All that Ironic masks, and a little more.
_SECRET_WORD = re.compile(
    r"passw|passphrase|pswd|pwd|(admin|new)_?pass|secret|token|credential|configdrive|cookie|fsid|hashsuffix|kek\b"
    r"|(private|encrypted|api|access|ssl|ssh|fernet|auth|rndc|encryption|heartbeat|ceph[a-z]{0,20})[_-]?key"
    r"|(?<![a-z])pass$|authorization|(luks|license)[_-]?key",
    re.IGNORECASE,
)
_ASSIGNED_IN_TEXT = re.compile(rf"(?:{_SECRET_WORD.pattern})\w{{0,30}}[\s\"'=:>]|PRIVATE KEY-", re.IGNORECASE)
_IN_A_URL = re.compile(r"(?<=://)[^/\s]{1,2000}(?=@)|(?<=[?&_]sig=)[^&\s]+|(?<=Signature=)[^&\s]+")
_QUOTED_PAIR = re.compile(r"[\"']\s*:\s*u?[\"']" + re.escape(MASK))
_ENCLOSED = re.compile(r"[\"'>]" + re.escape(MASK))


def is_secret(key: str, parent: Mapping[str, Any]) -> bool:
    """Ironic misses two: a BIOS password, whose key is `value`, and the content of an injected file."""
    if key == "value":
        return bool(_SECRET_WORD.search(str(parent.get("name", ""))))
    return bool(_SECRET_WORD.search(key)) or (key == "content" and "path" in parent)


def masked(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: MASK if is_secret(key, value) else masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [masked(item) for item in value]
    if isinstance(value, str):
        return MASK if _ASSIGNED_IN_TEXT.search(value) else _IN_A_URL.sub(MASK, value)
    return value


def has_mask(value: Any) -> bool:
    return any(_A_MASK.search(text) for text in _texts(value))


def secrets_in(value: Any) -> set[str]:
    return set(_texts(value)) - set(_texts(masked(value)))


def is_same(wanted: Any, found: Any) -> bool:
    """A mask on either side stands for whatever the other side has there."""
    if wanted == MASK or (found == MASK and not isinstance(wanted, Mapping)):
        return True
    if isinstance(wanted, Mapping) and isinstance(found, Mapping):
        return wanted.keys() == found.keys() and all(is_same(wanted[key], found[key]) for key in wanted)
    if isinstance(wanted, list) and isinstance(found, list):
        return len(wanted) == len(found) and all(map(is_same, wanted, found))
    if isinstance(wanted, str) and isinstance(found, str):
        return _covers(found, wanted) or _covers(wanted, found)
    return bool(wanted == found) and isinstance(wanted, bool) == isinstance(found, bool)


def _covers(with_masks: str, text: str) -> bool:
    first, *rest = _A_MASK.split(with_masks)
    if not rest or not text.startswith(first):
        return with_masks == text
    if _QUOTED_PAIR.search(with_masks):
        return True  # after a "password": "..." in text, Ironic drops more than it marks
    if not _ENCLOSED.search(with_masks) and len(with_masks.split()) != len(text.split()):
        return False  # outside quotes and tags, a mask stands for one word
    position = len(first)
    for part in rest[:-1]:
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return text[position:].endswith(rest[-1])


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, (Mapping, list)):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
    elif value not in (None, ""):
        yield str(value)
