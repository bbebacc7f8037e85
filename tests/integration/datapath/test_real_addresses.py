"""The default service addresses, checked with ofproto/trace alone: these bridges have no guest and no host device."""

import re

from tests.support import plugin
from tests.support.datapath import VM1


def test_the_filters_flows_carry_the_real_addresses_there_and_back(host):
    host.vsctl(
        *["add-br", "br-meta", "--", "set", "Bridge", "br-meta", "datapath_type=netdev", "fail_mode=secure"],
        *_port("br-int", "guest", 11, "type=dummy"),
        *_port("br-int", "inner", 1000, "type=patch options:peer=outer"),
        *_port("br-meta", "outer", 1, "type=patch options:peer=inner"),
        *_port("br-meta", "tap", 2, "type=dummy"),
    )
    port = VM1.entry | {"vlan": 1, "ofport": 11, "meta_ip": "100.100.0.10", "meta_mac": "fa:16:ee:00:00:11"}
    flows = plugin("filter.metadata_flows").metadata_flows([port], integration_patch_ofport=1000)
    for bridge, side in (("br-int", "integration"), ("br-meta", "metadata")):
        host.ofctl("--bundle", "add-flows", bridge, "-", input="\n".join(flows[side]))

    def outcome(bridge, packet):
        trace = host.trace(bridge, packet)
        return re.findall(r"^\s+(output:\d+|IN_PORT|NORMAL)$", trace, re.MULTILINE)[-1], trace.splitlines()[-1]

    guest = f"in_port=11,dl_src={VM1.mac}"
    exit_port, actions = outcome("br-int", f"tcp,{guest},nw_src={VM1.ip},nw_dst=169.254.169.254,tcp_dst=80")
    assert (exit_port, "ipv4(src=100.100.0.10,dst=100.100.0.1)" in actions) == ("output:2", True)
    exit_port, actions = outcome("br-int", f"tcp6,{guest},ipv6_src=fe80::1,ipv6_dst=fe80::a9fe:a9fe,tcp_dst=80")
    assert (exit_port, "src=fe80:ffff:a9fe:a9fe::a,dst=fe80:ffff:a9fe:a9fe::1" in actions) == ("output:2", True)
    exit_port, actions = outcome("br-meta", "tcp,in_port=2,nw_src=100.100.0.1,nw_dst=100.100.0.10,tcp_src=80")
    assert (exit_port, f"ipv4(src=169.254.169.254,dst={VM1.ip})" in actions) == ("output:11", True)
    exit_port, actions = outcome(
        "br-meta", "tcp6,in_port=2,ipv6_src=fe80:ffff:a9fe:a9fe::1,ipv6_dst=fe80:ffff:a9fe:a9fe::a,tcp_src=80"
    )
    assert (exit_port, "src=fe80::a9fe:a9fe" in actions) == ("output:11", True)
    assert outcome("br-int", f"arp,{guest},arp_op=1,arp_tpa=169.254.169.254")[0] == "IN_PORT"
    assert (
        outcome("br-int", f"icmp6,{guest},ipv6_src=fe80::1,icmpv6_type=135,nd_target=fe80::a9fe:a9fe")[0] == "output:2"
    )
    assert outcome("br-int", f"tcp,{guest},nw_src={VM1.ip},nw_dst=169.254.169.254,tcp_dst=443")[0] == "NORMAL"


def _port(bridge, name, number, columns):
    return f"-- add-port {bridge} {name} -- set Interface {name} ofport_request={number} {columns}".split()
