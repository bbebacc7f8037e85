# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: site_files
short_description: Find the files of a site
description:
  - Finds each file of a site's folder on the controller, whatever its letter case and extension. It reads none.
  - Fails if the folder is missing, or has two spellings of one file. The names are in C(docs/files.md).
options:
  _input:
    description: The folder, absolute or from the working directory.
    type: str
    required: true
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

from typing import Any

from ..module_utils._core.site.folder import files_of
from ..plugin_utils._arguments import as_filter


def site_files(folder: Any, /) -> dict[str, list[str]]:
    with as_filter():
        return files_of(str(folder))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"site_files": site_files}
