"""A real libvirtd and QEMU. The domains run firmware, and no operating system."""

import json

from tests.support.domain_xml import disk, domain
from tests.support.modules import call_module, codes, errors, failure_of

MAC = "52:54:00:aa:00:01"
LIVE, CONFIG, PAUSED, SECURE, INACTIVE = 1, 2, 1, 1, 2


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


def monitor(guest, command, **arguments):
    import libvirt_qemu

    return json.loads(
        libvirt_qemu.qemuMonitorCommand(guest, json.dumps({"execute": command, "arguments": arguments}), 0)
    )["return"]
