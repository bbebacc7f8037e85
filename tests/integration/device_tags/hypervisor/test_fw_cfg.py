"""The document reaches the guest as a file of QEMU's firmware configuration."""

import json
import struct
from xml.etree import ElementTree

import pytest

from tests.support import core
from tests.support.domain_xml import disk
from tests.support.modules import failure_of

from .rig import INACTIVE, PAUSED, SECURE, monitor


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
