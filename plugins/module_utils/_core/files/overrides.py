"""Which file of a list overrides which: regions/NAME/FILE overrides the files beside regions."""

from __future__ import annotations

from pathlib import PurePath
from typing import Generic, TypeVar

from ..codes import Code
from ..findings import Finding
from ..spelling import closest

REGIONS = "regions"

Entry = TypeVar("Entry")


def overrides(source: str, earlier: str) -> bool:
    return _is_of_a_region(source) and PurePath(source).parent.parent.parent == PurePath(earlier).parent


def _is_of_a_region(source: str) -> bool:
    return PurePath(source).parent.parent.name.lower() == REGIONS


class Overridable(Generic[Entry]):
    """A list in which a region's entry takes the place of the site's of that name. Any other namesake is added."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._stated: dict[str, tuple[str, int]] = {}  # by name: the file, and the position in entries

    def below(self, name: str, source: str) -> Entry | None:
        """The entry that one of this name in this file overrides."""
        earlier, position = self._stated.get(name, (None, 0))
        return self.entries[position] if earlier is not None and overrides(source, earlier) else None

    def missed_by(self, name: str, source: str) -> list[Finding]:
        """For an absent entry that is not put yet. After a slip in its name, the region would get the site's."""
        if name in self._stated or not _is_of_a_region(source):
            return []
        meant = closest(name, self._stated)
        if meant is None or self.below(meant, source) is None:
            return []
        text = f"the site has nothing of this name, so this takes nothing of it from the region. Did you mean {meant}?"
        return [Finding(Code.NO_EFFECT, "name", text, meant, name)]

    def put(self, name: str, source: str, entry: Entry) -> None:
        position = len(self.entries) if self.below(name, source) is None else self._stated[name][1]
        self.entries[position : position + 1] = [entry]
        self._stated[name] = source, position
