# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: awx_setup
short_description: Check the settings of the playbook awx.configure before it writes
description:
  - Chooses between the collections C(awx.awx) and C(infra.aap_configuration), and checks the C(rackwright_) variables.
  - With C(awx.awx), it also asks AWX for all that the list C(controller_templates) names.
  - It serves the collection's own playbook. The guide is C(docs/awx.md).
options:
  login:
    description: The options with which the modules of C(awx.awx) log in, such as C(controller_host).
    type: dict
    default: {}
seealso:
  - plugin: rackwright.openstack.playbook_options
    plugin_type: lookup
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
"""

EXAMPLES = r"""
- name: Show what stands in the way, in a play that has the variables of playbooks/awx/vars
  ansible.builtin.debug:
    msg: "{{ lookup('rackwright.openstack.awx_setup', login={'controller_host': 'awx.example.com'}).refusal }}"
"""

RETURN = r"""
_raw:
  description:
    - One mapping. C(controller) is V(awx) or V(aap), and C(state) is that of the modules.
    - C(refusal) has a line for each mistake, and is empty if there is none.
  type: list
  elements: dict
  sample: [{controller: awx, state: present, refusal: ""}]
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._awx import setup


class LookupModule(LookupBase):
    def run(self, terms: Any, variables: Any = None, **options: Any) -> list[Any]:
        return [setup(self, variables, options.get("login", {}))]
