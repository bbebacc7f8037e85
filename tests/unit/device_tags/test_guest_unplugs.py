"""Nova changes a tag by unplugging the device. A document from before that must not name it."""

import json
import os
import re
import shutil
import time
from types import SimpleNamespace

import pytest

from tests.support import core
from tests.support.guest_tree import RULES, GuestTree, tagged_disk, tagged_nic

DATA, WAL = "7c1e52aa-90b3-4d6f-8a21-5f0c3b9e7d14", "563d9048-6cf5-48ca-83e7-0faf4371551c"
MAC, URL = "fa:16:3e:00:00:01", "http://127.0.0.1:9"
DEVICES = tagged_disk(DATA, "data"), tagged_disk(WAL, "wal", bus="scsi"), tagged_nic(MAC, "wan")
SHOWN = {"data": DATA[:20], "wal": WAL, "wan": MAC}
marks = core("device_tags.guest.marks")
HOUR = 3600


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


@pytest.fixture
def waits(monkeypatch):
    """Nova's cache lasts an hour, so that a slow machine changes nothing. Each wait is noted, and skipped."""
    noted = []
    monkeypatch.setattr(core("device_tags.guest.plan.doubts"), "_CACHED_SECONDS", HOUR)
    monkeypatch.setattr(
        core("device_tags.guest.apply.converge"), "time", SimpleNamespace(time=time.time, sleep=noted.append)
    )
    return noted


def replug(tree, tag, seconds_ago=0):
    touch(tree, marks.unplugged_mark(SHOWN[tag]), seconds_ago)


def touch(tree, name, seconds_ago=0):
    mark = tree.root / name.lstrip("/")
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    os.utime(mark, (time.time() - seconds_ago,) * 2)


def reboot(tree):
    shutil.rmtree(tree.root / "run/rackwright", ignore_errors=True)


def refresh(tree, *words):
    core("device_tags.guest.tool").main(["refresh", *words, "--root", str(tree.root)])
    facts = json.loads((tree.root / "etc/ansible/facts.d/device_roles.fact").read_text())
    return {*facts["disks"], *facts["nics"]}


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


@pytest.mark.parametrize("tag", SHOWN)
def test_a_power_cut_before_the_program_has_run_does_not_bring_a_name_back(tree, tag):
    named(tree, "config_drive")
    touch(tree, marks.lasting_mark(SHOWN[tag]))
    reboot(tree)
    assert refresh(tree, "--offline") == SHOWN.keys() - {tag}
    assert list(tree.root.glob("etc/rackwright/unplugged-*")) == []
    assert named(tree, "config_drive") == SHOWN.keys() - {tag}


def test_state_absent_forgets_every_doubt(tree):
    named(tree, "config_drive")
    touch(tree, marks.lasting_mark(WAL))
    tree.unplug("sda")
    tree.run(state="absent")
    assert list((tree.root / "etc/rackwright").iterdir()) == []


@pytest.mark.parametrize("source", ["config_drive", URL])
@pytest.mark.parametrize(("more", "is_watched"), [({}, False), ({"launch_index": 0}, True)])
def test_only_novas_documents_are_outdated_by_an_unplug(tree, source, more, is_watched):
    tree.disk("vdc", "db-01")
    tree.publish(tagged_disk("db-01", "db"), **more)
    named(tree, source)
    assert ("unplugged" in (tree.root / RULES).read_text()) == is_watched
    tree.unplug("vdc")
    refresh(tree)
    tree.disk("vdd", "db-01")
    assert refresh(tree) == (set() if is_watched and source == "config_drive" else {"db"})


def test_an_old_drive_does_not_undo_what_the_service_has_told(tree):
    touch(tree, "/sys/class/dmi/id/product_uuid")
    (tree.root / "sys/class/dmi/id/product_uuid").write_text(DATA)
    tree.publish(tagged_disk(DATA, "wal"), tagged_disk(WAL, "data", bus="scsi"), DEVICES[2])
    named(tree, URL)
    tree.publish(*DEVICES)
    assert [named(tree, "config_drive") for _ in range(2)] == [{"wan"}] * 2


def test_no_answer_that_may_be_from_novas_cache_names_a_replugged_device(tree, waits):
    named(tree, URL)
    replug(tree, "data")
    touch(tree, marks.PLUGGED)
    for answer in (DEVICES[1:], DEVICES, (tagged_disk(DATA, "logs"), *DEVICES[1:])):  # each of another worker
        tree.publish(*answer)
        assert refresh(tree) == {"wal", "wan"}
    replug(tree, "data", seconds_ago=HOUR + 1)  # the attach came long after the detach
    assert refresh(tree) == {"wal", "wan"}
    touch(tree, marks.PLUGGED, seconds_ago=HOUR + 1)
    assert (refresh(tree), waits) == ({"logs", "wal", "wan"}, [])


def test_a_run_that_no_timer_follows_waits_for_novas_cache_and_only_if_a_device_is_in_doubt(tree, waits):
    named(tree, URL)
    touch(tree, marks.PLUGGED)
    assert (named(tree, URL), waits) == (set(SHOWN), [])
    replug(tree, "wal")
    named(tree, URL)
    reboot(tree)
    touch(tree, "/proc/uptime")
    (tree.root / "proc/uptime").write_text(f"{HOUR / 2} 1.00\n")
    assert refresh(tree, "--offline") == {"data", "wan"}
    refresh(tree)
    assert [round(seconds / HOUR, 1) for seconds in waits] == [1, 0.5]


@pytest.mark.parametrize("mark", [marks.unplugged_mark(WAL), marks.lasting_mark(WAL)])
def test_the_rules_alone_stop_at_an_unplug(tree, mark):
    named(tree, "config_drive")
    assert mark in re.findall(r"run: '/bin/touch (.*)'", tree.udev("sda", action="remove"))
    touch(tree, mark)
    tree.udev()
    assert tree.links() == {"/dev/disk/by-role/data": "vdb"}
