"""device_clean on a simulated device: the lock, the records, and what they allow."""

import fcntl
import json
import multiprocessing
import os
import signal
import socket
import time

import pytest

from tests.support import core, sysfs
from tests.support.devices import CLASS, SimulatedHost
from tests.support.modules import call_module, failure_of
from tests.support.scans import ADDRESS, FIRST, OTHER, SECOND, clean, device, verdict

# As the first release wrote it. Never edit it: a later format adds a sample of its own.
FORMAT_1 = """{"format": 1, "address": "0000:8a:00.0",
 "seen": {"uuid": "11111111-1111-4111-8111-111111111111", "generation": 5,
          "surveyed_at": "2026-01-01T00:05:00.000000+00:00", "held_as": null},
 "cleaning": {"uuid": "11111111-1111-4111-8111-111111111111", "generation": 5, "outcome": "cleaned",
              "driver": "vfio-pci", "driver_override": "vfio-pci", "details": {"profile": "disks", "serial": "S1"}},
 "in_pool": {"uuid": "11111111-1111-4111-8111-111111111111", "generation": 2, "reason": "adopted"}}"""


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(core("one_time_use.host.records"), "LOCK_WAIT", 0.1)
    made = SimulatedHost(tmp_path / "host", [ADDRESS, OTHER])
    made.content(ADDRESS).write_text("secret")
    return made


def test_a_burned_device_is_cleaned_once_and_recorded(host):
    first, second = clean(host, device("burned", 5)), clean(host, device("burned", 5))
    entry = {"provider": FIRST, "resource_class": CLASS, "reserved": 0, "generation": 5}
    assert (first["changed"], second["changed"], first["release"], second["release"]) == (True, False, [entry], [entry])
    assert (host.erasures(), host.content(ADDRESS).read_text()) == ([ADDRESS], "blank")
    (record,) = first["cleanings"]
    assert record.keys() >= {"format", "address", "serial", "generation", "method", "read_back", "wear", "ended_at"}
    assert json.loads((host.records / f"{ADDRESS}.history.jsonl").read_text()) == record


def test_check_mode_predicts_and_touches_nothing(host):
    predicted = clean(host, device("burned", 5), check_mode=True)
    assert (host.records.exists(), host.erasures(), predicted["release"]) == (False, [], [])
    assert predicted["changes"] == clean(host, device("burned", 5))["changes"]


@pytest.mark.parametrize(
    ("earlier", "now", "expected"),
    [
        ([], device("in_use", 5), []),
        ([], device("exposed", 5), ["burn"]),
        ([], device("burned", 5, held=True), ["device-held"]),
        ([], device("free", 5, held=True), ["burn", "device-held"]),
        ([], device("free", 5), ["burn", "unproven-device"]),
        ([device("burned", 5)], device("free", 6), []),
        ([device("burned", 5), device("free", 6)], device("free", 6, minute=30), []),
        # Exposed and then given back; recreated with its burn lost; released by hand; an old database restored
        ([device("burned", 5), device("free", 6)], device("free", 7), ["burn", "unproven-device"]),
        ([device("burned", 5), device("free", 6)], device("free", 6, SECOND, 9), ["burn", "unproven-device"]),
        ([device("in_use", 5)], device("free", 6), ["burn", "unproven-device"]),
        ([device("burned", 5), device("in_use", 8)], device("free", 6, minute=30), ["burn", "unproven-device"]),
        # A slow run
        ([device("burned", 9)], device("burned", 5), ["outdated-survey"]),
        ([device("burned", 5), device("free", 6)], device("burned", 5), ["outdated-survey"]),
        ([device("in_use", 3, SECOND, 20)], device("burned", 5), ["outdated-survey"]),
        ([device("in_use", 3, SECOND, 1)], device("burned", 5, surveyed_at=None), ["outdated-survey"]),
        ([device("burned", 9)], device("free", 6), []),
        ([device("burned", 5, minute=9, held=True)], device("burned", 5), ["device-held"]),
        # A recreated provider has lost its aggregates
        ([device("burned", 5, held=True)], device("free", 2, SECOND, 9), ["burn", "device-held"]),
        (
            [device("burned", 5, held=True), device("free", 2, SECOND, 9)],
            device("burned", 3, SECOND, 10),
            ["device-held"],
        ),
    ],
)
def test_what_is_not_erased(host, earlier, now, expected):
    for one in earlier:
        clean(host, one)
    erased = host.erasures()
    assert verdict(clean(host, now)) == expected
    assert (host.erasures(), clean(host, now)["changed"]) == (erased, False)


@pytest.mark.parametrize(
    ("earlier", "now"),
    [
        ([device("burned", 5), device("free", 6)], device("burned", 8)),
        ([device("burned", 5)], device("burned", 5, SECOND, 9)),
        ([device("burned", 5, held=True)], device("burned", 5, minute=9)),
        ([device("burned", 5, held=True), device("burned", 4, SECOND, 8, held=True)], device("burned", 5, SECOND, 9)),
    ],
)
def test_what_is_erased_again(host, earlier, now):
    for one in earlier:
        clean(host, one)
    host.content(ADDRESS).write_text("secret")
    ended = ["hold-ended"] if earlier[-1].get("held") else []
    assert (verdict(clean(host, now)), host.content(ADDRESS).read_text()) == (["release", *ended], "blank")


def test_only_a_device_that_was_never_seen_is_adopted(host):
    assert verdict(clean(host, device("free", 2), erase=False)) == ["unproven-device"]
    assert clean(host, device("free", 2), adopt=True)["changes"][0]["action"] == "adopted"
    assert verdict(clean(host, device("free", 2))) == []
    assert verdict(clean(host, device("free", 2, SECOND, 9), adopt=True)) == ["burn", "unproven-device"]


def test_nothing_is_erased_without_the_opt_in_or_a_profile(host):
    gpu = device("burned", 5, resource_class="PGPU")
    assert (verdict(clean(host, gpu)), verdict(clean(host, gpu | {"state": "free"}))) == (["no-profile"], [])
    assert not host.records.exists()
    assert (verdict(clean(host, device("burned", 5), erase=False)), host.erasures()) == (["erase-off"], [])


def test_a_record_that_keeps_a_device_out_for_good_is_named(host):
    clean(host, device("burned", 5))
    without_profile, restored = (
        clean(host, device("burned", 8), profiles=[]),
        clean(host, device("burned", 3, minute=9)),
    )
    assert verdict(without_profile) + verdict(restored) == ["no-profile", "outdated-survey"]
    for result in (without_profile, restored):
        assert f"move {host.records / ADDRESS}.json away" in result["findings"][0]["message"]


def test_a_failed_proof_keeps_the_device_out_and_does_not_stop_the_next(host):
    devices = device("burned", 5), device("burned", 5, SECOND, address=OTHER)
    result = clean(host, *devices, profiles=host.profiles(wipe="true"))
    assert [one["provider"] for one in result["release"]] == [SECOND]
    assert [one["outcome"] for one in result["cleanings"]] == ["failed", "cleaned"]
    assert "verify failed" in result["failed"]
    assert verdict(clean(host, device("free", 6))) == ["burn", "unproven-device"]


@pytest.mark.parametrize("check_mode", [False, True])
def test_a_device_that_is_assigned_or_missing_is_refused(host, check_mode):
    sysfs.add_domain(host.root, ADDRESS)
    result = clean(
        host, device("burned", 5), device("burned", 5, SECOND, address="0000:01:00.0"), check_mode=check_mode
    )
    assert (verdict(result), host.erasures()) == (["failed", "device-busy", "device-missing"], [])


def test_a_cleaned_device_that_someone_has_taken_since_is_not_released(host):
    clean(host, device("burned", 5))
    sysfs.add_domain(host.root, ADDRESS)
    assert verdict(clean(host, device("burned", 5))) == ["device-busy"]


def test_another_hosts_device_is_refused(host, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "compute2")
    monkeypatch.setattr(socket, "getfqdn", lambda: "compute2.example")
    options = host.options(host=None)
    message, _ = failure_of("device_clean", devices=[device("burned", 5)], **options)
    assert ("devices of compute1, and this host is compute2" in message, host.erasures()) == (True, [])
    assert call_module("device_clean", devices=[device("burned", 5, host="Compute2.example")], **options)["release"]
    monkeypatch.setattr(socket, "getfqdn", lambda: "localhost.localdomain")
    failure_of("device_clean", devices=[device("burned", 6, host="localhost.localdomain")], **options)


@pytest.mark.parametrize(
    "bad",
    [{"address": "../../x"}, {"uuid": "x"}, {"generation": None}, {"state": "dirty"}, {"hold": True}, {"host": None}],
)
def test_a_malformed_device_stops_everything(host, bad):
    devices = device("burned", 5, address=OTHER), device("burned", 5) | bad
    result = clean(host, *devices, ignore=["mistyped-field", "invalid-field"])
    assert ("nothing was written" in result["failed"], host.records.exists()) == (True, False)


def test_a_scan_that_passed_through_text_is_the_same(host):
    typed = device("Burned", 5, address="8A:00.0") | {"generation": "5", "held": "False"}
    assert clean(host, typed)["release"][0]["generation"] == 5


def test_format_1_opens(host):
    host.records.mkdir()
    (host.records / f"{ADDRESS}.json").write_text(FORMAT_1)
    assert (verdict(clean(host, device("burned", 5))), host.erasures()) == (["release"], [])
    assert clean(host, device("free", 6))["changes"][0]["action"] == "released"
    assert json.loads((host.records / f"{ADDRESS}.json").read_text())["cleaning"] == json.loads(FORMAT_1)["cleaning"]


@pytest.mark.parametrize(
    "text", ["", "[]", FORMAT_1[:90], FORMAT_1.replace('"format": 1', '"format": 2'), FORMAT_1.replace(" 5,", ' "5",')]
)
def test_a_record_that_cannot_be_read_proves_nothing_and_is_kept(host, text):
    host.records.mkdir()
    (host.records / f"{ADDRESS}.json").write_text(text)
    assert verdict(clean(host, device("burned", 5))) == ["failed", "bad-record"]
    assert verdict(clean(host, device("free", 6), adopt=True)) == ["burn", "failed", "bad-record"]
    assert (host.erasures(), (host.records / f"{ADDRESS}.json").read_text()) == ([], text)


@pytest.mark.parametrize("check_mode", [False, True])
def test_nothing_is_erased_if_it_could_not_be_recorded(host, check_mode):
    result = clean(host, device("burned", 5), records_dir=str(host.content(OTHER) / "x"), check_mode=check_mode)
    assert (verdict(result), host.erasures()) == (["failed", "bad-record"], [])


def test_a_killed_run_keeps_its_lock_until_its_command_ends_and_counts_for_nothing(host):
    slow = host.profiles(wipe='for i in $(seq 600); do [ -e "$1/go" ] && break; sleep 0.05; done')
    run = multiprocessing.get_context("fork").Process(
        target=clean, args=(host, device("burned", 5)), kwargs={"profiles": slow}
    )
    run.start()
    for _ in range(600):
        if host.erasures():
            break
        time.sleep(0.05)
    os.kill(run.pid, signal.SIGKILL)
    os.waitpid(run.pid, 0)
    try:
        assert verdict(clean(host, device("burned", 5))) == ["device-locked"]
        assert verdict(clean(host, device("free", 6))) == ["burn", "device-locked"]
    finally:
        (host.root / "go").touch()
    with open(host.records / f"{ADDRESS}.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    assert (verdict(clean(host, device("burned", 5))), host.erasures()) == (["release"], [ADDRESS] * 2)


def stand_in_procedure(monkeypatch, *outcomes):
    """Wear and drivers need a real controller, which the guest's tests have. Returns the calls."""
    procedure, calls = core("one_time_use.host.apply.procedure"), []

    def pretend(hardware, profile, **options):
        calls.append(options)
        return procedure.Report(outcomes[len(calls) - 1], "S1", None, None, None, [], [])

    monkeypatch.setattr(procedure, "clean", pretend)
    return calls


def test_a_worn_device_is_only_looked_at_again_until_it_is_fit(host, monkeypatch):
    calls = stand_in_procedure(monkeypatch, "unfit", "unfit", "cleaned")
    results = [clean(host, device("burned", 5)) for _ in range(3)]
    assert [(one["changed"], bool(one["release"])) for one in results] == [(True, False), (False, False), (True, True)]
    assert [call["fit_first"] for call in calls] == [False, True, True]


def test_the_binding_from_before_a_failed_cleaning_is_the_one_restored(host, monkeypatch):
    calls = stand_in_procedure(monkeypatch, "failed", "cleaned")
    clean(host, device("burned", 5))
    (host.root / "sys/bus/pci/devices" / ADDRESS / "driver").unlink()
    clean(host, device("burned", 5))
    assert [call["restore_to"].driver for call in calls] == ["vfio-pci"] * 2
