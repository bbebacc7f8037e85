# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: deploy_plan_info
short_description: Show what each bare metal flavor will do to its nodes
description:
  - Reads flavors through O(cloud), and templates and nodes through O(baremetal_cloud), with no request for a node.
  - Reports flavors that no node matches, templates that collide or that no node enables, and nodes that enable a
    template which their interfaces cannot run. An error among the findings does not fail the task.
options:
  names:
    description: Names or shell patterns of the flavors to include. If unset, all bare metal flavors are.
    type: list
    elements: str
seealso:
  - module: rackwright.openstack.deploy_templates
  - module: rackwright.openstack.node_traits
  - {plugin: rackwright.openstack.deploy_plans_report, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.baremetal
  - rackwright.openstack.release
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.baremetal.steps
"""

EXAMPLES = r"""
- name: Work out the plans
  rackwright.openstack.deploy_plan_info:
    cloud: mycloud
    baremetal_cloud: mycloud-system
  register: planned

- name: Show them
  ansible.builtin.debug:
    msg: "{{ planned.flavors | rackwright.openstack.deploy_plans_report }}"
"""

RETURN = r"""
flavors:
  description: The bare metal flavors, by name.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The flavor.
      type: str
      sample: bm.gold
    resource_class:
      description: The class that it asks for, as Placement spells it.
      type: str
      sample: CUSTOM_GOLD
    traits:
      description: The traits that it requires.
      type: list
      elements: str
      sample: [CUSTOM_CLASS_A, CUSTOM_RAID1]
    templates:
      description: The templates that those traits name.
      type: list
      elements: str
      sample: [CUSTOM_RAID1]
    plans:
      description: One for each set of matching nodes that have the same interfaces.
      type: list
      elements: dict
      contains:
        nodes:
          description: Their names, or UUIDs where they have none.
          type: list
          elements: str
          sample: [metal1]
        available:
          description: How many of them are available and not in maintenance.
          type: int
          sample: 1
        interfaces:
          description: The name of each interface that can have deploy steps.
          type: dict
          sample: {deploy: direct, raid: agent}
        deployable:
          description: Whether the conductor takes the templates on these nodes.
          type: bool
          sample: true
        steps:
          description: As P(rackwright.openstack.deploy_plan#filter) gives them.
          type: list
          elements: dict
          sample: [{interface: deploy, step: deploy, priority: 100, args: {}, source: driver}]
templates:
  description: Each has C(name), the number of nodes that it is C(enabled_on), and those of them that are
    C(unable_nodes).
  returned: success
  type: list
  elements: dict
  sample: [{name: CUSTOM_RAID1, enabled_on: 1, unable_nodes: []}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
release:
  description: The release that was checked against. Several, such as V(2025.1 or 2025.2), if the cloud could be any.
  returned: success
  type: str
  sample: "2025.1"
  version_added: 0.2.0
release_source:
  description: V(stated), V(detected) from Ironic's API version, or V(assumed).
  returned: success
  type: str
  sample: detected
  version_added: 0.2.0
"""

from ..module_utils._core.deploy_templates.api import PlanInfoOptions, plan_flavors
from ..module_utils._module import run_module


def main() -> None:
    run_module(plan_flavors, PlanInfoOptions)


if __name__ == "__main__":
    main()
