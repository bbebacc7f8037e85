"""What judging a host gives, and the limit on the work that it may take."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

NUMA, PCI, CLAIM = "numa", "pci", "claim"  # NUMATopologyFilter, PciPassthroughFilter, and the host after both


class Cause(Enum):
    TOO_FEW_CELLS = "too few NUMA cells"
    NO_THREADS = "no sibling threads"
    PAGE_SIZE = "no pages of the size"
    PAGES = "too few free pages"
    MEMORY = "too little memory in a cell"
    PINNED_CPUS = "too few free pinned CPUs"
    SIBLINGS = "too few free sibling threads"
    WHOLE_CORES = "too few free whole cores"
    HAS_THREADS = "sibling threads, which isolate rules out"
    BARE_NODE = "a guest node with no pinned vCPU"
    SHARED_CPUS = "too few shared CPUs"
    CPU_RATIO = "shared CPUs at their allocation ratio"
    RAM_RATIO = "memory at its allocation ratio"
    PASSED_OVER = "cells that Nova passes over"
    NO_DEVICE = "no device for a PCI alias"
    DEVICES = "too few free PCI devices"
    AFFINITY = "no free PCI device near the guest"
    ORDER_CLAIM = "cells that the host passes over"
    PINNING_CLAIM = "a pinning that the host refuses"
    DEVICE_CLAIM = "a physical function with its own virtual functions"
    UNDECIDED = "too many ways to try"

    @property
    def step(self) -> str:
        if self in (Cause.ORDER_CLAIM, Cause.PINNING_CLAIM, Cause.DEVICE_CLAIM):
            return CLAIM
        return PCI if self in (Cause.NO_DEVICE, Cause.DEVICES) else NUMA


class Refusal(NamedTuple):
    cause: Cause
    reason: str  # a clause with no full stop
    shortfall: float = 1.0  # the share of what is needed that is lacking. Less is nearer


class Fit(NamedTuple):
    capacity: int
    refusal: Refusal | None = None  # set if the capacity is 0
    unchecked: tuple[str, ...] = ()

    @property
    def fits(self) -> bool:
        return self.refusal is None


class ExhaustedError(Exception):
    pass


class Effort:
    """Nova tries every order of the cells and every choice of devices, which on some input would never end."""

    def __init__(self) -> None:
        self._left = 200_000

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise ExhaustedError


def share_lacking(has: int, needs: int) -> float:
    return 1 - max(has, 0) / needs if needs > max(has, 0) else 1.0
