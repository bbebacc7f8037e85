"""The roles' whole life through Ansible, under systemd: check mode, a run, a second run, and the removal."""

import json
import re

import pytest

from tests.node import SERVICE
from tests.node.guest import SECONDS
from tests.support.compute_host import until

pytestmark = pytest.mark.long
UNIT = "rackwright-metadata"
HOST_STATE = """
    ovs-vsctl list-br; ovs-vsctl list-ports br-int; ovs-ofctl dump-flows br-int | grep -c cookie=0x726b773 || true
    find /etc/systemd/system /usr/local/sbin /var/lib/rackwright ! -type d 2>/dev/null || true
    pgrep --count --full 'haproxy-stam[p]|metadata-reconcile[r]' || true
"""
GUEST_STATE = """
    for path in /dev/disk/by-role/* /etc/systemd/system/*guest-device* /etc/udev/rules.d/*guest-device* \
        /usr/local/sbin/* /etc/rackwright/* /etc/ansible/facts.d/*; do test ! -e "$path" || echo "$path"; done
    ip link | grep -o 'role-.*' || true
"""


@pytest.fixture(scope="module")
def guest(node):
    volume = {"uuid": node.project.add_volume("the-data"), "tag": "data"}
    made = node.boot("app", ports=[{"port": node.project.add_port()["id"], "tag": "wan"}], volumes=[volume])
    node.old_path(node.project.network)
    made.connect("gateway")
    return made


def changes(node, playbook, *flags, **variables):
    """How many tasks changed something, in a run that has to succeed."""
    done = node.playbook(f"rackwright.openstack.{playbook}", "-e", json.dumps(variables), *flags)
    assert done.returncode == 0, done.stdout
    assert node.lab.metadata_secret not in done.stdout
    return sum(map(int, re.findall(r" changed=(\d+)", done.stdout)))


def until_served(guest, path):
    def is_served():
        answer = guest.ask()
        return answer and (answer.status, answer.path) == (200, path) and answer.document["uuid"] == guest.id

    until(is_served, SECONDS, lambda: f"The guest gets {guest.ask()}", pause=1)


def main_pid(node):
    return int(node.run("systemctl", "show", "--value", "--property=MainPID", UNIT))


@pytest.mark.parametrize("source", ["host", "neutron"])
def test_the_datapath_takes_over_from_the_old_path_and_leaves_nothing_behind(node, guest, source):
    def play(*flags, **variables):
        return changes(node, "metadata_datapath", *flags, metadata_datapath_source=source, **variables)

    until_served(guest, "old")
    before = node.sh(HOST_STATE)
    assert play("--check", "--diff") > 0
    assert node.sh(HOST_STATE) == before

    assert play("--diff") > 0
    until_served(guest, "ours")
    assert node.sh(f"systemctl is-enabled {UNIT}; systemctl is-active {UNIT}").split() == ["enabled", "active"]
    first = main_pid(node)
    assert (play(), main_pid(node)) == (0, first)

    node.run("systemctl", "kill", "--kill-who=main", "--signal=KILL", UNIT)
    until(lambda: main_pid(node) not in (0, first), SECONDS, pause=1)
    node.run("ovs-ofctl", "del-flows", "br-meta")  # only a reconciler that works puts them back
    until_served(guest, "ours")

    assert play(metadata_datapath_state="absent") > 0
    assert node.sh(HOST_STATE) == before
    until_served(guest, "old")
    assert play(metadata_datapath_state="absent") == 0


def test_the_guests_names_last_over_a_reboot_and_go_with_the_role(node, guest):
    def play(*flags, **variables):
        return changes(node, "guest_roles", *flags, guest_device_roles_sources=[f"http://{SERVICE}"], **variables)

    def named():
        return guest.sh("head -n 1 /dev/disk/by-role/data; ip -brief link show role-wan").split()

    assert play("--check", "--diff") == 1
    assert guest.sh(GUEST_STATE) == ""
    assert [play(guest_device_roles_required=["data", "wan"]) for _ in range(2)] == [1, 0]
    mac = guest.ports()[0]["mac_address"]
    assert (named()[0], named()[3]) == ("the-data", mac)

    guest.reboot()
    assert (named()[0], named()[3]) == ("the-data", mac)

    assert play(guest_device_roles_state="absent") == 1
    assert guest.sh(GUEST_STATE) == ""


def test_a_required_tag_that_no_device_has_fails_the_guest_by_name(node, guest):
    done = node.playbook("rackwright.openstack.guest_roles", "-e", "guest_device_roles_required=journal")
    assert done.returncode
    assert re.search(r"(fatal|ERROR).*journal", done.stdout, re.DOTALL), done.stdout
    assert guest.sh("test -e /dev/disk/by-role/journal || echo absent") == "absent"
