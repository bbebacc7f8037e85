"""Live aggregates: whose they are, and how an operator would write them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...services.nova_aggregates import ZONE, Aggregate
from ...services.nova_internal import INTERNAL_PREFIX

FENCE_PREFIX = f"{INTERNAL_PREFIX}fence-"
_BLAZARS_POOLS = ("freepool", "preemptibles")  # by its default settings


def is_fence(name: str) -> bool:
    return name.startswith(FENCE_PREFIX)


def is_blazars(aggregate: Aggregate) -> bool:
    return aggregate.name in _BLAZARS_POOLS or "blazar:owner" in aggregate.metadata


def is_operators(aggregate: Aggregate) -> bool:
    """No other is pruned, exported or called unmanaged."""
    return not (is_fence(aggregate.name) or is_blazars(aggregate))


def without_zone(metadata: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in sorted(metadata.items()) if key != ZONE}


def as_entry(aggregate: Aggregate) -> dict[str, Any]:
    zone = {ZONE: aggregate.zone} if aggregate.zone else {}
    return {
        "name": aggregate.name,
        **zone,
        "hosts": sorted(aggregate.hosts),
        "metadata": without_zone(aggregate.metadata),
    }
