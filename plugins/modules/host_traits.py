# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: host_traits
short_description: Add, remove or set custom traits on many compute hosts
description:
  - Reads the hosts' traits once, and writes each host that differs once. One error means no write at all.
  - It touches only C(CUSTOM_) traits, and only on a hypervisor's own provider. Ironic's nodes, and child providers such
    as PCI devices, are never chosen. What nova-compute or anyone else sets meanwhile stays.
  - A host is chosen if it meets both O(hosts) and O(aggregate), as far as they are given.
  - Needs project-scoped credentials with the admin role. The guide is C(docs/aggregates.md).
options:
  hosts:
    description: Names of compute services or hypervisors, UUIDs of providers, or shell patterns.
    type: list
    elements: str
  aggregate:
    description: The name of a host aggregate.
    type: str
  traits:
    description: C(CUSTOM_) traits. Those that Placement lacks are created.
    type: list
    elements: str
  state:
    description:
      - V(present), as if unset, adds the traits. V(absent) removes them. V(exact) also removes all other custom ones.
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
  prune:
    description:
      - Whether to take from every compute host the custom traits that the assignments do not give it.
      - Needs assignments that give some trait.
    type: bool
    default: false
  prune_pattern:
    description: Shell patterns that limit O(prune) to some traits. An empty list matches no trait.
    type: list
    elements: str
  keep:
    description:
      - Shell patterns of traits that are never removed, such as those that a host's C(provider.yaml) sets.
      - No API shows which these are, and nova-compute would put them back within minutes.
    type: list
    elements: str
    default: []
  planned_aggregates:
    description:
      - The C(aggregates) that M(rackwright.openstack.aggregates) has returned, in which O(aggregate) is looked up.
      - In check mode that lets it name an aggregate that is only about to be made or changed.
    type: list
    elements: dict
requirements:
  - os-traits
seealso:
  - module: rackwright.openstack.aggregates
  - module: rackwright.openstack.node_traits
  - module: rackwright.openstack.flavor_fit_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
"""

EXAMPLES = r"""
- name: Mark some hosts as licensed
  rackwright.openstack.host_traits:
    hosts: ["compute*"]
    traits: [CUSTOM_WINDOWS_LICENSED]

- name: Give each host its rack, and take any other rack from all
  rackwright.openstack.host_traits:
    assignments:
      - {hosts: [compute1], traits: [CUSTOM_RACK_1]}
    prune: true
    prune_pattern: ["CUSTOM_RACK_*"]
"""

RETURN = r"""
changes:
  description:
    - The C(name) of each host that changed and the C(uuid) of its provider, with the traits C(added) and C(removed).
    - The C(action) is V(update).
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{name: compute1, action: update, added: [CUSTOM_RACK_1], removed: []}]
findings:
  description:
    - Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
    - For what O(src) holds, it has C(file) and C(line) too.
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.aggregates.api import TraitOptions, assign_traits
from ..module_utils._module import run_module


def main() -> None:
    run_module(assign_traits, TraitOptions)


if __name__ == "__main__":
    main()
