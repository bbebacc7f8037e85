"""The ways in which OpenStack is installed on a host. Each area keeps its own paths and commands for them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from .errors import InputError
from .spelling import closest, squashed
from .values import shown


class Deployment(Enum):
    PACKAGES = "packages"
    KOLLA = "kolla-ansible"
    OPENSTACK_ANSIBLE = "openstack-ansible"
    EDPM = "edpm"


_NAMES = {
    **{one.value: one for one in Deployment},
    **dict.fromkeys(("kolla", "kayobe"), Deployment.KOLLA),
    "osa": Deployment.OPENSTACK_ANSIBLE,
    "rhoso": Deployment.EDPM,
}


@dataclass(frozen=True)
class ForDeployment:
    deployment: str | None = None

    @cached_property
    def deployed_by(self) -> Deployment | None:
        return deployment_named(self.deployment)


def deployment_named(text: str | None) -> Deployment | None:
    """None for a blank."""
    if not (text and text.strip()):
        return None
    if found := [one for name, one in _NAMES.items() if squashed(name) == squashed(text.strip())]:
        return found[0]
    meant = closest(text, _NAMES)
    raise InputError(
        f"deployment is {shown(text)}, which is no known way to install OpenStack. "
        f"{f'Did you mean {meant}? ' if meant else ''}"
        f"Set deployment, or openstack_deployment, to one of {', '.join(one.value for one in Deployment)}.",
        key="deployment",
    )
