"""The playbooks in docs/examples/playbooks, as they are. Only -e points them at the lab and its simulated hosts."""

import json
import sys

import pytest

from tests.environment import ROOT
from tests.integration.datapath.test_in_the_cloud import host  # noqa: F401
from tests.support.compute_host import Vm
from tests.support.devices import LAB_ADDRESSES
from tests.support.guest_tree import GuestTree
from tests.support.modules import call_module
from tests.support.playbooks import ansible_playbook
from tests.support.servers import meta_data

FOLDER = ROOT / "docs/examples/playbooks"
LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}


def play(name, lab, *arguments, **variables):
    done = ansible_playbook(FOLDER / f"{name}.yml", "-e", json.dumps(variables), *arguments, lab=lab)
    assert done.returncode == 0, done.stdout
    return done.stdout


def inventory(folder, group, *names):
    (folder / "inventory.json").write_text(json.dumps({group: {"hosts": dict.fromkeys(names, LOCAL)}}))
    return f"--inventory={folder}/inventory.json"


def test_every_example_has_a_test_and_is_named_in_the_guide():
    guide = (ROOT / "docs/editors-and-ci.md").read_text()
    for path in FOLDER.iterdir():
        assert (f"test_{path.stem}" in globals(), f"examples/playbooks/{path.name}" in guide) == (True, True), path


def test_flavors(lab, nova):
    play("flavors", lab)
    specs = {name: len(flavor["extra_specs"]) for name, flavor in nova.flavors().items()}
    assert specs == {"m1.small": 0, "p1.small": 2, "p1.large": 3}


@pytest.mark.long
def test_deploy_templates(lab, ironic):
    ironic.add_node("metal1")
    play("deploy_templates", lab, baremetal_cloud="lab-system")
    made = list(ironic.templates()), ironic.node_traits()["metal1"], list(ironic.flavors())
    assert made == (["CUSTOM_HYPERTHREADING_OFF"], ["CUSTOM_HYPERTHREADING_OFF"], ["bm.no-ht"])
    assert "changed=0" in play("deploy_templates", lab, baremetal_cloud="lab-system")


@pytest.mark.long
def test_one_time_use(lab, nova, compute1):
    """The devices are no NVMe drives, so the example's own profile is only read, and a simulated one erases."""
    flavor = nova.add_flavor("nvme", {"pci_passthrough:alias": "nvme:4"})
    assert nova.boot("first", flavor)["status"] == "ACTIVE"
    nova.delete_servers()
    conf = compute1.root / "nova.conf"
    conf.write_text("[DEFAULT]\nhost = compute1\n")
    hosts = f"--inventory={compute1.inventory(erase=False)}"
    places = {"one_time_use_nova_conf": str(conf), "one_time_use_restart_command": ["true"]}
    play("one_time_use", lab, hosts, **places)
    states = {device["state"] for device in call_module("one_time_devices_info")["devices"]}
    assert ('"one_time_use": "true"' in conf.read_text(), states) == (True, {"burned"})
    play("one_time_use", lab, hosts, one_time_use_erase=True, one_time_use_profiles=compute1.profiles(), **places)
    assert (sorted(compute1.erasures()), nova.boot("second", flavor)["status"]) == (LAB_ADDRESSES, "ACTIVE")


@pytest.mark.long
def test_tagged_server(lab, nova, project, tmp_path):
    """The guest is a made-up /sys, which gets the devices and the document of the server that the first play boots."""
    lab.start("cinder")
    nova.add_flavor("m1.small", vcpus=1, ram=64)
    image, volume = nova.add_image("debian-12"), project.add_volume("db1-data")
    project.add_network("management", "10.4.0.0/24")
    key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERERER"
    project.nova("POST", "/os-keypairs", {"keypair": {"name": "ops", "public_key": key}})
    hosts, tree = inventory(tmp_path, "all", "db1", "localhost"), GuestTree(tmp_path / "guest")
    guest = {"root": str(tree.root), "sources": [str(tree.source)], "become": False}
    variables = {f"guest_device_roles_{name}": value for name, value in guest.items()}
    try:
        play("tagged_server", lab, hosts, "--limit=localhost", **variables)
        (server,) = project.nova("GET", "/servers")["servers"]
        (port,) = project.neutron("GET", f"/ports?device_id={server['id']}")["ports"]
        assert project.tags(server["id"]) == {volume: "data", port["id"]: "mgmt"}
        tree.disk("vdb", volume[:20])
        tree.nic("eth0", port["mac_address"])
        tree.publish(*meta_data(lab, server["id"], project.id)[1]["devices"])
        assert "/dev/disk/by-role/data is /dev/vdb" in play("tagged_server", lab, hosts, **variables)
    finally:
        nova.delete_servers()
        project.nova("DELETE", "/os-keypairs/ops")
        nova("cinder", "PUT", f"/volumes/{volume}", {"volume": {"name": "used"}})  # other tests use its name
        nova("glance", "DELETE", f"/v2/images/{image}")


@pytest.mark.long
def test_metadata_datapath(host, lab, project, tmp_path):  # noqa: F811
    """The host is sealed, and its options give stand-in addresses for the service."""
    server, port = project.boot_with_port("web")
    vm = Vm("web", 5, port["mac_address"], port["fixed_ips"][0]["ip_address"])
    guest, options = host.plug(vm, entry={"id": port["id"], "instance_id": server["id"]}), host.options()
    del options["metadata_proxy_shared_secret"]
    settings = {"state_dir": options.pop("state_dir"), "nova_host": options.pop("nova_metadata_host")}
    settings |= {"program": str(tmp_path / "sbin/reconciler"), "unit_dir": str(tmp_path / "units"), "options": options}
    settings |= {"source": "neutron", "host": "compute1", "lease": 900, "become": False, "start": False}
    variables = {f"metadata_datapath_{name}": value for name, value in settings.items()}
    hosts = inventory(tmp_path, "compute", "compute1")
    play("metadata_datapath", lab, hosts, vault_metadata_secret=lab.metadata_secret, **variables)
    status, body = guest.get()
    assert (status, json.loads(body)["uuid"]) == (200, server["id"])
