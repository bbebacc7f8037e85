"""What the readers of every format share: the limits, and a mapping that remembers repeated keys."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..errors import FileError

MAX_BYTES = 32 * 1024 * 1024
MAX_DEPTH = 32
MAX_VALUES = 2_000_000


class MappingWithRepeats(dict[str, Any]):
    repeated: Sequence[tuple[str, str]] = ()  # the key, and words that say where


def repeated_keys(mapping: Mapping[str, Any]) -> Sequence[tuple[str, str]]:
    return mapping.repeated if isinstance(mapping, MappingWithRepeats) else ()


def mapping_of(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) == len(pairs):
        return mapping
    marked = MappingWithRepeats(mapping)
    marked.repeated = [(key, "") for key in _seen_before(key for key, _ in pairs)]
    return marked


def hold_to_limits(source: str, data: Any) -> None:
    level, values = [data] if isinstance(data, (dict, list)) else [], 0
    for _ in range(MAX_DEPTH):
        values += sum(map(len, level))
        if values > MAX_VALUES:
            raise too_many(source)
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is not str and isinstance(child, (dict, list))
        ]
    if level:
        raise too_deep(source)


def too_large(source: str) -> FileError:
    return FileError(source, f"is larger than the limit of {MAX_BYTES // 2**20} MiB. Split it into several files.")


def too_long(source: str) -> FileError:
    return FileError(source, f"holds more text than the limit of {MAX_BYTES // 2**20} MiB, aliases expanded. Split it.")


def too_deep(source: str) -> FileError:
    return FileError(source, f"is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")


def too_many(source: str) -> FileError:
    return FileError(source, f"holds more than the limit of {MAX_VALUES:,} values, aliases expanded. Split it.")


def _seen_before(keys: Iterable[str]) -> Iterable[str]:
    seen = set()
    for key in keys:
        if key in seen:
            yield key
        seen.add(key)
