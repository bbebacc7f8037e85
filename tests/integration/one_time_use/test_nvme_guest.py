"""Cleaning under a real kernel and nvme-cli, on QEMU's emulated NVMe. The image files are judged from outside."""

import compileall
import uuid

import pytest

from tests.environment import ROOT, system
from tests.guest import Guest, cleaning, stand_in
from tests.guest.drives import SECRET, Drive, unreadable
from tests.support import core

VFIO, NVME = ["vfio-pci", "vfio-pci"], ["nvme", None]
ERASE = "$nvme format $controller --namespace-id=1 --lbaf=0 --ses=1 --force"


@pytest.fixture(scope="module")
def drives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drives")
    made = (
        Drive(folder, "plain", [0x0A]),
        Drive(folder, "managed", [0x0B], managed=True),
        Drive(folder, "small", [0x0C], namespaces=1),
        Drive(folder, "large", [0x0D], namespaces=1, size=4 * 1024 * 1024),
        Drive(folder, "single", [0x09], namespaces=1, managed=True),
        Drive(folder, "dual", [0x0E, 0x0F], namespaces=1, managed=True),
        Drive(folder, "scarred", [0x10], namespaces=1, faults=unreadable(5, heals=True)),
        Drive(folder, "broken", [0x11], namespaces=1, faults=unreadable(5, heals=False)),
    )
    return {drive.serial: drive for drive in made}


@pytest.fixture(scope="module")
def booted(tmp_path_factory, drives):
    compileall.compile_dir(ROOT / "plugins/module_utils", quiet=2)  # which an emulated CPU is slow at
    devices = [word for drive in drives.values() for word in drive.arguments()]
    modules = ["nvme", "vfio-pci", "loop", "dm-mod", "ext4"]
    with Guest(tmp_path_factory.mktemp("guest"), devices, modules, system.NVME) as guest:
        yield guest


@pytest.fixture
def guest(booted, drives):
    for drive in drives.values():
        drive.fill()
    yield booted
    booted.call(stand_in.remove)
    booted.call(cleaning.reset, [address for drive in drives.values() for address in drive.addresses])


@pytest.fixture
def undo(guest):
    """Shell to run after the test."""
    scripts = []
    yield scripts.append
    for script in scripts:
        guest.sh(script)


def erase(guest, drive, **fields):
    return guest.call(cleaning.clean, drive.address, [{"step": "nvme_erase", **fields}])


def verdict(report):
    """The outcome, and the text of the findings."""
    return report["outcome"], " ".join(text for _, text in report["findings"])


def assert_stopped(report, outcome, words):
    assert (report["outcome"], words in verdict(report)[1]) == (outcome, True), report


def detach(guest, drive, nsid):
    """Returns the shell that undoes it."""
    controller = guest.call(cleaning.controller, drive.address)
    disk = guest.call(cleaning.disk, drive.address, nsid)
    guest.sh(f"nvme detach-ns {controller} -n {nsid} -c 0; nvme ns-rescan {controller}")
    guest.sh(f"while [ -e {disk} ]; do sleep 0.1; done")
    return f"PATH=/usr/sbin; nvme attach-ns {controller} -n {nsid} -c 0 || true; nvme ns-rescan {controller}"


def test_device_clean_erases_every_namespace_and_gives_the_drive_back_to_vfio(guest, drives):
    drive = drives["plain"]
    guest.call(cleaning.bind, drive.address, "vfio-pci")
    device = {
        "provider": f"guest_{drive.address.upper()}",
        "uuid": str(uuid.uuid4()),
        "host": "guest",
        "address": drive.address,
        "resource_class": "CUSTOM_NVME",
        "generation": 7,
        "state": "burned",
        "held": False,
        "surveyed_at": core("one_time_use.model.devices").now(),
    }
    profile = {"name": "disks", "resource_class": "nvme", "steps": ["nvme_health", "nvme_erase", "pci_reset"]}
    options = {"devices": [device], "profiles": [profile], "erase": True, "host": "guest"}

    assert guest.call(cleaning.device_clean, options, check_mode=True)["changed"]
    assert drive.is_untouched()

    result = guest.call(cleaning.device_clean, options, check_mode=False)
    (record,) = result["cleanings"]
    assert (record["outcome"], record["serial"], record["method"]) == ("cleaned", "plain", "format_user_data")
    assert [(one["nsid"], one["bytes"]) for one in record["read_back"]["namespaces"]] == [(1, 32768), (2, 32768)]
    assert (record["wear"]["percent_used"], [one["generation"] for one in result["release"]]) == (0, [7])
    assert [image.read_bytes() for image in drive.images.values()] == [bytes(drive.size)] * 2
    assert guest.call(cleaning.binding, drive.address) == VFIO
    assert all(other.is_untouched() for other in drives.values() if other is not drive)


def test_a_detached_namespace_of_a_multipath_drive_is_attached_and_zeroed(guest, drives):
    drive = drives["managed"]
    detach(guest, drive, 2)
    report = erase(guest, drive, method="zero", read_back="full")
    assert verdict(report) == ("cleaned", "")
    assert (report["method"], report["steps"][0]["attached"], drive.with_secrets()) == ("zero", [2], [])


def test_the_address_decides_when_two_controllers_have_swapped_names(guest, drives):
    drive, other = drives["small"], drives["plain"]
    first, second = sorted((drive, other), key=lambda one: guest.call(cleaning.controller, one.address))
    name = guest.call(cleaning.controller, drive.address)
    for one, driver in ((first, "vfio-pci"), (second, "vfio-pci"), (second, "nvme"), (first, "nvme")):
        guest.call(cleaning.bind, one.address, driver)
    assert guest.call(cleaning.controller, other.address) == name
    assert erase(guest, drive)["serial"] == "small"
    assert (drive.with_secrets(), other.is_untouched()) == ([], True)


def test_the_block_format_that_a_tenant_chose_is_undone(guest, drives):
    drive = drives["small"]
    guest.sh(f"nvme format {guest.call(cleaning.controller, drive.address)} -n 1 --lbaf=7 --force")  # 4096 + 64
    drive.fill()
    report = erase(guest, drive, method="zero", block_size=512)
    assert verdict(report) == ("cleaned", "")
    (proof,) = report["read_back"]["namespaces"]
    assert (proof["block_size"], proof["bytes"], drive.with_secrets()) == (512, drive.size, [])


def test_a_drive_below_the_minimum_is_left_as_it_was(guest, drives):
    drive = drives["small"]
    guest.call(cleaning.bind, drive.address, "vfio-pci")
    assert_stopped(erase(guest, drive, minimum="crypto"), "failed", "offers only format_user_data, zero")
    assert (drive.is_untouched(), guest.call(cleaning.binding, drive.address)) == (True, VFIO)


def test_an_unreadable_block_is_erased_and_has_to_be_readable_afterwards(guest, drives):
    report = erase(guest, drives["scarred"])
    assert (verdict(report), drives["scarred"].with_secrets()) == (("cleaned", ""), [])
    assert report["read_back"]["namespaces"][0]["unreadable_before"] == 1
    assert_stopped(erase(guest, drives["broken"]), "failed", "cannot be read in the 512 bytes from byte 2560")
    assert drives["broken"].with_secrets() == []


def test_a_device_that_is_no_drive_keeps_its_driver(guest):
    sata = "0000:00:1f.2"
    assert_stopped(guest.call(cleaning.clean, sata, ["nvme_erase"]), "failed", "8086:2922 is not an NVMe controller")
    assert guest.call(cleaning.binding, sata) == [None, None]


def test_a_critical_warning_makes_a_drive_unfit_and_it_is_erased_only_once(guest, drives):
    drive, steps = drives["small"], ["nvme_health", "nvme_erase"]
    guest.monitor("qom-set", path=drive.qom_path, property="smart_critical_warning", value=4)
    try:
        assert_stopped(guest.call(cleaning.clean, drive.address, steps), "unfit", "critical warning (reliability)")
        assert drive.with_secrets() == []
        drive.fill()
        again = guest.call(cleaning.clean, drive.address, steps[::-1], fit_first=True)
        assert (again["outcome"], again["wear"]["critical_warning"], drive.is_untouched()) == ("unfit", 4, True)
    finally:
        guest.monitor("qom-set", path=drive.qom_path, property="smart_critical_warning", value=0)


def test_commands_get_the_controller_and_an_earlier_binding_is_restored(guest, drives):
    drive = drives["small"]
    guest.call(cleaning.bind, drive.address, "vfio-pci")
    script = 'nvme id-ctrl "$RACKWRIGHT_CONTROLLER" | grep -q small'
    steps = [{"step": "verify", "driver": "nvme", "argv": ["sh", "-c", script]}]
    report = guest.call(cleaning.clean, drive.address, steps, restore_to=[None, None])
    assert (verdict(report), report["serial"]) == (("cleaned", ""), "small")
    assert guest.call(cleaning.binding, drive.address) == [None, None]


class TestHeld:
    def test_a_mounted_drive_keeps_its_data_and_its_driver(self, guest, drives, undo):
        drive = drives["large"]
        disk = guest.call(cleaning.disk, drive.address, 1)
        undo("umount /mnt")
        guest.sh(f"mkfs.ext2 -qF {disk}; mount -t ext4 {disk} /mnt; echo kept > /mnt/file; mount -o remount,ro /mnt")
        before = drive.images[1].read_bytes()
        assert_stopped(erase(guest, drive), "refused", f"{disk[5:]} is mounted on /mnt")
        report = guest.call(cleaning.clean, drive.address, ["nvme_erase"], restore_to=VFIO)
        assert_stopped(report, "failed", "could not be given back to vfio-pci")
        assert guest.call(cleaning.binding, drive.address) == NVME
        assert (guest.sh("cat /mnt/file"), drive.images[1].read_bytes() == before) == ("kept", True)

    @pytest.mark.parametrize(
        ("name", "take", "give_back", "words"),
        [
            (
                "large",
                "echo ,, | sfdisk -q $d; mkswap ${d}p1; swapon ${d}p1",
                "swapoff ${d}p1; sfdisk -q --delete $d",
                "as swap",
            ),
            ("managed", 'dmsetup create x --noudevsync --table "0 8 linear $d 0"', "dmsetup remove_all", "by dm-0"),
            ("small", "losetup /dev/loop0 $d", "losetup -d /dev/loop0", "behind a loop device"),
            (
                "small",
                "mkdir -p /etc/libvirt/qemu; ln -s $d /dev/by-name; "
                "echo '<domain><disk><source dev=\"/dev/by-name\"/></disk></domain>' > /etc/libvirt/qemu/db.xml",
                "rm -r /etc/libvirt /dev/by-name",
                "libvirt domain db",
            ),
        ],
        ids=["swap on a partition", "device mapper on multipath", "loop", "a domain's disk"],
    )
    def test_a_disk_under_another_stack_is_refused(self, guest, drives, undo, name, take, give_back, words):
        drive = drives[name]
        disk = guest.call(cleaning.disk, drive.address, 1)
        undo(f"d={disk}; {give_back}")
        guest.sh(f"d={disk}; {take}")
        before = drive.images[1].read_bytes()
        assert_stopped(erase(guest, drive), "refused", words)
        assert drive.images[1].read_bytes() == before

    def test_a_claim_and_a_plain_open_are_refused(self, guest, drives):
        drive = drives["plain"]
        disks = [guest.call(cleaning.disk, drive.address, nsid) for nsid in (1, 2)]
        guest.call(cleaning.hold, disks[0], exclusive=True)
        reader = guest.call(cleaning.hold, disks[1])
        outcome, text = verdict(erase(guest, drive))
        assert (outcome, drive.is_untouched()) == ("refused", True)
        assert f"{disks[0][5:]} is claimed" in text
        assert f"process {reader} (sleep) has {disks[1][5:]} open" in text

    def test_a_held_vfio_group_is_refused(self, guest, drives):
        drive = drives["small"]
        guest.call(cleaning.bind, drive.address, "vfio-pci")
        group = guest.sh(f"basename $(readlink /sys/bus/pci/devices/{drive.address}/iommu_group)")
        guest.call(cleaning.hold, f"/dev/vfio/{group}")
        assert_stopped(erase(guest, drive), "refused", f"holds its IOMMU group, /dev/vfio/{group}")
        assert (drive.is_untouched(), guest.call(cleaning.binding, drive.address)) == (True, VFIO)

    def test_a_namespace_that_another_controller_has_is_refused_unless_that_port_is_unused(self, guest, drives):
        drive = drives["dual"]
        assert_stopped(erase(guest, drive, single_port=True), "refused", "leads to the same drive")
        guest.call(cleaning.bind, drive.addresses[1], "vfio-pci")  # now only the drive itself knows
        assert_stopped(erase(guest, drive), "refused", "namespace 1 is attached to the drive's controller 1")
        assert drive.is_untouched()
        report = erase(guest, drive, single_port=True)
        assert (verdict(report), report["steps"][0]["single_port"], drive.with_secrets()) == (("cleaned", ""), True, [])


@pytest.mark.long
class TestWithAStandInNvme:
    """Simulated: these show what the code does with a drive's answers, and not that a drive gives them."""

    @staticmethod
    def sanitizing(guest, drive, capabilities, *states):
        patches = {stand_in.CONTROLLER: [[328, "B", capabilities]]}
        states = [[state, None] if isinstance(state, str) else state for state in states]
        guest.call(stand_in.install, drive.address, patches=patches, sanitize=states)

    def test_a_sanitize_is_awaited_and_so_is_one_left_running(self, guest, drives):
        drive = drives["small"]
        no_call_yet = ["done", "[ -s calls ] && echo too early >> calls"]
        self.sanitizing(guest, drive, 0b110, "running", no_call_yet, "running", ["done", ERASE])
        report = erase(guest, drive, minimum="sanitize")
        assert (verdict(report), report["method"], drive.with_secrets()) == (("cleaned", ""), "sanitize_block", [])
        assert guest.call(stand_in.calls) == ["sanitize --sanact=2"]

    def test_a_sanitize_that_failed_earlier_is_repeated_and_a_new_failure_counts(self, guest, drives):
        drive = drives["small"]
        self.sanitizing(guest, drive, 0b100, "failed", "done", ["failed", ERASE])
        assert_stopped(erase(guest, drive), "failed", "no success of sanitize_overwrite")
        assert guest.call(stand_in.calls) == ["sanitize --sanact=3 --owpass=1"] * 2

    def test_a_sanitize_that_never_ends_meets_the_time_limit(self, guest, drives):
        self.sanitizing(guest, drives["small"], 0b001, "running")
        assert_stopped(erase(guest, drives["small"], timeout=1), "failed", "now at 50%, was not over after 1 s")

    def test_noise_after_a_new_key_is_zeroed_for_a_full_read_while_the_disk_stays_claimed(self, guest, drives):
        drive = drives["small"]
        disk = guest.call(cleaning.disk, drive.address, 1)
        noise = f"dd if=/dev/urandom of={disk} bs={drive.size} count=1 iflag=fullblock oflag=direct"
        scripts = {"format": f"blkdiscard {disk} 2> rival; {noise}"}
        guest.call(stand_in.install, drive.address, scripts, {stand_in.CONTROLLER: [[524, "B", 0x04]]})
        report = erase(guest, drive, minimum="crypto", read_back="full")
        assert (verdict(report), report["method"]) == (("cleaned", ""), "format_crypto")
        assert "--ses=2" in guest.call(stand_in.calls)[0]
        assert "busy" in guest.sh(f"cat {stand_in.HOME}/rival")
        assert drive.images[1].read_bytes() == bytes(drive.size)

    def test_a_format_that_skips_a_blank_namespace_is_found_out(self, guest, drives):
        drive = drives["plain"]
        with open(drive.images[2], "r+b") as image:
            image.write(bytes(drive.size))
        guest.call(stand_in.install, drive.address, {"format": '[ $3 = --namespace-id=2 ] || $nvme "$@"'})
        assert_stopped(erase(guest, drive), "failed", "namespace 2 holds a marker at byte 0")

    def test_a_namespace_that_stays_detached_is_not_reported_clean(self, guest, drives, undo):
        drive = drives["managed"]
        undo(detach(guest, drive, 2))
        guest.call(stand_in.install, drive.address, {"attach-ns": "true"})
        assert_stopped(erase(guest, drive), "failed", "namespace 2 stays detached")
        assert SECRET in drive.images[2].read_bytes()

    def test_the_capacity_of_a_deleted_namespace_is_erased_and_left_unallocated(self, guest, drives, undo):
        drive = drives["managed"]
        undo(detach(guest, drive, 2))
        patches = {stand_in.CONTROLLER: [[296, "<Q", drive.size]], stand_in.ALLOCATED: [[4, "<I", 0]]}
        scripts = {"create-ns": 'sent "$@"; rm *.bin', "delete-ns": 'sent "$@"; $nvme detach-ns $controller $3 -c 0'}
        guest.call(stand_in.install, drive.address, scripts, patches)
        assert (verdict(erase(guest, drive)), drive.with_secrets()) == (("cleaned", ""), [])
        calls = guest.call(stand_in.calls)
        assert (calls[0], calls[-1]) == ("create-ns --nsze=64 --ncap=64 --flbas=0", "delete-ns --namespace-id=2")

    def test_a_drive_with_every_namespace_deleted_gets_one_to_read_back_and_keeps_it(self, guest, drives, undo):
        drive = drives["single"]
        undo(detach(guest, drive, 1))
        patches = {stand_in.CONTROLLER: [[296, "<Q", drive.size], [328, "B", 1]], stand_in.ALLOCATED: [[0, "<I", 0]]}
        common_formats = "$nvme admin-passthru $controller --opcode=6 --cdw10=17 -n 1 --data-len=4096 -r -b"
        scripts = {"create-ns": "rm 6-*", stand_in.NAMESPACE: common_formats}
        guest.call(stand_in.install, drive.address, scripts, patches, [["never", None], ["done", ERASE]])
        assert (verdict(erase(guest, drive)), drive.with_secrets()) == (("cleaned", ""), [])
        assert [call.split()[0] for call in guest.call(stand_in.calls)] == ["create-ns", "attach-ns", "sanitize"]

    def test_a_drive_with_one_id_and_a_rest_that_no_namespace_holds_is_made_anew(self, guest, drives, undo):
        drive, rest = drives["single"], 512
        controller = guest.call(cleaning.controller, drive.address)
        undo(f"PATH=/usr/sbin; nvme attach-ns {controller} -n 1 -c 0 || true; nvme ns-rescan {controller}")

        def identity(unallocated):
            return [[280, "<Q", drive.size + rest], [296, "<Q", unallocated], [516, "<I", 1]]

        patches = {"6-1": identity(rest), "6-1.full": identity(rest), "6-1.bare": identity(drive.size + rest)}
        scripts = {
            "delete-ns": "$nvme detach-ns $controller $3 -c 0 2>&1; cp 6-1.bare.bin 6-1.bin; cp 6-16.bare.bin 6-16.bin",
            "create-ns": '[ ${3#*=} -le 64 ] || rejected "No room(0x4115)"; cp 6-1.full.bin 6-1.bin; rm 6-16.bin',
        }
        guest.call(stand_in.install, drive.address, scripts, patches | {"6-16.bare": [[0, "<I", 0]]})
        report = erase(guest, drive)
        assert (verdict(report), drive.with_secrets()) == (("cleaned", ""), [])
        assert (report["read_back"]["capacity"]["leftover_bytes"], report["steps"][0]["deleted"]) == (rest, [1])
        assert guest.sh(f"blockdev --getsize64 {guest.call(cleaning.disk, drive.address, 1)}") == str(drive.size)

    def test_a_drive_of_nvme_1_0_is_erased_through_nvme_cli_2_5(self, guest, drives):
        drive = drives["plain"]
        old = {stand_in.CONTROLLER: [[80, "<I", 0], [256, "B", 0x06], [516, "<I", 3]]}
        line = "echo 'Admin Command Identify is Success and result: 0x00000000'"
        scripts = {stand_in.ATTACHED: 'rejected "INVALID_FIELD(4002)"', stand_in.NAMESPACE: f'{line}; $nvme "$@"'}
        guest.call(stand_in.install, drive.address, scripts, old)
        assert (verdict(erase(guest, drive)), drive.with_secrets()) == (("cleaned", ""), [])

    def test_wear_is_held_against_the_limits(self, guest, drives):
        drive = drives["small"]
        guest.call(stand_in.install, drive.address, {}, {stand_in.HEALTH: [[3, "B", 9], [5, "B", 81], [160, "<Q", 3]]})
        limits = {"step": "nvme_health", "max_percent_used": "80%", "min_available_spare": 10, "max_media_errors": 2}
        report = guest.call(cleaning.clean, drive.address, [limits, {"step": "verify", "argv": "true"}])
        assert (report["outcome"], [code for code, _ in report["findings"]]) == ("unfit", ["device-worn"] * 3)
        assert [report["wear"][key] for key in ("available_spare", "percent_used", "media_errors")] == [9, 81, 3]
