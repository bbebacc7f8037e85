# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: deploy_templates_info
short_description: List Ironic's deploy templates, and check them
description:
  - Returns templates in the shape that M(rackwright.openstack.deploy_templates) takes. Applying them changes nothing.
  - Also returns their findings. An error among them does not fail the task.
options:
  names:
    description: Names, UUIDs or shell patterns of the templates to include. If unset, all are.
    type: list
    elements: str
    aliases: [name]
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
  - rackwright.openstack.common.reads
  - rackwright.openstack.baremetal.steps
"""

EXAMPLES = r"""
- name: Show one template
  rackwright.openstack.deploy_templates_info:
    cloud: mycloud-system
    names: [CUSTOM_RAID1]
  register: live
"""

RETURN = r"""
templates:
  description: By name. Each has C(name), C(uuid), C(extra), and C(steps) in running order. Secrets are masked.
  returned: success
  type: list
  elements: dict
  sample: [{name: CUSTOM_RESET, extra: {}, steps: [{interface: bios, step: factory_reset, priority: 150, args: {}}]}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: unknown-step, subject: CUSTOM_MIRROR, key: raid.create_configuration}]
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

from ..module_utils._core.deploy_templates.api import InfoOptions, list_templates
from ..module_utils._module import run_module


def main() -> None:
    run_module(list_templates, InfoOptions)


if __name__ == "__main__":
    main()
