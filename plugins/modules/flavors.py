# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: flavors
short_description: Make Nova's flavors match a catalog
description:
  - Checks the whole catalog, reads the cloud once, and writes only what differs. One error means no write at all.
  - What a flavor does not state is left alone. A stated C(extra_specs) or C(access) is the whole set.
    The specs and access that are left alone are returned as RV(unmanaged), and O(exact) removes them.
  - A run that writes keeps a lock, and a record of each unfinished flavor, in private flavors whose names start with
    C(rackwright-internal-). The next run, from any host, finishes what a killed one began.
  - Needs project-scoped credentials that may manage flavors, and that see the private ones.
options:
  replace:
    description:
      - Whether a flavor may be deleted and created again when its ID, a size or C(is_public) changes.
      - All that the catalog does not change survives, the ID included. A failure puts the old flavor back.
    type: bool
    default: false
  exact:
    description:
      - Whether a listed flavor loses the extra specs and the access list that its entry does not state.
      - The flavor is backed up first. A private one stays private, and an entry that is only a name is left alone.
      - The task fails if a field that is not read, such as C(specs), may be meant to state them.
    type: bool
    default: false
    version_added: 0.2.0
  prune:
    description:
      - Whether to delete flavors that the catalog does not name.
      - Needs the admin role, and a catalog that is not empty.
    type: bool
    default: false
  prune_pattern:
    description: Shell patterns that limit O(prune) to some names. An empty list matches no name.
    type: list
    elements: str
  backup_dir:
    description:
      - Where a flavor is saved before it is deleted or O(exact) takes from it, on the host that runs the task.
      - This is history. A killed replacement is finished from its record in the cloud, so the folder need not last.
    type: path
    default: ~/.local/state/rackwright/flavors
seealso:
  - module: rackwright.openstack.flavor_check
  - module: rackwright.openstack.flavor_fit_info
  - module: rackwright.openstack.flavor_restore
  - module: rackwright.openstack.flavors_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.catalog
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.validation
  - rackwright.openstack.flavors.image
  - rackwright.openstack.release
"""

EXAMPLES = r"""
- name: Apply two flavors that share a profile
  rackwright.openstack.flavors:
    profiles:
      pinned: {"hw:cpu_policy": dedicated, "hw:mem_page_size": large}
    flavors:
      - {name: p1.small, vcpus: 2, ram: 4096, disk: 20, profiles: [pinned]}
      - {name: p1.large, vcpus: 8, ram: 16384, disk: 40, profiles: [pinned], extra_specs: {"hw:numa_nodes": 2}}

- name: Apply a file, and delete the other flavors whose names start with p1
  rackwright.openstack.flavors:
    src: flavors.yml
    replace: true
    prune: true
    prune_pattern: ["p1.*"]
"""

RETURN = r"""
changes:
  description: The changes that were made, or that would be in check mode, by name.
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  contains:
    name:
      description: The flavor.
      type: str
      sample: m1.small
    action:
      description: V(create), V(update), V(replace) or V(delete).
      type: str
      sample: replace
    fields:
      description: The fields that differ.
      returned: for V(update) and V(replace)
      type: list
      elements: str
      sample: [ram]
    servers:
      description: The C(id), C(name) and C(project_id) of each server that was built from a flavor of this name.
      returned: for V(replace) and V(delete)
      type: list
      elements: dict
      sample: [{id: 6f1b7e52-3c1d-4a8e-b0f4-92a7d5e3c410, name: db1, project_id: 3a9d0c51e7b44f6e8a2c1b5d7f9e0a64}]
    servers_unseen:
      description: That more servers may use the flavor, because a cell is down or the token may not list them.
      returned: if so
      type: bool
      sample: true
      version_added: 0.2.0
    removed:
      description: The keys and the project IDs that the flavor loses.
      returned: for a V(update) or V(replace) that takes some away
      type: dict
      sample: {extra_specs: ["hw:cpu_policy"], access: []}
      version_added: 0.2.0
unmanaged:
  description:
    - The listed flavors that keep extra specs or access which their entries do not state.
    - Each has C(name), the keys as C(extra_specs), the project IDs as C(access), and a C(message).
  returned: success
  type: list
  elements: dict
  sample: [{name: m1.small, extra_specs: ["hw:cpu_policy"], access: []}]
  version_added: 0.2.0
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: [{severity: error, code: unknown-key, subject: m1.pinned, key: "hw:cpu_pollicy"}]
release:
  description: The release that was used. Two, such as V(2025.1 or 2025.2), if the cloud could be either.
  returned: success
  type: str
  sample: "2025.1"
  version_added: 0.2.0
release_source:
  description: V(stated), V(detected) from what Nova and Placement offer, or V(assumed).
  returned: success
  type: str
  sample: detected
  version_added: 0.2.0
"""

from ..module_utils._core.flavors.api import ApplyOptions, apply_flavors
from ..module_utils._module import run_module


def main() -> None:
    run_module(apply_flavors, ApplyOptions)


if __name__ == "__main__":
    main()
