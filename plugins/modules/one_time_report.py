# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: one_time_report
short_description: Show what a run did to a host's one-time-use devices, and fail if it went wrong
description:
  - The role C(one_time_use) goes on after a device's failure, and ends with this.
  - Runs on the controller.
options:
  results:
    description: The host's results of M(rackwright.openstack.one_time_host), in their order.
    type: list
    elements: dict
    default: []
  scans:
    description: The results of M(rackwright.openstack.one_time_pool).
    type: list
    elements: dict
    default: []
  answers_for_pool:
    description: Whether this host also reports what the scans found on others.
    type: bool
    default: false
seealso:
  - module: rackwright.openstack.one_time_host
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.common.reads
"""

EXAMPLES = r"""
- name: Show a host that had nothing to do
  rackwright.openstack.one_time_report:
    results: [{names: [cmp7], devices: []}]
"""

RETURN = r"""
report:
  description: The host's devices and findings, as P(rackwright.openstack.readable#filter) shapes a text.
  returned: always
  type: raw
  sample: "0 free, 0 in use, 0 burned, 0 exposed\n0 errors, 0 warnings"
"""

# The action plugin of the same name does the work.
