"""Capacity, the device pool and the datapath's health in Prometheus's text format, for node_exporter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..codes import ERROR, WARNING
from ..one_time_use.api import STATES
from ..prometheus import Sample, as_text
from .entries import Entry, entries_of
from .model import Reported, visible

_GAUGES = {
    "findings": "Findings of the last run.",
    "release_info": "Always 1. Its labels name the OpenStack release that was checked against.",
    "section_read": "Whether the run has read this part. If not, its gauges are missing.",
    "flavor_capacity": "Further servers of the flavor that fit, if no other server is started.",
    "flavor_hosts": "Hosts that take the flavor.",
    "flavor_unchecked": "Rules that could not be checked. Above 0, the capacity is only an upper bound.",
    "devices": "One-time-use devices.",
    "devices_held": "One-time-use devices on hold, in any state.",
    "datapath_read": "Whether the host has answered.",
    "datapath_configured": "Whether the host has a metadata datapath.",
    "datapath_healthy": "Whether the host's datapath has no error.",
    "datapath_haproxy_up": "Whether haproxy runs.",
    "datapath_reconciler_up": "Whether the reconciler runs.",
    "datapath_ports": "Ports that the datapath serves.",
}
_ADVICE = "Give the sections that audit_info returned."


def as_metrics(findings: Sequence[Reported], sections: Any, about: Mapping[str, str]) -> str:
    common = {label: about[label] for label in ("cloud", "region") if label in about}
    samples = [(name, {**common, **labels}, value) for name, labels, value in _samples(findings, sections or {})]
    if "release" in about:
        samples.append(("release_info", dict(about), 1))
    return as_text("rackwright_", _GAUGES, ((name, _visible(labels), value) for name, labels, value in samples))


def _samples(findings: Sequence[Reported], sections: Any) -> Iterator[Sample]:
    severities, given = Counter(found.severity for found in findings), Entry(sections, "sections", _ADVICE)
    yield from (("findings", {"severity": severity}, severities[severity]) for severity in (ERROR, WARNING))
    for name, read in (("fit", _capacity), ("devices", _pool), ("datapath", _datapath)):
        yield "section_read", {"section": name}, int(given.has(name))
        yield from read(sections[name]) if given.has(name) else ()


def _capacity(given: Any) -> Iterator[Sample]:
    for flavor in entries_of(given, "fit", _ADVICE):
        labels = {"flavor": flavor.text("name")}
        yield "flavor_capacity", labels, flavor.number("capacity")
        yield "flavor_hosts", labels, flavor.entries("funnel")[-1].number("left") if flavor.flag("fits") else 0
        yield "flavor_unchecked", labels, len(flavor.names("unchecked"))


def _pool(given: Any) -> Iterator[Sample]:
    """Every state of a class has a series, so that an alert on `free` sees the 0."""
    devices = entries_of(given, "devices", _ADVICE)
    counts = Counter((device.text("resource_class"), device.choice("state", STATES)) for device in devices)
    held = Counter(device.text("resource_class") for device in devices if device.optional_flag("held"))
    for name in {name for name, _ in counts}:
        yield from (("devices", {"resource_class": name, "state": state}, counts[name, state]) for state in STATES)
        yield "devices_held", {"resource_class": name}, held[name]


def _datapath(given: Any) -> Iterator[Sample]:
    Entry(given, "datapath", _ADVICE)
    for host, fields in given.items():
        result, labels = Entry(fields, f"datapath, {host}", _ADVICE), {"host": str(host)}
        yield "datapath_read", labels, int(result.has("configured"))
        if result.has("configured"):
            yield "datapath_configured", labels, int(result.flag("configured"))
        if result.optional_flag("configured"):
            yield "datapath_healthy", labels, int(result.flag("healthy"))
            yield "datapath_haproxy_up", labels, int(result.flag("haproxy"))
            yield "datapath_reconciler_up", labels, int(result.flag("reconciler"))
            yield "datapath_ports", labels, len(result.entries("ports"))


def _visible(labels: Mapping[str, str]) -> dict[str, str]:
    return {name: visible(value) for name, value in labels.items()}
