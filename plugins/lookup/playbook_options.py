# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: playbook_options
short_description: Work out what the collection's playbooks hand to their plays and modules
description:
  - Joins the variables of the run with the C(settings.yml) of the folder that the variable C(site) names.
  - It serves the collection's own playbooks. The guide is C(docs/sites.md).
options:
  _terms:
    description:
      - The name of a module, for its options. They are V(site_check), V(report), V(audit_info), V(site_export),
        V(deploy_plan_info), V(server_devices), V(site_preview), V(metadata_datapath_info) and V(one_time_host).
      - Or V(nova_release), V(devices_release) and V(ironic_release), for those of C(release_info), and V(asks_nova),
        V(asks_for_devices) and V(asks_ironic).
      - Or V(flavor_restore), V(compute_host_info), V(explain) for those of C(flavor_fit_info), and V(shows_sections).
      - Or V(serial), V(folder), V(files), V(patterns), V(findings), V(audit_ignore) or V(awx_guard).
      - Or, with O(role), V(hosts), V(site_hosts), V(audited_hosts) or V(become).
    type: list
    elements: str
    required: true
  role:
    description: The role's name.
    type: str
seealso:
  - module: rackwright.openstack.site_settings
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
"""

EXAMPLES = r"""
- name: Check a site with its own settings
  rackwright.openstack.site_check:
  module_defaults:
    rackwright.openstack.site_check: "{{ lookup('rackwright.openstack.playbook_options', 'site_check') }}"
  vars:
    site: docs/examples/site
"""

RETURN = r"""
_raw:
  description: One value for each term.
  type: list
  elements: raw
  sample: [/srv/site]
"""

import inspect
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.errors import InputError, RackwrightError
from ..module_utils._core.site.playbook_options import TERMS
from ..plugin_utils._site import run_variables


class LookupModule(LookupBase):
    def run(self, terms: Any, variables: Any = None, **options: Any) -> list[Any]:
        try:
            for term in terms:
                if term not in TERMS or list(inspect.signature(TERMS[term]).parameters)[1:] != list(options):
                    raise InputError(f"{term} is not a term, or role is wrong for it. See ansible-doc for the terms.")
            run = run_variables(self, variables)
            return [TERMS[term](run, **options) for term in terms]
        except RackwrightError as error:
            raise AnsibleLookupError(str(error)) from None
