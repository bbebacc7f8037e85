# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: deploy_templates
short_description: Make Ironic's deploy templates match a list
description:
  - Checks every template, lists Ironic's once, and writes only what differs. One error means no write at all.
  - What a template does not state is left alone. Stated C(steps) or C(extra) are the whole set.
  - Before a template is deleted or renamed, nodes are read through O(baremetal_cloud) and flavors through O(cloud).
options:
  prune:
    description: Whether to delete templates that the list does not name. The list must not be empty.
    type: bool
    default: false
  prune_pattern:
    description: Shell patterns that limit O(prune) to some names. An empty list matches no name.
    type: list
    elements: str
  force:
    description: Whether to delete or rename a template that a node or flavor names, or when that cannot be read.
    type: bool
    default: false
  update_secrets:
    description:
      - Ironic masks passwords, so a change to a password alone cannot be seen.
      - With V(true), the steps of each template that has a masked value are written on every run.
    type: bool
    default: false
seealso:
  - module: rackwright.openstack.deploy_template_check
  - module: rackwright.openstack.deploy_templates_info
  - module: rackwright.openstack.node_traits
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.baremetal
  - rackwright.openstack.release
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.baremetal.steps
  - rackwright.openstack.baremetal.templates
"""

EXAMPLES = r"""
- name: Create one template, rename another, and delete a third
  rackwright.openstack.deploy_templates:
    cloud: mycloud
    baremetal_cloud: mycloud-system
    templates:
      - name: CUSTOM_HYPERTHREADING_OFF
        steps:
          - interface: bios
            step: apply_configuration
            priority: 150
            args: {settings: [{name: LogicalProc, value: Disabled}]}
      - {name: CUSTOM_RAID1, renamed_from: CUSTOM_MIRROR, steps_src: raid1.json}
      - {name: CUSTOM_OLD_BIOS, state: absent}
"""

RETURN = r"""
changes:
  description: The changes that were made, or that would be in check mode, by name.
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  contains:
    name:
      description: The template.
      type: str
      sample: CUSTOM_RAID1
    action:
      description: V(create), V(update), V(rename) or V(delete).
      type: str
      sample: rename
    fields:
      description: The fields that are written.
      returned: for V(update) and V(rename)
      type: list
      elements: str
      sample: [name]
    renamed_from:
      description: The name that it had.
      returned: for V(rename)
      type: str
      sample: CUSTOM_MIRROR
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

from ..module_utils._core.deploy_templates.api import ApplyOptions, apply_templates
from ..module_utils._module import run_module


def main() -> None:
    run_module(apply_templates, ApplyOptions)


if __name__ == "__main__":
    main()
