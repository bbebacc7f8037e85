"""What a guest that can boot needs of a host's NUMA cells and PCI devices."""

from __future__ import annotations

from typing import NamedTuple

from ....releases import Release
from ...model import Flavor
from .devices import pci_requests
from .guest import Guest
from .image import Image
from .memory import check_page_size
from .numa import NODES, has_numa_layout, split
from .pinning import EMULATOR, POLICY, THREADS, check_pinning, thread_policy

_MOST_NODES = 1024  # as many cells as Linux can have


class Node(NamedTuple):
    shared_cpus: int
    pinned_cpus: int
    emulator_cpus: int
    memory_mb: int


class Layout(NamedTuple):
    node_count: int
    nodes: tuple[Node, ...]  # none if there are more than any host can take
    cpu_policy: str
    thread_policy: str
    page_size: int | str | None  # KiB, or small, large or any
    needs_threads: bool  # NUMATopologyFilter heeds the image's require even where the flavor's prefer overrides it


class Needs(NamedTuple):
    layout: Layout | None
    aliases: tuple[tuple[str, int], ...]
    pci_policy: str | None
    isolates_groups: bool


def needs_of(flavor: Flavor, image: Image | None, release: Release) -> Needs:
    """The flavor states vcpus and ram, and has passed the check with this image."""
    guest = Guest(flavor, image, release)
    pci_policy, group_policy = guest.either("hw:pci_numa_affinity_policy"), guest.specs.get("group_policy")
    return Needs(_layout(guest), tuple(pci_requests(guest)), pci_policy, group_policy == "isolate")


def _layout(guest: Guest) -> Layout | None:
    pinning, page_size = check_pinning(guest), check_page_size(guest)
    if not has_numa_layout(guest, page_size, pinning.is_pinned):
        return None
    count, nodes = int(guest.either(NODES) or 1), []
    for position, (cpus, memory) in enumerate(split(guest) if count <= _MOST_NODES else ()):
        shared = 0 if pinning.policy == "dedicated" else (cpus - pinning.dedicated_vcpus).size
        has_emulator = not position and guest.specs.get(EMULATOR) == "isolate"
        nodes.append(Node(shared, cpus.size - shared, int(has_emulator), memory))

    def is_asked(key: str, value: str) -> bool:
        return value in (guest.specs.get(key), guest.twin(key))

    return Layout(
        count,
        tuple(nodes),
        pinning.policy or "shared",
        thread_policy(guest) or "prefer",
        (int(page_size) or None) if isinstance(page_size, float) else page_size,
        is_asked(POLICY, "dedicated") and is_asked(THREADS, "require"),
    )
