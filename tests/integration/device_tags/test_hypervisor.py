"""Tags and documents on a real libvirtd and QEMU. The domains run firmware, and no operating system."""

import json
import random
import struct
import time
from xml.etree import ElementTree

import pytest
from jsonschema import Draft7Validator

from tests.environment import system
from tests.support import core, oracle, plugin
from tests.support.domain_xml import SCSI, USB, controller, disk, domain, function, nic, pci, virtual_function
from tests.support.libvirtd import Libvirtd
from tests.support.modules import call_module, codes, errors, failure_of
from tests.support.molecule import molecule
from tests.support.playbooks import ansible_playbook

MAC = "52:54:00:aa:00:01"
LIVE, CONFIG, PAUSED, SECURE, INACTIVE = 1, 2, 1, 1, 2
NOVA = "<metadata><nova:instance xmlns:nova='http://openstack.org/xmlns/libvirt/nova/1.1'/></metadata>"
compute = plugin("filter.device_metadata").device_metadata


@pytest.fixture(scope="module")
def libvirtd():
    with Libvirtd() as daemon:
        yield daemon


class Host:
    def __init__(self, libvirtd, folder):
        self.libvirtd, self.folder, self.files = libvirtd, folder, folder / "fw cfg é" / "files"
        self.options = {"uri": libvirtd.qemu_uri, "fw_cfg_dir": str(self.files)}

    def disk(self, target, serial=None, address="", **more):
        file = self.folder / f"{target}-{serial}.img"
        file.write_bytes(bytes(512))
        return disk(target, serial, address, file=file, **more)

    def define(self, *devices, **more):
        return self.libvirtd.qemu.defineXML(domain(*devices, **more))

    def state(self):
        domains = {one.name(): (one.XMLDesc(), one.XMLDesc(INACTIVE)) for one in self.libvirtd.qemu.listAllDomains()}
        return domains, {path: path.stat().st_ino for path in self.files.glob("*")}

    def tag(self, *tags, state="present", **options):
        """Check mode writes nothing and predicts the real run, after which there is nothing left to do."""
        options = {**self.options, "domains": [{"name": "db1", "tags": list(tags), "state": state}], **options}
        before = self.state()
        predicted = call_module("domain_device_tags", check_mode=True, **options)
        assert self.state() == before
        result = call_module("domain_device_tags", **options)
        after = self.state()
        assert (predicted, result["changed"]) == (result, before != after)
        assert (call_module("domain_device_tags", **options)["changed"], self.state()) == (False, after)
        return result

    def refused(self, *tags, **options):
        before = self.state()
        options = {**self.options, "domains": [{"name": "db1", "tags": list(tags)}], **options}
        message, result = failure_of("domain_device_tags", **options)
        assert self.state() == before
        return message, codes(errors(result["findings"]))

    def info(self, **options):
        return call_module("device_metadata_info", uri=self.libvirtd.qemu_uri, **options)

    def roles(self, **options):
        (found,) = self.info(domains=["db1"], **options)["domains"]
        return {tag: one.get("serial") or one.get("mac") for one in found["devices"] for tag in one["tags"]}


@pytest.fixture
def host(libvirtd, tmp_path):
    yield Host(libvirtd, tmp_path)
    for one in libvirtd.qemu.listAllDomains():
        running = one.isActive()
        if one.isPersistent():
            one.undefine()
        if running:
            one.destroy()


def monitor(guest, command, **arguments):
    import libvirt_qemu

    return json.loads(
        libvirt_qemu.qemuMonitorCommand(guest, json.dumps({"execute": command, "arguments": arguments}), 0)
    )["return"]


def read_fw_cfg(guest, name):
    """Through the I/O ports, as a guest's kernel does."""

    def read(count):
        words = (monitor(guest, "human-monitor-command", **{"command-line": "i /b 0x511"}) for _ in range(count))
        return bytes(int(word.split()[-1], 16) for word in words)

    def select(key):
        monitor(guest, "human-monitor-command", **{"command-line": f"o /h 0x510 {key:#x}"})

    select(0x19)
    for _ in range(int.from_bytes(read(4), "big")):
        size, key, found = struct.unpack(">IH2x56s", read(64))
        if found.rstrip(b"\0").decode() == name:
            select(key)
            return read(size)
    return None


def real_addresses(guest, count):
    """What the firmware has made of the buses, by the alias of each device."""

    def walk(devices):
        for device in devices:
            yield device["qdev_id"], "0000:{bus:02x}:{slot:02x}.{function:x}".format(**device)
            yield from walk(device.get("pci_bridge", {}).get("devices", ()))

    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        buses = monitor(guest, "query-pci")
        found = dict(pair for bus in buses for pair in walk(bus["devices"]))
        # The firmware maps the devices' memory only after it has numbered every bus.
        mapped = any(region["address"] != -1 for device in buses[-1]["devices"] for region in device["regions"])
        if mapped and sum(alias.startswith(("virtio-disk", "net")) for alias in found) == count:
            return found
        time.sleep(0.05)
    raise AssertionError("The firmware did not number the buses.")


def test_tags_follow_hot_plug_and_never_pass_to_another_disk(host):
    first, second = host.disk("sdb", "first"), host.disk("sdb", "second")
    guest = host.define(SCSI, USB, host.disk("vda", "root"), nic(MAC))
    guest.create()
    guest.attachDeviceFlags(first, LIVE)
    guest.attachDeviceFlags(host.disk("sdd", "stick", bus="usb"), LIVE | CONFIG)
    result = host.tag({"target": "sdb", "tag": "db"}, {"target": "sdd", "tag": "key"}, {"mac": MAC, "tag": "db2"})
    assert [change["name"] for change in result["changes"]] == ["db1: live tags", "db1: persistent tags"]
    assert "in the persistent XML, no single device has the serial 'first'" in result["findings"][0]["message"]
    assert result["domains"][0]["devices"] == host.info()["domains"][0]["devices"]
    assert result["domains"][0]["next_devices"] == host.info(inactive=True)["domains"][0]["devices"]
    assert [(one["bus"], one["address"]) for one in result["domains"][0]["devices"][:2]] == [
        ("scsi", "0:0:0:1"),
        ("usb", "0:1"),
    ]
    others = {"key": "stick", "db2": MAC}
    assert (host.roles(), host.roles(inactive=True)) == ({"db": "first", **others}, others)

    guest.detachDeviceFlags(first, LIVE)
    guest.attachDeviceFlags(second, LIVE)
    assert (host.roles(), codes(host.info()["findings"])) == (others, ["stale-tag"])
    guest.attachDeviceFlags(host.disk("sdc", "first"), LIVE | CONFIG)
    assert host.roles() == {"db": "first", **others}
    assert host.info()["domains"][0]["devices"][1]["address"] == "0:0:0:2"

    host.libvirtd.restart()
    assert host.info()["domains"][0]["running"], host.libvirtd.log
    assert host.roles() == {"db": "first", **others}
    host.libvirtd.qemu.lookupByName("db1").destroy()
    assert (host.roles(), host.info()["domains"][0]["running"]) == ({"db": "first", **others}, False)


def test_only_what_is_stated_changes(host):
    guest = host.define(disk("vda", "a"), disk("vdb", "b"), disk("vdc"), disk("vdd", "d"))
    host.tag(
        {"target": "vda", "tags": ["one", "two"]}, {"target": "vdb", "tag": "three"}, {"serial": "d", "tag": "four"}
    )
    assert not host.tag({"serial": "b", "tag": "three"})["changed"]
    (diff,) = host.tag({"target": "vda", "tag": "one"})["diff"]
    assert [side["tags"][0] for side in (diff["before"], diff["after"])] == [
        {"serial": "a", "tags": ["one", "two"]},
        {"serial": "a", "tags": ["one"]},
    ]
    assert "name its old device with tags: []" in host.refused({"target": "vdb", "tag": "one"})[0]
    host.tag({"target": "vdb", "tag": "one"}, {"target": "vda", "tags": []})
    assert host.roles() == {"one": "b", "four": "d"}

    guest.detachDeviceFlags(disk("vdb", "b"), CONFIG)
    assert codes(host.tag({"target": "vdc", "tag": "one"})["findings"]) == ["unmatchable-device"]
    guest.detachDeviceFlags(disk("vdc"), CONFIG)
    guest.attachDeviceFlags(disk("vdc", "another"), CONFIG)
    assert host.roles() == {"four": "d"}
    assert host.tag({"target": "vdc", "tags": []})["findings"] == []

    assert host.refused(prune=True)[1] == ["invalid-field"]
    host.tag({"target": "vda", "tag": "five"}, prune=True)
    assert host.roles() == {"five": "a"}
    host.tag(state="absent")
    assert "rackwright" not in guest.XMLDesc()


def test_any_tag_comes_back_as_it_was(host):
    chance = random.Random(5)
    letters = [*"<>&\"' \t\r\n\0\x1b%é\u2028\ufffe\U0001f4be\\$", "%41", "]]>", "&amp;"]
    tags = list(dict.fromkeys("".join(chance.choices(letters, k=chance.randint(1, 12))) for _ in range(200)))
    host.define(disk("vda", "a"), virtual_function(MAC, 1), function(2))
    uplink = {"host_address": "3b:02.0", "mac": "52:54:00:aa:00:02", "tag": "up", "vlan": 9}
    host.tag({"target": "vda", "tags": tags}, {"mac": MAC, "tag": "vf", "vf_trusted": True}, uplink)
    found = host.info()["domains"][0]["devices"]
    assert [(one["tags"], one.get("vf_trusted"), one.get("vlan")) for one in found] == [
        (tags, None, None),
        (["vf"], True, None),
        (["up"], False, 9),
    ]


def test_one_error_stops_every_write(host):
    guest = host.define(disk("vda", "a"))
    host.define(disk("vda", "a"), name="web1")
    tags = [{"target": "vda", "tag": "db"}]
    listed = [{"name": name, "tags": tags} for name in ("db1", guest.UUIDString().upper(), "wbe1")]
    message, found = host.refused(domains=[*listed, {"name": "web1", "tags": [{"mac": MAC, "tag": "x"}]}, {"tags": []}])
    assert found == ["duplicate-name", "invalid-field", "unknown-domain", "unmatched-tag"]
    assert "Did you mean web1?" in message


def test_what_would_harm_the_domain_is_refused(host):
    host.define(disk("vda", "a"), disk("vdb", "a"))
    assert "limit of 1 MiB" in host.refused({"target": "vda", "tags": [f"{n:060}" for n in range(15_000)]})[0]
    assert "2 devices have the serial" in host.refused({"serial": "a", "tags": []})[0]
    for folder in (host.folder / "a,b", host.folder / "it's"):
        options = {**host.options, "fw_cfg_dir": str(folder)}
        assert "fw_cfg_dir is" in failure_of("domain_device_tags", domains=[{"name": "db1"}], fw_cfg=True, **options)[0]


def test_fw_cfg_needs_qemu_on_this_host(host):
    options = {**host.options, "uri": host.libvirtd.test_uri}
    assert "only QEMU" in failure_of("domain_device_tags", domains=[{"name": "test"}], fw_cfg=True, **options)[0]
    # Only planned, so nothing connects to the host that the URI names.
    plan, parse = core("device_tags.hypervisor.plan.writes"), core("device_tags.hypervisor.parse.domains")
    guest = core("services.libvirt").Domain(host.define())
    settings = parse.parse_settings(
        "qemu+ssh://hv1.invalid/system", str(host.files), fw_cfg=True, prune=False, force=False
    )
    wanted = core("device_tags.hypervisor.model").Wanted("db1", [], False)
    sides = core("device_tags.hypervisor.inventory").sides_of(guest)
    assert plan.file_to_deliver(guest, sides[-1], wanted, settings) is None
    (found,) = plan.plan_domain(guest, sides, wanted, settings, {}).findings
    assert "Run the task on the hypervisor" in found.text


def test_a_domain_of_nova_needs_force(host):
    guest = host.define(disk("vda", "a"), more=NOVA)
    message, found = host.refused({"target": "vda", "tag": "db"}, ignore=["nova-domain"])
    assert (found, "server_devices" in message) == (["nova-domain"], True)
    (warning,) = host.tag({"target": "vda", "tag": "db"}, force=True)["findings"]
    assert (warning["severity"], host.roles()) == ("warning", {"db": "a"})
    assert "nova:instance" in guest.XMLDesc()


def test_a_newer_format_is_refused_and_hides_no_other_domain(host):
    newer = "<metadata><r:tags xmlns:r='urn:rackwright:openstack:device-tags' version='2'/></metadata>"
    host.define(disk("vda", "a"), more=newer)
    host.define(name="web1")
    assert host.refused({"target": "vda", "tag": "db"})[1] == ["unreadable-domain"]
    message, result = failure_of("device_metadata_info", uri=host.libvirtd.qemu_uri)
    assert "Upgrade the collection" in message
    assert (
        result["domains"] == host.info(ignore=["unreadable-domain"])["domains"] == host.info(domain="web1")["domains"]
    )
    assert "no domain has" in failure_of("device_metadata_info", uri=host.libvirtd.qemu_uri, domain="none")[0]


def test_a_transient_domain(host):
    host.libvirtd.qemu.createXML(domain(host.disk("vda", "a")), PAUSED)
    assert "transient" in host.refused({"target": "vda", "tag": "db"}, fw_cfg=True)[0]
    assert len(host.tag({"target": "vda", "tag": "db"})["changes"]) == 1
    assert (host.roles(), host.info()["domains"][0]["running"]) == ({"db": "a"}, True)


def test_the_adapter_bears_a_vanished_domain_and_a_missing_daemon(host, capfd):
    host.define(name="a")
    doomed = host.define(name="b")
    with core("services.libvirt").Libvirt(host.libvirtd.qemu_uri) as connection:
        listing = connection.described()
        assert next(listing)[0].name == "a"
        doomed.undefine()
        assert list(listing) == []
    message, _ = failure_of("device_metadata_info", uri=f"{host.libvirtd.qemu_uri}-none")
    assert message.startswith("Could not connect to libvirt")
    assert capfd.readouterr().err == ""


def test_the_document_reaches_the_guest_through_fw_cfg(host):
    name = core("device_tags.model").FW_CFG_NAME
    theirs = "<sysinfo type='fwcfg'><entry name='opt/com.example/x'>theirs</entry></sysinfo>"
    screen = (
        f"<graphics type='vnc' passwd='s3cret'><listen type='socket' socket='{host.libvirtd.folder}/vnc'/></graphics>"
    )
    guest = host.define(host.disk("vda", "a"), screen, more=theirs)
    original = guest.XMLDesc(SECURE)
    assert "s3cret" not in str(host.tag({"target": "vda", "tag": "old"}, fw_cfg=True))
    result = host.tag({"target": "vda", "tag": "new"})
    assert [change["name"] for change in result["changes"]] == ["db1: fw_cfg file", "db1: persistent tags"]
    guest.createWithFlags(PAUSED)
    devices = host.info()["domains"][0]["devices"]
    assert json.loads(read_fw_cfg(guest, name)) == {"uuid": guest.UUIDString(), "devices": devices}
    assert devices[0]["tags"] == ["new"]

    host.tag(fw_cfg=False)
    assert (name in guest.XMLDesc(), name in guest.XMLDesc(INACTIVE), host.roles()) == (True, False, {"new": "a"})
    host.tag(fw_cfg=True)
    host.tag(state="absent")
    assert guest.XMLDesc(SECURE | INACTIVE).replace("  <metadata/>\n", "") == original


@pytest.mark.parametrize(("stem", "is_clone"), [("7c1e52aa-90b3-4d6f-8a21-5f0c3b9e7d14", True), ("mine", False)])
def test_a_clone_gets_its_own_fw_cfg_file_and_a_foreign_entry_stays(host, stem, is_clone):
    name, other = core("device_tags.model").FW_CFG_NAME, host.folder / f"{stem}.json"
    other.write_text("another's")
    entry = f"<sysinfo type='fwcfg'><entry name='{name}' file='{other}'/></sysinfo>"
    guest = host.define(disk("vda", "a"), more=entry)
    host.tag({"target": "vda", "tag": "db"})
    delivered = ElementTree.fromstring(guest.XMLDesc()).find("sysinfo/entry").get("file")
    own = host.folder / f"{guest.UUIDString()}.json"
    assert (delivered, own.exists(), other.read_text()) == (str(own if is_clone else other), is_clone, "another's")


# The machine, its PCI controllers, and the addresses of three disks. libvirt adds the rest.
LAYOUTS = {
    "q35, with spare ports, where an e1000 needs a bridge": (
        "q35",
        [controller(n, "pcie-root-port") for n in range(1, 9)],
        ["", "", ""],
    ),
    "q35 with an expander": (
        "q35",
        [controller(9, "pcie-expander-bus", "<target busNr='180'/>"), controller(10, "pcie-root-port", pci(0, 9))],
        ["", "", pci(0, 10)],
    ),
    "pc with bridges out of order": (
        "pc",
        [
            controller(1, "pci-bridge", pci(9)),
            controller(2, "pci-bridge", pci(8)),
            controller(3, "pci-expander-bus", "<target busNr='200'/>"),
        ],
        [pci(1, 1), pci(1, 2), pci(1, 3)],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pci_addresses_are_those_that_the_firmware_gives(host, layout):
    machine, controllers, addresses = LAYOUTS[layout]
    disks = [host.disk(f"vd{letter}", letter, address) for letter, address in zip("abc", addresses, strict=True)]
    guest = host.define(*controllers, *disks, nic(MAC, model="e1000"), machine=machine)
    guest.create()
    real = real_addresses(guest, 4)
    tags = [*({"serial": letter, "tag": letter} for letter in "abc"), {"mac": MAC, "tag": "n"}]
    ours = [device["address"] for device in compute(guest.XMLDesc(), tags)["devices"]]
    assert ours == [real[alias] for alias in ("virtio-disk0", "virtio-disk1", "virtio-disk2", "net0")]
    indexes = [one.get("bus")[2:] for one in ElementTree.fromstring(guest.XMLDesc()).iterfind("devices/disk/address")]
    assert [address[5:7] for address in ours[:3]] != indexes


def seeded_case(host, seed):
    chance = random.Random(seed)
    machine = chance.choice(["pc", "q35"])
    devices, disks, ports = [SCSI, USB], [], []
    for letter in "abcd"[: chance.randint(1, 4)]:
        bus = chance.choice(["virtio", "virtio", "scsi", "usb", "sata", "ide" if machine == "pc" else "sata"])
        target = {"virtio": "vd", "ide": "hd"}.get(bus, "sd") + letter
        disks.append({"target": target, "serial": chance.choice([None, f"vol-{letter}", f"vol-{letter}"])})
        devices.append(disk(target, disks[-1]["serial"], bus=bus))
    for slot in range(chance.randint(1, 4)):
        port, kind = {"mac": f"fa:16:3e:00:00:0{slot}"}, chance.choice(["virtio", "virtio", "vf", "pf"])
        if kind == "vf":
            port |= {"vlan": chance.choice([None, 100 + slot]), "vf_trusted": chance.random() < 0.5}
            devices.append(virtual_function(port["mac"], slot, vlan=port["vlan"]))
        else:
            port |= {"host_address": f"0000:3b:{slot:02x}.0"} if kind == "pf" else {}
            devices.append(function(slot) if kind == "pf" else nic(port["mac"]))
        ports.append(port)
    for group in (disks, ports):
        for number, one in enumerate(group):
            one["tag"] = f"role {number}" if one.get("vf_trusted") or chance.random() < 0.7 else None
    xml = host.define(*devices, name=f"seed{seed}", machine=machine).XMLDesc()
    return {"xml": xml, "disks": disks, "ports": ports}


def test_nova_agrees_but_for_the_documented_differences(host):
    cases = [seeded_case(host, seed) for seed in range(60)]
    schema, seen = Draft7Validator(core("device_tags.schema").schema()), set()
    for case, theirs in zip(cases, oracle.ask("nova_devices", cases), strict=True):
        schema.validate({"devices": theirs})
        assert errors(plugin("filter.device_metadata_findings").device_metadata_findings(theirs)) == []
        tags = [{**one, "vlan": None} for one in case["disks"] + case["ports"] if one["tag"]]
        ours = compute(case["xml"], tags)["devices"]
        schema.validate({"devices": ours})
        for our, nova in zip(ours, theirs, strict=True):
            expected = {field: value for field, value in nova.items() if value is not None}
            if our["bus"] != "pci":
                assert (nova["bus"], nova["address"]) == (our["bus"].replace("sata", "none"), "none")
                seen.add(our["bus"])
                # libvirt gives a USB disk its port only at the start.
                assert "address" in our or our["bus"] == "usb"
                our, expected = ({**one, "bus": None, "address": None} for one in (our, expected))
            elif nova["address"].startswith("0000:3b:"):
                source = f"devices/hostdev/source/address[@slot='0x{nova['address'][8:10]}']/../../address"
                guest = ElementTree.fromstring(case["xml"]).find(source)
                expected["address"] = f"0000:{guest.get('bus')[2:]}:{guest.get('slot')[2:]}.0"
                seen.add("function")
            seen |= {field for field in ("vlan", "vf_trusted") if our.get(field)} | {"tags" in our}
            assert our == expected
    assert seen == {"scsi", "usb", "sata", "ide", "function", "vlan", "vf_trusted", True, False}


@pytest.mark.host_code
def test_the_role(host):
    system.require(*system.DRIVE_IMAGES)
    guest = host.define(host.disk("vda", "root"), host.disk("vdb", "data"), nic(MAC))
    molecule(
        "device_tags",
        None,
        host.folder / "molecule",
        HYPERVISOR_URI=host.libvirtd.qemu_uri,
        HYPERVISOR_FOLDER=str(host.folder),
    )
    assert host.roles() == {"db": "data", "wan": MAC}
    assert str(host.folder / f"{guest.UUIDString()}.json") in guest.XMLDesc()


def test_the_playbook_takes_answers_as_text(host):
    host.define(disk("vda", "a"), disk("vdb", "b"))
    host.tag({"target": "vda", "tag": "old"})
    answers = {
        "device_tags_group": "localhost",
        "device_tags_uri": host.libvirtd.qemu_uri,
        "device_tags_domains": "- name: db1\n  tags: [{target: vdb, tag: new}]",
        "device_tags_prune": "yes",
        "device_tags_fw_cfg": "",
        "device_tags_fw_cfg_dir": str(host.files),
        "device_tags_become": "no",
    }
    done = ansible_playbook("rackwright.openstack.tag_devices", "--diff", "-e", json.dumps(answers))
    assert (done.returncode, host.roles()) == (0, {"new": "b"}), done.stdout
    assert "+++ after: db1: persistent tags" in done.stdout

    answers |= {"device_tags_domains": [{"name": "db1", "state": "absent"}]}
    answers |= {"device_tags_config_drives": f"db2: {host.folder}/db2.iso"}
    done = ansible_playbook("rackwright.openstack.tag_devices", "-e", json.dumps(answers))
    assert (done.returncode, host.roles()) == (2, {"new": "b"}), done.stdout
    assert "has to give each domain a path of its own" in done.stdout


def test_a_libvirt_without_domains_is_not_taken_for_a_host_without_tags(tmp_path):
    (tmp_path / "node.xml").write_text("<node/>")
    uri, gone = f"test://{tmp_path}/node.xml", [{"name": "db1", "state": "absent"}]
    assert codes(call_module("device_metadata_info", uri=uri)["findings"]) == ["incomplete-listing"]
    assert codes(call_module("domain_device_tags", uri=uri, domains=gone)["findings"]) == ["incomplete-listing"]
    assert call_module("domain_device_tags", uri="test:///default", domains=gone)["findings"] == []
