"""The query that Nova's scheduler sends to Placement, with what its request filters add."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..flavors.api import BLANK, Flavor, Guest, Image, check_pinning, host_traits, request_groups
from ..releases import NEWEST, Release
from ..services.nova_aggregates import Aggregate
from ..standard_names import span_of_trait, standard_traits
from .rules.aggregates import TENANT_KEY
from .rules.context import Context

RESOURCE, TRAIT, FORBIDDEN = "resource", "trait", "forbidden_trait"
DISABLED = "COMPUTE_STATUS_DISABLED"
_THREADS = "HW_CPU_HYPERTHREADING"
_IMAGE_TRAITS = {
    "hw_cdrom_bus": "COMPUTE_STORAGE_BUS",
    "hw_disk_bus": "COMPUTE_STORAGE_BUS",
    "hw_video_model": "COMPUTE_GRAPHICS_MODEL",
    "hw_vif_model": "COMPUTE_NET_VIF_MODEL",
    "hw_architecture": "HW_ARCH",
    "hw_emulation_architecture": "COMPUTE_ARCH",
    "hw_viommu_model": "COMPUTE_VIOMMU",
}


class Demand(NamedTuple):
    kind: str
    name: str
    amount: int | None = None
    group: str | None = ""  # None: of the compute host itself

    @property
    def term(self) -> str:
        return {RESOURCE: f"{self.name}:{self.amount}", TRAIT: self.name}.get(self.kind, f"!{self.name}")

    def __str__(self) -> str:
        wording = {RESOURCE: f"{self.amount} of {self.name} free", TRAIT: f"the trait {self.name}"}
        return wording.get(self.kind, f"the absence of the trait {self.name}")


class Query(NamedTuple):
    demands: tuple[Demand, ...]
    group_policy: str | None
    member_of: tuple[str, ...] = ()  # each in Placement's own syntax

    def parameters(self) -> dict[str, str | list[str]]:
        terms = defaultdict(list)
        for demand in self.demands:
            stem = "resources" if demand.kind == RESOURCE else "required"
            terms["root_required" if demand.group is None else stem + demand.group].append(demand.term)
        stated = {"group_policy": self.group_policy, "member_of": list(self.member_of)}
        joined = {name: ",".join(values) for name, values in terms.items()}
        return {**joined, **{name: value for name, value in stated.items() if value}}

    @property
    def resources(self) -> list[Demand]:
        return [demand for demand in self.demands if demand.kind == RESOURCE]

    @property
    def is_refused(self) -> bool:
        """Nova puts the aggregates into the group without a suffix, which then needs a resource."""
        return bool(self.member_of) and all(demand.group for demand in self.resources)

    def without(self, demand: Demand) -> Query | None:
        """None if Placement would refuse the rest."""
        rest = self._replace(demands=tuple(other for other in self.demands if other != demand))
        groups = {other.group for other in rest.resources}
        is_valid = groups and all(other.group in (None, *groups) for other in rest.demands)
        return rest if is_valid and not rest.is_refused else None


def query_of(flavor: Flavor, image: Image | None, release: Release = NEWEST, *, from_volume: bool = False) -> Query:
    guest = _guest(flavor, image, release, from_volume)
    return _query(guest, check_pinning(guest).stated_policy)


def fallback_of(flavor: Flavor, image: Image | None, release: Release, *, from_volume: bool = False) -> Query | None:
    """For a pinned flavor Nova asks again for plain VCPU, which a host with neither CPU set reports."""
    guest = _guest(flavor, image, release, from_volume)
    if check_pinning(guest).stated_policy != "dedicated":
        return None
    query = _query(guest, None)
    if guest.either("hw:cpu_thread_policy"):
        return query._replace(demands=tuple(demand for demand in query.demands if demand.name != _THREADS))
    return query


def _guest(flavor: Flavor, image: Image | None, release: Release, from_volume: bool) -> Guest:
    whole = flavor.over(BLANK)
    return Guest(replace(whole, disk=0) if from_volume else whole, image, release)


def _query(guest: Guest, cpu_policy: str | None) -> Query:
    demands = []
    groups = request_groups(guest, check_pinning(guest)._replace(stated_policy=cpu_policy))
    for suffix, group in sorted(groups.items()):
        demands += [Demand(RESOURCE, name, amount, suffix) for name, amount in sorted(group.resources.items())]
        demands += [Demand(TRAIT, name, None, suffix) for name in sorted(group.required)]
        demands += [Demand(FORBIDDEN, name, None, suffix) for name in sorted(group.forbidden)]
    for trait in host_traits(guest):
        demands.append(Demand(FORBIDDEN if trait[0] == "!" else TRAIT, trait.lstrip("!"), None, None))
    return Query(tuple(demands), guest.specs.get("group_policy"))


class Narrowing(NamedTuple):
    """What the request filters make of zones and aggregates. A host must be in one of each list that is not empty."""

    zone: list[Aggregate]
    project: list[Aggregate]
    isolated: list[tuple[Aggregate, str]]  # each with a trait that it requires and the request does not
    traits: list[str]

    def applied_to(self, query: Query, context: Context) -> Query:
        isolated = [one for one, _ in self.isolated if context.settings.enable_isolated_aggregate_filtering]
        lists = (("in:", self.project), ("in:", self.zone), ("!in:", isolated))
        member_of = tuple(start + ",".join(sorted(one.uuid or "" for one in some)) for start, some in lists if some)
        added = (Demand(TRAIT, name, None, None) for name in self.traits)
        return Query(tuple(dict.fromkeys((*query.demands, *added))), query.group_policy, member_of)


def narrowing(context: Context, query: Query, device_traits: Iterable[str] = ()) -> Narrowing:
    aggregates, boot = context.fleet.aggregates or (), context.boot
    asked = {one.name for one in query.demands if one.kind == TRAIT and one.group is not None}.union(device_traits)
    lacking = [(one, sorted(_required_traits(one) - asked)) for one in aggregates]
    is_limited = boot.project and context.settings.limit_tenants_to_placement_aggregate
    return Narrowing(
        [one for one in aggregates if boot.zone and one.zone == boot.zone],
        [one for one in aggregates if is_limited and boot.project in projects_of(one)],
        [(one, traits[0]) for one, traits in lacking if traits],
        [*_image_type(context), *_image_traits(context)],
    )


def projects_of(aggregate: Aggregate) -> list[str]:
    """Unlike the host filter, the request filter does not split a value at its commas."""
    return [value for key, value in aggregate.metadata.items() if key.startswith(TENANT_KEY)]


def _required_traits(aggregate: Aggregate) -> set[str]:
    return {key[6:] for key, value in aggregate.metadata.items() if key.startswith("trait:") and value == "required"}


def _image_type(context: Context) -> Iterator[str]:
    trait = f"COMPUTE_IMAGE_TYPE_{(context.image.disk_format or '').upper()}"
    is_asked = context.settings.query_placement_for_image_type_support and not context.boot.from_volume
    if is_asked and _is_standard(trait, context.release):
        yield trait


def _image_traits(context: Context) -> list[str]:
    """One value that has no trait makes Nova drop them all."""
    if not context.settings.image_metadata_prefilter:
        return []
    values = {name: context.image.value(name, context.release) for name in _IMAGE_TRAITS}
    traits = [f"{_IMAGE_TRAITS[name]}_{value.replace('-', '_').upper()}" for name, value in values.items() if value]
    return traits if all(_is_standard(trait, context.release) for trait in traits) else []


def _is_standard(trait: str, release: Release) -> bool:
    return trait in standard_traits() and release in span_of_trait(trait)
