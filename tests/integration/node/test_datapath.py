"""Real guests ask real Nova, through our datapath or through Neutron's metadata agent. The tests share two servers."""

import pytest

from tests.node import SERVICE, SERVICE6
from tests.support.compute_host import until
from tests.support.modules import codes
from tests.support.node_datapath import (
    PATIENCE,
    UNIT,
    answered_by,
    health,
    install,
    our_flows,
    until_active,
    until_answered_by,
    until_metric,
)

pytestmark = pytest.mark.long
FIRST, SECOND, PAIR, CHANGED = (f"10.1.0.{number}" for number in (10, 11, 50, 60))


def fixed(*addresses):
    return [{"ip_address": address} for address in addresses]


@pytest.fixture(scope="module")
def networks(node):
    made = {name: node.project.add_network(name, f"10.{number}.0.0/24") for number, name in enumerate(("red", "x"), 1)}
    made["blue"] = node.project.add_network("blue", "10.1.0.0/24")
    node.old_path(made["red"])
    install(node)
    return made


@pytest.fixture(scope="module")
def anna(node, networks):
    """Her first port has two addresses and an address pair. Her second one is there from the start."""
    pair = [{"ip_address": PAIR}]
    main = node.project.add_port("anna", networks["red"], fixed_ips=fixed(FIRST), allowed_address_pairs=pair)
    guest = node.boot("anna", ports=[main["id"], node.project.add_port("roaming", networks["x"])["id"]])
    update(node, main, fixed_ips=fixed(FIRST, SECOND))
    guest.connect()
    until_answered_by("ours", guest)
    return guest


@pytest.fixture(scope="module")
def bert(node, networks):
    """On a trunk, on a network without an old path, with Anna's address."""
    parent = node.project.add_port("bert", networks["blue"], fixed_ips=fixed(FIRST))
    subport = node.project.add_port("subport", networks["red"], mac_address=parent["mac_address"])
    node.add_trunk(parent["id"], {7: subport["id"]})
    guest = node.boot("bert", ports=[parent["id"]])
    guest.subport = subport
    guest.connect()
    until_answered_by("ours", guest)
    return guest


def update(node, port, **fields):
    node.project.neutron("PUT", f"/ports/{port['id']}", {"port": fields})


def attach(node, guest, port):
    node.project.nova("POST", f"/servers/{guest.id}/os-interface", {"interfaceAttachment": {"port_id": port["id"]}})
    until(lambda: port["mac_address"] in guest.sh("cat /sys/class/net/*/address"), PATIENCE)
    until_active(node, port["id"])
    guest.connect()


def detach(node, guest, port):
    node.project.nova("DELETE", f"/servers/{guest.id}/os-interface/{port['id']}")
    until(lambda: not node.project.port(port["id"])["device_id"], PATIENCE, pause=0.5)
    guest.connect()


def is_listed(guest, port):
    return port["id"] in guest.domain.XMLDesc().partition("</metadata>")[0]


def until_served_on(guest, port):
    nic = f"$(basename $(dirname $(grep -l {port['mac_address']} /sys/class/net/*/address)))"
    guest.sh(f"ip route replace {SERVICE} dev {nic}")
    until_answered_by("ours", guest, mac=port["mac_address"])
    guest.connect()


def until_allowed(node, address):
    until(lambda: f"arp_spa={address} " in node.sh("ovs-ofctl dump-flows br-int table=71,arp"), PATIENCE, pause=0.5)


def test_an_ordinary_boot_attach_detach_and_delete_log_no_warning(node, networks, anna):
    port = node.project.add_port("passing", networks["x"])
    attach(node, anna, port)
    until_served_on(anna, port)
    detach(node, anna, port)
    node.boot("brief", node.image(bootable=False), ports=[port["id"]]).delete()
    until(lambda: not our_flows(node, f"dl_src={port['mac_address']}"), PATIENCE)
    log = node.log(UNIT)
    assert ("Serving 3" in log, "WARNING" in log) == (True, False), log


@pytest.mark.parametrize("route", ["on-link", "gateway"])
def test_a_second_address_and_an_address_pair_take_the_old_path(node, anna, route):
    """Neutron's agent finds no server for a pair's address, and says so."""
    anna.connect(route)
    until_allowed(node, SECOND)
    for source, status in ((SECOND, 200), (PAIR, 404)):
        anna.sh(f"ip address replace {PAIR}/32 dev eth0; ip neighbour flush all")
        assert answered_by(anna, source=FIRST) == "ours"
        assert anna.ask(source=source, timeout=60)[:2] == (status, "old")


@pytest.mark.parametrize("route", ["on-link", "gateway"])
def test_a_changed_address_takes_the_old_path(node, anna, route):
    port = anna.ports()[0]
    update(node, port, fixed_ips=fixed(CHANGED))
    try:
        until_allowed(node, CHANGED)
        anna.connect(route)
        anna.sh("ip neighbour flush all")
        assert [answered_by(anna), answered_by(anna, family=6)] == ["old", "ours"]
    finally:
        update(node, port, fixed_ips=fixed(FIRST, SECOND))
        until_allowed(node, FIRST)
        anna.connect()


def test_a_trunks_parent_is_served_and_its_subport_is_named_and_takes_the_old_path(node, anna, bert):
    subport, address = bert.subport["id"], bert.subport["fixed_ips"][0]["ip_address"]
    until_active(node, subport)
    report = health(node, subport)
    assert ("is a subport of a trunk" in report["request"]["reason"], report["healthy"]) == (True, True)
    assert [(one["code"], one["subject"]) for one in report["findings"]] == [("trunk-subport", subport)]
    until_metric(node, 'ports_not_served{reason="trunk-subport"} 1')
    assert [answered_by(anna, source=FIRST), answered_by(bert)] == ["ours", "ours"]
    # The guest's kernel has no VLANs, so a namespace on the trunk's bridge sends for the subport.
    answer = node.sh(f"""
        trap 'ovs-vsctl --if-exists del-port vlan7; ip netns delete subport' EXIT
        ip netns add subport
        ip link add vlan7 up type veth peer name eth0 address {bert.subport["mac_address"]} netns subport
        ovs-vsctl add-port "$(ovs-vsctl list-br | grep ^tbr-)" vlan7 tag=7
        ip netns exec subport sh -ec '
            ethtool -K eth0 tx off; ip link set eth0 up; ip address add {address}/24 dev eth0
            ip route add {SERVICE} dev eth0; curl --silent --include --max-time 120 http://{SERVICE}/'
    """)
    assert "x-path: old" in answer.lower()


def test_an_attached_port_is_served_after_a_soft_reboot(node, networks, anna):
    port = node.project.add_port("late", networks["x"])
    attach(node, anna, port)
    until_served_on(anna, port)
    anna.reboot()
    assert not is_listed(anna, port)
    until_served_on(anna, port)
    # Also by a datapath that has never seen it listed.
    node.call_module("metadata_datapath", state="absent")
    install(node)
    until_served_on(anna, port)
    assert health(node, port["id"])["request"]["stops_at"] is None


def test_a_port_that_has_moved_is_served_for_its_new_server_after_the_old_ones_soft_reboot(node, anna, bert):
    (port,) = node.project.neutron("GET", "/ports?name=roaming")["ports"]
    detach(node, anna, port)
    attach(node, bert, port)
    anna.reboot()
    assert [is_listed(anna, port), is_listed(bert, port)] == [True, True]
    until_served_on(bert, port)
    until_answered_by("ours", anna)
    report = health(node)
    assert [one["instance_id"] for one in report["ports"] if one["id"] == port["id"]] == [bert.id]
    assert codes(report["findings"]) == ["trunk-subport"]


def test_a_disabled_port_is_withdrawn_by_the_reconciler_or_else_by_the_next_run(node, anna):
    port = anna.ports()[0]
    tap, flows = f"tap{port['id'][:11]}", f"dl_src={port['mac_address']}"

    def enable(state):
        update(node, port, admin_state_up=state)
        until(lambda: (node.sh(f"ovs-vsctl get Port {tap} tag") != "4095") == state, PATIENCE, pause=0.5)

    enable(False)
    until(lambda: not our_flows(node, flows), PATIENCE)
    assert answered_by(anna, timeout=5) is None
    enable(True)
    until_answered_by("ours", anna)

    node.run("systemctl", "stop", UNIT)
    node.call_module("metadata_datapath")
    enable(False)
    assert our_flows(node, flows)
    assert "port-not-ready" in codes(node.call_module("metadata_datapath")["findings"])
    assert not our_flows(node, flows)
    enable(True)
    install(node)


def test_when_the_lease_ends_the_old_path_answers_the_first_request(node, anna):
    anna.connect()
    anna.sh("ip neighbour flush all")
    until_answered_by("ours", anna)
    (holder,) = node.project.neutron("GET", "/ports?name=old-path")["ports"]
    for address in (SERVICE, SERVICE6):
        until(lambda address=address: holder["mac_address"] in anna.sh(f"ip neighbour show {address}"), PATIENCE)
    node.run("systemctl", "stop", UNIT)
    node.call_module("metadata_datapath", lease=3)
    until(lambda: not our_flows(node, "tcp"), PATIENCE)
    node.run("ovs-appctl", "revalidator/purge")
    assert [answered_by(anna), answered_by(anna, family=6)] == ["old", "old"]
    install(node)
