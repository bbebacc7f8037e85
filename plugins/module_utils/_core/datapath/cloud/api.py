"""The ports of each compute host, as Neutron and Nova both vouch for them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...cloud import Cloud
from ...codes import Code
from ...errors import CloudError, InputError
from ...files.transfer import Files
from ...findings import Finding, as_dicts, listed, silence
from ...options import Connection, Ignoring, Words
from ...plan import Run
from ...services.neutron import Neutron
from ...services.nova_servers import NovaServers
from ...spelling import closest, did_you_mean
from .check import DHCP_QUERY, HOST, PORT_FIELDS, SERVER_HOST, entries, identified

# Nova filters by one host only. For more than these, one listing of the whole cloud takes fewer requests.
_HOSTS_ASKED_SINGLY = 20


@dataclass(frozen=True)
class PortsOptions(Ignoring, Connection):
    hosts: Words | None = None  # a blank name is refused: dropped, it would leave a host without its ports


def list_ports(options: PortsOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored, hosts = options.ignored, _hosts(options.hosts)
    cloud = Cloud(options)
    neutron, nova = Neutron(cloud), NovaServers(cloud)
    bound = _bound_ports(neutron, hosts, is_admin=cloud.is_admin)
    busy = sorted({port[HOST] for port in bound})
    listings = run.each(nova.of_all_projects, busy if len(busy) <= _HOSTS_ASKED_SINGLY else [""])
    servers = {server["id"]: server for listing in listings for server in listing}
    idle = sorted(set(hosts or ()) - set(busy))
    orphaned = {
        port[HOST] for port in bound if port["device_owner"].startswith("compute:") and port["device_id"] not in servers
    }
    if orphaned or idle:  # a host that is given fewer ports stops serving the others
        nova.require_reachable({*orphaned, *idle})
    if not bound:
        _require_no_guest_port(nova, neutron, hosts, run)
    verified, findings = identified(bound, servers.values())
    networks = sorted({port["network_id"] for port in verified})
    ports, crowded = entries(verified, neutron.ports_with("network_id", networks, DHCP_QUERY))
    by_host: dict[str, list[dict[str, Any]]] = {host: [] for host in hosts or ()}
    for port in ports:
        by_host.setdefault(port["host"], []).append(port)
    findings += [*crowded, *_unknown_hosts(nova, idle)]
    return {"changed": False, "ports": ports, "by_host": by_host, "findings": as_dicts(silence(findings, ignored))}


def _hosts(given: Sequence[str | None] | None) -> list[str] | None:
    if given is None:
        return None
    hosts = [(host or "").strip() for host in given]
    if not all(hosts):
        raise InputError("hosts holds an empty name. Give each host as Nova names it, or leave hosts out for all.")
    return list(dict.fromkeys(hosts))


def _bound_ports(neutron: Neutron, hosts: Sequence[str] | None, *, is_admin: bool) -> list[dict[str, Any]]:
    query = {"fields": PORT_FIELDS}
    ports = neutron.ports(query) if hosts is None else neutron.ports_with(HOST, hosts, query)
    if any(HOST not in port for port in ports) or not (ports or is_admin):
        raise CloudError(
            f"Neutron shows this token no {HOST}, so the ports of a host cannot be listed. "
            "Give cloud project-scoped credentials with the admin role."
        )
    wanted = None if hosts is None else set(hosts)  # Neutron on MySQL filters without regard to letter case
    return [port for port in ports if port[HOST] and (wanted is None or port[HOST] in wanted)]


def _require_no_guest_port(nova: NovaServers, neutron: Neutron, hosts: Sequence[str] | None, run: Run) -> None:
    """Neutron's policy can empty a listing without a word, so Nova is asked too."""
    listings = run.each(
        nova.of_all_projects, hosts if hosts is not None and len(hosts) <= _HOSTS_ASKED_SINGLY else [""]
    )
    connected = sorted(
        server["id"]
        for listing in listings
        for server in listing
        if server["status"] == "ACTIVE" and server["addresses"] and (hosts is None or server.get(SERVER_HOST) in hosts)
    )
    if connected and not neutron.ports_with("device_id", connected, {"fields": PORT_FIELDS}):
        raise CloudError(
            f"Neutron lists no port, although Nova shows addresses on {listed(connected)}. "
            "Check that Neutron's policy lets this token read every project's ports, and region_name."
        )


def _unknown_hosts(nova: NovaServers, idle: Sequence[str]) -> list[Finding]:
    """An idle host is nothing unusual, but an inventory's short name for Nova's long one would look the same."""
    known = nova.compute_hosts() if idle else []
    by_short_name = {host.partition(".")[0].lower(): host for host in known}
    findings = []
    for host in (host for host in idle if host not in known):
        meant = by_short_name.get(host.partition(".")[0].lower()) or closest(host, known, 1)
        text = f"Nova has no compute host of this name, so it has no ports. {did_you_mean(meant, 'Correct the name.')}"
        findings.append(Finding(Code.UNKNOWN_RESOURCE, "hosts", text, meant, host, lenient=True))
    return findings
