"""The metadata that keeps servers off a host, and the fence that stands in for it while the host is moved."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping

from ...services.nova_aggregates import ZONE, Aggregate
from .entries import FENCE_PREFIX

TENANTS, FLAVORS, TRAIT, REQUIRED = "filter_tenant_id", "instance_type", "trait:", "required"
_NOBODY = "rackwright-internal-none"  # no project has this ID, and no catalog can give a flavor this name

# Each is TENANTS, FLAVORS or the key of a required trait. Lists of projects or flavors add up over a host's
# aggregates, so a host that keeps any such list is never open to all.
Guards = frozenset[str]


def guards_in(metadata: Mapping[str, str]) -> Guards:
    found = {key for key, value in metadata.items() if key.startswith(TRAIT) and value == REQUIRED}
    found |= {TENANTS for key in metadata if key.startswith(TENANTS)}
    return frozenset(found | ({FLAVORS} & metadata.keys()))


def enforcers_of(metadata: Mapping[str, str]) -> dict[str, tuple[str, str | None]]:
    """For each key that isolates, the scheduler's option that makes it do so, and the filter if that lists them."""
    filters = {TENANTS: "AggregateMultiTenancyIsolation", FLAVORS: "AggregateTypeAffinityFilter"}
    guards = ((key, guard) for key, value in metadata.items() for guard in guards_in({key: value}))
    return {
        key: ("enabled_filters", filters[guard]) if guard in filters else ("enable_isolated_aggregate_filtering", None)
        for key, guard in guards
    }


def guards_of(aggregates: Iterable[Aggregate]) -> Guards:
    return frozenset(guard for one in aggregates for guard in guards_in(one.metadata))


def zones_of(aggregates: Iterable[Aggregate]) -> frozenset[str]:
    return frozenset(one.zone for one in aggregates if one.zone)


def works_in_placement(aggregate: Aggregate) -> bool:
    """For these the scheduler looks at Placement's copy of the members, and not at Nova's."""
    return bool(aggregate.zone or guards_in(aggregate.metadata) - {FLAVORS})


def fence_for(guards: Guards, zone: str | None) -> Aggregate:
    """It admits no project or flavor of its own, and tells a later run what its hosts are waiting for."""
    metadata = {guard: REQUIRED if guard.startswith(TRAIT) else _NOBODY for guard in sorted(guards)}
    metadata.update({ZONE: zone} if zone else {})
    return Aggregate(FENCE_PREFIX + hashlib.sha256(repr(metadata).encode()).hexdigest()[:12], frozenset(), metadata)


def by_host(aggregates: Iterable[Aggregate]) -> dict[str, list[Aggregate]]:
    found: dict[str, list[Aggregate]] = {}
    for aggregate in aggregates:
        for host in aggregate.hosts:
            found.setdefault(host, []).append(aggregate)
    return found
