"""Join Neutron's ports with Nova's servers. A tenant can write a port's device_id, so alone it proves nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from ipaddress import IPv4Address
from typing import Any

from ...codes import Code
from ...findings import Finding
from ..parse.ports import MOST_NEXT_HOPS

Body = Mapping[str, Any]

HOST = "binding:host_id"
PORT_FIELDS = (
    "id",
    "project_id",
    "network_id",
    "mac_address",
    "fixed_ips",
    "device_id",
    "device_owner",
    HOST,
    "binding:vif_type",
    "binding:vnic_type",
)
DHCP_QUERY = {"device_owner": "network:dhcp", "fields": ("id", "mac_address", "fixed_ips")}
SERVER_HOST = "OS-EXT-SRV-ATTR:host"


def identified(bound: Sequence[Body], servers: Iterable[Body]) -> tuple[list[Body], list[Finding]]:
    """The ports that surely belong to the server which they name."""
    nova = _NovaView(servers, bound)
    verified, findings = [], []
    for port in sorted(bound, key=lambda port: port["id"]):
        is_a_guests = port["device_owner"].startswith("compute:") or port["device_id"] in nova.servers
        if not is_a_guests or port.get("binding:vnic_type") == "baremetal":
            continue
        mismatch = nova.mismatch(port)
        if mismatch:
            findings.append(
                Finding(Code.UNSURE_IDENTITY, "device_id", f"{mismatch} It is left out.", subject=port["id"])
            )
        elif port.get("binding:vif_type") == "binding_failed":
            text = f"Neutron could not bind the port on {port[HOST]}, so it is left out. Look at that host's agent."
            findings.append(Finding(Code.PORT_NOT_READY, None, text, subject=port["id"]))
        elif not port["fixed_ips"]:
            text = "the port has no fixed IP, so it is left out. Give it one if its guest asks for metadata there."
            findings.append(Finding(Code.PORT_NOT_READY, "ip", text, subject=port["id"]))
        else:
            verified.append(port)
    return verified, findings


def entries(ports: Iterable[Body], dhcp_ports: Iterable[Body]) -> tuple[list[dict[str, Any]], list[Finding]]:
    """As read_ports takes them."""
    hops: dict[str, list[tuple[IPv4Address, str]]] = defaultdict(list)
    for dhcp in dhcp_ports:
        for fixed in (fixed for fixed in dhcp["fixed_ips"] if ":" not in fixed["ip_address"]):
            hops[fixed["subnet_id"]].append((IPv4Address(fixed["ip_address"]), dhcp["mac_address"]))
    listed, findings = [], []
    for port in ports:
        fixed = min(port["fixed_ips"], key=lambda fixed: ":" in fixed["ip_address"])
        on_subnet = sorted(hops[fixed["subnet_id"]])
        if len(on_subnet) > MOST_NEXT_HOPS:
            text = (
                f"only the lowest {MOST_NEXT_HOPS} of its {len(on_subnet)} DHCP addresses are used. Remove stale ones."
            )
            findings.append(Finding(Code.INCOMPLETE_LISTING, "next_hops", text, subject=f"subnet {fixed['subnet_id']}"))
        listed.append(
            {
                "id": port["id"],
                "instance_id": port["device_id"],
                "project_id": port["project_id"],
                "mac": port["mac_address"],
                "ip": fixed["ip_address"],
                "network_id": port["network_id"],
                "host": port[HOST],
                "next_hops": [{"ip": str(ip), "mac": mac} for ip, mac in on_subnet[:MOST_NEXT_HOPS]],
            }
        )
    return listed, findings


class _NovaView:
    """What Nova says of a port. Its list of a server's addresses follows Neutron, but only within one project."""

    def __init__(self, servers: Iterable[Body], ports: Iterable[Body]) -> None:
        self.servers = {server["id"]: server for server in servers}
        self._claims = {(port["device_id"], port["mac_address"].lower()) for port in ports}
        self._holders: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        for server in self.servers.values():
            for address in (one for network in server.get("addresses", {}).values() for one in network):
                mac = address.get("OS-EXT-IPS-MAC:mac_addr", "").lower()
                self._holders[server["tenant_id"], server.get(SERVER_HOST, ""), mac].add(server["id"])

    def mismatch(self, port: Body) -> str | None:
        server, mac = self.servers.get(port["device_id"]), port["mac_address"].lower()
        check = "Check who has changed the port."
        if server is None or server.get(SERVER_HOST) != port[HOST]:
            return f"its device_id names no server on {port[HOST]}. Run again after any migration, or delete the port."
        if not port["device_owner"].startswith("compute:"):
            return f"it names server {server['id']}, but its device_owner is not compute:ZONE. {check}"
        if server["tenant_id"] != port["project_id"]:
            return f"it names server {server['id']}, which is another project's. Nova attaches no such port. {check}"
        holders = self._holders[server["tenant_id"], port[HOST], mac]
        former = sorted(holder for holder in holders if (holder, mac) not in self._claims)
        if former:
            return f"it names server {server['id']}, but Nova has its MAC on server {former[0]}. {check}"
        if port["fixed_ips"] and server["id"] not in holders:
            return f"Nova does not have its MAC on server {server['id']}. Run again if it is being attached."
        return None
