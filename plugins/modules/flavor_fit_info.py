# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: flavor_fit_info
short_description: Ask Placement which hosts can take each flavor
description:
  - Sends the query that Nova's scheduler would, and names the trait or resource that leaves no host.
  - Uses the catalog if one is given, and else the cloud's own flavors.
  - The scheduler's later filters (NUMA, PCI aliases, aggregates, capabilities) may still rule a host out.
options:
  names:
    description: Names or shell patterns of the flavors to include. If unset, all are.
    type: list
    elements: str
  limit:
    description: The most allocation candidates to fetch for a flavor.
    type: int
    default: 1000
seealso:
  - module: rackwright.openstack.flavors
  - module: rackwright.openstack.flavor_check
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.catalog
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.image
  - rackwright.openstack.release
"""

EXAMPLES = r"""
- name: Ask about a catalog before it is applied
  rackwright.openstack.flavor_fit_info:
    src: flavors.yml
  register: fit

- name: Name the flavors that no host can take
  ansible.builtin.debug:
    msg: "{{ fit.flavors | rejectattr('fits') | map(attribute='name') | list }}"
"""

RETURN = r"""
flavors:
  description: One entry a flavor.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The flavor.
      type: str
      sample: m1.small
    fits:
      description: Whether Placement has a host for it now.
      type: bool
      sample: true
    hosts:
      description: The names of those hosts' root resource providers.
      type: list
      elements: str
      sample: [cmp7]
    truncated:
      description: Whether O(limit) was reached, so that there may be more hosts.
      type: bool
      sample: false
    reason:
      description:
        - Why there is no host, or null.
        - V(undefined) if Placement does not know a name, V(unavailable) if no provider has something,
          V(combination) if no one host has it all, and V(invalid) if the flavor has an error.
      type: str
      sample: unavailable
    blockers:
      description:
        - What leaves no host, each with C(kind), C(name), C(amount) and C(group).
        - The kind is V(resource), V(trait) or V(forbidden_trait).
      type: list
      elements: dict
      sample: [{kind: resource, name: PCPU, amount: 4, group: null}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: no-host, subject: bm.gold, key: CUSTOM_GOLD}]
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

from ..module_utils._core.flavors.api import FitOptions, fit_flavors
from ..module_utils._module import run_module


def main() -> None:
    run_module(fit_flavors, FitOptions)


if __name__ == "__main__":
    main()
