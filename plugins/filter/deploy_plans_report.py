# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: deploy_plans_report
short_description: Lay deploy plans out for a terminal
description:
  - Shows each flavor with its nodes, and each step with its priority and where it came from.
options:
  _input:
    description: The C(flavors) that M(rackwright.openstack.deploy_plan_info) returned.
    type: list
    elements: dict
    required: true
seealso:
  - module: rackwright.openstack.deploy_plan_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Show the plans
  ansible.builtin.debug:
    msg: "{{ planned.flavors | rackwright.openstack.deploy_plans_report }}"
  vars:
    planned: {flavors: [{name: bm.gold, resource_class: CUSTOM_GOLD, plans: []}]}
"""

RETURN = r"""
_value:
  description: The text.
  type: str
  sample: "bm.gold (CUSTOM_GOLD)\n  no node matches"
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, plain


def deploy_plans_report(flavors: Any, /) -> str:
    from ..module_utils._core.reports.api import plans_report

    with as_filter():
        return plans_report(plain(flavors, "flavors"))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"deploy_plans_report": deploy_plans_report}
