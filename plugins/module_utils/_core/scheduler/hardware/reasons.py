"""Why a host refuses, in the operator's words."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from ...flavors.api import Layout
from .cells import Load, Miss, Rules
from .devices import Stock
from .outcome import Cause, Refusal, share_lacking

_COUNTED = {
    Cause.PINNED_CPUS: ("free pinned CPU", ""),
    Cause.SHARED_CPUS: ("shared CPU", ""),
    Cause.WHOLE_CORES: ("whole core", " free"),
    Cause.SIBLINGS: ("free CPU", " that the thread policy require can pair with a sibling"),
    Cause.CPU_RATIO: ("vCPU", " left under cpu_allocation_ratio"),
}
_FIXED = {
    Cause.NO_THREADS: "has no sibling threads, which the thread policy require needs",
    Cause.HAS_THREADS: "has sibling threads, and with cpu_dedicated_set the thread policy isolate needs a host without",
}


def too_few_cells(cells: int, layout: Layout) -> Refusal:
    has = f"has {_counted(cells, 'NUMA cell')}" if cells else "reports no NUMA cells"
    reason = f"the host {has}, and {_needed(layout.node_count)}"
    return Refusal(Cause.TOO_FEW_CELLS, reason, share_lacking(cells, layout.node_count))


def no_threads() -> Refusal:
    return Refusal(Cause.NO_THREADS, f"the host {_FIXED[Cause.NO_THREADS]}")


def no_arrangement(loads: Sequence[Load], rules: Rules) -> Refusal:
    """Seats as many nodes as can be, and tells of the nearest miss among the nodes and cells that are left."""
    nodes = rules.layout.nodes
    by_node = {node: [rules.miss(load, node) for load in loads] for node in set(nodes)}
    misses = [by_node[node] for node in nodes]
    holders: dict[int, int] = {}
    unseated = [position for position in range(len(nodes)) if not _seat(position, misses, holders, set())]
    if not unseated:
        return _passed_over([loads[at].cell.id for at in holders], rules.layout)
    shortfall, position, at, miss = min(
        (share_lacking(miss.has, miss.needs), position, at, miss)
        for position in unseated
        for at, miss in enumerate(misses[position])
        if miss and at not in holders
    )
    reason = f"cell {loads[at].cell.id} {_lack(miss, rules.layout)}"
    if len(nodes) > 1:
        reason += f" (for node {position} of the guest's {len(nodes)})"
    return Refusal(miss.cause, reason, (shortfall + len(unseated) - 1) / len(nodes))


def too_few_devices(stock: Stock) -> Refusal:
    for claimant in stock.claimants:
        alias, needs, has = claimant.demand.alias, claimant.demand.devices or 1, stock.available(claimant)
        if not claimant.usable:
            return Refusal(Cause.NO_DEVICE, f"the host offers no device for the PCI alias {alias}")
        if has < needs:
            apart = " on separate providers, as group_policy=isolate asks" if stock.isolates else ""
            reason = f"the host has {_counted(has, 'free device')} for the PCI alias {alias}{apart}"
            return Refusal(Cause.DEVICES, f"{reason}, and {_needed(needs)}", share_lacking(has, needs))
    reason = f"the host has too few free devices for the PCI aliases {_aliases(stock)} together"
    return Refusal(Cause.DEVICES, reason, _one_short(stock))


def no_affinity(stock: Stock, tried: Iterable[Collection[int]]) -> Refusal:
    return min((_no_affinity(stock, cells) for cells in tried), key=lambda refusal: refusal.shortfall)


def refused_order(loads: Sequence[Load], rules: Rules) -> Refusal:
    reason = no_arrangement(loads, rules).reason
    return Refusal(
        Cause.ORDER_CLAIM, f"the scheduler passes the host, which tries its cells in another order: {reason}", 0.0
    )


def refused_pinning(cell: int, *, is_stale: bool) -> Refusal:
    cause = (
        f"Nova pins a node on cell {cell} to another cell's CPUs, left from an earlier try"
        if is_stale
        else f"Nova isolates the emulator threads on a core of cell {cell} that is partly pinned"
    )
    return Refusal(Cause.PINNING_CLAIM, f"the scheduler passes the host, but {cause}, and the host refuses that", 0.0)


def refused_devices(stock: Stock) -> Refusal:
    reason = f"the PCI aliases {_aliases(stock)} would take a physical function and its own virtual functions"
    return Refusal(Cause.DEVICE_CLAIM, f"the scheduler passes the host, but {reason}", _one_short(stock))


def undecided() -> Refusal:
    return Refusal(Cause.UNDECIDED, "there are too many ways to place the guest, and none of those tried fits")


def _seat(node: int, misses: Sequence[Sequence[Miss | None]], holders: dict[int, int], seen: set[int]) -> bool:
    """Moves other nodes aside if it must."""
    fitting = [at for at, miss in enumerate(misses[node]) if not miss]
    for at in sorted(fitting, key=holders.__contains__):
        if at not in seen:
            seen.add(at)
            if at not in holders or _seat(holders[at], misses, holders, seen):
                holders[at] = node
                return True
    return False


def _lack(miss: Miss, layout: Layout) -> str:
    cause, has, needs, size = miss.cause, max(miss.has, 0), miss.needs, miss.page_size
    if cause in _COUNTED:
        noun, rest = _COUNTED[cause]
        return f"has {_counted(has, noun)}{rest}, and {_needed(needs)}"
    if cause is Cause.PAGES:
        return f"has {_counted(has, 'free page')} of {_size(size)}, and {_needed(needs)}"
    if cause is Cause.PAGE_SIZE:
        if isinstance(layout.page_size, int):
            return f"has no pages of {_size(size)}"
        return f"has no {layout.page_size or 'small'} pages that add up to {needs} MiB".replace("no any", "no")
    if cause is Cause.MEMORY:
        state = "" if layout.cpu_policy == "shared" else " free"
        return f"has {has} MiB{state}{' in small pages' if size else ''}, and {needs} MiB are needed"
    if cause is Cause.RAM_RATIO:
        return f"has {has} MiB left under ram_allocation_ratio, and {needs} MiB are needed"
    if cause is Cause.BARE_NODE:
        wish = "the thread policy isolate" if layout.thread_policy == "isolate" else "an isolated emulator thread"
        return f"cannot take a node that has no pinned vCPU, which {wish} needs"
    return _FIXED[cause]


def _passed_over(cells: Collection[int], layout: Layout) -> Refusal:
    causes = ["it confuses guest nodes that differ from each other"] if len(set(layout.nodes)) > 1 else []
    if layout.page_size in ("large", "any") or not causes:
        causes.append(f"with the page size {layout.page_size} it keeps to the size of the first cell that it tries")
    return Refusal(Cause.PASSED_OVER, f"{_have_room(cells)}, but Nova misses it: {', or '.join(causes)}", 0.0)


def _no_affinity(stock: Stock, cells: Collection[int]) -> Refusal:
    for claimant in stock.claimants:
        demand, has = claimant.demand, stock.available(claimant, cells)
        if has < (needs := demand.devices or 1):
            reason = f"the NUMA policy {demand.numa_policy} allows {_counted(has, 'free device')} there"
            reason = f"{_have_room(cells)}, but for the PCI alias {demand.alias} {reason}, and {_needed(needs)}"
            return Refusal(Cause.AFFINITY, reason, share_lacking(has, needs))
    reason = f"{_have_room(cells)}, but too few free devices are near for the PCI aliases {_aliases(stock)} together"
    return Refusal(Cause.AFFINITY, reason, _one_short(stock))


def _have_room(cells: Collection[int]) -> str:
    names = _listed([str(cell) for cell in sorted(cells)])
    return f"cell {names} has room" if len(cells) == 1 else f"cells {names} have room"


def _aliases(stock: Stock) -> str:
    return _listed([f"{one.demand.alias}:{one.demand.devices}" for one in stock.claimants])


def _one_short(stock: Stock) -> float:
    return 1 / (sum(one.demand.devices for one in stock.claimants) or 1)


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _needed(number: int) -> str:
    return f"{number} {'is' if number == 1 else 'are'} needed"


def _size(size_kb: int | str | None) -> str:
    for unit, factor in (("GiB", 2**20), ("MiB", 2**10)):
        if isinstance(size_kb, int) and not size_kb % factor:
            return f"{size_kb // factor} {unit}"
    return f"{size_kb} KiB"
