# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: one_time_pool
short_description: Scan, burn and release the one-time-use devices of many hosts at once
description:
  - The controller's part of the role C(one_time_use). It takes turns with M(rackwright.openstack.one_time_host).
  - Burns and releases what the hosts have asked for, scans, and burns what is exposed or on hold.
  - An error among the findings does not fail the task, so that one device does not stop the others.
options:
  requests:
    description: The C(request) of each host. If there are any, only those hosts' devices are scanned.
    type: list
    elements: dict
    default: []
  host_names:
    description: For each host of the play, the names that it goes by. A host that shares a given name is left alone.
    type: list
    elements: list
    default: []
  burn:
    description: Whether to burn the devices that are exposed, or free and on hold.
    type: bool
    default: true
  detect_release:
    description:
      - Whether to work out the release in any case, for M(rackwright.openstack.nova_pci_config). A wrong O(release)
        then fails the task, and a cloud before 2025.2 has an empty pool.
      - Otherwise Nova is asked only if the pool is empty, or if O(release) is one that burns no device.
    type: bool
    default: false
    version_added: 0.2.0
seealso:
  - module: rackwright.openstack.one_time_host
  - module: rackwright.openstack.one_time_devices_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.hold
  - rackwright.openstack.release
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
"""

EXAMPLES = r"""
- name: Scan the pool, and burn what is exposed
  rackwright.openstack.one_time_pool:
    cloud: mycloud
  register: scanned
"""

RETURN = r"""
pool:
  description: The scan, packed for the hosts of this run. In check mode it shows the pool as it would be.
  returned: success
  type: str
  sample: eJy...
text:
  description: The devices that are not free or in use, and a count by state.
  returned: success
  type: str
  sample: "cmp7_0000:8A:00.0: burned\n0 free, 0 in use, 1 burned, 0 exposed"
release:
  description: The cloud's release, or those that it may be.
  returned: success
  type: str
  sample: "2025.2"
release_source:
  description: Whether that was V(stated), V(detected) or V(assumed).
  returned: success
  type: str
  sample: detected
changes:
  description: As those of M(rackwright.openstack.placement_reserved).
  returned: success
  type: list
  elements: dict
  sample: [{name: "cmp7_0000:8A:00.0", action: update, before: {CUSTOM_NVME: 1}, after: {CUSTOM_NVME: 0}}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.one_time_use.placement.api import PoolOptions, reconcile_pool
from ..module_utils._module import run_module


def main() -> None:
    run_module(reconcile_pool, PoolOptions)


if __name__ == "__main__":
    main()
