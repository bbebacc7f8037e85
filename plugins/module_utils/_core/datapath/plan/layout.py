"""The metadata bridge, its tap and the patch between the bridges: what should be there, and what must not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...errors import RackwrightError, RecordError
from ...files.versioned import other_version
from ...plan import PartChange
from ..model import DEAD_VLAN, FORMAT, FORMAT_KEY, Settings, Wiring
from ..ovsdb import Bridge, Columns, SwitchPort, WantedPort

_MARK = {"external_ids": {FORMAT_KEY: FORMAT}}
# OVS gives out numbers up to 32767 by itself. One above is free, and known in check mode.
_PATCH_OFPORTS = range(65000, 32767, -1)


class Layout(NamedTuple):
    bridge: Columns
    ports: Sequence[WantedPort]
    unwanted: Sequence[str]
    dead: Sequence[str]  # they have a row and do not work, so they are made again
    wiring: Wiring
    changes: Sequence[PartChange]


def is_marked(columns: Columns) -> bool:
    return FORMAT_KEY in columns["external_ids"]


def marked_ports(bridge: Bridge | None) -> list[str]:
    return [name for name, one in bridge.ports.items() if is_marked(one.port)] if bridge else []


def foreign_ports(bridge: Bridge) -> list[str]:
    """Without the one that ovs-vsctl gives every bridge."""
    return [name for name, one in bridge.ports.items() if not is_marked(one.port) and name != bridge.columns["name"]]


def plan_layout(settings: Settings, bridges: Mapping[str, Bridge], tap_exists: bool) -> Layout:
    _refuse_misplaced(settings, bridges)
    inner, outer = settings.host.integration_bridge, settings.metadata_bridge
    integration, metadata = bridges[inner], bridges.get(outer)
    wiring = Wiring(_patch_ofport(integration, f"to-{outer}"), 1, 2)
    # Without the dead VLAN, NORMAL would flood a frame into the patch that no divert flow has vouched for.
    sealed = {**_MARK, "tag": DEAD_VLAN, "vlan_mode": None}
    tap = {"type": "internal", "mac": settings.provider.gateway_mac, "ofport_request": wiring.tap}
    ports = [
        WantedPort(inner, f"to-{outer}", sealed, _patch(f"to-{inner}", wiring.integration_patch)),
        WantedPort(outer, f"to-{inner}", _MARK, _patch(f"to-{outer}", wiring.metadata_patch)),
        WantedPort(outer, settings.provider.tap, _MARK, tap),
    ]
    columns = {**_MARK, "datapath_type": integration.columns["datapath_type"], "fail_mode": "secure"}
    changes = _difference(f"bridge {outer}", metadata.columns if metadata else None, columns)
    dead = []
    for wanted in ports:
        found = own_port(wanted, bridges)
        if found and (not found.ofport or (wanted.name == settings.provider.tap and not tap_exists)):
            dead.append(wanted.name)
            found = None
        before = {**found.interface, **found.port} if found else None
        changes += _difference(f"port {wanted.name}", before, {**wanted.interface, **wanted.port})
    unwanted = [name for name in marked_ports(metadata) if name not in {wanted.name for wanted in ports}]
    changes += [PartChange(f"port {name}", {"bridge": outer}, {}) for name in unwanted]
    return Layout(columns, ports, unwanted, dead, wiring, changes)


def refuse_newer(name: str, columns: Columns) -> None:
    version = columns["external_ids"].get(FORMAT_KEY, FORMAT)
    if version != FORMAT:
        raise RecordError(other_version(name, "format", version, FORMAT))


def _refuse_misplaced(settings: Settings, bridges: Mapping[str, Bridge]) -> None:
    inner, outer = settings.host.integration_bridge, settings.metadata_bridge
    if inner not in bridges:
        raise RackwrightError(f"There is no bridge {inner}. Start Neutron's OVS agent, or set integration_bridge.")
    if outer in bridges and not is_marked(bridges[outer].columns):
        raise RackwrightError(f"Something else made the bridge {outer} just now. Run again.")
    for name, bridge in bridges.items():
        refuse_newer(f"The bridge {name}", bridge.columns)
        if (name != outer and is_marked(bridge.columns)) or (name not in (inner, outer) and marked_ports(bridge)):
            raise RackwrightError(f"The datapath was set up on the bridge {name}. To move it, run state: absent first.")


def own_port(wanted: WantedPort, bridges: Mapping[str, Bridge]) -> SwitchPort | None:
    for name, bridge in bridges.items():
        found = bridge.ports.get(wanted.name)
        if found and (name != wanted.bridge or not is_marked(found.port)):
            raise RackwrightError(f"The port {wanted.name} on {name} is not ours. Delete it, or choose other names.")
    return bridges[wanted.bridge].ports.get(wanted.name) if wanted.bridge in bridges else None


def _patch(peer: str, ofport: int) -> Columns:
    return {"type": "patch", "options": {"peer": peer}, "ofport_request": ofport}


def _patch_ofport(integration: Bridge, name: str) -> int:
    others = [port for port in integration.ports.values() if port.name != name]
    used = {number for port in others for number in (port.ofport, port.interface["ofport_request"])}
    present = integration.ports[name].ofport if name in integration.ports else 0
    return present if present in _PATCH_OFPORTS else next(number for number in _PATCH_OFPORTS if number not in used)


def _difference(name: str, found: Columns | None, wanted: Columns) -> list[PartChange]:
    after: dict[str, Any] = {column: value for column, value in wanted.items() if column != "external_ids"}
    before = {column: found[column] for column in after} if found else {}
    return [] if before == after else [PartChange(name, before, after)]
