"""Read an operator's list of ports. A bad entry is reported and left out, and the others stay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from ipaddress import ip_address
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..fields import Fields, Vocabulary
from ..findings import Finding, errors_in, listed
from ..values import as_text, as_uuid, shown
from .model import DEAD_VLAN, PLAIN_ID, NextHop, Port, Provider, as_mac

IDENTIFIED = ("id", "instance_id", "project_id", "mac", "ip")
PLACED = (*IDENTIFIED, "vlan", "ofport", "meta_ip", "meta_mac")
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
_SHARED: dict[str, Callable[[Port], Hashable]] = {
    "ofport": lambda port: port.ofport,
    "VLAN and MAC": lambda port: port.vlan and port.mac and (port.vlan, port.mac),
    "meta_ip": lambda port: port.meta_ip,
    "meta_mac": lambda port: port.meta_mac,
    "id": lambda port: port.id,
}


def read_ports(entries: Any, provider: Provider, required: Sequence[str]) -> tuple[list[Port], list[Finding]]:
    if not isinstance(entries, list):
        raise InputError(f"ports is {shown(entries)}. Give a list of ports, each with {', '.join(required)}.")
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


def told_apart(ports: Iterable[Port]) -> tuple[list[Port], list[Finding]]:
    """Two ports that could be taken for each other are both dropped, or one might get the identity of the other."""
    ports = list(dict.fromkeys(ports))
    findings = {}
    for what, key in _SHARED.items():
        groups = defaultdict(list)
        for port in ports:
            groups[key(port)].append(port.id)
        for ids in (ids for shared, ids in groups.items() if shared and len(ids) > 1):
            text = f"{listed(ids)} have the same {what}, so none of them is served. Give each its own."
            findings.update({name: Finding(Code.AMBIGUOUS_PORT, None, text, subject=name) for name in ids})
    return [port for port in ports if port.id not in findings], list(findings.values())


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
