"""The test guest as a libvirt domain, with systemd as its first process, real udevd, and an /etc that lasts.

Of the machine's own units only udev's are there. Its NICs are on a hub inside QEMU, which leads nowhere.
"""

import json
import shutil
import socket
import time
from pathlib import Path
from xml.sax.saxutils import quoteattr

from tests.environment import ROOT, system

from . import KERNEL_OPTIONS, Line, Machine, initramfs

SYSTEMD_PATHS = (
    "SYSTEMD_UNIT_PATH=/etc/systemd/system:/etc/base-units:/run/systemd/transient SYSTEMD_GENERATOR_PATH=/none"
)
SYSTEMD = "/lib/systemd/systemd --unit=multi-user.target --log-target=console --default-standard-output=tty"
_START = f"""
mount -t 9p -o trans=virtio,version=9p2000.L,cache=mmap kept /mnt
mount --bind /mnt/etc /etc
mount --bind /mnt/usr/local /usr/local
export {SYSTEMD_PATHS}
exec {SYSTEMD}
"""
_BORROWED = (
    *("systemd-udevd.service", "systemd-udevd-control.socket", "systemd-udevd-kernel.socket"),
    *("sysinit.target", "basic.target", "multi-user.target", "local-fs.target", "local-fs-pre.target"),
    *("network-pre.target", "network.target", "network-online.target", "timers.target", "shutdown.target"),
)
# Rules that start a program for each device, and a look at every other device, would take an emulated CPU too long.
_SPARED = ("80-drivers", "99-systemd")
_COLDPLUG = """[Unit]
DefaultDependencies=no
Wants=systemd-udevd.service
After=systemd-udevd-kernel.socket systemd-udevd-control.socket
Before=sysinit.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=udevadm trigger --action=add --subsystem-match=block --subsystem-match=net
"""
_AGENT = f"""[Unit]
After=multi-user.target
[Service]
WorkingDirectory={ROOT}
Environment=PATH=/usr/local/sbin:/usr/sbin:/usr/bin:/boot/bin HOME=/root
ExecStart={initramfs.AGENT}
"""
_DOMAIN = """<domain type='qemu' xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'>
  <name>{name}</name><memory unit='MiB'>768</memory>
  <os>
    <type arch='x86_64' machine='{machine}'>hvm</type>
    <kernel>{kernel}</kernel><initrd>{initrd}</initrd><cmdline>{options}</cmdline>
  </os>
  <features><acpi/></features><on_reboot>destroy</on_reboot>
  <devices>
    <serial type='file'><source path={console}/></serial>
    <serial type='unix'><source mode='connect' path={line}/></serial>
    <memballoon model='none'/>
    {devices}
  </devices>
  <qemu:commandline>{ports}</qemu:commandline>
  <qemu:override>{rewired}</qemu:override>
</domain>"""
# libvirt knows no hub. So each NIC is declared with a socket that nobody calls, and then moved from it to the hub.
_NIC = """<interface type='server'><mac address='{mac}'/><source address='127.0.0.1' port='{port}'/>
  <model type='{model}'/><rom enabled='no'/><alias name='ua-nic{port}'/></interface>"""
_PORT = "<qemu:arg value='-netdev'/><qemu:arg value='hubport,id=port{},hubid=0'/>"
_REWIRED = """<qemu:device alias='ua-nic{0}'>
  <qemu:frontend><qemu:property name='netdev' type='string' value='port{0}'/></qemu:frontend></qemu:device>"""
_SHARE = "<filesystem accessmode='squash' multidevs='remap'><source dir={}/><target dir='{}'/>{}</filesystem>"


class Domain(Machine):
    """`devices` is libvirt's XML, and `nics` has the model of each MAC. `root` holds its /etc and /usr/local."""

    def __init__(self, libvirtd, directory, machine, devices, nics, modules=()):
        super().__init__(directory, modules, (*system.UDEV, *system.UNITS))
        self.name, self.root = machine, self.directory / "kept"
        self.etc = self.root / "etc"
        self._address = libvirtd.folder / f"{machine}.line"
        write_system(self.root, _AGENT)
        shares = [_SHARE.format(_quoted(path), f"share{n}", "<readonly/>") for n, path in enumerate(self.folders)]
        shares.append(_SHARE.format(_quoted(self.root), "kept", ""))
        ports = dict(enumerate(nics.items(), 5000 + 100 * libvirtd.qemu.numOfDefinedDomains()))
        interfaces = [_NIC.format(mac=mac, model=model, port=port) for port, (mac, model) in ports.items()]
        self.domain = libvirtd.qemu.defineXML(
            _DOMAIN.format(
                name=self.name,
                machine=machine,
                kernel=self.kernel,
                initrd=initramfs.build(self.directory, self.module_files, self.folders, _START),
                options=f"{KERNEL_OPTIONS} systemd.show_status=no usb_storage.delay_use=0 scsi_mod.scan=sync",
                console=_quoted(self.console),
                line=_quoted(self._address),
                devices="\n".join([*shares, *devices, *interfaces]),
                ports="".join(map(_PORT.format, ports)),
                rewired="".join(map(_REWIRED.format, ports)),
            )
        )

    def start(self):
        """Returns once the guest has reached multi-user.target."""
        self._address.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as door:
            door.bind(str(self._address))
            door.listen()
            self.domain.create()
            self._agent = Line(door.accept()[0])
        self._receive(self._agent)

    def stop(self):
        self._kill()
        self._agent.close()

    def plug_nic(self, mac):
        """Past libvirt, which would not move it to the hub."""
        import libvirt_qemu

        port = {"type": "hubport", "id": "late", "hubid": 0}
        card = {"driver": "virtio-net-pci", "netdev": "late", "mac": mac, "romfile": "", "addr": "0x1e"}
        for command, arguments in (("netdev_add", port), ("device_add", card)):
            answer = libvirt_qemu.qemuMonitorCommand(
                self.domain, json.dumps({"execute": command, "arguments": arguments}), 0
            )
            assert "return" in json.loads(answer), answer

    def unplug(self, xml, flags):
        """libvirt waits only a few seconds for the guest to let go."""
        present = self.domain.XMLDesc()
        self.domain.detachDeviceFlags(xml, flags)
        for _ in range(600):
            if self.domain.XMLDesc() != present:
                return
            time.sleep(0.1)
        raise TimeoutError("The guest keeps the device.")

    def _kill(self):
        if self.domain.isActive():
            self.domain.destroy()


def write_system(root, agent):
    """The /etc of a guest with systemd. `agent` is the unit that starts last."""
    etc = root / "etc"
    units = etc / "base-units"
    for folder in (units, root / "usr/local/sbin"):
        folder.mkdir(parents=True)
    for name in _BORROWED:
        shutil.copy(Path("/lib/systemd/system", name), units)
    files = {
        "base-units/systemd-udev-trigger.service": _COLDPLUG,
        "base-units/agent.service": agent,
        "base-units/sysinit.target.d/udev.conf": "[Unit]\nWants=systemd-udev-trigger.service\n",
        "base-units/multi-user.target.d/agent.conf": "[Unit]\nDefaultDependencies=no\nWants=agent.service\n",
        "udev/udev.conf": "resolve_names=late\nchildren_max=1\n",
        **{f"udev/rules.d/{name}.rules": "" for name in _SPARED},
        "machine-id": f"{1:032x}\n",
        "passwd": "root:x:0:0::/root:/bin/sh\n",
        "group": "root:x:0:\ndisk:x:6:\ncdrom:x:24:\n",
    }
    for name, text in files.items():
        (etc / name).parent.mkdir(parents=True, exist_ok=True)
        (etc / name).write_text(text)


def _quoted(path):
    return quoteattr(str(path))
