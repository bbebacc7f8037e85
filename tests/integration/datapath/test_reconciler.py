"""The packed reconciler, beside real OVSDB, ovs-vswitchd, libvirtd and haproxy."""

import os
import shutil
import signal
from dataclasses import replace

import pytest

from tests.environment import run
from tests.support.certificates import Authority
from tests.support.compute_host import PATIENCE, until
from tests.support.datapath import DAMAGE, OURS, VM1, VM2, Reconciler, apply, converge, domains_of, health, listed
from tests.support.libvirtd import Libvirtd
from tests.support.modules import codes

HEIR = replace(VM1, name="heir")  # another tenant's server, with the VLAN, MAC and IP of the first
NO_RENEWAL = 60000  # so that only an event can have caused a repair


@pytest.fixture(scope="module")
def domains():
    return dict(zip((VM1, VM2, HEIR), domains_of(VM1, VM2, HEIR), strict=True))


@pytest.fixture
def libvirtd():
    with Libvirtd() as daemon:
        yield daemon


def served(guest, timeout=0.3):
    """The default suits a poll. A single look needs the timeout PATIENCE."""
    return all(guest.identity(family, timeout=timeout) == guest.vm.instance_id for family in (4, 6))


def diverts(host):
    return host.flows("br-int", f"{OURS},tcp")


def test_the_module_takes_ports_from_the_host_itself(host, libvirtd, domains):
    known, unknown = host.plug(VM1), host.plug(VM2)
    libvirtd.test.createXML(domains[VM1].xml)
    result = converge(host, libvirt_uri=libvirtd.test_uri)
    assert [{field: port[field] for field in VM1.entry} for port in result["ports"]] == [VM1.entry]
    assert [(finding["code"], finding["subject"]) for finding in result["findings"]] == [("unsure-identity", VM2.id)]
    assert (served(known, PATIENCE), unknown.is_unserved()) == (True, True)


@pytest.mark.host_code
def test_servers_come_and_go_without_a_playbook(host, libvirtd, domains):
    apply(host, libvirt_uri=libvirtd.test_uri, lease=NO_RENEWAL)
    with Reconciler(host) as reconciler:
        first = host.plug(VM1, "ofport_request=7")
        reconciler.says(f"{VM1.id}: no running domain")
        domain = libvirtd.test.createXML(domains[VM1].xml)
        until(lambda: served(first))

        second_domain = libvirtd.test.createXML(domains[VM2].xml)  # the other order
        second = host.plug(VM2)
        until(lambda: served(second))
        host.vsctl("set", "Port", "vm2", "tag=4095")
        until(lambda: len(diverts(host)) == 1)
        host.vsctl("set", "Port", "vm2", "tag=30")
        until(lambda: served(second))
        second_domain.destroy()
        until(lambda: len(diverts(host)) == 1)

        domain.destroy()
        host.unplug(VM1)
        until(lambda: not diverts(host))
        heir = host.plug(HEIR, "ofport_request=7")
        assert (host.ofport("heir"), heir.is_unserved()) == (7, True)
        libvirtd.test.createXML(domains[HEIR].xml)
        until(lambda: served(heir))
        assert [port["meta_ip"] for port in health(host)["ports"]] == ["100.100.0.4"]

        assert "WARNING" not in reconciler.log
        libvirtd.stop()
        reconciler.says("libvirt does not answer")
        assert served(heir, PATIENCE)
        host.unplug(HEIR)
        until(lambda: not diverts(host))
        libvirtd.start()
        libvirtd.test.createXML(domains[VM2].xml)
        until(lambda: served(second))


@pytest.mark.long
def test_each_kind_of_damage_is_repaired_at_its_event(host):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1), lease=NO_RENEWAL)
    with Reconciler(host) as reconciler:
        until(lambda: health(host)["reconciler"])
        for name, damage in DAMAGE.items():
            print(name)
            reconciler.until_quiet()
            repairs = reconciler.log.count("Changed")
            damage(host)
            until(lambda repairs=repairs: reconciler.log.count("Changed") > repairs and served(guest))
        assert health(host)["drift"] == []


@pytest.mark.host_code
def test_after_a_reboot_it_builds_all_from_what_is_stored(host):
    guest = host.plug(VM1)
    before = apply(host, ports=listed(VM1), lease=NO_RENEWAL)["ports"]
    host.kill_haproxy()
    host.stop_switch()
    host.stop_database()
    host.net.run("ip", "link", "delete", "tap-meta")
    with Reconciler(host) as reconciler:
        reconciler.says("database does not answer")
        host.start_database()
        reconciler.says("Could not read the flows")
        host.start_switch()
        until(lambda: served(guest))
        assert health(host)["ports"] == before


@pytest.mark.long
def test_the_service_outlives_the_reconciler_by_the_lease_and_no_longer(host):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1), lease=6)
    with Reconciler(host) as reconciler:
        until(lambda: health(host)["reconciler"] and served(guest))
        with host.flow_events("br-int") as events:
            until(lambda: len(events(" tcp,")) >= 4)  # more than one lease
        assert {event.split()[0] for event in events(" tcp,")} == {"event=ADDED"}
        apply(host, ports=listed(VM1), lease=NO_RENEWAL)
    assert (reconciler.process.returncode, served(guest, PATIENCE)) == (0, True)
    assert codes(health(host)["findings"]) == ["no-reconciler"]
    apply(host, ports=listed(VM1), lease=3)
    until(lambda: not diverts(host))
    assert host.flows("br-int", OURS) == ["cookie=0x726b773100000000, priority=190,in_port=65000 actions=drop"]


def test_it_renews_nothing_that_it_cannot_vouch_for(host):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1), lease=3)
    with Reconciler(host) as reconciler:
        until(lambda: health(host)["reconciler"] and served(guest))
        host.vsctl("set", "Bridge", "br-meta", "external_ids:rackwright-metadata-format=2")
        reconciler.says("Upgrade the collection")
        until(lambda: not diverts(host))
        host.vsctl("set", "Bridge", "br-meta", "external_ids:rackwright-metadata-format=1")
        until(lambda: served(guest))


def test_it_outlasts_a_restart_of_the_database(host):
    host.plug_idle([VM1])
    apply(host, ports=listed(VM1, VM2), lease=NO_RENEWAL)
    with Reconciler(host) as reconciler:
        reconciler.says(f"{VM2.id}: no working port")
        host.stop_database()
        host.start_database()
        host.unplug(VM1)
        guest = host.plug(VM2)
        until(lambda: served(guest))
        assert len(diverts(host)) == 1


def test_a_port_that_changes_hands_unseen_does_not_keep_its_identity(host):
    """The list is stale, and the reconciler sleeps through the change, so it sees the same row with another owner."""
    host.plug(VM1, "ofport_request=7")
    apply(host, ports=listed(VM1), lease=NO_RENEWAL)
    with Reconciler(host) as reconciler:
        reconciler.until_quiet()
        reconciler.process.send_signal(signal.SIGSTOP)
        host.unplug(VM1)
        heir = host.plug(HEIR, "ofport_request=7", entry=HEIR.entry | {"id": VM1.id})
        assert heir.identity() == VM1.instance_id  # what the lease puts an end to
        reconciler.process.send_signal(signal.SIGCONT)
        reconciler.says("is plugged into the instance")
        until(heir.is_unserved)


@pytest.mark.host_code
def test_it_follows_the_module_and_ends_with_the_datapath(host):
    first, second = host.plug(VM1), host.plug(VM2)
    with Reconciler(host) as early:
        assert early.process.wait(60) == 1
        early.says("has no settings")
    apply(host, ports=listed(VM1), lease=NO_RENEWAL)
    with Reconciler(host) as reconciler:
        until(lambda: health(host)["reconciler"])
        with Reconciler(host) as rival:
            assert rival.process.wait(60) == 1
            rival.says("Another reconciler")
        apply(host, ports=listed(VM2), lease=NO_RENEWAL, tap="tap-other")
        host.ofctl("del-flows", "br-int", OURS)
        until(lambda: served(second))
        assert first.is_unserved()

        settings = host.state_dir / "settings.json"
        shutil.copy(settings, host.folder / "kept")
        settings.write_text('{"format": 1, "options": {}}')
        host.ofctl("del-flows", "br-int", OURS)
        reconciler.says("settings.json is damaged")
        shutil.copy(host.folder / "kept", settings)
        until(lambda: served(second))

        apply(host, state="absent")
        assert reconciler.process.wait(60) == 0
    assert (host.vsctl("list-br"), host.flows("br-int", OURS), host.state_dir.exists()) == ("br-int", [], False)


def test_a_start_while_libvirt_is_down_keeps_what_is_served(host, libvirtd, domains):
    guest, _ = host.plug(VM1), host.plug(VM2)
    for vm in (VM1, VM2):
        libvirtd.test.createXML(domains[vm].xml)
    apply(host, libvirt_uri=libvirtd.test_uri, lease=NO_RENEWAL)
    libvirtd.stop()
    host.vsctl("set", "Interface", "vm2", "external_ids:vm-uuid=another")
    with Reconciler(host) as reconciler:
        reconciler.says("libvirt does not answer")
        assert (served(guest, PATIENCE), len(diverts(host))) == (True, 1)


def test_a_killed_reconciler_leaves_no_monitor(host):
    def monitors():
        return run("ps", "-eww", "-o", "args").count(f"monitor unix:{host.folder}")

    apply(host, ports=[])
    with Reconciler(host) as reconciler:
        until(lambda: monitors() == 2)
        reconciler.until_quiet()
        reconciler.process.kill()
        until(lambda: monitors() == 0)


def test_a_lost_certificate_does_not_end_the_service(host, tmp_path):
    authority = Authority(tmp_path)
    host.plug_idle([VM1])
    tls = {"nova_metadata_protocol": "https", "auth_ca_cert": authority.cert, "ignore": ["nova-refuses"]}
    apply(host, ports=listed(VM1), lease=NO_RENEWAL, **tls)
    os.unlink(authority.cert)
    host.ofctl("del-flows", "br-int", OURS)
    with Reconciler(host) as reconciler:
        reconciler.says("auth_ca_cert")
        assert len(diverts(host)) == 1
