"""Holds that the host remembers, and how a hold ends."""

import pytest

from tests.support.devices import SimulatedHost
from tests.support.modules import codes
from tests.support.scans import ADDRESS, FIRST, SECOND, clean, device, tend, verdict

NAME = "compute1_0000:8A:00.0"
# Never edit it: a later format adds a sample of its own.
FORMAT_1 = f'{{"format": 1, "provider": "{NAME}", "uuid": "{FIRST}", "since": "2026-01-01T00:05:00.000000+00:00"}}'


@pytest.fixture
def host(tmp_path):
    return SimulatedHost(tmp_path / "host", [ADDRESS])


@pytest.mark.parametrize("state", ["burned", "free", "in_use", "exposed"])
@pytest.mark.parametrize("first", [{}, {"profiles": []}, {"erase": False}], ids=str)
def test_no_later_run_erases_a_device_whose_hold_is_kept(host, state, first):
    held = device(state, 5, held=True)
    assert [clean(host, held, keep_holds=True, **first)["changed"] for _ in range(2)] == [True, False]
    for later in (device("burned", 7), device("burned", 2, SECOND, 9)):
        result = clean(host, later, adopt=True, end_holds=["compute1_0000:8B:00.0"])
        assert (verdict(result), "until end_holds" in result["findings"][0]["message"]) == (["device-held"], True)
    assert verdict(clean(host, device("free", 3, SECOND, 10))) == ["burn", "device-held"]
    (host.records / f"{ADDRESS}.json").unlink()
    assert (verdict(clean(host, device("burned", 4, SECOND, 11))), host.erasures()) == (["device-held"], [])


@pytest.mark.parametrize("ending", [[NAME], [NAME.lower()], [FIRST], ["compute1_*"], f"other, {NAME}\n"])
def test_a_kept_hold_ends_when_it_is_named_and_that_is_reported_once(host, ending):
    clean(host, device("burned", 5, held=True), keep_holds=True)
    later, options = device("burned", 5, minute=6), {"keep_holds": True, "end_holds": ending}
    predicted = clean(host, later, check_mode=True, **options)
    assert verdict(clean(host, later)) == ["device-held"]
    done = clean(host, later, **options)
    assert (predicted["changes"], predicted["findings"]) == (done["changes"], done["findings"])
    assert (verdict(done), host.erasures()) == (["release", "hold-ended"], [ADDRESS])
    assert verdict(clean(host, later, **options)) == ["release"]


@pytest.mark.parametrize("later", [device("burned", 5, minute=6, held=True), device("burned", 5, minute=4)])
def test_neither_a_run_that_also_holds_it_nor_one_that_began_before_the_hold_ends_it(host, later):
    clean(host, device("burned", 5, held=True), keep_holds=True)
    assert verdict(clean(host, later, end_holds=[NAME])) == ["device-held"]
    assert (verdict(clean(host, device("burned", 5, minute=9))), host.erasures()) == (["device-held"], [])


def test_a_hold_from_before_the_option_was_set_is_kept_too(host):
    clean(host, device("burned", 5, held=True))
    assert verdict(clean(host, device("burned", 5, minute=6), keep_holds=True)) == ["device-held"]
    assert verdict(clean(host, device("burned", 5, minute=7))) == ["device-held"]


def test_the_hold_of_a_provider_that_was_made_again_ends_by_name(host):
    clean(host, device("burned", 5, held=True))
    assert verdict(clean(host, device("burned", 2, SECOND, 8))) == ["device-held"]
    assert verdict(clean(host, device("burned", 2, SECOND, 9), end_holds=[NAME])) == ["release", "hold-ended"]


@pytest.mark.parametrize("text", [FORMAT_1, "", "[]", FORMAT_1.replace('"format": 1', '"format": 9')])
def test_a_stored_hold_holds_even_if_it_is_damaged(host, text):
    host.records.mkdir()
    (host.records / f"{ADDRESS}.hold").write_text(text)
    assert (verdict(clean(host, device("burned", 7))), host.erasures()) == (["device-held"], [])
    assert verdict(clean(host, device("burned", 7, minute=8), end_holds=[NAME])) == ["release", "hold-ended"]


def test_a_host_applies_its_own_holds_and_waits_for_a_scan_of_its_own_aggregates(host):
    burned = device("burned", 5)
    assert (codes(tend(host, burned, clean=True, hold=[NAME])["findings"]), host.erasures()) == (["device-held"], [])
    burned = device("burned", 5, minute=6)
    asking = tend(host, burned, clean=True, hold_aggregates=[SECOND])
    assert (asking["request"]["hold_aggregates"], asking["changed"], host.erasures()) == ([SECOND], False, [])
    mistyped = tend(host, burned, clean=True, hold=["compute1_0000:8A:00.1"])
    assert ("holds nothing" in mistyped["failed"], mistyped["request"], host.erasures()) == (True, {}, [])
    assert tend(host, burned, clean=True, hold_aggregates=[SECOND], aggregates=[SECOND])["cleanings"]


def test_a_host_with_aggregates_of_its_own_burns_a_doubtful_device_before_the_next_scan(host):
    result = tend(host, device("free", 2), hold_aggregates=[SECOND])
    assert [one["reserved"] for one in result["request"]["inventories"]] == ["total"]
    assert codes(result["findings"]) == ["unproven-device"]
    adopting = tend(host, device("free", 2), hold_aggregates=[SECOND], adopt=True)
    assert (adopting["request"]["inventories"], adopting["changed"], host.records.exists()) == ([], False, False)
