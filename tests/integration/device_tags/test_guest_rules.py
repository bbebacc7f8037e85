"""The rules under real udevadm, the units under systemd-analyze, and the packed program, on a made-up guest."""

import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.environment import system
from tests.support import core
from tests.support.guest_tree import RULES, GuestTree, tagged_disk, tagged_nic
from tests.support.molecule import molecule

names = core("device_tags.guest.plan.names")
SERIAL = "7c1e52aa-90b3-4d6f-8a21-5f0c3b9e7d14"
MAC, OTHER_MAC = "52:54:00:aa:00:01", "52:54:00:aa:00:02"
PIECES = [*".-_ \t\n\r\0\"'\\%$*?[]|{}#:+=@;`<>&~aA1é\u202e\U0001f4be", "..", "%k", "%n", "$kernel", "$env{MAJOR}"]
PIECES += ["-part1", "-part", r"\x20", r"\x2d", "db", "_ansible_", "{{ x }}", '" RUN+="x', "e\u0301"]
FIXED = ["db", "db-part1", "db-part1-part1", r"db\x2dpart1", ".", "..", " ", "a b", "a_b", r"a\x20b", "DB", "db\n"]
FIXED += ["\0", "-" * 60, " " * 30, " " * 31, "\U0001f4be" * 60, "\U0001f4be" * 59 + "!", "x" * 60]


@pytest.fixture
def tree(tmp_path):
    return GuestTree(tmp_path / "guest")


def generated_tags(seed, number):
    chance, tags = random.Random(seed), dict.fromkeys(FIXED)
    while len(tags) < number:
        tags["".join(chance.choices(PIECES, k=chance.choice([1, 2, 2, 3, 5, 12, 40])))[:60]] = None
    return list(tags)


def complaints(output):
    """udevadm exits with 0 on a broken rule. With debugging, it also names each rule that does something."""
    lines = (line for line in output.splitlines() if "guest-device-roles" in line or "by-role" in line)
    return [line for line in lines if re.search(r"invalid|ignoring|failed|too long|truncated|replaced", line, re.I)]


def test_the_names_are_fixed():
    forms = names.link_name, names.udev_tag, names.nic_name
    assert [[form(tag) for form in forms] for tag in ("db", "my data", "db-part1")] == [
        ["db", "role-db", "role-db"],
        [r"my\x20data", "role_wilhwcvh553zi5alavnmpkeauuutjkth", "role-myd+wilhwc"],
        [r"db\x2dpart1", "role-db-part1", "role-db-part1"],
    ]


def test_no_two_tags_share_a_link_or_a_udev_tag():
    tags = generated_tags(1, 5000)
    links = [names.link_path(tag, number) for tag in tags for number in (None, "1", "11")]
    assert (len(set(links)), len(set(map(names.udev_tag, tags)))) == (len(links), len(tags))


def test_any_tag_stays_text_on_a_disk(tree):
    tags, links, devices = generated_tags(2, 240), {}, []
    for number in range(12):
        name, own = f"vd{chr(97 + number)}", tags[number::12]
        tree.disk(name, f"serial-{number}", partitions=1)
        devices.append(tagged_disk(f"serial-{number}", *own))
        links |= {names.link_path(tag, part): name + part for tag in own for part in ("", "1")}
    facts = tree.roles(*devices)
    assert complaints(tree.udev()) == []
    assert tree.links() == links
    assert {Path(link).parent for link in links} == {Path("/dev/disk/by-role")}
    assert sorted(role["tag"] for role in facts["disks"].values()) == sorted(tags)
    for number, device in enumerate(devices):
        name, own = f"vd{chr(97 + number)}", device["tags"]
        assert tree.record(name, "Q:") == {"device-role", *map(names.udev_tag, own)}
        assert tree.record(name, "E:DEVICE_ROLE=") == {names.link_name(own[0])}
        (listed,) = map(str.split, tree.record(name, "E:DEVICE_ROLES="))
        assert listed[:-1] == [names.link_name(tag) for tag in own[: len(listed) - 1]]
        assert listed[-1] == names.link_name(own[-1]) or listed[-1].startswith("+")


def test_any_tag_stays_text_on_a_nic(tree):
    tags = generated_tags(3, 120)
    tree.nic("eth0", MAC)
    tree.roles(tagged_nic(MAC, *tags))
    output = tree.udev()
    assert complaints(output) == []
    commands = [line.split() for line in re.findall(r"^run: '/bin/sh -fc '(/usr/sbin/ip .*)''$", output, re.MULTILINE)]
    assert {" ".join(words[1:-1]) for words in commands} == {"link property add dev $INTERFACE altname"}
    given = {words[-1] for words in commands if re.fullmatch(r"role-[\w+-]{1,10}", words[-1], re.ASCII)}
    assert len(given) == len(tags)
    assert tree.record("eth0", "Q:") == {"device-role", *map(names.udev_tag, tags)}


def test_a_broken_rule_would_be_noticed(tree):
    tree.disk("vda", "a")
    (tree.root / RULES).write_text('SYMLINK+="disk/by-role/"x"\n')
    assert complaints(tree.udev())


def test_a_rule_takes_no_device_that_comes_later_and_looks_the_same(tree):
    tree.disk("vda", SERIAL[:20])
    tree.disk("sda", "whole", "scsi")
    tree.nic("eth0", MAC, own_mac=OTHER_MAC)
    tree.roles(
        *(tagged_disk(SERIAL, "db"), tagged_disk("whole", "logs", bus="scsi")),
        tagged_nic(MAC, "wan"),
        tagged_nic(OTHER_MAC, "lan"),
    )
    tree.disk("vdb", SERIAL[:20])
    tree.disk("sdb", "whole", "scsi")
    tree.disk("vdc", "another", place="pci-vda")
    tree.nic("bond0", MAC, virtual=True)
    tree.nic("eth1", MAC)
    tree.udev()
    assert tree.links() == {"/dev/disk/by-role/db": "vda", "/dev/disk/by-role/logs": "sda"}
    marked = {name: tree.record(name, "E:DEVICE_ROLE=") for name in ("vdb", "sdb", "vdc", "bond0", "eth0", "eth1")}
    assert {name: roles for name, roles in marked.items() if roles} == {"eth0": {"lan"}, "eth1": {"wan"}}


def test_a_disk_that_comes_back_needs_no_source(tree):
    tree.disk("sda", SERIAL, "scsi", place="pci-scsi-1")
    tree.roles(tagged_disk(SERIAL, "db", bus="scsi"))
    tree.unplug("sda")
    assert [one["tag"] for one in tree.run()["ansible_facts"]["device_roles"]["unresolved"]] == ["db"]
    tree.disk("sdb", SERIAL, "scsi", place="pci-scsi-1")
    tree.udev()
    assert tree.links() == {"/dev/disk/by-role/db": "sdb"}


def test_systemd_accepts_the_units_among_its_own(tree):
    system.require(*system.UNITS)
    tree.run(state="installed")
    shutil.copytree("/lib/systemd/system", tree.root / "lib/systemd/system", symlinks=True)
    (tree.root / "usr/lib").symlink_to("../lib")
    units = sorted(path.name for path in tree.root.glob("etc/systemd/system/guest-device-roles*"))
    command = ["systemd-analyze", "verify", "--man=no", f"--root={tree.root}", *units]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tree.root / "none")
    assert (len(units), done.returncode, done.stdout + done.stderr) == (3, 0, "")


@pytest.mark.host_code
def test_the_packed_program_on_a_hosts_python(tree):
    tree.disk("vdb", SERIAL[:20])
    tree.nic("eth0", MAC)
    tree.publish(tagged_disk(SERIAL, "db"), tagged_nic(MAC, "wan"))
    untouched = tree.files()
    tree.run(state="installed", python=system.host_python())

    def program(*words):
        command = [tree.root / "usr/local/sbin/guest-device-roles", *words, "--root", tree.root]
        return subprocess.run(command, capture_output=True, text=True)

    assert program("install", "--source", tree.source).stderr == ""
    refused = program("apply", "--source", "http://127.0.0.1:1")
    assert (refused.returncode, "cannot be reached (Connection refused)" in refused.stderr) == (1, True)
    assert f"would create /{RULES}" in program("refresh", "--check").stderr
    applied = program("apply", "--source", tree.source, "--json", "--require", "db")
    module = tree.run(python=system.host_python())
    assert (json.loads(applied.stdout), module["changed"]) == (module["ansible_facts"]["device_roles"], False)
    assert (program("remove").returncode, tree.files()) == (0, untouched)


@pytest.mark.host_code
def test_the_role_and_the_playbook(tree, tmp_path):
    tree.disk("vdb", SERIAL[:20], partitions=1)
    tree.nic("eth0", MAC)
    tree.publish(
        tagged_disk(SERIAL, "db", "{{ 6 * 7 }}", "_ansible_x\0"), tagged_nic(MAC, "wan"), tagged_disk("gone", "old")
    )
    molecule("guest_device_roles", None, tmp_path / "molecule", GUEST_ROOT=tree.root)
    tree.udev("vdb", "vdb1")
    assert tree.links()["/dev/disk/by-role/db-part1"] == "vdb1"
