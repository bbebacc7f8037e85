"""A host's settings, checked once."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import Finding, codes_named
from ..values import as_text, shown
from .flows import LONGEST_LEASE
from .joining import Claims
from .model import NextHop, Port, Provider, link_name
from .ports import IDENTIFIED, as_id, as_next_hop, read_ports
from .proxy.settings import ProxySettings
from .store import damaged

SHORTEST_LEASE = 3
_OVSDB = re.compile(r"unix:/[^,\0]+|tcp:[^,\s]+:\d{1,5}")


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

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Host:
        folder, run_dir = absolute(options, "state_dir"), absolute(options, "ovs_run_dir")
        ovsdb = options["ovsdb"] or f"unix:{run_dir}/db.sock"
        if not _OVSDB.fullmatch(ovsdb):
            raise InputError(f"ovsdb is {shown(ovsdb)}. Give unix:/PATH or tcp:ADDRESS:PORT.")
        names = ("ovs_ofctl_command", "ovs_appctl_command", "ip_command", "haproxy_command")
        commands = (_command(options, name) for name in names)
        return cls(Path(folder), link_name(options, "integration_bridge"), run_dir, ovsdb, *commands)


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
    ignored: frozenset[Code]
    findings: Sequence[Finding]

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Settings:
        host, provider = Host.from_options(options), Provider.from_options(options)
        proxy, bridge = ProxySettings.from_options(options), link_name(options, "metadata_bridge")
        if len({host.integration_bridge, bridge, provider.tap}) < 3:
            raise InputError("Two of integration_bridge, metadata_bridge and tap are the same. Give each its own name.")
        if not options["libvirt_uri"].isprintable():
            raise InputError(f"libvirt_uri is {shown(options['libvirt_uri'])}. Give a URI such as qemu:///system.")
        if options["reuse_after"] < 0:
            raise InputError(f"reuse_after is {options['reuse_after']}. Give a number of seconds, from 0.")
        ports, findings = (None, []) if options["ports"] is None else read_ports(options["ports"], provider, IDENTIFIED)
        return cls(
            host=host,
            provider=provider,
            proxy=proxy,
            metadata_bridge=bridge,
            ports=ports,
            libvirt_uri=options["libvirt_uri"],
            next_hops=_next_hops(options["next_hops"]),
            lease=lease_of(options),
            reuse_after=options["reuse_after"],
            ignored=codes_named(options["ignore"]),
            findings=[*findings, *proxy.findings()],
        )

    @property
    def listed_claims(self) -> Claims:
        """Under a lease the list is renewed long after it was made."""
        return Claims(self.ports or [], [], outdated=self.lease > 0)

    @classmethod
    def from_stored(cls, options: Mapping[str, Any], folder: Path) -> Settings:
        try:
            return cls.from_options({**options, "state_dir": str(folder.absolute())})
        except (AttributeError, LookupError, TypeError):
            raise damaged(folder) from None


def lease_of(options: Mapping[str, Any]) -> int:
    lease: int = options["lease"]
    if lease and not SHORTEST_LEASE <= lease <= LONGEST_LEASE:
        raise InputError(f"lease is {lease}. Give seconds from {SHORTEST_LEASE} to {LONGEST_LEASE}, or 0 for no lease.")
    return lease


def absolute(options: Mapping[str, Any], option: str) -> str:
    path: str = options[option]
    if not os.path.isabs(path) or not path.isprintable():
        raise InputError(f"{option} is {shown(path)}. Give an absolute path.")
    return os.path.normpath(path)


def _command(options: Mapping[str, Any], option: str) -> tuple[str, ...]:
    words = tuple(options[option])
    if not words or not all(word and "\0" not in word for word in words):
        raise InputError(f"{option} is empty, or has an empty word. Give the program and its arguments as a list.")
    return words


def _next_hops(entries: Sequence[Mapping[str, Any]]) -> dict[str, list[NextHop]]:
    by_network: dict[str, list[NextHop]] = {}
    for number, entry in enumerate(entries, 1):
        network = as_id(as_text(entry.get("network_id")) or "")
        hop = as_next_hop({key: value for key, value in entry.items() if key != "network_id"})
        if not network or not hop:
            raise InputError(f"next_hops: entry {number} cannot be used. Give network_id, an IPv4 ip, and perhaps mac.")
        by_network.setdefault(network, []).append(hop)
    return by_network
