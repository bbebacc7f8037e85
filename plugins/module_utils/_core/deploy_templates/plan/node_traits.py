"""Compare the assignments with the traits that nodes have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...findings import Finding
from ...spelling import closest, did_you_mean
from ..assignment import Assignment
from ..model import Node

MOST_TRAITS = 50


@dataclass(frozen=True)
class TraitChange:
    node: Node
    added: frozenset[str]
    removed: frozenset[str]

    @property
    def name(self) -> str:
        return self.node.name

    def summary(self) -> dict[str, Any]:
        traits = {"added": sorted(self.added), "removed": sorted(self.removed)}
        return {"name": self.name, "action": "update", "uuid": self.node.uuid, **traits}

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return {"traits": sorted(self.node.traits)}, {"traits": self.applied_to(self.node.traits)}

    def applied_to(self, traits: Iterable[str]) -> list[str]:
        return sorted((set(traits) - self.removed) | self.added)


def plan_traits(assignments: Sequence[Assignment], nodes: Sequence[Node]) -> tuple[list[TraitChange], list[Finding]]:
    """Later assignments build on earlier ones, and each node is written once."""
    wanted = {node.uuid: node.traits for node in nodes}
    findings: list[Finding] = []
    for assignment in assignments:
        chosen = assignment.selection.among(nodes)
        findings += list(_unknown_nodes(assignment, nodes)) or _none_chosen(assignment, chosen, nodes)
        for node in chosen:
            wanted[node.uuid] = assignment.applied_to(wanted[node.uuid])
    changes = []
    for node in nodes:
        traits = wanted[node.uuid]
        if traits != node.traits:
            changes.append(TraitChange(node, traits - node.traits, node.traits - traits))
        if len(traits) > MOST_TRAITS:
            text = f"the node would have {len(traits)} traits, and Ironic takes {MOST_TRAITS}. Remove some."
            findings.append(Finding(Code.TOO_MANY_TRAITS, "traits", text, subject=node.name))
    return changes, findings


def _unknown_nodes(assignment: Assignment, nodes: Sequence[Node]) -> Iterator[Finding]:
    for name in assignment.selection.unknown_names(nodes):
        meant = closest(name, (node.name for node in nodes), 1)
        text = f"Ironic lists no node of this name or UUID. {did_you_mean(meant, 'Correct it, or enrol the node.')}"
        yield Finding(Code.UNKNOWN_NODE, "nodes", text, meant, name)


def _none_chosen(assignment: Assignment, chosen: Sequence[Node], nodes: Sequence[Node]) -> list[Finding]:
    if chosen:
        return [
            Finding(
                Code.NO_NODE, "nodes", f"no node matches {pattern}. Correct or remove it.", None, assignment.subject
            )
            for pattern in assignment.selection.idle_patterns(nodes)
        ]
    stated = assignment.selection.resource_class
    meant = closest(stated, {node.resource_class or "" for node in nodes} - {stated}) if stated else None
    text = f"no node has {assignment.selection}. {did_you_mean(meant, 'Correct that, or enrol such nodes.')}"
    return [Finding(Code.NO_NODE, None, text, meant, assignment.subject)]
