"""The release of the Nova that fills the pool. It is asked for only where the answer depends on it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...cloud import Cloud
from ...codes import Code
from ...errors import CloudError
from ...findings import Finding
from ...releases import ForRelease, Target
from ...services.detection import nova_target
from ...services.placement import Placement
from ..check import NoTraitError, unprotected
from ..model.devices import BURNING
from ..model.holds import Provider
from ..model.pool import Expected
from .scan import one_time_providers


def before_writing(cloud: Cloud, options: ForRelease) -> tuple[Target, list[Provider]]:
    """An older cloud has no pool, and still has [pci] settings to write."""
    target = _asked(cloud, options)
    try:
        return target, one_time_providers(Placement(cloud))
    except NoTraitError:
        older = tuple(release for release in target.releases if release not in BURNING)
        if not older:
            raise
        return target._replace(releases=older), []


def behind(cloud: Cloud, options: ForRelease, providers: Collection[object]) -> Target:
    """A provider with the trait shows that Nova burns, so a pool in use costs no request."""
    stated = options.offline_target
    if providers and stated.releases[0] in BURNING:
        return stated
    return _quietly(_asked(cloud, options))


def unlisted(
    cloud: Cloud, options: ForRelease, expected: Sequence[Expected], providers: Collection[str]
) -> list[Finding]:
    """The devices that Nova does not burn, and what is wrong with a stated release."""
    if not (options.stated_release or any(host.unlisted(providers) for host in expected)):
        return []
    target = _quietly(_asked(cloud, options))
    return [*target.findings, *(finding for host in expected for finding in unprotected(host, providers, target))]


def _asked(cloud: Cloud, options: ForRelease) -> Target:
    try:
        return nova_target(cloud, options.stated_release)
    except CloudError as error:
        target = options.offline_target
        text = f"Nova could not be asked for its release, so {target.label} is taken. {error}"
        return target._replace(findings=(Finding(Code.NOT_AUDITED, "release", text, subject="cloud"),))


def _quietly(target: Target) -> Target:
    """Where the release only explains another finding, it is no loss if it is not known."""
    return target._replace(findings=tuple(one for one in target.findings if one.code is Code.WRONG_RELEASE))
