"""Pieces of libvirt domain XML. What is left out, such as an address, a real libvirtd fills in."""

from xml.sax.saxutils import escape, quoteattr

_BUSES = {"vd": "virtio", "sd": "scsi", "hd": "ide", "xv": "xen"}
SCSI = "<controller type='scsi' model='virtio-scsi'/>"
USB = "<controller type='usb' model='qemu-xhci'/>"


def domain(*devices, name="db1", kind="qemu", machine="pc", more=""):
    system = f"<os><type arch='x86_64' machine='{machine}'>hvm</type></os>"
    if kind == "test":
        system = "<os><type>hvm</type></os>"
    return (
        f"<domain type='{kind}'><name>{escape(name)}</name><memory unit='MiB'>64</memory>{system}{more}"
        f"<devices>{''.join(devices)}</devices></domain>"
    )


def disk(target, serial=None, address="", *, bus=None, file="/nonexistent"):
    serial = f"<serial>{escape(serial)}</serial>" if serial else ""
    return (
        f"<disk type='file'><driver name='qemu' type='raw'/><source file={quoteattr(str(file))}/>"
        f"<target dev='{target}' bus='{bus or _BUSES[target[:2]]}'/>{serial}{address}</disk>"
    )


def nic(mac, more="", *, kind="user", model="virtio"):
    model = f"<model type='{model}'/><rom enabled='no'/>" if kind == "user" else ""
    return f"<interface type='{kind}'><mac address='{mac}'/>{model}{more}</interface>"


def virtual_function(mac, host_slot, more="", *, vlan=None):
    vlan = "" if vlan is None else f"<vlan><tag id='{vlan}'/></vlan>"
    return nic(mac, f"<source>{pci(host_slot, bus=0x3B)}</source>{vlan}{more}", kind="hostdev")


def function(host_slot, address=""):
    source = f"<address domain='0x0000' bus='0x3b' slot='{host_slot:#04x}' function='0x0'/>"
    return f"<hostdev mode='subsystem' type='pci'><source>{source}</source>{address}</hostdev>"


def pci(slot, bus=0, function=0):
    return f"<address type='pci' domain='0x0000' bus='{bus:#04x}' slot='{slot:#04x}' function='{function:#x}'/>"


def drive(controller=0, bus=0, target=0, unit=0):
    return f"<address type='drive' controller='{controller}' bus='{bus}' target='{target}' unit='{unit}'/>"


def controller(index, model, more=""):
    return f"<controller type='pci' index='{index}' model='{model}'>{more}</controller>"
