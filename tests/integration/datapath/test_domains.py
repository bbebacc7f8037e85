"""Identities from a real libvirtd, in metadata that Nova's own code made."""

import os
import threading
from contextlib import closing

import pytest

from tests.support import core
from tests.support.libvirtd import Libvirtd
from tests.support.nova_domains import domain_xml, nova_domains

domains = core("datapath.domains")
service = core("services.libvirt")
events = core("services.libvirt_events")
Port = core("datapath.model").Port

A, B, C = (f"{letter * 8}-0000-4000-8000-000000000000" for letter in "abc")
P1, P2, P3 = (f"{digit * 8}-0000-4000-8000-00000000000f" for digit in "123")
RED, BLUE = "e" * 32, "b" * 32
MAC = "fa:16:3e:00:00:01"
INSTANCES = {
    "a": (A, RED, [(P1, MAC, ["2001:db8::5", "10.0.0.5", "10.0.0.4"])]),
    "a with two": (A, RED, [(P1, MAC, ["10.0.0.5"]), (P3, MAC, ["10.0.1.5"])]),
    "b": (B, BLUE, [(P2.upper(), MAC, ["2001:DB8:0::7"])]),
    "rival": (C, BLUE, [(P1, MAC, []), (P3, MAC, ["10.0.0.9"])]),
    "no project": (C, None, [(P3, MAC, ["10.0.0.9"])]),
    "unknown project": (C, "N/A", [(P3, MAC, ["10.0.0.9"])]),
    "no ip": (C, RED, [(P3, MAC, [])]),
    "bad ip": (C, RED, [(P3, MAC, ["10.0.0.999"])]),
    "bad id": (C, RED, [("x,actions=drop", MAC, ["10.0.0.9"])]),
}
OF_A, OF_B = Port(P1, A, RED, "", "10.0.0.5"), Port(P2, B, BLUE, "", "2001:db8::7")


@pytest.fixture(scope="module")
def made():
    return dict(zip(INSTANCES, nova_domains(list(INSTANCES.values())), strict=True))


@pytest.fixture(scope="module")
def daemon():
    with Libvirtd() as started:
        yield started


@pytest.fixture
def host(daemon):
    yield daemon
    for domain in (*daemon.test.listAllDomains(), *daemon.qemu.listAllDomains()):
        persistent = domain.isPersistent()
        if domain.isActive():
            domain.destroy()
        if persistent:
            domain.undefine()


class Watched(domains.DomainWatch):
    def __init__(self, uri):
        self.woken = threading.Condition()
        super().__init__(uri, self._look)

    def _look(self):
        with self.woken:
            self.woken.notify_all()

    def until(self, holds):
        """It looks again only when it is woken, so a missing call of `wake` fails."""
        with self.woken:
            while not holds():
                assert self.woken.wait(60), self.claims()

    def until_ports(self, *ports):
        self.until(lambda: self.claims()[:2] == (list(ports), []))


@pytest.fixture
def reads(monkeypatch):
    """The UUID of each domain whose XML is read. Those in `reads.failing` fail as if libvirt had refused."""

    class Reads(list):
        failing = frozenset()

    seen, real = Reads(), service.Domain.xml

    def xml(domain):
        seen.append(domain.uuid)
        if domain.uuid in seen.failing:
            raise service.LibvirtError("Could not read it.", 1)
        return real(domain)

    monkeypatch.setattr(service.Domain, "xml", xml)
    return seen


def test_only_running_domains_of_nova_claim_ports(host, made):
    host.test.createXML(made["a"].xml)
    host.test.createXML(made["b"].xml).suspend()
    host.test.defineXML(made["rival"].xml)
    host.test.createXML(domain_xml(P3, "<app:ports xmlns:app='urn:other'/>"))
    claims = domains.read_claims(host.test_uri)
    assert (claims.ports, claims.findings, claims.projects) == ([OF_A, OF_B], [], {A: RED, B: BLUE})


@pytest.mark.parametrize(
    ("name", "project", "ip"),
    [("no project", "", "10.0.0.9"), ("unknown project", "", "10.0.0.9"), ("no ip", RED, ""), ("bad ip", RED, "")],
)
def test_what_a_domain_does_not_say_of_a_port_is_empty(host, made, name, project, ip):
    host.test.createXML(made[name].xml)
    assert domains.read_claims(host.test_uri).ports == [Port(P3, C, project, "", ip)]


def test_a_port_with_a_bad_id_is_named_and_the_others_stay(host, made):
    for name in ("a", "bad id"):
        host.test.createXML(made[name].xml)
    ports, (finding,) = domains.read_claims(host.test_uri)[:2]
    assert (ports, "a port with the ID 'x,actions=drop'" in finding.text) == ([OF_A], True)


def test_metadata_from_before_nova_listed_ports_is_reported(host):
    host.test.createXML(domain_xml(C, "<nova:instance xmlns:nova='http://openstack.org/xmlns/libvirt/nova/1.0'/>"))
    ports, (finding,) = domains.read_claims(host.test_uri)[:2]
    assert (ports, finding.subject) == ([], f"instance-{C}")
    assert "hard reboot" in finding.text


def test_an_unreadable_domain_stops_no_other_and_is_read_again(host, made, reads, monkeypatch):
    monkeypatch.setattr(events, "LONGEST_PAUSE_SECONDS", 0.05)
    for name in "ab":
        host.test.createXML(made[name].xml)
    reads.failing = {A}
    ports, findings = domains.read_claims(host.test_uri)[:2]
    assert (ports, [finding.subject for finding in findings]) == ([OF_B], [f"instance-{A}"])
    with closing(Watched(host.test_uri)) as watch:
        assert watch.claims()[:2] == (ports, findings)
        reads.failing = set()
        watch.until_ports(OF_A, OF_B)


def test_a_libvirt_that_ends_during_the_read_is_an_error_and_not_an_empty_host(host, made, monkeypatch):
    host.test.createXML(made["a"].xml)
    real = service.Domain.xml
    monkeypatch.setattr(service.Domain, "xml", lambda domain: host.stop("KILL") or real(domain))
    try:
        with pytest.raises(core("errors").RackwrightError, match="Could not read the domain"):
            domains.read_claims(host.test_uri)
    finally:
        host.start()


def test_the_watch_follows_events_and_reads_only_what_changed(host, made, reads):
    host.test.createXML(made["b"].xml)
    with closing(Watched(host.test_uri)) as watch:
        assert (watch.connected, watch.claims()[:2]) == (True, ([OF_B], []))
        reads.clear()
        domain = host.test.defineXML(made["a"].xml)
        domain.create()
        watch.until_ports(OF_A, OF_B)
        made["a with two"].write_metadata_to(domain)
        watch.until_ports(OF_A, OF_B, Port(P3, A, RED, "", "10.0.1.5"))
        made["a"].write_metadata_to(domain)
        watch.until_ports(OF_A, OF_B)
        rival = host.test.createXML(made["rival"].xml)
        watch.until(lambda: C in watch.claims().projects)
        assert watch.claims() == domains.read_claims(host.test_uri)
        reads.remove(B)
        rival.destroy()
        watch.until_ports(OF_A, OF_B)
        domain.destroy()
        watch.until_ports(OF_B)
        assert B not in reads
    assert not watch.connected


def test_the_watch_outlasts_libvirt_and_catches_up(host, made):
    domain = host.qemu.createXML(domain_xml(A, made["a"].metadata, kind="qemu"), 1)  # paused: it needs no CPU
    with closing(Watched(host.qemu_uri)) as on_qemu, closing(Watched(host.test_uri)) as on_test:
        host.test.createXML(made["b"].xml)
        on_test.until_ports(OF_B)
        host.stop("KILL")
        try:
            for watch, port in ((on_qemu, OF_A), (on_test, OF_B)):
                watch.until(lambda watch=watch: not watch.connected)
                assert watch.claims()[:2] == ([port], [])
            with pytest.raises(core("errors").RackwrightError, match="Could not connect to libvirt"):
                domains.read_claims(host.test_uri)
            late = Watched(host.qemu_uri)
            assert (late.connected, late.claims()[:2]) == (False, ([], []))
        finally:
            host.start()
        with closing(late):
            late.until_ports(OF_A)
        on_test.until_ports()  # that driver forgets its domains
        on_qemu.until(lambda: on_qemu.connected)
        made["a with two"].write_metadata_to(host.qemu.lookupByUUIDString(domain.UUIDString()))
        on_qemu.until(lambda: [port.id for port in on_qemu.claims()[0]] == [P1, P3])


def test_a_closed_watch_leaves_no_thread_and_no_connection_behind(host):
    Watched(host.test_uri).close()
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(20):
        Watched(host.test_uri).close()
    assert len(os.listdir("/proc/self/fd")) < before + 10  # the event loop closes the last ones a moment later
    assert "libvirt follower" not in [thread.name for thread in threading.enumerate()]
