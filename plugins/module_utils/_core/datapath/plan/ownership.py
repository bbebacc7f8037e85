"""Join who owns a port with where it is plugged in. A port is diverted only when the two agree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...codes import Code
from ...findings import Finding, listed
from ...values import shown
from ..check import told_apart
from ..model import DEAD_VLAN, Claims, NextHop, Port, as_fixed_ip, as_id, as_mac
from ..ovsdb import Bridge, SwitchPort

_SUBPORT = "spi-"  # how Neutron's agent names a subport's patch on the integration bridge
_REWRITE = "A hard reboot makes Nova write it again."


def unlisted_ports(claims: Claims, bridge: Bridge, all_bridges: Iterable[Bridge]) -> list[Port]:
    """Those that the switch has for a running domain whose metadata lacks them. Their `ip` is empty.

    Nova notes an attached port only in the live domain, and a soft reboot starts from the stored one.
    """
    instances, claimed = _instances(all_bridges), {(port.id.lower(), port.instance_id) for port in claims.ports}
    return [
        Port(port_id, instance, claims.projects[instance], _attached_mac(plug) or "", "", ofport=plug.ofport)
        for port_id, (plug, *_) in _live_plugs(bridge).items()
        for instance in instances.get(port_id, ())
        if instance in claims.projects and (port_id, instance) not in claimed and as_id(port_id)
    ]


def only_address(port: Port, allowed: Iterable[tuple[int, str, str]]) -> str:
    """Among several that port security allows, the fixed one cannot be told from an address pair."""
    addresses = {ip for ofport, mac, ip in allowed if ofport == port.ofport and mac in ("", port.mac)}
    return (as_fixed_ip(addresses.pop()) or "") if len(addresses) == 1 else ""


def match_owners(
    claims: Claims, bridge: Bridge, all_bridges: Iterable[Bridge], next_hops: Mapping[str, Sequence[NextHop]]
) -> tuple[list[Port], list[Finding]]:
    plugs, instances = _live_plugs(bridge), _instances(all_bridges)
    claimants = defaultdict(list)
    for claim in claims.ports:
        claimants[claim.id.lower()].append(claim)
    ports, findings = [], list(claims.findings)
    for port_id, rivals in claimants.items():
        live, named = plugs.pop(port_id, []), instances.get(port_id, set())
        if claims.from_domains and not live:
            continue  # an SR-IOV port, or one that has left a domain whose stored metadata still lists it
        claim, *others = [one for one in rivals if one.instance_id.lower() in named] or rivals
        obstacle = _unready(live, bridge) or _unsure(claim, live, named, claims.outdated) or _lacking(claim, others)
        if obstacle:
            findings.append(obstacle.about(claim.id))
        else:
            ports.append(_placed(claim, live[0], next_hops))
    told = {finding.subject for finding in findings}
    unclaimed = {port_id: live[0] for port_id, live in plugs.items() if as_id(port_id) and port_id not in told}
    findings += _of_unclaimed(unclaimed, instances if claims.from_domains else {})
    distinct, ambiguous = told_apart(ports)
    return distinct, findings + ambiguous


def unserved(bridges: Iterable[Bridge]) -> list[Finding]:
    """For an empty list of ports, which is also what a misnamed variable gives."""
    plugged = sorted(_instances(bridges))
    text = f"the list of ports is empty, so none of those on this host is diverted ({listed(plugged)}). Check the list."
    return [Finding(Code.INCOMPLETE_LISTING, "ports", text, subject="datapath")] if plugged else []


def guest_ports(bridge: Bridge, all_bridges: Iterable[Bridge]) -> list[str]:
    """The IDs of the plugged ports that belong to guests, and not to DHCP or to a router."""
    instances, plugs = _instances(all_bridges), _live_plugs(bridge).items()
    return [port_id for port_id, (plug, *_) in plugs if port_id in instances or plug.name.startswith(_SUBPORT)]


def _live_plugs(bridge: Bridge) -> dict[str, list[SwitchPort]]:
    plugs = defaultdict(list)
    for plug in (plug for plug in bridge.ports.values() if plug.ofport):
        plugs[_port_id(plug)].append(plug)
    return dict(plugs)


def _of_unclaimed(plugs: Mapping[str, SwitchPort], instances: Mapping[str, set[str]]) -> Iterator[Finding]:
    for port_id, plug in plugs.items():
        if plug.name.startswith(_SUBPORT):
            text = "it is a subport of a trunk, so it is not diverted. Keep the old metadata path for its network."
            yield Finding(Code.TRUNK_SUBPORT, None, text, subject=port_id)
        elif port_id in instances:
            text = "no running domain's metadata gives the port's project and IP, so it is not diverted."
            yield Finding(Code.UNSURE_IDENTITY, None, f"{text} See nova-compute.", subject=port_id)


def _lacking(claim: Port, others: Sequence[Port]) -> Finding | None:
    if others:
        names = listed(sorted(one.instance_id for one in (claim, *others)))
        text = f"{names} each claim it, and its plug has no vm-uuid, so it is not diverted. Hard-reboot the stale one."
    elif not claim.project_id or not claim.ip:
        lack = "fixed IP for it" if claim.project_id else "project"
        text = f"the metadata of the domain {claim.instance_id} has no {lack}, so it is not diverted. {_REWRITE}"
    else:
        return None
    return Finding(Code.UNSURE_IDENTITY, None, text)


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
