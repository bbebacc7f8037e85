# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: role_connection
short_description: Work out the connection options that a role hands to its modules
description:
  - Joins the role's C(ROLE_connection), a mapping or its YAML text, with its C(ROLE_cloud) and the run's region.
  - It serves the collection's own roles.
options:
  _terms:
    description: The role's name.
    type: list
    elements: str
    required: true
  label:
    description: Whether to return only a text that names the cloud and the region, and holds no credential.
    type: bool
    default: false
seealso:
  - module: rackwright.openstack.role_check
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
"""

EXAMPLES = r"""
- name: List the flavors of the cloud that the role flavors would use
  rackwright.openstack.flavors_info:
  module_defaults:
    rackwright.openstack.flavors_info: "{{ lookup('rackwright.openstack.role_connection', 'flavors') }}"
  vars:
    flavors_cloud: mycloud
"""

RETURN = r"""
_raw:
  description: The options, or with O(label) the text, for each term.
  type: list
  elements: raw
  sample: [{cloud: mycloud, region_name: RegionTwo}]
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.errors import RackwrightError
from ..module_utils._core.role_connection import cloud_label, role_connection
from ..plugin_utils._arguments import variable


class LookupModule(LookupBase):
    def run(self, terms: Any, variables: Any = None, **options: Any) -> list[Any]:
        try:
            found = [role_connection(role, lambda name: variable(self._templar, variables, name)) for role in terms]
        except RackwrightError as error:
            raise AnsibleLookupError(str(error)) from None
        return list(map(cloud_label, found)) if options.get("label") else found
