# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: device_metadata_findings
short_description: Check a device metadata document
description:
  - Explains what breaks the schema and which tags are repeated, and warns of devices that a guest may not find.
options:
  _input:
    description: A C(meta_data.json), as data or as JSON text, or only its list of devices.
    type: raw
    required: true
seealso:
  - module: rackwright.openstack.config_drive
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.common
"""

EXAMPLES = r"""
- name: Show what is wrong with a document
  ansible.builtin.debug:
    msg: "{{ document | rackwright.openstack.device_metadata_findings }}"
  vars:
    document:
      devices:
        - {type: disk, bus: pci, address: "00:07.0", serial: db-01, tags: [db]}
"""

RETURN = r"""
_value:
  description: The findings. Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  type: list
  elements: dict
  sample: [{severity: error, code: invalid-device, key: address, suggestion: "0000:00:07.0"}]
"""

from typing import Any

from ..module_utils._core.findings import as_dicts
from ..plugin_utils._arguments import as_filter, options_of


def device_metadata_findings(document: Any, /, **options: Any) -> list[dict[str, Any]]:
    from ..module_utils._core.device_tags.api import DocumentOptions, document_findings

    with as_filter():
        return as_dicts(document_findings(options_of(DocumentOptions, {**options, "document": document})))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"device_metadata_findings": device_metadata_findings}
