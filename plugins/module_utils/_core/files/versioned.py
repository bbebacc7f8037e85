"""Read what this or an earlier release has stored: JSON with the version of its format."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..errors import InputError, RecordError
from ..values import shown

Value = TypeVar("Value")


@dataclass(frozen=True)
class Format(Generic[Value]):
    """`parse` may fail on a damaged record in any ordinary way. `way_out` tells the user what to do then."""

    version: int
    parse: Callable[[Any], Value]
    way_out: str
    field: str = "format"
    older: tuple[int, ...] = ()  # the earlier versions that `parse` reads too

    def read(self, path: Path) -> Value | None:
        """None only if there is no such file. Any other OSError is the caller's to explain."""
        try:
            return self.load(path.read_bytes(), str(path))
        except FileNotFoundError:
            return None

    def load(self, content: bytes | str, name: str) -> Value:
        try:
            stored = json.loads(content)
            if stored[self.field] in (self.version, *self.older):
                return self.parse(stored)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
            raise RecordError(f"{name} is damaged. {self.way_out}") from None
        raise RecordError(other_version(name, self.field, stored[self.field], self.version))


def other_version(name: str, field: str, found: object, known: object) -> str:
    """Also for what is not stored as JSON, such as the keys of a bridge."""
    return (
        f"{name} has {field} {found if type(found) is int else shown(found)}, and this release reads {known}. "
        "Upgrade the collection, or use the release that wrote it."
    )
