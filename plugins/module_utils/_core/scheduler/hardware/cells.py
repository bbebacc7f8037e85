"""One guest node on one host cell: whether it fits, how often, and what it takes."""

from __future__ import annotations

from typing import NamedTuple

from ...flavors.api import Layout, Node
from ...releases import Release, Span
from .model import Cell
from .outcome import Cause

ENDLESS = 2**63
# A pinned guest with no page size needs free small pages. Before that, any free memory of the cell would do.
_PINS_SMALL_PAGES = Span(Release.DALMATIAN)


class Miss(NamedTuple):
    cause: Cause
    has: int
    needs: int
    page_size: int | str | None = None


class Pinning(NamedTuple):
    """Which thread of a core is taken changes nothing, so only the numbers are kept."""

    cell: int
    cpus: int
    threads_left: tuple[int, ...] | None  # None if the host will refuse it


class Seat(NamedTuple):
    """What Nova has noted on a guest node. It keeps these notes from one cell that it tries to the next."""

    node: Node
    cell: int
    page_size: int | str | None
    pinning: Pinning | None = None


class Load:
    """A cell, as it fills up."""

    __slots__ = ("cell", "cpus", "memory_left", "pages", "threads", "used_mb", "used_vcpus", "vcpus_left")

    def __init__(self, cell: Cell, ratios: tuple[float, float] | None) -> None:
        self.cell = cell
        self.pages, self.threads, self.cpus = cell.free_pages, cell.free_threads, cell.free_cpus
        self.used_vcpus, self.used_mb = cell.used_vcpus, cell.used_memory_mb
        self.vcpus_left = int(len(cell.shared_cpus) * ratios[0]) - self.used_vcpus if ratios else ENDLESS
        self.memory_left = int(cell.memory_mb * ratios[1]) - self.used_mb if ratios else ENDLESS

    @property
    def free_mb(self) -> int:
        return self.cell.memory_mb - self.used_mb

    def take(self, seat: Seat) -> None:
        node, size = seat.node, seat.page_size or self.cell.smallest_pages.size_kb
        if isinstance(size, int) and size in self.pages:
            self.pages = {**self.pages, size: self.pages[size] - node.memory_mb * 1024 // size}
        self.used_mb += node.memory_mb
        self.memory_left -= node.memory_mb
        self.used_vcpus += node.shared_cpus
        self.vcpus_left -= node.shared_cpus
        if seat.pinning and seat.pinning.cpus:
            self.cpus -= seat.pinning.cpus
            self.threads = seat.pinning.threads_left or ()


class Rules:
    def __init__(self, layout: Layout, release: Release) -> None:
        self.layout = layout
        self._pins, self._shares = layout.cpu_policy != "shared", layout.cpu_policy != "dedicated"
        self._needs_free_pages = self._pins and release in _PINS_SMALL_PAGES
        self._needs_free_memory = self._pins and not self._needs_free_pages

    def attempt(self, load: Load, seat: Seat) -> tuple[Seat, Miss | None]:
        """The seat with Nova's new notes, which a miss leaves too."""
        node = seat.node
        if seat.page_size:
            size = _page_size(load, node.memory_mb * 1024, seat.page_size)
            if isinstance(size, Miss):
                return seat, size
            seat = Seat(node, seat.cell, size, seat.pinning)
        elif miss := self._small_pages(load, node.memory_mb):
            return seat, miss
        if miss := self._counts(load, node):
            return seat, miss
        if self._pins:
            pinning = _PINNERS[self.layout.thread_policy](load, node)
            if isinstance(pinning, Miss):
                return seat, pinning
            seat = Seat(node, load.cell.id, seat.page_size, pinning)
        if self._shares and node.shared_cpus > load.vcpus_left:
            return seat, Miss(Cause.CPU_RATIO, load.vcpus_left, node.shared_cpus)
        if self._shares and node.memory_mb > load.memory_left:
            return seat, Miss(Cause.RAM_RATIO, load.memory_left, node.memory_mb)
        return seat, None

    def miss(self, load: Load, node: Node) -> Miss | None:
        return self.attempt(load, Seat(node, load.cell.id, self.layout.page_size))[1]

    def room(self, load: Load, node: Node, page_size: int | None) -> int:
        """How often the node fits, if it has memory, one page size to choose from, and the thread policy prefer."""
        if self.attempt(load, Seat(node, load.cell.id, page_size))[1]:
            return 0
        rooms = [ENDLESS]
        if page_size or self._needs_free_pages:
            size = page_size or load.cell.smallest_pages.size_kb
            rooms.append(load.pages[size] * size // (node.memory_mb * 1024))
        if self._needs_free_memory:
            rooms.append(load.free_mb // node.memory_mb)
        if node.pinned_cpus:
            rooms.append(load.cpus // (node.pinned_cpus + node.emulator_cpus))
        if self._shares:
            rooms.append(load.memory_left // node.memory_mb)
        if node.shared_cpus:
            rooms.append(load.vcpus_left // node.shared_cpus)
        return min(rooms)

    def _small_pages(self, load: Load, memory_mb: int) -> Miss | None:
        size, total, _, _ = load.cell.smallest_pages
        has = (load.pages.get(size, 0) if self._needs_free_pages else total) * size
        if memory_mb * 1024 > has or not load.pages:
            return Miss(Cause.MEMORY, has // 1024, memory_mb, "small")
        return Miss(Cause.PAGE_SIZE, 0, memory_mb, size) if memory_mb * 1024 % size else None

    def _counts(self, load: Load, node: Node) -> Miss | None:
        if node.pinned_cpus + node.emulator_cpus > load.cpus:
            return Miss(Cause.PINNED_CPUS, load.cpus, node.pinned_cpus + node.emulator_cpus)
        if node.shared_cpus > len(load.cell.shared_cpus):
            return Miss(Cause.SHARED_CPUS, len(load.cell.shared_cpus), node.shared_cpus)
        if self._needs_free_memory and node.memory_mb > load.free_mb:
            return Miss(Cause.MEMORY, load.free_mb, node.memory_mb)
        return None


def page_sizes(cell: Cell, wanted: int | str) -> list[int]:
    """Those that the wish allows, from the largest down."""
    sizes = list(cell.free_pages)
    if isinstance(wanted, int):
        return [wanted] if wanted in sizes else []
    return sizes[-1:] if wanted == "small" else sizes[:-1] if wanted == "large" else sizes


def _page_size(load: Load, memory_kb: int, wanted: int | str) -> int | Miss:
    sizes = [size for size in page_sizes(load.cell, wanted) if not memory_kb % size]
    for size in sizes:
        if memory_kb <= load.pages[size] * size:
            return size
    stocked = [one.size_kb for one in load.cell.pages if one.total and one.size_kb in sizes]
    if not stocked:
        return Miss(Cause.PAGE_SIZE, 0, memory_kb // 1024, wanted)
    nearest = max(stocked, key=lambda size: load.pages[size] * size)
    return Miss(Cause.PAGES, load.pages[nearest], memory_kb // nearest, nearest)


def _anywhere(load: Load, node: Node) -> Pinning | Miss:
    if node.emulator_cpus and not node.pinned_cpus:
        return Miss(Cause.BARE_NODE, 0, 1)
    return Pinning(load.cell.id, node.pinned_cpus + node.emulator_cpus, load.threads)


def _on_siblings(load: Load, node: Node) -> Pinning | Miss:
    """Nova takes the same number of threads from each core: the highest that gives enough, and at least two."""
    if load.cell.threads_per_core < 2:
        return Miss(Cause.NO_THREADS, 0, 1)
    if node.emulator_cpus and not node.pinned_cpus:
        return Miss(Cause.BARE_NODE, 0, 1)
    best = 0
    for each in range(max(load.threads), 1, -1):
        cores = [core for core, free in enumerate(load.threads) if free >= each]
        best = max(best, each * len(cores))
        if best >= node.pinned_cpus:
            left, wanted = list(load.threads), node.pinned_cpus
            for core in cores:
                left[core], wanted = left[core] - min(each, wanted), max(wanted - each, 0)
            if node.emulator_cpus:
                left[next(core for core, free in enumerate(left) if free)] -= 1
            return Pinning(load.cell.id, node.pinned_cpus + node.emulator_cpus, tuple(left))
    return Miss(Cause.SIBLINGS, best, node.pinned_cpus or 2)


def _on_whole_cores(load: Load, node: Node) -> Pinning | Miss:
    cell, needs = load.cell, node.pinned_cpus + node.emulator_cpus
    if cell.threads_per_core > 1 and cell.dedicated_cpus != cell.shared_cpus:
        return Miss(Cause.HAS_THREADS, 0, 1)
    if not node.pinned_cpus:
        return Miss(Cause.BARE_NODE, 0, 0)
    whole = [core for core, free in enumerate(load.threads) if free == cell.threads_per_core]
    taken = whole[: node.pinned_cpus]
    if node.emulator_cpus:  # Nova takes any core with a free thread for it, and the host then wants all of that core
        taken += [core for core, free in enumerate(load.threads) if free and core not in taken][:1]
    if len(whole) < node.pinned_cpus or len(taken) < needs:
        return Miss(Cause.WHOLE_CORES, len(whole), needs)
    left = list(load.threads)
    for core in taken:
        left[core] = 0
    cpus = sum(len(cell.cores[core]) for core in taken)
    return Pinning(cell.id, cpus, tuple(left) if cpus == load.cpus - sum(left) else None)


_PINNERS = {"prefer": _anywhere, "require": _on_siblings, "isolate": _on_whole_cores}
