"""The extra specs and projects that a listed flavor has, and its entry does not state. `exact` removes them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..codes import Code
from ..findings import Finding
from .model import Flavor


class Unstated(NamedTuple):
    name: str
    extra_specs: tuple[str, ...]
    access: tuple[str, ...]

    def parts(self, titles: Mapping[str, str]) -> list[str]:
        """Never a value. `titles` are the projects' names by ID."""
        projects = (f"{titles[one]} ({one})" if one in titles else one for one in self.access)
        return [*(f"the extra spec {key}" for key in self.extra_specs), *(f"access for {one}" for one in projects)]


def unstated_in(wanted: Sequence[Flavor], found: Mapping[str, Flavor | None]) -> list[Unstated]:
    """`found` are the flavors as the run leaves them."""
    pairs = ((entry, found.get(entry.name)) for entry in sorted(wanted, key=lambda one: one.name) if not entry.absent)
    every = (
        Unstated(
            entry.name,
            tuple(sorted(flavor.extra_specs or ())) if entry.extra_specs is None else (),
            (flavor.access or ()) if entry.access is None else (),
        )
        for entry, flavor in pairs
        if flavor
    )
    return [one for one in every if one.extra_specs or one.access]


def made_exact(entry: Flavor, base: Flavor) -> Flavor:
    """The visibility stays: a private flavor that loses its projects is not opened to the others."""
    if _is_only_a_name(entry):
        return entry.over(base)
    return entry.over(replace(base, extra_specs={}, access=()))


def spared(wanted: Sequence[Flavor], unstated: Sequence[Unstated]) -> Iterator[Finding]:
    """Such an entry is how a flavor of somebody else is kept from prune."""
    names = {one.name for one in unstated}
    text = (
        "its entry is only a name, so exact leaves its extra specs and access alone. "
        "To remove them, state its sizes, or write extra_specs: {} or access: []."
    )
    for entry in wanted:
        if entry.name in names and _is_only_a_name(entry):
            yield Finding(Code.ONLY_A_NAME, None, text, subject=entry.name)


def _is_only_a_name(entry: Flavor) -> bool:
    return entry == Flavor(entry.name, entry.id)
