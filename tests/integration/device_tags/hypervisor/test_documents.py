"""A document is held against the firmware's PCI addresses, and against Nova's own document."""

import random
import time
from xml.etree import ElementTree

import pytest
from jsonschema import Draft7Validator

from tests.support import core, oracle, plugin
from tests.support.domain_xml import SCSI, USB, controller, disk, function, nic, pci, virtual_function
from tests.support.modules import errors

from .rig import MAC, monitor

compute = plugin("filter.device_metadata").device_metadata
# The machine, its PCI controllers, and the addresses of three disks. libvirt adds the rest.
LAYOUTS = {
    "q35, with spare ports, where an e1000 needs a bridge": (
        "q35",
        [controller(n, "pcie-root-port") for n in range(1, 9)],
        ["", "", ""],
    ),
    "q35 with an expander": (
        "q35",
        [controller(9, "pcie-expander-bus", "<target busNr='180'/>"), controller(10, "pcie-root-port", pci(0, 9))],
        ["", "", pci(0, 10)],
    ),
    "pc with bridges out of order": (
        "pc",
        [
            controller(1, "pci-bridge", pci(9)),
            controller(2, "pci-bridge", pci(8)),
            controller(3, "pci-expander-bus", "<target busNr='200'/>"),
        ],
        [pci(1, 1), pci(1, 2), pci(1, 3)],
    ),
}


def real_addresses(guest, count):
    """What the firmware has made of the buses, by the alias of each device."""

    def walk(devices):
        for device in devices:
            yield device["qdev_id"], "0000:{bus:02x}:{slot:02x}.{function:x}".format(**device)
            yield from walk(device.get("pci_bridge", {}).get("devices", ()))

    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        buses = monitor(guest, "query-pci")
        found = dict(pair for bus in buses for pair in walk(bus["devices"]))
        # The firmware maps the devices' memory only after it has numbered every bus.
        mapped = any(region["address"] != -1 for device in buses[-1]["devices"] for region in device["regions"])
        if mapped and sum(alias.startswith(("virtio-disk", "net")) for alias in found) == count:
            return found
        time.sleep(0.05)
    raise AssertionError("The firmware did not number the buses.")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pci_addresses_are_those_that_the_firmware_gives(host, layout):
    machine, controllers, addresses = LAYOUTS[layout]
    disks = [host.disk(f"vd{letter}", letter, address) for letter, address in zip("abc", addresses, strict=True)]
    guest = host.define(*controllers, *disks, nic(MAC, model="e1000"), machine=machine)
    guest.create()
    real = real_addresses(guest, 4)
    tags = [*({"serial": letter, "tag": letter} for letter in "abc"), {"mac": MAC, "tag": "n"}]
    ours = [device["address"] for device in compute(guest.XMLDesc(), tags)["devices"]]
    assert ours == [real[alias] for alias in ("virtio-disk0", "virtio-disk1", "virtio-disk2", "net0")]
    indexes = [one.get("bus")[2:] for one in ElementTree.fromstring(guest.XMLDesc()).iterfind("devices/disk/address")]
    assert [address[5:7] for address in ours[:3]] != indexes


def seeded_case(host, seed):
    chance = random.Random(seed)
    machine = chance.choice(["pc", "q35"])
    devices, disks, ports = [SCSI, USB], [], []
    for letter in "abcd"[: chance.randint(1, 4)]:
        bus = chance.choice(["virtio", "virtio", "scsi", "usb", "sata", "ide" if machine == "pc" else "sata"])
        target = {"virtio": "vd", "ide": "hd"}.get(bus, "sd") + letter
        disks.append({"target": target, "serial": chance.choice([None, f"vol-{letter}", f"vol-{letter}"])})
        devices.append(disk(target, disks[-1]["serial"], bus=bus))
    for slot in range(chance.randint(1, 4)):
        port, kind = {"mac": f"fa:16:3e:00:00:0{slot}"}, chance.choice(["virtio", "virtio", "vf", "pf"])
        if kind == "vf":
            port |= {"vlan": chance.choice([None, 100 + slot]), "vf_trusted": chance.random() < 0.5}
            devices.append(virtual_function(port["mac"], slot, vlan=port["vlan"]))
        else:
            port |= {"host_address": f"0000:3b:{slot:02x}.0"} if kind == "pf" else {}
            devices.append(function(slot) if kind == "pf" else nic(port["mac"]))
        ports.append(port)
    for group in (disks, ports):
        for number, one in enumerate(group):
            one["tag"] = f"role {number}" if one.get("vf_trusted") or chance.random() < 0.7 else None
    xml = host.define(*devices, name=f"seed{seed}", machine=machine).XMLDesc()
    return {"xml": xml, "disks": disks, "ports": ports}


def test_nova_agrees_but_for_the_documented_differences(host):
    cases = [seeded_case(host, seed) for seed in range(60)]
    schema, seen = Draft7Validator(core("device_tags.schema").schema()), set()
    for case, theirs in zip(cases, oracle.ask("nova_devices", cases), strict=True):
        schema.validate({"devices": theirs})
        assert errors(plugin("filter.device_metadata_findings").device_metadata_findings(theirs)) == []
        tags = [{**one, "vlan": None} for one in case["disks"] + case["ports"] if one["tag"]]
        ours = compute(case["xml"], tags)["devices"]
        schema.validate({"devices": ours})
        for our, nova in zip(ours, theirs, strict=True):
            expected = {field: value for field, value in nova.items() if value is not None}
            if our["bus"] != "pci":
                assert (nova["bus"], nova["address"]) == (our["bus"].replace("sata", "none"), "none")
                seen.add(our["bus"])
                # libvirt gives a USB disk its port only at the start.
                assert "address" in our or our["bus"] == "usb"
                our, expected = ({**one, "bus": None, "address": None} for one in (our, expected))
            elif nova["address"].startswith("0000:3b:"):
                source = f"devices/hostdev/source/address[@slot='0x{nova['address'][8:10]}']/../../address"
                guest = ElementTree.fromstring(case["xml"]).find(source)
                expected["address"] = f"0000:{guest.get('bus')[2:]}:{guest.get('slot')[2:]}.0"
                seen.add("function")
            seen |= {field for field in ("vlan", "vf_trusted") if our.get(field)} | {"tags" in our}
            assert our == expected
    assert seen == {"scsi", "usb", "sata", "ide", "function", "vlan", "vf_trusted", True, False}
