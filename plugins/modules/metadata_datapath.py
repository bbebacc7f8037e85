# SPDX-License-Identifier: Apache-2.0
from __future__ import annotations

DOCUMENTATION = r"""
module: metadata_datapath
short_description: Let a compute host serve metadata to its own guests
description:
  - Sets up the metadata bridge, its tap, the patch ports, the flows and haproxy, and repairs whatever differs from
    the live state. It never touches a foreign flow.
  - A port is diverted only when its identity is sure. The requests of any other port take the path that they had.
  - A bad port fails the task by name, after all the others are served.
  - It refuses a host of OVN, and one with Neutron's own C(metadata_path) extension. If either comes later, it takes
    its parts away, leaves what has become Neutron's, and fails.
  - The options are stored in O(state_dir), for the reconciler that the role installs.
requirements:
  - Open vSwitch, haproxy 2.4 or later, and iproute2
  - ovsdbapp and Jinja2, and libvirt-python unless O(ports) is given
options:
  state:
    description: V(absent) removes all that is still ours, and ends the reconciler. A bridge that others use stays.
    type: str
    choices: [present, absent]
    default: present
  ports:
    description:
      - Every port to serve, each with C(id), C(instance_id), C(project_id), C(mac), C(ip) and perhaps C(next_hops), as
        M(rackwright.openstack.metadata_ports_info) returns them. Its VLAN and OpenFlow number are read from OVSDB.
      - If unset, the ports come from the host itself, from the metadata that Nova writes into each libvirt domain.
    type: raw
  libvirt_uri:
    description: Where the domains are read, over a read-only connection.
    type: str
    default: qemu:///system
  next_hops:
    description:
      - Addresses that guests route their requests through, and that nothing answers ARP for. Each has C(network_id),
        C(ip) and perhaps C(mac).
      - Give the real C(mac) of a port that still exists. Without one, the address leads to the metadata service only.
    type: list
    elements: dict
    default: []
  lease:
    description:
      - Seconds for which a port stays diverted without the reconciler, which renews them. With 0 there is no end.
      - Set it only where the reconciler runs.
    type: int
    default: 0
  reuse_after:
    description: Seconds for which a freed meta IP rests, so that a late answer cannot reach its next owner.
    type: int
    default: 1200
  integration_bridge:
    description: Neutron's bridge, where the guests are plugged in.
    type: str
    default: br-int
  metadata_bridge:
    description: The bridge to make.
    type: str
    default: br-meta
  state_dir:
    description: The folder for the settings and haproxy's files. They hold the secret, and have mode 0600.
    type: path
    default: /var/lib/rackwright/metadata
  ovs_run_dir:
    description: The folder with the sockets of Open vSwitch.
    type: path
    default: /run/openvswitch
  ovsdb:
    description: The database, as C(unix:PATH) or C(tcp:ADDRESS:PORT). If unset, C(db.sock) in O(ovs_run_dir).
    type: str
  ovs_ofctl_command:
    description:
      - The words that start ovs-ofctl. In a container it needs its standard input, as with C(docker exec -i).
      - With V(kolla-ansible) as O(deployment), the default runs in Kolla's container. Give a path for the host's own.
    type: list
    elements: str
    default: [ovs-ofctl]
  ovs_appctl_command:
    description: The words that start ovs-appctl. O(deployment) counts as for O(ovs_ofctl_command).
    type: list
    elements: str
    default: [ovs-appctl]
  ip_command:
    description: The words that start ip.
    type: list
    elements: str
    default: [ip]
  haproxy_command:
    description: The words that start haproxy. It has to see O(state_dir) under the same path.
    type: list
    elements: str
    default: [haproxy]
  metrics_file:
    description:
      - A file that the reconciler keeps current for node_exporter, such as
        C(/var/lib/prometheus/node-exporter/metadata.prom). Its folder must exist. If unset, none is written.
    type: path
    version_added: 0.2.0
seealso:
  - module: rackwright.openstack.metadata_datapath_info
  - module: rackwright.openstack.metadata_ports_info
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment:
  - rackwright.openstack.provider
  - rackwright.openstack.proxy
  - rackwright.openstack.common
  - rackwright.openstack.deployment
  - rackwright.openstack.common.host
  - rackwright.openstack.common.writes
"""

EXAMPLES = r"""
- name: Serve the guests that run on this host
  rackwright.openstack.metadata_datapath:
    nova_metadata_host: nova.internal.example.com
    metadata_proxy_shared_secret: "{{ vault_metadata_secret }}"
  become: true

- name: Take it all away
  rackwright.openstack.metadata_datapath:
    state: absent
  become: true
"""

RETURN = r"""
ports:
  description: The ports that are served, in the form that the filters C(metadata_flows) and C(metadata_haproxy) take.
  returned: success, and when only single ports have failed
  type: list
  elements: dict
  sample: [{mac: "fa:16:3e:4a:fd:c1", ip: 192.168.1.10, vlan: 1, ofport: 11, meta_ip: 100.100.0.10}]
changes:
  description: The C(name) of each part that changed, and the C(action).
  returned: success, and when only single ports have failed
  type: list
  elements: dict
  sample: [{name: haproxy, action: create}]
findings:
  description: Each has C(severity), C(code), C(subject), C(key), C(message) and C(suggestion).
  returned: always
  type: list
  elements: dict
  sample: []
"""

from ..module_utils._core.datapath.api import DatapathOptions, converge_host
from ..module_utils._module import run_module


def main() -> None:
    run_module(converge_host, DatapathOptions)


if __name__ == "__main__":
    main()
