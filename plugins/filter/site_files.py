# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: site_files
short_description: Find the files of a site
description:
  - Finds each file of a site's folder on the controller, whatever its letter case and extension.
  - It reads only C(settings.yml), and that only if there is a folder C(regions). It has no vault password,
    so for an encrypted one take V(files) of the lookup C(playbook_options).
  - Fails if the folder is missing, or has two spellings of one file. The names are in C(docs/sites.md).
options:
  _input:
    description: The folder, absolute or from the working directory.
    type: str
    required: true
  region_name:
    description: The region, which a site with C(site_regions) needs. Its files then come after the site's.
    type: str
    version_added: 0.2.0
seealso:
  - module: rackwright.openstack.site_check
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Check only the flavors of a site
  rackwright.openstack.flavor_check:
    src: "{{ ('docs/examples/site' | rackwright.openstack.site_files).flavors }}"
"""

RETURN = r"""
_value:
  description: By each kind's name, a list with the absolute path of its file. It is empty if the site has none.
  type: dict
  sample: {flavors: [/srv/site/flavors.yml], server_devices: []}
"""

from functools import partial
from typing import Any

from ..plugin_utils._arguments import as_filter


def site_files(folder: Any, /, region_name: Any = None) -> dict[str, list[str]]:
    from ansible.parsing.dataloader import DataLoader

    from ..module_utils._core.site.variables import files_for
    from ..plugin_utils._action import content_of

    with as_filter():
        return files_for(str(folder), str(region_name or ""), partial(content_of, DataLoader()))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"site_files": site_files}
