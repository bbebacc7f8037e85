"""compute_host_info on real libvirt: a private libvirtd, and the driver that pretends to have a file's devices."""

import json
import os
import socket
import uuid
from pathlib import Path

import pytest

from tests.environment import system
from tests.support.libvirtd import Libvirtd
from tests.support.modules import call_module, failure_of
from tests.support.nova_domains import NOVA_NAMESPACE
from tests.support.playbooks import run_tasks

SECRET = "hunter2-of-the-broker"
NOVA = f"<metadata><n:instance xmlns:n='{NOVA_NAMESPACE}'><n:name>db</n:name></n:instance></metadata>"
NO_DEVICE = "domain='0xfffe' bus='0x{}' slot='0' function='{}'"  # a segment that no machine has


@pytest.fixture(scope="module")
def libvirtd():
    with Libvirtd() as daemon:
        yield daemon


def nova_conf(folder, text=""):
    (folder / "nova.conf").write_text(f"[DEFAULT]\ntransport_url = rabbit://nova:{SECRET}@broker/\n{text}")
    return str(folder / "nova.conf")


@pytest.mark.host_code
def test_this_machine_with_a_stopped_server_also_through_ansible(libvirtd, tmp_path):
    cpu = min(os.sched_getaffinity(0))
    node = int(next(Path(f"/sys/devices/system/cpu/cpu{cpu}").glob("node*"), Path("node0")).name[4:])
    server = str(uuid.uuid4())
    rest = "<memory unit='MiB'>64</memory><vcpu>1</vcpu><os><type arch='x86_64'>hvm</type></os>"
    libvirtd.qemu.defineXML(f"<domain type='qemu'><name>hand-made</name>{rest}</domain>")
    libvirtd.qemu.defineXML(
        f"""<domain type='qemu'><name>instance-1</name><uuid>{server}</uuid>{NOVA}{rest}
          <cputune><vcpupin vcpu='0' cpuset='{cpu}'/><emulatorpin cpuset='{cpu}'/></cputune>
          <numatune><memnode cellid='0' mode='strict' nodeset='{node}'/></numatune>
          <memoryBacking><hugepages><page size='2' unit='MiB' nodeset='0'/></hugepages></memoryBacking>
          <cpu><numa><cell id='0' cpus='0' memory='64' unit='MiB'/></numa></cpu>
        </domain>"""
    )
    settings = f'[compute]\ncpu_dedicated_set = {cpu}\n[pci]\ndevice_spec = {{"vendor_id": "ffff"}}\n'
    options = {"uri": libvirtd.qemu_uri, "nova_conf": nova_conf(tmp_path, settings), "root": str(tmp_path)}

    result = call_module("compute_host_info", **options)

    (cell,) = (cell for cell in result["cells"] if cell["id"] == node)
    assert (cell["shared_cpus"], cell["dedicated_cpus"], cell["pinned_cpus"]) == ([], [cpu], [cpu])
    assert {pages["size_kb"]: pages["used"] for pages in cell["pages"] if pages["used"]} == {2048: 32}
    assert cell["memory_mb"] > 0
    assert (result["host"], result["hypervisor_type"]) == (socket.gethostname(), "QEMU")
    assert (result["servers"], result["used_memory_mb"], result["other_domains"]) == ([server], 64, ["hand-made"])
    assert result["cpu_info"]["arch"] == os.uname().machine
    assert ["x86_64", "qemu", "hvm"] in result["supported_instances"]
    # This libvirtd has no driver for the machine's devices.
    assert result["pci_pools"] is None
    assert [text.partition(". ")[0] for text in result["unread"]] == ["The PCI devices are unknown"]

    broken = tmp_path / "broken"
    broken.mkdir()
    wrong = options | {"nova_conf": nova_conf(broken, f"vcpu_pin_set = 0\n  password = {SECRET}\n")}
    tasks = [{"rackwright.openstack.compute_host_info": given} for given in (options, wrong)]
    python = {"ansible_python_interpreter": system.host_python()}
    (played, failed), output = run_tasks(tmp_path, tasks, "--check", "-vvv", vars=python)
    assert {key: played[key] for key in result if key != "cells"} == {k: v for k, v in result.items() if k != "cells"}
    assert [one["pinned_cpus"] for one in played["cells"]] == [one["pinned_cpus"] for one in result["cells"]]
    assert "line 3: vcpu_pin_set is not CPU numbers" in failed["msg"]
    assert SECRET not in output + json.dumps([played, failed])


def test_a_libvirt_that_is_down_is_a_failure(libvirtd, tmp_path):
    uri = libvirtd.qemu_uri.replace("libvirt-sock", "none")
    message, _ = failure_of("compute_host_info", uri=uri, nova_conf=nova_conf(tmp_path), root=str(tmp_path))
    assert message.startswith(f"Could not connect to libvirt at {uri}")


def pci(bus, function, product, more=""):
    return f"""<device><name>pci_{bus}_{function}</name><parent>computer</parent><capability type='pci'>
      <domain>65534</domain><bus>{int(bus, 16)}</bus><slot>0</slot><function>{function}</function>
      <product id='0x{product}'/><vendor id='0x15b3'/><numa node='1'/>{more}</capability></device>"""


def card(bus, functions, more=""):
    listed = "".join(f"<address {NO_DEVICE.format(bus, one)}/>" for one in range(1, functions + 1))
    parent = f"<capability type='phys_function'><address {NO_DEVICE.format(bus, 0)}/></capability>"
    children = (pci(bus, one, "101e", parent) for one in range(1, functions + 1))
    return pci(bus, 0, "101d", f"<capability type='virt_functions'>{listed}</capability>{more}") + "".join(children)


def interface(bus, function, name):
    capability = f"<capability type='net'><interface>{name}</interface></capability>"
    return f"<device><name>net_{name}</name><parent>pci_{bus}_{function}</parent>{capability}</device>"


def pools(folder, nodes, entries, devices="", settings=""):
    system.require_libvirt_python()
    domain = f"""<domain type='test'><name>instance-1</name>{NOVA}<memory>8192</memory><os><type>hvm</type></os>
      <devices>{devices}</devices></domain>"""
    (folder / "node.xml").write_text(f"<node>{nodes}{domain}</node>")
    lines = "".join(f"device_spec = {json.dumps(entry)}\n" for entry in entries)
    path = nova_conf(folder, f"[pci]\n{lines}{settings}")
    result = call_module("compute_host_info", uri=f"test://{folder}/node.xml", nova_conf=path, root=str(folder))
    assert ["Nova's QEMU was not read" in text for text in result["unread"]] == [True]
    return {(pool["address"][5:7], pool["device_type"]): pool for pool in result["pci_pools"]}


def test_every_way_in_which_a_server_has_a_function(tmp_path):
    nodes = card("10", 4) + card("30", 2) + card("40", 2)
    nodes += interface("10", 0, "ens1") + interface("10", 2, "ens1v1")
    devices = f"""
      <interface type='hostdev'><source><address type='pci' {NO_DEVICE.format("10", 1)}/></source></interface>
      <interface type='direct'><source dev='ens1v1' mode='passthrough'/></interface>
      <hostdev mode='subsystem' type='pci'><source><address {NO_DEVICE.format("30", 0)}/></source>
        <address type='pci' {NO_DEVICE.format("40", 1)}/></hostdev>"""
    entries = [{"devname": "ens1", "physical_network": "a"}, {"devname": "gone"}, {"vendor_id": "15b3"}]
    found = pools(tmp_path, nodes, entries, devices)
    assert {key: (pool["free"], pool["total"]) for key, pool in found.items()} == {
        ("10", "type-PF"): (0, 1),
        ("10", "type-VF"): (2, 4),
        ("30", "type-PF"): (0, 1),
        ("30", "type-VF"): (0, 2),
        ("40", "type-PF"): (1, 1),
        ("40", "type-VF"): (2, 2),
    }
    assert found["10", "type-VF"]["tags"] == {"parent_ifname": "ens1", "physical_network": "a"}
    assert {pool["numa_node"] for pool in found.values()} == {1}


def test_a_remote_function_needs_its_card_s_serial_number(tmp_path):
    fields = "<fields access='readonly'><serial_number>MT42</serial_number></fields>"
    nodes = card("10", 1, f"<capability type='vpd'><name>DPU</name>{fields}</capability>") + card("20", 1)
    found = pools(tmp_path, nodes, [{"product_id": "101e", "remote_managed": "yes"}])
    assert {key: pool["tags"] for key, pool in found.items()} == {("10", "type-VF"): {"remote_managed": "true"}}


def test_the_class_and_traits_of_what_is_reported_to_placement(tmp_path):
    nodes = "".join(pci(bus, 0, "0001") for bus in ("10", "20", "30"))
    entries = [
        {"address": "fffe:10:00.0", "resource_class": "nvme", "traits": "fast"},
        {"address": "fffe:20:00.0", "physical_network": "a"},
        {"vendor_id": "15b3"},
    ]
    found = pools(tmp_path, nodes, entries, settings="report_in_placement = true\n")
    classes = {bus: pool["resource_class"] for (bus, _), pool in found.items()}
    assert classes == {"10": "CUSTOM_NVME", "20": None, "30": "CUSTOM_PCI_15B3_0001"}
    assert "CUSTOM_FAST" in found["10", "type-PCI"]["traits"]
