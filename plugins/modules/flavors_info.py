# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: flavors_info
short_description: Export a cloud's flavors as a catalog, and check them
description:
  - Returns the live flavors in the shape that M(rackwright.openstack.flavors) takes. Applying them changes nothing.
  - Also returns their findings. An error among them does not fail the task.
  - Warns of a flavor whose replacement is open, which may be missing or lack its specs.
options:
  names:
    description: Names or shell patterns of the flavors to include. If unset, all are.
    type: list
    elements: str
seealso:
  - module: rackwright.openstack.flavors
  - module: rackwright.openstack.site_export
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.validation
  - rackwright.openstack.release
"""

EXAMPLES = r"""
- name: Read the flavors
  rackwright.openstack.flavors_info:
  register: live

- name: Apply them back, which changes nothing
  rackwright.openstack.flavors:
    flavors: "{{ live.flavors }}"
    allow: "{{ live.unregistered_keys }}"
"""

RETURN = r"""
flavors:
  description: The catalog, by name. Only private flavors have C(access), and C(rxtx_factor) is left out when it is 1.
  returned: success
  type: list
  elements: dict
  sample: [{name: m1.pinned, vcpus: 4, ram: 8192, disk: 20, extra_specs: {"hw:cpu_policy": dedicated}}]
unregistered_keys:
  description: The extra specs in use that the registry does not know.
  returned: success
  type: list
  elements: str
  sample: ["scs:cpu-type"]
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

from ..module_utils._core.flavors.api import InfoOptions, list_flavors
from ..module_utils._module import run_module


def main() -> None:
    run_module(list_flavors, InfoOptions)


if __name__ == "__main__":
    main()
