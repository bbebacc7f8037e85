"""What a list of aggregates shows to be wrong with no cloud."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from ...codes import Code
from ...findings import Finding
from ...plan import is_pattern
from ...services.nova_aggregates import ZONE
from ...spelling import closest, did_you_mean, squashed
from ...standard_names import intended_name, standard_traits
from ...values import as_integer, shown
from ..model.isolation import FLAVORS, REQUIRED, TENANTS, TRAIT
from ..model.stated import Catalog, StatedAggregate
from ..parse.assignments import is_custom

SCOPE = "aggregate_instance_extra_specs:"
_COUNTS = ("max_instances_per_host", "max_io_ops_per_host")
_RATIOS = ("cpu_allocation_ratio", "ram_allocation_ratio", "disk_allocation_ratio")
_MEANT = {
    **{squashed(key): key for key in (TENANTS, FLAVORS, ZONE, *_COUNTS)},
    **dict.fromkeys(("filterprojectid", "filtertenant", "filterproject"), TENANTS),
}
_PROJECT_ID = re.compile(r"[0-9a-f-]{32,64}")


def check_catalog(catalog: Catalog) -> list[Finding]:
    findings = list(catalog.findings)
    for aggregate in catalog.present:
        findings += [one.within("metadata").about(aggregate.name) for one in _of_metadata(aggregate.metadata or {})]
    return [*findings, *_two_zones(catalog.present)]


def _of_metadata(metadata: Mapping[str, str]) -> Iterator[Finding]:
    spellings: dict[str, str] = {}
    for key, value in metadata.items():
        if (first := spellings.setdefault(key.lower(), key)) != key:
            text = f"{key} differs from {first} only in letter case, which Nova on MySQL refuses. Keep one."
            yield Finding(Code.DUPLICATE_KEY, key, text)
        yield from filter(None, [_of_pair(key, value)])


def _of_pair(key: str, value: str) -> Finding | None:
    if key.startswith(TENANTS):
        wrong = [word for word in map(str.strip, value.split(",")) if not _PROJECT_ID.fullmatch(word)]
        text = f"{key}: {shown(wrong[0] if wrong else '')} is no project's ID, and Nova takes no name. Give the ID."
        return Finding(Code.MISLEADING_VALUE, key, text) if wrong else None
    if key.startswith(TRAIT):
        return _of_trait(key, value)
    if key.startswith(SCOPE):
        meant = key.removeprefix(SCOPE)
        return Finding(Code.MISLEADING_VALUE, key, f"only a flavor's key starts so. Did you mean {meant}?", meant)
    if key in _RATIOS:
        return Finding(Code.NO_EFFECT, key, f"Nova no longer reads {key} from an aggregate. Set it in nova.conf.")
    if key in _COUNTS and as_integer(value) is None:
        return Finding(Code.MISLEADING_VALUE, key, f"{key} is {shown(value)}, which Nova passes over. Give a number.")
    return None if key in _MEANT.values() else _near_miss(key, value)


def _of_trait(key: str, value: str) -> Finding | None:
    if value != REQUIRED:
        text = f"{key} is {shown(value)}, and isolates the hosts only if it is {REQUIRED}."
        return Finding(Code.MISTYPED_FIELD if closest(value, [REQUIRED]) else Code.NO_EFFECT, key, text, REQUIRED)
    trait = key.removeprefix(TRAIT)
    if is_custom(trait) or trait in standard_traits():
        return None
    guess = intended_name(trait, standard_traits())
    meant = TRAIT + guess if guess else None
    text = f"{shown(trait)} is no trait, so no server can ask for it. {did_you_mean(meant, 'Correct it.')}"
    return Finding(Code.MISLEADING_VALUE, key, text, meant)


def _near_miss(key: str, value: str) -> Finding | None:
    """Nova stores any key, so a slip leaves the hosts open to all without a word."""
    head, colon, trait = key.partition(":")
    is_like_a_trait = colon and value == REQUIRED and closest(f"{head}:", [TRAIT])
    meant = TRAIT + trait if is_like_a_trait else _MEANT.get(closest(squashed(key), _MEANT, 1) or "")
    text = f"no filter of Nova reads {shown(key)} as it reads {meant}. Did you mean that?"
    return Finding(Code.MISTYPED_FIELD, key, text, meant) if meant else None


def _two_zones(aggregates: Sequence[StatedAggregate]) -> Iterator[Finding]:
    first: dict[str, StatedAggregate] = {}
    for aggregate in (one for one in aggregates if one.zone):
        for host in (host for host in aggregate.hosts or () if not is_pattern(host)):
            other = first.setdefault(host, aggregate)
            if other.zone != aggregate.zone:
                text = f"{host} would be in the zone {aggregate.zone}, and by {other.name} in {other.zone}. Keep one."
                yield Finding(Code.ZONE_CONFLICT, host, text, subject=aggregate.name, path=("hosts",))
