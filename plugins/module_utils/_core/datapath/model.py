"""What the parts of the datapath share: its addresses, and the ports that it serves."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError
from ..values import shown

SERVICE_PORT = 80
DEAD_VLAN = 4095
# The reconciler works out the same things for the same ports at every pass.
REMEMBERED_PORTS = 16384
META_NETWORK6 = IPv6Network("fe80:ffff:a9fe:a9fe::/64")
# What an instance, project or port ID may hold. Nothing in it means anything in a flow, a map or a header.
PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")

_MAC = re.compile(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}")
_LINK_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,14}")
_Address = TypeVar("_Address", IPv4Address, IPv6Address, IPv4Network)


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

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Provider:
        network = _parsed(IPv4Network, options, "provider_cidr", "an IPv4 network, such as 100.100.0.0/16")
        if not 8 <= network.prefixlen <= 30 or network.is_multicast or network.is_loopback or network.is_reserved:
            raise InputError(f"provider_cidr: {network} cannot hold meta IPs. Give a unicast range from /8 to /30.")
        service = _parsed(IPv4Address, options, "service_ip", "an IPv4 address")
        if service in network:
            raise InputError(f"provider_cidr: {network} holds the service address {service}. Give another range.")
        service6 = _parsed(IPv6Address, options, "service_ip6", "a link-local IPv6 address, without a zone")
        if service6 not in IPv6Network("fe80::/64") or service6.scope_id is not None:
            raise InputError(f"service_ip6 is {shown(str(service6))}. Give an address in fe80::/64, without a zone.")
        if not 1 <= options["provider_vlan_id"] < DEAD_VLAN:
            raise InputError(f"provider_vlan_id is {options['provider_vlan_id']}. Give a number from 1 to 4094.")
        base_mac = as_mac(options["provider_base_mac"])
        if base_mac is None or not base_mac.endswith("00:00:00"):
            given = shown(options["provider_base_mac"])
            raise InputError(f"provider_base_mac is {given}. Give a unicast MAC that ends in 00:00:00, in quotes.")
        tap, ip6 = link_name(options, "tap"), str(service6) if options["ipv6"] else None
        return cls(network, options["provider_vlan_id"], base_mac, tap, str(service), ip6)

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


@lru_cache(REMEMBERED_PORTS)
def _meta_ip6(meta_ip: str, network: IPv4Network) -> str:
    return str(META_NETWORK6[int(IPv4Address(meta_ip)) - int(network.network_address)])


def as_mac(text: str) -> str | None:
    """In lower case with colons. None for what is no unicast MAC."""
    mac = text.strip().lower()
    return mac.replace("-", ":") if _MAC.fullmatch(mac) and not int(mac[:2], 16) & 1 else None


def link_name(options: Mapping[str, Any], option: str) -> str:
    if not _LINK_NAME.fullmatch(options[option]):
        raise InputError(f"{option} is {shown(options[option])}. Give a name of up to 15 letters, digits, _, . and -.")
    return str(options[option])


def _parsed(kind: type[_Address], options: Mapping[str, Any], option: str, wanted: str) -> _Address:
    try:
        return kind(options[option].strip())
    except ValueError:
        raise InputError(f"{option} is {shown(options[option])}. Give {wanted}.") from None
