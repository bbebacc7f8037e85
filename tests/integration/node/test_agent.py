"""Beside the real neutron-openvswitch-agent: its restarts, its own datapath, and OVN in its place."""

import contextlib
import re
import uuid

import pytest

from tests.node.host import AGENT
from tests.support.compute_host import until
from tests.support.modules import codes
from tests.support.node_datapath import (
    PATIENCE,
    UNIT,
    answered_by,
    failure,
    health,
    install,
    our_flows,
    run_role,
    switch_state,
    until_active,
    until_answered_by,
    until_logged,
    until_metric,
)
from tests.support.nova_domains import NOVA_NAMESPACE

THEIRS = ["phy-br-meta", "tap-meta"]


@pytest.fixture(scope="module")
def guest(node):
    """On a network with no old path, so that an answer comes from our haproxy or from that of the agent."""
    made = node.boot("guest", ports=[node.project.add_port()["id"]])
    made.connect()
    return made


@contextlib.contextmanager
def ports_unlisted(guest):
    """In the live domain's metadata, as after an attach and a soft reboot."""
    element, live = 2, 1
    listed = guest.domain.metadata(element, NOVA_NAMESPACE, live)
    guest.domain.setMetadata(element, re.sub("(?s)<ports>.*</ports>", "", listed), "nova", NOVA_NAMESPACE, live)
    assert "nova:port" not in guest.domain.XMLDesc()
    yield
    guest.domain.setMetadata(element, listed, "nova", NOVA_NAMESPACE, live)


def restart_and_sweep(node, guest, settings=""):
    """The agent sweeps away the flows of others only at the first change of a port after its start."""
    node.restart(AGENT, settings)
    node.project.neutron("PUT", f"/ports/{guest.ports()[0]['id']}", {"port": {"name": str(uuid.uuid4())}})
    until_logged(node, "cleanup stale flows. Elapsed", AGENT)


def turn_metadata_path_on(node):
    nova = f"nova_metadata_host = 127.0.0.1\nmetadata_proxy_shared_secret = {node.lab.metadata_secret}"
    node.restart(AGENT, f"[agent]\nextensions = qos,metadata_path\n[METADATA]\n{nova}\n")


def assert_the_agent_works(node, guest):
    port = node.project.add_port()
    late = node.boot("late", node.image(bootable=False), ports=[port["id"]])
    until_active(node, port["id"])
    late.delete()
    until(lambda: not our_flows(node) and answered_by(guest, timeout=15), PATIENCE)
    assert ("cannot bind" in node.log(AGENT), "0.0.0.0:80" in node.sh("ss -Hltn")) == (False, True)


def refusal(node):
    before = switch_state(node)
    predicted, (message, result) = failure(node, check_mode=True), failure(node)
    assert (predicted, switch_state(node)) == ((message, result), before)
    return message


def leave_metadata_path(node):
    """By the advice of the refusals alone."""
    message = refusal(node)
    assert ("Take metadata_path out" in message, "host_metadata_proxy" in message) == (True, True)
    node.restart(AGENT)
    node.sh(message.partition("Run: ")[2])
    node.sh(re.search(r"haproxy of Neutron's metadata_path.* Run: (kill \d+)$", refusal(node))[1])
    until(lambda: "0.0.0.0:80 " not in node.sh("ss -Hltn"), PATIENCE)


def test_a_host_of_ovn_is_refused_by_name_before_any_write(node):
    node.sh("ovs-vsctl set Open_vSwitch . external_ids:ovn-remote=unix:/run/ovn/ovnsb_db.sock")
    try:
        assert "this is an OVN host" in refusal(node)
    finally:
        node.sh("ovs-vsctl remove Open_vSwitch . external_ids ovn-remote")


@pytest.mark.long
def test_the_service_comes_back_after_the_agents_sweep_and_a_restart_of_the_switch(node, guest):
    install(node)
    until_answered_by("ours", guest)
    restart_and_sweep(node, guest)
    until(lambda: "repairs_total{} 0" not in node.sh("cat /run/metadata.prom"), PATIENCE)
    until_answered_by("ours", guest)
    node.restart("ovs-vswitchd")
    until_logged(node, "OVS is restarted", AGENT)
    until_answered_by("ours", guest)


@pytest.mark.long
def test_without_the_agents_firewall_an_unlisted_ports_address_comes_from_its_arp_rules(node, guest):
    """With noop, as with iptables_hybrid, the agent keeps them in another table."""
    (port,) = guest.ports()
    restart_and_sweep(node, guest, "[securitygroup]\nfirewall_driver = noop\n")
    node.call_module("metadata_datapath", state="absent")
    with ports_unlisted(guest):
        (served,) = node.call_module("metadata_datapath")["ports"]
        assert (served["ip"], answered_by(guest)) == (port["fixed_ips"][0]["ip_address"], "ours")
    assert "arp_spa" not in node.sh("ovs-ofctl dump-flows br-int table=71")
    restart_and_sweep(node, guest)


@pytest.mark.long
def test_the_reconciler_steps_aside_for_metadata_path_and_comes_back_after_it(node, guest):
    install(node)
    turn_metadata_path_on(node)
    until_logged(node, "Stepped aside")
    assert_the_agent_works(node, guest)
    until_metric(node, "stepped_aside{} 1")
    report = health(node)
    assert (report["healthy"], report["haproxy"], codes(report["findings"])) == (False, False, ["rival-datapath"])
    done = run_role(node)
    assert (done.returncode, "metadata_path) is on this host" in " ".join(done.stdout.split())) == (2, True), (
        done.stdout
    )
    assert node.sh("ovs-vsctl list-ports br-meta").split() == THEIRS

    leave_metadata_path(node)
    until_metric(node, "stepped_aside{} 0")
    until_answered_by("ours", guest)
    assert "Traceback" not in node.log(UNIT)


@pytest.mark.long
def test_without_a_reconciler_the_agent_works_too_and_absent_leaves_its_bridge(node, guest):
    install(node, metadata_datapath_reconciler=False)
    turn_metadata_path_on(node)
    assert_the_agent_works(node, guest)
    assert health(node)["haproxy"]

    removal = node.call_module("metadata_datapath", state="absent")
    assert ("so it stays" in removal["findings"][0]["message"], health(node)["configured"]) == (True, False)
    assert node.sh("ovs-vsctl list-ports br-meta").split() == THEIRS
    assert answered_by(guest)
    node.restart(AGENT, node.path("/etc/neutron/conf.d/zz-extra.conf").read_text())  # it would end without its bridge
    assert_the_agent_works(node, guest)

    leave_metadata_path(node)
    node.call_module("metadata_datapath")
    until_answered_by("ours", guest)
