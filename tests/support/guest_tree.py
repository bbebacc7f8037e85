"""A made-up guest in a folder: its /sys and udev's records. Real udevadm can run the rules on it."""

import json
import os
import subprocess
from pathlib import Path

from tests.environment import system

from . import plugin
from .modules import call_module

PROGRAM_FILES = {"program": [("guest-device-roles", plugin("plugin_utils._program").build("guest-device-roles"))]}
RULES = "etc/udev/rules.d/70-guest-device-roles.rules"
_SERIAL_KEYS = {"virtio": "ID_SERIAL", "scsi": "ID_SCSI_SERIAL", "ata": "ID_SERIAL_SHORT", "usb": "ID_SERIAL_SHORT"}
# udevadm test really writes, and would rename a real NIC that has the same index.
_SEALED = """
root=$1 action=$2; shift 2
mount --bind /dev/null $root/dev/null
mount --bind $root/none /lib/udev/rules.d
for folder in sys dev run etc; do mount --rbind $root/$folder /$folder; done
for device; do udevadm test --action=$action $device; done
"""


class GuestTree:
    def __init__(self, root):
        self.root, self._count = Path(root), 0
        for name in ("sys/class/block", "sys/class/net", "run/udev/data", "etc/udev/rules.d", "dev", "none"):
            (self.root / name).mkdir(parents=True)
        self._write("dev", null="")
        self._write("usr/sbin", ip="")
        self.source = self.root / "meta_data.json"

    def disk(self, name, serial, kind="virtio", place=None, partitions=0, **more):
        """`serial` is what the guest sees. A rule stands in for those that would ask the hardware."""
        properties = {_SERIAL_KEYS[kind]: serial, "ID_PATH": place or f"pci-{name}", **more}
        properties |= {} if kind == "virtio" else {"ID_BUS": kind}
        for number in range(partitions + 1):
            node, self._count = f"{name}{number or ''}", self._count + 1
            folder = f"sys/devices/pci/{name}/block/{name}" + (f"/{node}" if number else "")
            event = f"MAJOR=240\nMINOR={self._count}\nDEVNAME={node}\nDEVTYPE={'partition' if number else 'disk'}"
            self._device(
                folder, "block", uevent=event, dev=f"240:{self._count}", **({"partition": number} if number else {})
            )
            self._write(
                "run/udev/data", **{f"b240:{self._count}": "\n".join(f"E:{k}={v}" for k, v in properties.items())}
            )
        stated = ", ".join(f'ENV{{{key}}}="{value}"' for key, value in properties.items())
        self._write("etc/udev/rules.d", **{f"60-{name}.rules": f'KERNEL=="{name}|{name}[0-9]*", {stated}'})

    def nic(self, name, mac, *, virtual=False, own_mac=None):
        """With `own_mac`, it is in a bond and has borrowed `mac`."""
        self._count += 1
        parent, index = f"sys/devices/{'virtual' if virtual else f'pci/{name}'}", 1000 + self._count
        files = {"address": mac, "addr_assign_type": 3 if own_mac else 0, "ifindex": index, "flags": "0x1002"}
        folder = self._device(f"{parent}/net/{name}", "net", uevent=f"INTERFACE={name}\nIFINDEX={index}", **files)
        if not virtual:
            self._write(parent, uevent="DRIVER=virtio_net")
            (self.root / parent / "driver").symlink_to("../../../bus/virtio/drivers/virtio_net")
            (folder / "device").symlink_to(f"../../../{name}")
        if own_mac:
            self._write(folder / "bonding_slave", perm_hwaddr=own_mac)

    def unplug(self, name):
        for link in (self.root / "sys/class").glob(f"*/{name}*"):
            link.unlink()

    def publish(self, *devices, **more):
        self.source.write_text(json.dumps({**more, "devices": devices}))

    def options(self, **options):
        """The source is always named, so that no test can reach for the metadata service."""
        return {"root": str(self.root), "sources": [str(self.source)], "files": PROGRAM_FILES, **options}

    def run(self, **options):
        return call_module("guest_device_roles", **self.options(**options))

    def roles(self, *devices, **options):
        self.publish(*devices)
        return self.run(**options)["ansible_facts"]["device_roles"]

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_symlink() or path.is_file())
        return {
            str(path.relative_to(self.root)): os.readlink(path) if path.is_symlink() else path.read_bytes()
            for path in paths
        }

    def udev(self, *names, action="add"):
        """Runs the rules on these devices, or on all. Returns what udevadm printed."""
        system.require(*system.UDEV)
        devices = [f"/{link.relative_to(self.root)}" for link in sorted(self.root.glob("sys/class/*/*"))]
        chosen = [device for device in devices if not names or Path(device).name in names]
        user = ["--map-root-user"] if os.geteuid() else []
        done = subprocess.run(
            ["unshare", *user, "--mount", "--net", "sh", "-ec", _SEALED, "sh", self.root, action, *chosen],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "SYSTEMD_DEVICE_VERIFY_SYSFS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stderr + done.stdout

    def links(self):
        """Every link below /dev but udev's own by number, with the name of the node that it leads to."""
        found = (path for path in (self.root / "dev").rglob("*") if path.is_symlink() and path.parent.name != "block")
        return {f"/{path.relative_to(self.root)}": Path(os.readlink(path)).name for path in found}

    def record(self, name, prefix):
        """From udev's record of a device: Q: has its tags, and E: its properties."""
        (folder,) = self.root.glob(f"sys/class/*/{name}")
        kind, number = ("b", "dev") if folder.parent.name == "block" else ("n", "ifindex")
        path = self.root / "run/udev/data" / f"{kind}{(folder / number).read_text().strip()}"
        lines = path.read_text().splitlines() if path.exists() else []
        return {line.removeprefix(prefix) for line in lines if line.startswith(prefix)}

    def _device(self, name, subsystem, **files):
        folder, listing = self._write(name, **files), self.root / "sys/class" / subsystem
        (folder / "subsystem").symlink_to(os.path.relpath(listing, folder))
        (listing / folder.name).symlink_to(os.path.relpath(folder, listing))
        return folder

    def _write(self, name, /, **files):
        folder = self.root / name
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            (folder / file).write_text(f"{text}\n")
        return folder


def tagged_disk(serial, *tags, bus="pci", **more):
    return {"type": "disk", "bus": bus, "serial": serial, "tags": list(tags), **more}


def tagged_nic(mac, *tags):
    return {"type": "nic", "bus": "pci", "mac": mac, "tags": list(tags)}
