"""The host's end of the datapath, through ip(8): the tap's state, its addresses and its IPv6 neighbours."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from ipaddress import IPv6Address
from typing import Any, NamedTuple

from ..commands import CommandError, output_of
from ..errors import InputError
from ..plan import PartChange
from .model import Port, Provider


class Tap(NamedTuple):
    ifindex: int | None = None  # None: there is no such device
    up: bool = False
    addresses: frozenset[str] = frozenset()
    neighbours: Mapping[str, str] = {}


class TapPlan(NamedTuple):
    commands: Sequence[str]
    changes: Sequence[PartChange]


def read_tap(ip: Sequence[str], name: str) -> Tap:
    try:
        (link,) = _query(ip, "address", "show", "dev", name)
    except CommandError as error:
        if "does not exist" in error.complaint:
            return Tap()
        raise
    addresses = {f"{one['local']}/{one['prefixlen']}" for one in link["addr_info"] if not _is_the_kernels(one)}
    permanent = _query(ip, "-6", "neighbour", "show", "dev", name, "nud", "permanent")
    return Tap(link["ifindex"], "UP" in link["flags"], frozenset(addresses), {n["dst"]: n["lladdr"] for n in permanent})


def plan_tap(found: Tap, provider: Provider, ports: Iterable[Port]) -> TapPlan:
    addresses, neighbours = {f"{provider.gateway}/{provider.network.prefixlen}"}, {}
    if provider.service_ip6:
        # With the service address on the tap, the kernel answers the guests' solicitations for it.
        addresses |= {f"{provider.gateway6}/64", f"{provider.service_ip6}/128"}
        neighbours = {provider.meta_ip6(port.meta_ip): port.meta_mac for port in ports}
    old = dict(found.neighbours.items() - neighbours.items())
    new = dict(neighbours.items() - found.neighbours.items())
    device = f"dev {provider.tap}"
    commands = [] if found.up else [f"link set {device} up"]
    commands += [f"neighbour delete {address} {device}" for address in old.keys() - new.keys()]
    commands += [f"address delete {address} {device}" for address in sorted(found.addresses - addresses)]
    commands += [f"address add {one} {device}{' nodad' * (':' in one)}" for one in sorted(addresses - found.addresses)]
    commands += [f"neighbour replace {address} lladdr {mac} {device} nud permanent" for address, mac in new.items()]
    before = {"up": found.up, "addresses": sorted(found.addresses), "neighbours": old} if found.ifindex else {}
    after = {"up": True, "addresses": sorted(addresses), "neighbours": new}
    return TapPlan(commands, [PartChange(f"device {provider.tap}", before, after)] if commands else [])


def apply_tap(ip: Sequence[str], name: str, plan: TapPlan) -> None:
    if plan.commands:
        try:
            output_of([*ip, "-batch", "-"], f"set up {name}", "".join(f"{line}\n" for line in plan.commands))
        except CommandError as error:
            raise CommandError(f"{error} Use become. On a host without IPv6, set ipv6: false.") from None


def refuse_overlap(ip: Sequence[str], provider: Provider, own_taps: Iterable[str]) -> None:
    """The tap's route would take a part of the host's traffic, or lose its replies to the other route."""
    devices = {provider.tap, *own_taps}
    for relation in ("match", "root"):
        for route in _query(ip, "-4", "route", "show", "table", "all", relation, str(provider.network)):
            if route["dst"] != "default" and route.get("dev") not in devices:
                where = f" on {route['dev']}" if "dev" in route else ""
                raise InputError(
                    f"provider_cidr: {provider.network} overlaps the host's route to {route['dst']}{where}. "
                    "Give a range that the host does not use."
                )


def _query(ip: Sequence[str], *words: str) -> list[dict[str, Any]]:
    try:
        return list(json.loads(output_of([*ip, "-json", *words], "read the host's network") or "[]"))
    except ValueError:
        raise CommandError("ip did not answer in JSON. Install iproute2 5.0 or later, or set ip_command.") from None


def _is_the_kernels(address: Mapping[str, Any]) -> bool:
    """The link-local address that every device gets."""
    return (
        ":" in address["local"]
        and address["prefixlen"] == 64
        and int(IPv6Address(address["local"])) >> 64 == 0xFE80 << 48
    )
