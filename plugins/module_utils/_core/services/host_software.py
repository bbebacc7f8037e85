"""What to do about a library or a program that a host lacks. The fix depends on what has installed OpenStack there."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.util import find_spec

from ..commands import find_program
from ..deployments import Deployment
from ..errors import MissingLibraryError, RackwrightError
from ..findings import listed

_MODULES = {"libvirt-python": "libvirt", "ovsdbapp": "ovsdbapp", "Jinja2": "jinja2"}
_DEBS = {
    **{library: f"python3-{module}" for library, module in _MODULES.items()},
    "haproxy": "haproxy",
    "ip": "iproute2",
}
_RPMS = {**_DEBS, "ip": "iproute"}
_CAUSES = {
    Deployment.PACKAGES: "",
    Deployment.KOLLA: "Kolla-Ansible installs its software only in containers. ",
    Deployment.OPENSTACK_ANSIBLE: "OpenStack-Ansible's virtual environments are not used, as upgrades replace them. ",
    Deployment.EDPM: "EDPM installs Nova's and Neutron's software only in containers. ",
}


class _MissingPackageError(MissingLibraryError):
    def __init__(self, deployment: Deployment, libraries: Sequence[str], programs: Sequence[str] = ()) -> None:
        is_red_hat = deployment is Deployment.EDPM or find_program("dnf")
        tool, packages = ("dnf", _RPMS) if is_red_hat else ("apt", _DEBS)
        lacks = [f"The host lacks {listed(programs)}. "] if programs else []
        lacks += [f"{sys.executable} lacks {listed(libraries)}. "] if libraries else []
        command = " ".join([tool, "install", *(packages[name] for name in (*programs, *libraries))])
        python = ", and set ansible_python_interpreter to /usr/bin/python3" if libraries else ""
        RackwrightError.__init__(self, f"{''.join(lacks)}{_CAUSES[deployment]}Run {command} on the host{python}.")


def missing_library(library: str, deployment: Deployment | None) -> MissingLibraryError:
    return _MissingPackageError(deployment, [library]) if deployment else MissingLibraryError(library, sys.executable)


def require_software(deployment: Deployment | None, libraries: Sequence[str], programs: Sequence[str] = ()) -> None:
    """All at once. Without a deployment, and for a program of the user's choice, it is named where it is needed."""
    libraries = [library for library in libraries if not find_spec(_MODULES[library])]
    programs = [program for program in programs if program in _DEBS and not find_program(program)]
    if deployment and (libraries or programs):
        raise _MissingPackageError(deployment, libraries, programs)
