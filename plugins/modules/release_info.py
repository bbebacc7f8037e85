# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: release_info
short_description: Work out a cloud's OpenStack release
description:
  - Reads the newest API version of Nova or Ironic. Where two releases of Nova offer the same one, it asks Placement
    for a trait that tells them apart, which takes the admin role.
  - An error among the findings does not fail the task. The guide is C(docs/releases.md).
options:
  service:
    description: Whose release to work out. The two need not be the same.
    type: str
    choices: [nova, ironic]
    default: nova
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
seealso:
  - module: rackwright.openstack.audit_info
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.baremetal
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.release
"""

EXAMPLES = r"""
- name: Work out Nova's release
  rackwright.openstack.release_info:
    cloud: mycloud
  register: nova
"""

RETURN = r"""
releases:
  description: The stated release, or those that the service may be of.
  returned: success
  type: list
  elements: str
  sample: ["2025.1", "2025.2"]
release:
  description: The same as text.
  returned: success
  type: str
  sample: 2025.1 or 2025.2
release_source:
  description: V(stated), V(detected), or V(assumed) for a cloud that is older or newer than the supported ones.
  returned: success
  type: str
  sample: detected
of_ironic:
  description: Whether the answer is for Ironic.
  returned: success
  type: bool
  sample: false
about:
  description: The cloud, its region and its release, for C(about) of M(rackwright.openstack.report).
  returned: success
  type: dict
  sample: {cloud: mycloud, region: RegionOne, release: "2026.1", release_source: detected}
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.site.targets import ReleaseInfoOptions, release_info
from ..module_utils._module import run_module


def main() -> None:
    run_module(release_info, ReleaseInfoOptions)


if __name__ == "__main__":
    main()
