"""A host's PCI pools against the aliases of one request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Optional

from ...values import as_boolean
from .model import PF, PLAIN, VDPA, Hardware
from .outcome import Effort
from .request import Demand

# One of Placement's candidates: for each demand, how many devices it has booked of each pool. None leaves the choice.
Booking = tuple[Optional[dict[int, int]], ...]


class Claimant:
    """A demand, and the pools that it has to do with, by their positions."""

    def __init__(self, demand: Demand, hardware: Hardware) -> None:
        self.demand = demand
        properties, group = hardware.pool_properties, demand.group
        self.matching = [
            at for at, has in enumerate(properties) if any(has.items() >= dict(spec).items() for spec in demand.specs)
        ]
        hidden = (VDPA,) if demand.wants_physical_functions else (VDPA, PF.lower())
        self.allowed = {
            at
            for at in self.matching
            if properties[at]["dev_type"] not in hidden
            and not ("remote_managed" in properties[at] and as_boolean(properties[at]["remote_managed"]))
        }
        self.bookable = [
            at
            for at, pool in enumerate(hardware.pools_in_order if group else ())
            if group and pool.resource_class == group.resource_class and pool.traits >= group.traits
        ]
        self.usable = self.allowed.intersection(self.bookable) if group else self.allowed


class Stock:
    """The pools, as they empty."""

    def __init__(self, hardware: Hardware, demands: Sequence[Demand], effort: Effort, *, isolates: bool) -> None:
        self.pools, self.claimants = hardware.pools_in_order, [Claimant(demand, hardware) for demand in demands]
        self._hardware, self._effort, self.isolates = hardware, effort, isolates
        self._free = [pool.free for pool in self.pools]
        self._unbooked = [
            pool.free if pool.free_in_placement is None else pool.free_in_placement for pool in self.pools
        ]

    def ranks(self) -> dict[int | None, int]:
        """A guest that wants devices goes first to the cell with the most, of any kind, and others keep away."""
        ranks: dict[int | None, int] = {}
        for pool, free in zip(self.pools, self._free):
            ranks[pool.numa_node] = ranks.get(pool.numa_node, 0) + (-free if self.claimants else free)
        return ranks

    def available(self, claimant: Claimant, cells: Collection[int] = ()) -> int:
        """To this demand alone."""
        pools = [at for at in self._near(claimant, self._free, cells) if at in claimant.usable]
        if not claimant.demand.group:
            return sum(self._free[at] for at in pools)
        return sum(min(self._free[at], self._unbooked[at], 1 if self.isolates else self._free[at]) for at in pools)

    def room(self) -> int | None:
        """For a guest with no NUMA layout. None unless a division tells."""
        claimant, *others = self.claimants
        if others or self.isolates or not claimant.demand.devices:
            return None
        if any(at not in claimant.allowed or self._unbooked[at] != self._free[at] for at in claimant.bookable):
            return None
        return self.available(claimant) // claimant.demand.devices

    def is_out_of_reach(self, cells: Collection[int]) -> bool:
        """Whether some demand is sure to fail on each part of these cells."""
        nodes = {"required": cells, "legacy": {*cells, None}, "socket": {*cells, *self._of_same_socket(cells)}}
        return any(
            sum(self._free[at] for at in one.usable if self.pools[at].numa_node in nodes[policy]) < one.demand.devices
            for one in self.claimants
            if (policy := one.demand.numa_policy) in nodes
        )

    def bookings(self) -> Iterator[Booking]:
        """Those that PciPassthroughFilter passes."""
        if all(sum(self._free[at] for at in one.usable) >= one.demand.devices for one in self.claimants):
            yield from (booking for booking in self._candidates((), self._unbooked) if self.supports(booking, ()))

    def supports(self, booking: Booking, cells: Collection[int]) -> bool:
        return self._left_after(booking, cells, is_claim=False) is not None

    def claim(self, booking: Booking, cells: Collection[int]) -> bool:
        free = self._left_after(booking, cells, is_claim=True)
        if free is not None:
            self._free = free
            for at, count in (pair for shares in booking if shares for pair in shares.items()):
                self._unbooked[at] -= count
        return free is not None

    def _left_after(self, booking: Booking, cells: Collection[int], *, is_claim: bool) -> list[int] | None:
        free = self._free[:]
        for claimant, shares in zip(self.claimants, booking):
            self._effort.spend(2 + len(claimant.matching) // 2)
            pools = [at for at in self._near(claimant, free, cells) if at in claimant.allowed]
            if shares:  # Nova then counts all that these pools have, and not only what was booked of them
                pools = [at for at in pools if 0 < shares.get(at, 0) <= free[at]]
            wanted = claimant.demand.devices
            if not pools or sum(free[at] for at in pools) < wanted:
                return None
            for at in pools:
                taken = shares[at] if shares else min(wanted, free[at])
                free[at], wanted = free[at] - taken, wanted - taken
                for other in self._kin(at) if is_claim and taken else ():  # the filters do not look at this
                    free[other] = 0
        return free

    def _kin(self, at: int) -> list[int]:
        """The virtual functions of a physical function, or the other way round."""
        pool = self.pools[at]
        if pool.device_type == PLAIN:
            return []
        return [
            position
            for position, other in enumerate(self.pools)
            if other.address == pool.address and (other.device_type == PF) != (pool.device_type == PF)
        ]

    def _near(self, claimant: Claimant, free: Sequence[int], cells: Collection[int]) -> list[int]:
        """Nova widens its search only while too few devices match, and counts some that it will not hand out."""
        pools = [at for at in claimant.matching if free[at]]
        if not cells:
            return pools
        policy, wanted = claimant.demand.numa_policy, claimant.demand.devices

        def on(nodes: Collection[int | None]) -> list[int]:
            return [at for at in pools if self.pools[at].numa_node in nodes]

        near = on(cells)
        if policy == "required" or sum(free[at] for at in near) >= wanted:
            return near
        if policy == "socket":
            return on(self._of_same_socket(cells))
        nodes = {*cells, None}
        near = on(nodes)
        if policy == "legacy" or sum(free[at] for at in near) >= wanted:
            return near
        return near + [at for at in pools if self.pools[at].numa_node not in nodes]

    def _of_same_socket(self, cells: Collection[int]) -> list[int]:
        every = self._hardware.cells
        sockets = {cell.socket for cell in every if cell.id in cells}
        is_known = all(cell.socket is not None for cell in every)
        return [cell.id for cell in every if is_known and cell.socket in sockets]

    def _candidates(self, start: Booking, unbooked: Sequence[int]) -> Iterator[Booking]:
        """Placement's own order is arbitrary. Here the first pools come first."""
        if len(start) == len(self.claimants):
            yield start
            return
        claimant = self.claimants[len(start)]
        if not claimant.demand.group:
            yield from self._candidates((*start, None), unbooked)
            return
        booked = [shares for shares in start if shares]
        rooms = {at: unbooked[at] for at in claimant.bookable if unbooked[at] > 0}
        if self.isolates:
            rooms = {at: 1 for at in rooms if not any(at in shares for shares in booked)}
        kinds = [(self._kind(at), *(shares.get(at) for shares in booked)) for at in rooms]
        for counts in _spreads(claimant.demand.devices, list(rooms.values()), kinds, self._effort):
            shares = Counter({at: count for at, count in zip(rooms, counts) if count})
            yield from self._candidates((*start, shares), [has - shares[at] for at, has in enumerate(unbooked)])

    def _kind(self, at: int) -> tuple[object, ...]:
        """Pools of one kind can stand in for each other."""
        return self.pools[at][1:], self._free[at], self._unbooked[at]


def _spreads(count: int, rooms: Sequence[int], kinds: Sequence[object], effort: Effort) -> Iterator[tuple[int, ...]]:
    """The ways to take `count` from the rooms, but for those that only swap two of a kind. Zeros at the end are cut."""
    latest: dict[object, int] = {}
    twins, further = [], [sum(rooms)]
    for position, kind in enumerate(kinds):
        twins.append(latest.get(kind))
        latest[kind] = position
        further.append(further[-1] - rooms[position])
    waiting: list[tuple[tuple[int, ...], int]] = [((), count)] if count <= further[0] else []
    while waiting:
        taken, left = waiting.pop()
        if not left:
            yield taken
            continue
        position = len(taken)
        twin = twins[position]
        most = min(left, rooms[position], left if twin is None else taken[twin])
        choices = range(max(0, left - further[position + 1]), most + 1)
        effort.spend(1 + len(choices) + position // 16)
        waiting += [((*taken, choice), left - choice) for choice in choices]
