"""Which file of a list overrides which: regions/NAME/FILE overrides the files beside regions."""

from __future__ import annotations

from pathlib import PurePath
from typing import Generic, TypeVar

REGIONS = "regions"

Entry = TypeVar("Entry")


def overrides(source: str, earlier: str) -> bool:
    folder = PurePath(source).parent.parent
    return folder.name.lower() == REGIONS and folder.parent == PurePath(earlier).parent


class Overridable(Generic[Entry]):
    """A list in which a region's entry takes the place of the site's of that name. Any other namesake is added."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._stated: dict[str, tuple[str, int]] = {}  # by name: the file, and the position in entries

    def below(self, name: str, source: str) -> Entry | None:
        """The entry that one of this name in this file overrides."""
        earlier, position = self._stated.get(name, (None, 0))
        return self.entries[position] if earlier is not None and overrides(source, earlier) else None

    def put(self, name: str, source: str, entry: Entry) -> None:
        position = len(self.entries) if self.below(name, source) is None else self._stated[name][1]
        self.entries[position : position + 1] = [entry]
        self._stated[name] = source, position
