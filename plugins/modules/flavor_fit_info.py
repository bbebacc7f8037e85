# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: flavor_fit_info
short_description: Say which hosts take each flavor, how many servers fit, and what rules the rest out
description:
  - Sends Placement the query that Nova's scheduler would, and applies the scheduler's filters to the answer. It boots
    nothing. It needs the admin role. See docs/scheduling.md.
  - Uses the catalog if one is given, and else the cloud's own flavors.
  - What could not be judged is in RV(flavors[].unchecked). A flavor that has some only may fit.
options:
  names:
    description:
      - Names or shell patterns of the flavors to include. If unset, all are.
      - One that matches no flavor is a warning, and with O(explain) an error.
    type: list
    elements: str
  limit:
    description: The most hosts to name for a flavor. All are judged and counted.
    type: int
    default: 1000
  image:
    description: The name or ID of an image in Glance to boot. O(image_properties) go on top of its own.
    type: str
    version_added: 0.2.0
  availability_zone:
    description: The zone to boot in. If unset, the scheduler's C(default_schedule_zone).
    type: str
    version_added: 0.2.0
  project:
    description:
      - The name or ID of the project that boots. If unset, a host that is kept for certain projects counts as not
        checked.
      - The user is taken to be no admin, unless this is the admin token's own project.
    type: str
    version_added: 0.2.0
  boot_from_volume:
    description: Whether the root disk is a volume, so that the host needs no room for it.
    type: bool
    default: false
    version_added: 0.2.0
  server:
    description:
      - The name or ID of a server, such as one in ERROR, whose request is judged as if it were made again now.
      - It brings its own flavor, image, zone, project, server group and hints.
    type: str
    version_added: 0.2.0
  explain:
    description: Whether to name every host and cause, whatever O(limit) is, and the nearest miss.
    type: bool
    default: false
    version_added: 0.2.0
seealso:
  - module: rackwright.openstack.flavors
  - module: rackwright.openstack.flavor_check
  - module: rackwright.openstack.compute_host_info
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
  - rackwright.openstack.scheduler
  - rackwright.openstack.scheduler.hosts
"""

EXAMPLES = r"""
- name: Ask about a catalog before it is applied
  rackwright.openstack.flavor_fit_info:
    src: flavors.yml
  register: fit

- name: Name the flavors that no host can take
  ansible.builtin.debug:
    msg: "{{ fit.flavors | rejectattr('fits') | map(attribute='name') | list }}"

- name: Count the servers that a project could still boot in one zone
  rackwright.openstack.flavor_fit_info:
    names: [gpu.*]
    image: ubuntu-24.04
    project: research
    availability_zone: east
    scheduler: /etc/kolla/config/nova.conf

- name: Say why a server found no host
  rackwright.openstack.flavor_fit_info:
    server: db7
    explain: true
    scheduler:
      enabled_filters: [ComputeFilter, ServerGroupAntiAffinityFilter, AggregateInstanceExtraSpecsFilter]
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
      description: Whether a host passes all that was checked. See RV(flavors[].unchecked).
      type: bool
      sample: true
    hosts:
      description: The names of those hosts' root resource providers.
      type: list
      elements: str
      sample: [cmp7]
    truncated:
      description: Whether O(limit) was reached, so that there may be more hosts than are named.
      type: bool
      sample: false
    reason:
      description:
        - Why there is no host, or null.
        - V(undefined) if Placement does not know a name, V(unavailable) if no provider has something,
          V(combination) if no one host has it all, and V(invalid) if the flavor has an error.
        - V(filtered) if the state of a service, an aggregate, a filter or a host's hardware leaves none, and V(refused)
          if Nova's API would refuse the zone, the image or the project.
      type: str
      sample: unavailable
    blockers:
      description:
        - What leaves no host in Placement, each with C(kind), C(name), C(amount) and C(group).
        - The kind is V(resource), V(trait) or V(forbidden_trait).
      type: list
      elements: dict
      sample: [{kind: resource, name: PCPU, amount: 4, group: null}]
    capacity:
      description: How many further servers of it fit into the cloud, if no others are booted.
      type: int
      sample: 12
      version_added: 0.2.0
    host_capacity:
      description: The same for each of RV(flavors[].hosts). Hosts that share storage add up to more than the cloud has.
      type: dict
      sample: {cmp7: 12}
      version_added: 0.2.0
    unchecked:
      description: Sentences on what could not be judged, and may yet rule out the hosts that are left.
      type: list
      elements: str
      sample: ["cmp7 was not read by compute_host_info, so its NUMA cells were not checked."]
      version_added: 0.2.0
    funnel:
      description: Each C(step), with the number of hosts that are C(left) after it.
      type: list
      elements: dict
      sample: [{step: all hosts, left: 2}, {step: enabled and up, left: 1}]
      version_added: 0.2.0
    causes:
      description:
        - The first C(cause) of each host that is ruled out, with its C(step), the C(hosts) that share it and their
          C(count).
        - Without O(explain), a cause names five hosts at most, and the rarer causes of a step are put together.
      type: list
      elements: dict
      sample: [{step: enabled and up, cause: "cmp1 is disabled: disk swap", hosts: [cmp1], count: 1}]
      version_added: 0.2.0
    nearest_miss:
      description: The C(host) that is ruled out and comes closest, with its C(cause), or null.
      returned: with O(explain)
      type: dict
      sample: {host: cmp1, cause: "cmp1 is disabled: disk swap"}
      version_added: 0.2.0
scheduler_source:
  description: V(stated) if O(scheduler) was given, and else V(assumed).
  returned: success
  type: str
  sample: assumed
  version_added: 0.2.0
filters:
  description: The host filters that were taken to be enabled.
  returned: success
  type: list
  elements: str
  sample: [ComputeFilter, NUMATopologyFilter]
  version_added: 0.2.0
assumed:
  description: Sentences on what every verdict takes for granted.
  returned: success
  type: list
  elements: str
  sample: ["The scheduler has Nova's default settings, since scheduler was not given."]
  version_added: 0.2.0
server:
  description: Its C(id), C(name), C(status), C(host) and C(fault).
  returned: with O(server)
  type: dict
  sample: {name: db7, status: ERROR, host: null, fault: No valid host was found.}
  version_added: 0.2.0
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

from ..module_utils._core.scheduler.api import FitOptions, fit_flavors
from ..module_utils._module import run_module


def main() -> None:
    run_module(fit_flavors, FitOptions)


if __name__ == "__main__":
    main()
