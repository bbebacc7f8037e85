"""Judge one flavor on one release: Nova's API, Placement, then the filters and the hosts' claims."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from ..codes import Code
from ..findings import Finding, errors_in
from ..flavors.api import Flavor, ReleaseChecker
from ..releases import Release, Span
from ..standard_names import CUSTOM
from .admission import admission_doubts, missing_sizes, oversized, refusals
from .capacity import in_all
from .filtering import Filtering, Rule, as_doubt, first_crash
from .hardware.api import Aliases, HardwareRequest, hardware_request, read_aliases
from .model import IRONIC, Boot, Fleet, Hosts
from .query import RESOURCE, TRAIT, Demand, Narrowing, Query, fallback_of, narrowing, query_of
from .rules.context import Context
from .rules.filters import NUMA_FILTER, PCI_FILTER, filter_doubts, host_filters, unread_specs
from .rules.hardware import hardware_rules
from .rules.placement import Explainer, device_rule, owner_rule, planned_trait_rule
from .rules.prefilters import prefilter_rules
from .rules.services import service_rules
from .settings import Settings
from .supply import Offer, Supply
from .trees import OWNED, Tree

INVALID, REFUSED, FILTERED = "invalid", "refused", "filtered"
_ASKS_FOR_THE_OWNER = Span(Release.HIBISCUS)
# Where these are not known, the rules themselves say what that leaves open.
_HEDGED_OPTIONS = (
    "alias",
    "enable_isolated_aggregate_filtering",
    "enabled_filters",
    "limit_tenants_to_placement_aggregate",
)


class Request(NamedTuple):
    flavor: Flavor
    context: Context
    hardware: HardwareRequest
    narrowing: Narrowing
    query: Query
    fallback: Query | None
    withheld: Sequence[Demand] = ()  # from the queries, because the traits of hosts are only planned


class Rejection(NamedTuple):
    """Nova's API refuses the boot, so no host is asked."""

    reason: str
    findings: Sequence[Finding]


class Verdict(NamedTuple):
    filtering: Filtering
    rooms: Mapping[int, int]
    capacity: int
    strays: Sequence[str]
    unchecked: Sequence[str]
    warnings: Sequence[Finding]
    reason: str | None = None
    blockers: Sequence[Demand] = ()


class Judge:
    """With `planned_traits`, the aggregates of the fleet are planned too, so Placement cannot be asked about them."""

    def __init__(
        self,
        fleet: Fleet,
        supply: Supply,
        settings: Settings,
        boot: Boot,
        planned_traits: Mapping[int, Set[str]] | None = None,
    ) -> None:
        self.fleet, self._supply, self._settings, self._planned = fleet, supply, settings, planned_traits
        self.boot = boot._replace(zone=boot.zone or settings.default_schedule_zone or None)
        self._aliases: dict[Release, Aliases] = {}

    def request(self, flavor: Flavor, checker: ReleaseChecker, waived: Set[Code]) -> Request | Rejection:
        errors = [*missing_sizes(flavor), *(one for one in errors_in(checker.check(flavor)) if one.code not in waived)]
        if errors or (errors := list(oversized(flavor, self.boot.image))):
            return Rejection(INVALID, errors)
        obeyed, image, release, boot = checker.as_obeyed(flavor), checker.image, checker.release, self.boot
        hardware = hardware_request(obeyed, image, release, self._aliases_of(release))
        if hardware.refusal:
            return Rejection(INVALID, [hardware.refusal.about(flavor.name)])
        specs = flavor.extra_specs or {}
        context = Context(self.fleet, self._settings, release, boot, flavor.name, specs, self._supply.traits_of)
        if refused := list(refusals(flavor, context)):
            return Rejection(REFUSED, refused)
        query = query_of(obeyed, image, release, from_volume=boot.from_volume)
        narrowed = narrowing(context, query, (trait for group in hardware.device_groups for trait in group.traits))
        withheld = [demand for demand in query.demands if self._is_changing(demand)]

        def final(plain: Query) -> Query:
            whole = narrowed.applied_to(plain, context)
            kept = tuple(demand for demand in whole.demands if demand not in withheld)
            return whole if self._planned is None else Query(kept, whole.group_policy)

        falls_back = not self._settings.disable_fallback_pcpu_query
        fallback = fallback_of(obeyed, image, release, from_volume=boot.from_volume) if falls_back else None
        return Request(flavor, context, hardware, narrowed, final(query), fallback and final(fallback), withheld)

    def verdict(self, request: Request) -> Verdict:
        context, offer = request.context, self._offer(request)
        filters = host_filters(context)
        tree_of = self._supply.known_tree
        hardware = list(hardware_rules(context, request.hardware, lambda host: offer.rooms.get(host, 1), tree_of))
        rules = [*self._rules(request, offer, filters), *hardware]
        filtering = Filtering(rules, self.fleet.everyone, frozenset(offer.rooms))
        unchecked = self._apply_crash(filtering, filters, hardware, frozenset(offer.rooms))
        rooms = {host: offer.rooms.get(host, 1) for host in filtering.left}
        for most, hosts in filtering.rooms:
            rooms.update({host: most for host in hosts if rooms.get(host, 0) > most})
        warnings = list(unread_specs(context, request.hardware))
        if not rooms:
            return Verdict(filtering, rooms, 0, offer.strays, (), warnings, *self._reason(request, offer))
        unchecked += self._doubts(request, offer, filtering.left)
        return Verdict(filtering, rooms, self._capacity(rooms, offer), offer.strays, unchecked, warnings)

    def _rules(self, request: Request, offer: Offer, filters: Mapping[str, Sequence[Rule]]) -> Iterator[Rule]:
        """From what an operator would look at first. The order changes the causes, and not the hosts that are left."""
        context, supply = request.context, self._supply

        def query_for(tree: Tree) -> Query:
            return request.fallback if request.fallback and tree.free("PCPU") is None else request.query

        yield from service_rules(context)
        yield from prefilter_rules(context, request.narrowing, are_in_query=self._planned is None)
        if request.withheld:
            yield planned_trait_rule(supply, request.query, request.withheld, self._planned or {})
        yield from Explainer(self.fleet, supply, request.query, query_for).rules(is_cut=offer.is_cut)
        if context.release in _ASKS_FOR_THE_OWNER and self._hosts_without_owner:
            yield owner_rule(self._hosts_without_owner)
        yield from (rule for name, rules in filters.items() if name != "ComputeFilter" for rule in rules)
        if request.hardware.device_groups:
            yield device_rule(supply, request.hardware)

    def _apply_crash(
        self, filtering: Filtering, filters: Mapping[str, Sequence[Rule]], hardware: Sequence[Rule], offered: Hosts
    ) -> list[str]:
        """A filter that fails on one host ends the request for all. Gives a doubt if that host may not get so far."""
        # Our rules for hardware judge both filters and the claim at once, so they cannot tell where a host drops out.
        either = dict.fromkeys(filters.keys() & {NUMA_FILTER, PCI_FILTER}, tuple(map(as_doubt, hardware)))
        crash = first_crash([rule for name, own in filters.items() for rule in either.get(name, own)], offered)
        if not (crash and filtering.left):
            return []
        stop, is_sure = crash
        cause = f"{self.fleet.names(stop.hosts)[0]} {stop.outcome.text.removeprefix('it ')}"
        if not is_sure:
            return [f"Nova may give up the whole request, because {cause}."]
        text = f"Nova gives up the whole request, because {cause}"
        filtering.stop_all("spared by an error in a filter", stop.outcome._replace(text=text, gap=0))
        return []

    def _offer(self, request: Request) -> Offer:
        """A host that reports PCPU and is out of them gets past the second query, and then refuses the pinning."""
        offer = self._supply.offer(request.query)
        if request.fallback and self._hosts_without_pcpu:
            return offer.with_fallback(self._supply.offer(request.fallback), self._hosts_without_pcpu)
        return offer

    @cached_property
    def _hosts_without_pcpu(self) -> Hosts:
        virtual = (host for host in self.fleet.everyone if self.fleet.hosts[host].kind != IRONIC)
        trees = {host: self._supply.tree(host, "MEMORY_MB") for host in virtual}
        return {host for host, tree in trees.items() if tree and tree.free("PCPU") is None}

    @cached_property
    def _hosts_without_owner(self) -> Hosts:
        """If no host has the trait, none has been upgraded yet, and Nova does not ask for it."""
        having = self._supply.having(Demand(TRAIT, OWNED, None, None)).hosts
        return self.fleet.everyone - having if having else frozenset()

    def _reason(self, request: Request, offer: Offer) -> tuple[str, Sequence[Demand]]:
        if offer.rooms or offer.strays or self._planned is not None:
            return FILTERED, ()
        has_no_pcpu = request.fallback and self._hosts_without_pcpu == self.fleet.everyone
        reason, blockers = self._supply.blockers(
            request.fallback if request.fallback and has_no_pcpu else request.query
        )
        return reason or FILTERED, blockers

    def _capacity(self, rooms: Mapping[int, int], offer: Offer) -> int:
        """A server group knows only service hosts, and one of those may have many bare metal nodes."""
        group = self.boot.group
        if group is None or (group.policy == "affinity" and group.members):
            return in_all(rooms, offer.sharing, offer.shared_free)
        services: dict[str, dict[int, int]] = defaultdict(dict)
        for host, servers in rooms.items():
            services[self.fleet.hosts[host].service_host][host] = servers
        if group.policy == "affinity":
            return max(in_all(some, offer.sharing, offer.shared_free) for some in services.values())
        allowed = {}
        for name, some in services.items():
            left = group.most_per_host - group.members.get(name, 0)
            for host, servers in some.items():
                allowed[host] = min(servers, left)
                left -= allowed[host]
        return in_all(allowed, offer.sharing, offer.shared_free)

    def _doubts(self, request: Request, offer: Offer, left: Hosts) -> Iterator[str]:
        settings, boot = self._settings, self.boot
        yield from (*self.fleet.gaps, *boot.unchecked, *request.hardware.unchecked)
        yield from admission_doubts(request.flavor, boot)
        yield from filter_doubts(request.context, left)
        if request.hardware.layout and not settings.knows("enabled_filters"):
            yield f"The NUMA layout is held to a host's cells by {NUMA_FILTER}, and it is not known whether that runs."
        if "enabled_filters" in settings.unresolved:
            yield "A template sets enabled_filters, so Nova's default filters were assumed."
        if others := [name for name in settings.unresolved if name not in _HEDGED_OPTIONS]:
            yield f"A template or another option sets {', '.join(others[:3])}{' and more' * (len(others) > 3)}."
        if offer.is_cut and not left.isdisjoint(offer.extra_candidates):
            yield "Placement has more ways to meet the request groups than were read, so more servers may fit."
        useless = sum(1 + offer.extra_candidates.get(host, 0) for host in offer.rooms.keys() - left)
        if useless >= settings.max_placement_results and not (boot.group or any(boot.hints[:2])):
            most = f"{settings.max_placement_results} candidates (max_placement_results)"
            yield f"The scheduler looks at only {most}, and those may all be on hosts that its filters rule out."

    def _aliases_of(self, release: Release) -> Aliases | None:
        settings = self._settings
        if not (settings.knows("alias") and settings.knows("pci_in_placement")):
            return None
        if release not in self._aliases:
            self._aliases[release] = read_aliases(settings.alias, release, in_placement=settings.pci_in_placement)
        return self._aliases[release]

    def _is_changing(self, demand: Demand) -> bool:
        if not self._planned or demand.kind == RESOURCE or not demand.name.startswith(CUSTOM):
            return False
        having = self._supply.having(Demand(TRAIT, demand.name, None, None)).hosts
        return any((demand.name in traits) != (host in having) for host, traits in self._planned.items())
