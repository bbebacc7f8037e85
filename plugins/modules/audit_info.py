# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: audit_info
short_description: Check all that a cloud holds, and compare it with a site
description:
  - Checks the flavors and their fit, the deploy templates and their plans, and the one-time-use devices.
  - It holds the flavors against the public images, and warns of each pair that cannot boot.
  - A service that the cloud lacks is passed over, and so is one-time use on a cloud that is too old for it, unless
    a host or the site has such devices.
  - A service that cannot be read gives the warning C(not-audited).
  - With an O(release) that one upgrade would reach, it tells what would then stop working.
  - An error among the findings does not fail the task. A failed login does, and so does a Nova that gives a project no
    flavor listing.
options:
  drift:
    description:
      - Whether to compare the cloud with the site that the options from O(flavors_src) to O(node_traits) state.
      - What they do not state is reported as V(unmanaged), also a listed flavor's extra specs and access.
    type: bool
    default: false
  fail_on_drift:
    description:
      - Whether each C(drift) finding is an error. So is then a finding which says that something which the site states
        could not be compared. O(ignore) silences neither.
      - Needs O(drift). As with any error among the findings, the task itself does not fail.
    type: bool
    default: false
    version_added: 0.2.0
  not_compared:
    description: The site's files for hosts and servers. With O(fail_on_drift), each gets the warning C(not-audited).
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  exact_flavors:
    description: Whether the site is applied with C(exact). Unstated specs and access are then an V(update).
    type: bool
    default: false
    version_added: 0.2.0
  flavors_src:
    description: Files on the controller, as C(src) of M(rackwright.openstack.flavors).
    type: list
    elements: str
  flavors:
    description: More flavors, as in M(rackwright.openstack.flavors).
    type: raw
  templates_src:
    description: Files on the controller, as C(src) of M(rackwright.openstack.deploy_templates).
    type: list
    elements: str
  templates:
    description: More templates, as in M(rackwright.openstack.deploy_templates).
    type: raw
  node_traits_src:
    description: Files on the controller, as C(src) of M(rackwright.openstack.node_traits).
    type: list
    elements: str
  node_traits:
    description: More C(assignments), as in M(rackwright.openstack.node_traits).
    type: list
    elements: dict
  prune_flavors:
    description: Shell patterns of the unstated flavors that the site prunes. These are reported as V(delete).
    type: list
    elements: str
    default: []
  prune_templates:
    description: As O(prune_flavors), for deploy templates.
    type: list
    elements: str
    default: []
  device_hosts:
    description:
      - By host, what M(rackwright.openstack.one_time_host) returned when it was given no pool.
      - A device that should be one-time-use, and that Placement does not list as such, is an error.
    type: dict
  one_time_use_src:
    description: The site's C(one_time_use.yml) on the controller, to tell whether it has one-time-use devices.
    type: list
    elements: str
seealso:
  - module: rackwright.openstack.flavor_fit_info
  - module: rackwright.openstack.deploy_plan_info
  - module: rackwright.openstack.one_time_devices_info
  - module: rackwright.openstack.report
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.baremetal
  - rackwright.openstack.baremetal.steps
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.validation
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.image
  - rackwright.openstack.hold
  - rackwright.openstack.release
  - rackwright.openstack.aggregates
  - rackwright.openstack.scheduler
  - rackwright.openstack.scheduler.hosts
"""

EXAMPLES = r"""
- name: Audit a cloud, and compare it with two files
  rackwright.openstack.audit_info:
    cloud: mycloud
    baremetal_cloud: mycloud-system
    drift: true
    flavors_src: [flavors.yml]
    templates_src: [deploy_templates.yml]
  register: audit
"""

RETURN = r"""
sections:
  description: The parts of a report. One that was not read is left out.
  returned: success
  type: dict
  contains:
    fit:
      description: The C(flavors) of M(rackwright.openstack.flavor_fit_info).
      type: list
      elements: dict
      sample: [{name: m1.small, fits: true, hosts: [cmp7]}]
    plans:
      description: The C(flavors) of M(rackwright.openstack.deploy_plan_info).
      type: list
      elements: dict
      sample: [{name: bm.gold, resource_class: CUSTOM_GOLD, traits: [CUSTOM_RAID1], templates: [CUSTOM_RAID1]}]
    devices:
      description: The C(devices) of M(rackwright.openstack.one_time_devices_info).
      type: list
      elements: dict
      sample: [{provider: "cmp7_0000:8A:00.0", resource_class: CUSTOM_NVME, state: burned, held: false}]
    drift:
      description:
        - Each has C(area), C(name) and C(action). Its finding names each field, key, project or trait.
        - The area is V(flavors), V(aggregates), V(host_traits), V(deploy_templates) or V(node_traits).
        - The action is V(create), V(update), V(rename), V(replace), V(delete) or V(unmanaged).
      returned: with O(drift)
      type: list
      elements: dict
      sample: [{area: flavors, name: m1.small, action: update}]
release:
  description: The release that was checked against, or those that the cloud cannot tell apart.
  returned: success
  type: str
  sample: "2025.1"
release_source:
  description: V(stated), V(detected) or V(assumed).
  returned: success
  type: str
  sample: detected
about:
  description: The cloud, its region and its release, for C(about) of M(rackwright.openstack.report).
  returned: success
  type: dict
  sample: {cloud: mycloud, region: RegionOne, release: "2025.1", release_source: detected}
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: no-host, subject: bm.gold, key: CUSTOM_GOLD}]
"""

from ..module_utils._core.audit.api import AuditOptions, audit_cloud
from ..module_utils._module import run_module


def main() -> None:
    run_module(audit_cloud, AuditOptions)


if __name__ == "__main__":
    main()
