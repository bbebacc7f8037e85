"""metadata_datapath against the live state of a real switch."""

import os
import re
import stat
from dataclasses import replace

import pytest

from tests.support.compute_host import FOREIGN, SECRET, numbered_vm
from tests.support.datapath import DAMAGE, VM1, VM2, apply, changed, converge, fingerprint, listed
from tests.support.modules import codes, failure_of
from tests.support.playbooks import run_tasks

BOTH = listed(VM1, VM2)


def refusal(host, **options):
    before = fingerprint(host)
    message, _ = failure_of("metadata_datapath", **host.options(**({"ports": BOTH} | options)))
    assert fingerprint(host) == before
    return message


def addresses(result):
    return {port["id"]: (port["meta_ip"], port["meta_mac"]) for port in result["ports"]}


def test_absent_removes_all_that_was_made_and_nothing_else(host):
    guest = host.plug(VM1)
    host.ofctl("add-flow", "br-int", f"{FOREIGN},priority=200,udp,actions=drop")
    untouched = fingerprint(host)
    assert converge(host, state="absent")["changed"] is False
    converge(host, ports=listed(VM1), tap="tap-other", metadata_bridge="br-other")
    assert guest.identity() == VM1.instance_id
    converge(host, state="absent", metadata_proxy_shared_secret=None)
    host.vsctl("set", "Open_vSwitch", ".", "external_ids:sync=1")  # waits for ovs-vswitchd
    assert fingerprint(host) == untouched
    assert ":80 " not in host.net.run("ss", "-ltn")


def test_an_empty_list_and_a_removal_with_another_state_dir_are_not_passed_in_silence(host):
    host.plug(VM1)
    assert codes(apply(host, ports=[])["findings"]) == ["incomplete-listing"]
    (finding,) = apply(host, state="absent", state_dir=str(host.folder / "other"), check_mode=True)["findings"]
    assert "may still run" in finding["message"]
    assert apply(host, state="absent")["findings"] == []


def test_each_kind_of_damage_is_repaired_and_reported(host):
    guests = [host.plug(VM1), host.plug(VM2)]
    options = {"ports": BOTH, "lease": 3600}  # nothing renews the flows, and the usual lease could end on the way
    first = addresses(apply(host, **options))
    for name, damage in DAMAGE.items():
        damage(host)
        predicted, result = apply(host, check_mode=True, **options), apply(host, **options)
        assert (predicted["changes"], result["changed"], addresses(result)) == (result["changes"], True, first), name
        assert apply(host, **options)["changes"] == [], name
        for guest in guests:
            assert [guest.identity(4), guest.identity(6)] == [guest.vm.instance_id] * 2, name


@pytest.mark.long
def test_every_setting_can_be_changed_in_place(host):
    guest, options = host.plug(VM1), {"ports": listed(VM1)}
    apply(host, **options)
    for change in (
        {"provider_cidr": "100.100.0.0/24"},
        {"provider_cidr": "198.18.4.0/22"},
        {"provider_vlan_id": "77"},
        {"provider_base_mac": "02-AB-CD-00-00-00"},
        {"tap": "tap-other"},
        {"lease": 600},
        {"timeout_server": "75s"},
    ):
        options |= change
        assert converge(host, **options)["changed"], change
        guest.net.run("ip", "neighbour", "flush", "dev", "eth0")
        assert [guest.identity(4), guest.identity(6)] == [VM1.instance_id] * 2, change
    assert host.vsctl("list-ports", "br-meta").split() == ["tap-other", "to-br-int"]


def test_a_foreign_flow_is_neither_replaced_nor_deleted(host):
    first, second = host.plug(VM1), host.plug(VM2)
    apply(host, ports=BOTH)
    (divert,) = host.flows("br-int", f"tcp,nw_src={VM1.ip}")
    host.ofctl("add-flow", "br-int", re.sub(r"cookie=\w+(.*) actions=.*", rf"{FOREIGN}\1 actions=drop", divert))
    host.ofctl("add-flow", "br-meta", "table=5,priority=200,ip,actions=drop")
    foreign = [host.flows("br-int", f"{FOREIGN}/-1"), host.flows("br-meta", "cookie=0/-1")]
    message, result = failure_of("metadata_datapath", **host.options(ports=BOTH))
    assert f"{VM1.id}: a flow with the cookie 0x1234" in message
    assert (codes(result["findings"]), list(addresses(result))) == (["flow-clash"], [VM2.id])
    assert (first.is_unserved(), second.identity()) == (True, VM2.instance_id)
    apply(host, ports=[])
    assert [host.flows("br-int", f"{FOREIGN}/-1"), host.flows("br-meta", "cookie=0/-1")] == foreign


def test_a_bad_port_is_named_and_the_others_are_served(host):
    guest, _ = host.plug(VM1), host.plug(VM2)
    ports = [VM2.entry | {"ip": "10.4.0.999"}, VM1.entry, "nonsense"]
    message, result = failure_of("metadata_datapath", **host.options(ports=ports))
    assert f"{VM2.id}: ip is '10.4.0.999'" in message
    assert "port 3: the entry is 'nonsense'" in message
    assert (result["changed"], list(addresses(result)), guest.identity()) == (True, [VM1.id], VM1.instance_id)


@pytest.mark.parametrize(
    ("column", "code"),
    [
        (["Interface", "vm1", f"external_ids:vm-uuid={VM2.instance_id}"], "unsure-identity"),
        (["Interface", "vm1", f'external_ids:attached-mac="{VM2.mac}"'], "unsure-identity"),
        (["Interface", "n1", f"external_ids:iface-id={VM1.id}"], "unsure-identity"),
        (["Interface", "vm1", "external_ids:iface-id=other"], "port-not-ready"),
        (["Port", "vm1", "tag=[]"], "port-not-ready"),
    ],
)
def test_a_port_in_doubt_is_withdrawn(host, column, code):
    host.plug_idle([VM1, numbered_vm(1)])
    apply(host, ports=listed(VM1))
    host.vsctl("set", *column)
    result = converge(host, ports=listed(VM1))
    assert (codes(result["findings"]), result["ports"]) == ([code], [])
    assert VM1.mac not in "".join(host.flows("br-int") + host.flows("br-meta"))


def test_two_ports_that_look_alike_on_one_network_are_both_refused(host):
    twin = replace(VM1, name="twin")
    host.plug_idle([VM1, twin, VM2])
    _, result = failure_of("metadata_datapath", **host.options(ports=listed(VM1, twin, VM2)))
    assert (codes(result["findings"]), list(addresses(result))) == (["ambiguous-port"] * 2, [VM2.id])


def test_addresses_are_allocated_once_and_kept_in_ovsdb(host):
    vms = [numbered_vm(number) for number in range(6)]
    host.plug_idle(vms)
    small = {"provider_cidr": "100.100.0.0/29"}
    first = addresses(apply(host, ports=listed(*vms[3:]), **small))
    message, result = failure_of("metadata_datapath", **host.options(ports=listed(*vms), **small))
    assert "all 5 meta IPs of 100.100.0.0/29 are taken" in message
    assert codes(result["findings"]) == ["range-full"]
    assert first.items() <= addresses(result).items()
    assert sorted(ip for ip, _ in addresses(result).values()) == [f"100.100.0.{n}" for n in range(2, 7)]

    host.unplug(*vms[3:])  # as at a hard reboot
    apply(host, ports=listed(*vms[3:]), **small)
    host.plug_idle(vms[:2:-1])
    (host.state_dir / "settings.json").unlink()
    host.stop_database()
    host.start_database()
    assert addresses(apply(host, ports=listed(*vms[3:]), **small)) == first


def test_a_new_port_changes_only_its_own_parts(host):
    host.plug_idle([VM1, VM2])
    apply(host, ports=listed(VM1))
    names = changed(converge(host, ports=BOTH))
    assert [name for name in names if "100.100" in name] == [
        "flows of 100.100.0.3 on br-int",
        "flows of 100.100.0.3 on br-meta",
        "meta IP 100.100.0.3",
    ]
    assert "haproxy" not in names


@pytest.mark.parametrize("route", ["100.100.7.0/24 dev lo", "blackhole 100.64.0.0/10", "100.100.0.0/16 dev lo table 7"])
def test_a_range_that_overlaps_a_route_is_refused(host, route):
    host.net.run("ip", "route", "add", "default", "dev", "lo")
    apply(host, ports=[], check_mode=True)
    host.net.run("ip", "route", "add", *route.split())
    assert "overlaps the host's route to " + re.search(r"100\S+", route)[0] in refusal(host)


def test_what_cannot_work_is_refused_before_any_write(host):
    for options, said in (
        ({"integration_bridge": "br-none"}, "There is no bridge br-none"),
        ({"ovs_run_dir": str(host.folder / "none")}, "database does not answer"),
        ({"ovs_ofctl_command": ["no-such-ofctl"]}, "no-such-ofctl is not an executable"),
        ({"haproxy_user": "no-such-user"}, "there is no user no-such-user"),
        ({"metadata_proxy_shared_secret": ""}, "metadata_proxy_shared_secret"),
        ({"metadata_proxy_shared_secret": "another"}, "refuses the signature"),
        ({"nova_metadata_protocol": "https"}, "so nothing was written"),
        ({"ports": None, "libvirt_uri": "a\0"}, "libvirt_uri is"),
        ({"tap": "br-int"}, "are the same"),
        ({"ports": {"id": "p1"}}, "ports is a mapping"),
        ({"ports": None, "libvirt_uri": f"qemu+unix:///system?socket={host.folder}/none"}, "libvirt"),
    ):
        assert said in refusal(host, **options)
    apply(host, ports=[])
    assert "run state: absent first" in refusal(host, metadata_bridge="br-other")
    host.vsctl("set", "Bridge", "br-meta", "external_ids:rackwright-metadata-format=2")
    assert "Upgrade the collection" in refusal(host)
    assert "Upgrade the collection" in refusal(host, state="absent")


def test_no_secret_and_no_signature_shows_in_ansible(host, tmp_path):
    guest = host.plug(VM1)
    (tmp_path / "secret").write_text(SECRET)
    options = host.options(ports=listed(VM1), metadata_proxy_shared_secret="{{ lookup('file', 'secret') }}")
    tasks = [
        {"rackwright.openstack.metadata_datapath": options},
        {"rackwright.openstack.metadata_datapath_info": {"state_dir": str(host.state_dir), "port": VM1.id}},
    ]
    results, output = run_tasks(tmp_path, tasks, "--diff", "-vvv")
    assert (results[0]["changed"], results[1]["haproxy"]) == (True, True), output
    signature = re.search(r'signature": "(\w+)', guest.get()[1].decode())[1]
    assert [word for word in (SECRET, signature) if word in output + str(results)] == []
    modes = {stat.S_IMODE(os.stat(path).st_mode) for path in host.state_dir.iterdir()}
    assert (modes, stat.S_IMODE(host.state_dir.stat().st_mode)) == ({0o600}, 0o700)


def test_a_trunks_parent_port_is_served_only_for_the_instance_that_its_tap_names(host):
    host.plug_idle([VM1])
    host.vsctl("remove", "Interface", "vm1", "external_ids", "vm-uuid")
    assert codes(apply(host, ports=listed(VM1), lease=600)["findings"]) == ["unsure-identity"]
    tap = f"-- add-port tbr tap1 -- set Interface tap1 type=dummy external_ids:iface-id={VM1.id}"
    host.vsctl(*f"add-br tbr -- set Bridge tbr datapath_type=netdev {tap}".split())
    for instance, served in ((VM1.instance_id, [VM1.id]), (VM2.instance_id, [])):
        host.vsctl("set", "Interface", "tap1", f"external_ids:vm-uuid={instance}")
        assert list(addresses(apply(host, ports=listed(VM1), lease=600))) == served


def test_a_repair_does_not_wait_for_nova(host):
    guest = host.plug(VM1)
    apply(host, ports=listed(VM1))
    host.outer_nova.close()
    DAMAGE["flows swept"](host)
    apply(host, ports=listed(VM1))
    assert guest.identity() == VM1.instance_id
    assert apply(host, ports=listed(VM1), maxconn=999, ignore=["nova-refuses"])["changed"]


def test_only_the_gateway_may_answer_a_guest(host):
    host.plug_idle([VM1])
    apply(host, ports=listed(VM1))
    reply = "tcp,in_port=2,nw_dst=100.100.0.2,tcp_src=80,nw_src="
    reached = ['bridge("br-int")' in host.trace("br-meta", reply + source) for source in ("100.100.0.1", "192.0.2.7")]
    assert reached == [True, False]
