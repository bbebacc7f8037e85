"""The NVMe steps on drives as their owners describe them. Simulated: the drive, its disks and the nvme program."""

import random
import struct

import pytest

from tests.support import core
from tests.support.simulated_drive import BLOCK, GIB, Output, SimulatedDrive
from tests.support.sysfs import add_device

nvme, namespaces = core("one_time_use.host.hardware.nvme"), core("one_time_use.host.hardware.namespaces")
ADDRESS = "0000:8a:00.0"
P4510, REST = 2_000_398_934_016, 17_915_904
FULL = P4510 - REST
BOTH_PORTS = struct.pack("<3H", 2, 0x41, 0x42)


@pytest.fixture
def device(tmp_path):
    folder = add_device(tmp_path, ADDRESS, driver="nvme")
    (folder / "nvme/nvme0").mkdir(parents=True)
    (folder / "config").write_bytes(bytes(4096))
    return core("one_time_use.host.hardware.pci").PciDevice(ADDRESS, tmp_path)


@pytest.fixture
def clean(device, monkeypatch):
    def run(drive, *before, **fields):
        monkeypatch.setattr(core("one_time_use.host.apply.procedure"), "Runner", lambda lock: drive)
        monkeypatch.setattr(namespaces, "_await", lambda *what: None)
        monkeypatch.setattr(namespaces.Claims, "take", lambda claims: setattr(claims, "disks", drive.disks))
        monkeypatch.setattr(namespaces.Claims, "drop", lambda claims, nsid: None)
        steps = [*before, {"step": "nvme_erase", **fields}]
        (profile,), _ = core("one_time_use.host.parse").read_profiles([{"pci_id": device.pci_id, "steps": steps}])
        options = {"restore_to": device.binding(), "lock_fd": 0, "log_dir": device.root}
        return core("one_time_use.host.apply.procedure").clean(device, profile, **options)

    return run


def assert_stopped(report, outcome, words):
    assert (report.outcome, words in report.findings[0].text) == (outcome, True), report


@pytest.mark.parametrize("sanitizes", [False, True])
@pytest.mark.parametrize("sizes", [[FULL], [], [GIB], [FULL - 3 * GIB]], ids=["full", "deleted", "tiny", "shrunk"])
def test_a_p4510_comes_back_erased_and_whole_with_its_rest_on_record(clean, sizes, sanitizes):
    drive = SimulatedDrive(P4510, GIB, 1, sizes, sanitizes)
    report = clean(drive, keep_layout=False if sanitizes else None)
    assert (report.outcome, drive.dirty, drive.sizes) == ("cleaned", set(), [FULL])
    assert report.read_back["capacity"] == {"total_bytes": P4510, "leftover_bytes": REST, "padding_bytes": 0}
    assert drive.calls.count("create-ns") <= 4
    assert ("delete-ns" in drive.calls) != (sanitizes and sizes == [FULL])


def test_a_rest_as_small_as_the_p4510s_is_erased_where_a_namespace_can_hold_it(clean):
    drive = SimulatedDrive(100 * REST, REST, 1, [99 * REST])
    report = clean(drive)
    assert (report.outcome, drive.dirty, drive.sizes) == ("cleaned", set(), [100 * REST])


def test_a_namespace_of_the_drives_full_size_is_never_deleted(clean):
    drive = SimulatedDrive(P4510, GIB, 1, [FULL])
    drive.spaces[1].blocks = P4510 // BLOCK
    assert (clean(drive).outcome, drive.sizes, "delete-ns" in drive.calls) == ("cleaned", [P4510], False)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("keep_layout", [None, False])
def test_whatever_the_layout_no_data_survives_and_no_capacity_is_lost(clean, seed, keep_layout):
    chance = random.Random(seed)
    unit, units, ids = BLOCK * chance.choice([8, 3000, 2**21]), chance.randint(8, 40), chance.choice([1, 2, 4])
    sizes = [
        unit * chance.randint(1, units // ids) - chance.choice([0, 0, BLOCK]) for _ in range(chance.randint(0, ids))
    ]
    drive = SimulatedDrive(units * unit + chance.choice([0, unit // 2]), unit, ids, sizes, chance.random() < 0.3)
    method = None if drive.sanitizes else chance.choice(["zero", "format_user_data"])
    report = clean(drive, method=method, keep_layout=keep_layout)
    assert (report.findings, drive.dirty) == ([], set())
    assert sum(drive.sizes) >= max(sum(sizes), units * unit * 0.999 if keep_layout is False else 1)
    assert len(drive.sizes) == len(drive.spaces)


@pytest.mark.parametrize("sanitizes", [False, True])
@pytest.mark.parametrize("fields", [{}, {"keep_layout": True}])
def test_spare_capacity_is_erased_and_stays_unallocated(clean, sanitizes, fields):
    drive = SimulatedDrive(P4510, GIB, 4, [GIB, 9 * GIB], sanitizes)
    assert (clean(drive, **fields).outcome, drive.dirty, drive.sizes) == ("cleaned", set(), [GIB, 9 * GIB])


def test_keep_layout_never_passes_over_what_it_cannot_reach(clean):
    drive = SimulatedDrive(P4510, GIB, 1, [GIB])
    assert_stopped(clean(drive, keep_layout=True), "failed", "Take keep_layout off")
    assert drive.sizes == [GIB]


@pytest.mark.parametrize(("size", "outcome"), [(FULL, "cleaned"), (GIB, "failed")])
def test_a_drive_that_deletes_no_namespace_passes_only_with_a_small_rest(clean, size, outcome):
    drive = SimulatedDrive(P4510, GIB, 1, [size])
    drive.answers["delete-ns"] = 0x001
    assert (clean(drive).outcome, drive.sizes) == (outcome, [size])


@pytest.mark.parametrize("status", [0x115, 0x006])
def test_a_drive_left_without_a_namespace_fails_and_the_next_run_mends_it(clean, status):
    drive = SimulatedDrive(P4510, GIB, 1, [GIB])
    drive.answers["create-ns"] = status
    assert (clean(drive).outcome, drive.sizes) == ("failed", [])
    drive.answers.clear()
    assert (clean(drive).outcome, drive.dirty, drive.sizes) == ("cleaned", set(), [FULL])


def test_a_drive_that_comes_back_smaller_fails(clean):
    drive = SimulatedDrive(P4510, GIB, 1, [FULL])
    drive.spaces[1].blocks += 8
    assert_stopped(clean(drive), "failed", f"gives only {FULL}")


def test_a_thin_namespace_does_not_pass_for_the_whole_drive(device):
    drive = SimulatedDrive(P4510, GIB, 1, [])
    drive.answers[6, 0x00] = struct.pack("<QQ114xB", 1000, 10, 9)
    assert nvme.Nvme(device, drive).namespace(1).capacity == 10 * BLOCK


@pytest.mark.parametrize(("sizes", "outcome"), [([8 * GIB], "cleaned"), ([GIB], "failed")])
def test_a_drive_that_states_no_capacity_is_asked_for_room(clean, sizes, outcome):
    drive = SimulatedDrive(8 * GIB, GIB, 2, sizes)
    drive.patches = [(280, "<Q", 0), (296, "<Q", 0)]
    assert (clean(drive).outcome, len(drive.spaces)) == (outcome, 1)


@pytest.mark.parametrize("version", [0, 0x10200])
def test_a_drive_without_a_list_of_namespaces_is_asked_for_each(clean, version):
    drive = SimulatedDrive(8 * GIB, GIB, 3, [4 * GIB, 4 * GIB])
    drive.patches = [(80, "<I", version), (256, "B", 0x06)]
    drive.answers = {(6, 0x02): 0x002, (2, 0x02): b"\0\x2c\x01\x64"}
    report = clean(drive, "nvme_health")
    assert (report.outcome, drive.dirty, report.wear["available_spare"]) == ("cleaned", set(), 100)
    assert ((6, 0x02) in drive.calls) == bool(version)


@pytest.mark.parametrize(
    ("answers", "patches", "outcome", "words"),
    [
        ({(6, 0x01): b""}, [], "failed", "description of itself is empty"),
        ({(6, 0x10): b""}, [], "failed", "lacks namespace 1"),
        ({(6, 0x02): b""}, [(256, "B", 0x02)], "failed", "which the drive does not list"),
        ({(6, 0x00): bytes(130) + b"\x09"}, [], "failed", "has no blocks"),
        ({(6, 0x13): b"", (6, 0x12): b""}, [(76, "B", 3)], "refused", "does not say which controllers"),
        ({(6, 0x13): b"", (6, 0x12): BOTH_PORTS}, [(76, "B", 3)], "refused", "controller 66"),
    ],
)
def test_an_empty_answer_leads_to_no_erase(clean, answers, patches, outcome, words):
    drive = SimulatedDrive(GIB, GIB, 1, [GIB])
    drive.answers, drive.patches = answers, patches
    assert_stopped(clean(drive), outcome, words)
    assert (drive.dirty, drive.sizes) == ({0}, [GIB])


def test_a_drive_with_no_namespace_proves_nothing(clean):
    drive = SimulatedDrive(GIB, GIB, 1, [])
    drive.patches = [(256, "B", 0x02)]
    assert_stopped(clean(drive), "failed", "nothing can be read back")
    assert_stopped(clean(drive, {"step": "verify", "argv": "true", "driver": "nvme"}), "failed", "for true to check")


def test_an_empty_health_log_keeps_an_erased_drive_out_of_the_pool(clean):
    drive = SimulatedDrive(GIB, GIB, 1, [GIB])
    drive.answers[2, 0x8002] = b""
    assert_stopped(clean(drive, "nvme_health"), "unfit", "health log is empty")
    assert drive.dirty == set()


@pytest.mark.parametrize(("other_serial", "outcome"), [(7, "refused"), (8, "cleaned")])
def test_a_dual_port_drive_needs_single_port_and_no_twin_on_the_host(clean, device, other_serial, outcome):
    drive = SimulatedDrive(GIB, GIB, 1, [GIB])
    drive.answers, drive.patches = {(6, 0x13): BOTH_PORTS, (6, 0x12): BOTH_PORTS}, [(76, "B", 3)]
    for folder, serial in ((device.path, 7), (add_device(device.root, "0000:8b:00.0"), other_serial)):
        (folder / "config").write_bytes(struct.pack("<256xI60xIQ", 0x140 << 20 | 0x0001, 0x0003, serial))
    assert_stopped(clean(drive), "refused", "set single_port")
    assert (clean(drive, single_port=True).outcome, bool(drive.dirty)) == (outcome, outcome == "refused")


class Canned:
    def __init__(self, *output):
        self.output = lambda argv, timeout: Output(*output)


def test_only_the_status_line_of_nvme_cli_2_5_is_passed_over(device):
    data = struct.pack("<I4092x", 7)
    line = b"Admin Command Identify is Success and result: 0x00000000\n"
    assert nvme.Nvme(device, Canned(0, line + data, "")).allocated() == [7]
    for wrong in (b"warning\n" + data, line + data[:-1], b""):
        with pytest.raises(nvme.DeviceError, match="bytes and not 4096"):
            nvme.Nvme(device, Canned(0, wrong, "")).allocated()


@pytest.mark.parametrize(
    ("exit_status", "complaint", "status"),
    [
        (21, "NVMe Status:NS_INSUFFICIENT_CAPACITY(2115)", 0x115),
        (1, "NVMe status: Namespace Insufficient Capacity: No room(0x4115)", 0x115),
        (0, "NVMe status: Internal Path Error(0x300)", 0x300),
    ],
)
def test_the_drives_status_is_read_as_each_version_prints_it(device, exit_status, complaint, status):
    with pytest.raises(nvme.RejectedError) as raised:
        nvme.Nvme(device, Canned(exit_status, b"", complaint)).delete(1)
    assert raised.value.status == status


def test_a_sanitize_tells_how_far_the_drive_says_that_it_is(clean):
    drive, told = SimulatedDrive(P4510, GIB, 1, [FULL], True), []
    read, parts = drive._read, [0x4000, 0xC000]  # of 65536

    def still_running(page, nsid):
        if page != (2, 0x8081) or "sanitize" not in drive.calls:
            return read(page, nsid)
        told.append(core("plan").PROGRESS.text())
        return struct.pack("<HH", parts.pop(0), 2) if parts else read(page, nsid)

    drive._read = still_running
    assert clean(drive, keep_layout=False).outcome == "cleaned"
    line = f"{ADDRESS}, step 1 of 1 (nvme_erase): the drive's sanitize is at"
    assert told[1:3] == [f"{line} 25%", f"{line} 75%"]
