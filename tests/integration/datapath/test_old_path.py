"""What we do not divert reaches the old path, although our flows answer ARP and neighbour discovery."""

import socket

import pytest

from tests.support.compute_host import SECRET, SERVICE, SERVICE6, Vm, until
from tests.support.datapath import OURS, VM1, VM3, apply, listed
from tests.support.metadata import MetadataServer

DHCP = Vm("dhcp", 1, "fa:16:3e:00:00:02", "192.168.1.2")
SECOND_IP, GLOBAL_IP = "192.168.1.99", "2001:db8::9"
ON_LINK, BY_DHCP = f"{SERVICE} dev eth0", f"{SERVICE} via {DHCP.ip}"
OLD = 400  # the old path's stand-in gets no signed identity


@pytest.fixture
def old_path(host):
    dhcp = host.plug(DHCP)
    dhcp.net.run("sh", "-ec", f"ip address add {SERVICE}/32 dev eth0; ip address add {SERVICE6}/64 dev eth0 nodad")
    listening = dhcp.net.socket(socket.AF_INET6)
    listening.bind(("::", 80))
    with MetadataServer(listening, SECRET):
        yield


def knows_the_holder(guest, *addresses):
    neighbours = {line.split()[0]: line for line in guest.net.run("ip", "neighbour").splitlines()}
    return all(DHCP.mac in neighbours[address] for address in addresses)


@pytest.mark.parametrize(
    ("route", "hops"),
    [
        (ON_LINK, []),
        (BY_DHCP, []),
        (BY_DHCP, [DHCP.ip]),
        pytest.param(BY_DHCP, [{"ip": DHCP.ip, "mac": "fa:16:3e:00:00:99"}], marks=pytest.mark.long),
    ],
    ids=["on-link", "by a live port", "by a next hop that is held after all", "by a next hop whose MAC has changed"],
)
def test_another_address_and_an_unknown_port_take_the_old_path(host, old_path, route, hops):
    known, unknown = (host.plug(vm, route=route) for vm in (VM1, VM3))
    known.net.run("ip", "address", "add", f"{SECOND_IP}/24", "dev", "eth0")
    apply(host, ports=[VM1.entry | {"next_hops": hops}])
    for first in (None, SECOND_IP):
        known.net.run("ip", "neighbour", "flush", "dev", "eth0")
        known.identity(source=first)
        assert (known.identity(), known.identity(source=SECOND_IP)) == (VM1.instance_id, OLD)
    assert [unknown.identity(4), unknown.identity(6)] == [OLD, OLD]


def test_when_the_flows_end_the_guest_has_the_old_paths_mac_already(host, old_path):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1))
    assert [guest.identity(4), guest.identity(6)] == [VM1.instance_id] * 2
    until(lambda: knows_the_holder(guest, SERVICE, SERVICE6))
    host.ofctl("del-flows", "br-int", OURS)
    host.appctl("revalidator/purge")
    assert [guest.identity(4), guest.identity(6)] == [OLD, OLD]


def test_a_guest_that_has_our_mac_learns_the_old_paths_at_its_next_probe(host, old_path):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1))
    for address, mac in ((SERVICE, "fa:16:ee:ff:ff:ff"), (SERVICE6, "fa:16:ee:00:00:01")):
        guest.net.run("ip", "neighbour", "replace", address, "lladdr", mac, "dev", "eth0", "nud", "probe")
    until(lambda: knows_the_holder(guest, SERVICE, SERVICE6))


def test_ipv6_from_a_global_address_is_served(host):
    guest = host.plug(VM1)
    guest.net.run("ip", "address", "add", f"{GLOBAL_IP}/64", "dev", "eth0", "nodad")
    apply(host, ports=listed(VM1))
    assert guest.identity(6, source=GLOBAL_IP) == VM1.instance_id


def test_the_copies_are_subject_to_neutrons_rules(host, old_path):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1))
    host.ofctl("add-flow", "br-int", f"priority=100,in_port={host.ofport(VM1.name)},actions=drop")
    assert [guest.identity(4), guest.identity(6)] == [VM1.instance_id] * 2
    assert VM1.mac not in host.guests[DHCP.name].net.run("ip", "neighbour")
