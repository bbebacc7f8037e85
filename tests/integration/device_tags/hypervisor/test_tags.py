"""Tags are stored, followed and refused."""

import random

from tests.support import core
from tests.support.compute_host import until
from tests.support.domain_xml import SCSI, USB, disk, domain, function, nic, virtual_function
from tests.support.modules import call_module, codes, failure_of

from .rig import CONFIG, LIVE, MAC, PAUSED

NOVA = "<metadata><nova:instance xmlns:nova='http://openstack.org/xmlns/libvirt/nova/1.1'/></metadata>"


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
    until(lambda: "<serial>first</serial>" not in guest.XMLDesc())  # libvirt itself waits only five seconds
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


def test_a_domain_of_nova_needs_force(host):
    guest = host.define(disk("vda", "a"), more=NOVA)
    assert [(one["code"], one["severity"]) for one in host.info()["findings"]] == [("nova-domain", "warning")]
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


def test_a_libvirt_without_domains_is_not_taken_for_a_host_without_tags(tmp_path):
    (tmp_path / "node.xml").write_text("<node/>")
    uri, gone = f"test://{tmp_path}/node.xml", [{"name": "db1", "state": "absent"}]
    assert codes(call_module("device_metadata_info", uri=uri)["findings"]) == ["incomplete-listing"]
    assert codes(call_module("domain_device_tags", uri=uri, domains=gone)["findings"]) == ["incomplete-listing"]
    assert call_module("domain_device_tags", uri="test:///default", domains=gone)["findings"] == []
