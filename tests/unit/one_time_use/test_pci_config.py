"""The module nova_pci_config, on a made-up host."""

import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import core
from tests.support.modules import codes, errors
from tests.support.pci_host import PciHost
from tests.support.playbooks import run_tasks

disk = core("one_time_use.pci_config.files")

NVME = {"vendor_id": "144d", "product_id": "a80a", "resource_class": "CUSTOM_NVME", "one_time_use": "true"}
GPU = {"vendor_id": "10de", "product_id": "20b5", "one_time_use": "true"}
SSD = {"vendor_id": "8086", "product_id": "0953"}
SECRET = "[DEFAULT]\ntransport_url = rabbit://nova:hunter2@mq/\n"
REPORT = "report_in_placement = true\n"


def lines(*entries):
    return "".join(f"device_spec = {json.dumps(entry)}\n" for entry in entries)


def conf(*entries):
    return f"{SECRET}\n[pci]\n{REPORT}{lines(*entries)}"


def scanned(state="burned", address="0000:8a:00.0", **more):
    provider = {"provider": f"cmp_1_{address.upper()}", "uuid": "u", "host": "cmp_1", "generation": 4}
    return provider | {"address": address, "resource_class": "CUSTOM_NVME", "state": state, "held": False} | more


@pytest.fixture
def host(tmp_path):
    made = PciHost(tmp_path / "host")
    made.write(conf(NVME))
    return made


def test_enabling_adds_the_section_and_names_what_the_controllers_need(host):
    host.write(SECRET)
    result = host.converge(device_spec=[{"vendor_id": "10de", "product_id": "20b5"}], one_time_use=True)
    assert host.read() == conf(GPU)
    assert result["matched"] == [
        GPU | {"address": "0000:ca:00.0", "resource_class": "CUSTOM_PCI_10DE_20B5", "one_time_use": True}
    ]
    assert [(one["before"], one["after"]) for one in result["diff"]] == [("", REPORT + lines(GPU))]
    assert [one["key"] for one in result["findings"]] == ["pci_in_placement"]
    assert host.run()["findings"] == []


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"[pci]\n{REPORT}{lines(NVME, GPU)}"),
        ("[a]\nb = é", f"[a]\nb = é\n\n[pci]\n{REPORT}{lines(NVME, GPU)}"),
        ("[PCI]\n#device_spec =\n[a]\nb=1", f"[PCI]\n{REPORT}{lines(NVME, GPU)}#device_spec =\n[a]\nb=1"),
        (conf(NVME).rstrip(), conf(NVME, GPU)),
        (conf(GPU), conf(NVME, GPU)),
        (conf(GPU, NVME), conf(NVME, GPU)),
        (conf([NVME, SSD]), conf(NVME, GPU)),
        (conf(NVME, GPU).replace("= true", "= False"), conf(NVME, GPU)),
        (
            f"[pci]\n# disks\ndevice_spec:{json.dumps(NVME)} \n[a]\n[pci]\n# old\n{lines(SSD)}note = x\n y\n{REPORT}",
            f"[pci]\n# disks\ndevice_spec:{json.dumps(NVME)} \n[a]\n[pci]\n# old\n{lines(GPU)}note = x\n y\n{REPORT}",
        ),
        (f'{conf(NVME)}device_spec = {{\n\t"vendor_id": "8086"\n }}\n\n; end\n', f"{conf(NVME, GPU)}\n; end\n"),
        (
            f"[DEFAULT]\npci_passthrough_whitelist = {{}}\n[pci]\n{REPORT}passthrough_whitelist = {json.dumps(NVME)}\n",
            f"[DEFAULT]\n[pci]\n{REPORT}{lines(NVME, GPU)}",
        ),
    ],
)
def test_every_other_byte_stays(host, before, after, ending):
    host.write(before.replace("\n", ending))
    host.converge(device_spec=[NVME, GPU])
    assert host.read() == after.replace("\n", ending if before else "\n")


def test_another_spelling_is_no_change(host):
    spelled = {"one_time_use": "Yes", "traits": "b,CUSTOM_A", "resource_class": "nvme", "address": "0:8A:0.0"}
    host.write(f"[pci]\nreport_in_placement: ON\npassthrough_whitelist='{json.dumps([NVME | spelled])}'\n")
    wanted = NVME | {"address": "0000:8a:00.0", "traits": ["a", "b"], "one_time_use": True}
    assert not host.converge(device_spec=[wanted])["changed"]
    assert host.converge(device_spec=[wanted | {"traits": ["a"]}])["changed"]


def test_reporting_is_left_alone_without_a_one_time_use_entry(host):
    host.write("[pci]\n")
    assert host.converge(device_spec=SSD)["report_in_placement"] is False
    assert host.read() == f"[pci]\n{lines(SSD)}"


def test_the_owner_mode_attributes_and_link_stay(host):
    target = host.root / "real.conf"
    host.conf.rename(target)
    host.conf.symlink_to(target)
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(target, *owner)
    target.chmod(0o640)
    try:
        os.setxattr(target, "user.label", b"nova")
    except OSError:
        pytest.skip("This file system has no extended attributes.")
    host.converge(device_spec=[NVME, GPU])
    status = target.stat()
    assert (host.conf.is_symlink(), target.read_text()) == (True, conf(NVME, GPU))
    assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (*owner, 0o640)
    assert os.getxattr(target, "user.label") == b"nova"


@pytest.mark.parametrize(
    ("step", "number", "words"),
    [("fsync", errno.ENOSPC, "has room"), ("fchown", errno.EPERM, "become"), ("replace", errno.EBUSY, "mounted from")],
)
def test_a_failed_write_leaves_the_file_and_no_draft(host, monkeypatch, step, number, words):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(disk.os, step, fail)
    assert words in host.refusal(device_spec=[NVME, GPU])[0]


def test_an_edit_by_someone_else_is_not_overwritten(host):
    old = disk.read(str(host.conf))
    host.write(conf(GPU))
    with pytest.raises(core("errors").RackwrightError, match="Something else changed"):
        core("one_time_use.pci_config.apply").write(old.source, old.text, old.text, check_mode=False)
    assert (host.read(), os.listdir(host.conf.parent)) == (conf(GPU), ["nova.conf"])


def test_runs_at_once_take_turns(host):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: host.run(device_spec=[NVME, GPU]), range(8)))
    assert (sum(result["changed"] for result in results), host.read()) == (1, conf(NVME, GPU))


def test_a_check_alone_fails_on_an_error_and_repairs_nothing(host):
    host.write(f"[pci]\n{lines(NVME)}")
    message, found = host.refusal()
    assert [one["key"] for one in found] == ["report_in_placement"]
    assert f"{host.conf}, line 2" in message


def test_only_an_error_that_nova_survives_can_be_silenced(host):
    assert codes(host.refusal(device_spec=[NVME, SSD | {"otu": "true"}], force=True)[1]) == ["mistyped-tag"]
    assert host.refusal(device_spec=[NVME, {"vendor_id": 8086}], force=True, ignore=["invalid-device-spec"])[1]
    assert host.converge(device_spec=[NVME, SSD | {"otu": "true"}], ignore=["mistyped-tag"])["changed"]


LOSING = [
    ([GPU], "delete its provider"),
    ([NVME | {"address": "0000:03:00.0"}], "delete its provider"),
    ([NVME | {"resource_class": "CUSTOM_DISK"}], "from CUSTOM_NVME to CUSTOM_DISK"),
    ([NVME | {"one_time_use": False}], "without one_time_use"),
    ([{"address": "0000:8a:00.0", "one_time_use": False}, NVME], "without one_time_use"),
    ([{"vendor_id": "144d", "physical_network": "physnet1"}], "physical_network"),
]


@pytest.mark.parametrize(("wanted", "words"), LOSING)
@pytest.mark.parametrize(
    "devices",
    [None, [scanned()], [scanned("in_use")], [scanned("exposed")], [scanned("free", held=True)]],
)
def test_a_burn_is_lost_only_by_force(host, wanted, words, devices):
    message, found = host.refusal(device_spec=wanted, devices=devices, ignore=["burn-lost"])
    assert codes(errors(found)) == ["burn-lost"]
    assert words in message
    assert ("cmp_1_0000:8A:00.0" if devices else "Give devices") in message
    forced = host.run(device_spec=wanted, devices=devices, force=True)
    assert forced["changed"]
    assert [one["severity"] for one in forced["findings"] if one["code"] == "burn-lost"] == ["warning"]


@pytest.mark.parametrize("wanted", [wanted for wanted, _ in LOSING])
def test_a_free_device_may_go(host, wanted):
    assert host.converge(device_spec=wanted, devices=[scanned("free")])["changed"]


@pytest.mark.parametrize(
    "wanted",
    [
        [GPU, NVME],
        [NVME | {"product_id": "*"}],
        [NVME | {"traits": "fast"}],
        [NVME | {"address": {"bus": "[0-7]"}}, NVME | {"address": {"bus": "[89a-f]"}}],
    ],
)
def test_a_change_that_keeps_every_device_needs_no_scan(host, wanted):
    assert host.converge(device_spec=wanted)["changed"]


def test_an_empty_scan_counts_only_on_a_host_without_such_devices(host):
    assert "Check the scan's host name" in host.refusal(device_spec=[GPU], devices=[])[0]
    host.write(conf(NVME | {"product_id": "a80b"}))
    assert host.converge(device_spec=[GPU], devices=[])["changed"]


def test_a_device_that_sysfs_does_not_show_is_guarded_too(tmp_path):
    host = PciHost(tmp_path / "host", [])
    host.write(conf(NVME, GPU))
    devices = [scanned(), scanned(address="0000:ca:00.0", resource_class="CUSTOM_PCI_10DE_20B5")]
    _, found = host.refusal(device_spec=[NVME | {"product_id": "a80b"}, GPU], devices=devices)
    assert [one["subject"] for one in errors(found)] == ["cmp_1_0000:8A:00.0"]
    narrower = [NVME | {"address": "0000:8a:00.0"}, GPU | {"address": "0000:ca:00.0"}]
    assert [one["key"] for one in host.converge(device_spec=narrower, devices=devices)["findings"]] == ["root"]


def test_a_check_finds_an_edit_that_will_lose_a_burn_at_the_next_start(host):
    host.write(conf(GPU))
    assert codes(host.refusal(devices=[scanned()])[1]) == ["burn-lost"]


def test_a_damaged_entry_is_doubt_and_its_text_is_not_shown(host):
    host.write(f"{conf(NVME)}  password = hunter2\n")
    assert codes(host.refusal(device_spec=[NVME])[1]) == ["burn-lost"]
    assert "hunter2" not in json.dumps(host.converge(device_spec=[NVME], devices=[scanned()]))


def test_an_empty_list_needs_force(host):
    assert "empty list" in host.refusal(device_spec=[], devices=[])[0]
    assert "empty list" in host.refusal(device_spec="[]", devices=[])[0]
    host.converge(device_spec=[], force=True)
    assert host.read() == conf()


@pytest.mark.parametrize(
    ("wanted", "code", "words"),
    [
        ([{"address": "0000:3b:02.1", "one_time_use": False}], "invalid-device-spec", "It matches 0000:3b:02.1."),
        ([{"address": "0000:3b:00.0", "one_time_use": True}], "invalid-device-spec", "0000:3b:02.0, 0000:3b:02.1"),
        ([{"address": "0000:3b:*.*"}], "invalid-device-spec", "Both it and its virtual functions"),
        ([{"address": "3b:02.0", "traits": "a"}, {"address": "3b:02.1"}], "invalid-device-spec", "differ"),
        ([{"address": "0000:ca:00.0"}, GPU], "never-burned", "never burn 0000:ca:00.0"),
        ([{"address": "0000:ca:00.0", "one_time_use": True}], "suspect-device-spec", "once there are any"),
        ([GPU | {"product_id": "20b6"}], "suspect-device-spec", "no device of this host"),
    ],
)
def test_entries_are_held_against_the_devices(host, wanted, code, words):
    options = {"device_spec": [NVME, *wanted]}
    (finding,) = host.run(**options)["findings"] if code.startswith("suspect") else host.refusal(**options)[1]
    assert finding["code"] == code
    assert words in finding["message"]


def test_a_physical_function_is_named_by_its_product_id(host):
    result = host.run(device_spec=[NVME, {"address": "0000:3b:00.0", "product_id": "1572", "one_time_use": True}])
    assert [one["address"] for one in result["matched"]] == ["0000:03:00.0", "0000:3b:00.0", "0000:8a:00.0"]
    assert result["findings"] == []


def test_the_other_files_that_nova_reads_count(host):
    drop_in = host.conf.with_name("nova.conf.d") / "pci.conf"
    drop_in.parent.mkdir()
    drop_in.write_text("[pci]\nreport_in_placement = false\n")
    assert [one["subject"] for one in host.refusal(device_spec=[NVME, GPU])[1]] == [f"{drop_in}, line 2"]
    assert not host.run(config_files=[str(host.conf)])["findings"]
    drop_in.write_text("")
    host.run(path=str(drop_in), device_spec=[NVME, GPU])
    assert drop_in.read_text() == f"[pci]\n{lines(NVME, GPU)}"
    assert codes(errors(host.refusal(device_spec=[{"vendor_id": "144d"}])[1])) == ["burn-lost", "never-burned"]
    assert host.converge(device_spec=[SSD], devices=[scanned()])["changed"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\xef\xbb\xbf[pci]\n", "byte order mark"),
        ("[pci]\n".encode("utf-16"), "line 1 is not UTF-8"),
        (b"[a]\n# gr\xf6\xdfe hunter2\n", "line 2 is not UTF-8"),
        (b"[a]\n\n password = hunter2\n", "line 3 is indented"),
        (b"[pci] # hunter2\n", "line 1 is not a whole section header"),
    ],
)
def test_a_file_that_nova_cannot_read_is_left_alone(host, content, words):
    host.conf.write_bytes(content)
    message, _ = host.refusal(device_spec=[NVME])
    assert words in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"path": "{root}/etc/nova/other.conf"}, "No such file"),
        ({"path": "{root}/nowhere/nova.conf"}, "No such file"),
        ({"path": "{root}/etc"}, "not a regular file"),
        ({"root": "{root}/nowhere"}, "not a folder"),
        ({"config_files": "{root}/etc"}, "would not read it"),
        ({"device_spec": ""}, "Give a list of entries"),
        ({"device_spec": None, "one_time_use": True}, "which is not given"),
        ({"devices": [scanned("burnt")]}, "state is 'burnt'"),
        ({"devices": [scanned(address="")]}, "lacks a PCI address"),
        ({"devices": [scanned(), scanned(host="cmp_2")]}, "several hosts (cmp_1, cmp_2)"),
    ],
)
def test_bad_options_get_one_message(host, options, words):
    options = {
        name: value.format(root=host.root) if isinstance(value, str) else value for name, value in options.items()
    }
    assert words in host.refusal(**{"device_spec": [NVME, GPU]} | options)[0]


def test_a_hard_link_is_not_broken(host):
    os.link(host.conf, host.root / "copy.conf")
    assert "hard link" in host.refusal(device_spec=[NVME, GPU], check_mode=True)[0]


def test_in_ansible_warnings_and_the_diff_show_and_secrets_do_not(host, tmp_path):
    host.write(SECRET)
    rendered = "{{ (entries | rackwright.openstack.device_spec(one_time_use=true)).device_spec }}"
    given = [{"device_spec": rendered}, {"device_spec": [NVME]}, {"device_spec": [GPU], "devices": [scanned()]}]
    tasks = [{"rackwright.openstack.nova_pci_config": host.options | options} for options in given]
    entries = [{key: value for key, value in NVME.items() if key != "one_time_use"}]
    (first, second, third), output = run_tasks(tmp_path, tasks, "--diff", "-vvv", vars={"entries": entries})
    assert (first["changed"], second["changed"], third["failed"], host.read()) == (True, False, True, conf(NVME))
    assert f"+{lines(NVME)}" in output
    assert "[suspect-device-spec]" in output
    assert "hunter2" not in output
    assert "Traceback" not in output
