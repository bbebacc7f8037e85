"""Join who owns a port with where it is plugged in. A port is diverted only when the two agree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...codes import Code
from ...findings import Finding, listed
from ...values import shown
from ..check import told_apart
from ..model import DEAD_VLAN, Claims, NextHop, Port, as_id, as_mac
from ..ovsdb import Bridge, SwitchPort


def match_owners(
    claims: Claims, bridge: Bridge, all_bridges: Iterable[Bridge], next_hops: Mapping[str, Sequence[NextHop]]
) -> tuple[list[Port], list[Finding]]:
    plugs: dict[str, list[SwitchPort]] = defaultdict(list)
    for plug in bridge.ports.values():
        plugs[_port_id(plug)].append(plug)
    instances = _instances(all_bridges)
    ports, findings = [], list(claims.findings)
    for claim in claims.ports:
        found = plugs.pop(claim.id.lower(), [])
        if claims.from_domains and not found:
            continue  # an SR-IOV port, say
        live = [plug for plug in found if plug.ofport]
        obstacle = _unready(live, bridge) or _unsure(
            claim, live, instances.get(claim.id.lower(), set()), claims.outdated
        )
        if obstacle:
            findings.append(obstacle.about(claim.id))
        else:
            ports.append(_placed(claim, live[0], next_hops))
    if claims.from_domains:
        named = {finding.subject for finding in findings}
        text = "no running domain's metadata gives the port's project and IP, so it is not diverted. See nova-compute."
        orphans = (name for name, found in plugs.items() if name in instances and found[0].ofport)
        findings += [
            Finding(Code.UNSURE_IDENTITY, None, text, subject=name)
            for name in orphans
            if as_id(name) and name not in named
        ]
    distinct, ambiguous = told_apart(ports)
    return distinct, findings + ambiguous


def unserved(bridges: Iterable[Bridge]) -> list[Finding]:
    """For an empty list of ports, which is also what a misnamed variable gives."""
    plugged = sorted(_instances(bridges))
    text = f"the list of ports is empty, so none of those on this host is diverted ({listed(plugged)}). Check the list."
    return [Finding(Code.INCOMPLETE_LISTING, "ports", text, subject="datapath")] if plugged else []


def _unready(live: Sequence[SwitchPort], bridge: Bridge) -> Finding | None:
    if not live:
        cause = f"no working port of {bridge.columns['name']} has this iface-id"
        fix = "Start its server on this host."
    elif live[0].port["tag"] in (None, 0, DEAD_VLAN):
        state = "is in the dead VLAN" if live[0].port["tag"] else "has no VLAN yet"
        cause, fix = f"{live[0].name} {state}", "Enable the port, or see the log of Neutron's OVS agent."
    else:
        return None
    return Finding(Code.PORT_NOT_READY, None, f"{cause}, so it is not diverted. {fix}")


def _unsure(claim: Port, live: Sequence[SwitchPort], instances: set[str], outdated: bool) -> Finding | None:
    plug = live[0]
    others, mac = instances - {claim.instance_id.lower()}, _attached_mac(plug)
    fix = "Read the ports again, or hard-reboot the server."
    if len(live) > 1:
        cause, fix = f"{listed(sorted(one.name for one in live))} all have this iface-id", "Delete the stale one."
    elif others:
        cause = f"{plug.name} is plugged into the instance {shown(min(others))}, not {claim.instance_id}"
    elif outdated and not instances:
        cause = f"{plug.name} has no vm-uuid, and its owner may have changed"
        fix = "Take the ports from the host, with libvirt running."
    elif not (mac or claim.mac):
        cause = f"{plug.name} has no attached-mac"
    elif mac and claim.mac and mac != claim.mac:
        cause = f"{plug.name} has the MAC {mac}, not {claim.mac}"
    else:
        return None
    return Finding(Code.UNSURE_IDENTITY, None, f"{cause}, so it is not diverted. {fix}")


def _placed(claim: Port, plug: SwitchPort, next_hops: Mapping[str, Sequence[NextHop]]) -> Port:
    of_network = next_hops.get(plug.port["other_config"].get("net_uuid", ""), ())
    return replace(
        claim,
        mac=claim.mac or _attached_mac(plug) or "",
        vlan=plug.port["tag"],
        ofport=plug.ofport,
        meta_ip="",
        meta_mac="",
        next_hops=(*of_network, *claim.next_hops),
    )


def _instances(bridges: Iterable[Bridge]) -> dict[str, set[str]]:
    """By port ID. For the parent port of a trunk, only its tap on the trunk's own bridge names the instance."""
    instances = defaultdict(set)
    for plug in (plug for bridge in bridges for plug in bridge.ports.values() if plug.ofport):
        ids = plug.interface["external_ids"]
        if named := ids.get("vm-uuid") or ids.get("vm-id"):  # from os-vif, and from libvirt
            instances[_port_id(plug)].add(named.strip().lower())
    return dict(instances)


def _port_id(plug: SwitchPort) -> str:
    return str(plug.interface["external_ids"].get("iface-id", "")).strip().lower()


def _attached_mac(plug: SwitchPort) -> str | None:
    return as_mac(plug.interface["external_ids"].get("attached-mac", ""))
