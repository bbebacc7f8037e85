# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: flavor_check
short_description: Check a flavor catalog without a cloud
description:
  - Reports mistyped extra specs, bad values and flavors that cannot boot, all at once, each with its fix.
  - Runs on the controller, and fails if it finds an error.
options:
  fail_on_error:
    description:
      - Whether an error among the findings fails the task. A file that cannot be read always does.
      - With V(false), warnings are not printed either, and all reporting is left to the playbook.
    type: bool
    default: true
seealso:
  - module: rackwright.openstack.flavors
  - {plugin: rackwright.openstack.flavor_findings, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.catalog
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.validation
  - rackwright.openstack.flavors.image
  - rackwright.openstack.release.offline
"""

EXAMPLES = r"""
- name: Check a file, with the site's own namespace allowed
  rackwright.openstack.flavor_check:
    src: flavors.yml
    allow: ["scs:*"]

- name: Check it for an older cloud
  rackwright.openstack.flavor_check:
    flavors:
      - {name: tpm.small, vcpus: 2, ram: 4096, disk: 20, extra_specs: {"hw:tpm_version": "2.0"}}
    release: "2025.1"

- name: Check that a flavor can boot a UEFI image
  rackwright.openstack.flavor_check:
    flavors:
      - {name: sev.small, vcpus: 2, ram: 4096, disk: 20, extra_specs: {"hw:mem_encryption": true}}
    image_properties: {hw_firmware_type: uefi, hw_machine_type: q35}
"""

RETURN = r"""
checked:
  description: How many flavors the catalog holds.
  returned: success
  type: int
  sample: 5
findings:
  description:
    - Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
    - One about what O(src) holds has C(file) and C(line) too.
  returned: always
  type: list
  elements: dict
  sample: [{severity: error, code: unknown-key, subject: m1.pinned, key: "hw:cpu_pollicy"}]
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
