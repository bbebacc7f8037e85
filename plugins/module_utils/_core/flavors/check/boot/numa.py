"""How vCPUs and RAM split over the guest's NUMA nodes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ....codes import Code
from ....cpu_sets import CpuSet
from .guest import Guest
from .memory import PAGE_SIZE

NODES = "hw:numa_nodes"
_CPUS = "hw:numa_cpus"
_MEMORY = "hw:numa_mem"
_MOST_NODES = 128


def has_numa_layout(guest: Guest, page_size: float | str | None, is_pinned: bool) -> bool:
    return bool(guest.either(NODES) or page_size or is_pinned or "hw:pmem" in guest.specs)


def split(guest: Guest) -> Iterator[tuple[CpuSet, int]]:
    """The vCPUs and the MiB of each node, for a guest that has passed the check."""
    cpus, memory = _per_node(guest, _CPUS), _per_node(guest, _MEMORY)
    if cpus:
        return ((CpuSet.parse(text) or CpuSet(), int(size)) for text, size in zip(cpus, memory))
    nodes = int(guest.either(NODES) or 1)
    each, size = (guest.vcpus or 0) // nodes, (guest.flavor.ram or 0) // nodes
    return ((CpuSet([(node * each, (node + 1) * each - 1)]), size) for node in range(nodes))


def check_numa(guest: Guest, page_size: float | str | None, is_pinned: bool) -> bool:
    """Tells whether the guest has a NUMA layout at all."""
    has_layout = has_numa_layout(guest, page_size, is_pinned)
    _warn_of_unread_keys(guest, has_layout)
    nodes = _node_count(guest)
    if not has_layout:
        _check_unused_image_lists(guest)
    if not has_layout or not nodes:
        return has_layout
    cpus, memory = _per_node(guest, _CPUS), _per_node(guest, _MEMORY)
    if not cpus and not memory:
        sizes = _even_split(guest, nodes)
    elif len(cpus) == len(memory) == nodes:
        _check_cpus(guest, cpus)
        sizes = _checked_memory(guest, [int(size) for size in memory])
    else:
        cause = f"the guest has {nodes} NUMA node(s), with {_CPUS} for {len(cpus)} and {_MEMORY} for {len(memory)}"
        guest.refuse(Code.NUMA_SPLIT, NODES, cause, f"Give both for each node from .0 to .{nodes - 1}, or for none.")
        sizes = []
    if isinstance(page_size, float) and page_size >= 1:
        _check_pages(guest, sizes, int(page_size))
    return has_layout


def _node_count(guest: Guest) -> int | None:
    text = guest.either(NODES) or "1"
    if NODES in guest.specs and int(guest.twin(NODES) or 0):
        guest.conflict(NODES)
    nodes = int(text)
    if str(nodes) == text and nodes >= 1:
        return nodes
    plain = str(max(nodes, 1))
    guest.refuse(Code.NUMA_SPLIT, NODES, f"Nova cannot read {guest.setting(NODES)} at boot", f"Write {plain}.", plain)
    return None


def _numbered(values: Mapping[str, str], stem: str) -> list[str]:
    """Nova reads .0, .1 and so on, and stops at the first gap."""
    found: list[str] = []
    while len(found) < _MOST_NODES and f"{stem}.{len(found)}" in values:
        found.append(values[f"{stem}.{len(found)}"])
    return found


def _per_node(guest: Guest, stem: str) -> list[str]:
    stated, from_image = _numbered(guest.specs, stem), _numbered(guest.properties, stem.replace(":", "_"))
    if stated and from_image:
        guest.conflict(f"{stem}.0")
    return stated or from_image


def _check_unused_image_lists(guest: Guest) -> None:
    """Nova parses an image's lists whether it uses them or not."""
    for node, text in enumerate(_numbered(guest.properties, "hw_numa_cpus")):
        if CpuSet.parse(text) is None:
            cause = f"Nova cannot read the image's hw_numa_cpus.{node}={text}"
            guest.refuse_image(f"{_CPUS}.{node}", cause, "Write each range as LOW-HIGH.")


def _warn_of_unread_keys(guest: Guest, has_layout: bool) -> None:
    for key in guest.specs:
        if not key.startswith((f"{_CPUS}.", f"{_MEMORY}.")):
            continue
        stem, _, number = key.partition(".")
        read = len(_numbered(guest.specs, stem))
        if not has_layout:
            guest.warn(Code.NO_EFFECT, key, f"Nova ignores {key}, because the guest has no NUMA nodes. Set {NODES}.")
        elif number.isdecimal() and number not in map(str, range(read)):
            text = f"Nova ignores {key}, because {stem}.{read} is missing. Number the nodes from 0, or remove it."
            guest.warn(Code.NO_EFFECT, key, text)


def _even_split(guest: Guest, nodes: int) -> list[int]:
    amounts = ((guest.vcpus, "vCPUs"), (guest.flavor.ram, "MiB of RAM"))
    uneven = [f"{amount} {unit}" for amount, unit in amounts if amount and amount % nodes]
    if uneven:
        cause = f"{' and '.join(uneven)} cannot be split evenly over {nodes} NUMA nodes"
        guest.refuse(
            Code.NUMA_SPLIT, NODES, cause, f"Change the size, or give {_CPUS}.N and {_MEMORY}.N for each node."
        )
    return [guest.flavor.ram // nodes] if guest.flavor.ram and not uneven else []


def _check_cpus(guest: Guest, lists: list[str]) -> None:
    every = unassigned = CpuSet.first(guest.vcpus or 0)
    for node, text in enumerate(lists):
        key, cpus = f"{_CPUS}.{node}", CpuSet.parse(text)
        if cpus is None:
            cause, fix = f"Nova cannot read {guest.setting(key)}", "Write each range as LOW-HIGH."
        elif not guest.vcpus:
            continue
        elif cpus - every:
            cause = f"{guest.setting(key)} names vCPU {cpus - every}, which the guest lacks"
            fix = f"Use the guest's own vCPU numbers, {every}, not those of a host."
        elif cpus - unassigned:
            cause, fix = f"{guest.setting(key)} repeats vCPU {cpus - unassigned}", "Put each vCPU on one node."
        else:
            if not cpus:
                guest.warn(Code.MISLEADING_VALUE, key, f"{guest.setting(key)} selects no vCPU. List those of the node.")
            unassigned -= cpus
            continue
        guest.refuse(Code.NUMA_SPLIT, key, cause, fix)
        return
    if unassigned:
        guest.refuse(
            Code.NUMA_SPLIT, f"{_CPUS}.0", f"vCPU {unassigned} is on no NUMA node", f"Add it to a {_CPUS} key."
        )


def _checked_memory(guest: Guest, sizes: list[int]) -> list[int]:
    if guest.flavor.ram and sum(sizes) != guest.flavor.ram:
        cause = f"the {_MEMORY} keys add up to {sum(sizes)} MiB, and ram is {guest.flavor.ram}"
        guest.refuse(Code.NUMA_SPLIT, f"{_MEMORY}.0", cause, "Make them equal.")
    return sizes


def _check_pages(guest: Guest, sizes: list[int], page_kib: int) -> None:
    odd = next((size for size in sizes if size * 1024 % page_kib), None)
    if odd is not None:
        cause = f"{odd} MiB of RAM on a NUMA node is not a whole number of {page_kib} KiB pages"
        guest.refuse(Code.PAGE_FIT, PAGE_SIZE, cause, "Change the RAM, or use smaller pages.")
