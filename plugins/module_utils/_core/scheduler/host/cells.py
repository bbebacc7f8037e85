"""The NUMA cells as Nova's resource tracker has them: the machine's, cut to the settings, less what guests hold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...cpu_sets import CpuSet
from ..hardware.model import Cell, Pages
from .guests import Guest, GuestCell
from .machine import Machine, MachineCell
from .settings import Settings


def cells_of(
    machine: Machine, settings: Settings, guests: Sequence[Guest], unread: list[str]
) -> tuple[Cell, ...] | None:
    """None if they cannot be told."""
    shared, dedicated = _cpu_sets(machine, settings)
    if not machine.cells:
        return ()
    if missing := (shared | dedicated).difference(*(cell.cpus for cell in machine.cells)):
        cause = "Nova does not start so. Correct its CPU sets."
        if settings.powers_cpus_down and missing <= settings.dedicated_set:
            cause = "cpu_power_management takes the free ones offline."
        unread.append(f"The cells are unknown, because libvirt does not show the CPUs {_spelled(missing)}. {cause}")
        return None
    cells = {cell.id: _unused(cell, shared, dedicated, settings) for cell in machine.cells}
    for guest in guests:
        for part in guest.cells:
            if part.host_cell in cells:
                cells[part.host_cell] = _with(cells[part.host_cell], guest, part, settings, unread)
    return tuple(cells.values())


def _cpu_sets(machine: Machine, settings: Settings) -> tuple[frozenset[int], frozenset[int]]:
    """With vcpu_pin_set, or no set at all, the same CPUs serve both kinds of guest."""
    if settings.pin_set or not (settings.shared_set or settings.dedicated_set):
        both = settings.pin_set or machine.online_cpus
        return both, both
    return settings.shared_set, settings.dedicated_set


def _unused(cell: MachineCell, shared: frozenset[int], dedicated: frozenset[int], settings: Settings) -> Cell:
    usable = cell.cpus & (shared | dedicated)
    return Cell(
        cell.id,
        cell.cpus & shared,
        cell.cpus & dedicated,
        siblings=tuple(sorted((core & usable for core in cell.cores if core & usable), key=min)),
        pages=tuple(
            Pages(size, total, reserved=settings.reserved_pages.get((cell.id, size), 0))
            for size, total in cell.pages.items()
        ),
        socket=cell.socket,
        stated_memory_mb=cell.memory_kb // 1024,
    )


def _with(cell: Cell, guest: Guest, part: GuestCell, settings: Settings, unread: list[str]) -> Cell:
    """A shared vCPU may run on all the cell's shared CPUs, and a pinned one on a single dedicated CPU."""
    single = [cpus for cpus in part.vcpus.values() if len(cpus) == 1]
    pinned = [min(cpus) for cpus in single if cpus <= cell.dedicated_cpus]
    if stray := {min(cpus) for cpus in single if not cpus <= cell.dedicated_cpus and cpus != cell.shared_cpus}:
        unread.append(
            f"{guest.name} is pinned to the CPUs {_spelled(stray)}, which are not dedicated, so Nova may have stopped "
            "updating this host. Move the server, or correct the CPU sets."
        )
    if pinned and len(cell.shared_cpus) == 1 and cell.shared_cpus == cell.dedicated_cpus:
        unread.append(f"{guest.name} counts as pinned, but may only share the one CPU of cell {cell.id}.")
    held = _held(cell, guest, frozenset(pinned), settings, unread) if pinned else frozenset()
    if twice := held & cell.pinned_cpus:
        unread.append(
            f"{guest.name} and another server are both pinned to the CPUs {_spelled(twice)}, so Nova may have stopped "
            "updating this host. Move one of them."
        )
    size = part.page_kb or cell.smallest_pages.size_kb
    return replace(
        cell,
        pinned_cpus=cell.pinned_cpus | held,
        used_vcpus=cell.used_vcpus + len(part.vcpus) - len(pinned) - len(stray),
        pages=tuple(
            one._replace(used=one.used + part.memory_kb // size) if one.size_kb == size else one for one in cell.pages
        ),
    )


def _held(cell: Cell, guest: Guest, pinned: frozenset[int], settings: Settings, unread: list[str]) -> frozenset[int]:
    """The vCPUs' own CPUs, that of an isolated emulator thread, and the siblings that the policy isolate blocks."""
    has_own_emulator = len(guest.emulator_cpus) == 1 and guest.emulator_cpus != settings.shared_set
    held = pinned | (guest.emulator_cpus & cell.dedicated_cpus if has_own_emulator else frozenset())
    cores = [core for core in cell.cores if core & held]
    whole = held.union(*cores) & cell.dedicated_cpus
    # Nova allows that policy beside threads only where the same CPUs serve both kinds of guest.
    could_isolate = cell.shared_cpus == cell.dedicated_cpus and whole != held and len(cores) == len(held)
    if could_isolate and guest.isolates_threads is None:
        unread.append(
            f"{guest.name} also holds the CPUs {_spelled(whole - held)} if it has hw:cpu_thread_policy=isolate, which "
            "its domain does not show. They count as free."
        )
    return whole if guest.isolates_threads else held


def _spelled(cpus: Iterable[int]) -> str:
    return str(CpuSet((cpu, cpu) for cpu in cpus))
