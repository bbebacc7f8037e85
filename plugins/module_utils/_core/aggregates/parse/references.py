"""A file of Ansible variables, as StackHPC writes them, builds its list from `"{{ name }}"` of its other keys."""

from __future__ import annotations

import copy
import re
from typing import Any

from ...files.limits import MAX_VALUES, too_many
from ...locations import Origin

_REFERENCE = re.compile(r"\s*\{\{\s*(\w+)\s*\}\}\s*")


class References:
    """Only such a bare name is followed. Anything else stays the text that it is."""

    def __init__(self, root: Origin) -> None:
        self._root = root
        self._values = 0
        self.used: set[str] = set()

    def followed(self, origin: Origin) -> Origin:
        name = self._target(origin.data)
        return origin if name is None else self._root.below(name)

    def entries(self, section: Origin) -> list[Origin]:
        """A list in the list is spread, as Ansible's with_items does."""
        found: list[Origin] = []
        for item in section.entries():
            inner = self.followed(item).entries()
            self._count(len(inner))
            found += map(self.followed, inner)
        return found

    def filled(self, data: Any, depth: int = 2) -> Any:
        """An entry, its fields, and the members of those."""
        name = self._target(data)
        data = data if name is None else self._root.data[name]
        if not isinstance(data, (dict, list)):
            return data
        self._count(len(data))
        if not depth:
            return data
        if isinstance(data, list):
            items = (self.filled(item, depth - 1) for item in data)
            return [part for item in items for part in (item if isinstance(item, list) else [item])]
        whole = copy.copy(data)  # a plain dict would forget its repeated keys
        whole.update({key: self.filled(value, depth - 1) for key, value in data.items()})
        return whole

    def _target(self, data: Any) -> str | None:
        names: list[str] = []
        while isinstance(data, str) and isinstance(self._root.data, dict) and (match := _REFERENCE.fullmatch(data)):
            if match[1] in names or match[1] not in self._root.data:
                return None
            self._count(len(names) + 1)
            names.append(match[1])
            data = self._root.data[match[1]]
        self.used.update(names)
        return names[-1] if names else None

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise too_many(self._root.source)
