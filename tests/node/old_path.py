"""The metadata path that Neutron has without us, on the stand-in addresses.

A namespace with haproxy stands for that of a router or a DHCP agent, whose addresses cannot be chosen. It hands each
request to the real neutron-metadata-agent, and marks the answer.
"""

from tests.support.compute_host import until

from . import HOST, SERVICE, SERVICE6
from .cloud import METADATA_SOCKET

_PROXY = """
listen metadata
    mode http
    bind :::80 v4v6
    timeout connect 60s
    timeout client 60s
    timeout server 60s
    option forwardfor
    option http-server-close
    http-request set-header X-Neutron-Network-ID {network}
    http-response set-header X-Path old
    server agent {socket}
"""


def add(node, network):
    """Gives its port, which has the address of the network's gateway."""
    node.run("systemctl", "start", "neutron-metadata-agent")
    subnet = node.project.neutron("GET", f"/subnets?network_id={network}&ip_version=4")["subnets"][0]
    address = {"subnet_id": subnet["id"], "ip_address": subnet["gateway_ip"]}
    owner = {"device_owner": "network:dhcp", "device_id": "old-path", "binding:host_id": HOST}
    port = node.project.add_port("old-path", network, fixed_ips=[address], **owner)
    tap, mac = f"tap{port['id'][:11]}", port["mac_address"]
    node.path(f"/run/old-path-{tap}.cfg").write_text(_PROXY.format(network=network, socket=METADATA_SOCKET))
    node.sh(f"""
        ip netns add old-{tap}
        ip link add {tap} up type veth peer name eth0 address {mac} netns old-{tap}
        ip netns exec old-{tap} sh -ec '
            ethtool -K eth0 tx off
            ip link set eth0 up
            ip address add {subnet["gateway_ip"]}/{subnet["cidr"].partition("/")[2]} dev eth0
            ip address add {SERVICE}/32 dev eth0
            ip address add {SERVICE6}/64 dev eth0 nodad
            ip route add default dev eth0'
        systemctl start old-path@{tap}
        ovs-vsctl add-port br-int {tap} tag=4095 -- \
            set Interface {tap} external_ids:iface-id={port["id"]} external_ids:attached-mac={mac}
    """)
    node.await_ready("neutron-metadata-agent")
    until(lambda: node.project.port(port["id"])["status"] == "ACTIVE", 600, pause=0.5)
    return node.project.port(port["id"])


def remove_all(node):
    for namespace in node.path("/run/netns").glob("old-*"):
        tap = namespace.name.removeprefix("old-")
        node.sh(f"systemctl stop old-path@{tap}; ovs-vsctl --if-exists del-port {tap}")
        node.sh(f"ip link delete {tap}; ip netns delete old-{tap}")
