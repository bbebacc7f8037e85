# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: site_variables
short_description: Read what a file of a site says about one host
description:
  - Joins the settings for every host with those for the host's groups and for the host, as variables of a role.
  - The holds of C(settings.yml) count too. For its other variables, use M(rackwright.openstack.site_settings).
  - Fails if the folder is no site, if a file's name is a near miss of O(file), or if an unread file has a hold.
  - Runs on the controller. The result is never logged, since it can hold secrets. The guide is C(docs/sites.md).
options:
  path:
    description: The site's folder on the controller, absolute or from the working directory.
    type: str
    required: true
  file:
    description: The file's name without its extension.
    type: str
    choices: [one_time_use, metadata_datapath, domain_device_tags]
    required: true
  host:
    description: The host's name in the inventory.
    type: str
    required: true
  groups:
    description: The host's groups.
    type: list
    elements: str
    default: []
  inherited:
    description: Values that the variables have so far. The file adds to holds and to C(metadata_datapath_options).
    type: raw
  region_name:
    description: One of the site's C(site_regions), whose holds count too. A site that has regions needs it for holds.
    type: str
    version_added: 0.2.0
seealso:
  - module: rackwright.openstack.site_settings
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
"""

EXAMPLES = r"""
- name: Read this host's device specs and cleaning profiles
  rackwright.openstack.site_variables:
    path: docs/examples/site
    file: one_time_use
    host: "{{ inventory_hostname }}"
    groups: "{{ group_names }}"
  register: from_the_site
"""

RETURN = r"""
variables:
  description: The role's variables that the file sets. Empty if there is no such file, or it has nothing for the host.
  returned: success
  type: dict
  sample: {one_time_use_keep_holds: true}
"""

# The action plugin of the same name does the work.
