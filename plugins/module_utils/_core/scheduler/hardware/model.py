"""One host's NUMA cells and PCI devices, as its nova-compute tracks them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

CPU_RATIO, RAM_RATIO = 4.0, 1.0  # Nova's, for a host that sets none
MOST_CELLS = 256
PLAIN, PF, VF, VDPA = DEVICE_TYPES = ("type-PCI", "type-PF", "type-VF", "vdpa")


class Pages(NamedTuple):
    """The amounts count pages. A guest that has a NUMA layout and no page size uses the smallest."""

    size_kb: int
    total: int
    used: int = 0
    reserved: int = 0  # by reserved_huge_pages


@dataclass(frozen=True)
class Cell:
    """On a host that sets neither cpu_shared_set nor cpu_dedicated_set, each CPU is both shared and dedicated."""

    id: int
    shared_cpus: frozenset[int] = frozenset()
    dedicated_cpus: frozenset[int] = frozenset()
    pinned_cpus: frozenset[int] = frozenset()  # with isolated emulator threads, and the siblings that isolate blocks
    siblings: tuple[frozenset[int], ...] = ()  # the threads of each core. A CPU that is in none is a core of its own
    pages: tuple[Pages, ...] = ()
    used_vcpus: int = 0  # the unpinned vCPUs of the guests that are bound to this cell
    socket: int | None = None
    stated_memory_mb: int | None = None  # libvirt's figure, which is not always the sum of the pages

    @cached_property
    def cores(self) -> list[frozenset[int]]:
        """Nova sees only the threads that it may use."""
        usable = self.shared_cpus | self.dedicated_cpus
        listed = [threads & usable for threads in self.siblings if threads & usable]
        return listed + [frozenset([cpu]) for cpu in sorted(usable.difference(*listed))]

    @cached_property
    def threads_per_core(self) -> int:
        return max(map(len, self.cores), default=1)

    @cached_property
    def free_threads(self) -> tuple[int, ...]:
        """How many threads of each core can still be pinned."""
        free = self.dedicated_cpus - self.pinned_cpus
        return tuple(len(core & free) for core in self.cores)

    @cached_property
    def free_cpus(self) -> int:
        return sum(self.free_threads)

    @cached_property
    def free_pages(self) -> dict[int, int]:
        """By size, from the largest down."""
        return {one.size_kb: one.total - one.used - one.reserved for one in sorted(self.pages, reverse=True)}

    @cached_property
    def smallest_pages(self) -> Pages:
        return min(self.pages, default=Pages(4, 0))

    @cached_property
    def memory_mb(self) -> int:
        if self.stated_memory_mb is not None:
            return self.stated_memory_mb
        return sum(one.size_kb * one.total for one in self.pages) // 1024

    @cached_property
    def used_memory_mb(self) -> int:
        return sum(one.size_kb * one.used for one in self.pages) // 1024

    def as_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "socket": self.socket,
            "shared_cpus": sorted(self.shared_cpus),
            "dedicated_cpus": sorted(self.dedicated_cpus),
            "pinned_cpus": sorted(self.pinned_cpus),
            "used_vcpus": self.used_vcpus,
            "siblings": [sorted(threads) for threads in self.siblings],
            "memory_mb": self.memory_mb,
            "pages": [one._asdict() for one in self.pages],
        }


class Pool(NamedTuple):
    """One device that device_spec offers, or the like virtual functions of one physical function.

    A physical function is not free while one of its virtual functions is in use, and the other way round.
    """

    address: str  # for virtual functions, that of their parent
    vendor_id: str
    product_id: str
    device_type: str = PLAIN
    numa_node: int | None = None
    total: int = 1
    free: int = 1
    resource_class: str | None = None  # None if the host does not report the pool to Placement
    traits: frozenset[str] = frozenset()  # of its provider there
    tags: tuple[tuple[str, str], ...] = ()  # its entry's other tags, such as physical_network; and parent_ifname
    free_in_placement: int | None = None  # if known. It is less than `free` where devices are reserved

    def as_dict(self) -> dict[str, Any]:
        known = {name: value for name, value in self._asdict().items() if name != "free_in_placement"}
        return {**known, "traits": sorted(self.traits), "tags": dict(self.tags)}


@dataclass(frozen=True)
class Hardware:
    cells: tuple[Cell, ...] = ()  # none if the host reports no NUMA topology
    pci_pools: tuple[Pool, ...] | None = ()  # in the order of the host's devices. None if they were not read
    cpu_allocation_ratio: float | None = None
    ram_allocation_ratio: float | None = None
    packs_cells: bool = False  # [compute] packing_host_numa_cells_allocation_strategy

    @cached_property
    def pools_in_order(self) -> list[Pool]:
        """Nova hands out the devices that have the fewest tags first. It tags each SR-IOV device as remote or not."""

        def tags(pool: Pool) -> int:
            return len(pool.tags) + (pool.device_type != PLAIN and "remote_managed" not in dict(pool.tags))

        return sorted(self.pci_pools or (), key=tags)

    @cached_property
    def pool_properties(self) -> list[dict[str, str]]:
        """What an alias is held against, in lower case and in that order."""
        every = (
            {"vendor_id": one.vendor_id, "product_id": one.product_id, "dev_type": one.device_type, **dict(one.tags)}
            for one in self.pools_in_order
        )
        return [{name: value.lower() for name, value in properties.items()} for properties in every]

    def with_placement(self, free_by_address: Mapping[str, int]) -> Hardware:
        """With what Placement has free of each pool's provider, by the address in lower case. The others have none."""
        if not self.pci_pools:
            return self
        pools = (one._replace(free_in_placement=free_by_address.get(one.address, 0)) for one in self.pci_pools)
        return replace(self, pci_pools=tuple(pools))

    def as_dict(self) -> dict[str, Any]:
        return {
            "cells": [cell.as_dict() for cell in self.cells],
            "pci_pools": None if self.pci_pools is None else [pool.as_dict() for pool in self.pci_pools],
            "cpu_allocation_ratio": self.cpu_allocation_ratio,
            "ram_allocation_ratio": self.ram_allocation_ratio,
            "packs_cells": self.packs_cells,
        }
