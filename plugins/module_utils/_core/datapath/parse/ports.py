"""Read an operator's list of ports. A bad entry is reported and left out, and the others stay."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...findings import Finding, errors_in
from ...values import as_text, shown
from ..check import told_apart
from ..model import DEAD_VLAN, NextHop, Port, Provider, as_fixed_ip, as_id, as_mac
from ..options import FlowOptions, ProxyOptions
from .reader import OptionReader

IDENTIFIED = ("id", "instance_id", "project_id", "mac", "ip")
PLACED = (*IDENTIFIED, "vlan", "ofport", "meta_ip", "meta_mac")
MAPPED = ("id", "instance_id", "project_id", "ip", "meta_ip")
LAST_OFPORT = 65279
MOST_NEXT_HOPS = 16

_VOCABULARY = Vocabulary(
    {
        **dict.fromkeys((*PLACED, "next_hops", "network_id", "host"), ()),
        "id": ["port_id"],
        "instance_id": ["device_id"],
        "project_id": ["tenant_id"],
        "mac": ["mac_address"],
        "ip": ["ip_address", "fixed_ip"],
    }
)


def parse_ports(
    reader: OptionReader[ProxyOptions | FlowOptions], provider: Provider, required: Sequence[str]
) -> tuple[list[Port], list[Finding]]:
    if isinstance(reader.options.ports, list):
        return read_ports(reader.options.ports, provider, required)
    reader.refuse_value("ports", f"a list of ports, each with {', '.join(required)}")
    return [], []


def read_ports(entries: Sequence[Any], provider: Provider, required: Sequence[str]) -> tuple[list[Port], list[Finding]]:
    ports, findings = [], []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            text = f"the entry is {shown(entry)}. Give a mapping with {', '.join(required)}."
            findings.append(Finding(Code.INVALID_FIELD, None, text, subject=f"port {number}"))
            continue
        port, found = _read_port(Fields(entry, _VOCABULARY), provider, required)
        findings += [finding.about(port.id or f"port {number}") for finding in found]
        ports += [] if errors_in(found) else [port]
    distinct, ambiguous = told_apart(ports)
    return distinct, findings + ambiguous


def as_next_hop(entry: Any) -> NextHop | None:
    entry = entry if isinstance(entry, dict) else {"ip": entry}
    ip, mac = as_fixed_ip(as_text(entry.get("ip")) or ""), as_mac(as_text(entry.get("mac")) or "")
    if ip is None or ":" in ip or (entry.get("mac") and mac is None) or entry.keys() - {"ip", "mac"}:
        return None
    return NextHop(ip, mac)


def _read_port(fields: Fields, provider: Provider, required: Sequence[str]) -> tuple[Port, list[Finding]]:
    def text(field: str, read: Callable[[str], str | None], wanted: str) -> str:
        given = fields.text(field)
        value = read(given) if given else ""
        if value is None:
            fields.refuse(field, f"{field} is {shown(given)}. Give {wanted}.")
        return value or ""

    def as_meta_ip(given: str) -> str | None:
        ip = as_fixed_ip(given)
        return ip if ip and ":" not in ip and provider.offset_of(ip) in provider.offsets else None

    def as_meta_mac(given: str) -> str | None:
        return None if as_mac(given) in (provider.gateway_mac, provider.service_mac) else as_mac(given)

    for field in required:
        if fields.stated.get(field, "") == "":
            fields.refuse(field, f"{field} is missing. Give each port {', '.join(required)}.")
    an_id = "an ID of up to 64 letters, digits, _, . and -"
    port = Port(
        id=text("id", as_id, an_id),
        instance_id=text("instance_id", as_id, an_id),
        project_id=text("project_id", as_id, an_id),
        mac=text("mac", as_mac, "a unicast MAC, in quotes"),
        ip=text("ip", as_fixed_ip, "the port's fixed IPv4 or IPv6 address"),
        vlan=fields.integer("vlan", 1, DEAD_VLAN) or 0,
        ofport=fields.integer("ofport", 1, LAST_OFPORT) or 0,
        meta_ip=text("meta_ip", as_meta_ip, f"an address in {provider.network}, but not its first two or its last"),
        meta_mac=text("meta_mac", as_meta_mac, "a unicast MAC in quotes, other than the gateway's"),
        next_hops=_next_hops(fields),
    )
    return port, [*fields.findings, *map(_VOCABULARY.unknown, fields.others)]


def _next_hops(fields: Fields) -> tuple[NextHop, ...]:
    given = fields.stated.get("next_hops", [])
    hops = [as_next_hop(entry) for entry in (given if isinstance(given, list) else [given])]
    by_ip = {hop.ip: hop for hop in hops if hop}
    if len(by_ip) != len(hops) or len(hops) > MOST_NEXT_HOPS:
        wanted = f"up to {MOST_NEXT_HOPS} entries, each with its own IPv4 ip, and a mac if it has one"
        fields.refuse("next_hops", f"next_hops cannot be used. Give {wanted}.")
    return tuple(by_ip.values())
