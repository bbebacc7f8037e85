# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: extra_spec_metadefs
short_description: Render the extra spec registry as Glance metadata definitions
description:
  - Gives one namespace for each prefix of extra specs, in the form that Glance's API and C(glance-manage) take.
  - Keys with free text in their names, such as custom traits, are left out. Numbered keys are given for 0 to 3.
options:
  _input:
    description: The site's own definitions. Give an empty list for the built-in ones alone.
    type: list
    elements: dict
    required: true
seealso:
  - module: rackwright.openstack.metadefs
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
"""

EXAMPLES = r"""
- name: Name the namespaces
  ansible.builtin.debug:
    msg: "{{ [] | rackwright.openstack.extra_spec_metadefs | map(attribute='namespace') | list }}"
"""

RETURN = r"""
_value:
  description: The namespaces.
  type: list
  elements: dict
  sample: [{namespace: "Rackwright::Flavor::accel", display_name: "Flavor extra specs: accel", visibility: public}]
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def extra_spec_metadefs(definitions: Any, /, **options: Any) -> list[dict[str, Any]]:
    from ..module_utils._core.flavors.api import RenderOptions, metadefs_of

    with as_filter():
        return metadefs_of(options_of(RenderOptions, {"definitions": definitions, **options}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"extra_spec_metadefs": extra_spec_metadefs}
