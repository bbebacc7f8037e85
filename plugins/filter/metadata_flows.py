# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
name: metadata_flows
short_description: Render the OpenFlow rules of the metadata datapath
description:
  - Gives the flows that M(rackwright.openstack.metadata_datapath) would install, as lines for
    C(ovs-ofctl -O OpenFlow13 --bundle add-flows).
  - A bad port makes the filter fail, by name. A port in the dead VLAN 4095 gets no flow.
  - The flows alone are not safe. The integration bridge's patch port needs C(tag=4095).
options:
  _input:
    description:
      - Ports, each with C(id), C(instance_id), C(project_id), C(mac), C(ip), C(vlan), C(ofport), C(meta_ip),
        C(meta_mac) and perhaps C(next_hops).
    type: list
    elements: dict
    required: true
  integration_patch_ofport:
    description: The number of the patch port on the integration bridge.
    type: int
    default: 65000
  metadata_patch_ofport:
    description: The number of the patch port on the metadata bridge.
    type: int
    default: 1
  tap_ofport:
    description: The number of the tap on the metadata bridge.
    type: int
    default: 2
  lease:
    description: Seconds after which a port's flows leave the integration bridge. With 0 they stay.
    type: int
    default: 0
seealso:
  - module: rackwright.openstack.metadata_datapath
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.provider
"""

EXAMPLES = r"""
- name: Show the flows of one port
  ansible.builtin.debug:
    msg: "{{ ports | rackwright.openstack.metadata_flows(integration_patch_ofport=1000) }}"
  vars:
    ports:
      - id: 0d6c8f0e-5b0a-4f43-9d55-1d2f7c9b6a01
        instance_id: 6f1b7e52-3c1d-4a8e-b0f4-92a7d5e3c410
        project_id: 3a9d0c51e7b44f6e8a2c1b5d7f9e0a64
        mac: "fa:16:3e:4a:fd:c1"
        ip: 192.168.1.10
        vlan: 1
        ofport: 11
        meta_ip: 100.100.0.10
        meta_mac: "fa:16:ee:00:00:11"
"""

RETURN = r"""
_value:
  description: The flows of each bridge.
  type: dict
  contains:
    integration:
      description: Those to add to br-int.
      type: list
      elements: str
      sample: ["cookie=0x726b773100000000,table=0,priority=190,in_port=1000,actions=drop"]
    metadata:
      description: Those of br-meta.
      type: list
      elements: str
      sample: ["cookie=0x726b773100000000,table=0,priority=200,arp,in_port=2,arp_op=1,actions=goto_table:90"]
"""

from typing import Any

from ..plugin_utils._arguments import as_filter, options_of


def metadata_flows(ports: Any, /, **options: Any) -> dict[str, list[str]]:
    from ..module_utils._core.datapath.api import FlowOptions, render_flows

    with as_filter():
        return render_flows(options_of(FlowOptions, {**options, "ports": ports}))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"metadata_flows": metadata_flows}
