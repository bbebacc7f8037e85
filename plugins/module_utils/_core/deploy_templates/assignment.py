"""Traits for the nodes that a name, a resource class or a conductor group chooses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..findings import listed
from ..plan import is_pattern, is_range, matches_any
from .model import Node
from .traits import placement_class


@dataclass(frozen=True)
class Selection:
    """A node has to meet all that is stated. An empty conductor group is Ironic's default one."""

    names: Sequence[str] | None = None  # names, UUIDs and shell patterns
    resource_class: str | None = None
    conductor_group: str | None = None

    def among(self, nodes: Sequence[Node]) -> Sequence[Node]:
        if self.resource_class is not None:
            spellings = (self.resource_class, placement_class(self.resource_class))
            classes = {node.resource_class for node in nodes}
            meant = {name for name in classes if name and placement_class(name) in spellings}
            nodes = [node for node in nodes if node.resource_class in meant]
        if self.conductor_group is not None:
            nodes = [node for node in nodes if node.conductor_group.lower() == self.conductor_group.lower()]
        if self.names is not None:
            names, patterns = set(self.names), [name for name in self.names if is_pattern(name)]
            uuids = {name.lower() for name in names}
            nodes = [one for one in nodes if one.name in names or one.uuid in uuids or matches_any(one.name, patterns)]
        return nodes

    def unknown_names(self, nodes: Sequence[Node]) -> list[str]:
        literal = [name for name in self.names or () if not is_pattern(name)]
        names, uuids = ({node.name for node in nodes}, {node.uuid for node in nodes}) if literal else (set(), set())
        return [name for name in literal if name not in names and name.lower() not in uuids]

    def ranges(self) -> list[str]:
        return [name for name in self.names or () if is_range(name)]

    def idle_patterns(self, nodes: Sequence[Node]) -> list[str]:
        patterns = filter(is_pattern, self.names or ())
        return [pattern for pattern in patterns if not any(matches_any(node.name, [pattern]) for node in nodes)]

    def __str__(self) -> str:
        names = None if self.names is None else listed(self.names)
        parts = {
            "the name": names,
            "the resource class": self.resource_class,
            "the conductor group": self.conductor_group,
        }
        return " and ".join(f"{what} {value!r}" for what, value in parts.items() if value is not None)


@dataclass(frozen=True)
class Assignment:
    subject: str
    selection: Selection
    traits: frozenset[str]
    state: str

    def applied_to(self, traits: frozenset[str]) -> frozenset[str]:
        return {"present": traits | self.traits, "absent": traits - self.traits}.get(self.state, self.traits)
