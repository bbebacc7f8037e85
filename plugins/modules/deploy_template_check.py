# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: deploy_template_check
short_description: Check deploy templates without a cloud
description:
  - Reports what Ironic would refuse, and what it would store and then fail to deploy, all at once.
  - Runs on the controller, and fails if it finds an error.
options:
  fail_on_error:
    description:
      - Whether an error among the findings fails the task. A file that cannot be read always does.
      - With V(false), warnings are not printed either, and all reporting is left to the playbook.
    type: bool
    default: true
seealso:
  - module: rackwright.openstack.deploy_templates
  - {plugin: rackwright.openstack.deploy_template_findings, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.baremetal.steps
  - rackwright.openstack.baremetal.templates
"""

EXAMPLES = r"""
- name: Check a template that uses a step of the site's own ramdisk
  rackwright.openstack.deploy_template_check:
    templates:
      CUSTOM_BURN_IN:
        - {interface: deploy, step: site_burn_in, priority: 90, args: {hours: 2}}
    site_steps:
      - {interface: deploy, step: site_burn_in, argsinfo: {hours: {required: true}}}
"""

RETURN = r"""
checked:
  description: How many templates there are.
  returned: success
  type: int
  sample: 1
findings:
  description:
    - Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
    - One about what O(src) holds has C(file) and C(line) too.
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: unknown-step, subject: CUSTOM_MIRROR, key: raid.create_configuration}]
release:
  description: The release that was checked against.
  returned: success
  type: str
  sample: "2025.1"
  version_added: 0.2.0
release_source:
  description: V(stated) or V(assumed).
  returned: success
  type: str
  sample: stated
  version_added: 0.2.0
"""

# The action plugin of the same name does the work.
