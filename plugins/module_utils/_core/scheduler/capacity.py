"""How many servers fit into what Placement has free."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from .hardware.api import DeviceGroup
from .trees import Tree

Inventory = tuple[str, str]  # a provider and a resource class
Claim = tuple[tuple[Inventory, int], ...]  # what one server takes

_MOST_CLAIMS = 200  # compared at a time, to bound the work where request groups can be met in very many ways
_MOST_ALIASES = 8


class Sharing(NamedTuple):
    """A host that draws on a provider which others use too."""

    alone: int  # the servers that need no such provider
    claims: Sequence[Claim]  # only their shared parts


def fill(claims: Sequence[Claim], free: dict[Inventory, int], most: int = 2**62) -> int:
    """Takes from `free`, each time where the most is left, and gives the number of servers."""

    def room(claim: Claim) -> int:
        return min(free[inventory] // amount for inventory, amount in claim)

    def plenty(claim: Claim) -> list[int]:
        return sorted(free[inventory] // amount for inventory, amount in claim)

    placed = 0
    while claims and placed < most:
        best = max(claims[:: 1 + len(claims) // _MOST_CLAIMS], key=plenty)
        if room(best) < 1:
            claims = [claim for claim in claims if room(claim) > 0]
            continue
        count = min(most - placed, room(best) if len(claims) == 1 else 1 + room(best) // 8)
        for inventory, amount in best:
            free[inventory] -= amount * count
        placed += count
    return placed


def in_all(rooms: Mapping[int, int], sharing: Mapping[int, Sharing], shared_free: Mapping[Inventory, int]) -> int:
    """A shared provider counts for each host that can use it, and only once for the cloud."""
    free, total = dict(shared_free), sum(servers for host, servers in rooms.items() if host not in sharing)
    # Hosts with the least choice go first, or the others would use up what only these can take.
    for host in sorted(rooms.keys() & sharing.keys(), key=lambda host: (len(sharing[host].claims), host)):
        alone = min(rooms[host], sharing[host].alone)
        total += alone + fill(sharing[host].claims, free, rooms[host] - alone)
    return total


def free_devices(tree: Tree, group: DeviceGroup) -> dict[str, int]:
    """By provider."""
    offering = (one for one in tree.of_nova if group.resource_class in one.free and group.traits <= one.traits)
    return {one.name: one.free[group.resource_class] for one in offering}


def device_room(tree: Tree, groups: Sequence[DeviceGroup], *, isolates: bool) -> int:
    """Any set of aliases must find enough on the providers that one of them can use."""
    stocks = [(free_devices(tree, group), group.devices) for group in groups]
    sizes = range(1, len(stocks) + 1) if len(stocks) <= _MOST_ALIASES else (1, len(stocks))
    return min(
        _servers({name: free for stock, _ in some for name, free in stock.items()}.values(), needed, isolates)
        for size in sizes
        for some in combinations(stocks, size)
        for needed in [sum(devices for _, devices in some)]
    )


def _servers(free: Iterable[int], needed: int, isolates: bool) -> int:
    """With group_policy=isolate, a server takes at most one device of each provider."""
    counts = list(free)
    servers = sum(counts) // needed
    while isolates and sum(min(count, servers) for count in counts) < servers * needed:
        servers = sum(min(count, servers) for count in counts) // needed
    return servers
