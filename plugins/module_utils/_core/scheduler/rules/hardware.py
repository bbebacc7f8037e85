"""NUMA cells and PCI devices, on the hosts that were read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

from ..filtering import Outcome, Rule, by_host, doubt, miss, room
from ..hardware.api import CLAIM, NUMA, PCI, Hardware, HardwareRequest, judge
from ..model import IRONIC, LIBVIRT, Host
from ..trees import Tree
from .context import Context
from .filters import NUMA_FILTER, PCI_FILTER

_STEPS = {PCI: "has the PCI devices", NUMA: "has room in its NUMA cells"}
_ADVICE = {
    PCI: "Free such a device, or add one to a host's device_spec.",
    NUMA: "Ask for less or for another layout, or free a host.",
    CLAIM: "Ask for another layout, or use another host.",
}
_KEYS = {PCI: "pci_passthrough:alias", NUMA: "numa", CLAIM: "claim"}


def hardware_rules(
    context: Context, request: HardwareRequest, most: Callable[[int], int], tree_of: Callable[[int], Tree | None]
) -> Iterator[Rule]:
    """`most` is the number of servers that Placement has room for on a host."""

    @cache
    def outcomes(position: int) -> tuple[str, list[Outcome]]:
        return _judged(context, request, context.fleet.hosts[position], most(position), tree_of(position))

    def of_step(step: str) -> Rule:
        return Rule(_STEPS[step], by_host(lambda host: outcomes(host)[1] if outcomes(host)[0] == step else ()))

    if request.demands:
        yield of_step(PCI)
    if request.layout:
        yield of_step(NUMA)


def _judged(
    context: Context, request: HardwareRequest, host: Host, most: int, tree: Tree | None
) -> tuple[str, list[Outcome]]:
    """The step that has something to say, and what."""
    settings, reading, last = context.settings, host.reading, NUMA if request.layout else PCI
    hardware = Hardware() if host.kind == IRONIC else reading.hardware
    if hardware is None:
        return last, list(_unread(context, request, host))
    doubts = [f"it was read only in part: {gap.rstrip('.')}" for gap in reading.gaps]
    if request.layout and not reading.has_cells and host.kind != IRONIC:
        request, doubts = request._replace(layout=None), doubts or ["it did not show its NUMA cells"]
    if tree and reading.used_memory_mb is not None and reading.used_memory_mb < tree.used_memory_mb:
        doubts.append("it did not show a server that Placement counts there, so it may have less free")
    if tree and request.device_groups:
        hardware = hardware.with_placement(tree.free_by_address)
    fit = judge(request, hardware, max(most, 1), numa_filter=settings.runs(NUMA_FILTER))
    doubts += [one[0].lower() + one[1:].rstrip(".") for one in fit.unchecked]
    if fit.refusal is None:
        return last, [*([room(fit.capacity)] if fit.capacity < most else ()), *map(doubt, doubts)]
    if fit.unchecked or reading.gaps:  # the refusal may rest on what is not known
        return last, [room(1), doubt(f"it may not fit: {fit.refusal.reason}"), *map(doubt, doubts)]
    step = fit.refusal.cause.step
    outcome = miss(fit.refusal.reason, _ADVICE[step], _KEYS[step], fit.refusal.shortfall)
    return PCI if step == PCI and request.demands else last, [outcome]


def _unread(context: Context, request: HardwareRequest, host: Host) -> Iterator[Outcome]:
    settings, parts = context.settings, []
    # Only libvirt's driver reports cells, so with the filter off no other host would refuse a layout.
    if request.layout and (settings.runs(NUMA_FILTER) or host.kind in (LIBVIRT, None)):
        parts.append("NUMA cells")
    if request.demands and (settings.runs(PCI_FILTER) or not settings.pci_in_placement):
        parts.append("PCI devices")
    if parts:
        yield doubt(f"it {host.reading.failure} by compute_host_info, so its {' and '.join(parts)} were not checked")
