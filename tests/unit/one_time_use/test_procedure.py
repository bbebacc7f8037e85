"""Guards and the operator's own steps, on a made-up host. Whatever needs a driver is tested in the guest."""

import dataclasses
import fcntl
import json
import multiprocessing
import shutil
import time

import pytest

from tests.support import core
from tests.support.sysfs import add_device, add_domain

ADDRESS = "0000:8a:00.0"
pci, procedure = core("one_time_use.host.hardware.pci"), core("one_time_use.host.apply.procedure")
VERIFIED = {"step": "verify", "argv": ["true"]}


@pytest.fixture
def device(tmp_path):
    add_device(tmp_path, ADDRESS)
    return pci.PciDevice(ADDRESS, tmp_path)


def shell(script, step="command", **fields):
    return {"step": step, "argv": ["sh", "-c", script], **fields}


def clean(device, *steps, restore_to=None):
    (profile,), _ = core("one_time_use.host.parse").read_profiles(
        [{"name": "p", "pci_id": "8086:0a54", "steps": [*steps]}]
    )
    with open(device.root / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        binding = restore_to or device.binding()
        return procedure.clean(device, profile, restore_to=binding, lock_fd=lock.fileno(), log_dir=device.root / "logs")


def is_locked(device):
    with open(device.root / "lock") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def codes(report):
    return [finding.code.label for finding in report.findings]


def test_steps_run_in_order_and_learn_the_device_without_a_shell(device):
    seen = device.root / "seen"
    script = f'echo "$0 $1 $RACKWRIGHT_ADDRESS $RACKWRIGHT_PCI_ID $RACKWRIGHT_DRIVER $RACKWRIGHT_PROFILE" > {seen}'
    first = {"step": "command", "argv": ["sh", "-c", script, "--pci={address}", "$HOME;{x}"]}
    report = clean(device, first, "pci_reset", {"step": "verify", "argv": ["test", "-s", str(seen)]})
    assert seen.read_text() == f"--pci={ADDRESS} $HOME;{{x}} {ADDRESS} 8086:0a54 vfio-pci p\n"
    assert (report.outcome, report.method, report.read_back) == ("cleaned", "command", {"verified_by": ["test"]})
    assert (device.path / "reset").read_text() == "1\n"
    assert [step["ok"] for step in json.loads(json.dumps(report.steps))] == [True] * 3


def test_a_failure_ends_the_cleaning_and_keeps_its_secrets_in_a_private_log(device):
    report = clean(device, shell("echo hunter2; echo hunter3 >&2; exit 3"), VERIFIED)
    (log,), (step,) = (device.root / "logs").iterdir(), report.steps
    assert (report.outcome, report.read_back, step["program"], step["status"]) == ("failed", None, "sh", 3)
    assert report.findings[0].text == f"command failed: sh exited with status 3. Its output is in {log}."
    assert "hunter" not in repr(dataclasses.asdict(report))
    assert log.read_text() == "hunter2\nhunter3\n"
    assert (log.stat().st_mode & 0o777, log.parent.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (shell("exit 1", "verify"), "exited with status 1"),
        (shell("kill -9 $$", "verify"), "ended by signal 9"),
        ({"step": "verify", "argv": ["/no/such/check"]}, "check is not an executable"),
    ],
)
def test_a_proof_that_fails_is_a_failure(device, step, words):
    report = clean(device, step)
    assert (report.outcome, codes(report), report.read_back) == ("failed", ["cleaning-failed"], None)
    assert words in report.findings[0].text


def test_a_device_that_cannot_be_reset_fails(device):
    (device.path / "reset").unlink()
    assert "Take pci_reset out" in clean(device, "pci_reset", VERIFIED).findings[0].text


@pytest.mark.parametrize(
    ("script", "timeout", "outcome"), [("sleep 300 & sleep 300", 1, "failed"), ("sleep 300 &", 200, "cleaned")]
)
def test_nothing_of_a_command_outlives_its_step(device, script, timeout, outcome):
    assert clean(device, shell(script, timeout=timeout), VERIFIED).outcome == outcome
    assert soon(lambda: not is_locked(device))


def test_the_command_of_a_killed_run_keeps_the_lock_until_its_time_is_up(device):
    steps = (shell(f"touch {device.root}/started; sleep 300", timeout=2), VERIFIED)
    run = multiprocessing.get_context("fork").Process(target=clean, args=(device, *steps))
    began = time.monotonic()
    run.start()
    assert soon((device.root / "started").exists)
    run.kill()
    run.join()
    assert soon(lambda: not is_locked(device))
    assert time.monotonic() - began >= 2


@pytest.mark.parametrize(
    "folder",
    [
        "etc/libvirt/qemu",
        "run/libvirt/qemu",
        "var/lib/docker/volumes/nova_libvirt_qemu/_data",
        "var/lib/containers/storage/volumes/nova_libvirt_qemu/_data",
    ],
)
def test_a_device_of_a_domain_is_refused_before_any_step(device, folder):
    add_domain(device.root, ADDRESS, "instance-7", folder)
    report = clean(device, VERIFIED)
    assert (report.outcome, codes(report), report.steps) == ("refused", ["device-busy"], [])
    assert "domain instance-7" in report.findings[0].text


@pytest.mark.parametrize(
    ("devices", "refused"),
    [
        ("<hostdev><source><address bus='138' slot='0' function='0'/></source></hostdev>", True),
        ("<interface><source><address type='pci' bus='0x8A' slot='0x00'/></source></interface>", True),
        ("<disk type='nvme'><source type='pci'><address bus='0212' slot='0'/></source></disk>", True),
        ("<q:commandline xmlns:q='q'><q:arg value='vfio-pci,host=8a:00.0'/></q:commandline>", True),
        ("<hostdev><source><address bus='eight' slot='0'/></source></hostdev>", True),
        ("<hostdev", True),
        ("<hostdev><source><address bus='0x8a' slot='0' function='1'/></source></hostdev>", False),
        ("<hostdev><source><address domain='1' bus='0x8a' slot='0'/></source></hostdev>", False),
        ("<hostdev><source><address bus='1' device='2'/></source></hostdev>", False),
        ("<video><address type='pci' domain='0' bus='0x8a' slot='0' function='0'/></video>", False),
    ],
)
def test_only_the_hosts_address_in_a_domain_counts_and_doubt_refuses(device, devices, refused):
    add_domain(device.root, ADDRESS).write_text(f"<domstatus><domain><devices>{devices}</devices></domain></domstatus>")
    assert bool(procedure.refusals(device)) == refused


@pytest.mark.parametrize(
    ("name", "harmless", "held", "words"),
    [
        ("sriov_numvfs", "0", "2", "virtual functions"),
        ("net/eth0/flags", "0x1002", "0x1003", "eth0 is up"),
        ("net/eth0/flags", "0x1002", "", "eth0 is up"),
        ("virtfn0", None, "", "virtual functions"),
        ("6eba5b41/mdev_type", None, "", "mediated devices 6eba5b41"),
    ],
)
def test_other_ways_into_the_device_are_refused(device, name, harmless, held, words):
    path = device.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if harmless:
        path.write_text(harmless)
    assert procedure.refusals(device) == []
    path.write_text(held)
    assert words in procedure.refusals(device)[0].text


def test_what_cannot_be_looked_at_counts_as_held(device):
    (device.root / "etc").touch()
    assert "no telling" in procedure.refusals(device)[0].text
    (device.root / "etc").unlink()
    shutil.rmtree(device.root / "dev")
    assert "/dev/vfio lacks its group" in procedure.refusals(device)[0].text


def put(root, name, text=""):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


@pytest.mark.parametrize(
    ("name", "text", "folder"),
    [
        ("etc/docker/daemon.json", '{"data-root": "/srv/d"}', "srv/d/volumes/nova_libvirt_qemu/_data"),
        ("etc/containers/storage.conf", '[storage]\ngraphroot = "/srv/p"', "srv/p/volumes/nova_libvirt_qemu/_data"),
        ("proc/77/comm", "virtqemud\n", "proc/77/root/etc/libvirt/qemu"),
    ],
)
def test_domains_are_found_in_a_moved_data_folder_and_in_the_daemons_container(device, name, text, folder):
    put(device.root, name, text)
    add_domain(device.root, ADDRESS, "instance-7", folder)
    assert "domain instance-7" in procedure.refusals(device)[0].text


@pytest.mark.parametrize("sign", ["proc/77/comm", "run/libvirt/libvirt-sock", "etc/kolla/nova-libvirt/config.json"])
def test_a_libvirt_whose_domains_cannot_be_found_counts_as_a_holder(device, sign):
    assert "No sign of libvirt" in clean(device, VERIFIED).assumed[0]
    put(device.root, sign, "libvirtd\n")
    assert "no folder of its domains is found" in clean(device, VERIFIED).findings[0].text
    (device.root / "etc/libvirt/qemu").mkdir(parents=True)
    report = clean(device, VERIFIED)
    assert (report.outcome, report.assumed) == ("cleaned", [])


@pytest.mark.parametrize(
    ("missing", "words"),
    [
        ("proc/self/mountinfo", "lists no mounts"),
        ("proc/2/comm", "does not show all of the host's processes"),
        (f"sys/bus/pci/devices/{ADDRESS}/nvme0n1/holders", "holders: No such file"),
        ("dev/nvme0n1", "nvme0n1: No such file"),
    ],
)
def test_a_disk_counts_as_held_when_a_list_of_its_users_is_missing(device, monkeypatch, missing, words):
    monkeypatch.setattr(core("one_time_use.host.hardware.guards"), "_PATIENCE", 0)
    put(device.path, "nvme0n1/dev", "259:0")
    put(device.path, "nvme0n1/uevent", "DEVNAME=nvme0n1\nDEVTYPE=disk")
    (device.path / "nvme0n1/holders").mkdir()
    put(device.root, "dev/nvme0n1")
    put(device.root, "proc/self/mountinfo", "1 0 8:1 / / rw")
    put(device.root, "proc/2/comm", "kthreadd")
    assert procedure.refusals(device) == []
    (device.root / missing).rename(device.root / "aside")
    assert words in procedure.refusals(device)[0].text


@pytest.mark.parametrize("vendor", ["", "0xffff"])
def test_a_device_without_a_pci_id_is_refused(device, vendor):
    (device.path / "vendor").write_text(vendor)
    assert codes(clean(device, VERIFIED)) == ["device-missing"]


def test_a_cleaning_with_no_proof_is_no_success(device):
    profile = core("one_time_use.host.parse").Profile("p", (), (), ())
    report = procedure.clean(device, profile, restore_to=device.binding(), lock_fd=0, log_dir=device.root)
    assert (report.outcome, codes(report)) == ("failed", ["cleaning-failed"])


@pytest.mark.parametrize(
    ("script", "outcome"),
    [('! test -s "$RACKWRIGHT_CONTROLLER"n1', "failed"), ('test -z "$RACKWRIGHT_CONTROLLER"', "cleaned")],
)
def test_a_check_does_not_run_on_an_empty_controller_name(device, script, outcome):
    assert clean(device, shell(script, "verify")).outcome == outcome


def test_a_shells_own_address_variable_is_left_to_it(device):
    script = f'address={{address}}; test "${{address}}" = {ADDRESS}'
    assert clean(device, shell(script, "verify")).outcome == "cleaned"


def test_a_missing_device_is_refused(device):
    shutil.rmtree(device.path)
    report = clean(device, VERIFIED, restore_to=pci.Binding("vfio-pci", None))
    assert (report.outcome, codes(report)) == ("refused", ["device-missing"])


@pytest.mark.parametrize("later", [[VERIFIED], []])
def test_a_holder_that_comes_in_between_or_after_the_proof_fails_the_cleaning(device, later):
    domain = add_domain(device.root, ADDRESS)
    aside = domain.rename(device.root / "aside")
    report = clean(device, shell(f"mv {aside} {domain}", "verify"), *later)
    assert (report.outcome, codes(report), len(report.steps)) == ("failed", ["device-busy"], 1)


def test_the_binding_is_restored_after_a_failure_too(device):
    clean(device, shell("echo other > $RACKWRIGHT_SYSFS/driver_override; exit 1"), VERIFIED)
    assert device.binding() == ("vfio-pci", "vfio-pci")


def test_a_binding_that_cannot_be_restored_fails_a_proved_cleaning(device):
    report = clean(device, VERIFIED, restore_to=pci.Binding(None, None))
    assert (report.outcome, [finding.key for finding in report.findings]) == ("failed", ["binding"])
