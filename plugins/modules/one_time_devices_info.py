# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: one_time_devices_info
short_description: List the one-time-use PCI devices and their states
description:
  - Finds the providers with the trait C(HW_PCI_ONE_TIME_USE) in Placement, and reads each at one generation.
  - Fails if Placement does not know that trait, as before OpenStack 2025.2.
  - An entry of O(hold) that matches no device is an error, because the device that was meant would be erased.
options:
  hosts:
    description: Only the devices of these hypervisors, by name or shell pattern. If unset, those of all.
    type: list
    elements: str
  resource_classes:
    description: Only the devices of these classes. C(CUSTOM_) may be left out. If unset, those of all.
    type: list
    elements: str
  expected:
    description:
      - The C(expected) that M(rackwright.openstack.nova_pci_config) or M(rackwright.openstack.one_time_host) returned,
        for each host.
      - A device among them that Placement does not list as one-time-use is the error C(never-burned).
    type: list
    elements: dict
    default: []
  restart_timeout:
    description:
      - Seconds to wait, just after a restart, for each O(expected) host's nova-compute to report and for its devices
        to be listed. With 0, nothing is waited for. With more, check mode passes over O(expected).
    type: int
    default: 0
seealso:
  - module: rackwright.openstack.device_clean
  - module: rackwright.openstack.placement_reserved
  - {plugin: rackwright.openstack.devices_report, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.hold
  - rackwright.openstack.release
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
"""

EXAMPLES = r"""
- name: Scan the devices of one rack
  rackwright.openstack.one_time_devices_info:
    cloud: mycloud
    hosts: ["rack7-*"]
  register: scan

- name: Burn those that are exposed
  rackwright.openstack.placement_reserved:
    cloud: mycloud
    inventories: "{{ scan.burn }}"
"""

RETURN = r"""
devices:
  description: The devices, by provider name.
  returned: success, and when a finding is an error
  type: list
  elements: dict
  contains:
    provider:
      description: The provider's name.
      type: str
      sample: "cmp7_0000:8A:00.0"
    uuid:
      description: The provider's UUID.
      type: str
      sample: 563d9048-6cf5-48ca-83e7-0faf4371551c
    host:
      description: The hypervisor's name. Null if the provider's name is not one that Nova gives.
      type: str
      sample: cmp7
    address:
      description: The PCI address, in lower case. Null if the host is.
      type: str
      sample: "0000:8a:00.0"
    resource_class:
      description: The class of the provider's inventory.
      type: str
      sample: CUSTOM_NVME
    generation:
      description: The generation at which the state was read.
      type: int
      sample: 4
    state:
      description: V(free), V(in_use), V(burned) (reserved and unused) or V(exposed) (used and not reserved).
      type: str
      sample: burned
    held:
      description: Whether it is on hold.
      type: bool
      sample: false
    surveyed_at:
      description: The time of the scan, in UTC.
      type: str
      sample: "2026-12-29T11:05:35.571478+00:00"
burn:
  description: The exposed devices and the free ones on hold, ready for M(rackwright.openstack.placement_reserved).
  returned: success, and when a finding is an error
  type: list
  elements: dict
  sample: [{provider: 563d9048-6cf5-48ca-83e7-0faf4371551c, resource_class: CUSTOM_NVME, reserved: total}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.one_time_use.placement.api import ListOptions, list_devices
from ..module_utils._module import run_module


def main() -> None:
    run_module(list_devices, ListOptions)


if __name__ == "__main__":
    main()
