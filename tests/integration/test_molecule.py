"""Each role's molecule scenario, on the lab."""

import pytest

from tests.environment import system
from tests.support.devices import LAB_ADDRESSES
from tests.support.modules import call_module
from tests.support.molecule import molecule


def test_flavors(lab, nova, tmp_path):
    molecule("flavors", lab, tmp_path)
    assert sorted(nova.flavors()) == ["m1.grown", "m1.new", "other"]


@pytest.mark.long
def test_aggregates(lab, nova, tmp_path):
    nova.add_aggregate("rack0", ["compute1"], availability_zone="west")
    nova.add_aggregate("other", [])
    molecule("aggregates", lab, tmp_path)
    assert nova.aggregates() == {"other": ([], {}), "rack1": (["compute1"], {"availability_zone": "east"})}
    assert "CUSTOM_RACK_1" in nova.traits("compute1")


def test_deploy_templates(lab, ironic, tmp_path):
    ironic.add_node("metal1", ["CUSTOM_OTHER"])
    molecule("deploy_templates", lab, tmp_path)
    assert ironic.node_traits() == {"metal1": ["CUSTOM_OTHER", "CUSTOM_SITE_HT_OFF"]}


@pytest.mark.host_code
def test_one_time_use(lab, nova, compute1, tmp_path):
    """Boot, delete, burned, cleaned, released, boots again. Nova and Placement are real; the device is simulated."""
    flavor = nova.add_flavor("nvme", {"pci_passthrough:alias": "nvme:4"})
    assert nova.boot("first", flavor)["status"] == "ACTIVE"
    for address in LAB_ADDRESSES:
        compute1.content(address).write_text("the first tenant's data")
    nova.delete_servers()
    assert "No valid host" in nova.boot("too-early", flavor)["fault"]["message"]
    inventory = compute1.inventory(python=system.host_python())
    molecule("one_time_use", lab, tmp_path / "molecule", SIMULATED_INVENTORY=str(inventory))
    assert sorted(compute1.erasures()) == LAB_ADDRESSES
    assert nova.boot("second", flavor)["status"] == "ACTIVE"
    assert {device["state"] for device in call_module("one_time_devices_info")["devices"]} == {"in_use"}
