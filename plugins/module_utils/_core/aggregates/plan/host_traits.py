"""Compare the assignments with the custom traits that compute hosts have."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...codes import Code
from ...findings import Finding
from ...plan import Pruning, is_pattern, matches_any
from ...spelling import closest, did_you_mean
from ..model.hosts import ComputeHosts, Node
from ..model.stated import Assignment

Traits = Mapping[str, frozenset[str]]  # by the UUID of a node
Members = Mapping[str, Collection[str]]  # the hosts of each aggregate


class TraitPolicy(NamedTuple):
    pruning: Pruning = Pruning()  # by the names of traits
    keep: Sequence[str] = ()


@dataclass(frozen=True)
class TraitChange:
    name: str
    node: Node
    before: frozenset[str]
    after: frozenset[str]

    @property
    def added(self) -> list[str]:
        return sorted(self.after - self.before)

    @property
    def removed(self) -> list[str]:
        return sorted(self.before - self.after)

    def summary(self) -> dict[str, Any]:
        traits = {"added": self.added, "removed": self.removed}
        return {"name": self.name, "action": "update", "uuid": self.node.uuid, **traits}

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return {"traits": sorted(self.before)}, {"traits": sorted(self.after)}


class Choice:
    """Which assignments are for which node, in their order."""

    def __init__(self, assignments: Sequence[Assignment], hosts: ComputeHosts, members: Members) -> None:
        self._hosts, self._members = hosts, members
        self.findings: list[Finding] = []
        self.of_node: dict[Node, list[Assignment]] = {}
        for assignment in assignments:
            problems: list[Finding] = []
            chosen = self._chosen(assignment, problems)
            if assignment.hosts == ():
                text = "hosts is an empty list. Fill it, or remove the entry."
                problems.append(Finding(Code.NO_HOST, "hosts", text))
            if not (chosen or problems):
                problems.append(Finding(Code.NO_HOST, None, "it chooses no compute host, so it sets nothing."))
            self.findings += [problem.about(assignment.subject) for problem in problems]
            for node in chosen:
                self.of_node.setdefault(node, []).append(assignment)

    def wanted(self, node: Node, traits: frozenset[str] = frozenset()) -> frozenset[str]:
        """Later assignments build on earlier ones."""
        for assignment in self.of_node.get(node, ()):
            traits = assignment.applied_to(traits)
        return traits

    def changes(self, found: Traits, policy: TraitPolicy) -> list[TraitChange]:
        changes = []
        for node in (node for node in self._hosts.nodes if node.uuid in found):
            before = found[node.uuid]
            unpruned = frozenset(trait for trait in before if not policy.pruning.takes(trait))
            after = self.wanted(node, unpruned) | {trait for trait in before if matches_any(trait, policy.keep)}
            changes += [TraitChange(self._hosts.title(node), node, before, after)] if after != before else []
        return changes

    def obstacles(self, policy: TraitPolicy) -> list[Finding]:
        """With prune, a choice that has missed its hosts would take their traits."""
        missed = [one for one in self.findings if one.code is Code.NO_HOST and policy.pruning.enabled]
        tail = "With prune, the hosts that were meant would lose these traits."
        if any(map(self.wanted, self.of_node)):  # or the list is as good as empty
            missed = [one for one in missed if one.key]
        stopping = [one._replace(code=Code.UNKNOWN_HOST, text=f"{one.text} {tail}") for one in missed]
        return [*(one for one in self.findings if one not in missed), *stopping]

    def _chosen(self, assignment: Assignment, problems: list[Finding]) -> set[Node]:
        names, aggregate = assignment.hosts, assignment.aggregate
        chosen = set(self._hosts.nodes) if names is None else self._called(names, problems)
        if aggregate is None:
            return chosen
        if aggregate not in self._members:
            meant = closest(aggregate, self._members)
            text = f"Nova has no aggregate {aggregate}. {did_you_mean(meant, 'Create it first.')}"
            problems.append(Finding(Code.UNKNOWN_RESOURCE, "aggregate", text, meant))
        inside = set(self._members.get(aggregate, ()))
        return {node for node in chosen if node.host in inside}

    def _called(self, names: Iterable[str], problems: list[Finding]) -> set[Node]:
        chosen: set[Node] = set()
        for name in names:
            nodes = self._hosts.matching(name) if is_pattern(name) else self._hosts.nodes_called(name)
            chosen.update(nodes)
            if not nodes and is_pattern(name):
                text = f"no compute host matches {name}. Correct or remove it."
                problems.append(Finding(Code.NO_HOST, name, text, path=("hosts",)))
            elif not nodes:
                problems.append(self._hosts.unknown(name))
        return chosen


def kept_and_removed(assignments: Iterable[Assignment], keep: Sequence[str]) -> list[Finding]:
    text = "is to be removed, and keep says that it is another's. Drop one of the two."
    return [
        Finding(Code.INVALID_FIELD, trait, f"{trait} {text}", subject=one.subject, path=("traits",))
        for one in assignments
        for trait in one.removes_any_of(keep)
    ]
