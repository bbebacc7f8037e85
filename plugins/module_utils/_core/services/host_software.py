"""What to do about a library or a program that a host lacks. The fix depends on what has installed OpenStack there."""

from __future__ import annotations

import sys

from ..deployments import Deployment
from ..errors import MissingLibraryError, RackwrightError

# The same in the Debian and the Red Hat family
_PACKAGES = {"libvirt-python": "python3-libvirt", "ovsdbapp": "python3-ovsdbapp", "Jinja2": "python3-jinja2"}
_INSTALL = {
    Deployment.PACKAGES: "Install the distribution's package {}",
    Deployment.KOLLA: "Kolla-Ansible has it only in containers. Install the distribution's package {} on the host",
    Deployment.OPENSTACK_ANSIBLE: (
        "OpenStack-Ansible's virtual environments change with each upgrade. Install the distribution's package {}"
    ),
    Deployment.EDPM: "EDPM has it only in containers. Run dnf install {} on the node",
}


class _MissingPackageError(MissingLibraryError):
    def __init__(self, message: str) -> None:
        RackwrightError.__init__(self, message)


def missing_library(library: str, deployment: Deployment | None) -> MissingLibraryError:
    if deployment is None:
        return MissingLibraryError(library, sys.executable)
    return _MissingPackageError(
        f"The Python package {library} is missing from {sys.executable}. "
        f"{_INSTALL[deployment].format(_PACKAGES[library])}, and set ansible_python_interpreter to /usr/bin/python3."
    )
