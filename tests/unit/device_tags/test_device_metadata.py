"""The document from a domain's XML."""

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import core, plugin
from tests.support.domain_xml import controller, disk, domain, drive, function, nic, pci, virtual_function
from tests.support.modules import errors

MAC, OTHER = "02:00:00:aa:10:01", "02:00:00:aa:10:02"
VERSION_1 = """<metadata><r:tags xmlns:r="urn:rackwright:openstack:device-tags" version="1">
  <r:device serial="one"><r:tag name="db"/><r:tag name="50%25%00"/></r:device>
  <r:device serial="unplugged"><r:tag name="old"/></r:device>
  <r:device mac="02:00:00:aa:10:01" host_address="0000:3b:01.0" vlan="7" vf_trusted="true">
    <r:tag name="wan"/>
  </r:device>
</r:tags></metadata>"""


def devices(xml, *tags):
    document = plugin("filter.device_metadata").device_metadata(xml, tags=list(tags) or None)
    assert errors(plugin("filter.device_metadata_findings").device_metadata_findings(document)) == []
    return document["devices"]


def refusal(xml, *tags):
    with pytest.raises(AnsibleFilterError) as caught:
        devices(xml, *tags)
    return str(caught.value)


@pytest.mark.parametrize(
    ("target", "bus", "address", "expected"),
    [
        ("vdb", "virtio", pci(0x1A, 2, 3), {"bus": "pci", "address": "0000:02:1a.3"}),
        ("vdb", "virtio", "<address type='pci' slot='010'/>", {"bus": "pci", "address": "0000:00:08.0"}),
        ("vdb", "virtio", "<address type='pci' slot='10'/>", {"bus": "pci", "address": "0000:00:0a.0"}),
        ("vdb", "virtio", "<address type='pci'/>", {"bus": "pci"}),
        ("vdb", "virtio", "<address type='pci' slot='1'><zpci uid='0x0002'/></address>", {"bus": "pci"}),
        ("vdb", "virtio", "<address type='ccw' cssid='0xfe' devno='0x000a'/>", {"bus": "ccw", "address": "fe.0.000a"}),
        ("vdb", "virtio", "<address type='virtio-mmio'/>", {"bus": "none"}),
        ("vdb", "virtio", "", {"bus": "none"}),
        ("sdb", "scsi", drive(1, 0, 10, 17), {"bus": "scsi", "address": "1:0:a:11"}),
        ("sdb", "scsi", "", {"bus": "scsi"}),
        ("hdc", "ide", drive(0, 1, 0, 0), {"bus": "ide", "address": "1:0"}),
        ("sdb", "sata", drive(1, 0, 0, 4), {"bus": "sata", "address": "1:4"}),
        ("sdb", "usb", "<address type='usb' bus='1' port='12.3'/>", {"bus": "usb", "address": "1:c.3"}),
        ("xvdb", "xen", "", {"bus": "xen", "address": "51728", "path": "/dev/xvdb"}),
        ("xvdaa", "xen", "", {"bus": "xen", "address": "268442112", "path": "/dev/xvdaa"}),
        ("fda", "fdc", drive(), {"bus": "none"}),
    ],
)
def test_a_disk_on_each_bus(target, bus, address, expected):
    xml = domain(disk("vda", "root", pci(4)), disk(target, "one", address, bus=bus))
    assert devices(xml, {"target": target, "tag": "db"}) == [
        {"type": "disk", "serial": "one", "tags": ["db"], **expected}
    ]


def test_a_container_has_names_and_no_addresses():
    xml = domain(disk("sda"), nic(MAC, "<guest dev='wan0'/>"), nic(OTHER), kind="lxc")
    found = devices(xml, {"target": "sda", "tag": "a"}, {"mac": MAC, "tag": "a"}, {"mac": OTHER, "tag": "b"})
    assert [one.get("path") or one["devname"] for one in found] == ["/dev/sda", "wan0", "eth1"]
    assert {(one["bus"], one.get("address")) for one in found} == {("none", None)}


def test_xen_has_two_views_of_a_disk_and_numbered_nics():
    xml = domain(
        disk("hda", "one", drive()), disk("xvda", "one"), nic(MAC), nic(OTHER, "<target dev='vif9.4'/>"), kind="xen"
    )
    found = devices(xml, {"serial": "one", "tag": "db"}, {"mac": MAC, "tag": "a"}, {"mac": OTHER, "tag": "b"})
    assert [(one["bus"], one["address"], *one["tags"]) for one in found] == [
        ("ide", "0:0", "db"),
        ("xen", "51712", "db"),
        ("xen", "0", "a"),
        ("xen", "4", "b"),
    ]


def test_two_disks_that_share_only_a_serial_are_not_views_of_one():
    xml = domain(disk("vda", "one", pci(4), file="/a"), disk("sda", "one", file="/b"))
    assert "2 devices have the serial" in refusal(xml, {"serial": "one", "tag": "db"})
    assert "the tag 'db' is on" in refusal(xml, {"target": "vda", "tag": "db"}, {"target": "sda", "tag": "db"})


@pytest.mark.parametrize("name", [{"host_address": "3B:01.0"}, {"guest_address": "0000:00:09.0"}])
def test_a_physical_function_is_listed_with_the_guests_address(name):
    xml = domain(function(2, pci(8)), function(1, pci(9)))
    assert devices(xml, {"mac": MAC, "tag": "uplink", **name}) == [
        {"type": "nic", "bus": "pci", "address": "0000:00:09.0", "mac": MAC, "vf_trusted": False, "tags": ["uplink"]}
    ]
    assert devices(xml, {"serial": "S4EW", "tag": "fast", **name})[0]["type"] == "disk"


def test_virtual_functions_and_vlans():
    trunk = nic("02:00:00:aa:10:03", "<vlan trunk='yes'><tag id='5'/></vlan>", kind="hostdev")
    bridged = nic("02:00:00:aa:10:04", "<vlan><tag id='6'/></vlan>", kind="bridge")
    xml = domain(
        virtual_function(MAC, 1, pci(9), vlan=42), virtual_function(OTHER, 2, pci(10), vlan=43), trunk, bridged
    )
    common = {"type": "nic", "bus": "pci"}
    assert devices(xml, {"host_address": "0000:3b:01.0", "tag": "wan", "vf_trusted": "yes"}) == [
        {**common, "address": "0000:00:09.0", "mac": MAC, "vlan": 42, "vf_trusted": True, "tags": ["wan"]},
        {**common, "address": "0000:00:0a.0", "mac": OTHER, "vlan": 43, "vf_trusted": False},
    ]


def test_a_bus_number_that_does_not_follow_from_the_xml_is_left_out():
    in_a_ring = controller(1, "pci-bridge", pci(1, 2)) + controller(2, "pci-bridge", pci(1, 1))
    for controllers in (in_a_ring, controller(1, "pci-root"), controller(1, "pcie-expander-bus")):
        assert (
            "address" not in devices(domain(controllers, disk("vda", "a", pci(1, 1))), {"serial": "a", "tag": "a"})[0]
        )


def test_entries_as_people_write_them():
    xml = "\ufeff\r\n<?xml version='1.0' encoding='UTF-16'?>\r\n" + domain(disk("vdb", "1234"), nic(MAC.upper()))
    entries = [{"Target": "/dev/vdb", "tags": ["é", 7]}, {"serial": 1234, "tag": ["7", " x "]}]
    found = devices(xml, *entries, {"mac": MAC.upper().replace(":", "-"), "tags": "é", "vlan": "9"})
    assert [(one["tags"], one.get("vlan")) for one in found] == [(["é", "7", " x "], None), (["é"], 9)]


@pytest.mark.parametrize(
    ("tags", "words"),
    [
        ([{"target": "vda", "tag": "db"}, {"target": "vdb", "tag": "db"}], "the tag 'db' is on disk 'one', disk 'two'"),
        ([{"target": "vdz", "tag": "db"}], "no device has the target 'vdz'. The domain has the target vda, vdb"),
        ([{"target": "vda", "serial": "two", "tag": "db"}], "no device has the target 'vda' and serial 'two'"),
        ([{"mac": OTHER, "tag": "a"}], "add its host_address: 0000:3b:01.0"),
        ([{"mac": MAC, "tag": "a"}], "2 devices have the mac"),
        ([{"host_address": "3b:01.0", "tag": "a"}], "Add a NIC's mac, or a disk's serial"),
        ([{"host_address": "3b:01.0", "mac": mac, "tag": "a"} for mac in (MAC, OTHER)], "two entries name the device"),
        ([{"guest_address": "00:04.0", "tag": "a", "vlan": 1}], "is a disk. Remove vlan"),
        ([{"target": "vda", "mac": MAC, "tag": "a"}], "both a disk and a NIC"),
        ([{"mac": 41135085296, "tag": "a"}], "YAML reads some addresses as numbers"),
        ([{"target": "vda", "tag": False}], "Put it in quotes"),
        ([{"target": "vda", "tag": "a,b"}], "comma"),
        ([{"target": "vda"}], "it has no tag"),
        ([{"traget": "vda", "tag": "a"}], "Did you mean target?"),
        (["vda"], "tags[0]: the entry is 'vda'"),
    ],
)
def test_a_bad_tag_fails_the_filter(tags, words):
    xml = domain(
        disk("vda", "one", pci(4)), disk("vdb", "two"), nic(MAC, pci(5)), nic(MAC, pci(6)), function(1, pci(9))
    )
    assert words in refusal(xml, *tags)


@pytest.mark.parametrize(
    ("xml", "words"),
    [
        ("<!DOCTYPE domain [<!ENTITY a 'b'>]><domain>&a;</domain>", "has a DOCTYPE"),
        ("<domain>&a;</domain>", "undefined entity"),
        (domain(more=" " * 4 * 2**20), "limit of 4 MiB"),
        (domain(more="é" * 2 * 2**20), "limit of 4 MiB"),
        ("<domain>" + "<a>" * 100_000, "limit of 256 levels"),
        (domain("<disk/>" * 10_001), "limit of 10,000 devices"),
        ("<domain>\n<name></domain>", "line 2, column 9: not valid XML"),
        ("<domain>\ud800</domain>", "not valid XML"),
        ("", "not valid XML"),
        ("<network/>", "Give a <domain>"),
        (None, "Give it as text"),
        (domain(disk("vda", "a", "<address type='pci' slot='09'/>")), "slot='09' of an <address> is not a number"),
        (domain(disk("vda", "a", pci(0x20))), "not an address on the bus pci"),
        (domain(nic("nonsense")), "not a MAC address"),
        (domain(more=VERSION_1.replace('"1"', '"2"')), "tags of version '2', and this release reads 1. Upgrade"),
        (domain(more=VERSION_1.replace('name="db"', "")), "damaged tags"),
        (domain(more=VERSION_1.replace("%00", "%ff")), "not UTF-8"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_xml_is_refused(xml, words):
    assert words in refusal(xml)


def test_tags_of_version_1_are_read_from_the_xml():
    found = devices(domain(disk("vda", "one"), function(1, pci(9)), more=VERSION_1))
    assert [(one["tags"], one.get("vlan"), one.get("vf_trusted")) for one in found] == [
        (["db", "50%\0"], None, None),
        (["wan"], 7, True),
    ]


def test_xml_keeps_its_namespaces():
    root = core("files.xml_text").read_xml("it", "<a xmlns:n='urn:n' n:b='&lt;'><n:c>x<!-- -->y</n:c></a>")
    assert (root.attrib, root.findtext("{urn:n}c")) == ({"{urn:n}b": "<"}, "xy")
