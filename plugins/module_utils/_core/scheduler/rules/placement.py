"""Say why Placement left a host out. Its answer stands, whatever these rules make of the host."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cache

from ...standard_names import CUSTOM
from ..capacity import device_room, free_devices
from ..filtering import Outcome, Rule, by_fact, by_host, doubt, for_all, miss, room
from ..hardware.api import HardwareRequest
from ..model import IRONIC, Fleet, Hosts
from ..query import DISABLED, FORBIDDEN, RESOURCE, TRAIT, Demand, Query
from ..supply import Supply
from ..trees import OWNED, Tree

TRAITS, RESOURCES = "has the traits", "has the resources free"
_LESS = "Ask for less, or add such a host."
_UNITS = "Keep to the inventory's min_unit, step_size and max_unit, which overcommit does not raise."


class Explainer:
    """`query_for` gives the query that counts for a host, since a pinned flavor has two."""

    def __init__(self, fleet: Fleet, supply: Supply, query: Query, query_for: Callable[[Tree], Query]) -> None:
        self._fleet, self._supply, self._query, self._query_for = fleet, supply, query, query_for
        classes = [demand.name for demand in query.resources]
        self._anchor = "MEMORY_MB" if "MEMORY_MB" in classes else classes[0]
        self._having = cache(supply.having)
        self._members = cache(supply.members)

    def rules(self, *, is_cut: bool) -> Iterator[Rule]:
        for demand in self._supply.undefined(self._query)[:1]:
            text = f"Placement does not know {demand.name}"
            unknown = miss(text, "Correct the name, or create it on a host.", demand.name)
            yield Rule(RESOURCES if demand.kind == RESOURCE else TRAITS, for_all(unknown), True)
            return
        if self._query.is_refused:
            text = "Placement refuses aggregates in a query whose resources all have a group suffix"
            yield Rule(RESOURCES, for_all(miss(text, "Leave one resource without a suffix.")), True)
            return
        if any(demand.kind != RESOURCE and demand.name != DISABLED for demand in self._query.demands):
            yield Rule(TRAITS, by_host(self._lacking_traits), True)
        yield Rule(RESOURCES, by_host(self._lacking_resources), True)
        yield Rule(RESOURCES, by_host(self._unseen if is_cut else self._last_resort), is_last_resort=True)

    def _tree(self, host: int) -> Tree | None:
        return None if host in self._supply.without_provider else self._supply.tree(host, self._anchor)

    def _lacking_traits(self, host: int) -> Iterator[Outcome]:
        tree = self._tree(host)
        if tree:
            demands = self._query_for(tree).demands
            for demand in (one for one in demands if one.kind != RESOURCE and one.name != DISABLED):
                if not meets(tree, demand, demands) and not self._is_shared(demand):
                    yield trait_miss(demand)
                    return

    def _is_shared(self, demand: Demand) -> bool:
        return self._supply.may_share() and self._having(demand).is_shared

    def _lacking_resources(self, host: int) -> Iterator[Outcome]:
        tree = self._tree(host)
        if host in self._supply.without_provider:
            yield miss("it has no resource provider in Placement", "Look at the log of its nova-compute.")
        elif self._fleet.hosts[host].kind == IRONIC and self._anchor == "MEMORY_MB":
            advice = "For bare metal, set resources:VCPU, MEMORY_MB and DISK_GB to 0, and ask for the node's class."
            yield miss("it is a bare metal node, and has no MEMORY_MB", advice, self._anchor)
        elif tree is None:
            yield _shortage(self._anchor, 0, 1)
        else:
            amounts = ((one, tree.free(one.name)) for one in self._query_for(tree).resources)
            short = [
                _shortage(demand.name, free or 0, demand.amount or 0)
                for demand, free in amounts
                if (free or 0) < (demand.amount or 0) and not self._is_shared(demand)
            ]
            yield from (first._replace(gap=sum(one.gap for one in short)) for first in short[:1])

    def _last_resort(self, host: int) -> Iterator[Outcome]:
        yield next(self._subtle_causes(host))

    def _subtle_causes(self, host: int) -> Iterator[Outcome]:
        tree = self._tree(host)
        query = self._query_for(tree) if tree else self._query
        if tree and DISABLED in tree.root.traits:
            yield miss(f"it has the trait {DISABLED}", "Enable its compute service, and wait for its report.", DISABLED)
        for member_of in query.member_of:
            if host not in self._members(member_of):
                advice = "Run nova-manage placement sync_aggregates."
                yield miss("it is not in the same aggregates in Placement as in Nova", advice, "aggregates", 0)
        amounts = {one: ((tree and tree.free(one.name)) or 0, one.amount or 0) for one in query.resources}
        for demand, (free, amount) in amounts.items():
            if free >= amount and host not in self._having(demand).hosts:
                text = f"it has enough {demand.name} free, but does not give {amount} to one server"
                yield miss(text, _UNITS, demand.name, 0.5)
        for demand, (free, amount) in amounts.items():
            if free < amount and not (any(one.group for one in amounts) and self._can_share(host, demand)):
                text = f"it has {free} {demand.name} free, and no provider that it shares has {amount}"
                yield miss(text, _LESS, demand.name)
        if tree and all(free and demand.name not in tree.root.free for demand, (free, _) in amounts.items()):
            text = "it has these resources only on child providers, and Nova needs one of the host's own"
            yield miss(text, "Ask for VCPU or MEMORY_MB too.", "resources")
        text = "it has each resource and trait, but not on the providers that the request groups need"
        yield miss(text, "Check the suffixes of resources and traits, and group_policy.", "group_policy")

    def _can_share(self, host: int, demand: Demand) -> bool:
        alone = Query((Demand(RESOURCE, self._anchor, 1), demand._replace(group="")), None)
        return demand.name != self._anchor and host in self._supply.offer(alone).rooms

    def _unseen(self, _host: int) -> Iterator[Outcome]:
        yield room(1)
        yield doubt("it seems to have room, but Placement's answer was cut short before it")


def meets(tree: Tree, demand: Demand, demands: Sequence[Demand]) -> bool:
    """A group's traits count on the providers that give it a resource."""
    classes = [one.name for one in demands if one.kind == RESOURCE and one.group == demand.group]
    giving = [one for one in tree.providers if not one.free.keys().isdisjoint(classes)] if tree.children else ()
    if demand.group is None or not giving:
        return (demand.name in tree.root.traits) == (demand.kind == TRAIT)
    if demand.kind == TRAIT:
        return any(demand.name in one.traits for one in giving)
    offers = ([one for one in giving if name in one.free] for name in classes)
    return not any(some and all(demand.name in one.traits for one in some) for some in offers)


def trait_miss(demand: Demand) -> Outcome:
    if demand.kind == FORBIDDEN:
        return miss(f"it has the trait {demand.name}, which is forbidden", "Allow the trait.", demand.name)
    fix = "give it to a host" if demand.name.startswith(CUSTOM) else "add a host that has it"
    return miss(f"it lacks the trait {demand.name}", f"Drop the trait, or {fix}.", demand.name)


def _shortage(name: str, free: int, needed: int) -> Outcome:
    text = f"it has {free} {name} free, and {needed} are needed" if free else f"it has no {name} free"
    return miss(text, _LESS, name, 1 - free / needed)


def owner_rule(lacking: Hosts) -> Rule:
    """Nova asks for the trait once no compute service is older than 2026.2, and no API shows their versions."""
    text = f"it lacks the trait {OWNED}, which rules it out unless some compute service is older than 2026.2"
    return Rule(RESOURCES, by_fact({True: lacking}, lambda _: doubt(text)))


def device_rule(supply: Supply, request: HardwareRequest) -> Rule:
    """Counted on the trees that Placement gave. One request group a device would make it try every order of them."""
    groups = request.device_groups

    def judge(host: int) -> Iterator[Outcome]:
        tree = supply.known_tree(host)
        servers = device_room(tree, groups, isolates=request.isolates_groups) if tree else 1
        if servers or not tree:
            yield room(servers)
            return
        advice, key = "Ask for fewer, or free or clean such a device.", "pci_passthrough:alias"
        for demand in request.demands:
            free = sum(free_devices(tree, demand.group).values()) if demand.group else demand.devices
            if free < demand.devices:
                has = f"{free} free of the PCI alias {demand.alias}, and {demand.devices} are needed"
                text = f"it has {has}" if free else f"it has no free device of the PCI alias {demand.alias}"
                yield miss(text, advice, key, 1 - free / demand.devices)
                return
        yield miss("it has too few free PCI devices for all the aliases and group_policy together", advice, key, 0.5)

    return Rule("has the PCI devices", by_host(judge))


def planned_trait_rule(
    supply: Supply, query: Query, changing: Sequence[Demand], stated: Mapping[int, Set[str]]
) -> Rule:
    """For demands that were taken out of the query, with the custom traits that `stated` gives some hosts."""

    def judge(host: int) -> Iterator[Outcome]:
        tree = supply.known_tree(host)
        if tree:
            root = tree.root._replace(traits=frozenset(stated[host])) if host in stated else tree.root
            unmet = [one for one in changing if not meets(tree._replace(root=root), one, query.demands)]
            yield from map(trait_miss, unmet[:1])

    return Rule(TRAITS, by_host(judge))
