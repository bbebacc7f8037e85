"""All definitions together, in their order of precedence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from ...expressions import SlowPatternError
from ...findings import Finding
from . import hardware, quotas, scheduling
from .definition import Definition

BUILT_IN = (*hardware.DEFINITIONS, *quotas.DEFINITIONS, *scheduling.DEFINITIONS)


class _Index:
    def __init__(self, definitions: Sequence[Definition]) -> None:
        self._fixed = {one.name: one for one in reversed(definitions) if not one.parameters}
        self._patterned = [one for one in definitions if one.parameters]

    def find(self, key: str) -> Definition | None:
        return self._fixed.get(key) or next((one for one in self._patterned if one.matches(key)), None)


class Registry:
    """Built-in definitions win over the site's YAML, which wins over entry points."""

    def __init__(self, custom: Iterable[Definition] = ()) -> None:
        self._custom = list(custom)
        self._built_in = _Index(BUILT_IN)
        self.findings: list[Finding] = []
        self.undecided: dict[str, str] = {}  # by key: why no definition could be found for it

    def find(self, key: str) -> Definition | None:
        try:
            return self._built_in.find(key) or self._added_index.find(key)
        except SlowPatternError as error:
            self.undecided[key] = str(error)
            return None

    @property
    def definitions(self) -> list[Definition]:
        return [*BUILT_IN, *self._added]

    @cached_property
    def _added(self) -> list[Definition]:
        """Looking for entry points is slow, so it waits for the first key that is not built in."""
        from .entry_points import load_entry_points

        plugged_in, self.findings = load_entry_points()
        added: dict[str, Definition] = {}
        taken = {one.name for one in BUILT_IN}
        for one in (*self._custom, *plugged_in):
            if one.name not in taken and not self._built_in.find(one.name):
                added.setdefault(one.name, one)
        return list(added.values())

    @cached_property
    def _added_index(self) -> _Index:
        return _Index(self._added)
