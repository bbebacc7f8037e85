# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: aggregates
short_description: Make Nova's host aggregates match a list
description:
  - Checks the whole list, reads the cloud once, and writes only what differs. One error means no write at all.
  - What an aggregate does not state is left alone. A stated C(hosts) or C(metadata) is the whole set.
  - A host can change its zone in one run, and keeps its isolation while it moves. The guide is C(docs/aggregates.md).
  - Needs project-scoped credentials with the admin role.
options:
  aggregates:
    description:
      - A list of aggregates, or a mapping of them by name.
      - Each has C(name), and may have C(availability_zone), C(hosts), C(metadata), C(purge_hosts) and C(state).
    type: raw
  src:
    description: YAML or JSON files on the controller that hold more O(aggregates), such as C(host-aggregates.yml).
    type: list
    elements: str
  prune:
    description:
      - Whether to delete aggregates that the list does not name. Needs a list that is not empty.
      - Blazar's aggregates, and those of O(hold_aggregates), stay.
    type: bool
    default: false
  prune_pattern:
    description: Shell patterns that limit O(prune) to some names. An empty list matches no name.
    type: list
    elements: str
  hold_aggregates:
    description: The UUIDs of aggregates that keep one-time-use devices on hold. No host is taken out of one.
    type: list
    elements: str
    default: []
  end_holds:
    description: Whether a host may leave one of O(hold_aggregates) after all, so that its devices can be erased.
    type: bool
    default: false
seealso:
  - module: rackwright.openstack.host_traits
  - module: rackwright.openstack.flavors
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
- name: Put a host into a zone, and mark its disks as fast
  rackwright.openstack.aggregates:
    aggregates:
      - {name: rack1, availability_zone: east, hosts: [compute1]}
      - {name: fast-disks, hosts: ["compute*"], metadata: {ssd: "true"}}

- name: Apply a list, and delete the other aggregates whose names start with rack
  rackwright.openstack.aggregates:
    aggregates:
      rack1: {hosts: [compute1]}
    prune: true
    prune_pattern: ["rack*"]
"""

RETURN = r"""
changes:
  description: The changes that were made, or that would be in check mode, by name.
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  contains:
    name:
      description: The aggregate.
      type: str
      sample: rack1
    action:
      description: V(create), V(update) or V(delete).
      type: str
      sample: update
    fields:
      description: The fields that differ. V(placement) means that Placement's copy of the aggregate lacked a host.
      returned: for V(update)
      type: list
      elements: str
      sample: [hosts]
    added:
      description: The hosts that join.
      type: list
      elements: str
      sample: [compute1]
    removed:
      description: The hosts that leave.
      type: list
      elements: str
      sample: []
aggregates:
  description: All aggregates of the cloud afterwards, as entries of a list. In check mode, as they would be.
  returned: success
  type: list
  elements: dict
  sample: [{name: rack1, availability_zone: east, hosts: [compute1], metadata: {}}]
fenced:
  description: The hosts that wait in a temporary aggregate while they move, to keep their isolation or their zone.
  returned: success
  type: list
  elements: str
  sample: [compute7]
findings:
  description:
    - Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
    - For what O(src) holds, it has C(file) and C(line) too.
  returned: always
  type: list
  elements: dict
  sample: [{severity: error, code: unknown-host, subject: rack1, key: compute01, suggestion: compute1}]
"""

from ..module_utils._core.aggregates.api import ApplyOptions, apply_aggregates
from ..module_utils._module import run_module


def main() -> None:
    run_module(apply_aggregates, ApplyOptions)


if __name__ == "__main__":
    main()
