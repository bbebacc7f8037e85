# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: host_program
short_description: Install one of the collection's stand-alone programs
description:
  - Writes one executable file that holds the same code as the modules, and runs on Python 3.9 or later without Ansible.
  - The file changes only when that code does. The roles use this module, and so can an image build.
options:
  name:
    description:
      - V(guest-device-roles) names a guest's tagged devices at boot and at hot-plug.
      - V(metadata-reconciler) keeps a host's metadata datapath up.
    type: str
    choices: [guest-device-roles, metadata-reconciler]
    required: true
  dest:
    description: The file to write. Missing folders are made.
    type: path
    required: true
  python:
    description: The interpreter that is to run the program. If unset, the one that runs this module.
    type: str
seealso:
  - module: rackwright.openstack.guest_device_roles
  - module: rackwright.openstack.metadata_datapath
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.host
  - rackwright.openstack.common.writes
"""

EXAMPLES = r"""
- name: Put the guest's tool into an image that is mounted here
  rackwright.openstack.host_program:
    name: guest-device-roles
    dest: /mnt/image/usr/local/sbin/guest-device-roles
    python: /usr/bin/python3
"""

RETURN = r"""
checksum:
  description: The file's SHA-256.
  returned: success
  type: str
  sample: 4db546e61d8114f0fdac19e3ffcaae2bfa83fa205aadc041e6b1fa83aaf50b8d
changes:
  description: The C(name) of the file and the C(action), if it changed.
  returned: success
  type: list
  elements: dict
  sample: [{name: /usr/local/sbin/guest-device-roles, action: create}]
findings:
  description: Always empty.
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.programs import ProgramOptions, install_program
from ..module_utils._module import run_module


def main() -> None:
    run_module(install_program, ProgramOptions)


if __name__ == "__main__":
    main()
