"""Nova changes a tag by unplugging the device. A document from before that must not name it."""

import json
import os
import re
import shutil
import time

import pytest

from tests.support import core
from tests.support.guest_tree import RULES, GuestTree, tagged_disk, tagged_nic

DATA, WAL = "7c1e52aa-90b3-4d6f-8a21-5f0c3b9e7d14", "563d9048-6cf5-48ca-83e7-0faf4371551c"
MAC, URL = "fa:16:3e:00:00:01", "http://127.0.0.1:9"
DEVICES = tagged_disk(DATA, "data"), tagged_disk(WAL, "wal", bus="scsi"), tagged_nic(MAC, "wan")
SHOWN = {"data": DATA[:20], "wal": WAL, "wan": MAC}
unplugged_mark = core("device_tags.guest.plan.rules").unplugged_mark


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Its file stands in for the drive and for the service."""
    made = GuestTree(tmp_path / "guest")
    made.disk("vdb", DATA[:20])
    made.disk("sda", WAL, "scsi")
    made.nic("eth0", MAC)
    made.publish(*DEVICES)
    monkeypatch.setattr(core("device_tags.guest.sources"), "_from_config_drive", lambda _: made.source.read_bytes())
    monkeypatch.setattr(core("device_tags.guest.web"), "download", lambda *_: made.source.read_bytes())
    return made


def named(tree, source):
    facts = tree.run(sources=[source])["ansible_facts"]["device_roles"]
    return {*facts["disks"], *facts["nics"]}


def replug(tree, tag, seconds_ago=0):
    mark = tree.root / unplugged_mark(SHOWN[tag]).lstrip("/")
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    os.utime(mark, (time.time() - seconds_ago,) * 2)


def reboot(tree):
    shutil.rmtree(tree.root / "run/rackwright", ignore_errors=True)


def refresh(tree, *words):
    core("device_tags.guest.tool").main(["refresh", *words, "--root", str(tree.root)])


@pytest.mark.parametrize("tag", SHOWN)
def test_a_config_drive_never_names_a_replugged_device_again(tree, tag):
    assert named(tree, "config_drive") == set(SHOWN)
    replug(tree, tag)
    assert named(tree, "config_drive") == SHOWN.keys() - {tag}
    reboot(tree)
    assert f'"{tag}"' not in (tree.root / RULES).read_text()  # they act before the program does
    assert named(tree, "config_drive") == SHOWN.keys() - {tag}
    tree.publish(*DEVICES, tagged_disk("new", "new"))  # as after a rebuild
    assert named(tree, "config_drive") == set(SHOWN)


def test_a_disk_that_is_missing_after_a_boot_is_doubted_but_not_one_that_is_only_late(tree):
    named(tree, "config_drive")
    tree.unplug("vdb")
    refresh(tree, "--offline")
    tree.disk("vdc", DATA[:20])
    assert "data" in named(tree, "config_drive")
    tree.unplug("vdc")
    refresh(tree)
    tree.disk("vdd", DATA[:20])
    assert "data" not in named(tree, "config_drive")


def test_an_answer_that_may_be_from_novas_cache_names_no_replugged_device(tree, monkeypatch):
    monkeypatch.setattr(core("device_tags.guest.plan.doubts"), "_CACHED_SECONDS", 3600)
    named(tree, URL)
    for tag in SHOWN:
        replug(tree, tag)
    assert named(tree, URL) == set()
    replug(tree, "wan", seconds_ago=3601)
    tree.publish(tagged_disk(DATA, "logs"), *DEVICES[1:])
    assert named(tree, URL) == {"logs", "wan"}
    reboot(tree)
    refresh(tree, "--offline")
    assert list(json.loads((tree.root / "etc/ansible/facts.d/device_roles.fact").read_text())["disks"]) == ["logs"]
    assert named(tree, URL) == {"logs", "wal", "wan"}


def test_the_rules_alone_stop_at_an_unplug(tree):
    named(tree, "config_drive")
    assert re.findall(r"run: '/bin/touch (.*)'", tree.udev("sda", action="remove")) == [unplugged_mark(WAL)]
    replug(tree, "wal")
    tree.udev()
    assert tree.links() == {"/dev/disk/by-role/data": "vdb"}
