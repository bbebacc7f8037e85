"""From a tag on the hypervisor to a name in the guest: real libvirt, QEMU, kernel, udevd and systemd.

A boot is dear, so the tests of one machine follow each other in one guest, in this order.
"""

import compileall
import json
import re
import shlex
import struct

import pytest

from tests.environment import ROOT, system
from tests.guest import roles
from tests.guest.domain import Domain
from tests.support.domain_xml import SCSI, USB, controller, disk, pci
from tests.support.guest_tree import PROGRAM_FILES
from tests.support.libvirtd import Libvirtd
from tests.support.modules import call_module, codes

MODULES = ["virtio_blk", "virtio_scsi", "sd_mod", "ahci", "xhci_pci", "usb_storage", "virtio_net"]
PYTHON = "/usr/bin/python3"  # as in an image; it comes with libvirt's headers for Python
NEXT, LIVE_AND_NEXT = 2, 3
# A second run in each boot is dear, and hot-plug starts the same unit.
LATE_RUN = "systemd/system/multi-user.target.wants/guest-device-roles.service"
WAN, LAN, LATE = "52:54:00:00:05:01", "52:54:00:00:05:02", "52:54:00:00:05:03"
ODD = '.. "%k" $kernel é\n'
ODD_LINK = r"\x2e.\x20\x22\x25k\x22\x20\x24kernel\x20\xc3\xa9\x0a"
# By content: the target, the bus and the tags.
DISKS = {
    "first": ("vda", "virtio", ["db", ODD]),
    "second": ("vdb", "virtio", ["db-part2"]),
    "scsi-one": ("sda", "scsi", ["logs"]),
    "scsi-two": ("sdb", "scsi", ["cache"]),
    "sata": ("sdc", "sata", ["spool"]),
    "usb": ("sdd", "usb", ["backup"]),
}
LINKED = {"db": "first", ODD_LINK: "first", r"db\x2dpart2": "second", "logs": "scsi-one", "cache": "scsi-two"}
LINKED |= {"spool": "sata", "backup": "usb"}
SERIALS = {name: f"{number}c1e52aa-90b3-4d6f-8a21-5f0c3b9e7d14" for number, name in enumerate([*DISKS, "late"])}
SERIALS["scsi-two"] = SERIALS["scsi-one"][:-1] + "5"  # SCSI shows all of it, so these two can be told apart
SERIALS["twin"] = SERIALS["late"][:-1] + "5"
# On q35. Nova copies the bus from the XML, where our own document counts as the firmware does.
NOVAS_ADDRESSES = {SERIALS["first"]: "0000:02:00.0", SERIALS["second"]: "0000:03:00.0"}


def expected(links):
    """Every disk has one partition, whose number is 2."""
    return {link + end: name + end for link, name in links.items() for end in ("", "-part2")}


def disk_with(folder, name, target, bus="virtio", address=""):
    """The disk and its partition start with their own name."""
    image = bytearray(64 * 1024)
    for number, start in ((0, 0), (2, 32)):
        line = f"{name}{f'-part{number}' if number else ''}\n".encode()
        image[start * 512 : start * 512 + len(line)] = line
        if number:
            struct.pack_into("<4xB3xII", image, 430 + 16 * number, 0x83, start, 32)
    image[510:512] = b"\x55\xaa"
    (folder / f"{name}.img").write_bytes(image)
    return disk(target, SERIALS[name], address, bus=bus, file=folder / f"{name}.img")


class Server:
    def __init__(self, libvirtd, folder, machine, more, nics, modules, **addresses):
        self.uri, self.folder = libvirtd.qemu_uri, folder
        disks = [
            disk_with(folder, name, target, bus, addresses.get(name, "")) for name, (target, bus, _) in DISKS.items()
        ]
        self.guest = Domain(libvirtd, folder, machine, [SCSI, USB, *disks, *more], nics, [*MODULES, *modules])
        self.call, self.sh, self.domain = self.guest.call, self.guest.sh, self.guest.domain
        self.tags = [{"target": target, "tags": tags} for target, _, tags in DISKS.values()]
        self.tags += [{"mac": WAN, "tag": "wan"}, {"mac": LAN, "tags": ["lan", "storage network"]}]

    def tag(self, *more, **options):
        """Returns the document."""
        domains = [{"name": self.guest.name, "tags": [*self.tags, *more]}]
        call_module("domain_device_tags", uri=self.uri, domains=domains, prune=True, **options)
        return call_module("device_metadata_info", uri=self.uri, domains=[self.guest.name])["domains"][0]

    def publish(self, document):
        (self.guest.etc / "draft").write_text(json.dumps(document))
        (self.guest.etc / "draft").replace(self.guest.etc / "meta_data.json")

    def prepare_image(self, **options):
        given = {"root": str(self.guest.root), "python": PYTHON, "files": PROGRAM_FILES}
        call_module("guest_device_roles", state="installed", **given, **options)
        (self.guest.etc / LATE_RUN).unlink()

    def module(self, sources=("/etc/meta_data.json",), check_mode=False, **options):
        return self.call(roles.name_devices, {"sources": list(sources), "python": PYTHON, **options}, check_mode)

    def converge(self, **options):
        predicted, result = self.module(check_mode=True, **options), self.module(**options)
        assert predicted == result
        assert (result.get("msg"), self.module(**options)["changes"]) == (None, [])
        return result

    def nic(self, mac):
        (found,) = ({"name": name, **nic} for name, nic in self.call(roles.nics).items() if nic["mac"] == mac)
        return found


@pytest.fixture(scope="module")
def libvirtd():
    system.require(*system.DRIVE_IMAGES)
    compileall.compile_dir(ROOT / "plugins/module_utils", quiet=2)
    with Libvirtd() as daemon:
        yield daemon


@pytest.fixture(scope="class")
def pc(libvirtd, tmp_path_factory):
    """An image that has only the tool, booted with a config drive."""
    folder = tmp_path_factory.mktemp("pc")
    drive = folder / "drive.iso"
    cdrom = f"<disk type='file' device='cdrom'><source file='{drive}'/><target dev='hdd' bus='ide'/></disk>"
    modules = ["ata_piix", "sr_mod", "isofs", "bonding", "8021q", "bridge"]
    server = Server(libvirtd, folder, "pc", [cdrom], {WAN: "virtio", LAN: "virtio"}, modules)
    call_module("config_drive", path=str(drive), devices=server.tag())
    server.prepare_image(sources=["config_drive"], nic_names="rename")
    server.guest.start()
    yield server
    server.guest.stop()


class TestPc:
    def test_the_first_boot_names_every_device(self, pc):
        assert pc.call(roles.contents) == expected(LINKED), pc.guest.console.read_text()
        facts = pc.call(roles.facts)
        assert (facts["source"], facts["unresolved"], facts["disks"][ODD_LINK]["tag"]) == ("config_drive", [], ODD)
        name = facts["disks"]["logs"]["device"].removeprefix("/dev/")
        assert pc.call(roles.tagged, "role-logs") == [name, f"{name}2"]
        assert "DEVICE_ROLE=logs" in pc.sh("udevadm info --query=property /dev/disk/by-role/logs").split()
        assert (pc.nic(WAN)["name"], pc.nic(LAN)["name"]) == ("role-wan", "role-lan")
        assert pc.nic(LAN)["names"] == [facts["nics"][r"storage\x20network"]["name"]]
        assert pc.sh("{ cat /proc/mounts; ls /run; } | grep config-drive || true") == ""

    def test_hot_plug_is_followed_with_no_one_asking(self, pc):
        document = pc.tag()
        pc.publish(document)
        assert pc.module(nic_names="rename")["findings"] == []
        late = disk_with(pc.folder, "late", "vdc", address=pci(0x1C))
        document["devices"] += [
            {"type": "disk", "bus": "pci", "serial": SERIALS["late"], "tags": ["late"]},
            {"type": "nic", "bus": "pci", "mac": LATE, "tags": ["late"]},
        ]
        pc.publish(document)
        pc.domain.attachDeviceFlags(late, LIVE_AND_NEXT)
        pc.guest.plug_nic(LATE)
        pc.call(roles.await_role, "late")
        assert pc.call(roles.contents) == expected(LINKED | {"late": "late"})
        assert pc.nic(LATE)["name"] == "role-late"

    def test_the_rules_alone_never_link_a_disk_that_shows_the_same_start(self, pc):
        (pc.guest.etc / "udev/rules.d/99-guest-device-roles-hot-plug.rules").unlink()
        pc.sh("udevadm control --reload")
        shown, late = SERIALS["late"][:20], disk_with(pc.folder, "late", "vdc", address=pci(0x1C))
        beside, instead = (disk_with(pc.folder, "twin", "vdd", address=pci(slot)) for slot in (0x1D, 0x1C))
        pc.domain.attachDeviceFlags(beside, LIVE_AND_NEXT)
        pc.call(roles.await_disks, shown, 2)
        assert pc.call(roles.contents) == expected(LINKED | {"late": "late"})
        both = pc.module(nic_names="rename", check_mode=True)
        assert [found["key"] for found in both["findings"]] == ["late"]
        pc.guest.unplug(beside, LIVE_AND_NEXT)
        pc.guest.unplug(late, LIVE_AND_NEXT)
        pc.call(roles.await_disks, shown, 0)
        pc.domain.attachDeviceFlags(instead, LIVE_AND_NEXT)
        pc.call(roles.await_disks, shown, 1)
        assert pc.call(roles.contents) == expected(LINKED)
        pc.tags.append({"target": "vdd", "tag": "twin"})
        pc.publish(pc.tag())
        pc.module(nic_names="rename")
        assert pc.call(roles.contents) == expected(LINKED | {"twin": "twin"})
        assert not pc.nic(LATE)["name"].startswith("role-")

    def test_nics_in_a_bond_keep_their_own_roles_and_stay_up(self, pc):
        steps = [f"add bond5 address {WAN} type bond mode active-backup", f"add br5 address {WAN} type bridge"]
        steps += ["set role-wan master bond5", "set role-lan master bond5", "add link bond5 name vlan5 type vlan id 5"]
        steps += ["set vlan5 master br5", "set bond5 up"]
        pc.sh(f"printf 'link %s\\n' {shlex.join(steps)} | ip -batch -")
        assert pc.sh("cd /sys/class/net; cat role-lan/address vlan5/address br5/address").split() == [WAN] * 3
        pc.tags[-3:-1] = [{"mac": WAN, "tag": "uplink"}, {"mac": LAN, "tag": "lan"}]
        pc.publish(pc.tag())
        result = pc.converge(nic_names="rename")
        assert codes(result["findings"]) == ["name-pending"] * 2
        links = pc.call(roles.nics)
        assert links["role-wan"] == {"mac": WAN, "names": ["role-uplink"], "up": True}
        assert links["role-lan"] == {"mac": LAN, "names": [], "up": True}
        bearers = [pc.call(roles.tagged, f"role-{tag}") for tag in ("uplink", "lan", "wan")]
        assert bearers == [["role-wan"], ["role-lan"], []]

    def test_the_names_outlast_a_reboot_that_moves_a_disk_and_loses_the_source(self, pc):
        pc.guest.stop()
        (pc.guest.etc / LATE_RUN).unlink()
        (pc.guest.etc / "meta_data.json").unlink()
        pc.domain.detachDeviceFlags(disk_with(pc.folder, "first", "vda"), NEXT)
        pc.domain.attachDeviceFlags(disk_with(pc.folder, "first", "vda", address=pci(0x1B)), NEXT)
        pc.guest.start()
        assert pc.call(roles.contents) == expected(LINKED | {"twin": "twin"})
        assert (pc.nic(WAN)["name"], pc.nic(LAN)["name"]) == ("role-uplink", "role-lan")
        assert "meta_data.json cannot be read" in pc.guest.console.read_text()

    def test_absent_takes_everything_away(self, pc):
        assert pc.module(state="absent")["findings"] == []
        assert (pc.call(roles.contents), pc.call(roles.tagged, "device-role")) == ({}, [])
        assert "role-" not in str(pc.call(roles.nics))
        assert pc.sh("find /etc /usr/local /run/rackwright -name '*device?roles*'") == ""


@pytest.fixture(scope="class")
def q35(libvirtd, tmp_path_factory):
    """With fw_cfg. The e1000's bridge is on the first port, so the guest counts later buses one higher."""
    folder = tmp_path_factory.mktemp("q35")
    drive = disk("sde", bus="sata", file=folder / "drive.img")
    modules = ["e1000", "qemu_fw_cfg", "vfat", "nls_cp437", "nls_ascii", "nls_utf8", "nls_iso8859-1"]
    buses = [
        *(controller(index, "pcie-root-port") for index in (1, 2, 3)),
        controller(4, "pcie-to-pci-bridge", pci(0, 1)),
    ]
    nics = {WAN: "e1000", LAN: "virtio"}
    server = Server(libvirtd, folder, "q35", [drive, *buses], nics, modules, first=pci(0, 2), second=pci(0, 3))
    server.document = server.tag(fw_cfg=True, fw_cfg_dir=str(folder / "fw_cfg"))
    (delivered,) = (folder / "fw_cfg").iterdir()
    as_nova = json.loads(delivered.read_text())
    for device in as_nova["devices"]:
        device["address"] = NOVAS_ADDRESSES.get(device.get("serial"), device.get("address"))
    delivered.write_text(json.dumps(as_nova))
    only_first = [{**device, "tags": ["alone"]} for device in server.document["devices"] if "db" in device["tags"]]
    call_module("config_drive", path=str(folder / "drive.img"), devices=only_first, format="vfat")
    server.prepare_image(sources=["fw_cfg"])
    server.guest.start()
    yield server
    server.guest.stop()


@pytest.mark.long
class TestQ35:
    def test_links_are_right_where_the_addresses_are_wrong(self, q35):
        assert q35.call(roles.contents) == expected(LINKED)
        place = q35.sh("readlink -f /sys/class/block/$(basename $(readlink /dev/disk/by-role/db))")
        (ours,) = (device["address"] for device in q35.document["devices"] if "db" in device["tags"])
        assert re.findall(r"0000:\w\w:\w\w\.\d", place)[-1] == ours == NOVAS_ADDRESSES[SERIALS["second"]]

    def test_a_second_name_leaves_a_nic_as_it_is(self, q35):
        before = q35.nic(WAN)
        assert (before["name"].startswith("role-"), before["names"]) == (False, ["role-wan"])
        q35.sh("ip link set role-wan up")
        q35.publish({"devices": [{"type": "nic", "bus": "none", "mac": WAN, "tags": ["lan"]}]})
        assert q35.converge()["findings"] == []
        assert q35.nic(WAN) == before | {"names": ["role-lan"], "up": True}
        assert (q35.nic(LAN)["names"], q35.call(roles.contents)) == ([], {})

    def test_a_vfat_config_drive_is_read_mounted_or_not(self, q35):
        q35.module(sources=["config_drive"])
        assert q35.call(roles.contents) == expected({"alone": "first"})
        q35.sh("mkdir '/tmp/a b'; mount /dev/disk/by-label/[cC]*-2 '/tmp/a b'; rm /dev/disk/by-role/alone")
        assert [change["action"] for change in q35.module(sources=["config_drive"])["changes"]] == ["update"]
        assert q35.call(roles.contents) == expected({"alone": "first"})
