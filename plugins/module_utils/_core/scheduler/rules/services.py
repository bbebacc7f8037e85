"""A host's service, and how busy the host is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...findings import counted
from ..filtering import Outcome, Rule, by_fact, doubt, for_all, miss, room
from ..model import Host, Hosts, Service
from .context import Context

_STEP = "enabled and up"
_KEY = "COMPUTE_STATUS_DISABLED"


def service_rules(context: Context) -> Iterator[Rule]:
    """Without ComputeFilter a trait still keeps disabled hosts out, and one that is down builds nothing."""
    groups = context.fleet.grouped("service", lambda host: host.service)
    yield Rule(_STEP, by_fact(groups, _disabled), is_in_query=not context.settings.runs("ComputeFilter"))
    yield Rule(_STEP, by_fact(groups, _down))


def compute_filter(context: Context) -> Iterator[Rule]:
    groups = context.fleet.grouped("service", lambda host: host.service)
    yield Rule(_STEP, by_fact(groups, lambda service: _disabled(service) or _down(service)))


def _disabled(service: Service | None) -> Outcome | None:
    if not (service and service.is_disabled):
        return None
    text = f"it is disabled: {service.disabled_reason}" if service.disabled_reason else "it is disabled"
    return miss(text, "Enable its compute service when it is ready.", _KEY, gap=0)


def _down(service: Service | None) -> Outcome | None:
    if service is None:
        return doubt("it has no compute service that could be seen, and may be down")
    if service.is_cell_down:
        return miss("it is in a cell that is down", "Bring the cell's database back.", gap=0)
    if service.is_forced_down:
        return miss("it is forced down", "Once it is repaired, unset forced_down on its compute service.", gap=0)
    return None if service.is_up else miss("it is down", "Start nova-compute there, or look at its log.", gap=0)


def server_count(context: Context, *, by_aggregate: bool = False) -> Iterator[Rule]:
    option = "max_instances_per_host"

    def judge(fact: tuple[int | None, int]) -> Outcome:
        servers, most = fact
        if servers is None:
            return doubt("it runs an unknown number of servers")
        text = f"it has {counted(servers, 'server')}, and {option} is {most}"
        return room(most - servers) if servers < most else miss(text, f"Raise {option}, or add a host.", option)

    yield Rule("below the limit of servers", by_fact(_loads(context, "running_vms", option, by_aggregate), judge))


def busy_count(context: Context, *, by_aggregate: bool = False) -> Iterator[Rule]:
    """Nova shows how many tasks a host has, and not how many of them are heavy on I/O."""
    option = "max_io_ops_per_host"

    def judge(fact: tuple[int | None, int]) -> Outcome | None:
        tasks, most = fact
        if most <= 0:
            return miss(f"it has a {option} of {most}", f"Raise {option}.", option)
        return None if tasks is not None and tasks < most else doubt(f"it may be at its {option} of {most} just now")

    yield Rule("not too busy", by_fact(_loads(context, "current_workload", option, by_aggregate), judge))


def metrics(context: Context) -> Iterator[Rule]:
    if context.settings.weight_setting:
        yield Rule("reports its metrics", for_all(doubt("MetricsFilter was not checked: no API shows the metrics")))


def _loads(context: Context, field: str, option: str, by_aggregate: bool) -> Mapping[tuple[int | None, int], Hosts]:
    fleet, usual = context.fleet, getattr(context.settings, option)

    def load(host: Host) -> tuple[int | None, int]:
        stated = [one.metadata[option] for one in fleet.aggregates_of(host) if by_aggregate and option in one.metadata]
        try:
            most = min(map(int, stated), default=usual)
        except ValueError:
            most = usual
        return (host.hypervisor or {}).get(field), most

    return fleet.grouped((option, usual, by_aggregate), load)
