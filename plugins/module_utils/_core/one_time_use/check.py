"""The devices that a host takes for one-time-use, held against those that Placement lists as such."""

from __future__ import annotations

from collections.abc import Iterable

from ..codes import Code
from ..errors import CloudError
from ..findings import Finding
from ..releases import ASSUMED, Target
from .model.devices import BURNING, TRAIT
from .model.pool import Expected, ExpectedDevice

_NEEDS = f"needs OpenStack {BURNING.since.number} (Nova {BURNING.since.value}) or later"
NEEDS_RELEASE = (
    f"Placement does not know the trait {TRAIT}, so Nova burns no device. "
    f"One-time use {_NEEDS}. Upgrade Placement and Nova."
)


class NoTraitError(CloudError):
    """The cloud is too old for one-time use."""


def unprotected(expected: Expected, providers: Iterable[str] | None, target: Target = ASSUMED) -> list[Finding]:
    """`providers` are those with the trait. None: Placement does not know it."""
    names = list(providers or ())
    has_others = bool(expected.listed_among(names))
    findings = []
    for device in expected.unlisted(names):
        source = "device_spec" if device.stated else "Nova's settings" if device.configured else "the host's record"
        causes = NEEDS_RELEASE if providers is None else _causes(device, expected, has_others=has_others)
        if providers is not None and not any(release in BURNING for release in target.releases):
            causes = (
                f"The cloud is {target.label}, whose Nova ignores the tag: one-time use {_NEEDS}. "
                "Offer the device to no tenant until the upgrade."
            )
        text = (
            f"It is one-time-use by {source}, and Placement does not list it as such, "
            f"so it can pass from one tenant to the next uncleaned. {causes}"
        )
        findings.append(Finding(Code.NEVER_BURNED, "one_time_use", text, subject=expected.provider(device)))
    return findings


def _causes(device: ExpectedDevice, expected: Expected, *, has_others: bool) -> str:
    causes = []
    if not device.configured:
        certainty = "has" if device.configured is False else "may have"
        causes.append(f"nova.conf {certainty} no tag for it, as after a redeploy that wrote the file anew")
    causes += ["nova-compute was not restarted since the tag was set", "an untagged entry of another file comes first"]
    if not has_others:
        causes.append(f"the host's Nova ignores the tag (one-time use {_NEEDS})")
        causes.append(f"Placement knows the host by another name than {expected.names[0]} (set one_time_use_host)")
    retire = " To end its one-time use on purpose, remove its tag and name it in one_time_use_retire."
    return f"Likely causes: {'; '.join(causes)}. Disable the host's compute service until that is mended.{retire}"
