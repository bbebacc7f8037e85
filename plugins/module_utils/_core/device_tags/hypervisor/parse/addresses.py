"""Where a guest sees a device, from the <address> in its domain's XML."""

from __future__ import annotations

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from ....values import shown
from ...schema import ADDRESSES, NONE

GuestAddress = tuple[str, "str | None"]  # bus and address

_DRIVE_PARTS = {"scsi": ("controller", "bus", "target", "unit"), "ide": ("bus", "unit"), "sata": ("controller", "unit")}
# An expander is a root of its own, with a stated number. One for plain PCI has a bridge built in, which takes the next.
_EXPANDERS = {"pcie-expander-bus": 0, "pci-expander-bus": 1}
_HIGHEST_BUS = 255
_NUMBER = re.compile(r"0[xX](?P<hex>[0-9a-fA-F]{1,8})|(?P<decimal>[0-9]{1,10})")


class BadValueError(ValueError):
    """The XML is well-formed, but libvirt would not have written it."""


def number(element: Element, name: str) -> int:
    """libvirt reads the parts of PCI and CCW addresses as C does, and others as decimals."""
    text = element.get(name, "0").strip()
    found = _NUMBER.fullmatch(text)
    as_c = element.get("type") in ("pci", "ccw") or "slot" in element.attrib
    base = 16 if found and found["hex"] else 8 if as_c and text.startswith("0") else 10
    if not found or (base == 8 and not set(text) <= set("01234567")):
        raise BadValueError(f"{name}={shown(text)} of an <{element.tag}> is not a number")
    return int(text, base)


def pci_address(address: Element, bus: int | None = None) -> str:
    domain, stated, slot, function = (number(address, part) for part in ("domain", "bus", "slot", "function"))
    return f"{domain:04x}:{stated if bus is None else bus:02x}:{slot:02x}.{function:x}"


def pci_bus_numbers(devices: Element) -> dict[int, int | None]:
    """The bus in the XML is a controller's index. Firmware numbers the buses itself, depth first, in order of slots.

    Empty if libvirt has yet to place some controller. None for a bus whose number does not follow from the XML.
    """
    controllers = {number(one, "index"): one for one in devices.iterfind("controller[@type='pci']")}
    controllers.pop(0, None)
    below: dict[int, list[tuple[int, int, int]]] = {}
    roots = [(0, 0)]
    for index, controller in controllers.items():
        model, address = controller.get("model"), controller.find("address[@slot]")
        target = controller.find("target[@busNr]")
        if model in _EXPANDERS:
            roots += [] if target is None else [(index, number(target, "busNr") + _EXPANDERS[model])]
        elif address is not None:
            position = (number(address, "slot"), number(address, "function"), index)
            below.setdefault(number(address, "bus"), []).append(position)
        elif model != "pci-root":
            return {}
    if len(controllers) != max(controllers, default=0):
        return {}
    numbers: dict[int, int | None] = dict.fromkeys(controllers)
    for root, bus in roots:
        waiting = [root]
        while waiting and bus <= _HIGHEST_BUS:
            index = waiting.pop()
            numbers[index], bus = bus, bus + 1
            waiting += [child for *_, child in sorted(below.get(index, ()), reverse=True)]
    return numbers


def guest_address(device: Element, bus: str | None, pci_buses: Mapping[int, int | None]) -> GuestAddress:
    """`bus` is the one that a disk's <target> names."""
    address = device.find("address")
    kind = None if address is None else address.get("type")
    if bus not in (*_DRIVE_PARTS, "usb"):
        bus = kind if kind in ("pci", "ccw", "usb") else NONE
    if address is None or bus == NONE or not address.attrib.keys() - {"type"}:
        return bus, None
    if bus in _DRIVE_PARTS and kind == "drive":
        text = ":".join(f"{number(address, part):x}" for part in _DRIVE_PARTS[bus])
    elif bus == kind == "pci":
        index = number(address, "bus")
        seen = pci_buses.get(index, index)
        if seen is None or address.find("zpci") is not None:  # POWER and s390 give such a device a PCI domain
            return bus, None
        text = pci_address(address, seen)
    elif bus == kind == "ccw":
        text = f"{number(address, 'cssid'):x}.{number(address, 'ssid'):x}.{number(address, 'devno'):04x}"
    elif bus == kind == "usb" and "port" in address.attrib:
        hops = [number(Element("address", port=hop), "port") for hop in address.attrib["port"].split(".")]
        text = f"{number(address, 'bus'):x}:{'.'.join(f'{hop:x}' for hop in hops)}"
    else:
        return bus, None
    if not re.fullmatch(ADDRESSES[bus].pattern, text):
        raise BadValueError(f"{shown(text)} is not an address on the bus {bus}")
    return bus, text


def xen_disk_number(target: str) -> str | None:
    """The name of the disk below device/vbd on XenBus."""
    found = re.fullmatch("xvd([a-z]{1,3})", target)
    if not found:
        return None
    disk = -1
    for letter in found[1]:
        disk = (disk + 1) * 26 + ord(letter) - ord("a")
    return str(202 << 8 | disk << 4 if disk < 16 else 1 << 28 | disk << 8)
