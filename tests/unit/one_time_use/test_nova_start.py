"""A start that nova-compute refuses: foreseen, read from its log, and undone. The real one is in integration/node."""

import base64
import json
import os
import time
import zlib

import pytest

from tests.support import core
from tests.support.modules import call_module, codes, failure_of
from tests.support.pci_host import PciHost, spec_lines

pools, hypervisor = core("one_time_use.model.pool"), core("one_time_use.pci_config.hypervisor")

NVME = {"vendor_id": "144d", "product_id": "a80a", "resource_class": "CUSTOM_NVME", "one_time_use": "true"}
GPU = {"vendor_id": "10de", "product_id": "20b5"}
SECRET = "[DEFAULT]\ntransport_url = rabbit://nova:hunter2@mq/"
REPORTING = f"{SECRET}\n[pci]\nreport_in_placement = true\n"
STAMP = "2026-12-29 14:00:00.000 7"
START = f"{STAMP} INFO nova.service [-] Starting compute node (version 34.0.0)\n"
CAUSE = "nova.exception.InvalidConfiguration: It is not supported by libvirt"
FAILURE = (
    f"{STAMP} ERROR oslo_service [-] The service failed to start: {CAUSE}.\n{STAMP} ERROR oslo_service Traceback\n"
)


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(core("one_time_use.pci_config.nova_log"), "PATIENCE_SECONDS", 0)
    made = PciHost(tmp_path / "host")
    made.write(REPORTING + spec_lines(NVME))
    return made


def log(host, text, name="var/log/nova/nova-compute.log"):
    path = host.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)
    return path


def written(host, **options):
    return host.run(**{"device_spec": [NVME, GPU], "devices": []} | options)["undo"]


def pool(*down):
    return {"pool": pools.packed(pools.Pool([], {}, [], False, [], down_names=down)), "host": "cmp_1"}


@pytest.mark.parametrize("value", [True, False])
@pytest.mark.parametrize(
    ("libvirt", "qemu", "starts"),
    [((9, 10, 0), (9, 0, 0), False), ((11, 0, 0), (8, 2, 1), False), ((10, 0, 0), (8, 2, 2), True)],
)
def test_live_migratable_is_held_against_both_versions(host, monkeypatch, value, libvirt, qemu, starts):
    monkeypatch.setattr(
        core("one_time_use.pci_config.api"), "versions_under", lambda _: hypervisor.Versions(libvirt, qemu)
    )
    entries = [NVME, GPU | {"live_migratable": value}]
    if starts:
        assert host.converge(device_spec=entries)["findings"] == []
    else:
        message, found = host.refusal(device_spec=entries, ignore=["invalid-device-spec"])
        assert (codes(found), "This one has libvirt {}.{}.{}".format(*libvirt) in message) == (
            ["invalid-device-spec"],
            True,
        )
        assert host.run(device_spec=entries, release="2024.2", ignore=["not-in-release"])["changed"]


@pytest.mark.parametrize(("has_socket", "why"), [(False, "There is no socket"), (True, "libvirt")])
def test_versions_that_cannot_be_told_are_not_taken_for_good_ones(host, has_socket, why):
    if has_socket:
        log(host, "", "run/libvirt/virtqemud-sock-ro")
    (found,) = host.run(device_spec=[NVME, GPU | {"live_migratable": False}])["findings"]
    assert (found["severity"], why in found["message"].partition("That was not checked.")[2]) == ("warning", True)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "before",
    [
        "",
        SECRET,
        f"{SECRET}\n[pci]",
        REPORTING + spec_lines(NVME).rstrip(),
        f"[pci]\n# old\n{spec_lines(GPU)}\nreport_in_placement=No\n{SECRET}",
        f'{SECRET}\npci_passthrough_whitelist = {{\n  "vendor_id": "10de"}}\n[pci]\n{spec_lines(GPU)}',
    ],
)
def test_after_a_refused_start_every_byte_comes_back(host, before, ending):
    host.write(before := before.replace("\n", ending))
    undo, changed = written(host), host.read()
    assert b"hunter2" not in zlib.decompress(base64.b64decode(undo))
    log(host, START + FAILURE)
    predicted = call_module("nova_pci_undo", undo=undo, check_mode=True)
    assert host.read() == changed != before
    result = call_module("nova_pci_undo", undo=undo)
    assert (host.read(), result, result["changed"], result["cause"]) == (before, predicted, True, CAUSE)
    assert "hunter2" not in json.dumps(result)
    assert (call_module("nova_pci_undo", undo=undo)["changed"], host.read()) == (False, before)


@pytest.mark.parametrize(
    ("earlier", "later"), [("", ""), (START + FAILURE, "It is slow.\n"), ("", START + FAILURE + START)]
)
def test_the_file_stays_unless_the_latest_start_since_the_write_has_failed(host, earlier, later):
    log(host, earlier)
    undo, changed = written(host), host.read()
    log(host, later)
    result = call_module("nova_pci_undo", undo=undo)
    assert (result["cause"], host.read(), "keeps the change" in result["msg"]) == (None, changed, True)


def test_a_start_that_systemd_repeats_is_given_time_to_fail(host, monkeypatch):
    undo, nova_log = written(host), core("one_time_use.pci_config.nova_log")
    log(host, START + FAILURE + START)
    monkeypatch.setattr(nova_log, "PATIENCE_SECONDS", 600)
    monkeypatch.setattr(nova_log.time, "sleep", lambda _: log(host, FAILURE))
    assert call_module("nova_pci_undo", undo=undo)["changed"]


@pytest.mark.parametrize(
    ("later", "age", "is_rotated", "why"),
    [
        (START + START + FAILURE, 60, False, "has run with the change"),
        (f"{START}{STAMP} CRITICAL nova [-] Unhandled error: {CAUSE}\n", 60, False, "has run with the change"),
        (START + "." * 2**20 + START + FAILURE, 60, False, "has run with the change"),
        (START + FAILURE, 60, True, "rotated"),
        (START + FAILURE, 3700, False, "over an hour old"),
        (START + FAILURE + "." * 2**20 + START + FAILURE, 3000, False, "was put back as it was"),
    ],
    ids=["good start", "next one ends early", "long log", "rotated log", "old write", "only failed starts"],
)
def test_the_file_stays_if_nova_may_have_burned_a_device_since_the_write(host, later, age, is_rotated, why):
    path = log(host, START * 50)
    undo, changed = written(host, device_spec=[NVME, GPU | {"one_time_use": True}]), host.read()
    os.utime(pools.unpack_undo(undo).path, (time.time() - age,) * 2)
    if is_rotated:
        path.unlink()
    log(host, later)
    result = call_module("nova_pci_undo", undo=undo)
    assert (result["cause"], why in result["msg"], host.read() != changed) == (CAUSE, True, "put back" in why)


BURNED = {"address": "0000:8a:00.0", "resource_class": "CUSTOM_NVME", "state": "burned"}


@pytest.mark.parametrize(
    ("before", "devices", "edit", "why"),
    [
        (spec_lines(GPU), [BURNED], "", "burn-lost"),  # narrowed by hand, and Nova still ran with the wider list
        (spec_lines(NVME), None, "", "no complete scan"),
        ("device_spec = {\n  password = hunter2\n", [], "", "invalid-device-spec"),
        ("report_in_placement = 1\n  password = hunter2\nreport_in_placement = 1\n", [], "", "neither true nor false"),
        (spec_lines(NVME), [], "# mine\n", "something else has changed it"),
    ],
)
def test_an_undo_that_could_do_harm_only_tells_the_cause(host, before, devices, edit, why):
    host.write(REPORTING + before)
    undo = written(host, devices=devices)
    host.write(changed := edit + host.read())
    log(host, START + FAILURE)
    result = call_module("nova_pci_undo", undo=undo)
    assert (result["changed"], host.read(), result["cause"], why in result["msg"]) == (False, changed, CAUSE, True)
    assert b"hunter2" not in zlib.decompress(base64.b64decode(undo))


@pytest.mark.parametrize(
    ("settings", "name", "line"),
    [
        ("log_dir = /srv/logs", "srv/logs/nova-compute.log", "ERROR oslo_service.service [-] Error starting thread."),
        ("log_dir = /srv\nlog_file = /x.log", "x.log", "CRITICAL nova [-] Unhandled error"),
        ("", "var/log/kolla/nova/nova-compute.log", "CRITICAL nova [-] Unhandled error"),
    ],
)
def test_each_place_and_wording_of_the_log_and_no_password_from_it(host, settings, name, line):
    host.write(f"[DEFAULT]\n{settings}\n")
    path = log(host, START * 50, name)
    undo = written(host)
    path.write_text(f"{STAMP} {line}: oslo_messaging.Invalid: rabbit://nova:hunter2@mq/\n")  # it was rotated
    assert call_module("nova_pci_undo", undo=undo)["cause"] == "oslo_messaging.Invalid: rabbit://***@mq/"


@pytest.mark.parametrize(
    ("logged", "told"),
    [
        # As oslo.messaging words a password with a slash in transport_url, and oslo.config an indented line.
        ("ValueError: invalid literal for int() with base 10: 'hunter2'", "with base 10: '***'"),
        (r"cfg.Error: detail='/etc/nova.conf') is not valid: 'true\nkey = hunter2'", "nova.conf') is not valid: '***'"),
        (r"""ValueError: can't read "it's \"hunter2" or b'hunter2""", "can't read '***' or b'***'"),
        (r"nova.exception.Invalid: 'lvm' isn't 'raw\nkey = hunter2'", "'lvm' isn't '***'"),
        ("nova.exception.Invalid: No answer from mysql://db/nova?password=hunter2 yet", "?password=*** yet"),
    ],
)
def test_no_value_that_a_library_quotes_is_passed_on(host, logged, told):
    undo = written(host)
    log(host, f"{STAMP} CRITICAL nova [-] Unhandled error: {logged}\n")
    result = call_module("nova_pci_undo", undo=undo)
    assert (result["cause"].endswith(told), "hunter2" in json.dumps(result)) == (True, False), result


def test_the_end_of_a_long_journal_is_read(host, tmp_path, monkeypatch):
    """The stand-in, like journalctl, counts its lines from the start unless it is reversed."""
    journal = log(host, START * 6000 + FAILURE, "run/log/journal/text")
    program = tmp_path / "journalctl"
    program.write_text(f'#!/bin/sh\ncase "$*" in *--reverse*) tac;; *) cat;; esac < {journal} | head -5000\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert f"the journal says why: {CAUSE}." in host.refusal(device_spec=[NVME], **pool("cmp_1"))[0]


def test_a_run_that_changes_nothing_still_tells_of_a_dead_service(host):
    def severities(*down):
        return [one["severity"] for one in host.run(device_spec=[NVME], **pool(*down))["findings"]]

    assert (severities(), severities("cmp_2"), severities("cmp_1")) == ([], [], ["warning"])
    path = log(host, START + FAILURE)
    message, found = host.refusal(device_spec=[NVME], **pool())
    assert (codes(found), CAUSE in message) == (["service-down"], True)
    os.utime(path, (time.time() - 3600,) * 2)  # Nova runs, so it logs elsewhere by now
    assert severities() == []
    assert CAUSE in host.refusal(device_spec=[NVME], **pool("cmp_1"))[0]
    log(host, START)  # mended, and later stopped on purpose
    assert severities("cmp_1") == ["warning"]
    log(host, FAILURE)
    assert host.run(device_spec=[NVME, GPU], **pool("cmp_1"))["changed"], "the change may be the cure"


def test_an_undo_that_cannot_be_read():
    assert "undo cannot be read" in failure_of("nova_pci_undo", undo="nonsense")[0]
