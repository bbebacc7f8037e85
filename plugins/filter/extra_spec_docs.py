# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: extra_spec_docs
short_description: Render the extra spec registry as a page
description:
  - Describes the extra specs of the release, the given ones, and those of installed validator entry points.
positional: format
options:
  _input:
    description: The site's own definitions. Give an empty list for the built-in ones alone.
    type: list
    elements: dict
    required: true
  format:
    description: V(rst) for reStructuredText, or V(markdown).
    type: str
    default: rst
seealso:
  - {plugin: rackwright.openstack.extra_spec_metadefs, plugin_type: filter}
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
"""

EXAMPLES = r"""
- name: Write a page for the cloud's users
  ansible.builtin.copy:
    content: "{{ [] | rackwright.openstack.extra_spec_docs(format='markdown') }}"
    dest: "{{ playbook_dir }}/extra-specs.md"
    mode: "0644"
"""

RETURN = r"""
_value:
  description: The page.
  type: str
  sample: "Flavor extra specs\n==================\n..."
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def extra_spec_docs(definitions: Any, /, format: Any = None, **options: Any) -> str:
    from ..module_utils._core.flavors.api import DocsOptions, docs_of

    with as_filter():
        return docs_of(options_of(DocsOptions, {"definitions": definitions, "format": format, **options}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"extra_spec_docs": extra_spec_docs}
