"""A host's hardware from plain data: what compute_host_info returned, or what an operator wrote."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from ...cpu_sets import CpuSet
from ...errors import InputError
from ...spelling import closest, did_you_mean
from ...values import as_boolean, as_integer, as_text, shown, words_in
from .model import DEVICE_TYPES, MOST_CELLS, PLAIN, Cell, Hardware, Pages, Pool

_HIGHEST = 2**16 - 1  # of CPU numbers and of devices. Linux runs at most 8192 CPUs
_MOST = 2**48
_CELL_FIELDS = tuple(Cell(0).as_dict())
_POOL_FIELDS = tuple(Pool("", "", "").as_dict())


class _Entry:
    """One mapping. Its first fault is raised, with the place where it stands."""

    def __init__(self, data: Any, place: str, fields: Sequence[str]) -> None:
        self.place = place
        if not isinstance(data, Mapping):
            raise InputError(f"{place} is {shown(data)}. Give a mapping with {', '.join(fields)}.")
        self.data = data
        for word in data:
            if word not in fields:
                fix = did_you_mean(closest(str(word), fields), f"The fields are {', '.join(fields)}.")
                self.refuse(f"{shown(word)} is not a field. {fix}")

    def refuse(self, text: str) -> NoReturn:
        raise InputError(f"{self.place}: {text}")

    def optional_number(self, field: str) -> int | None:
        return None if self.data.get(field) in (None, "") else self.number(field)

    def number(self, field: str, default: int | None = None, least: int = 0, most: int = _MOST) -> int:
        value = self.data.get(field)
        number = default if value is None else as_integer(value)
        if number is None or not least <= number <= most:
            stated = "missing" if value is None else shown(value)
            self.refuse(f"{field} is {stated}. Give a whole number from {least}{f' to {most}' * (most < _MOST)}.")
        return number

    def text(self, field: str) -> str:
        return as_text(self.data.get(field)) or self.refuse(f"{field} is {shown(self.data.get(field))}. Give text.")

    def items(self, field: str, what: str) -> Sequence[Any]:
        value = self.data.get(field)
        if value is not None and not isinstance(value, (list, tuple)):
            self.refuse(f"{field} is {shown(value)}. Give a list of {what}.")
        return value or ()

    def cpus(self, field: str, value: Any) -> frozenset[int]:
        parts = value if isinstance(value, (list, tuple)) else () if value is None else [value]
        if all(type(part) is int and 0 <= part <= _HIGHEST for part in parts):
            return frozenset(parts)
        texts = [as_text(part) for part in parts]
        cpus = None if None in texts else CpuSet.parse(",".join(filter(None, texts)))
        if cpus is None or cpus.highest > _HIGHEST:
            fix = f'Give CPU numbers from 0 to {_HIGHEST}, as a list or as text such as "0-3,8".'
            self.refuse(f"{field} holds what is no CPU number or range. {fix}")
        return frozenset(cpus)


def parse_hardware(data: Mapping[str, Any]) -> Hardware:
    """The reverse of Hardware.as_dict. Other keys are passed over, so a whole result of compute_host_info will do."""
    pools = data.get("pci_pools")
    if pools is not None and not isinstance(pools, (list, tuple)):
        raise InputError(f"pci_pools is {shown(pools)}. Give the list that compute_host_info returns.")
    return Hardware(
        parse_cells(data.get("cells")),
        None if pools is None else tuple(_pool(one, f"pci_pools, entry {at}") for at, one in enumerate(pools, 1)),
        parse_ratio("cpu_allocation_ratio", data.get("cpu_allocation_ratio")),
        parse_ratio("ram_allocation_ratio", data.get("ram_allocation_ratio")),
        _switch("packs_cells", data.get("packs_cells")),
    )


def parse_cells(data: Any) -> tuple[Cell, ...]:
    if not isinstance(data, (list, tuple)):
        stated = "missing" if data is None else shown(data)
        raise InputError(f"cells is {stated}. Give a list of the host's NUMA cells, as compute_host_info returns it.")
    if len(data) > MOST_CELLS:
        raise InputError(f"cells has {len(data)} entries. Give the cells of one host, at most {MOST_CELLS}.")
    cells: list[Cell] = []
    taken: set[int] = set()
    for position, given in enumerate(data, 1):
        entry = _Entry(given, f"cells, entry {position}", _CELL_FIELDS)
        cell = _cell(entry)
        if any(other.id == cell.id for other in cells):
            entry.refuse(f"an earlier cell has the id {cell.id} too. Give each its own.")
        cpus = cell.shared_cpus | cell.dedicated_cpus
        if cpus & taken:
            entry.refuse(f"CPU {min(cpus & taken)} is in an earlier cell too. Use the host's own CPU numbers.")
        taken |= cpus
        cells.append(cell)
    return tuple(cells)


def parse_ratio(name: str, value: Any) -> float | None:
    if value is None or value == "":
        return None
    try:
        ratio = float(as_text(value) or "")
    except ValueError:
        ratio = 0
    if not 0 < ratio <= _MOST:
        raise InputError(f"{name} is {shown(value)}. Give a number above 0, such as 1.5.", key=name)
    return ratio


def _switch(name: str, value: Any) -> bool:
    answer = as_boolean(value or False)
    if answer is None:
        raise InputError(f"{name} is {shown(value)}. Give true or false.", key=name)
    return answer


def _cell(entry: _Entry) -> Cell:
    number = entry.number("id")
    shared, dedicated, pinned = (
        entry.cpus(field, entry.data.get(field)) for field in ("shared_cpus", "dedicated_cpus", "pinned_cpus")
    )
    if entry.data.get("shared_cpus") is None and entry.data.get("dedicated_cpus") is None:
        entry.refuse("it has neither shared_cpus nor dedicated_cpus. Give one, if need be as an empty list.")
    if pinned - dedicated:
        entry.refuse(f"CPU {min(pinned - dedicated)} is in pinned_cpus and not in dedicated_cpus. Add it there.")
    return Cell(
        number,
        shared,
        dedicated,
        pinned,
        _siblings(entry),
        _pages(entry),
        entry.number("used_vcpus", 0),
        entry.optional_number("socket"),
        entry.optional_number("memory_mb"),
    )


def _siblings(entry: _Entry) -> tuple[frozenset[int], ...]:
    """The kernel lists a core once for each of its threads, so a repeat is no fault."""
    cores: dict[frozenset[int], None] = {}
    listed: set[int] = set()
    for given in entry.items("siblings", "cores, each a list of its threads"):
        if type(given) is int:
            entry.refuse("siblings is a list of CPUs. Give a list for each core, such as [[0, 8], [1, 9]].")
        core = entry.cpus("siblings", given)
        if core not in cores and core & listed:
            entry.refuse(f"siblings has CPU {min(core & listed)} in two cores. List it with one.")
        cores[core] = None
        listed |= core
    return tuple(cores)


def _pages(entry: _Entry) -> tuple[Pages, ...]:
    if entry.data.get("pages") is None:
        entry.refuse("pages is missing, so the cell's memory is unknown. Give size_kb, total and used for each size.")
    found: dict[int, Pages] = {}
    for position, given in enumerate(entry.items("pages", "mappings with size_kb, total and used"), 1):
        one = _Entry(given, f"{entry.place}, pages, entry {position}", Pages._fields)
        size = one.number("size_kb", least=1)
        if size in found:
            entry.refuse(f"pages has size_kb {size} twice. Give each size once.")
        found[size] = Pages(size, one.number("total"), one.number("used", 0), one.number("reserved", 0))
    return tuple(found.values())


def _pool(data: Any, place: str) -> Pool:
    entry = _Entry(data, place, _POOL_FIELDS)
    device_type, tags = data.get("device_type") or PLAIN, data.get("tags") or {}
    if device_type not in DEVICE_TYPES:
        entry.refuse(f"device_type is {shown(device_type)}. Give one of {', '.join(DEVICE_TYPES)}.")
    if not isinstance(tags, Mapping):
        entry.refuse(f"tags is {shown(tags)}. Give a mapping.")
    free = entry.number("free", most=_HIGHEST)
    return Pool(
        entry.text("address").lower(),
        entry.text("vendor_id").lower(),
        entry.text("product_id").lower(),
        device_type,
        entry.optional_number("numa_node"),
        entry.number("total", free, least=free),
        free,
        as_text(data.get("resource_class")) or None,
        frozenset(words_in(data.get("traits"))),
        tuple((str(name), as_text(value) or "") for name, value in tags.items()),
    )
