"""The schema, and the findings that explain it."""

import json
import random

import pytest
from ansible.errors import AnsibleFilterError
from jsonschema import Draft7Validator

from tests.environment import ROOT
from tests.support import core, plugin
from tests.support.modules import codes, errors

PUBLISHED = json.loads((ROOT / "docs/device-metadata.schema.json").read_text())
SCHEMA = Draft7Validator(PUBLISHED)
MAC = "01:22:22:42:22:21"
check = plugin("filter.device_metadata_findings").device_metadata_findings
read_devices = core("device_tags.parse").read_devices


def nic(bus="pci", address=None, tag="wan", **more):
    return {"type": "nic", "bus": bus, "mac": MAC, "tags": [tag], **({"address": address} if address else {}), **more}


def disk(bus="pci", address=None, tag="db", serial="vol-1", **more):
    place = {"address": address} if address else {}
    return {"type": "disk", "bus": bus, "serial": serial, "tags": [tag], **place, **more}


# The schema is append-only: documents may be added here, and none may be changed or removed.
VALID_FOR_EVER = {
    "kvm": [
        nic("pci", "0000:00:02.0", "in"),
        nic("pci", "0000:00:03.0", "out"),
        disk("scsi", "1:0:2:0"),
        disk("pci", "0000:00:07.0", "cache", "vol-2"),
    ],
    "xen": [
        nic("xen", "0", "in"),
        nic("xen", "1", "out"),
        disk("ide", "0:0"),
        disk("xen", "0", path="/dev/xvda"),
        disk("ide", "0:1", "cache", "vol-2"),
        disk("xen", "1", "cache", "vol-2", path="/dev/xvdb"),
    ],
    "lxc": [
        nic("none", tag="in", devname="eth0"),
        nic("none", tag="out", devname="eth1"),
        disk("none", path="/dev/sda"),
        disk("none", None, "cache", "vol-2", path="/dev/sdb"),
    ],
    "nova": [
        disk("scsi", "none", serial=None),
        {"type": "nic", "bus": "pci", "address": "0000:00:05.0", "mac": MAC, "vlan": 0, "vf_trusted": True},
        {"type": "share", "bus": "none", "address": "none", "share_id": "s-1", "tag": "home"},
    ],
    "ours": [disk("usb", "0:1.a", "a", "a"), disk("sata", "0:5", "b", "b"), disk("ccw", "fe.0.000a", "c", "c")],
    "later": [{"type": "gpu", "bus": "cxl", "address": "anything", "tags": ["ml"], "memory": {"GiB": 80}}],
    "one tag on two types": [nic(tag="x"), disk(tag="x")],
}


def test_the_published_schema_is_the_source():
    Draft7Validator.check_schema(PUBLISHED)
    assert core("device_tags.schema").schema() == PUBLISHED, "Write schema() to the file, as JSON with an indent of 2."


@pytest.mark.parametrize("name", VALID_FOR_EVER)
def test_documents_that_stay_valid(name):
    document = {"uuid": "other keys are allowed", "devices": VALID_FOR_EVER[name]}
    SCHEMA.validate(document)
    assert errors(check(document)) == []
    assert len(read_devices(document, name)[0]) == len(document["devices"])


@pytest.mark.parametrize(
    ("device", "key", "words"),
    [
        ("disk", None, "Give a mapping"),
        ({"bus": "pci"}, "type", "type is missing"),
        ({"type": "disk", "Bus": "pci"}, "bus", "Is 'Bus' meant to be bus?"),
        ({"type": "nic", "bus": "pci"}, "mac", "mac is missing"),
        (nic(mac=f"{MAC}\n"), "mac", "like 52:54"),
        (nic(vlan="42"), "vlan", "without quotes"),
        (nic(vlan=4096), "vlan", "0 to 4095"),
        (nic(vf_trusted="true"), "vf_trusted", "true or false"),
        (disk("pci", "0000:00:07x0"), "address", "like 0000:00:1f.0"),
        (disk("pci", "0000:00:20.0"), "address", "bus pci"),
        (disk("ide", "10:1"), "address", "like 0:1"),
        (disk("scsi", "0:0:1"), "address", "like 0:0:2:0"),
        (disk("none", "0:1"), "address", "Leave it out"),
        (disk(serial=7), "serial", "as text"),
        (disk(tags="db"), "tags", "a list of tags"),
        (disk(tag="a/b"), "tags", "slash"),
        (disk(tag="x" * 61), "tags", "61 characters"),
    ],
)
def test_a_malformed_device_is_refused_and_explained(device, key, words):
    document = {"devices": [disk(tag="fine", serial="other"), device]}
    (found,) = errors(check(document))
    assert (found["subject"], found["key"]) == ("meta_data.json, devices[1]", key)
    assert words in found["message"]
    assert not SCHEMA.is_valid(document)
    assert [one.tags for one in read_devices(document, "it")[0]] == [("fine",)]


def test_the_reader_refuses_exactly_what_the_schema_does():
    chance = random.Random(5)
    samples = [device for devices in VALID_FOR_EVER.values() for device in devices]
    values = [value for device in samples for value in device.values()]
    values += ["", "0:1\n", "none\n", "\u0661", 1.0, 1.5, -1, float("inf"), True, [], [""], [1], ["a,b"], [["a"]], {}]
    verdicts = []
    for _ in range(1500):
        device = dict(chance.choice(samples))
        for field in chance.sample(core("device_tags.model").FIELDS, chance.randint(1, 2)):
            device[field] = chance.choice(values)
            if chance.random() < 0.2:
                del device[field]
        verdicts.append(SCHEMA.is_valid({"devices": [device]}))
        assert verdicts[-1] == (not errors(check([device]))), device
    assert 300 < sum(verdicts) < 1200


@pytest.mark.parametrize(
    "devices",
    [
        [nic(), nic(mac="52:54:00:00:00:02")],
        [disk("ide"), disk("xen", serial="vol-2")],
        [disk("ide", serial=None), disk("xen", serial=None)],
        [disk("scsi", "0:0:0:0"), disk("scsi", "0:0:0:1")],
        [disk("ide"), disk("xen"), disk("pci", serial="vol-2")],
    ],
)
def test_a_tag_is_repeated_unless_it_is_on_views_of_one_disk(devices):
    assert codes(errors(check(devices))) == ["repeated-tag"]


@pytest.mark.parametrize(
    ("devices", "doubts"),
    [
        ([disk(serial=None)], 1),
        ([disk(serial="x" * 20 + "a"), disk("scsi", tag="log", serial="x" * 20 + "b")], 2),
        ([disk("usb", serial="x" * 20 + "a"), disk("scsi", tag="log", serial="x" * 20 + "b")], 0),
        ([nic(), nic(tags=[])], 1),
        (VALID_FOR_EVER["lxc"], 0),
        (VALID_FOR_EVER["xen"][2:], 0),
    ],
)
def test_devices_that_a_guest_may_not_find(devices, doubts):
    assert codes(check(devices)) == ["unmatchable-device"] * doubts
    assert check(devices, ignore=["unmatchable-device"]) == []


def test_slips_get_a_suggestion():
    slips = [{"type": "disk", "bus": "SCSI", "tag": "db"}, disk("pci", "00:1F.0")]
    assert [found["suggestion"] for found in check(slips)] == ["0000:00:1f.0", "scsi", "tags"]
    assert [found["suggestion"] for found in check({"device": []})] == ["devices"]


def test_what_is_unknown_is_read_as_none():
    stated = [disk("scsi", "none", serial=None, tags=["a", "a"]), nic(mac="52:54:00:AA:00:01", tags=None)]
    assert [device.as_dict() for device in read_devices({"devices": stated}, "it")[0]] == [
        {"type": "disk", "bus": "scsi", "tags": ["a"]},
        {"type": "nic", "bus": "pci", "mac": "52:54:00:aa:00:01"},
    ]


def test_text_and_what_is_no_document():
    assert check("\ufeff" + json.dumps({"devices": [disk()]}, indent=1).replace("\n", "\r\n")) == []
    assert codes(check('{"devices": [], "devices": []}')) == ["duplicate-key"]
    for wrong in (None, 7, {"devices": {}}, {"devices": None}, [{}] * 10_001):
        assert codes(check(wrong)) == ["invalid-device"]
    with pytest.raises(AnsibleFilterError, match="line 1, column 14: not valid JSON"):
        check('{"devices": [')
