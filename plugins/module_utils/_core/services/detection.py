"""Work out a cloud's release from what its services offer. Nova and Ironic need not be at the same one."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from ..cloud import Cloud, Version
from ..codes import Code
from ..errors import CloudError
from ..findings import Finding
from ..releases import NEWEST, OLDEST, Release, Target, numbers_of
from .placement import Placement

# The newest API version of each release
_NOVA = dict(zip(Release, ((2, 96), (2, 96), (2, 100), (2, 100), (2, 103), (2, 104))))
_IRONIC = dict(zip(Release, ((1, 90), (1, 93), (1, 96), (1, 101), (1, 111), (1, 115))))
# Nova cannot run beside a Placement that lacks these, and only its hosts of that release report them.
_TRAITS = {Release.DALMATIAN: "COMPUTE_SECURITY_TPM_TIS", Release.FLAMINGO: "COMPUTE_USB_MODEL_QEMU_XHCI"}


def nova_target(cloud: Cloud, stated: Release | None, *, for_upgrade: bool = False) -> Target:
    """With `for_upgrade`, a stated release that one upgrade would reach is no mistake."""
    offered = cloud.service("compute", "Nova", 2).newest
    found, evidence = _offering(offered, _NOVA), _evidence("Nova", offered)
    if offered and len(found) == 2 and found[1] in _TRAITS:
        with suppress(CloudError):  # only an admin may ask Placement, and then both releases remain
            found, evidence = _by_trait(Placement(cloud), found, evidence)
    return _target(found, evidence, _is_supported(offered, _NOVA), stated, for_upgrade)


def ironic_target(cloud: Cloud, stated: Release | None, *, for_upgrade: bool = False) -> Target:
    offered = cloud.service("baremetal", "Ironic", 1).newest
    found, evidence = _offering(offered, _IRONIC), _evidence("Ironic", offered)
    return _target(found, evidence, _is_supported(offered, _IRONIC), stated, for_upgrade)


def _offering(offered: Version | None, newest_of: Mapping[Release, Version]) -> tuple[Release, ...]:
    """A version between those of two releases leaves both."""
    if offered is None:
        return tuple(Release)
    same = tuple(one for one in Release if newest_of[one] == offered)
    before = [one for one in Release if newest_of[one] < offered]
    after = [one for one in Release if newest_of[one] > offered]
    return same or (*before[-1:], *after[:1])


def _is_supported(offered: Version | None, newest_of: Mapping[Release, Version]) -> bool:
    return offered is None or newest_of[OLDEST] <= offered <= newest_of[NEWEST]


def _evidence(service: str, offered: Version | None) -> str:
    return f"{service} offers " + ("API version {}.{}".format(*offered) if offered else "no API version")


def _by_trait(placement: Placement, found: tuple[Release, ...], evidence: str) -> tuple[tuple[Release, ...], str]:
    """That Placement merely knows the trait says nothing, since it is upgraded before Nova."""
    trait = _TRAITS[found[1]]
    if not placement.has_trait(trait):
        return found[:1], f"{evidence}, and Placement lacks the trait {trait}"
    if placement.has_trait(trait, on_a_provider=True):
        return found[1:], f"{evidence}, and a host reports the trait {trait}"
    return found, evidence


def _target(
    found: tuple[Release, ...], evidence: str, is_supported: bool, stated: Release | None, for_upgrade: bool
) -> Target:
    is_evident = is_supported and len(found) < len(Release)
    releases, source = ((stated,), "stated") if stated else (found, "detected" if is_evident else "assumed")
    side = "older" if found == (OLDEST,) else "newer"
    cloud_is = f"{evidence}, so it is " + (
        numbers_of(found) if is_supported else f"{side} than every release that the checks know"
    )
    if stated and stated not in found:
        if for_upgrade and is_supported and any(stated in one.upgrades for one in found):
            text = f"{cloud_is}. It is checked as if it had been upgraded to {stated.number}."
            return Target(releases, source, (Finding(Code.WRONG_RELEASE, "release", text, None, "cloud", True),))
        text = f"the release is stated as {stated.number}, but {cloud_is}. Correct openstack_release, or leave it out."
        return Target(releases, source, (Finding(Code.WRONG_RELEASE, "release", text, found[-1].number, "cloud"),))
    if is_supported:
        return Target(releases, source, unrefuted=found if stated else ())
    text = f"{cloud_is}. It is checked as {found[0].number}."
    return Target(releases, source, (Finding(Code.UNKNOWN_RELEASE, "release", text, subject="cloud", lenient=True),))
