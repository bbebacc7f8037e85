"""Which device gets a role, on a made-up /sys."""

import json
from pathlib import Path

import pytest

from tests.support import core
from tests.support.guest_tree import RULES, GuestTree, tagged_disk, tagged_nic
from tests.support.modules import codes, failure_of

SERIAL = "7c1e52aa-90b3-4d6f-8a21-5f0c3b9e7d14"
TWIN, CUT = SERIAL[:-1] + "5", SERIAL[:20]
MAC, OTHER_MAC = "52:54:00:aa:00:01", "52:54:00:aa:00:02"
STATE = "etc/rackwright/guest-device-roles.json"


@pytest.fixture
def tree(tmp_path):
    return GuestTree(tmp_path / "guest")


def found(facts):
    disks = {role["tag"]: role["device"].removeprefix("/dev/") for role in facts["disks"].values()}
    return disks | {role["tag"]: role["interface"] for role in facts["nics"].values()}


def reasons(facts):
    return {one["tag"]: one["reason"] for one in facts["unresolved"]}


@pytest.mark.parametrize(
    ("name", "shown", "kind", "serial", "bus"),
    [
        ("vdb", CUT, "virtio", SERIAL, "pci"),
        ("sdb", SERIAL, "scsi", SERIAL, "scsi"),
        ("sdb", CUT, "ata", SERIAL, "none"),
        ("sdb", SERIAL, "usb", SERIAL, "usb"),
        ("sdb", SERIAL, "scsi", f"{SERIAL}-and-more", "scsi"),
        ("sdb", "my_disk", "ata", "my disk", "ide"),
        ("vdb", "short", "virtio", "short", "ccw"),
    ],
)
def test_a_serial_is_found_whole_or_cut(tree, name, shown, kind, serial, bus):
    tree.disk("vda", "another")
    tree.disk(name, shown, kind, partitions=2)
    assert tree.roles(tagged_disk(serial, "db", bus=bus))["disks"] == {
        "db": {
            "tag": "db",
            "udev_tag": "role-db",
            "path": "/dev/disk/by-role/db",
            "partitions": ["/dev/disk/by-role/db-part1", "/dev/disk/by-role/db-part2"],
            "device": f"/dev/{name}",
            "serial": serial,
        }
    }


@pytest.mark.parametrize(
    ("disks", "devices", "words"),
    [
        ([("sdb", "6002248f", "scsi")], [tagged_disk(SERIAL, "logs", bus="scsi", address="0:0:0:2")], "no disk shows"),
        (
            [("vdb", "x", "virtio", "pci-0000:00:07.0")],
            [tagged_disk(None, "logs", address="0000:00:07.0")],
            "no serial",
        ),
        ([("vdb", CUT), ("vdc", CUT)], [tagged_disk(SERIAL, "logs")], "vdb, vdc all show"),
        ([("vdb", CUT), ("sda", SERIAL, "scsi")], [tagged_disk(SERIAL, "logs")], "sda, vdb all show"),
        ([("vdb", CUT)], [tagged_disk(SERIAL, "logs"), tagged_disk(TWIN)], "several serials"),
        ([("vdb", CUT)], [tagged_disk(CUT, "logs"), tagged_disk(TWIN)], "several serials"),
        ([("vdb", CUT)], [tagged_disk(SERIAL, "logs"), tagged_disk(SERIAL, "db")], "several disks the serial"),
        ([("vdb", CUT)], [tagged_disk(SERIAL, "logs", bus="scsi")], "no disk shows"),
        ([("vdb", SERIAL[:19])], [tagged_disk(SERIAL, "logs")], "no disk shows"),
        ([("sdb", TWIN, "scsi")], [tagged_disk(SERIAL, "logs", bus="scsi")], "no disk shows"),
        ([("vdb", "a*")], [tagged_disk("a*", "logs")], "rule cannot match"),
        ([("vdb", "a"), ("vdc", "b")], [tagged_disk("a", "logs"), tagged_disk("b", "logs")], "more than one disk"),
    ],
)
def test_what_is_not_sure_is_unresolved_and_has_no_rule(tree, disks, devices, words):
    for disk in disks:
        tree.disk(*disk)
    facts = tree.roles(*devices)
    assert (found(facts), words in reasons(facts)["logs"]) == ({}, True), facts
    assert "by-role" not in (tree.root / RULES).read_text()


def test_the_cut_identifier_of_a_scsi_disk_does_not_count(tree):
    tree.disk("sdb", TWIN, "scsi", ID_SERIAL_SHORT=CUT)
    assert found(tree.roles(tagged_disk(SERIAL, "db", bus="scsi"))) == {}


def test_serials_with_one_start_are_told_apart_by_bus_or_by_their_rest(tree):
    tree.disk("vda", CUT)
    tree.disk("sda", CUT, "ata")
    tree.disk("sdb", TWIN, "scsi")
    devices = tagged_disk(SERIAL, "a"), tagged_disk(f"{CUT}x", "b", bus="sata"), tagged_disk(TWIN, "c", bus="none")
    assert found(tree.roles(*devices)) == {"a": "vda", "b": "sda", "c": "sdb"}


def test_two_views_of_one_disk_and_one_tag_on_both_types_are_fine(tree):
    tree.disk("sda", "vol-1", "ata")
    tree.nic("eth0", MAC)
    views = tagged_disk("vol-1", "db", bus="ide"), tagged_disk("vol-1", "db", bus="xen")
    facts = tree.roles(*views, tagged_nic(MAC.upper(), "db"), {"type": "share", "bus": "none", "tag": "x"})
    assert (list(facts["disks"]), list(facts["nics"]), facts["unresolved"]) == (["db"], ["db"], [])


@pytest.mark.parametrize(
    ("serial", "twin", "other"),
    [(SERIAL, ("vdc", CUT), TWIN), (SERIAL, ("sda", SERIAL, "scsi"), SERIAL), ("data", ("vdc", "data"), "data")],
)
def test_a_frozen_document_cannot_tell_which_twin_stayed(tree, serial, twin, other):
    tree.publish(tagged_disk(serial, "db"))
    entry = tree.root / "sys/firmware/qemu_fw_cfg/by_name" / core("device_tags.model").FW_CFG_NAME
    entry.mkdir(parents=True)
    (entry / "raw").write_bytes(tree.source.read_bytes())
    tree.disk("vdb", serial[:20])
    tree.disk(*twin)
    tree.run(sources=["fw_cfg"])
    tree.unplug("vdb")
    for _ in range(2):
        assert "disks have changed" in reasons(tree.run(sources=["fw_cfg"])["ansible_facts"]["device_roles"])["db"]
    assert found(tree.roles(tagged_disk(other, "logs"))) == {"logs": twin[0]}


def test_only_hardware_counts_as_a_nic_and_by_its_own_address(tree):
    for name in ("bond0", "bond0.5", "br0"):
        tree.nic(name, MAC, virtual=True)
    tree.nic("eth0", MAC, own_mac=OTHER_MAC)
    tree.nic("eth1", MAC, own_mac=MAC)
    assert found(tree.roles(tagged_nic(MAC, "wan"), tagged_nic(OTHER_MAC, "lan"))) == {"wan": "eth1", "lan": "eth0"}


def test_a_shared_address_names_no_nic(tree):
    tree.nic("eth0", MAC)
    assert sorted(reasons(tree.roles(tagged_nic(MAC, "wan"), tagged_nic(MAC, "lan")))) == ["lan", "wan"]
    tree.nic("eth1", MAC)
    assert "eth0, eth1 all came with" in reasons(tree.roles(tagged_nic(MAC, "wan")))["wan"]
    assert MAC not in (tree.root / RULES).read_text()


def link(name, index, *other_names, in_use=False):
    return core("device_tags.guest.inventory").Nic(Path(name), {}, index, f"mac{index}", in_use, other_names)


def naming(mode, *tagged):
    roles = [core("device_tags.guest.plan.matching").NicRole(tags, nic.mac, nic) for nic, tags in tagged if tags]
    return core("device_tags.guest.plan.nic_names").plan_names(roles, [nic for nic, _ in tagged], mode)


def test_two_nics_can_swap_their_names():
    plan = naming("rename", (link("role-a", "1"), ("b",)), (link("role-b", "2"), ("a",)))
    assert [step[2::2] for step in plan.steps] == [
        ["role-a", "eth0"],
        ["role-b", "eth1"],
        ["eth0", "role-b"],
        ["eth1", "role-a"],
    ]


def test_a_name_that_a_busy_nic_holds_has_to_wait():
    plan = naming("rename", (link("role-a", "1", in_use=True), ()), (link("eth1", "2"), ("a",)))
    assert (plan.steps, [found.code.label for found in plan.findings]) == ([], ["name-pending"] * 2)


def test_tags_whose_short_names_clash_get_none():
    nic_name, seen = core("device_tags.guest.plan.names").nic_name, {}
    tags = (f"long network {number}" for number in range(200_000))
    second = next(tag for tag in tags if seen.setdefault(nic_name(tag), tag) != tag)
    plan = naming("alternative", (link("eth0", "1"), (seen[nic_name(second)],)), (link("eth1", "2"), (second,)))
    assert (plan.steps, len(plan.findings)) == ([], 2)


def test_check_mode_predicts_a_second_run_is_quiet_and_absent_undoes_it(tree):
    tree.disk("vdb", CUT)
    tree.nic("eth0", MAC)
    tree.publish(tagged_disk(SERIAL, "db"), tagged_nic(MAC, "wan"), tagged_disk("gone", "old"))
    untouched = tree.files()
    for state in ("present", "absent"):
        before, predicted = tree.files(), tree.run(state=state, check_mode=True)
        assert (tree.files(), predicted["changed"]) == (before, True)
        assert tree.run(state=state) == predicted
        assert tree.run(state=state)["changes"] == []
    assert tree.files() == untouched


def test_a_required_role_fails_the_task_after_the_others_are_named(tree):
    tree.disk("vdb", CUT)
    tree.publish(tagged_disk(SERIAL, "database"), tagged_disk("gone", "logs"))
    message, result = failure_of("guest_device_roles", **tree.options(required=["database", "logs"]))
    assert message.startswith("The required role 'logs' is unresolved: no disk shows")
    assert (result["changed"], codes(result["findings"])) == (True, ["unresolved-device"])
    assert "Did you mean database?" in failure_of("guest_device_roles", **tree.options(required=["databse"]))[0]
    assert tree.run(required=["database"], ignore=["unresolved-device"])["findings"] == []


VERSION_1 = """{"version": 1, "settings": {"sources": ["/nowhere"], "nic_names": "none", "timeout": 10},
"document": {"source": "/nowhere", "machine": "", "devices": [
  {"type": "disk", "bus": "pci", "serial": "a", "tags": ["db"]},
  {"type": "disk", "bus": "pci", "serial": "b", "tags": ["away"]}]},
"sightings": [{"kind": "virtio", "serial_key": "ID_SERIAL", "serial": "b", "place_key": "ID_PATH", "place": "pci-7"}],
"shared_serials": []}"""


def store(tree, text):
    (tree.root / STATE).parent.mkdir()
    (tree.root / STATE).write_text(text)


def test_version_1_of_the_stored_file_is_read(tree, capsys):
    tree.disk("vdb", "a")
    store(tree, VERSION_1)
    assert core("device_tags.guest.tool").main(["refresh", "--offline", "--json", "--root", str(tree.root)]) == 0
    assert found(json.loads(capsys.readouterr().out)) == {"db": "vdb"}
    assert "by-role/away" in (tree.root / RULES).read_text()


VERSION_2 = VERSION_1.replace('"version": 1', '"version": 2').replace('"shared_serials": []', '"doubted": ["a"]')
VERSION_2 = VERSION_2.replace('"machine": ""', '"machine": "", "from_nova": false')


@pytest.mark.parametrize("text", [VERSION_1.replace('"shared_serials": []', '"shared_serials": ["a"]'), VERSION_2])
def test_the_doubts_of_each_version_are_read_and_written_as_the_newest(tree, text):
    tree.disk("vdb", "a")
    store(tree, text)
    assert core("device_tags.guest.tool").main(["refresh", "--offline", "--root", str(tree.root)]) == 0
    assert "by-role/db" not in (tree.root / RULES).read_text()
    assert json.loads((tree.root / STATE).read_text()) == json.loads(VERSION_2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"version": 3}', "has version 3, and this release reads 2"),
        *((text, "is damaged") for text in ("", "[]", VERSION_1.replace('"pci-7"', "7"), VERSION_1.replace("db", "/"))),
    ],
)
def test_a_newer_or_damaged_stored_file_is_refused(tree, text, words):
    store(tree, text)
    tree.publish()
    before = tree.files()
    for state in ("present", "installed", "absent"):
        assert words in failure_of("guest_device_roles", **tree.options(state=state))[0]
    assert tree.files() == before


def test_a_link_in_an_image_does_not_lead_the_writes_out_of_it(tree, tmp_path):
    (tmp_path / "outside").mkdir()
    (tree.root / "etc/systemd").symlink_to(tmp_path / "outside")
    assert "leads out of" in failure_of("guest_device_roles", **tree.options(state="installed"))[0]
    assert list((tmp_path / "outside").iterdir()) == []
