"""Whose port is it, when a domain's metadata and the switch differ? After a soft reboot, that metadata is old."""

from dataclasses import replace

import pytest

from tests.support.datapath import VM1, VM2, VM3, apply, converge, health
from tests.support.libvirtd import Libvirtd
from tests.support.modules import codes
from tests.support.nova_domains import nova_domains

A, B, EXTRA = VM1, VM2, VM3


def described(owner, *ports):
    return owner.instance_id, owner.entry["project_id"], [(vm.id, vm.mac, [vm.ip] if vm.ip else []) for vm in ports]


DOMAINS = {
    "a": described(A),
    "a with it": described(A, EXTRA),
    "b": described(B),
    "b with it": described(B, EXTRA),
    "no ip": described(A, replace(EXTRA, ip="")),
    "no project": (A.instance_id, None, described(A, EXTRA)[2]),
}


@pytest.fixture(scope="module")
def libvirtd():
    with Libvirtd() as daemon:
        daemon.made = dict(zip(DOMAINS, nova_domains(list(DOMAINS.values())), strict=True))
        yield daemon


@pytest.fixture
def running(host, libvirtd):
    """Leaves only the named domains running, and gives whom the module then serves the port as, or why not."""

    def run(*names, how=apply):
        for domain in libvirtd.test.listAllDomains():
            if domain.isActive():
                domain.destroy()
        for name in names:
            libvirtd.test.createXML(libvirtd.made[name].xml)
        result = how(host, libvirt_uri=libvirtd.test_uri)
        served = [(port["instance_id"], port["project_id"], port["ip"]) for port in result["ports"]]
        return served + [finding["message"] for finding in result["findings"]]

    return run


def of(owner):
    return [(owner.instance_id, owner.entry["project_id"], EXTRA.ip)]


def plug_into(host, owner):
    return host.plug(EXTRA, entry=EXTRA.entry | {"instance_id": owner.instance_id})


def test_an_attached_port_is_still_served_after_a_soft_reboot(host, running):
    guest = plug_into(host, A)
    assert running("a with it") == of(A)
    assert "no running domain" in running()[0]
    assert running("a", how=converge) == of(A)
    assert [guest.identity(4), guest.identity(6)] == [A.instance_id] * 2


def test_an_address_that_was_never_seen_is_taken_from_port_security_if_it_is_the_only_one(host, running):
    plug_into(host, A)
    rule = f"table=71,priority=95,arp,in_port={host.ofport(EXTRA.name)},dl_src={{}},arp_spa={{}},actions=NORMAL".format
    for mac, address in ((B.mac, "10.0.0.7"), (EXTRA.mac, "10.8.0.0/16")):  # address pairs
        host.ofctl("add-flow", "br-int", rule(mac, address))
    assert "has no fixed IP for it" in running("a")[0]
    for address in (EXTRA.ip, "10.0.0.8"):
        host.ofctl("add-flow", "br-int", rule(EXTRA.mac, address))
    assert "has no fixed IP for it" in running("a")[0]
    host.ofctl("del-flows", "br-int", "arp,arp_spa=10.0.0.8")
    assert running("a") == of(A)


def test_the_switch_decides_between_two_domains(host, running):
    guest = plug_into(host, B)
    assert running("a with it", "b with it") == of(B)
    assert running("a with it", "b") == of(B)
    assert guest.identity() == B.instance_id
    assert f"is plugged into the instance '{B.instance_id}'" in running("a with it")[0]
    host.vsctl("remove", "Interface", EXTRA.name, "external_ids", "vm-uuid")
    (doubt,) = running("a with it", "b with it")
    assert "each claim it" in doubt


def test_a_port_without_a_whole_identity_is_named(host, running):
    plug_into(host, A)
    assert ("has no fixed IP" in running("no ip")[0], "has no project" in running("no project")[0]) == (True, True)


def test_a_subport_is_named_as_not_served(host):
    subport = replace(EXTRA, name="spi-0d6c8f0e-5b")
    host.plug_idle([subport])
    host.vsctl("remove", "Interface", subport.name, "external_ids", "vm-uuid")
    assert codes(apply(host, ports=[])["findings"]) == ["trunk-subport"]
    assert "is a subport of a trunk" in health(host, subport.id)["request"]["reason"]
