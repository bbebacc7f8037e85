# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: deploy_plan
short_description: The steps that Ironic will run for a flavor, in order
description:
  - Works as Ironic's conductor does, and gives an error only where it would refuse the deploy.
positional: templates, node_traits, driver_steps
options:
  _input:
    description: A flavor with C(extra_specs), or the list of traits that it requires.
    type: raw
    required: true
  templates:
    description: The deploy templates, as a list or a mapping by name.
    type: raw
    required: true
  node_traits:
    description: The traits of the node. If unset, it is taken to have all that are asked for.
    type: list
    elements: str
  driver_steps:
    description:
      - Every step that the node has, in the shape of O(site_steps). Any other step is then an error.
      - If unset, the agent and Redfish steps are used, and an unknown step is a warning.
    type: list
    elements: dict
seealso:
  - module: rackwright.openstack.deploy_plan_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
  - rackwright.openstack.common
  - rackwright.openstack.baremetal.steps
"""

EXAMPLES = r"""
- name: Show a plan
  ansible.builtin.debug:
    msg: "{{ ['CUSTOM_WIPE'] | rackwright.openstack.deploy_plan(templates=templates, node_traits=['CUSTOM_WIPE']) }}"
  vars:
    templates:
      - name: CUSTOM_WIPE
        steps: [{interface: deploy, step: erase_devices_metadata, priority: 95, args: {}}]
"""

RETURN = r"""
_value:
  description: The plan.
  type: dict
  contains:
    steps:
      description:
        - In running order, or empty if there is an error.
        - Each has C(interface), C(step), C(priority), C(args) with secrets masked, and C(source), which is the name
          of a template or V(driver).
      type: list
      elements: dict
      sample: [{interface: deploy, step: deploy, priority: 100, args: {}, source: driver}]
    templates:
      description: The templates that the traits name.
      type: list
      elements: str
      sample: [CUSTOM_WIPE]
    findings:
      description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
      type: list
      elements: dict
      sample: []
    release:
      description: The release that was checked against.
      type: str
      sample: "2025.1"
      version_added: 0.2.0
    release_source:
      description: V(stated) or V(assumed).
      type: str
      sample: stated
      version_added: 0.2.0
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def deploy_plan(
    request: Any, /, templates: Any = None, node_traits: Any = None, driver_steps: Any = None, **options: Any
) -> dict[str, Any]:
    given = {"request": request, "templates": templates, "node_traits": node_traits, "driver_steps": driver_steps}
    from ..module_utils._core.deploy_templates.api import PlanOptions, plan_request

    with as_filter():
        return plan_request(options_of(PlanOptions, {**options, **given}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"deploy_plan": deploy_plan}
