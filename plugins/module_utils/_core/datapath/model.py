"""What the parts of the datapath share: its addresses, its settings, and the ports that it serves."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Network, ip_address
from pathlib import Path
from typing import NamedTuple

from ..codes import Code
from ..deployments import Deployment
from ..findings import Finding
from ..values import as_uuid

SERVICE_PORT = 80
DEAD_VLAN = 4095
# In the external_ids of each bridge and port that is ours.
FORMAT_KEY, FORMAT = "rackwright-metadata-format", "1"
# The reconciler works out the same things for the same ports at every pass.
REMEMBERED_PORTS = 16384
META_NETWORK6 = IPv6Network("fe80:ffff:a9fe:a9fe::/64")
# What an instance, project or port ID may hold. Nothing in it means anything in a flow, a map or a header.
PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")

_MAC = re.compile(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}")


class Identity(NamedTuple):
    """What the proxy tells Nova about a request. `ip` is the port's fixed IP, of either family."""

    instance_id: str
    project_id: str
    ip: str


class NextHop(NamedTuple):
    """An address that a guest routes its requests through, and that may have nobody to answer ARP for it."""

    ip: str
    mac: str | None


@dataclass(frozen=True)
class Port:
    """Every text is checked and in its one spelling. What is not known yet is empty, or 0."""

    id: str
    instance_id: str
    project_id: str
    mac: str
    ip: str
    vlan: int = 0
    ofport: int = 0
    meta_ip: str = ""
    meta_mac: str = ""
    next_hops: tuple[NextHop, ...] = ()

    @property
    def identity(self) -> Identity:
        return Identity(self.instance_id, self.project_id, self.ip)

    @property
    def has_ipv4(self) -> bool:
        return ":" not in self.ip


@dataclass(frozen=True)
class Provider:
    """The host's side: the range of meta IPs, the tap device, and the addresses that guests ask."""

    network: IPv4Network
    vlan: int
    base_mac: str
    tap: str
    service_ip: str
    service_ip6: str | None  # None: IPv6 is off

    @cached_property
    def gateway(self) -> str:
        return str(self.network[1])

    @cached_property
    def gateway6(self) -> str:
        return str(META_NETWORK6[1])

    @cached_property
    def gateway_mac(self) -> str:
        return self.mac_at(1)

    @cached_property
    def service_mac(self) -> str:
        """It stands for a service address on the guest's link. No range reaches this far."""
        return self.mac_at(0xFFFFFF)

    @cached_property
    def offsets(self) -> range:
        """Those of the meta IPs: all but the network's own address, the gateway and the broadcast address."""
        return range(2, self.network.num_addresses - 1)

    def offset_of(self, meta_ip: str) -> int:
        return int(IPv4Address(meta_ip)) - int(self.network.network_address)

    def mac_at(self, offset: int) -> str:
        return f"{self.base_mac[:9]}{offset.to_bytes(3, 'big').hex(':')}"

    def meta_ip6(self, meta_ip: str) -> str:
        return _meta_ip6(meta_ip, self.network)


class Wiring(NamedTuple):
    """OpenFlow port numbers: the two ends of the patch, and the tap."""

    integration_patch: int
    metadata_patch: int
    tap: int


class Claims(NamedTuple):
    """What a source says about owners."""

    ports: Sequence[Port]
    findings: Sequence[Finding]
    from_domains: bool = False
    outdated: bool = False  # a port may have changed hands since, so the switch has to name its instance too
    projects: Mapping[str, str] = {}  # of the running domains, by instance


class Timeouts(NamedTuple):
    """In milliseconds."""

    connect: int
    client: int
    server: int
    http_request: int


class Tls(NamedTuple):
    """A path that is not given is empty."""

    verify: bool
    name: str
    ca: str
    cert: str
    key: str

    @property
    def sni(self) -> str | None:
        return None if as_fixed_ip(self.name) else self.name


@dataclass(frozen=True)
class ProxySettings:
    host: str
    port: int
    secret: str = field(repr=False)
    tls: Tls | None
    unused_tls_options: tuple[str, ...]
    user: str
    group: str
    log_target: str | None
    log_facility: str
    log_level: str
    maxconn: int
    threads: int
    timeouts: Timeouts
    guest_maxconn: int
    guest_request_limit: int

    @property
    def authority(self) -> str:
        return with_port(self.host, self.port)

    @property
    def host_header(self) -> str:
        """A web server refuses a request whose Host is not the name that TLS asked for."""
        return with_port(self.tls.name if self.tls else self.host, self.port)


@dataclass(frozen=True)
class Host:
    """Where things are, and how they are reached. This is all that a removal needs."""

    folder: Path
    integration_bridge: str
    run_dir: str
    ovsdb: str
    ofctl: Sequence[str]
    appctl: Sequence[str]
    ip: Sequence[str]
    haproxy: Sequence[str]
    deployment: Deployment | None


@dataclass(frozen=True)
class Settings:
    host: Host
    provider: Provider
    proxy: ProxySettings
    metadata_bridge: str
    ports: Sequence[Port] | None  # None: they come from the host itself
    libvirt_uri: str
    next_hops: Mapping[str, Sequence[NextHop]]  # by network ID
    lease: int
    reuse_after: int
    metrics_file: Path | None
    ignored: frozenset[Code]
    findings: Sequence[Finding]

    @property
    def listed_claims(self) -> Claims:
        """Under a lease the list is renewed long after it was made."""
        return Claims(self.ports or [], [], outdated=self.lease > 0)


@lru_cache(REMEMBERED_PORTS)
def _meta_ip6(meta_ip: str, network: IPv4Network) -> str:
    return str(META_NETWORK6[int(IPv4Address(meta_ip)) - int(network.network_address)])


def as_mac(text: str) -> str | None:
    """In lower case with colons. None for what is no unicast MAC."""
    mac = text.strip().lower()
    return mac.replace("-", ":") if _MAC.fullmatch(mac) and not int(mac[:2], 16) & 1 else None


def as_id(text: str) -> str | None:
    """A UUID with dashes goes to lower case, as the services spell it. A signature covers the exact text."""
    text = text.strip()
    return (as_uuid(text) if len(text) == 36 else None) or (text if PLAIN_ID.fullmatch(text) else None)


def as_fixed_ip(text: str) -> str | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return None if "%" in text or address.is_multicast or address.is_unspecified else str(address)


def with_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
