# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: nova_pci_override
short_description: Write a host's PCI settings into the override of Kolla-Ansible, OpenStack-Ansible or EDPM
description:
  - Delegate it to the host on which the tool is run, after M(rackwright.openstack.nova_pci_config)
    has checked the entries on the compute host. It does not run the tool. See docs/deployment-tools.md.
  - The file's other settings stay as they are, and the diff does not show them.
  - While the host does not have the entries, the findings hold the error C(not-deployed), with the command to run. That
    does not fail the task, because Ansible would then hide the diff.
options:
  device_spec:
    description: All the host's entries, as they were given to M(rackwright.openstack.nova_pci_config).
    type: raw
    required: true
  one_time_use:
    description: As it was given to M(rackwright.openstack.nova_pci_config).
    type: bool
    default: false
  path:
    description: As it was given to M(rackwright.openstack.nova_pci_config). Under EDPM it names the override too.
    type: str
    default: /etc/nova/nova.conf
  checked:
    description: The C(checked) that M(rackwright.openstack.nova_pci_config) returned for these entries.
    type: str
    required: true
  name:
    description: The host's name in the tool's inventory.
    type: str
    required: true
  override_dir:
    description:
      - The folder that the tool reads, as a full path. It has to exist.
      - The default is C(/etc/kolla/config) for Kolla-Ansible and C(/etc/openstack_deploy) for OpenStack-Ansible. For
        EDPM, give the folder with the files of the ConfigMap C(nova-extra-config).
    type: path
  peers:
    description:
      - The hosts of the run, each with its C(checked), C(name) and C(override_dir).
      - Under EDPM, all with this folder must have passed the same entries. Otherwise no other may have this O(name).
    type: list
    elements: dict
    default: []
  pool:
    description:
      - Under EDPM, the C(pool) of M(rackwright.openstack.one_time_pool). No device of a host outside O(peers) may lose
        its burn.
      - If unset, that goes for every device that a one-time-use entry of the old override could match.
    type: str
  force:
    description: Make a change that loses such a burn, with a warning.
    type: bool
    default: false
requirements:
  - PyYAML, for OpenStack-Ansible
seealso:
  - module: rackwright.openstack.nova_pci_config
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.deployment
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Check the entries against the host
  rackwright.openstack.nova_pci_config:
    deployment: kolla-ansible
    device_spec: "{{ entries }}"
    ignore: [not-deployed]
  become: true
  register: host

- name: Write the override
  rackwright.openstack.nova_pci_override:
    deployment: kolla-ansible
    device_spec: "{{ entries }}"
    checked: "{{ host.checked }}"
    name: "{{ inventory_hostname }}"
  delegate_to: localhost
"""

RETURN = r"""
file:
  description: The override.
  returned: success
  type: str
  sample: /etc/kolla/config/nova/cmp7/nova-compute.conf
deploy_command:
  description: What puts the override on the host.
  returned: success
  type: str
  sample: kolla-ansible reconfigure -i INVENTORY --tags nova --limit cmp7
changes:
  description: The C(name) of the file, with the C(action) V(create) or V(update), if it differed.
  returned: success
  type: list
  elements: dict
  sample: [{name: /etc/kolla/config/nova/cmp7/nova-compute.conf, action: create}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.one_time_use.override.api import OverrideOptions, write_override
from ..module_utils._module import run_module


def main() -> None:
    run_module(write_override, OverrideOptions)


if __name__ == "__main__":
    main()
