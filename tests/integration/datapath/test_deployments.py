"""Real Open vSwitch and libvirtd, found with nothing but `deployment`. The container engine is a stand-in."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.environment import run, system
from tests.support import core, plugin
from tests.support.compute_host import until
from tests.support.datapath import OURS, VM1, VM2, fingerprint
from tests.support.deployed_host import DeployedHost
from tests.support.domain_xml import disk, domain
from tests.support.libvirtd import Libvirtd
from tests.support.modules import codes, failure_of
from tests.support.playbooks import CONTROLLER, environment

KOLLA, DATAPATH = "kolla-ansible", "metadata_datapath"
TAGS = [{"name": "db1", "tags": [{"target": "vda", "tag": "db"}]}]
LONG = pytest.mark.long


@pytest.fixture
def libvirtd():
    with Libvirtd() as daemon:
        yield daemon


@pytest.fixture
def kolla(host, libvirtd):
    with DeployedHost(host, libvirtd, KOLLA, "docker") as deployed:
        yield deployed


def boot(host, libvirtd, vm):
    owner = f"<owner><project uuid='{vm.entry['project_id']}'/></owner>"
    ports = f"<ports><port uuid='{vm.id}'><ip type='fixed' address='{vm.ip}'/></port></ports>"
    nova = f"<n:instance xmlns:n='{(uri := 'http://openstack.org/xmlns/libvirt/nova/1.1')}' xmlns='{uri}'>"
    more = f"<uuid>{vm.instance_id}</uuid><metadata>{nova}{owner}{ports}</n:instance></metadata>"
    libvirtd.test.createXML(domain(name=vm.name, kind="test", more=more))
    return host.plug(vm)


def monitors(host):
    """The processes of ovs-ofctl itself, in the host's PID namespace."""
    listing = host.net.run("unshare", "--mount-proc", "ps", "-eww", "-o", "args")
    return sum(line.startswith("ovs-ofctl ") and " monitor " in line for line in listing.splitlines())


@pytest.mark.host_code
@pytest.mark.parametrize(
    ("deployment", "engine"),
    [
        (KOLLA, "podman"),
        ("edpm", None),
        pytest.param(KOLLA, "docker", marks=LONG),
        pytest.param("openstack-ansible", None, marks=LONG),
        pytest.param("packages", None, marks=LONG),
    ],
)
def test_one_setting_reaches_the_switch_and_libvirt(host, libvirtd, deployment, engine):
    guest, untouched = boot(host, libvirtd, VM1), fingerprint(host)
    libvirtd.test.defineXML(domain(disk("vda", "a"), kind="test"))
    with DeployedHost(host, libvirtd, deployment, engine) as deployed:
        options = deployed.options()
        assert [port["id"] for port in deployed.call(DATAPATH, **options)["ports"]] == [VM1.id]
        assert guest.identity() == VM1.instance_id
        health = deployed.call("metadata_datapath_info", state_dir=options["state_dir"], port=VM1.id)
        assert (health["drift"], health["request"]["passed"][-1]) == ([], "reply")
        assert deployed.call(DATAPATH, state="absent", **options)["changed"]
        until(lambda: fingerprint(host) == untouched)

        assert deployed.call("domain_device_tags", domains=TAGS)["changed"]
        assert deployed.call("device_metadata_info", domains=["db1"])["domains"][0]["devices"][0]["tags"] == ["db"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, pytest.param(signal.SIGKILL, marks=LONG)])
def test_the_reconciler_waits_for_the_container_and_leaves_nothing_in_it(host, libvirtd, kolla, ending):
    kolla.call(DATAPATH, lease=60000, **kolla.options())
    program, log = host.folder / "reconciler", host.folder / "log"
    program.write_bytes(plugin("plugin_utils._program").build("metadata-reconciler"))
    kolla.give_engine("docker", openvswitch_vswitchd=False)
    command = kolla.command(system.host_python(), "-I", program, "--state-dir", host.state_dir)
    with open(log, "w") as file:
        entered = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=file)
    until(lambda: "Start kolla-openvswitch_vswitchd-container.service" in log.read_text(), explain=log.read_text)
    kolla.give_engine("docker", openvswitch_vswitchd=True)
    guest = boot(host, libvirtd, VM2)
    until(lambda: guest.identity(timeout=0.3) == VM2.instance_id and monitors(host) == 2, explain=log.read_text)
    host.ofctl("del-flows", "br-int", OURS)
    until(lambda: host.flows("br-int", f"{OURS},tcp"))
    os.kill(int(Path(f"/proc/{entered.pid}/task/{entered.pid}/children").read_text()), ending)
    entered.wait(60)
    until(lambda: monitors(host) == 0)
    assert "Traceback" not in log.read_text()


def test_the_container_or_the_hosts_own_program_is_chosen(host, kolla):
    def outcome(**more):
        result = kolla.call(DATAPATH, check_mode=True, **kolla.options() | {"ports": []} | more)
        return result.get("msg", "planned")

    kolla.give_engine("docker")
    assert "neither Docker nor Podman has the container openvswitch_vswitchd. Run kolla-ansible deploy" in outcome()
    assert outcome(ovs_ofctl_command=["/usr/bin/ovs-ofctl"]) == "planned"
    kolla.give_engine("docker", openvswitch_vswitchd=False)
    kolla.give_engine("podman", ovsdpdk_vswitchd=True)
    assert outcome() == "planned"
    assert "add -i" in outcome(ovs_ofctl_command=["podman", "exec", "ovsdpdk_vswitchd", "ovs-ofctl"])
    kolla.give_engine("podman")
    kolla.install("ovs-ofctl")
    (kolla.root / "bin/docker.json").unlink()
    assert outcome().endswith("Check that the container engine runs, and use become.")
    kolla.give_engine("docker")
    assert outcome() == "planned"


def test_a_libvirt_of_the_host_is_not_taken_for_kollas(kolla):
    kolla.serve_libvirt("virtqemud-sock", "qemu:///session")
    assert [one["name"] for one in kolla.call("device_metadata_info")["domains"]] == ["test"]
    for explicit in ({"deployment": None}, {"uri": "qemu:///system?mode=direct"}):
        assert codes(kolla.call("device_metadata_info", **explicit)["findings"]) == ["incomplete-listing"]


def test_the_file_for_fw_cfg_goes_where_kollas_qemu_finds_it(host, libvirtd):
    guest = libvirtd.qemu.defineXML(domain(disk("vda", "a")))
    with DeployedHost(host, libvirtd, KOLLA, "podman", "qemu:///session") as kolla:
        options = {"domains": TAGS, "fw_cfg": True, "fw_cfg_dir": "/var/lib/libvirt/device-tags"}
        refused = kolla.call("domain_device_tags", **options | {"fw_cfg_dir": str(host.folder / "unshared")})
        assert ("nova_libvirt_extra_volumes" in refused["msg"], "rackwright" in guest.XMLDesc()) == (True, False)
        assert [kolla.call("domain_device_tags", **options)["changed"] for _ in range(2)] == [True, False]
    name = f"device-tags/{guest.UUIDString()}.json"
    assert f"file='/var/lib/libvirt/{name}'" in guest.XMLDesc()
    assert json.loads((kolla.volume / name).read_text())["devices"][0]["tags"] == ["db"]


def test_what_does_not_answer_is_named_as_the_tool_names_it(host, kolla):
    for path in kolla.root.glob("run/libvirt/*"):
        path.unlink()
    for deployment, libvirt in ((KOLLA, "kolla-nova_libvirt-container.service"), ("edpm", "virtqemud.socket")):
        assert libvirt in kolla.call(DATAPATH, deployment=deployment, **kolla.options())["msg"]
    (kolla.root / "run/openvswitch").unlink()
    for deployment, switch in ((KOLLA, "Start the container openvswitch_db"), ("edpm", "Start openvswitch.service")):
        assert switch in kolla.call(DATAPATH, deployment=deployment, ports=[], **kolla.options())["msg"]
    message = kolla.call(DATAPATH, flags=["-S"], **kolla.options())["msg"]
    assert ("only in containers" in message, "python3-ovsdbapp python3-jinja2 python3-libvirt" in message) == (
        True,
        True,
    )
    assert "dnf install python3-libvirt" in kolla.call("device_metadata_info", flags=["-S"], deployment="edpm")["msg"]
    assert not host.state_dir.exists()


@pytest.mark.parametrize("deployment", core("deployments").Deployment)
def test_all_that_a_host_lacks_is_one_error(deployment, monkeypatch):
    software = core("services.host_software")
    monkeypatch.setattr(software, "find_program", lambda program: None)
    monkeypatch.setattr(software, "find_spec", lambda module: module != "ovsdbapp")
    with pytest.raises(core("errors").MissingLibraryError) as caught:
        software.require_software(deployment, ["Jinja2", "ovsdbapp"], ["haproxy", "/opt/ip"])
    assert f"Run {'dnf' if deployment.value == 'edpm' else 'apt'} install haproxy python3-ovsdbapp on" in str(
        caught.value
    )


def test_an_unknown_tool_is_refused(host):
    message, result = failure_of(DATAPATH, **host.options(ports=[], deployment="kola", lease=1))
    assert ("Did you mean kolla?" in message, len(result["findings"]), host.state_dir.exists()) == (True, 2, False)


@LONG
def test_the_playbooks_on_a_host_of_kolla(host, libvirtd, kolla, tmp_path):
    guest, options = boot(host, libvirtd, VM1), kolla.options()
    libvirtd.test.defineXML(domain(disk("vda", "a"), kind="test"))
    kolla.install("sh", "mkdir", "chmod", "rm", "sleep", "dd", "cp")
    settings = {"state_dir": options.pop("state_dir"), "options": options, "become": False, "start": False}
    settings |= {"program": str(tmp_path / "reconciler"), "unit_dir": str(tmp_path / "units")}
    variables = {f"{DATAPATH}_{name}": value for name, value in settings.items()}
    variables |= {"ansible_connection": "local", "ansible_python_interpreter": system.host_python()}
    variables |= {"openstack_deployment": KOLLA, "device_tags_domains": TAGS, "device_tags_become": False}
    inventory = tmp_path / "inventory.json"
    inventory.write_text(json.dumps({name: {"hosts": {"one": variables}} for name in ("compute", "hypervisors")}))
    playbooks = (f"rackwright.openstack.{name}" for name in (DATAPATH, "tag_devices"))
    run(*kolla.command(CONTROLLER / "ansible-playbook", "-i", inventory, *playbooks), env=environment(), input="")
    assert (guest.identity(), "rackwright" in libvirtd.test.lookupByName("db1").XMLDesc()) == (VM1.instance_id, True)
    unit = tmp_path / "units/rackwright-metadata.service"
    run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
    assert "kolla-openvswitch_vswitchd-container.service" in unit.read_text()
