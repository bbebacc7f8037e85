# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: role_check
short_description: Refuse a near miss of a role's variables that guard against a loss
description:
  - Ansible passes over a variable that no role reads, so C(one_time_use_holds) would hold nothing, and
    C(flavors_prune_patterns) would not limit a prune. Each role of the collection starts with this check.
  - A variable is let through if the real one has its value too. For any other of your own, ignore
    C(mistyped-variable).
  - It also refuses a path that a systemd unit would misread, and a config drive that belongs to no listed domain.
  - Runs on the controller.
options:
  role:
    description: The role's name.
    type: str
    choices: [one_time_use, flavors, deploy_templates, aggregates, device_tags, guest_device_roles, metadata_datapath]
    required: true
  cloud_of_run:
    description: A label from P(rackwright.openstack.role_connection#lookup). A host with another is refused.
    type: str
seealso:
  - module: rackwright.openstack.site_settings
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
"""

EXAMPLES = r"""
- name: Look for a mistyped hold
  rackwright.openstack.role_check:
    role: one_time_use
"""

RETURN = r"""
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

# The action plugin of the same name does the work.
