# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: node_traits
short_description: Add, remove or set traits on many Ironic nodes
description:
  - Lists the nodes once, and writes each that differs once. One error means no write at all.
  - A node is chosen if it meets all of O(nodes), O(resource_class) and O(conductor_group) that are given.
options:
  nodes:
    description: Names, UUIDs or shell patterns. A name or UUID that no node has is an error.
    type: list
    elements: str
  resource_class:
    description: A resource class, as the node or as Placement spells it.
    type: str
  conductor_group:
    description: A conductor group. The empty text is Ironic's default group.
    type: str
  traits:
    description: Standard or C(CUSTOM_) traits. A node can hold 50.
    type: list
    elements: str
  state:
    description: V(present), as if unset, adds the traits. V(absent) removes them. V(exact) also removes all others.
    type: str
    choices: [present, absent, exact]
  assignments:
    description: In place of the options above, a list of mappings of them. Later ones build on earlier ones.
    type: list
    elements: dict
  src:
    description: YAML or JSON files on the controller that hold more O(assignments), which come first.
    type: list
    elements: str
requirements:
  - os-traits
seealso:
  - module: rackwright.openstack.deploy_templates
  - module: rackwright.openstack.deploy_plan_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.baremetal
  - rackwright.openstack.release
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
"""

EXAMPLES = r"""
- name: Enable a template on a class of nodes
  rackwright.openstack.node_traits:
    cloud: mycloud-system
    resource_class: compute-a
    traits: [CUSTOM_RAID1]

- name: Enable it on all nodes but those of one rack
  rackwright.openstack.node_traits:
    cloud: mycloud-system
    assignments:
      - {nodes: "*", traits: [CUSTOM_RAID1]}
      - {conductor_group: rack7, traits: [CUSTOM_RAID1], state: absent}
"""

RETURN = r"""
changes:
  description:
    - The C(name) and C(uuid) of each node that changed, with the traits C(added) and C(removed).
    - The C(action) is V(update).
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{name: metal1, action: update, added: [CUSTOM_RAID1], removed: []}]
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

from ..module_utils._core.deploy_templates.api import TraitOptions, assign_traits
from ..module_utils._module import run_module


def main() -> None:
    run_module(assign_traits, TraitOptions)


if __name__ == "__main__":
    main()
