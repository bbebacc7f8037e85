"""What the scheduler's settings tell of flavors with no cloud."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..findings import Finding, errors_in
from ..flavors.api import Checker, Flavor
from ..releases import Release
from .hardware.api import hardware_request, read_aliases
from .model import Boot, Fleet
from .rules.context import Context
from .rules.filters import unread_specs
from .settings import Settings

_ANY_RAM = 1024**2  # MiB, for a flavor that leaves its size to the cloud


def unread_in(flavors: Sequence[Flavor], checker: Checker, settings: Settings) -> list[Finding]:
    """A flavor that Nova would refuse is left to its own check."""
    nowhere = Fleet((), (), settings.default_availability_zone)

    def of_release(release: Release) -> Iterator[Finding]:
        own, in_placement = checker.by_release[release], settings.pci_in_placement
        aliases = read_aliases(settings.alias, release, in_placement=in_placement) if settings.knows("alias") else None
        for flavor in flavors:
            sized = replace(flavor, vcpus=flavor.vcpus or 64, ram=flavor.ram or _ANY_RAM)
            if not errors_in(own.check(sized)):
                hardware = hardware_request(own.as_obeyed(sized), own.image, release, aliases)
                context = Context(nowhere, settings, release, Boot(), flavor.name, flavor.extra_specs or {})
                yield from unread_specs(context, hardware)

    return checker.target.judge(of_release)
