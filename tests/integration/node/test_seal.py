"""The node cannot touch this machine's devices or network. These tests only look; none sends a packet."""

import json
import os
import stat
import uuid
from pathlib import Path

import pytest

from tests.node import SERVICE, SERVICE6

HARMLESS_DEVICES = {"full", "net/tun", "null", "random", "tty", "urandom", "zero"}
KINDS = ("ipc", "mnt", "net", "pid", "uts")
# CAP_SYS_MODULE, CAP_SYS_RAWIO, CAP_SYS_BOOT, CAP_SYS_TIME and CAP_MKNOD
PAST_NAMESPACES = sum(1 << number for number in (16, 17, 22, 25, 27))


def namespaces(pid):
    return {os.readlink(f"/proc/{pid}/ns/{kind}") for kind in KINDS}


def test_it_shares_no_namespace_with_the_machine(node):
    assert not namespaces(node.pid) & namespaces(os.getppid())
    assert set(node.sh(f"cd /proc/self/ns; readlink {' '.join(KINDS)}").split()) == namespaces(node.pid)


def test_its_interfaces_are_its_own_and_no_route_leads_away(node):
    links = json.loads(node.run("ip", "-json", "-details", "link"))
    assert {"lo", "br-int", "br-phys"} <= {link["ifname"] for link in links}
    # The kernel gives each namespace its own idle tunnel devices.
    connected = [link for link in links if link["link_type"] == "ether" and "UP" in link["flags"]]
    assert {link["linkinfo"]["info_kind"] for link in connected} <= {"tun"}
    assert not [link for link in links if "parentbus" in link or "link_netnsid" in link]
    assert node.sh("ovs-vsctl list-ports br-phys") == "phy-br-phys"
    routes = [one for family in ("-4", "-6") for one in json.loads(node.run("ip", "-json", family, "route"))]
    assert {route["dst"] for route in routes} <= {"::1", "fe80::/64"}


def test_it_has_no_kvm_vfio_or_disk(node):
    found = {}
    for path in node.path("/dev").rglob("*"):
        mode = path.lstat().st_mode
        if (stat.S_ISBLK(mode) or stat.S_ISCHR(mode)) and path.parent.name != "pts":
            found[str(path.relative_to(node.path("/dev")))] = stat.S_ISCHR(mode)
    assert found == dict.fromkeys(HARMLESS_DEVICES, True)


def test_the_kernels_settings_are_read_only(node):
    for path in ("/sys", "/sys/bus/pci/drivers", "/sys/kernel", "/proc/sys/kernel", "/proc/sys/vm"):
        assert os.statvfs(node.path(path)).f_flag & os.ST_RDONLY, path
    mounted = [line.split()[4] for line in Path(f"/proc/{node.pid}/mountinfo").read_text().splitlines()]
    assert [path for path in mounted if path.startswith("/sys")] == ["/sys", "/sys/fs/cgroup"]


def test_no_process_can_load_a_module_or_make_a_device(node):
    sets = node.sh("cat /proc/[0-9]*/status 2>/dev/null | grep ^CapBnd").split()[1::2]
    assert len(sets) > 10
    assert not any(int(one, 16) & PAST_NAMESPACES for one in sets)


@pytest.mark.parametrize("folder", ["/etc", "/run", "/usr/local/sbin", "/var/lib"])
def test_what_it_writes_to_the_system_stays_inside(node, folder):
    path = Path(folder, f"probe-{uuid.uuid4()}")
    node.run("touch", path)
    is_outside = path.exists()
    node.run("rm", path)
    assert not is_outside


def test_the_agent_would_serve_metadata_only_on_the_stand_in_addresses(node):
    script = """
import runpy
from unittest import mock
with mock.patch("node_agent.importlib"):  # all of the program but the agent itself
    runpy.run_path("/usr/bin/neutron-openvswitch-agent")
from neutron.agent.l2.extensions.dhcp import extension
from neutron.agent.l2.extensions.metadata import metadata_flows_process
print(metadata_flows_process.METADATA_V4_IP, *extension.LINK_LOCAL_GATEWAY.values())
"""
    assert node.run(node.lab.python, "-c", script).split() == [SERVICE, SERVICE, SERVICE6]
