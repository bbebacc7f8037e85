# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: one_time_host
short_description: Hold a compute host's one-time-use devices against a scan, and clean them
description:
  - The host's part of the role C(one_time_use). It takes turns with M(rackwright.openstack.one_time_pool).
  - Takes the host's own devices from the pool, and treats them as M(rackwright.openstack.device_clean) does.
  - A present device that an entry or the host's record calls one-time-use, and that Placement does not list as such, is
    the error C(never-burned).
  - EDPM's own cleaner on the host is the finding C(rival-cleaner). Nothing is cleaned or released beside it.
options:
  pool:
    description: As M(rackwright.openstack.one_time_pool) has just returned it. If unset, the host is only read.
    type: str
  compare:
    description: Whether to look for devices that Placement does not list, and to retire those of O(retire).
    type: bool
    default: true
  clean:
    description: Whether this is the turn to clean. Otherwise a device that is due only leads to a RV(request).
    type: bool
    default: false
  device_spec:
    description: The entries that the host should have, as in M(rackwright.openstack.nova_pci_config).
    type: raw
  nova_conf:
    description: The file that holds the compute service's C([pci]) section. It is only read, and may be missing.
      With O(deployment), the default stands for that one's file below O(root).
    type: path
    default: /etc/nova/nova.conf
  config_files:
    description: As in M(rackwright.openstack.nova_pci_config).
    type: list
    elements: path
  retire:
    description: Providers that are no longer one-time-use, by name or shell pattern. Their records are set aside.
    type: list
    elements: str
    default: []
  host_of_all:
    description: A name that every host has been given. As O(host) it is refused.
    type: str
requirements:
  - nvme-cli, for the NVMe steps
seealso:
  - module: rackwright.openstack.one_time_pool
  - module: rackwright.openstack.one_time_report
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.cleaning
  - rackwright.openstack.deployment
  - rackwright.openstack.hold
  - rackwright.openstack.hold.reclaiming
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Ask which devices should be one-time-use
  rackwright.openstack.one_time_host:
  become: true
  register: looked

- name: Fail if Nova does not burn one of them
  rackwright.openstack.one_time_devices_info:
    cloud: mycloud
    expected: ["{{ looked.expected }}"]
  delegate_to: localhost
"""

RETURN = r"""
names:
  description: The names that the host may have in Placement.
  returned: when the options are sound
  type: list
  elements: str
  sample: [cmp7]
expected:
  description: Those C(names), and the C(devices) that should be one-time-use.
  returned: without O(pool)
  type: dict
  sample: {names: [cmp7], devices: [{address: "0000:8a:00.0", stated: false, configured: true, recorded: false}]}
unread:
  description: Why a source of those devices could not be read.
  returned: without O(pool)
  type: list
  elements: str
  sample: []
request:
  description: What the host needs from M(rackwright.openstack.one_time_pool). Empty if nothing is left to do.
  returned: with O(pool), also after a device's failure
  type: dict
  sample: {names: [cmp7], is_name_stated: false, inventories: [], hold_aggregates: []}
devices:
  description: The host's devices. One whose hold the host remembers is C(held).
  returned: with O(pool), also after a device's failure
  type: list
  elements: dict
  sample: [{provider: "cmp7_0000:8A:00.0", resource_class: CUSTOM_NVME, state: burned, held: false}]
cleanings:
  description: The record of each cleaning, as it is kept in the host's history.
  returned: with O(pool), also after a device's failure
  type: list
  elements: dict
  sample: [{provider: "cmp7_0000:8A:00.0", generation: 4, outcome: cleaned, reasons: []}]
changes:
  description: As those of M(rackwright.openstack.device_clean), and with the action V(retired).
  returned: with O(pool), also after a device's failure
  type: list
  elements: dict
  sample: [{name: "cmp7_0000:8A:00.0", address: "0000:8a:00.0", action: cleaned}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.one_time_use.host.api import HostOptions, reconcile_host
from ..module_utils._module import run_module


def main() -> None:
    run_module(reconcile_host, HostOptions)


if __name__ == "__main__":
    main()
