"""compute_host_info on a made-up host: its files as people save them, and what it cannot tell."""

import json
import subprocess
import sys
import uuid

import pytest

from tests.environment import ROOT
from tests.support.modules import Failure
from tests.support.nova_domains import NOVA_NAMESPACE
from tests.support.unlike_cloud import read_host

SECRET = "hunter2"
SETS = "[compute]\ncpu_shared_set = 0,4\ncpu_dedicated_set = 1-3,5-7\n"


class Host:
    """One cell with four cores of two threads."""

    def __init__(self, root):
        self.root = root
        (root / "libvirt/domains").mkdir(parents=True)
        self.describe()

    def describe(self, online=range(8), arch="x86_64", devices=()):
        cpus = "".join(f"<cpu id='{cpu}' socket_id='0' siblings='{cpu % 4},{cpu % 4 + 4}'/>" for cpu in online)
        pages = "<pages size='4'>1000000</pages><pages size='2048'>512</pages><pages size='1048576'>4</pages>"
        cells = f"<cells><cell id='0'><memory>9300000</memory>{pages}<cpus>{cpus}</cpus></cell></cells>"
        cpu = f"<cpu><arch>{arch}</arch><model>EPYC</model><feature name='svm'/></cpu>"
        answers = {
            "getCapabilities": f"<capabilities><host>{cpu}<topology>{cells}</topology></host></capabilities>",
            "getCPUMap": [8, [cpu in online for cpu in range(8)], len(online)],
            "getHostname": "node1",
            "getType": "QEMU",
            "getVersion": 8002002,
            "baselineCPU": None,
            "devices": devices,
        }
        (self.root / "libvirt/host.json").write_text(json.dumps(answers))

    def write(self, text, name="etc/nova/nova.conf"):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def add_guest(self, *pins, emulator=None, nova="", devices=""):
        name = f"instance-{len(list(self.root.glob('libvirt/domains/*'))) + 1}"
        vcpus = "".join(f"<vcpupin vcpu='{vcpu}' cpuset='{cpus}'/>" for vcpu, cpus in enumerate(pins))
        xml = f"""<domain><name>{name}</name><uuid>{uuid.uuid4()}</uuid><memory>4096</memory>
          <metadata><instance xmlns='{NOVA_NAMESPACE}'>{nova}</instance></metadata>
          <cputune>{vcpus}<emulatorpin cpuset='{emulator or ",".join(pins)}'/></cputune>
          <numatune><memnode cellid='0' nodeset='0'/></numatune>
          <cpu><numa><cell id='0' cpus='0-{len(pins) - 1}' memory='4096'/></numa></cpu>
          <devices>{devices}</devices></domain>"""
        (self.root / f"libvirt/domains/{name}.json").write_text(json.dumps({"xml": xml, "active": False}))

    def read(self, text=None, **options):
        if text is not None:
            self.write(f"[DEFAULT]\ntransport_url = rabbit://nova:{SECRET}@broker/\n{text}")
        result = read_host(self.root, **options)
        assert SECRET not in json.dumps(result)
        assert [finding["message"].partition(": ")[2] for finding in result["findings"]] == result["unread"]
        return result

    def refusal(self, text=None, **options):
        with pytest.raises(Failure) as caught:
            self.read(text, **options)
        assert SECRET not in f"{caught.value}{caught.value.result}"
        return str(caught.value)


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.mark.parametrize(
    ("text", "shared", "dedicated"),
    [
        ("", [*range(8)], [*range(8)]),
        ("vcpu_pin_set = 2-4\n[compute]\ncpu_shared_set = 0\n", [2, 3, 4], [2, 3, 4]),
        ("[compute]\ncpu_shared_set = 0-2,^1\n", [0, 2], []),
        ("[compute]\ncpu_dedicated_set = 3\ncpu_shared_set =\n", [], [3]),
        ("[Compute]\r\ncpu_shared_set = 0\r\ncpu_shared_set: '1, 2'\r\n", [1, 2], []),
        ("cpu_shared_set = 0\n", [*range(8)], [*range(8)]),
    ],
)
def test_the_cpu_sets(host, text, shared, dedicated):
    (cell,) = host.read(text)["cells"]
    assert (cell["shared_cpus"], cell["dedicated_cpus"]) == (shared, dedicated)


@pytest.mark.parametrize("size", ["2048", "2MB", "2MiB", "2048KB", "16Mb"])
def test_reserved_pages_in_each_spelling(host, size):
    (cell,) = host.read(f"reserved_huge_pages = node:0, size:{size}, count:64\n")["cells"]
    assert [pages["reserved"] for pages in cell["pages"]] == [0, 64, 0]


def test_the_name_the_ratios_and_the_cpu(host):
    result = host.read("host = c1.example.org\ncpu_allocation_ratio = 2\nram_allocation_ratio = 0.0\n")
    assert (result["host"], result["node"], result["unread"]) == ("c1.example.org", "node1", [])
    assert (result["cpu_allocation_ratio"], result["ram_allocation_ratio"]) == (2.0, None)
    assert (result["cpu_info"]["features"], result["cells"][0]["memory_mb"]) == (["svm"], 9082)


@pytest.mark.parametrize(
    "start",
    [
        "host = c1",
        "vcpu_pin_set = 1",
        "cpu_allocation_ratio = 2",
        "reserved_huge_pages = node:0,size:2048,count:1",
        "[compute]\ncpu_dedicated_set = 1",
        "[pci]\nreport_in_placement = true",
    ],
)
@pytest.mark.parametrize("end", [f"\n  password = {SECRET}", f" # {SECRET}", f"${SECRET}"])
def test_a_value_that_ran_into_a_secret_is_named_and_not_quoted(host, start, end):
    key = start.split("\n")[-1].split()[0]
    assert f"nova.conf, line {3 + start.count(chr(10))}: {key} " in host.refusal(f"{start}{end}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vcpu_pin_set = 0-99999999999\n", "vcpu_pin_set is not CPU numbers"),
        ("vcpu_pin_set = ^1\n", "vcpu_pin_set is not CPU numbers"),
        ("cpu_allocation_ratio = nan\n", "is not a number"),
        ("reserved_huge_pages = node:0,size:1G,count:1\n", "is not like node:0"),
        ("compute_driver = ironic.IronicDriver\n", "compute_driver is not libvirt's"),
        (f"vcpu_pin_set = 1\n{SETS}", "vcpu_pin_set beside cpu_dedicated_set"),
        (f"{SETS}cpu_shared_set = 0-1\n", "CPU 1 is in both"),
        (f"{SECRET}\n", "line 3 is not NAME = VALUE"),
    ],
)
def test_settings_with_which_nova_would_not_start(host, text, cause):
    assert cause in host.refusal(text)


def test_a_missing_or_empty_file_is_not_taken_for_nova_s_defaults(host):
    assert "nova.conf does not exist" in host.refusal()
    assert "is not a folder" in host.refusal(root=str(host.root / "none"))
    host.write("[DEFAULT]\n# debug = true\n")
    assert "sets nothing" in host.refusal()
    host.write("\ufeff[DEFAULT]\nhost = a\n")
    assert "byte order mark" in host.refusal()


def test_the_files_of_each_deployment_tool(host):
    host.write("[DEFAULT]\nhost = kolla\n", "etc/kolla/nova-compute/nova.conf")
    assert "Set deployment, or openstack_deployment, to kolla-ansible" in host.refusal()
    assert host.read(deployment="kolla")["host"] == "kolla"
    assert "may not be the file that Nova reads" in host.read("host = leftover\n")["unread"][0]
    host.write("[DEFAULT]\nhost = first\n", "var/lib/openstack/nova/01-nova.conf")
    host.write(f"[DEFAULT]\nhost = edpm\n{SETS}", "var/lib/openstack/nova/02-nova-host-specific.conf")
    result = host.read(deployment="edpm")
    assert (result["host"], result["cells"][0]["shared_cpus"], result["unread"]) == ("edpm", [0, 4], [])


def test_an_order_of_files_that_matters_and_is_unknown(host):
    host.write("[compute]\ncpu_shared_set = 0\n", "etc/nova/nova.conf.d/10-cpus.conf")
    assert host.read("")["unread"] == []
    result = host.read(SETS)
    assert (result["cells"][0]["shared_cpus"], len(result["unread"])) == ([0], 1)
    assert "as on Ubuntu, it has other settings" in result["unread"][0]
    result = host.read(config_files=[str(host.root / "etc/nova" / name) for name in ("nova.conf.d", "nova.conf")])
    assert (result["cells"][0]["shared_cpus"], result["unread"]) == ([0, 4], [])


@pytest.mark.parametrize(
    ("more", "cause"),
    [("", "Nova does not start so"), ("[libvirt]\ncpu_power_management = True\n", "takes the free ones offline")],
)
def test_cells_are_unknown_while_their_cpus_are_offline(host, more, cause):
    host.describe(online=[0, 1, 4, 5])
    result = host.read(SETS + more)
    assert result["cells"] is None
    assert "the CPUs 2-3,6-7" in result["unread"][0]
    assert cause in result["unread"][0]


def test_ignore_silences_the_warning_and_keeps_the_doubt(host):
    host.describe(online=[0, 4])
    host.write(SETS)
    result = read_host(host.root, ignore=["not-audited"])
    assert (result["findings"], len(result["unread"])) == ([], 1)


def test_nova_has_no_cells_on_some_architectures(host):
    host.describe(arch="s390x")
    assert host.read("")["cells"] == []


@pytest.mark.parametrize(
    ("devices", "entry", "cause"),
    [
        ([], '{"vendor_id": "8086"}', "lists none"),
        (None, '{"vendor_id": "8086"}', "Could not list the devices"),
        ([], f'{{"vendor_id": "8086"}}\n  password = {SECRET}', "line 4 cannot be read"),
        ([], f'{{"vendor_id": "{SECRET}"}}', "line 4 cannot be read"),
    ],
)
def test_devices_that_cannot_be_told_are_not_none_at_all(host, devices, entry, cause):
    host.describe(devices=devices)
    assert host.read("")["pci_pools"] == []
    result = host.read(f"[pci]\ndevice_spec = {entry}\n")
    assert result["pci_pools"] is None
    assert cause in result["unread"][0]


def test_vdpa_devices_are_taken_by_their_files(host):
    function = """<device><name>vf{0}</name><capability type='pci'><bus>1</bus><function>{0}</function>
      <vendor id='0x15b3'/><product id='0x101e'/>
      <capability type='phys_function'><address bus='0x01'/></capability></capability></device>"""
    vdpa = "<device><parent>vf{0}</parent><capability type='vdpa'><chardev>/dev/v{0}</chardev></capability></device>"
    host.describe(devices=[text.format(number) for text in (function, vdpa) for number in (1, 2, 3)])
    host.add_guest("0-7", devices="<interface type='vdpa'><source dev='/dev/v2'/></interface>")
    (pool,) = host.read('[pci]\ndevice_spec = {"vendor_id": "15b3"}\n')["pci_pools"]
    assert (pool["address"], pool["device_type"], pool["total"], pool["free"]) == ("0000:01:00.0", "vdpa", 3, 2)


def test_a_libvirt_with_no_server_beside_the_folders_of_servers(host):
    host.write("", f"srv/nova/instances/{uuid.uuid4()}/disk")
    assert host.read("")["unread"] == []
    assert "lists none of Nova's domains" in host.read("state_path = /srv/nova\n")["unread"][0]
    host.write('{"node1": 1, "node2": 1}', "srv/nova/instances/compute_nodes")
    assert host.read()["unread"] == []


@pytest.mark.parametrize(
    ("nova", "pinned", "doubts"),
    [
        ("", [1, 2], 1),
        ("<flavor><extraSpecs/></flavor>", [1, 2], 0),
        ("<extraSpecs/><image><property name='hw_cpu_thread_policy'>isolate</property></image>", [1, 2, 5, 6], 0),
    ],
)
def test_an_older_nova_does_not_say_that_a_server_blocks_its_siblings(host, nova, pinned, doubts):
    host.add_guest("1", "2", nova=nova)
    result = host.read("")
    assert result["cells"][0]["pinned_cpus"] == pinned
    assert ["also holds the CPUs 5-6 if" in text for text in result["unread"]] == [True] * doubts


def test_no_doubt_where_the_policy_isolate_is_impossible(host):
    host.add_guest("1", "5")
    assert host.read("")["unread"] == []
    host.add_guest("2", "3")
    assert host.read(SETS)["unread"] == []


def test_emulator_threads_on_the_shared_set_pin_nothing(host):
    host.add_guest("1", "5", emulator="2")
    assert host.read("vcpu_pin_set = 1-7\n[compute]\ncpu_shared_set = 2\n")["cells"][0]["pinned_cpus"] == [1, 5]
    assert host.read(SETS)["cells"][0]["pinned_cpus"] == [1, 2, 5]


@pytest.mark.parametrize(
    ("text", "pins", "doubt"),
    [
        (SETS, ["0"], "pinned to the CPUs 0, which are not dedicated"),
        (SETS, ["1", "1"], "both pinned to the CPUs 1"),
        ("vcpu_pin_set = 1\n", ["1"], "may only share the one CPU"),
    ],
)
def test_pinning_that_nova_cannot_have_counted_is_named(host, text, pins, doubt):
    for cpu in pins:
        host.add_guest(cpu)
    assert [doubt in text for text in host.read(text)["unread"]] == [True]


def test_it_loads_no_code_for_a_cloud():
    script = "import sys, _core.scheduler.host.api; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT / "plugins/module_utils", capture_output=True)
    loaded = set(done.stdout.decode().split())
    assert "_core.services.libvirt" in loaded
    assert not loaded & {"_core.cloud", "_core.login", "_core.flavors", "openstack", "keystoneauth1", "yaml"}
