# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: metadata_ports_info
short_description: List the ports of the servers on compute hosts, for the metadata datapath
description:
  - Reads the bound ports from Neutron and the servers from Nova, in a few paged requests. Needs the admin role.
  - A tenant can write the C(device_id) of its own ports. So a port is listed only if the server that it names is in the
    port's project and on the port's host, and Nova has the port's MAC on that server and on no other.
  - A port of a server that fails this, has no fixed IP or could not be bound is left out with a warning. DHCP, router,
    bare metal and unbound ports are left out without one.
options:
  hosts:
    description: Compute hosts, exactly as Nova and C(binding:host_id) name them. If unset, all.
    type: list
    elements: str
notes:
  - Nova in time follows a C(device_id) that is changed to another server of the same project and host. From then on
    the port is listed under that server, as Neutron's own metadata agent would have it.
seealso:
  - module: rackwright.openstack.metadata_datapath
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.connection
  - rackwright.openstack.common
  - rackwright.openstack.common.reads
"""

EXAMPLES = r"""
- name: List the ports of all hosts of the play, once
  rackwright.openstack.metadata_ports_info:
    cloud: mycloud
    hosts: "{{ ansible_play_hosts }}"
  delegate_to: localhost
  run_once: true
  register: neutron

- name: Show each host its own
  ansible.builtin.debug:
    var: neutron.by_host[inventory_hostname]
"""

RETURN = r"""
ports:
  description: The ports, by ID, as M(rackwright.openstack.metadata_datapath) takes them.
  returned: success
  type: list
  elements: dict
  contains:
    id:
      description: The port's ID.
      type: str
      sample: 0d6c8f0e-5b0a-4f43-9d55-1d2f7c9b6a01
    instance_id:
      description: The server's ID.
      type: str
      sample: 6f1b7e52-3c1d-4a8e-b0f4-92a7d5e3c410
    project_id:
      description: The server's project, which Nova's metadata service checks.
      type: str
      sample: 3a9d0c51e7b44f6e8a2c1b5d7f9e0a64
    mac:
      description: The port's MAC.
      type: str
      sample: "fa:16:3e:4a:fd:c1"
    ip:
      description: The first fixed IPv4 address, or else the first IPv6 one.
      type: str
      sample: 192.168.1.10
    network_id:
      description: The port's network.
      type: str
      sample: 563d9048-6cf5-48ca-83e7-0faf4371551c
    host:
      description: The host to which the port is bound.
      type: str
      sample: cmp7
    next_hops:
      description: The C(ip) and C(mac) of each DHCP port on the subnet of an IPv4 C(ip).
      type: list
      elements: dict
      sample: [{ip: 192.168.1.2, mac: "fa:16:3e:00:00:02"}]
by_host:
  description: The same ports by host. Each of O(hosts) has an entry, even if it is empty.
  returned: success
  type: dict
  sample: {cmp7: [{id: 0d6c8f0e-5b0a-4f43-9d55-1d2f7c9b6a01, ip: 192.168.1.10}], cmp8: []}
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.datapath.cloud.api import PortsOptions, list_ports
from ..module_utils._module import run_module


def main() -> None:
    run_module(list_ports, PortsOptions)


if __name__ == "__main__":
    main()
