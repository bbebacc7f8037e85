"""What a domain's XML says about the devices that can have a role."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from ....errors import InputError
from ....files.xml_text import read_xml
from ....values import shown
from ...model import MAX_DEVICES, Device, are_one_disk
from ...schema import DISK, HIGHEST_VLAN, MAC, NIC, NONE
from .addresses import BadValueError, guest_address, number, pci_address, pci_bus_numbers, xen_disk_number

# The type of a passed-through PCI function, until a tag says whether it is a NIC or a disk.
FUNCTION = "function"
_NOVA_NAMESPACES = "{http://openstack.org/xmlns/libvirt/nova/"
_SOURCE_NAMES = ("file", "dev", "dir", "name", "pool", "volume")
_BUS_BY_PREFIX = {"hd": "ide", "sd": "scsi", "xvd": "xen"}


@dataclass(frozen=True, eq=False)
class Hardware:
    device: Device  # without tags
    target: str | None = None
    host_address: str | None = None
    listed_untagged: bool = False
    source: tuple[str, ...] = ()  # what holds a disk's data

    @property
    def names(self) -> dict[str, str]:
        """All that a tag can name it by."""
        device = self.device
        names = {
            "target": self.target,
            "serial": device.serial,
            "mac": device.mac,
            "host_address": self.host_address,
            "guest_address": device.address if device.bus == "pci" else None,
        }
        return {field: value for field, value in names.items() if value}


class Definition:
    """One XML of a domain: as it runs, or as it starts next."""

    def __init__(self, source: str, xml: str) -> None:
        self.root = read_xml(source, xml)
        if self.root.tag != "domain":
            raise InputError(
                f"{source} starts with {shown(self.root.tag)}. Give a <domain>, as virsh dumpxml prints it."
            )
        try:
            self.hardware = list(_hardware(self.root))
        except BadValueError as error:
            raise InputError(f"{source}: {error}. Give the XML as virsh dumpxml prints it.") from None
        if len(self.hardware) > MAX_DEVICES:
            raise InputError(f"{source} has more than the limit of {MAX_DEVICES:,} devices. Give a real domain's XML.")
        self.named: dict[tuple[str, str], list[Hardware]] = {}
        for one in self.hardware:
            for name in one.names.items():
                self.named.setdefault(name, []).append(one)

    def are_one_disk(self, devices: Sequence[Device]) -> bool:
        """The XML shows what a document cannot: that two disks only happen to have the same serial."""
        if not are_one_disk(devices):
            return False
        return len({one.source for one in self.named.get(("serial", devices[0].serial or ""), ())}) <= 1

    @property
    def is_running(self) -> bool:
        return self.root.get("id", "-1") != "-1"

    @property
    def is_novas(self) -> bool:
        return any(element.tag.startswith(_NOVA_NAMESPACES) for element in self.root.iterfind("metadata/*"))


def _hardware(root: Element) -> Iterator[Hardware]:
    hypervisor = root.get("type", "")
    for devices in root.iterfind("devices"):
        buses, nics = pci_bus_numbers(devices), 0
        for element in devices:
            if element.tag == "disk":
                yield _disk(element, hypervisor, buses)
            elif element.tag == "interface":
                yield _nic(element, hypervisor, buses, nics)
                nics += 1
            elif element.tag == "hostdev" and element.get("type") == "pci":
                yield Hardware(
                    Device(FUNCTION, "pci", guest_address(element, None, buses)[1]), None, _host_address(element)
                )


def _attribute(element: Element, child: str, name: str) -> str | None:
    found = element.find(child)
    return None if found is None else found.get(name) or None


def _host_address(element: Element) -> str | None:
    address = element.find("source/address[@slot]")
    return None if address is None else pci_address(address)


def _disk(element: Element, hypervisor: str, buses: Mapping[int, int | None]) -> Hardware:
    target = _attribute(element, "target", "dev") or ""
    implied = next((bus for prefix, bus in _BUS_BY_PREFIX.items() if target.startswith(prefix)), None)
    bus, serial = _attribute(element, "target", "bus") or implied, element.findtext("serial") or None
    if hypervisor == "lxc":
        device = Device(DISK, NONE, serial=serial, path=f"/dev/{target}")
    elif bus == "xen":
        address = xen_disk_number(target)
        device = Device(DISK, bus, address, serial, path=address and f"/dev/{target}")
    else:
        device = Device(DISK, *guest_address(element, bus, buses), serial=serial)
    source = tuple(_attribute(element, "source", name) or "" for name in _SOURCE_NAMES)
    return Hardware(device, target, source=source)


def _nic(element: Element, hypervisor: str, buses: Mapping[int, int | None], position: int) -> Hardware:
    mac = _attribute(element, "mac", "address")
    if mac and not re.fullmatch(MAC, mac):
        raise BadValueError(f"{shown(mac)} is not a MAC address")
    kind, devname = element.get("type"), None
    bus, address = guest_address(element, None, buses)
    if hypervisor == "lxc":
        bus, address = NONE, None
        devname = _attribute(element, "guest", "dev") or _attribute(element, "guest", "actual") or f"eth{position}"
    elif hypervisor == "xen" and bus == NONE and kind != "hostdev":
        # After an unplug the position is no longer the number, but the name of the host's end still has it.
        backend = re.fullmatch(r"vif[0-9]+\.([0-9]+)(-emu)?", _attribute(element, "target", "dev") or "")
        bus, address = "xen", backend[1] if backend else str(position)
    vlan = _vlan(element)
    device = Device(NIC, bus, address, mac=mac and mac.lower(), devname=devname, vlan=vlan, vf_trusted=False)
    # Nova lists an SR-IOV port that has a VLAN even if it has no tag.
    return Hardware(
        device, None, _host_address(element), bool(mac) and vlan is not None and kind in ("hostdev", "direct")
    )


def _vlan(element: Element) -> int | None:
    tags = element.findall("vlan/tag")
    if len(tags) != 1 or _attribute(element, "vlan", "trunk") == "yes":
        return None
    vlan = number(tags[0], "id")
    if vlan > HIGHEST_VLAN:
        raise BadValueError(f"{vlan} is not a VLAN")
    return vlan
