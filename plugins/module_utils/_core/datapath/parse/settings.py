"""From a host's options to its settings. The module, the reconciler and the site file all come this way."""

from __future__ import annotations

import re
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from itertools import combinations
from pathlib import Path
from typing import TypeVar

from ...options import Words
from ...services.libvirt import uri_on
from ...values import as_text, shown
from ..check import weak_settings
from ..model import DEAD_VLAN, Host, NextHop, Provider, Settings, Wiring, as_id, as_mac
from ..options import DatapathOptions, FlowOptions, ProviderOptions
from .ports import IDENTIFIED, LAST_OFPORT, as_next_hop, parse_ports
from .proxy import parse_proxy
from .reader import OptionReader

SHORTEST_LEASE = 3
LONGEST_LEASE = 65535
_OVSDB = re.compile(r"unix:/[^,\0]+|tcp:[^,\s]+:\d{1,5}")
_Address = TypeVar("_Address", IPv4Address, IPv6Address, IPv4Network)
_ANY_NETWORK, _LINK_LOCAL = IPv4Network("0.0.0.0/0"), IPv6Network("fe80::/64")


def parse_settings(reader: OptionReader[DatapathOptions]) -> Settings:
    """A bad port is no error of the reader, since it does not stop the others. It is among the settings' findings."""
    options = reader.options
    host, provider, proxy = parse_host(reader), parse_provider(reader), parse_proxy(reader)
    bridge = reader.link_name("metadata_bridge")
    _refuse_shared_names(reader)
    if not options.libvirt_uri.isprintable():
        reader.refuse_value("libvirt_uri", "a URI such as qemu:///system")
    if options.reuse_after < 0:
        reader.refuse("reuse_after", f"reuse_after is {options.reuse_after}. Give a number of seconds, from 0.")
    ports, findings = (None, []) if options.ports is None else parse_ports(reader, provider, IDENTIFIED)
    # A limit that is out of range cannot be held against another.
    weak = weak_settings(proxy) if reader.accepted("maxconn", "guest_maxconn") else []
    return Settings(
        host=host,
        provider=provider,
        proxy=proxy,
        metadata_bridge=bridge,
        ports=ports,
        libvirt_uri=uri_on(host.deployment, options.libvirt_uri),
        next_hops=_next_hops(reader),
        lease=parse_lease(reader),
        reuse_after=options.reuse_after,
        metrics_file=_metrics_file(reader),
        ignored=reader.ignored(),
        findings=[*findings, *weak],
    )


def parse_host(reader: OptionReader[DatapathOptions]) -> Host:
    folder, run_dir = reader.folder("state_dir"), reader.folder("ovs_run_dir")
    ovsdb = reader.options.ovsdb or f"unix:{run_dir}/db.sock"
    if not _OVSDB.fullmatch(ovsdb) and (reader.options.ovsdb or reader.accepted("ovs_run_dir")):
        reader.refuse("ovsdb", f"ovsdb is {shown(ovsdb)}. Give unix:/PATH or tcp:ADDRESS:PORT.")
    names = ("ovs_ofctl_command", "ovs_appctl_command", "ip_command", "haproxy_command")
    ofctl, appctl, ip, haproxy = (_command(reader, name) for name in names)
    bridge = reader.link_name("integration_bridge")
    return Host(Path(folder), bridge, run_dir, ovsdb, ofctl, appctl, ip, haproxy, reader.deployment())


def parse_provider(reader: OptionReader[ProviderOptions]) -> Provider:
    network = _address(IPv4Network, reader, "provider_cidr", "an IPv4 network, such as 100.100.0.0/16")
    service = _address(IPv4Address, reader, "service_ip", "an IPv4 address")
    if network and (
        not 8 <= network.prefixlen <= 30 or network.is_multicast or network.is_loopback or network.is_reserved
    ):
        text = f"provider_cidr: {network} cannot hold meta IPs. Give a unicast range from /8 to /30."
        reader.refuse("provider_cidr", text)
    elif network and service and service in network:
        text = f"provider_cidr: {network} holds the service address {service}. Give another range."
        reader.refuse("provider_cidr", text)
    service6 = _address(IPv6Address, reader, "service_ip6", "a link-local IPv6 address, without a zone")
    if service6 and (service6 not in _LINK_LOCAL or service6.scope_id is not None):
        reader.refuse_value("service_ip6", "an address in fe80::/64, without a zone")
    vlan = reader.number("provider_vlan_id", 1, DEAD_VLAN - 1)
    base_mac = as_mac(reader.options.provider_base_mac) or ""
    if not base_mac.endswith("00:00:00"):
        reader.refuse_value("provider_base_mac", "a unicast MAC that ends in 00:00:00, in quotes")
    tap, ip6 = reader.link_name("tap"), str(service6) if reader.options.ipv6 else None
    return Provider(network or _ANY_NETWORK, vlan, base_mac, tap, str(service), ip6)


def parse_lease(reader: OptionReader[DatapathOptions | FlowOptions]) -> int:
    lease = reader.options.lease
    if lease and not SHORTEST_LEASE <= lease <= LONGEST_LEASE:
        text = f"lease is {lease}. Give seconds from {SHORTEST_LEASE} to {LONGEST_LEASE}, or 0 for no lease."
        reader.refuse("lease", text)
    return lease


def parse_wiring(reader: OptionReader[FlowOptions]) -> Wiring:
    wiring = Wiring(*(reader.number(f"{field}_ofport", 1, LAST_OFPORT) for field in Wiring._fields))
    if wiring.metadata_patch == wiring.tap:
        text = f"metadata_patch_ofport and tap_ofport are both {wiring.tap}. Give each port its own number."
        reader.refuse("tap_ofport", text)
    return wiring


def _refuse_shared_names(reader: OptionReader[DatapathOptions]) -> None:
    for pair in combinations(("integration_bridge", "metadata_bridge", "tap"), 2):
        if reader.value(pair[0]) == reader.value(pair[1]) and reader.accepted(*pair):
            changed = next(name for name in reversed(pair) if reader.value(name) != getattr(DatapathOptions, name))
            reader.refuse(changed, f"{pair[0]} and {pair[1]} are the same. Give each its own name.")


def _address(kind: type[_Address], reader: OptionReader[ProviderOptions], option: str, wanted: str) -> _Address | None:
    try:
        return kind(reader.text(option))
    except ValueError:
        reader.refuse_value(option, wanted)
        return None


def _metrics_file(reader: OptionReader[DatapathOptions]) -> Path | None:
    if not reader.options.metrics_file:
        return None
    path = Path(reader.folder("metrics_file"))
    if path.suffix != ".prom" and reader.accepted("metrics_file"):
        reader.refuse_value("metrics_file", "a file whose name ends in .prom, since node_exporter reads no other")
    return path


def _command(reader: OptionReader[DatapathOptions], option: str) -> Words:
    words: Words = reader.value(option)
    if not words or not all(word and "\0" not in word for word in words):
        reader.refuse(option, f"{option} is empty, or has an empty word. Give the program and its arguments as a list.")
    return words


def _next_hops(reader: OptionReader[DatapathOptions]) -> dict[str, list[NextHop]]:
    by_network: dict[str, list[NextHop]] = {}
    for index, entry in enumerate(reader.options.next_hops):
        network = as_id(as_text(entry.get("network_id")) or "")
        hop = as_next_hop({key: value for key, value in entry.items() if key != "network_id"})
        if network and hop:
            by_network.setdefault(network, []).append(hop)
        else:
            text = f"next_hops: entry {index + 1} cannot be used. Give network_id, an IPv4 ip, and perhaps mac."
            reader.refuse("next_hops", text, index)
    return by_network
