# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: site_settings
short_description: Work out a role's variables for this host from the run's site
description:
  - Joins C(settings.yml) and the role's file for hosts with the inventory, C(cloud) and C(-e), as the playbooks do.
    The variable C(site) names the folder, and may be unset.
  - Fails at a mistake in either file, if a file may have been missed, or if C(-e) would hide a hold or a setting of the
    file for hosts.
  - Runs on the controller. The result is never logged, since it can hold secrets. The guide is C(docs/sites.md).
options:
  role:
    description: The role's name.
    type: str
    choices: [one_time_use, flavors, deploy_templates, aggregates, device_tags, guest_device_roles, metadata_datapath]
    required: true
seealso:
  - module: rackwright.openstack.site_variables
  - {plugin: rackwright.openstack.playbook_options, plugin_type: lookup}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.2.0
extends_documentation_fragment:
  - rackwright.openstack.common.reads
"""

EXAMPLES = r"""
- name: Read this host's holds, profiles and other settings
  rackwright.openstack.site_settings:
    role: one_time_use
  vars:
    site: docs/examples/site
  register: from_the_site
"""

RETURN = r"""
variables:
  description: The role's variables that are to be set.
  returned: success
  type: dict
  sample: {one_time_use_keep_holds: true}
cloud:
  description: The role's login, or an empty text for that of the environment.
  returned: success
  type: str
  sample: mycloud
baremetal_cloud:
  description: Its login for Ironic, if that is another.
  returned: success
  type: str
  sample: mycloud-system
in_host_file:
  description: Whether the role's file for hosts has a setting for this host.
  returned: success
  type: bool
  sample: true
left_alone:
  description: Whether the role must not run, because its defaults would only replace the host's settings.
  returned: success
  type: bool
  sample: false
"""

# The action plugin of the same name does the work.
