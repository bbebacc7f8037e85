# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: site_export
short_description: Write a live cloud as a site folder
description:
  - Writes C(flavors.yml), C(aggregates.yml), C(host_traits.yml), C(deploy_templates.yml) and C(node_traits.yml), which
    the playbook C(site) applies back with no change. The cloud is only read.
  - Secrets in deploy templates are written as masks, which leave the cloud's values alone.
  - Extra specs that the registry lacks are added to C(flavors_allow) in C(settings.yml), whose other content stays.
    They are also listed in C(vars/allow.yml), for C(-e @FILE).
  - A mistake that the cloud holds is exported as it is, with a warning.
options:
  dest:
    description: The folder, on the host that runs the task. It is created if need be.
    type: path
    required: true
  overwrite:
    description:
      - Whether to replace files that differ. Without it, one such file means that none is written.
      - C(settings.yml) is only ever added to, which does not need this.
    type: bool
    default: false
  ids:
    description:
      - Whether to write the IDs of flavors and deploy templates. Without them, the site applies to a second cloud too.
      - A project is written by its name either way, unless another project has that name too.
    type: bool
    default: true
    version_added: 0.2.0
seealso:
  - module: rackwright.openstack.site_check
  - module: rackwright.openstack.flavors_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.baremetal
  - rackwright.openstack.baremetal.steps
  - rackwright.openstack.release
  - rackwright.openstack.common
  - rackwright.openstack.common.writes
  - rackwright.openstack.flavors
  - rackwright.openstack.flavors.definition_files
  - rackwright.openstack.flavors.image
"""

EXAMPLES = r"""
- name: Start a site from a cloud
  rackwright.openstack.site_export:
    cloud: mycloud
    baremetal_cloud: mycloud-system
    dest: /srv/sites/mycloud
"""

RETURN = r"""
changes:
  description: The C(name) of each file that was written, and the C(action), V(create) or V(update).
  returned: success
  type: list
  elements: dict
  sample: [{name: flavors.yml, action: create}]
exported:
  description:
    - The number of C(flavors), C(deploy_templates) and C(nodes) with traits, for each that could be read.
    - Also that of C(aggregates), and as C(host_traits) that of hosts with custom traits, if the folder has their file.
  returned: success
  type: dict
  sample: {flavors: 5, deploy_templates: 4, nodes: 1}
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
  sample: []
"""

from ..module_utils._core.audit.api import ExportOptions, export_site
from ..module_utils._module import run_module


def main() -> None:
    run_module(export_site, ExportOptions)


if __name__ == "__main__":
    main()
