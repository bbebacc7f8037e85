"""Server groups and scheduler hints."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from ipaddress import ip_address, ip_network

from ...findings import counted
from ..filtering import Outcome, Rule, by_fact, doubt, for_all, miss, room
from .context import Context

GROUP_FILTERS = {"affinity": "ServerGroupAffinityFilter", "anti-affinity": "ServerGroupAntiAffinityFilter"}
HINT_FILTERS = ("SameHostFilter", "DifferentHostFilter", "SimpleCIDRAffinityFilter", "JsonFilter")
_GROUP, _HINTS = "allowed by the server group", "allowed by the hints"


def _by_name(context: Context, step: str, judge: Callable[[str], Outcome | None]) -> Rule:
    return Rule(step, by_fact(context.fleet.grouped("service host", lambda host: host.service_host), judge))


def affinity(context: Context) -> Iterator[Rule]:
    group = context.boot.group
    if group and group.policy == "affinity" and group.members:
        advice = "Make room on the group's host, or boot outside the group."
        apart = miss(f"it has no member of the affinity group {group.name}", advice, "group")
        yield _by_name(context, _GROUP, lambda name: None if name in group.members else apart)


def anti_affinity(context: Context) -> Iterator[Rule]:
    group = context.boot.group
    if not group or group.policy != "anti-affinity":
        return

    def judge(name: str) -> Outcome:
        members = group.members.get(name, 0)
        if members < group.most_per_host:
            return room(group.most_per_host - members)
        text = f"it already has {counted(members, 'member')} of the anti-affinity group {group.name}"
        return miss(text, "Add a host, or use a group with soft-anti-affinity.", "group")

    yield _by_name(context, _GROUP, judge)


def same_host(context: Context) -> Iterator[Rule]:
    wanted = context.boot.hints.same_host
    if wanted is not None:
        apart = miss("it has none of the servers that the hint same_host names", "Drop the hint.", "same_host")
        yield _by_name(context, _HINTS, lambda name: None if name in wanted else apart)


def different_host(context: Context) -> Iterator[Rule]:
    shunned = context.boot.hints.different_host
    if shunned:
        beside = miss("it has a server that the hint different_host names", "Drop the hint.", "different_host")
        yield _by_name(context, _HINTS, lambda name: beside if name in shunned else None)


def near_address(context: Context) -> Iterator[Rule]:
    network = context.boot.hints.network

    def judge(address: str | None) -> Outcome | None:
        try:
            if ip_address(address or "") in ip_network(network or "", strict=False):
                return None
        except ValueError:
            return doubt(f"it may be outside {network}")
        return miss(f"it is outside {network}", "Drop the hint, or widen its cidr.", "build_near_host_ip")

    if network:
        groups = context.fleet.grouped("address", lambda host: (host.hypervisor or {}).get("host_ip"))
        yield Rule(_HINTS, by_fact(groups, judge))


def json_query(context: Context) -> Iterator[Rule]:
    if context.boot.hints.has_query:
        yield Rule(_HINTS, for_all(doubt("the hint query, which JsonFilter reads, was not checked")))
