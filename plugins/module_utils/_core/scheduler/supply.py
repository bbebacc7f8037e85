"""Ask Placement each question once, and keep of its large answers only a number for each host."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..plan import Run
from ..services.placement import Placement
from .capacity import Claim, Inventory, Sharing, fill
from .model import Fleet, Hosts
from .query import FORBIDDEN, RESOURCE, TRAIT, Demand, Query
from .trees import Provider, Tree

_SHARING = "MISC_SHARES_VIA_AGGREGATE"
# Far more than any host list needs. Only request groups that can be met in very many ways get there.
_CANDIDATES_PER_PROVIDER, _LEAST_LIMIT = 20, 10_000


class Offer(NamedTuple):
    rooms: Mapping[int, int] = {}  # servers, for each host that has a candidate
    extra_candidates: Mapping[int, int] = {}  # beyond a host's first
    sharing: Mapping[int, Sharing] = {}
    shared_free: Mapping[Inventory, int] = {}
    strays: Sequence[str] = ()  # providers that would do, and that are no host of Nova
    is_cut: bool = False

    def with_fallback(self, other: Offer, hosts: Hosts) -> Offer:
        added = (other.rooms.keys() & hosts) - self.rooms.keys()
        return Offer(
            {**self.rooms, **{host: other.rooms[host] for host in added}},
            self.extra_candidates,
            {**self.sharing, **{host: one for host, one in other.sharing.items() if host in added}},
            {**self.shared_free, **other.shared_free},
            self.strays,
            self.is_cut or other.is_cut,
        )


class Having(NamedTuple):
    hosts: Hosts
    anywhere: bool
    is_shared: bool  # then a host may meet the demand without having it


class Supply:
    def __init__(self, placement: Placement, providers: Sequence[Mapping[str, Any]], fleet: Fleet) -> None:
        self._placement, self._fleet = placement, fleet
        self._names = {one["uuid"]: one["name"] for one in providers}
        self._positions = {host.uuid: position for position, host in enumerate(fleet.hosts)}
        self._limit = max(_LEAST_LIMIT, _CANDIDATES_PER_PROVIDER * len(providers))
        traits = placement.traits()
        self._defined = {RESOURCE: placement.resource_classes(), TRAIT: traits, FORBIDDEN: traits}
        self._offers: dict[Query, Offer] = {}
        self._trees: dict[int, Tree] = {}
        self._swept: set[str] = set()
        self._trait_sets: dict[frozenset[str], frozenset[str]] = {}
        self._listings: dict[tuple[str, str], list[tuple[str, str]]] = {}
        self.without_provider = {position for uuid, position in self._positions.items() if uuid not in self._names}

    def undefined(self, query: Query) -> list[Demand]:
        return [demand for demand in query.demands if demand.name not in self._defined[demand.kind]]

    def ask_all(self, queries: Iterable[Query], run: Run) -> None:
        run.each(self.offer, [query for query in dict.fromkeys(queries) if query not in self._offers])

    def offer(self, query: Query) -> Offer:
        if query not in self._offers:
            is_valid = not (query.is_refused or self.undefined(query))
            self._offers[query] = self._reduced(self._candidates(query, self._limit)) if is_valid else Offer()
        return self._offers[query]

    def known_tree(self, host: int) -> Tree | None:
        return self._trees.get(host)

    def tree(self, host: int, resource_class: str) -> Tree | None:
        """None if the host has none of the class free. One query for a single unit shows all the others."""
        if host not in self._trees and resource_class not in self._swept:
            self._remember(self._placement.candidates({"resources": f"{resource_class}:1"})["provider_summaries"])
            self._swept.add(resource_class)
        tree = self._trees.get(host)
        return tree if tree and tree.free(resource_class) != 0 else None

    def traits_of(self, host: int) -> frozenset[str]:
        return self._trees[host].root.traits if host in self._trees else frozenset()

    def having(self, demand: Demand) -> Having:
        """By Placement's own test of this one demand, which also knows the limits on a single amount."""
        if demand.name not in self._defined[demand.kind]:
            return Having(frozenset(), False, False)
        found = self._listing("resources" if demand.kind == RESOURCE else "required", demand.term)
        found = [(uuid, root) for uuid, root in found if demand.group is not None or uuid == root]
        is_shared = demand.kind != FORBIDDEN and any(uuid in self._sharers for uuid, _ in found)
        return Having({self._positions[root] for _, root in found if root in self._positions}, bool(found), is_shared)

    def members(self, member_of: str) -> Hosts:
        return {self._positions[root] for _, root in self._listing("member_of", member_of) if root in self._positions}

    def may_share(self) -> bool:
        return bool(self._sharers)

    def blockers(self, query: Query) -> tuple[str | None, Sequence[Demand]]:
        """For a query with no candidate: the reason and the demands behind it, unless it is only the aggregates."""
        if undefined := self.undefined(query):
            return "undefined", undefined
        # In a cloud with no host, the resources say it all.
        asked = [demand for demand in query.demands if demand.kind != FORBIDDEN or self._names]
        having = {demand: self.having(demand) for demand in asked}
        if unavailable := [demand for demand in asked if not having[demand].anywhere]:
            return "unavailable", unavailable

        def none_has(rest: Query) -> bool:
            own = (having[demand].hosts for demand in rest.demands if not having[demand].is_shared)
            return not self._fleet.everyone.intersection(*own)

        def none_is_given(rest: Query) -> bool:
            return not self._candidates(rest, 1)["allocation_requests"]

        plain = query._replace(member_of=())
        if self._fleet.hosts and none_has(plain):
            return "combination", _smallest_conflict(plain, none_has)
        if not self._fleet.hosts or (query.member_of and not none_is_given(plain)):
            return None, ()
        return "combination", _smallest_conflict(plain, none_is_given)

    @cached_property
    def _sharers(self) -> set[str]:
        return {uuid for uuid, _ in self._listing("required", _SHARING)}

    def _listing(self, parameter: str, term: str) -> list[tuple[str, str]]:
        if (parameter, term) not in self._listings:
            found = self._placement.providers({parameter: term})
            self._listings[parameter, term] = [(one["uuid"], one["root_provider_uuid"]) for one in found]
        return self._listings[parameter, term]

    def _candidates(self, query: Query, limit: int) -> dict[str, Any]:
        return self._placement.candidates({**query.parameters(), "limit": str(limit)})

    def _reduced(self, answer: Mapping[str, Any]) -> Offer:
        summaries, candidates = answer["provider_summaries"], answer["allocation_requests"]
        self._remember(summaries)
        claims: dict[int, dict[Claim, None]] = defaultdict(dict)
        counts: Counter[int] = Counter()
        strays = set()
        for candidate in candidates:
            parts = candidate["allocations"]
            # A host may share its own disk, and is then the server's host only if no other provider is.
            own = [uuid for uuid in parts if _SHARING not in summaries[uuid]["traits"]]
            roots = {summaries[uuid]["root_provider_uuid"] for uuid in own}
            hosts = [uuid for uuid in parts if uuid in self._positions and (uuid in roots or not roots)]
            if not hosts:  # Nova also passes over a candidate that takes only from a host's children
                strays.update(roots - self._positions.keys())
                continue
            host = self._positions[hosts[0]]
            amounts = (((uuid, name), amount) for uuid in parts for name, amount in parts[uuid]["resources"].items())
            claims[host][tuple(sorted(amounts))] = None
            counts[host] += 1
        rooms, sharing, shared_free = {}, {}, {}
        for host, some in claims.items():
            free = {one: _free(summaries[one[0]]["resources"][one[1]]) for claim in some for one, _ in claim}
            shared = {one: amount for one, amount in free.items() if _SHARING in summaries[one[0]]["traits"]}
            if shared:
                drawn = {claim: tuple(part for part in claim if part[0] in shared) for claim in some}
                alone = fill([claim for claim in some if not drawn[claim]], dict(free))
                sharing[host] = Sharing(alone, list(dict.fromkeys(filter(None, drawn.values()))))
                shared_free.update(shared)
            rooms[host] = max(fill(list(some), free), 1)
        extra = {host: count - 1 for host, count in counts.items() if count > 1}
        names = sorted(self._names.get(uuid, uuid) for uuid in strays)
        return Offer(rooms, extra, sharing, shared_free, names, len(candidates) >= self._limit)

    def _remember(self, summaries: Mapping[str, Mapping[str, Any]]) -> None:
        new: dict[int, dict[str, Provider]] = defaultdict(dict)
        for uuid, summary in summaries.items():
            host = self._positions.get(summary["root_provider_uuid"])
            if host is not None and host not in self._trees:
                traits, free = frozenset(summary["traits"]), summary["resources"].items()
                traits = self._trait_sets.setdefault(traits, traits)
                new[host][uuid] = Provider(
                    self._names.get(uuid, uuid), traits, {name: _free(one) for name, one in free}
                )
        for host, providers in new.items():
            uuid = self._fleet.hosts[host].uuid
            if root := providers.pop(uuid, None):
                used = summaries[uuid]["resources"].get("MEMORY_MB", {}).get("used", 0)
                self._trees[host] = Tree(root, tuple(providers.values()), used)


def _free(summary: Mapping[str, int]) -> int:
    return max(summary["capacity"] - summary["used"], 0)


def _smallest_conflict(query: Query, has_no_host: Callable[[Query], bool]) -> Sequence[Demand]:
    """Drop each demand without which there is still no host. Traits go first, as a group needs a resource."""
    for demand in sorted(query.demands, key=lambda demand: demand.kind == RESOURCE):
        rest = query.without(demand)
        if rest and has_no_host(rest):
            query = rest
    return query.demands
