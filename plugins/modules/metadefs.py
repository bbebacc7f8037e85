# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: metadefs
short_description: Publish the extra spec registry as Glance metadata definitions
description:
  - Writes what P(rackwright.openstack.extra_spec_metadefs#filter) gives, so that Horizon offers each extra spec.
  - Touches only namespaces whose names start with C(Rackwright::Flavor::), and keeps their visibility and protection.
options:
  prune:
    description: Whether to delete, from those namespaces, what the registry no longer holds or the release lacks.
    type: bool
    default: false
seealso:
  - {plugin: rackwright.openstack.extra_spec_metadefs, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.release
"""

EXAMPLES = r"""
- name: Publish the built-in extra specs and one of the site's own
  rackwright.openstack.metadefs:
    definitions:
      - name: site:tier
        description: The service level that the flavor is billed at.
        value: {enum: [gold, silver]}
"""

RETURN = r"""
changes:
  description: The C(name) and C(action) (V(create), V(update) or V(delete)) of each namespace that changed.
  returned: when the writing has begun, also after a failure
  type: list
  elements: dict
  sample: [{name: "Rackwright::Flavor::hw", action: create}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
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

from ..module_utils._core.flavors.api import MetadefsOptions, publish_metadefs
from ..module_utils._module import run_module


def main() -> None:
    run_module(publish_metadefs, MetadefsOptions)


if __name__ == "__main__":
    main()
