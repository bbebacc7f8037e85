# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: site_preview
short_description: Tell whether a site would leave a flavor with no host
description:
  - Plans a site's aggregates, host traits and flavors against the cloud, and writes nothing.
  - It warns of each new flavor that would have no host, and of each other that has one now and would have none. It also
    finds what M(rackwright.openstack.aggregates) and M(rackwright.openstack.host_traits) would refuse.
  - If nothing would change, no host is asked for. If the cloud cannot be asked, as without the admin role, that is the
    warning C(not-audited). An error among the findings does not fail the task.
  - Its result is also that of M(rackwright.openstack.release_info) for Nova. The guide is C(docs/aggregates.md).
options:
  flavors_src:
    description: Files on the controller, as C(src) of M(rackwright.openstack.flavors).
    type: list
    elements: str
  flavors:
    description: More flavors, as in M(rackwright.openstack.flavors).
    type: raw
  exact_flavors:
    description: Whether the flavors are applied with C(exact), and so lose the extra specs that they do not state.
    type: bool
    default: false
  prune_flavors:
    description: Shell patterns of the flavors that would be deleted if the site does not name them.
    type: list
    elements: str
    default: []
  hold_aggregates:
    description: As in M(rackwright.openstack.aggregates).
    type: list
    elements: str
    default: []
  end_holds:
    description: As in M(rackwright.openstack.aggregates).
    type: bool
    default: false
  other_login:
    description: Whether the site has aggregates or host traits for another login, which gives a warning.
    type: bool
    default: false
  ignore_in:
    description: Finding codes to leave out for C(flavors) only, or for C(aggregates) and host traits only.
    type: dict
seealso:
  - module: rackwright.openstack.flavor_fit_info
  - module: rackwright.openstack.site_check
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.baremetal
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
  - rackwright.openstack.release
  - rackwright.openstack.scheduler
  - rackwright.openstack.aggregates
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.profiles
  - rackwright.openstack.flavors.image
"""

EXAMPLES = r"""
- name: See which flavors need a trait that is to go
  rackwright.openstack.site_preview:
    host_traits:
      - {hosts: "*", traits: [CUSTOM_WINDOWS_LICENSED], state: absent}
  register: preview
"""

RETURN = r"""
releases:
  description: The stated release, or those that Nova may be of.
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
  description: V(stated), V(detected) or V(assumed).
  returned: success
  type: str
  sample: detected
of_ironic:
  description: Always false, since the release is Nova's.
  returned: success
  type: bool
  sample: false
about:
  description: The cloud, its region and its release, for C(about) of M(rackwright.openstack.report).
  returned: success
  type: dict
  sample: {cloud: mycloud, region: RegionOne, release: "2026.1", release_source: detected}
findings:
  description:
    - Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
    - Where they are known, it has C(file) and C(line) too.
  returned: always
  type: list
  elements: dict
  sample: [{severity: warning, code: no-host, subject: w1.large, key: "trait:CUSTOM_WINDOWS_LICENSED"}]
"""

from ..module_utils._core.site.preview import PreviewOptions, preview_site
from ..module_utils._module import run_module


def main() -> None:
    run_module(preview_site, PreviewOptions)


if __name__ == "__main__":
    main()
