"""A cloud's aggregates, compute hosts and their custom traits. Each listing is read once, when it is first needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from ..cloud import Cloud
from ..plan import Run
from ..services.nova_aggregates import Aggregate, NovaAggregates
from ..services.nova_hosts import NovaHosts
from ..services.nova_servers import NovaServers
from ..services.placement import Placement
from ..services.placement_traits import ProviderLabels
from .model.hosts import ComputeHosts, Node

_ASKED_SINGLY = 10  # hosts. For more, one listing of all servers is cheaper


class LiveHosts:
    def __init__(self, cloud: Cloud, run: Run) -> None:
        self._cloud, self._run = cloud, run
        self._servers: dict[str, int] = {}

    @cached_property
    def nova(self) -> NovaAggregates:
        return NovaAggregates(self._cloud)

    @cached_property
    def labels(self) -> ProviderLabels:
        return ProviderLabels(self._cloud)

    @cached_property
    def aggregates(self) -> Mapping[str, Aggregate]:
        return {one.name: one for one in self.nova.all()}

    @cached_property
    def hosts(self) -> ComputeHosts:
        nova = NovaHosts(self._cloud)
        services = [service["host"] for service in nova.services()]
        nodes = [
            Node(one["hypervisor_hostname"], one["id"], one["service"]["host"], one["hypervisor_type"] == "ironic")
            for one in nova.hypervisors()
        ]
        return ComputeHosts(services, sorted(nodes))

    @cached_property
    def traits_in_use(self) -> list[str]:
        """The custom ones, on any provider."""
        return self.labels.custom_traits(in_use=True)

    def traits_of(self, nodes: Collection[Node]) -> dict[str, frozenset[str]]:
        """By UUID. No listing shows providers with their traits, so this asks by trait, unless the nodes are fewer."""
        if len(nodes) <= 1 or len(nodes) < len(self.traits_in_use):
            read = self._run.each(lambda node: self.labels.custom_traits_of(node.name, node.uuid), nodes)
            return {node.uuid: traits for node, traits in zip(nodes, read)}
        holders = dict(zip(self.traits_in_use, self._providers("required", self.traits_in_use)))
        return {node.uuid: frozenset(one for one in holders if node.uuid in holders[one]) for node in nodes}

    def unmirrored(self, aggregates: Sequence[Aggregate]) -> dict[str, frozenset[str]]:
        """Nova copies each member to Placement, and only logs it if that fails."""
        filled = [one for one in aggregates if one.hosts]
        copies = self._providers("member_of", [one.uuid or "" for one in filled])
        return {
            one.name: frozenset(host for host in one.hosts if (node := self.node_of(host)) and node.uuid not in copy)
            for one, copy in zip(filled, copies)
        }

    def node_of(self, host: str) -> Node | None:
        """Of a host with several, Nova copies any one."""
        nodes = self.hosts.nodes_of(host)
        return nodes[0] if len(nodes) == 1 else None

    def servers_on(self, host: str) -> int:
        if host not in self._servers and len(self._servers) < _ASKED_SINGLY:
            self._servers[host] = len(self._reachable.of_all_projects(host))
        return self._servers[host] if host in self._servers else self._all_servers[host]

    @cached_property
    def _all_servers(self) -> Counter[str]:
        return Counter(server["OS-EXT-SRV-ATTR:host"] for server in self._reachable.of_all_projects())

    @cached_property
    def _reachable(self) -> NovaServers:
        servers = NovaServers(self._cloud)
        servers.require_reachable(None)
        return servers

    def _providers(self, condition: str, values: Sequence[str]) -> list[set[str]]:
        if not values:
            return []
        placement = Placement(self._cloud)
        return self._run.each(lambda value: {one["uuid"] for one in placement.providers({condition: value})}, values)
