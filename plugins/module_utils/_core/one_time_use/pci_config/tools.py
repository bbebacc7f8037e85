"""The deployment tools that write Nova's files anew at each deploy. docs/deployment-tools.md has the sources."""

from __future__ import annotations

import glob
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...deployments import Deployment

EDPM_FILE = "25-nova-one-time-use.conf"
EDPM_PATTERN = "*nova*.conf"
_RELEASE_FILE = "etc/openstack-release"


class Tool(NamedTuple):
    title: str
    homes: tuple[str, ...]  # of Nova's files, below the host's root. The first that exists counts
    file: str
    signs: tuple[str, ...]  # patterns of paths that only its hosts have
    unit: str
    override_dir: str | None  # on the controller
    deploy: str  # takes {host} and {file}


TOOLS = {
    Deployment.KOLLA: Tool(
        "Kolla-Ansible",
        ("etc/kolla/nova-compute",),
        "nova.conf",
        ("etc/kolla/nova-compute",),
        "kolla-nova_compute-container",
        "/etc/kolla/config",
        "kolla-ansible reconfigure -i INVENTORY --tags nova --limit {host}",
    ),
    Deployment.OPENSTACK_ANSIBLE: Tool(
        "OpenStack-Ansible",
        ("etc/nova",),
        "nova.conf",
        ("openstack/venvs/nova-*", _RELEASE_FILE),
        "nova-compute",
        "/etc/openstack_deploy",
        "openstack-ansible openstack.osa.nova --limit localhost,{host}",
    ),
    Deployment.EDPM: Tool(
        "EDPM",
        ("var/lib/openstack/nova", "var/lib/openstack/config/nova"),
        EDPM_FILE,
        (f"var/lib/openstack/nova/{EDPM_PATTERN}", f"var/lib/openstack/config/nova/{EDPM_PATTERN}"),
        "edpm_nova_compute",
        None,
        "oc set data configmap/nova-extra-config --from-file={file}, and then create an "
        "OpenStackDataPlaneDeployment of the service nova",
    ),
}


def tool_on(root: str) -> tuple[Deployment, str] | None:
    """The tool that the host plainly belongs to, and the path that shows it."""
    for deployment, tool in TOOLS.items():
        for sign in tool.signs:
            found = glob.glob(os.path.join(glob.escape(root), sign))
            if found and not _is_ubuntus(found[0]):
                return deployment, min(found)
    return None


def _is_ubuntus(path: str) -> bool:
    """Its package openstack-release has a file of the same name as OpenStack-Ansible's."""
    with suppress(OSError):
        return path.endswith(_RELEASE_FILE) and b"OPENSTACK_CODENAME" in Path(path).read_bytes()
    return False
