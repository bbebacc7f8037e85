"""Nova's compute hosts, and the names by which an operator may mean them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...codes import Code
from ...findings import Finding, listed
from ...plan import matches_any
from ...spelling import closest, did_you_mean


class Node(NamedTuple):
    """A hypervisor, which is also a root provider in Placement. Aggregates hold its `host`, the compute service."""

    name: str
    uuid: str
    host: str
    is_bare_metal: bool


class ComputeHosts:
    def __init__(self, services: Iterable[str], nodes: Sequence[Node]) -> None:
        self.services = frozenset(services) | {node.host for node in nodes}
        # Nova looks up a hypervisor of each host that leaves an aggregate, and gives up if there is none.
        self.removable = frozenset(node.host for node in nodes)
        self.nodes = [node for node in nodes if not node.is_bare_metal]
        self._of_ironic = {word for node in nodes if node.is_bare_metal for word in (node.name.lower(), node.uuid)}
        self._nodes_of: dict[str, list[Node]] = defaultdict(list)
        self._named: dict[str, list[Node]] = defaultdict(list)
        self._spelled: dict[str, set[str]] = defaultdict(set)
        self._short: dict[str, set[str]] = defaultdict(set)
        for node in self.nodes:
            self._nodes_of[node.host].append(node)
            for word in (node.name.lower(), node.uuid):
                self._named[word].append(node)
        for name, host in [*((one, one) for one in self.services), *((one.name, one.host) for one in self.nodes)]:
            self._spelled[name.lower()].add(host)
            self._short[_short(name)].add(host)

    def host_called(self, name: str) -> str | None:
        """A short name may stand for a long one. The reverse could be a namesake in another domain."""
        if name in self.services:
            return name
        word = name.lower()
        hosts = self._spelled.get(word) or {node.host for node in self._named.get(word, ())} or self._short.get(word)
        return min(hosts) if hosts and len(hosts) == 1 else None

    def nodes_called(self, name: str) -> list[Node]:
        if name not in self.services and len(self._named.get(name.lower(), ())) == 1:
            return self._named[name.lower()]
        return self.nodes_of(self.host_called(name) or "")

    def nodes_of(self, host: str) -> list[Node]:
        return self._nodes_of.get(host, [])

    def matching(self, pattern: str) -> list[Node]:
        return [node for node in self.nodes if matches_any(node.host, [pattern]) or matches_any(node.name, [pattern])]

    def title(self, node: Node) -> str:
        """The name that means just this node."""
        return node.host if len(self.nodes_of(node.host)) == 1 else node.name

    def unknown(self, name: str) -> Finding:
        alike, meant = sorted(self._short.get(_short(name), ())), None
        if name.lower() in self._of_ironic:
            text = f"{name} is a node of Ironic, and no compute host. Its traits are set with node_traits."
        elif self.host_called(name):
            text = f"{name} has no hypervisor, or only Ironic's nodes. Start it and map it to a cell, or leave it out."
        elif len(alike) > 1:
            text = f"{name} could be {listed(alike)}. Give the whole name."
        else:
            near = self._short.get(closest(_short(name), self._short, 1) or "")
            meant = alike[0] if alike else closest(name, sorted(self.services)) or (min(near) if near else None)
            fix = did_you_mean(meant, "Give a name from: openstack compute service list")
            text = f"Nova has no compute host {name}. {fix}"
        return Finding(Code.UNKNOWN_HOST, name, text, meant, path=("hosts",))


def _short(name: str) -> str:
    return name.lower().partition(".")[0]
