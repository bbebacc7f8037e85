"""Add, remove or set traits on many nodes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..fields import Fields, Vocabulary, duplicates_in
from ..files.documents import Document
from ..findings import Finding
from ..services.ironic import Ironic
from ..spelling import closest, did_you_mean, squashed
from .model import Node
from .selection import Selection
from .traits import is_trait, not_a_trait

MOST_TRAITS = 50
STATES = ("present", "absent", "exact")
_FIELDS = Vocabulary({"nodes": ("node",), "resource_class": (), "conductor_group": (), "traits": (), "state": ()})
_LIST_NAMES = (["assignments"], ["nodetraits"], ["deploytemplatesnodetraits"])  # the last is the role's variable


@dataclass(frozen=True)
class Assignment:
    place: str
    selection: Selection
    traits: frozenset[str]
    state: str

    def applied_to(self, traits: frozenset[str]) -> frozenset[str]:
        return {"present": traits | self.traits, "absent": traits - self.traits}.get(self.state, self.traits)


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


def parse_assignments(documents: Iterable[Document]) -> tuple[list[Assignment], list[Finding]]:
    assignments, findings = [], []
    for source, data in documents:
        if isinstance(data, dict) and [squashed(word) for word in data] in _LIST_NAMES:
            findings += [finding.about(source) for finding in duplicates_in(data)]
            (data,) = data.values()
        entries = data if isinstance(data, list) else [data]
        for number, entry in enumerate(entries, 1):
            place = f"{source}, entry {number}" if entries is data else source
            if not isinstance(entry, dict):
                raise InputError(f"{place} is not a mapping. Give one with traits, and nodes or resource_class.")
            assignment, problems = _assignment(entry, place)
            assignments.append(assignment)
            findings += [problem.about(place) for problem in problems]
    return assignments, findings


def _assignment(entry: Mapping[str, Any], place: str) -> tuple[Assignment, list[Finding]]:
    fields = Fields(entry, _FIELDS)
    for word in fields.others:  # passing over a selector would widen the choice
        meant = _FIELDS.unknown(word).suggestion
        fields.refuse(word, f"{word} is not a field. {did_you_mean(meant, 'Remove it.')}", meant)
    for word in (word for word, value in entry.items() if value is None and word not in fields.others):
        fields.refuse(word, f"{word} is empty. Fill it, or leave it out.")
    selection = Selection(fields.names("nodes"), fields.text("resource_class"), fields.text("conductor_group"))
    traits = fields.names("traits")
    if not fields.findings and selection == Selection():
        fields.refuse("nodes", 'no node is chosen. Give nodes, resource_class or conductor_group; nodes: "*" is all.')
    if not fields.findings and traits is None:
        fields.refuse("traits", "traits is missing. Give a list of traits.")
    for name in selection.ranges():
        fields.refuse("nodes", f"{name} is a range, which nodes does not take. List them, or write as in node0[1-9].")
    fields.findings += [not_a_trait(trait, "traits") for trait in traits or () if not is_trait(trait)]
    state = fields.choice("state", STATES) or "present"
    return Assignment(place, selection, frozenset(traits or ()), state), fields.findings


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
            Finding(Code.NO_NODE, "nodes", f"no node matches {pattern}. Correct or remove it.", None, assignment.place)
            for pattern in assignment.selection.idle_patterns(nodes)
        ]
    stated = assignment.selection.resource_class
    meant = closest(stated, {node.resource_class or "" for node in nodes} - {stated}) if stated else None
    text = f"no node has {assignment.selection}. {did_you_mean(meant, 'Correct that, or enrol such nodes.')}"
    return [Finding(Code.NO_NODE, None, text, meant, assignment.place)]


def write_traits(ironic: Ironic, change: TraitChange) -> None:
    """One request does it, so a node is never seen half changed. What others added since the listing stays."""
    name, uuid = change.name, change.node.uuid
    if len(change.added | change.removed) > 1:
        ironic.set_traits(name, uuid, change.applied_to(ironic.traits(name, uuid)))
    elif change.added:
        ironic.add_trait(name, uuid, min(change.added))
    else:
        ironic.remove_trait(name, uuid, min(change.removed))
