"""Place servers of one request on one host, one after the other, until the next is refused."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from itertools import tee

from ...releases import Release, Span
from . import reasons
from .arrangements import Arrangement, arrangements, in_order, usable_cells
from .cells import ENDLESS, Load, Rules, page_sizes
from .devices import Booking, Stock
from .model import CPU_RATIO, RAM_RATIO, Hardware
from .outcome import Effort, ExhaustedError, Fit, Refusal
from .request import HardwareRequest

# Like the filter, the host's claim keeps a guest that wants no device away from the cells that have some.
_CLAIM_SPARES_DEVICES = Span(Release.HIBISCUS)

_UNREAD_DEVICES = "The host's PCI devices were not read."
_NO_CELLS = "The host reports no NUMA cells, so only its driver decides on the guest's NUMA layout."
_BLIND_BOOKING = "Without NUMATopologyFilter, the scheduler may book PCI devices that are far from the guest's cells."
_MISPLACED = "Nova confuses the guest's nodes, and puts one on a cell without room or on another cell's CPUs."
_CUT_SHORT = "The count of servers was cut short, so more may fit."
_UNDECIDED = "The search of the host's cells and devices was cut short, so Nova may yet find a place."


def judge(request: HardwareRequest, hardware: Hardware, most: int = ENDLESS, *, numa_filter: bool = True) -> Fit:
    """Counts up to `most` servers, which is at least 1. A request that needs no hardware gets `most`.

    A host's claim repeats both filters, so it refuses the same without them. But only NUMATopologyFilter hands it the
    allocation ratios, and rules out a host that has no cells.
    """
    unchecked: tuple[str, ...] = ()
    if request.demands and hardware.pci_pools is None:
        request, unchecked = request._replace(demands=()), (_UNREAD_DEVICES,)
    if request.layout and not hardware.cells and not numa_filter:
        request, unchecked = request._replace(layout=None), (*unchecked, _NO_CELLS)
    if request.layout and request.device_groups and not numa_filter:
        unchecked += (_BLIND_BOOKING,)
    if not request.needs_hardware:
        return Fit(most, None, unchecked)
    capacity, refusal, doubts = _Host(request, hardware, numa_filter=numa_filter).fill(most)
    return Fit(capacity, refusal, doubts if refusal else unchecked + doubts)


class _Host:
    def __init__(self, request: HardwareRequest, hardware: Hardware, *, numa_filter: bool) -> None:
        ratios = hardware.cpu_allocation_ratio or CPU_RATIO, hardware.ram_allocation_ratio or RAM_RATIO
        self._hardware, self._effort, self._is_filtered = hardware, Effort(), numa_filter
        self._rules = Rules(request.layout, request.release) if request.layout else None
        self._loads = [Load(cell, ratios if numa_filter else None) for cell in hardware.cells] if self._rules else []
        self._stock = Stock(hardware, request.demands, self._effort, isolates=request.isolates_groups)
        self._is_uneven = bool(request.layout and len(set(request.layout.nodes)) > 1)
        self._has_misplaced = False
        self._claim_ranks_anew = bool(
            hardware.pci_pools and not request.demands and request.release not in _CLAIM_SPARES_DEVICES
        )

    def fill(self, most: int) -> Fit:
        refusal = self._unsuited()
        if refusal:
            return Fit(0, self._lack_of_devices() or refusal)
        room = self._room(most)
        if room:
            return Fit(min(room, most))
        if room == 0:
            rules = self._rules
            return Fit(0, reasons.no_arrangement(self._loads, rules) if rules else reasons.too_few_devices(self._stock))
        fit = self._one_by_one(most)
        return fit._replace(unchecked=(*fit.unchecked, _MISPLACED)) if self._has_misplaced and fit.fits else fit

    def _lack_of_devices(self) -> Refusal | None:
        """It is the earlier step of the funnel."""
        with suppress(ExhaustedError):
            if self._stock.claimants and next(self._stock.bookings(), None) is None:
                return reasons.too_few_devices(self._stock)
        return None

    def _unsuited(self) -> Refusal | None:
        if not self._rules:
            return None
        layout, cells = self._rules.layout, self._hardware.cells
        if len(cells) < layout.node_count:
            return reasons.too_few_cells(len(cells), layout)
        if layout.needs_threads and self._is_filtered and all(cell.threads_per_core < 2 for cell in cells):
            return reasons.no_threads()
        return None

    def _room(self, most: int) -> int | None:
        """The capacity by division, or None where it depends on the order of the choices."""
        if not self._rules:
            return self._stock.room()
        layout = self._rules.layout
        node = layout.nodes[0]
        is_plain = layout.thread_policy == "prefer" and node.memory_mb > 0 and not self._is_uneven
        sizes = self._page_sizes(layout.page_size)
        if self._stock.claimants or not is_plain or len(sizes) != 1:
            return None
        rooms = [room for load in self._loads if (room := self._rules.room(load, node, sizes[0]))]
        if layout.node_count == 1:
            return sum(rooms)
        if len(rooms) <= layout.node_count:
            return min(rooms) if len(rooms) == layout.node_count else 0
        return most if min(rooms) >= most else None

    def _page_sizes(self, wanted: int | str | None) -> list[int | None]:
        """Those that Nova could choose. None at all if the cells disagree on what is small."""
        if not isinstance(wanted, str):
            return [wanted]
        cells = self._hardware.cells
        if len({cell.smallest_pages.size_kb for cell in cells}) > 1:
            return []
        return list({size for cell in cells for size in page_sizes(cell, wanted) if cell.free_pages[size] > 0})

    def _one_by_one(self, most: int) -> Fit:
        placed = 0
        try:
            while placed < most:
                self._effort.spend(4 + len(self._loads))
                tried: list[Arrangement] = []
                choice = self._choose(tried)
                if not choice:
                    return Fit(placed, None if placed else self._refusal(tried))
                if refusal := self._claim(*choice):
                    return Fit(placed, None if placed else refusal)
                placed += 1
        except ExhaustedError:
            return Fit(placed, None, (_CUT_SHORT,)) if placed else Fit(0, reasons.undecided(), (_UNDECIDED,))
        return Fit(placed)

    def _choose(self, tried: list[Arrangement]) -> tuple[Booking, Arrangement] | None:
        """The first choice that both filters pass. `tried` gets the arrangements that had no devices near."""
        stock, rules = self._stock, self._rules
        if not rules:
            return next(((booking, {}) for booking in stock.bookings()), None)
        ranks = stock.ranks() if self._is_filtered or not self._claim_ranks_anew else {}
        loads = in_order(self._loads, rules, ranks, packs=self._hardware.packs_cells)
        if not stock.claimants:
            return next((((), one) for one in arrangements(loads, rules, self._effort)), None)
        (every,) = tee(arrangements(loads, rules, self._effort), 1)
        for attempt, booking in enumerate(stock.bookings()):
            for arrangement in copy(every):
                if stock.supports(booking, arrangement):
                    return booking, arrangement
                tried += [] if attempt else [arrangement]
                if len(tried) == 1 and not attempt and stock.is_out_of_reach(usable_cells(loads, rules)):
                    return None
            if not tried:
                return None
        return None

    def _refusal(self, tried: list[Arrangement]) -> Refusal:
        if tried:
            return reasons.no_affinity(self._stock, tried)
        if self._rules and next(self._stock.bookings(), None) is not None:
            return reasons.no_arrangement(self._loads, self._rules)
        return reasons.too_few_devices(self._stock)

    def _claim(self, booking: Booking, arrangement: Arrangement) -> Refusal | None:
        if self._rules and self._claim_ranks_anew:
            loads = in_order(self._loads, self._rules, {}, packs=self._hardware.packs_cells)
            arrangement = next(arrangements(loads, self._rules, self._effort), {})
            if not arrangement:
                return reasons.refused_order(loads, self._rules)
        if booking and not self._stock.claim(booking, arrangement):
            return reasons.refused_devices(self._stock)
        return self._seat(arrangement)

    def _seat(self, arrangement: Arrangement) -> Refusal | None:
        rules = self._rules
        for load in self._loads:
            seat = arrangement.get(load.cell.id)
            if not (seat and rules):
                continue
            pinning = seat.pinning if seat.pinning and seat.pinning.cpus else None
            if pinning and pinning.cell != seat.cell and rules.layout.thread_policy == "isolate":
                # The host books whole cores of this cell, finds none among those CPUs, and books nothing.
                seat, self._has_misplaced = seat._replace(pinning=None), True
            elif pinning and (pinning.cell != seat.cell or pinning.threads_left is None):
                return reasons.refused_pinning(seat.cell, is_stale=pinning.cell != seat.cell)
            if self._is_uneven and rules.miss(load, seat.node):
                self._has_misplaced = True
            load.take(seat)
        return None
