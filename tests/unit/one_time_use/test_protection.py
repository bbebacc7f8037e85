"""A device that should be one-time-use, and that Placement does not list as such."""

import json
import shutil

import pytest

from tests.support.devices import SimulatedHost
from tests.support.modules import codes
from tests.support.scans import ADDRESS, OTHER, SECOND, device, tend

NAME = "compute1_0000:8A:00.0"
TAGGED = {"address": ADDRESS, "one_time_use": "true"}
ALL = {"vendor_id": "8086", "product_id": "0a54"}


@pytest.fixture
def host(tmp_path):
    made = SimulatedHost(tmp_path / "host", [ADDRESS, OTHER])
    write(made, "nova.conf")
    return made


def write(host, name, *entries):
    path = host.root / "etc" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("[pci]\n" + "".join(f"device_spec = {json.dumps(entry)}\n" for entry in entries))


def unburned(result):
    subjects = [one["subject"] for one in result["findings"] if one["code"] == "never-burned"]
    assert ("failed" in result) == bool(subjects)
    return subjects


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([TAGGED], [NAME]),
        ([ALL, TAGGED], [NAME]),
        ([{"address": ADDRESS, "one-time-use": "yes"}], [NAME]),
        ([TAGGED | {"physical_network": "a"}], [NAME]),
        ([{"address": OTHER, "one_time_use": "false"}, ALL | {"one_time_use": "true"}], [NAME]),
        ([ALL], []),
        ([TAGGED | {"address": "0000:01:00.0"}], []),
    ],
)
@pytest.mark.parametrize("place", ["variable", "nova.conf", "nova.conf.d/pci.conf"])
def test_an_entry_calls_a_present_device_one_time_use(host, entries, expected, place):
    stated = {"device_spec": entries} if place == "variable" else write(host, place, *entries) or {}
    assert unburned(tend(host, **stated)) == expected
    assert unburned(tend(host, device("in_use", 5), **stated)) == []


def test_the_record_outlasts_a_redeploy_and_the_listed_devices_are_still_cleaned(host):
    tend(host, device("free", 2), adopt=True)
    result = tend(host, device("burned", 5, SECOND, address=OTHER), clean=True)
    assert (unburned(result), host.erasures(), len(result["request"]["inventories"])) == ([NAME], [OTHER], 1)
    assert "by the host's record" in result["failed"]
    assert ("redeploy" in result["failed"], "older than 32" in result["failed"]) == (True, False)
    shutil.rmtree(host.root / "sys/bus/pci/devices" / ADDRESS)
    assert unburned(tend(host, device("free", 6, SECOND, address=OTHER))) == []


def test_an_empty_sys_does_not_make_a_recorded_device_absent(host):
    tend(host, device("free", 2), adopt=True)
    shutil.rmtree(host.root / "sys")
    assert unburned(tend(host)) == [NAME]


def test_an_old_nova_is_named_when_the_tag_is_in_place(host):
    write(host, "nova.conf", TAGGED)
    message = tend(host)["failed"]
    assert ("OpenStack 2025.2" in message, "redeploy" in message) == (True, False)


def test_what_could_not_be_read_is_said(host):
    assert tend(host)["findings"] == []
    (host.root / "etc/nova.conf").write_text("[pci\n")
    assert codes(tend(host, device("in_use", 5))["findings"]) == ["not-audited"]
    shutil.rmtree(host.records)
    (host.root / "etc/nova.conf").unlink()
    assert codes(tend(host)["findings"]) == ["not-audited"]
    assert tend(host, device("in_use", 5))["findings"] == []


@pytest.mark.parametrize(("last", "words"), [(device("free", 2), "was clean"), (device("in_use", 5), "not show it")])
def test_a_device_is_retired_once_and_on_purpose(host, last, words):
    tend(host, last, adopt=True)
    predicted = tend(host, retire=[NAME], check_mode=True)
    assert unburned(tend(host, retire=["compute1_0000:8B:00.0"])) == [NAME]
    done = tend(host, retire=[NAME])
    assert (predicted, done["changes"][0]["action"], unburned(done)) == (done, "retired", [])
    assert (codes(done["findings"]), words in done["findings"][0]["message"]) == (["device-retired"], True)
    for again in (tend(host, retire=[NAME]), tend(host)):
        assert (again["changed"], again["findings"]) == (False, [])
    assert codes(tend(host, device("free", 2))["findings"]) == ["unproven-device"]


def test_a_device_that_is_listed_tagged_or_held_is_not_retired(host):
    tend(host, device("burned", 5), hold=[NAME], keep_holds=True)
    assert codes(tend(host, device("burned", 5), retire=[NAME])["findings"]) == ["device-held", "no-effect"]
    assert codes(tend(host, retire=[NAME], device_spec=[TAGGED])["findings"]) == ["never-burned", "no-effect"]
    assert codes(tend(host, retire=[NAME])["findings"]) == ["device-held", "never-burned"]
    assert codes(tend(host, retire=[NAME], end_holds=[NAME])["findings"]) == ["device-retired"]


def test_a_name_that_is_not_the_hosts_alone_is_refused(host):
    for options in ({"shared": ["compute1"]}, {"host_of_all": "compute1"}):
        assert "left alone" in tend(host, device("burned", 5), clean=True, **options)["failed"]
    assert not host.records.exists()
