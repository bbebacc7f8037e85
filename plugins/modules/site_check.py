# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: site_check
short_description: Check a whole site without a cloud
description:
  - Checks each file of a site's folder by the rules of its area, and then the areas against each other.
  - A file that cannot be read is one finding, and the others are still checked. The guide is C(docs/sites.md).
  - Without O(scheduler), the scheduler's settings are those of C(settings.yml), or else the folder's C(nova.conf).
  - Runs on the controller, and fails if it finds an error. A code whose error a module would not write past is reported
    even if it is ignored.
options:
  path:
    description: The site's folder on the controller, absolute or from the working directory.
    type: str
    required: true
  ignore_in:
    description: Finding codes to leave out for one file only, as a list by the file's name without its extension.
    type: dict
  hosts:
    description:
      - The inventory hosts that are to get a file, as a list by the file's name without its extension.
      - If given, settings that would reach no host are reported.
    type: dict
  groups:
    description: The members of each inventory group, for O(hosts).
    type: dict
  detected:
    description:
      - Registered results of M(rackwright.openstack.release_info) or M(rackwright.openstack.site_preview), which take
        the place of O(release) for their service.
      - Their findings are reported, and so is the failure of one. That is a warning if you add C(optional=true) to it.
    type: list
    elements: dict
    version_added: 0.2.0
  region_name:
    description: One of the site's C(site_regions), to check the site with that region's overrides.
    type: str
    version_added: 0.2.0
  other_regions:
    description: The options of this module for each further region to check. What is found only there is added.
    type: list
    elements: dict
    default: []
    version_added: 0.2.0
  fail_on_error:
    description:
      - Whether an error among the findings fails the task. A folder that holds no site always does.
      - With V(false), warnings are not printed either, and all reporting is left to the playbook.
    type: bool
    default: true
seealso:
  - module: rackwright.openstack.audit_info
  - module: rackwright.openstack.report
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.validation
  - rackwright.openstack.flavors.image
  - rackwright.openstack.baremetal.steps
  - rackwright.openstack.scheduler
"""

EXAMPLES = r"""
- name: Check a site that has extra specs of its own
  rackwright.openstack.site_check:
    path: docs/examples/site
    allow: ["scs:*"]
    ignore_in: {deploy_templates: [unused-template]}
"""

RETURN = r"""
files:
  description: The site's files, as a list of paths by each kind's name. The list of a kind that is left out is empty.
  returned: when the folder holds a site
  type: dict
  sample: {flavors: [site/flavors.yml], server_devices: []}
plans:
  description:
    - The bare metal flavors, as M(rackwright.openstack.deploy_plan_info) returns its C(flavors).
    - Each has one plan, with no C(nodes), for a node that deploys with the agent and Redfish.
  returned: when the folder holds a site
  type: list
  elements: dict
  sample: [{name: bm.gold, resource_class: CUSTOM_GOLD, traits: [CUSTOM_RAID1], templates: [CUSTOM_RAID1]}]
release:
  description: The release that was checked against, or those that the cloud cannot tell apart.
  returned: success
  type: str
  sample: "2025.1"
release_source:
  description: V(stated), V(detected) or V(assumed).
  returned: success
  type: str
  sample: stated
about:
  description: The cloud, its region and its release, for C(about) of M(rackwright.openstack.report).
  returned: success
  type: dict
  sample: {release: "2025.1", release_source: stated}
findings:
  description:
    - Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
    - Where they are known, it has C(file) and C(line) too.
  returned: always
  type: list
  elements: dict
  sample: [{severity: error, code: unknown-key, subject: m1.pinned, key: "hw:cpu_pollicy"}]
"""

# The action plugin of the same name does the work.
