# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: device_clean
short_description: Clean burned one-time-use devices, and prove it
description:
  - Cleans each burned device by its profile, under a lock, and records the result on the host. It says which devices
    to release and which to burn; M(rackwright.openstack.placement_reserved) does that.
  - A device is never erased at a generation already cleaned, for an outdated scan, on hold, or while in use.
  - Give it the other devices too. It notes their generations, and asks to burn a free one that its record does not
    show clean.
  - One device's failure does not stop the others, and fails the task at the end.
options:
  devices:
    description: This host's devices, as M(rackwright.openstack.one_time_devices_info) has just returned them.
    type: list
    elements: dict
    required: true
requirements:
  - nvme-cli, for the NVMe steps
seealso:
  - module: rackwright.openstack.one_time_devices_info
  - module: rackwright.openstack.placement_reserved
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.cleaning
  - rackwright.openstack.deployment
  - rackwright.openstack.hold.reclaiming
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.common.host
"""

EXAMPLES = r"""
- name: Scan this host's devices
  rackwright.openstack.one_time_devices_info:
    cloud: mycloud
    hosts: ["{{ ansible_facts.fqdn }}"]
  delegate_to: localhost
  register: scan

- name: Clean those that are burned
  rackwright.openstack.device_clean:
    devices: "{{ scan.devices }}"
    erase: true
    profiles:
      - {name: disks, resource_class: CUSTOM_NVME, steps: [{step: nvme_erase}, {step: nvme_health}]}
  become: true
  register: cleaned

- name: Release the clean ones, and burn the doubtful ones
  rackwright.openstack.placement_reserved:
    cloud: mycloud
    inventories: "{{ cleaned.release + cleaned.burn }}"
  delegate_to: localhost
"""

RETURN = r"""
release:
  description: The devices whose record shows them cleaned, each with its scanned generation. Check mode adds none.
  returned: when the options are sound, also after a failure
  type: list
  elements: dict
  sample: [{provider: 563d9048-6cf5-48ca-83e7-0faf4371551c, resource_class: CUSTOM_NVME, reserved: 0, generation: 4}]
burn:
  description: The devices that must leave the pool.
  returned: when the options are sound, also after a failure
  type: list
  elements: dict
  sample: [{provider: 563d9048-6cf5-48ca-83e7-0faf4371551c, resource_class: CUSTOM_NVME, reserved: total}]
cleanings:
  description: The record of each cleaning of this run, as it is kept in the host's history.
  returned: when the options are sound, also after a failure
  type: list
  elements: dict
  sample: [{provider: "cmp7_0000:8A:00.0", generation: 4, outcome: cleaned, reasons: []}]
changes:
  description:
    - The C(name), C(address) and C(action) of each device whose record changed.
    - The action is V(cleaned), V(failed), V(unfit), V(released), V(adopted) or V(noted).
  returned: when the options are sound, also after a failure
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

from ..module_utils._core.one_time_use.host.api import CleanOptions, clean_devices
from ..module_utils._module import run_module


def main() -> None:
    run_module(clean_devices, CleanOptions)


if __name__ == "__main__":
    main()
