"""Nova's host filters by name, and what can be said when it is not known which of them run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ...codes import Code
from ...findings import Finding, listed
from ...spelling import closest
from ..filtering import Rule
from ..hardware.api import HardwareRequest
from ..model import Hosts
from ..settings import Settings
from . import affinity, aggregates, capabilities, image, services
from .context import Context

NUMA_FILTER, PCI_FILTER = "NUMATopologyFilter", "PciPassthroughFilter"
_SPECS, _CAPABILITIES = "AggregateInstanceExtraSpecsFilter", "ComputeCapabilitiesFilter"
_IMAGE_ISOLATION = "AggregateImagePropertiesIsolation"
_FILTERS: dict[str, Callable[[Context], Iterable[Rule]]] = {
    "ComputeFilter": services.compute_filter,
    _CAPABILITIES: capabilities.capabilities,
    "ImagePropertiesFilter": image.image_properties,
    "IsolatedHostsFilter": image.isolated_hosts,
    _SPECS: aggregates.extra_specs,
    _IMAGE_ISOLATION: aggregates.image_isolation,
    "AggregateMultiTenancyIsolation": aggregates.tenants,
    "AggregateTypeAffinityFilter": aggregates.flavor_names,
    "ServerGroupAffinityFilter": affinity.affinity,
    "ServerGroupAntiAffinityFilter": affinity.anti_affinity,
    "SameHostFilter": affinity.same_host,
    "DifferentHostFilter": affinity.different_host,
    "SimpleCIDRAffinityFilter": affinity.near_address,
    "JsonFilter": affinity.json_query,
    "NumInstancesFilter": services.server_count,
    "AggregateNumInstancesFilter": partial(services.server_count, by_aggregate=True),
    "IoOpsFilter": services.busy_count,
    "AggregateIoOpsFilter": partial(services.busy_count, by_aggregate=True),
    "MetricsFilter": services.metrics,
    # The last two are in hardware.py, since a host's claim repeats them whether they run or not.
    **dict.fromkeys(("AllHostsFilter", NUMA_FILTER, PCI_FILTER), lambda context: ()),
}
# Each does nothing until a flavor, an aggregate or a hint is set up for it, which is a sign that it runs.
_OPTIONAL = (
    _SPECS,
    _IMAGE_ISOLATION,
    "AggregateMultiTenancyIsolation",
    "AggregateTypeAffinityFilter",
    "SameHostFilter",
    "DifferentHostFilter",
    "SimpleCIDRAffinityFilter",
)


def host_filters(context: Context) -> dict[str, list[Rule]]:
    """In the order in which Nova runs them."""
    enabled = [name for name in context.settings.enabled_filters if name in _FILTERS]
    if context.fleet.aggregates is None:
        enabled = [name for name in enabled if name != _SPECS]
    rules = {name: list(_FILTERS[name](context)) for name in enabled}
    if not context.settings.knows("enabled_filters"):
        # With no project, any would do to show which hosts are kept for some.
        anyone = context._replace(boot=context.boot._replace(project=context.boot.project or "-"))
        for name in _OPTIONAL:
            rules[name] = [one._replace(only_if=f"the scheduler runs {name}") for one in _FILTERS[name](anyone)]
    return rules


def custom_filters(settings: Settings) -> list[str]:
    return [name for name in settings.enabled_filters if name not in _FILTERS]


def filter_doubts(context: Context, left: Hosts) -> Iterator[str]:
    settings = context.settings
    for name in custom_filters(settings):
        meant = closest(name, _FILTERS)
        yield f"{name} is not one of Nova's filters, and was not checked." + (f" Is it {meant}?" if meant else "")
    if not settings.knows("enabled_filters") and (keys := aggregates.aggregate_keys(context.specs)):
        yield f"{listed(keys)} counts only if the scheduler runs {_SPECS}, and its filters are not known."
    if not settings.knows("enabled_filters") and context.boot.hints.has_query:
        yield "The hint query counts only if the scheduler runs JsonFilter, and its filters are not known."
    if context.boot.image is None and settings.runs(_IMAGE_ISOLATION):
        keys = aggregates.image_keys(context)
        if left.isdisjoint(aggregates.values_of(context.fleet, *keys).get(frozenset(), ())):
            yield f"Each host that is left takes only some values of {listed(keys)}, and no image was given."


def unread_specs(context: Context, hardware: HardwareRequest) -> Iterator[Finding]:
    settings, specs = context.settings, context.specs
    if not settings.knows("enabled_filters"):
        return
    numa = [key for key in specs if key.startswith(("hw:numa_nodes", "hw:cpu_policy", "hw:mem_page_size"))]
    anywhere, late = "servers land on any host", "servers may be sent to hosts that then refuse them"
    for name, keys, effect in (
        (_SPECS, [key for key in specs if key.startswith(aggregates.SCOPE)], anywhere),
        (_CAPABILITIES, capabilities.capability_keys(specs), anywhere),
        (NUMA_FILTER, numa[:1] if hardware.layout else [], late),
        (PCI_FILTER, ["pci_passthrough:alias"] if hardware.demands and not settings.pci_in_placement else [], late),
    ):
        for key in () if settings.runs(name) else keys:
            unless = f", unless {listed(custom)} does" if (custom := custom_filters(settings)) else ""
            text = f"no enabled filter reads {key}{unless}, so {effect}. Add {name} to enabled_filters."
            yield Finding(Code.UNREAD_SPEC, key, text, subject=context.flavor_name)
