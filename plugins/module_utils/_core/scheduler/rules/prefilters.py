"""Zones, and aggregates that are kept for a project or a trait. Nova has Placement apply these."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ...findings import listed
from ...services.nova_aggregates import Aggregate
from ..filtering import Outcome, Rule, Split, by_fact, doubt, for_all, miss
from ..query import Narrowing, projects_of
from .aggregates import TENANT_KEY
from .context import Context

_PROJECT = "in the project's aggregates"
_LIMITS, _ISOLATES = "limit_tenants_to_placement_aggregate", "enable_isolated_aggregate_filtering"


def prefilter_rules(context: Context, narrowing: Narrowing, *, are_in_query: bool = True) -> Iterator[Rule]:
    settings, zone = context.settings, context.boot.zone
    if narrowing.zone:
        outside = miss(
            f"it is not in the zone {zone}", "Choose another zone, or add a host to it.", "availability_zone"
        )
        yield Rule("in the zone", _unless_in(context, narrowing.zone, outside), are_in_query)
    yield from _project_rules(context, narrowing, are_in_query)
    if narrowing.isolated and (settings.enable_isolated_aggregate_filtering or not settings.knows(_ISOLATES)):
        lacking = {one.name: trait for one, trait in narrowing.isolated}

        def judge(names: Sequence[str]) -> Outcome | None:
            for name in (name for name in names if name in lacking):
                text = f"it is in the aggregate {name}, which takes only requests for the trait {lacking[name]}"
                return miss(text, f"Set trait:{lacking[name]}=required on the flavor or the image.", lacking[name])
            return None

        only_if = "" if settings.enable_isolated_aggregate_filtering else f"{_ISOLATES} is on"
        yield Rule("not isolated by a trait", _by_names(context, judge), are_in_query and not only_if, only_if=only_if)


def _project_rules(context: Context, narrowing: Narrowing, are_in_query: bool) -> Iterator[Rule]:
    settings, project = context.settings, context.boot.project
    kept = [one for one in context.fleet.aggregates or () if projects_of(one) and project in (None, *projects_of(one))]
    names = listed([one.name for one in kept], 3)
    outside = miss(f"it is outside the project's aggregates ({names})", "Add a host to one of them.", TENANT_KEY)
    if not settings.limit_tenants_to_placement_aggregate:
        if kept and project and not settings.knows(_LIMITS):
            yield Rule(_PROJECT, _unless_in(context, kept, outside), only_if=f"{_LIMITS} is on")
    elif narrowing.project:
        yield Rule(_PROJECT, _unless_in(context, narrowing.project, outside), are_in_query)
    elif context.fleet.aggregates is not None:
        if settings.placement_aggregate_required_for_tenants:
            text = f"it is in no aggregate of {'the' if project else 'any'} project, and each project needs one"
            unassigned = miss(text, f"Set {TENANT_KEY} on an aggregate to the project's ID.", TENANT_KEY)
            yield Rule(_PROJECT, _unless_in(context, kept, unassigned))
        if kept:
            yield Rule(_PROJECT, for_all(doubt(f"some projects are held to aggregates ({names}), and none was given")))


def _unless_in(context: Context, aggregates: Sequence[Aggregate], outcome: Outcome) -> Split:
    wanted = {one.name for one in aggregates}
    return _by_names(context, lambda names: outcome if wanted.isdisjoint(names) else None)


def _by_names(context: Context, judge: Callable[[tuple[str, ...]], Outcome | None]) -> Split:
    fleet = context.fleet
    return by_fact(
        fleet.grouped("aggregates", lambda host: tuple(one.name for one in fleet.aggregates_of(host))), judge
    )
