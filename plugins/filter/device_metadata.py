# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: device_metadata
short_description: Compute the device metadata document from a libvirt domain's XML
description:
  - Gives C(devices) as in C(meta_data.json), with the addresses that the guest sees.
  - Fails if a tag is repeated within a type of device, or names no single device.
options:
  _input:
    description: The domain's XML, of at most 4 MiB and without a DOCTYPE.
    type: str
    required: true
  tags:
    description:
      - A list. Each entry names a disk by C(target) or C(serial), or a NIC by C(mac), and has C(tag) or C(tags).
        An entry for a NIC may add C(vlan) and C(vf_trusted).
      - A passed-through PCI function is named by C(host_address) or C(guest_address). Add its C(mac) if it is a NIC, or
        its C(serial) if it is a disk.
      - If unset, the tags that M(rackwright.openstack.domain_device_tags) has stored in the XML, but for those of
        unplugged devices.
    type: raw
seealso:
  - module: rackwright.openstack.device_metadata_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Show the document of a domain
  ansible.builtin.debug:
    msg: "{{ xml | rackwright.openstack.device_metadata(tags=[{'target': 'sda', 'tag': 'db'}]) }}"
  vars:
    xml: |
      <domain type="kvm">
        <devices>
          <disk>
            <target dev="sda" bus="scsi"/>
            <serial>db-01</serial>
            <address type="drive" controller="0" bus="0" target="0" unit="2"/>
          </disk>
        </devices>
      </domain>
"""

RETURN = r"""
_value:
  description: The document.
  type: dict
  contains:
    devices:
      description: Each tagged device, and each SR-IOV port that has a VLAN, in the order of the XML.
      type: list
      elements: dict
      sample: [{type: disk, bus: scsi, address: "0:0:0:2", serial: db-01, tags: [db]}]
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def device_metadata(xml: Any, /, tags: Any = None, **options: Any) -> dict[str, Any]:
    from ..module_utils._core.device_tags.api import DomainXmlOptions, compute_document

    with as_filter():
        return compute_document(options_of(DomainXmlOptions, {**options, "xml": xml, "tags": tags}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"device_metadata": device_metadata}
