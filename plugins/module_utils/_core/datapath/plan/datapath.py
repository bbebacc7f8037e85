"""The plan of one pass, in two steps, since the host's ovs-ofctl has to spell the wanted flows between them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...findings import Finding, silence
from ...plan import PartChange
from ..model import Claims, Identity, Port, Settings
from ..ofctl import Groups
from ..ovsdb import Bridge
from ..proxy.service import FoundProxy
from ..tap import Tap, TapPlan, plan_tap
from .flow_changes import BridgeFlows, BridgePlan, ByCookie, clashes, plan_bridge
from .flows import SHARED_COOKIE, cookie_of, port_flows, shared_flows
from .layout import Layout, plan_layout
from .ledger import Allocation, allocate, noting_fixed_ips
from .ownership import match_owners, unserved


class Found(NamedTuple):
    bridges: Mapping[str, Bridge]
    stored_ids: Mapping[str, str]
    tap: Tap
    flows: Mapping[str, ByCookie]  # by bridge
    proxy: FoundProxy
    now: int


class Wanted(NamedTuple):
    layout: Layout
    allocation: Allocation
    identities: Mapping[str, Identity]
    flows: Mapping[str, Groups]  # the integration bridge's, then the metadata bridge's
    findings: Sequence[Finding]


class Plan(NamedTuple):
    found: Found
    wanted: Wanted
    tap: TapPlan
    proxy_changes: Sequence[PartChange]
    flows: Sequence[BridgePlan]  # from the guest's end
    served: Sequence[Port]
    changes: Sequence[PartChange]
    findings: Sequence[Finding]


def wanted_for(settings: Settings, claims: Claims, found: Found) -> Wanted:
    provider, bridges, inner = settings.provider, found.bridges, settings.host.integration_bridge
    layout = plan_layout(settings, bridges, tap_exists=found.tap.ifindex is not None)
    matched, findings = match_owners(claims, bridges[inner], bridges.values(), settings.next_hops)
    if settings.ports is not None and not settings.ports and not settings.findings:
        findings += unserved(bridges.values())
    allocation = allocate(matched, found.stored_ids, provider, settings.reuse_after, found.now)
    if claims.from_domains:
        allocation = noting_fixed_ips(allocation, provider)
    ports = allocation.ports
    groups = {SHARED_COOKIE: shared_flows(provider, layout.wiring, ports, settings.lease)}
    groups |= {cookie_of(port.meta_ip): port_flows(port, provider, layout.wiring, settings.lease) for port in ports}
    flows = {
        inner: {cookie: lines.integration for cookie, lines in groups.items()},
        settings.metadata_bridge: {cookie: lines.metadata for cookie, lines in groups.items()},
    }
    identities = {port.meta_ip: port.identity for port in ports}
    return Wanted(layout, allocation, identities, flows, [*settings.findings, *findings, *allocation.findings])


def plan_pass(settings: Settings, wanted: Wanted, spelled: Mapping[str, ByCookie], found: Found) -> Plan:
    sides = [BridgeFlows(bridge, flows, found.flows.get(bridge, {})) for bridge, flows in spelled.items()]
    ports, clashing = {cookie_of(port.meta_ip): port for port in wanted.allocation.ports}, clashes(sides)
    withheld = {*clashing, *ports} if SHARED_COOKIE in clashing else set(clashing)
    served = [port for cookie, port in ports.items() if cookie not in withheld]
    flows = [plan_bridge(side, withheld) for side in sides]
    tap, proxy = plan_tap(found.tap, settings.provider, ports.values()), found.proxy.changes_for(wanted.identities)
    changes = [*wanted.layout.changes, *wanted.allocation.changes, *tap.changes, *proxy]
    changes += [change for side in flows for change in side.changes]
    of_flows = [one.about(ports[cookie].id if cookie in ports else "datapath") for cookie, one in clashing.items()]
    findings = silence([*wanted.findings, *of_flows], settings.ignored, writing=True)
    return Plan(found, wanted, tap, proxy, flows, served, changes, findings)
