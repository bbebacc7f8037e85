"""All definitions together, in their order of precedence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...expressions import SlowPatternError
from ...findings import Finding
from ...releases import Release, Span
from . import hardware, quotas, scheduling, scs
from .definition import Definition

BUILT_IN = (*hardware.DEFINITIONS, *quotas.DEFINITIONS, *scheduling.DEFINITIONS)


class Lack(NamedTuple):
    span: Span  # the releases that have it
    is_of_value: bool  # the release has the key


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
        self._backports = {one.name: one.rule for one in self._custom}
        self.follows_scs = any(one in scs.DEFINITIONS for one in self._custom)
        self.findings: list[Finding] = []
        self.undecided: dict[str, str] = {}  # by key: why no definition could be found for it

    def find(self, key: str) -> Definition | None:
        try:
            return self._built_in.find(key) or self._added_index.find(key)
        except SlowPatternError as error:
            self.undecided[key] = str(error)
            return None

    def lack(self, key: str, value: str, release: Release) -> Lack | None:
        """A site whose Nova has a backport says so with a definition of exactly that key, which takes the value."""
        lack = self.upstream_lack(key, value, release)
        if lack and key in self._backports:
            with suppress(SlowPatternError):
                return None if self._backports[key].accepts(value) else lack._replace(is_of_value=True)
        return lack

    def upstream_lack(self, key: str, value: str, release: Release) -> Lack | None:
        definition = self._built_in.find(key)
        if definition is None:
            return None
        of_key, of_value = definition.span_of(key), definition.rule.span_of(value)
        if release in of_key:
            return None if release in of_value else Lack(of_value, True)
        return Lack(of_key if of_key.since >= of_value.since else of_value, of_key.since < of_value.since)

    def definitions_in(self, releases: Sequence[Release]) -> list[Definition]:
        """The keys and values that each of the releases has."""

        def offers(key: str, value: str) -> bool:
            return not any(self.lack(key, value, release) for release in releases)

        kept = [one for one in BUILT_IN if one.name in self._backports or all(each in one.span for each in releases)]
        return [*(one.narrowed(offers) for one in kept), *self._added]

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
