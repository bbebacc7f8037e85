"""A flavor, an image and the cloud's PCI aliases, made into one question for any host's hardware."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...codes import Code
from ...findings import Finding, errors_in
from ...flavors.api import Flavor, Image, Layout, needs_of
from ...one_time_use.api import Alias, misfits, parse_aliases
from ...releases import Release, Target
from ...spelling import closest, did_you_mean
from ...values import as_text, shown
from .model import PF

_KEY = "pci_passthrough:alias"

Spec = tuple[tuple[str, str], ...]  # what a pool must have, in lower case


class DeviceGroup(NamedTuple):
    """`devices` request groups for Placement, each for one device of the class from a provider with the traits."""

    resource_class: str
    traits: frozenset[str]
    devices: int


class Demand(NamedTuple):
    alias: str
    devices: int
    specs: tuple[Spec, ...]
    numa_policy: str
    group: DeviceGroup | None  # if Placement chooses the devices

    @property
    def wants_physical_functions(self) -> bool:
        return ("dev_type", PF.lower()) in self.specs[0]


class HardwareRequest(NamedTuple):
    release: Release
    layout: Layout | None = None
    demands: tuple[Demand, ...] = ()
    isolates_groups: bool = False
    refusal: Finding | None = None  # Nova's API refuses the boot, so no host is asked. It has no subject
    unchecked: tuple[str, ...] = ()

    @property
    def needs_hardware(self) -> bool:
        return bool(self.layout or self.demands)

    @property
    def device_groups(self) -> list[DeviceGroup]:
        return [demand.group for demand in self.demands if demand.group]


class Aliases(NamedTuple):
    """[pci] alias, as one release reads it."""

    by_name: Mapping[str, Sequence[Alias]]
    in_placement: bool
    fault: str | None  # one bad alias makes Nova refuse them all


def read_aliases(given: Iterable[Any], release: Release, *, in_placement: bool = False) -> Aliases:
    """Each is JSON text or a mapping. `in_placement` is [filter_scheduler] pci_in_placement."""
    by_name, faults = defaultdict(list), []
    parsed = parse_aliases(list(given), Target((release,), "stated"), in_placement)
    for position, (alias, findings) in enumerate(parsed, 1):
        if alias and alias.is_sound:
            by_name[alias.name].append(alias)
        else:
            name = shown(alias.name) if alias else f"number {position}"
            faults.append(f"{name}: {(errors_in(findings) or findings)[0].text}")
    return Aliases(dict(by_name), in_placement, faults[0] if faults else None)


def hardware_request(flavor: Flavor, image: Image | None, release: Release, aliases: Aliases | None) -> HardwareRequest:
    """The flavor states vcpus and ram, and has passed the check with this image. None: the aliases are not known."""
    needs = needs_of(flavor, image, release)
    if not needs.aliases:
        return HardwareRequest(release, needs.layout)
    if aliases is None:
        names = ", ".join(dict.fromkeys(name for name, _ in needs.aliases))
        text = f"PCI devices ({names}) were not checked, because Nova's aliases are not known."
        return HardwareRequest(release, needs.layout, unchecked=(text,))
    for name, _ in needs.aliases:
        if refusal := _refusal(name, aliases, release):
            return HardwareRequest(release, refusal=refusal)
    demands = tuple(_demand(aliases, name, count, needs.pci_policy) for name, count in needs.aliases)
    return HardwareRequest(release, needs.layout, demands, needs.isolates_groups and aliases.in_placement)


def _refusal(name: str, aliases: Aliases, release: Release) -> Finding | None:
    found = misfits(aliases.by_name[name], release, aliases.in_placement) if name in aliases.by_name else ()
    fault = aliases.fault or next((f"{shown(name)}: {one.text}" for one in found), None)
    if fault:
        return Finding(Code.PCI_ALIAS, _KEY, f"no server of this flavor can boot, because of the PCI alias {fault}")
    if name in aliases.by_name:
        return None
    meant = closest(name, aliases.by_name)
    fix = did_you_mean(meant, "Add it to [pci] alias in nova.conf.")
    text = f"the PCI alias {shown(name)} is not defined, so no server of this flavor can boot. {fix}"
    return Finding(Code.UNKNOWN_ALIAS, _KEY, text, meant)


def _demand(aliases: Aliases, name: str, count: int, policy: str | None) -> Demand:
    first = aliases.by_name[name][0]
    group = DeviceGroup(first.placement_class, first.traits, count) if aliases.in_placement and count else None
    return Demand(name, count, tuple(map(_spec, aliases.by_name[name])), policy or first.numa_policy or "legacy", group)


def _spec(alias: Alias) -> Spec:
    """Only Placement heeds the resource class and the traits."""
    stated = {
        "vendor_id": alias.devices.only("vendor_id"),
        "product_id": alias.devices.only("product_id"),
        "dev_type": alias.device_type,
        "capability_type": alias.capability_type,
        "live_migratable": as_text(alias.live_migratable),
    }
    return tuple((name, value) for name, value in stated.items() if value)
