"""Real requests of guests, through Open vSwitch and haproxy."""

import json
import socket
from dataclasses import replace

import pytest

from tests.support.compute_host import FOREIGN, PATIENCE, SERVICE, SERVICE6, Vm, until
from tests.support.datapath import VM1, VM2, VM3, VM4, apply, converge, listed


def test_every_guest_gets_its_own_identity_on_both_families(host):
    twin = replace(VM1, name="twin", vlan=9)  # another tenant, with the IP and the MAC of the first
    vms = [VM1, VM2, VM3, VM4, twin]
    guests = [host.plug(vm) for vm in vms]
    result = converge(host, ports=listed(*vms))
    assert len({port["meta_ip"] for port in result["ports"]}) == 5
    for guest in guests:
        for family in (4, 6):
            status, body = guest.get(family)
            told = [json.loads(body)[name] for name in ("x-instance-id", "x-tenant-id", "x-forwarded-for")]
            assert (status, told) == (200, [guest.vm.instance_id, guest.vm.entry["project_id"], guest.vm.ip])


def test_a_guest_without_ipv4_and_a_host_without_ipv6(host):
    only6 = replace(VM2, ip="2001:DB8::5")
    first, second = host.plug(VM1), host.plug(only6)
    converge(host, ports=listed(VM1, only6))
    assert json.loads(second.get(6)[1])["x-forwarded-for"] == "2001:db8::5"
    converge(host, ports=listed(VM1, only6), ipv6=False)
    assert (first.identity(4), first.identity(6, timeout=0.3)) == (VM1.instance_id, None)
    assert SERVICE6 not in host.net.run("ip", "address") + "".join(host.flows("br-int") + host.flows("br-meta"))


def test_a_guest_may_change_its_link_local_address(host):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1))
    assert guest.identity(6) == VM1.instance_id
    guest.net.run("sh", "-ec", "ip -6 address flush dev eth0; ip address add fe80::9:9/64 dev eth0 nodad")
    assert guest.identity(6) == VM1.instance_id
    assert len(host.flows("br-meta", "table=92")) == 1
    assert apply(host, ports=listed(VM1))["changed"] is False
    apply(host, ports=[])
    assert host.flows("br-meta", "table=92") == []


def test_a_default_route_through_a_router(host):
    host.plug(Vm("router", 1, "fa:16:3e:00:00:01", "192.168.1.1"))
    guest = host.plug(VM1, route="default via 192.168.1.1")
    apply(host, ports=listed(VM1))
    assert guest.identity() == VM1.instance_id


@pytest.mark.parametrize("stated", ["by port", "by network"])
def test_a_route_through_an_address_that_nothing_answers_for(host, stated):
    guest = host.plug(VM1, route=f"{SERVICE} via 192.168.1.2")
    apply(host, ports=listed(VM1))
    assert guest.identity(timeout=0.3) is None
    if stated == "by port":
        converge(host, ports=[VM1.entry | {"next_hops": ["192.168.1.2"]}])
    else:
        converge(host, ports=listed(VM1), next_hops=[{"network_id": "net-1", "ip": "192.168.1.2"}])
    # The first request's ARP may have sent its last probe by now, and its failure would end the next request too.
    guest.net.run("ip", "neighbour", "flush", "dev", "eth0")
    assert guest.identity() == VM1.instance_id


def test_a_large_answer_and_a_large_request_pass(host):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1))
    for family in (4, 6):
        with guest.connect(family) as connection:
            head = f"POST /password HTTP/1.0\r\nUser-Agent: {'x' * 7000}\r\nContent-Length: 200000\r\n\r\n"
            connection.sendall(head.encode() + b"y" * 200_000)
            assert "x" * 7000 in connection.makefile().read()


class TestHolesOfTheSpec:
    """Each shows first that the hole is closed, and then that it is open without its fix."""

    @pytest.fixture
    def thief(self, host):
        """A guest on the victim's network, with the victim's IP and MAC."""
        host.plug(VM1)
        guest = host.plug(replace(VM1, name="thief"))
        guest.net.run("ip", "neighbour", "replace", SERVICE, "lladdr", "fa:16:ee:ff:ff:ff", "dev", "eth0")
        apply(host, ports=listed(VM1))
        return guest

    @staticmethod
    def reaches_the_tap(host, guest):
        def received():
            return json.loads(host.net.run("ip", "-json", "-s", "link", "show", "tap-meta"))[0]["stats64"]["rx"][
                "packets"
            ]

        before = received()
        guest.identity(timeout=0.3)
        return received() > before

    def test_a_neighbour_with_the_same_ip_and_mac_is_not_diverted(self, host, thief):
        assert not self.reaches_the_tap(host, thief)
        (divert,) = host.flows("br-int", "tcp")
        host.ofctl("add-flow", "br-int", divert.replace(f"in_port={host.ofport('vm1')},", ""))
        until(lambda: self.reaches_the_tap(host, thief))

    def test_its_frame_is_not_flooded_into_the_patch(self, host, thief):
        assert not self.reaches_the_tap(host, thief)
        host.vsctl("clear", "Port", "to-br-meta", "tag")
        until(lambda: self.reaches_the_tap(host, thief))
        apply(host, ports=listed(VM1))
        until(lambda: not self.reaches_the_tap(host, thief))

    def test_only_port_80_passes_by_the_security_groups(self, host):
        guest = host.plug(VM1)
        apply(host, ports=listed(VM1))
        host.ofctl("add-flow", "br-int", f"{FOREIGN},priority=100,in_port={host.ofport('vm1')},actions=drop")
        assert guest.identity() == VM1.instance_id
        packets = [f"tcp,nw_dst={SERVICE},tcp_dst=22", f"udp,nw_dst={SERVICE},udp_dst=80", f"icmp,nw_dst={SERVICE}"]
        sender = f"in_port={host.ofport('vm1')},dl_src={VM1.mac},nw_src={VM1.ip}"

        def stopped_by_the_group():
            traces = [host.trace("br-int", packet.replace(",", f",{sender},", 1)) for packet in packets]
            return ["priority 100, cookie 0x1234" in trace for trace in traces]

        assert stopped_by_the_group() == [True] * 3
        (divert,) = host.flows("br-int", "tcp")
        host.ofctl("add-flow", "br-int", divert.replace("tcp,", "ip,").replace(",tp_dst=80", ""))
        assert stopped_by_the_group() == [False] * 3

    def test_a_port_in_the_dead_vlan_is_not_served(self, host):
        guest = host.plug(VM1)
        apply(host, ports=listed(VM1))
        host.vsctl("set", "Port", "vm1", "tag=4095")
        assert guest.identity() == VM1.instance_id
        (finding,) = converge(host, ports=listed(VM1))["findings"]
        assert (finding["code"], finding["subject"]) == ("port-not-ready", VM1.id)
        until(guest.is_unserved)

    @pytest.mark.parametrize(("reuse_after", "leaks"), [(1200, False), (0, True)])
    def test_a_late_answer_does_not_reach_the_next_owner_of_a_meta_ip(self, host, reuse_after, leaks):
        first, second = host.plug(VM1), host.plug(VM2)
        apply(host, ports=listed(VM1), reuse_after=reuse_after)
        with first.connect() as slow, second.net.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP) as seen:
            slow.sendall(b"GET /held HTTP/1.0\r\n\r\n")
            assert host.nova.holding.wait(PATIENCE)
            first.net.run("ip", "link", "set", "eth0", "down")
            host.nova.release.set()
            until(lambda: "unacked" in host.net.run("ss", "-tni", "sport = :80"))  # the kernel will send it again
            apply(host, ports=listed(VM2), reuse_after=reuse_after)
            seen.settimeout(PATIENCE if leaks else 2)
            try:
                packet = seen.recv(2000)
            except TimeoutError:
                packet = b""
        assert (VM1.instance_id.encode() in packet) == leaks
