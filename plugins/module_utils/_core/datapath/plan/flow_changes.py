"""The wanted flows against the live ones. A foreign flow is never replaced and never deleted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...codes import Code
from ...findings import Finding
from ...plan import PartChange
from ..ofctl import Flow
from .flows import SHARED_COOKIE, is_ours, meta_ip_of

ByCookie = Mapping[int, Sequence[Flow]]


class BridgeFlows(NamedTuple):
    bridge: str
    wanted: ByCookie
    live: ByCookie


class BridgePlan(NamedTuple):
    bridge: str
    delete: Sequence[Flow]
    add: Sequence[Flow]
    leased: Sequence[Flow]  # wanted, and as they should be: adding them again renews their lease
    changes: Sequence[PartChange]


def clashes(sides: Iterable[BridgeFlows]) -> dict[int, Finding]:
    """By our cookie."""
    found = {}
    for bridge, wanted, live in sides:
        foreign = {flow.key: flow for cookie, flows in live.items() if not is_ours(cookie) for flow in flows}
        for cookie, flows in wanted.items() if foreign else ():
            for other in (foreign[flow.key] for flow in flows if flow.key in foreign):
                who = "no port is" if cookie == SHARED_COOKIE else "the port is not"
                text = (
                    f"a flow with the cookie {other.cookie:#x} stands in the place of ours on {bridge} "
                    f"(table={other.table} {other.match}), so {who} diverted. Delete it, or stop what adds it."
                )
                found[cookie] = Finding(Code.FLOW_CLASH, None, text)
    return found


def plan_bridge(side: BridgeFlows, withheld: set[int]) -> BridgePlan:
    delete, add, leased = [], [], []
    for cookie in sorted(filter(is_ours, {*side.wanted, *side.live})):
        wanted, live = () if cookie in withheld else side.wanted.get(cookie, ()), side.live.get(cookie, ())
        if wanted != live:
            # Only a new lease replaces a flow where it stands. Any other old flow goes before any new one comes.
            timeless = {flow._replace(timeouts="") for flow in wanted}
            delete += [flow for flow in live if flow._replace(timeouts="") not in timeless]
            add += [flow for flow in wanted if flow not in live]
        leased += [flow for flow in wanted if flow.timeouts and flow in live]
    return BridgePlan(side.bridge, delete, add, leased, list(_changes(side, delete, add)))


def _changes(side: BridgeFlows, delete: Iterable[Flow], add: Iterable[Flow]) -> Iterator[PartChange]:
    """One for each meta IP. It shows only the flows that differ."""
    before, after = defaultdict(list), defaultdict(list)
    for flow in add:
        after[flow.cookie].append(flow)
    for flow in delete:
        before[flow.cookie].append(flow)
    for cookie in {*before, *after}:
        live = side.live.get(cookie, ())
        keys = {flow.key for flow in (*before[cookie], *after[cookie])} if live else set()
        old = [flow.line for flow in live if flow.key in keys]
        stays = len(live) > len(before[cookie]) or after[cookie]
        name = "shared flows" if cookie == SHARED_COOKIE else f"flows of {meta_ip_of(cookie)}"
        sides = {"flows": old} if live else {}, {"flows": [flow.line for flow in after[cookie]]} if stays else {}
        yield PartChange(f"{name} on {side.bridge}", *sides)
