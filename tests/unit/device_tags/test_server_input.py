"""What server_devices refuses before it logs in, and the record that it keeps of a detached device."""

import json

import pytest

from tests.support import core
from tests.support.modules import Failure, codes, failure_of

IMAGE = {"flavor": "f", "image": "i"}
VERSION_1 = {
    "format": 1,
    "kind": "port",
    "id": "p1",
    "tag": "wan",
    "delete_on_termination": False,
    "returns": True,
    "port": {"id": "p1", "network_id": "n1", "project_id": "t1", "mac_address": "fa:16:3e:00:00:01", "fixed_ips": []},
    "floating_ips": {"f1": "10.0.0.5"},
}


@pytest.mark.parametrize(
    ("entry", "code", "words"),
    [
        ({"volumes": [{"volume": "a", "tag": "x"}, {"volume": "b", "tag": "x"}]}, "repeated-tag", "2 volumes"),
        ({"ports": [{"port": "a", "tag": 1}, {"network": "n", "tag": "1"}]}, "repeated-tag", "2 ports"),
        ({"volumes": [{"volume": "a", "tag": ""}]}, "invalid-tag", "volume a: the tag '' has 0"),
        ({"volumes": [{"volume": "a", "tag": "a/b"}]}, "invalid-tag", "slash"),
        ({"volumes": [{"volume": "a", "tag": ["x", "y"]}]}, "invalid-field", "tag is a list"),
        ({"volumes": [{"volume": "a", "tag": False}]}, "invalid-field", "Put it in quotes"),
        ({"ports": [{"port": "a", "tag": 1.10}]}, "invalid-field", "Put it in quotes"),
        ({"volumes": [{"volume": "a", "tags": "x"}]}, "invalid-field", "Did you mean tag?"),
        ({"volumes": [{"volume": "a", "state": "gone"}]}, "invalid-field", "present, absent"),
        ({"volumes": [{"volume": "a", "tag": None}]}, "invalid-field", "tag is empty"),
        ({"volumes": [{"tag": "x"}]}, "invalid-field", "volumes, entry 1: volume is missing"),
        ({"volumes": ["a"]}, "invalid-field", "not a list of mappings"),
        ({"volumes": {"a": "x"}}, "invalid-field", "not a list of mappings"),
        ({"ports": [{"port": "a", "network": "n"}]}, "invalid-field", "Keep one"),
        ({"ports": [{"port": "a"}] * 257}, "invalid-field", "limit of 256"),
        ({"name": " "}, "invalid-field", "entry 1: name is missing"),
        ({5: "x"}, "invalid-field", "'5' is not a field"),
        ({"boot": True}, "invalid-field", "boot is 'true'"),
        ({"boot": {"image": "i"}}, "invalid-field", "boot: flavor is missing"),
        ({"boot": {"flavor": "f"}}, "invalid-field", "0 disks"),
        ({"boot": IMAGE, "volumes": [{"volume": "a", "root": True}]}, "invalid-field", "2 disks"),
        ({"boot": IMAGE | {"user_data": "x" * 49150}}, "invalid-field", "limit of 49149 bytes"),
        ({"boot": IMAGE | {"metadata": {"a": []}}}, "invalid-field", "mapping of texts"),
    ],
)
def test_a_bad_entry_gets_one_error(entry, code, words):
    message, result = failure_of("server_devices", servers=[{"name": "s"} | entry], ignore=[code])
    assert (codes(result["findings"]), words in message) == ([code], True), message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Neither servers nor src"),
        ({"servers": ["db"]}, "entry 1 is not a mapping"),
        ({"servers": [{"name": "s"}] * 10_001}, "limit of 10,000"),
        ({"servers": [], "wait_timeout": 0}, "wait_timeout is 0"),
    ],
)
def test_a_bad_option_is_named(options, words):
    assert words in failure_of("server_devices", **options)[0]


def pending(tmp_path, text):
    (tmp_path / "s1").mkdir()
    (tmp_path / "s1/p1.json").write_text(text)
    return core("device_tags.cloud.journal").Journal(str(tmp_path)).pending("s1")


@pytest.mark.parametrize("more", [{}, {"format": 2, "last_action": "req-1"}])
def test_a_record_of_each_version_is_read_and_written_as_the_newest(tmp_path, more):
    (saved,) = pending(tmp_path, json.dumps(VERSION_1 | more))
    assert (saved.attachment.tag, saved.returns, saved.floating_ips) == ("wan", True, {"f1": "10.0.0.5"})
    core("device_tags.cloud.journal").Journal(str(tmp_path)).save("s1", saved)
    assert json.loads((tmp_path / "s1/p1.json").read_text()) == VERSION_1 | {"format": 2, "last_action": None} | more


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (json.dumps(VERSION_1 | {"format": 3}), "has format 3"),
        (json.dumps(VERSION_1 | {"port": {}}), "damaged"),
        (json.dumps(VERSION_1 | {"id": "../p1"}), "damaged"),
        ("[]", "damaged"),
        ('{"format": 1', "damaged"),
    ],
)
def test_a_newer_or_damaged_record_is_refused(tmp_path, text, words):
    with pytest.raises(Failure, match=words):
        pending(tmp_path, text)


def test_a_folder_that_cannot_hold_records_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Failure, match="backup_dir"):
        core("device_tags.cloud.journal").Journal(str(tmp_path / "file/below")).check_writable()
