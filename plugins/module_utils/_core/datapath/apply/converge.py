"""One pass over a host: read what is live, plan, and write what differs. The module and the reconciler share it."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from dataclasses import replace

from ...errors import RackwrightError
from ...findings import Finding, listed
from ..listeners import port_in_use
from ..model import Claims, Port, Settings
from ..ofctl import Ofctl
from ..ovsdb import Bridge, Switch
from ..plan.datapath import Found, Plan, plan_pass, wanted_for
from ..plan.flow_changes import ByCookie
from ..plan.flows import FALLBACK_PRIORITY, PRIORITY, is_ours
from ..plan.layout import Layout, is_marked, marked_ports, own_port
from ..plan.ledger import noted_fixed_ip, port_ids
from ..plan.ownership import only_address, unlisted_ports
from ..plan.rivals import find_rival
from ..proxy.service import Proxy
from ..tap import Tap, apply_tap, read_tap, refuse_overlap

_RIVAL = re.compile(f"priority=({PRIORITY}|{FALLBACK_PRIORITY}),")


class Datapath:
    def __init__(self, settings: Settings, switch: Switch) -> None:
        self.settings, self.switch, self.ofctl = settings, switch, Ofctl(settings.host)
        self.proxy = Proxy(settings.proxy, settings.provider, settings.host.folder, settings.host.haproxy)

    def obstacle(self) -> Finding | None:
        """Why there must be no datapath of ours on this host. Ask before each plan."""
        rival = find_rival(self.settings, self.switch.bridges(), self.switch.external_ids())
        return rival or (port_in_use(self.settings) if not self.proxy.runs() else None)

    def preflight(self) -> None:
        """What cannot work is refused before anything is written."""
        own = marked_ports(self.switch.bridges().get(self.settings.metadata_bridge))
        refuse_overlap(self.settings.host.ip, self.settings.provider, own)
        self.proxy.preflight()

    def plan(self, claims: Claims) -> Plan:
        found = self._read()
        wanted = wanted_for(self.settings, self._with_unlisted(claims, found), found)
        spelled = {name: self.ofctl.spelled(f"wanted on {name}", groups) for name, groups in wanted.flows.items()}
        return plan_pass(self.settings, wanted, spelled, found)

    def apply(self, plan: Plan, claims: Claims, *, renew: bool = False) -> None:
        """What is withdrawn goes first and from the guest's end. What is new comes last, and from haproxy's end.

        So at no moment, and after no failure, does a guest's packet meet the identity of another.
        """
        self._withdraw(plan)
        if plan.wanted.layout.changes:
            self._lay_out(plan.wanted.layout)
            self.ofctl.forget(*plan.wanted.flows)
            plan = self.plan(claims)  # the tap is new, or the bridge has lost its flows
            self._withdraw(plan)
        allocation, identities, tap_index = plan.wanted.allocation, plan.wanted.identities, plan.found.tap.ifindex
        if allocation.changes:
            self.switch.replace_ids(self.settings.metadata_bridge, plan.found.stored_ids, allocation.external_ids)
        apply_tap(self.settings.host.ip, self.settings.provider.tap, plan.tap)
        try:
            if plan.proxy_changes:
                self.proxy.apply(identities, tap_index)
        except RackwrightError:
            # A reload that cannot be done, for a lost certificate say, does not stop the haproxy that runs.
            if self.proxy.serves(identities, tap_index):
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

    def _with_unlisted(self, claims: Claims, found: Found) -> Claims:
        """The address of such a port is the one that we noted, or else the one that Neutron lets it use."""
        inner = self.settings.host.integration_bridge
        if not claims.projects or inner not in found.bridges:
            return claims
        unlisted = unlisted_ports(claims, found.bridges[inner], found.bridges.values())
        noted = {port.id: noted_fixed_ip(found.stored_ids, port.id) for port in unlisted}
        allowed = [] if all(noted.values()) else self.ofctl.allowed_addresses(inner)
        ports = [replace(port, ip=noted[port.id] or only_address(port, allowed)) for port in unlisted]
        return claims._replace(ports=[*claims.ports, *ports])

    def _add(self, plan: Plan, renew: bool) -> None:
        for side in reversed(plan.flows):
            self.ofctl.write(side.bridge, (flow.line for flow in (*side.add, *(side.leased if renew else ()))))

    def _withdraw(self, plan: Plan) -> None:
        for side in plan.flows:
            self.ofctl.write(side.bridge, (flow.deletion for flow in side.delete))

    def _read(self) -> Found:
        """A bridge that is missing or foreign is not read, so that the plan can refuse it by name."""
        host, bridges, tap_name = self.settings.host, self.switch.bridges(), self.settings.provider.tap
        inner, outer = host.integration_bridge, self.settings.metadata_bridge
        flows = {inner: live_flows(self.ofctl, inner, table=0)} if inner in bridges else {}
        tap, stored = Tap(), {}
        if outer in bridges and is_marked(bridges[outer].columns):
            flows[outer], stored = live_flows(self.ofctl, outer), bridges[outer].columns["external_ids"]
            tap = read_tap(host.ip, tap_name) if tap_name in bridges[outer].ports else tap
        return Found(bridges, stored, tap, flows, self.proxy.read(tap.ifindex), int(time.time()))

    def _lay_out(self, layout: Layout) -> None:
        def missing(bridges: Mapping[str, Bridge]) -> list[str]:
            found = ((wanted, own_port(wanted, bridges)) for wanted in layout.ports)
            return [
                f"{wanted.name} ({(port and port.interface['error']) or 'no answer'})"
                for wanted, port in found
                if port is None or port.ofport != wanted.interface["ofport_request"]
            ]

        if layout.dead:
            self.switch.remove([], layout.dead)
        self.switch.lay_out(self.settings.metadata_bridge, layout.bridge, layout.ports, layout.unwanted)
        if self.switch.bridges_when(lambda bridges: not missing(bridges)) is None:
            raise RackwrightError(f"ovs-vswitchd did not add {listed(missing(self.switch.bridges()))}. See its log.")


def live_flows(ofctl: Ofctl, bridge: str, table: int | None = None) -> ByCookie:
    """Ours, and the foreign ones that could stand in a place of ours."""
    dump = ofctl.dump(bridge, table)
    kept = {cookie: lines if is_ours(cookie) else tuple(filter(_RIVAL.search, lines)) for cookie, lines in dump.items()}
    return ofctl.spelled(f"live on {bridge}", {cookie: lines for cookie, lines in kept.items() if lines})
