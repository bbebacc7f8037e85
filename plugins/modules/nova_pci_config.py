# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: nova_pci_config
short_description: Write and check a compute host's PCI settings, without losing a burn
description:
  - Sets C(device_spec) in the C([pci]) section, and turns C(report_in_placement) on if an entry is one-time-use.
    Every other byte stays, and so do the file's owner, mode, SELinux label and symbolic links.
  - Checks the entries as the filter P(rackwright.openstack.device_spec#filter) does, and against the host's devices.
    One error means no write at all. Results and the diff show only these two options.
  - Where the tool of O(deployment) owns the file, nothing is written. The entries are checked as they would stand after
    its next deploy, and a file that differs is the error C(not-deployed).
    M(rackwright.openstack.nova_pci_override) then writes the tool's override.
  - An entry with C(live_migratable) is held against the versions of the host's libvirt and QEMU, which needs
    libvirt-python.
  - Unless O(release) is given, that of O(pool) counts. With O(pool) and nothing to change, a nova-compute whose last
    start has failed is the error C(service-down), with the cause from its log.
  - It does not restart nova-compute. The controllers need C([filter_scheduler]pci_in_placement).
options:
  path:
    description:
      - The file to edit, which has to exist. It is not taken to be below O(root).
      - With O(deployment), the default stands for that one's file below O(root), unless O(config_files) names it too.
    type: path
    default: /etc/nova/nova.conf
  device_spec:
    description:
      - All the entries that the file should have, in order, each a mapping or JSON text. They also replace those under
        the option's old names. An empty list needs O(force).
      - If unset, the file is only checked.
    type: raw
  one_time_use:
    description: Tag every entry of O(device_spec) as one-time-use, but for those that state the tag themselves.
    type: bool
    default: false
  devices:
    description:
      - This host's devices, as C(one_time_devices_info) returns them. One that is not free, or is held, has to keep its
        provider, its resource class and its tag.
      - If unset, or empty on a host that has such devices, that goes for every device that a one-time-use entry of the
        file could match.
    type: list
    elements: dict
  pool:
    description: In place of O(devices), the C(pool) of M(rackwright.openstack.one_time_pool), from which the host takes
      its own.
    type: str
  host:
    description: This host's name in Placement, if that is neither its host name nor its fully qualified one.
    type: str
  force:
    description: Make a change that loses a burn, with a warning.
    type: bool
    default: false
  config_files:
    description:
      - Every file and folder that nova-compute reads, in its order. Their entries count too, and are never changed.
      - If unset, they are C(nova.conf), C(nova-compute.conf), C(nova.conf.d) and C(nova-compute.conf.d) around O(path),
        and the tag has to hold in every order in which Nova may read those and the other C(.conf) files beside it.
        With O(deployment), only the order in which the host starts Nova counts, if that can be told.
    type: list
    elements: path
  root:
    description: The host's root folder. The devices, libvirt's socket and Nova's log are looked for in it.
    type: path
    default: /
seealso:
  - module: rackwright.openstack.nova_pci_override
  - module: rackwright.openstack.nova_pci_undo
  - module: rackwright.openstack.one_time_devices_info
  - {plugin: rackwright.openstack.device_spec, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
  - rackwright.openstack.deployment
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Check what the host has
  rackwright.openstack.nova_pci_config:
  become: true

- name: Offer its NVMe disks for one use at a time
  rackwright.openstack.nova_pci_config:
    device_spec:
      - {vendor_id: "144d", product_id: "a80a", resource_class: CUSTOM_NVME, one_time_use: true}
    devices: "{{ scan.devices | selectattr('host', 'eq', inventory_hostname) }}"
  become: true
  notify: Restart nova-compute
"""

RETURN = r"""
device_spec:
  description: The file's entries after the task, as one line of JSON each.
  returned: success
  type: list
  elements: str
  sample: ['{"vendor_id": "144d", "product_id": "a80a", "resource_class": "CUSTOM_NVME", "one_time_use": "true"}']
report_in_placement:
  description: Whether the option is on after the task.
  returned: success
  type: bool
  sample: true
matched:
  description:
    - The host's devices that an entry matches.
    - Each has C(address), C(vendor_id), C(product_id), C(resource_class) and C(one_time_use).
  returned: success
  type: list
  elements: dict
  sample:
    - {address: "0000:8a:00.0", vendor_id: 144d, product_id: a80a, resource_class: CUSTOM_NVME, one_time_use: true}
expected:
  description: The host's C(names) and its one-time-use C(devices), for M(rackwright.openstack.one_time_devices_info).
  returned: success
  type: dict
  sample: {names: [cmp7], devices: [{address: "0000:8a:00.0", stated: false, configured: true, recorded: false}]}
unprotected:
  description: The providers among those that O(pool) lacks. Nova does not burn their devices yet.
  returned: success
  type: list
  elements: str
  sample: ["cmp7_0000:8A:00.0"]
path:
  description: The file that was edited or checked.
  returned: success
  type: str
  sample: /etc/kolla/nova-compute/nova.conf
restart_command:
  description: The words of the command that restarts nova-compute under O(deployment). Empty if it is not known.
  returned: success
  type: list
  elements: str
  sample: [systemctl, restart, openstack-nova-compute]
checked:
  description: The host's verdict on the entries, packed for M(rackwright.openstack.nova_pci_override).
  returned: if a tool owns the file, also after a failure
  type: str
  sample: eJyrVspLzE0tVrKK...
undo:
  description: How to take the write back, packed for M(rackwright.openstack.nova_pci_undo). It holds no other option.
  returned: changed
  type: str
  sample: eJyrVipILMlQslLS...
  version_added: 0.2.0
release:
  description: The release that the entries were checked against, or those that the cloud may be.
  returned: success
  type: str
  sample: "2025.2"
release_source:
  description: Whether that was V(stated), V(detected) or V(assumed).
  returned: success
  type: str
  sample: detected
changes:
  description: The C(name) of the file and its section, with the C(action) V(update), if they differed.
  returned: success
  type: list
  elements: dict
  sample: [{name: "/etc/nova/nova.conf [pci]", action: update}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.one_time_use.pci_config.api import ConfigOptions, configure_pci
from ..module_utils._module import run_module


def main() -> None:
    run_module(configure_pci, ConfigOptions, mutually_exclusive=[("devices", "pool")])


if __name__ == "__main__":
    main()
