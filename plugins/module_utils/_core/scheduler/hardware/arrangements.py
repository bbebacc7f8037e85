"""The ways to put a guest's nodes on a host's cells, in the order in which Nova finds them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import comb

from .cells import Load, Rules, Seat
from .outcome import Effort

Arrangement = dict[int, Seat]  # by the cell's id
_SHORT_SEARCH = 16  # tries, after which it pays to look whether any more can succeed


def in_order(loads: Sequence[Load], rules: Rules, devices: Mapping[int | None, int], *, packs: bool) -> Sequence[Load]:
    """`devices` ranks the cells before all else. The others are ranked by their CPUs, and then by their memory."""
    if len(loads) == rules.layout.node_count:
        return loads
    sign, is_shared = 1 if packs else -1, rules.layout.cpu_policy == "shared"

    def rank(load: Load) -> tuple[int, int, int]:
        return devices.get(load.cell.id, 0), sign * (-load.used_vcpus if is_shared else load.cpus), sign * load.free_mb

    return sorted(loads, key=rank)


def usable_cells(loads: Sequence[Load], rules: Rules) -> list[int]:
    """No arrangement has any other."""
    nodes = set(rules.layout.nodes)
    if isinstance(rules.layout.page_size, str) and len({load.cell.smallest_pages.size_kb for load in loads}) > 1:
        return [load.cell.id for load in loads]  # a size that is small on one cell may be large on the next
    return [load.cell.id for load in loads if any(not rules.miss(load, node) for node in nodes)]


def arrangements(loads: Sequence[Load], rules: Rules, effort: Effort) -> Iterator[Arrangement]:
    """The first for each set of cells.

    Nova remembers each verdict under the cell and the node's number, and overwrites that number with the cell's when
    the node fits. So one node can get the verdict of another, and the same tries are needed to get the same answer.
    """
    seats = [Seat(node, number, rules.layout.page_size) for number, node in enumerate(rules.layout.nodes)]
    verdicts: dict[tuple[int, int], bool] = {}
    picks, tries, possible = list(range(len(seats))), 0, None
    found: set[frozenset[int]] = set()
    while len(found) != possible:
        before = len(verdicts), seats[:]
        seated = _try([loads[pick] for pick in picks], seats, verdicts, rules)
        if seated == len(seats) and (cells := frozenset(seat.cell for seat in seats)) not in found:
            found.add(cells)
            yield {seat.cell: seat for seat in seats}
        effort.spend(len(seats) + len(loads) // 4)
        tries += 1
        if tries == _SHORT_SEARCH:
            possible = comb(len(usable_cells(loads, rules)), len(seats))
        # A try that left no trace would go the same way for every order that starts alike.
        kept = seated if before == (len(verdicts), seats) else len(seats)
        if not _advance(picks, min(kept, len(seats) - 1), len(loads)):
            return


def _try(loads: Sequence[Load], seats: list[Seat], verdicts: dict[tuple[int, int], bool], rules: Rules) -> int:
    """How many nodes were seated."""
    for position, load in enumerate(loads):
        seat, cell = seats[position], load.cell.id
        pair = cell, seat.cell
        if pair not in verdicts:
            seat, miss = rules.attempt(load, seat)
            seats[position], verdicts[pair] = seat, miss is None
        if not verdicts[pair]:
            return position
        if seat.cell != cell:
            seats[position] = Seat(seat.node, cell, seat.page_size, seat.pinning)
    return len(seats)


def _advance(picks: list[int], last: int, size: int) -> bool:
    """To the next permutation that differs at the position `last` or before it. False if there is none."""
    used = set(picks[: last + 1])
    for position in range(last, -1, -1):
        used.remove(picks[position])
        for pick in range(picks[position] + 1, size):
            if pick not in used:
                rest = [other for other in range(size) if other not in used and other != pick]
                picks[position:] = [pick, *rest[: len(picks) - position - 1]]
                return True
    return False
