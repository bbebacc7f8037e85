"""OVN, Neutron's own datapath and other programs on port 80. The compute node's tests have the real agent."""

import contextlib
import re
import socket
from unittest import mock

import pytest

from tests.environment import unpacked
from tests.support import core
from tests.support.compute_host import FOREIGN, until
from tests.support.datapath import OURS, VM1, Reconciler, apply, converge, fingerprint, health, listed
from tests.support.modules import Failure, codes, failure_of

PORTS = {"ports": listed(VM1)}


def failure(host, **options):
    return failure_of("metadata_datapath", **host.options(**PORTS | options))


def refusal(host, **options):
    before = fingerprint(host)
    predicted, (message, result) = failure(host, check_mode=True, **options), failure(host, **options)
    assert (predicted, fingerprint(host), result.get("changed", False)) == ((message, result), before, False)
    return message


def take_over(host):
    """What the agent does at its start with metadata_path."""
    host.vsctl("--may-exist", "add-br", "br-meta", "--", "set", "Bridge", "br-meta", "datapath_type=netdev")
    for bridge, name, peer in (("br-int", "int-br-meta", "phy-br-meta"), ("br-meta", "phy-br-meta", "int-br-meta")):
        host.vsctl("add-port", bridge, name, "--", "set", "Interface", name, "type=patch", f"options:peer={peer}")
    host.ofctl("add-flow", "br-meta", f"{FOREIGN},priority=200,udp,actions=drop")
    host.vsctl("--if-exists", "del-port", "tap-meta")
    host.vsctl("add-port", "br-meta", "tap-meta", "--", "set", "Interface", "tap-meta", "type=internal")


def only_neutrons_is_left(host):
    return (
        host.vsctl("list-ports", "br-meta").split() == ["phy-br-meta", "tap-meta"]
        and host.vsctl("get", "Bridge", "br-meta", "external_ids") == "{}"
        and "to-br-meta" not in host.vsctl("list-ports", "br-int")
        and (host.flows("br-int", OURS), len(host.flows("br-meta"))) == ([], 1)
        and not (host.state_dir / "haproxy.map").exists()
        and not host.net.run("ss", "-Hltn", "src", "100.100.0.1")
    )


@contextlib.contextmanager
def neutrons_haproxy(host):
    config = host.folder / "host_metadata_proxy.conf"
    config.write_text("frontend public\n    bind *:80\n    timeout client 1s\n")
    pid_file = host.folder / "host_metadata_proxy.pid"
    host.net.run("haproxy", "-D", "-f", config, "-p", pid_file)
    yield
    host.net.run("sh", "-c", f"kill {pid_file.read_text()}")
    until(lambda: "0.0.0.0:80 " not in host.net.run("ss", "-ltn"))


def test_the_module_steps_aside_and_absent_leaves_the_agents_bridge(host):
    host.plug_idle([VM1])
    apply(host, **PORTS)
    take_over(host)
    with neutrons_haproxy(host):  # it can start, although no reconciler has stopped ours
        report = health(host, VM1.id)
        assert (report["healthy"], codes(report["findings"])) == (False, ["datapath-drift", "rival-datapath"])
        assert "metadata_path" in report["request"]["reason"]
        removal = apply(host, state="absent", check_mode=True)
        assert {"name": "bridge br-meta", "action": "update"} in removal["changes"]
        assert "phy-br-meta, tap-meta), so it stays" in removal["findings"][0]["message"]

        predicted, (message, result) = failure(host, check_mode=True), failure(host)
        assert (predicted, result["changed"], result["ports"]) == ((message, result), True, [])
        assert ("steps aside" in message, only_neutrons_is_left(host)) == (True, True)
        assert (failure(host)[1]["changed"], codes(health(host)["findings"])) == (False, ["rival-datapath"])
        converge(host, state="absent")
        assert (only_neutrons_is_left(host), host.state_dir.exists()) == (True, False)


def test_absent_alone_takes_only_our_parts_from_a_bridge_that_is_in_use(host):
    host.plug_idle([VM1])
    apply(host, **PORTS)
    take_over(host)
    converge(host, state="absent")
    assert only_neutrons_is_left(host)


@pytest.mark.host_code
def test_the_reconciler_steps_aside_and_comes_back_once_all_of_neutrons_is_gone(host):
    guest = host.plug(VM1)
    apply(host, **PORTS, lease=60000)
    with Reconciler(host) as reconciler:
        until(lambda: health(host)["reconciler"])
        take_over(host)
        reconciler.says("metadata_path")
        assert only_neutrons_is_left(host)
        with neutrons_haproxy(host):
            host.vsctl("del-br", "br-meta")
            reconciler.says("outlives the agent. Run: kill")
            assert host.vsctl("list-br") == "br-int"
        until(lambda: guest.identity(timeout=0.3) == VM1.instance_id)


def test_one_refusal_has_all_the_steps_away_from_neutrons_datapath_and_they_work(host):
    guest = host.plug(VM1)
    take_over(host)
    host.vsctl("set", "Port", VM1.name, "other_config:provider_ip=100.100.0.9", "other_config:provider_mac=x")
    with neutrons_haproxy(host):
        message = refusal(host)
        assert ("Take metadata_path out" in message, "host_metadata_proxy" in message) == (True, True)
        host.net.run("env", f"OVS_RUNDIR={host.folder}", "sh", "-ec", message.partition("Run: ")[2])
        assert re.search(r"on 0\.0\.0\.0:80\. It is the haproxy of Neutron.* kill \d+$", refusal(host))
    converge(host, **PORTS)
    assert (guest.identity(), "int-br-meta" in host.vsctl("list-ports", "br-int")) == (VM1.instance_id, False)


def test_a_mistyped_bridge_and_another_state_dir_take_nothing_away(host):
    host.plug_idle([VM1])
    apply(host, **PORTS)
    host.vsctl("add-br", "br-ex", "--", "set", "Bridge", "br-ex", "datapath_type=netdev")
    assert "the bridge br-ex is not ours" in refusal(host, metadata_bridge="br-ex")
    other = {"state_dir": str(host.folder / "other"), "ignore": ["port-in-use"]}
    assert f"our haproxy of the state_dir {host.state_dir}" in refusal(host, **other)


def test_a_listener_that_is_in_nobodys_way_can_be_ignored(host):
    guest = host.plug(VM1)
    with host.net.socket() as other:
        other.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        other.bind(("0.0.0.0", 80))
        other.listen()
        assert "It is process" in refusal(host)
        apply(host, **PORTS, ignore=["port-in-use"])
        assert guest.identity() == VM1.instance_id


def test_a_bridge_that_is_taken_over_after_the_plan_is_not_deleted(host):
    apply(host, ports=[])
    api = core("datapath.api")

    def overtaken(removal, settings, switch, remove=api.remove):
        take_over(host)
        assert switch.bridges_when(lambda bridges: "phy-br-meta" in bridges["br-meta"].ports)
        remove(removal, settings, switch)

    with mock.patch.object(api, "remove", overtaken), pytest.raises(Failure, match="Something else changed"):
        apply(host, state="absent")
    assert {"phy-br-meta", "tap-meta"} <= set(host.vsctl("list-ports", "br-meta").split())


def test_a_host_of_ovn_is_refused_by_name(host):
    host.vsctl("set", "Bridge", "br-int", "external_ids:ovn-nb-cfg=7")
    assert ["OVN host" in refusal(host, deployment=tool) for tool in (None, "edpm")] == [True, True]
    host.vsctl("clear", "Bridge", "br-int", "external_ids")
    host.vsctl("set", "Open_vSwitch", ".", "external_ids:ovn-remote=unix:/none", "external_ids:ovn-bridge=br-ovn")
    assert apply(host, ports=[], check_mode=True)["changed"]
    host.vsctl("remove", "Open_vSwitch", ".", "external_ids", "ovn-bridge", "--", "del-br", "br-int")
    assert "OVN host" in refusal(host, ports=None, libvirt_uri=f"qemu+unix:///system?socket={host.folder}/none")


@pytest.mark.long
def test_a_host_that_moves_to_a_real_ovn_controller(host):
    programs, schema = unpacked("ovn-host") / "usr/bin", unpacked("ovn-central") / "usr/share/ovn/ovn-sb.ovsschema"
    host.plug_idle([VM1])
    apply(host, **PORTS, lease=60000)
    inside = ["env", *(f"{kind}_RUNDIR={host.folder}" for kind in ("OVS", "OVN"))]
    south, quiet = f"{host.folder}/south", ["--detach", "-vconsole:off", "-vsyslog:off"]
    host.net.run("ovsdb-tool", "create", f"{south}.db", schema)
    host.net.run(*inside, "ovsdb-server", f"{south}.db", f"--remote=punix:{south}", f"--unixctl={south}.ctl", *quiet)
    host.net.run(
        "ovsdb-client",
        "transact",
        f"unix:{south}",
        '["OVN_Southbound",{"op":"insert","table":"SB_Global","row":{"nb_cfg":1}}]',
    )
    ids = f"system-id=host1 ovn-encap-type=geneve ovn-encap-ip=127.0.0.1 ovn-remote=unix:{south}"
    with Reconciler(host) as reconciler:
        reconciler.until_quiet()
        host.vsctl("set", "Open_vSwitch", ".", *(f"external_ids:{pair}" for pair in ids.split()))
        reconciler.says("OVN host")
        assert (host.vsctl("list-br"), host.flows("br-int", OURS)) == ("br-int", [])
    apply(host, state="absent")
    host.net.run(*inside, programs / "ovn-controller", f"unix:{host.folder}/db.sock", *quiet)
    until(lambda: "ovn-startup-ts" in host.vsctl("get", "Bridge", "br-int", "external_ids"), 120)
    message, _ = failure(host)
    assert ("ovn-startup-ts of the bridge" in message, host.state_dir.exists()) == (True, False)
