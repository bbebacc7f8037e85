"""One pass over a host: read what is live, plan, and write what differs. The module and the reconciler share it."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...errors import RackwrightError
from ...findings import Finding, silence
from ...plan import PartChange
from ..model import Claims, Identity, Port, Settings, Wiring
from ..ofctl import Ofctl
from ..ovsdb import Bridge, Switch
from ..plan.flow_changes import BridgeFlows, BridgePlan, ByCookie, clashes, flow_changes, plan_bridge
from ..plan.flows import FALLBACK_PRIORITY, PRIORITY, SHARED_COOKIE, cookie_of, is_ours, port_flows, shared_flows
from ..plan.layout import Layout, is_marked, plan_layout
from ..plan.ledger import Allocation, allocate, port_ids
from ..plan.ownership import match_owners, unserved
from ..proxy.service import Proxy
from ..tap import Tap, TapPlan, apply_tap, plan_tap, read_tap, refuse_overlap
from .layout import apply_layout

_OUR_PRIORITIES = (f"priority={PRIORITY},", f"priority={FALLBACK_PRIORITY},")


class Plan(NamedTuple):
    layout: Layout
    stored_ids: Mapping[str, str]
    allocation: Allocation
    tap_index: int | None
    tap: TapPlan
    proxy_changes: Sequence[PartChange]
    integration: BridgePlan
    metadata: BridgePlan
    served: Sequence[Port]
    changes: Sequence[PartChange]
    findings: Sequence[Finding]


class Datapath:
    def __init__(self, settings: Settings, switch: Switch) -> None:
        self.settings, self.switch, self.ofctl = settings, switch, Ofctl(settings.host)
        self.proxy = Proxy(settings.proxy, settings.provider, settings.host.folder, settings.host.haproxy)

    def preflight(self) -> None:
        """What cannot work is refused before anything is written."""
        bridge = self.switch.bridges().get(self.settings.metadata_bridge)
        own = [name for name, one in bridge.ports.items() if is_marked(one.port)] if bridge else []
        refuse_overlap(self.settings.host.ip, self.settings.provider, own)
        self.proxy.preflight()

    def plan(self, claims: Claims) -> Plan:
        settings, provider = self.settings, self.settings.provider
        bridges = self.switch.bridges()
        metadata = bridges.get(settings.metadata_bridge)
        tap = read_tap(settings.host.ip, provider.tap) if metadata and provider.tap in metadata.ports else Tap()
        layout = plan_layout(settings, bridges, tap_exists=tap.ifindex is not None)
        integration = bridges[settings.host.integration_bridge]
        matched, findings = match_owners(claims, integration, bridges.values(), settings.next_hops)
        if settings.ports is not None and not settings.ports and not settings.findings:
            findings += unserved(bridges.values())
        stored = metadata.columns["external_ids"] if metadata else {}
        allocation = allocate(matched, stored, provider, settings.reuse_after, int(time.time()))
        sides = self._flows(allocation.ports, layout.wiring, metadata)
        served, withheld, clashing = _without_clashes(allocation.ports, sides)
        plans = [plan_bridge(side, withheld) for side in sides]
        tap_plan = plan_tap(tap, provider, allocation.ports)
        proxy_changes = self.proxy.plan(_identities(allocation.ports), tap.ifindex)
        changes = [*layout.changes, *allocation.changes, *tap_plan.changes, *proxy_changes]
        changes += [change for side, plan in zip(sides, plans) for change in flow_changes(side, plan)]
        findings = [*settings.findings, *findings, *allocation.findings, *clashing]
        return Plan(
            layout=layout,
            stored_ids=stored,
            allocation=allocation,
            tap_index=tap.ifindex,
            tap=tap_plan,
            proxy_changes=proxy_changes,
            integration=plans[0],
            metadata=plans[1],
            served=served,
            changes=changes,
            findings=silence(findings, settings.ignored, writing=True),
        )

    def apply(self, plan: Plan, claims: Claims, *, renew: bool = False) -> None:
        """What is withdrawn goes first and from the guest's end. What is new comes last, and from haproxy's end.

        So at no moment, and after no failure, does a guest's packet meet the identity of another.
        """
        settings = self.settings
        self._withdraw(plan)
        if plan.layout.changes:
            apply_layout(plan.layout, settings.metadata_bridge, self.switch)
            self.ofctl.forget(plan.integration.bridge, plan.metadata.bridge)
            plan = self.plan(claims)  # the tap is new, or the bridge has lost its flows
            self._withdraw(plan)
        if plan.allocation.changes:
            self.switch.replace_ids(settings.metadata_bridge, plan.stored_ids, plan.allocation.external_ids)
        apply_tap(settings.host.ip, settings.provider.tap, plan.tap)
        identities = _identities(plan.allocation.ports)
        try:
            if plan.proxy_changes:
                self.proxy.apply(identities, plan.tap_index)
        except RackwrightError:
            # A reload that cannot be done, for a lost certificate say, does not stop the haproxy that runs.
            if self.proxy.serves(identities, plan.tap_index):
                self._add(plan, renew)
            raise
        self._add(plan, renew)

    def claims_in_service(self) -> Claims:
        """What haproxy serves now, for when the source has never answered."""
        bridge, served = self.switch.bridges().get(self.settings.metadata_bridge), self.proxy.served() or {}
        owners = port_ids(bridge.columns["external_ids"], self.settings.provider) if bridge else {}
        ports = [
            Port(owners[ip], one.instance_id, one.project_id, "", one.ip) for ip, one in served.items() if ip in owners
        ]
        return Claims(ports, [], outdated=True)

    def _add(self, plan: Plan, renew: bool) -> None:
        for side in (plan.metadata, plan.integration):
            self.ofctl.write(side.bridge, (flow.line for flow in (*side.add, *(side.leased if renew else ()))))

    def _withdraw(self, plan: Plan) -> None:
        for side in (plan.integration, plan.metadata):
            self.ofctl.write(side.bridge, (flow.deletion for flow in side.delete))

    def _flows(self, ports: Sequence[Port], wiring: Wiring, metadata: Bridge | None) -> list[BridgeFlows]:
        settings, ofctl = self.settings, self.ofctl
        inner, outer = settings.host.integration_bridge, settings.metadata_bridge
        groups = {SHARED_COOKIE: shared_flows(settings.provider, wiring)}
        groups.update(
            {cookie_of(one.meta_ip): port_flows(one, settings.provider, wiring, settings.lease) for one in ports}
        )
        on_inner = ofctl.spelled(f"wanted on {inner}", {cookie: flows.integration for cookie, flows in groups.items()})
        on_outer = ofctl.spelled(f"wanted on {outer}", {cookie: flows.metadata for cookie, flows in groups.items()})
        return [
            BridgeFlows(inner, on_inner, live_flows(ofctl, inner, table=0)),
            BridgeFlows(outer, on_outer, live_flows(ofctl, outer) if metadata else {}),
        ]


def _without_clashes(ports: Sequence[Port], sides: Sequence[BridgeFlows]) -> tuple[list[Port], set[int], list[Finding]]:
    by_cookie, found = {cookie_of(port.meta_ip): port for port in ports}, clashes(sides)
    withheld = {*found, *by_cookie} if SHARED_COOKIE in found else set(found)
    findings = [one.about(by_cookie[cookie].id if cookie in by_cookie else "datapath") for cookie, one in found.items()]
    return [port for cookie, port in by_cookie.items() if cookie not in withheld], withheld, findings


def _identities(ports: Sequence[Port]) -> dict[str, Identity]:
    return {port.meta_ip: port.identity for port in ports}


def live_flows(ofctl: Ofctl, bridge: str, table: int | None = None) -> ByCookie:
    """Ours, and the foreign ones that could stand in a place of ours."""
    groups: dict[int, tuple[str, ...]] = {}
    for cookie, lines in ofctl.dump(bridge, table).items():
        kept = lines if is_ours(cookie) else tuple(line for line in lines if any(p in line for p in _OUR_PRIORITIES))
        if kept:
            groups[cookie] = kept
    return ofctl.spelled(f"live on {bridge}", groups)
