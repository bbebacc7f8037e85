"""What Nova's API refuses before the scheduler is asked."""

from __future__ import annotations

from collections.abc import Iterator

from ..codes import Code
from ..findings import Finding
from ..flavors.api import Flavor
from ..spelling import closest, did_you_mean
from .images import BootImage
from .model import Boot
from .rules.affinity import GROUP_FILTERS
from .rules.context import Context


def missing_sizes(flavor: Flavor) -> Iterator[Finding]:
    if flavor.vcpus is None or flavor.ram is None:
        text = (
            "a flavor cannot be placed without vcpus and ram. State both, or leave the catalog out to use live flavors."
        )
        yield Finding(Code.INCOMPLETE_FLAVOR, "vcpus" if flavor.vcpus is None else "ram", text, subject=flavor.name)


def oversized(flavor: Flavor, image: BootImage | None) -> Iterator[Finding]:
    if image and flavor.disk and image.size_gb > flavor.disk:
        cause = f"disk is {flavor.disk}, and the image's data needs {image.size_gb}"
        text = f"{cause}, so the flavor cannot boot that image. Raise disk."
        yield Finding(Code.IMAGE_CONFLICT, "disk", text, subject=flavor.name)


def refusals(flavor: Flavor, context: Context) -> Iterator[Finding]:
    """The flavor is sound, and this user, zone or image cannot have it."""
    for key, text in _refusals(flavor, context):
        yield Finding(Code.NO_HOST, key, text, subject=flavor.name)


def _refusals(flavor: Flavor, context: Context) -> Iterator[tuple[str, str]]:
    boot, fleet = context.boot, context.fleet
    if boot.refusal:
        yield "image", boot.refusal
    if _is_private_to(flavor, boot) and flavor.access is not None and boot.project not in flavor.access:
        yield "access", "the flavor is private, and the project has no access to it. Add the project to access."
    if boot.zone and fleet.aggregates is not None and boot.zone not in fleet.zones:
        zones = sorted(fleet.zones)
        fix = did_you_mean(
            closest(boot.zone, zones), f"Choose one of {', '.join(zones)}." if zones else "Enable a host."
        )
        yield "availability_zone", f"the zone {boot.zone} has no host that is enabled, so Nova refuses it. {fix}"
    if boot.group and not context.settings.runs(name := GROUP_FILTERS[boot.group.policy]):
        yield "group", f"the server group has the policy {boot.group.policy}, and {name} is not enabled. Enable it."


def admission_doubts(flavor: Flavor, boot: Boot) -> Iterator[str]:
    if _is_private_to(flavor, boot) and flavor.access is None:
        yield "The flavor is private, and it is not known whether the project has access."
    if not flavor.disk and (boot.image or boot.project) and not (boot.from_volume or boot.is_privileged):
        yield "The flavor has disk 0, so by Nova's default policy only an admin can boot it from an image."
    if (flavor.extra_specs or {}).get("accel:device_profile"):
        yield "The accelerators of accel:device_profile were not checked."


def _is_private_to(flavor: Flavor, boot: Boot) -> bool:
    return flavor.is_public is False and bool(boot.project) and not boot.is_privileged
