# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: device_spec
short_description: Check and render Nova's PCI settings for one-time-use devices
description:
  - Finds what would stop nova-compute from starting, and what Nova would take without ever burning the device.
  - An entry with an error stays in the result, because dropping it would lose its burns. Look at the findings first.
options:
  _input:
    description: A list of entries, each a mapping or JSON text; one entry; or the text of a nova.conf.
    type: raw
    required: true
  one_time_use:
    description: Tag every entry as one-time-use, but for those that state the tag themselves.
    type: bool
    default: false
  report_in_placement:
    description:
      - The value of Nova's option of this name.
      - If unset, it is on when an entry is one-time-use. A nova.conf keeps its own value, unless O(one_time_use) is on.
    type: bool
seealso:
  - module: rackwright.openstack.nova_pci_config
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.release.offline
  - rackwright.openstack.common
"""

EXAMPLES = r"""
- name: Show the section for two kinds of device
  ansible.builtin.debug:
    msg: "{{ (entries | rackwright.openstack.device_spec(one_time_use=true)).config }}"
  vars:
    entries:
      - {vendor_id: "144d", product_id: "a80a", resource_class: CUSTOM_NVME}
      - {vendor_id: "10de", product_id: "20b5", address: "0000:ca:00.0", traits: [CUSTOM_A100]}
"""

RETURN = r"""
_value:
  description: The settings, and what is wrong with them.
  type: dict
  contains:
    device_spec:
      description: One line of JSON an entry, in order.
      type: list
      elements: str
      sample: ['{"vendor_id": "144d", "product_id": "a80a", "resource_class": "CUSTOM_NVME", "one_time_use": "true"}']
    config:
      description: The C([pci]) section, with only C(report_in_placement) and C(device_spec).
      type: str
      sample: "[pci]\nreport_in_placement = true\ndevice_spec = ..."
    release:
      description: The release that the entries were checked against.
      type: str
      sample: "2026.2"
    release_source:
      description: Whether that was V(stated) or V(assumed).
      type: str
      sample: assumed
    findings:
      description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
      type: list
      elements: dict
      sample: []
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def device_spec(entries: Any, /, **options: Any) -> dict[str, Any]:
    from ..module_utils._core.one_time_use.pci_config.api import SpecOptions, render

    with as_filter():
        return render(options_of(SpecOptions, {**options, "device_spec": entries}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"device_spec": device_spec}
