"""From JSON text, or an operator's list, to entries."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from ....files.limits import mapping_of, repeated_keys
from ....values import as_text
from .entry import TAG, Entry, Unreadable

_NO_MAPPING = "It is not a mapping. Give one with address, or with vendor_id and product_id."


def from_json(subject: str, text: str) -> list[Entry]:
    """One value of the option, which holds an entry or a list of them."""
    try:
        data = json.loads(text, object_pairs_hook=mapping_of)
    except json.JSONDecodeError as error:
        return [Unreadable(subject, _not_json(error), text)]
    except (ValueError, RecursionError):
        return [Unreadable(subject, "The value is nested too deeply, or holds a huge number. Simplify it.", text)]
    items = data if isinstance(data, list) else [data]
    subjects = [f"{subject}, item {number}" if len(items) > 1 else subject for number in range(1, len(items) + 1)]
    return [
        Entry(name, item) if isinstance(item, dict) else Unreadable(name, _NO_MAPPING, text)
        for name, item in zip(subjects, items)
    ]


def from_item(subject: str, item: Any) -> list[Entry]:
    if isinstance(item, str):
        return from_json(subject, item)
    return [Entry(subject, _for_nova(item)) if isinstance(item, dict) else Unreadable(subject, _NO_MAPPING)]


def from_list(items: Sequence[Any]) -> list[Entry]:
    return [entry for number, item in enumerate(items, 1) for entry in from_item(f"device_spec entry {number}", item)]


def tagged(entry: Entry) -> Entry:
    """An entry's own word stands, so that a list can hold exceptions. A copy would hide a repeated key."""
    if isinstance(entry, Unreadable) or entry.stated.get(TAG) is not None or repeated_keys(entry.stated):
        return entry
    return Entry(entry.subject, {**entry.stated, TAG: "true"})


def _not_json(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "The value is empty, which Nova refuses. Give an entry, or remove it."
    place, character = f"at character {error.pos + 1}", error.doc[error.pos : error.pos + 1]
    if not character.isascii() and not character.isalnum():  # pasted from a web page, and hard to see
        name = unicodedata.name(character, "control character").lower()
        return f"The value is not JSON ({name} {place}). Type it again with plain spaces and straight double quotes."
    fix = "Write one mapping in braces, with double quotes, no comma before the end, and no comment after it."
    return f"The value is not JSON ({error.msg.removesuffix(' at')} {place}). {fix}"


def _for_nova(mapping: Mapping[str, Any]) -> dict[str, Any]:
    """What is natural in YAML and has only one reading becomes the text that Nova needs."""
    entry = dict(mapping)
    traits = entry.get("traits")
    if isinstance(traits, list) and all(isinstance(trait, str) for trait in traits):
        entry["traits"] = ",".join(traits)
    if isinstance(entry.get("trusted"), bool):
        entry["trusted"] = as_text(entry["trusted"])
    return entry
