"""The PCI devices that device_spec offers, in Nova's pools, and how many of each are free."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ...codes import Code
from ...files.xml_text import read_xml
from ...one_time_use.pci_config.api import FLAGS, Device, Entry, is_within_reach, one_device
from ...services.libvirt import Libvirt, LibvirtError
from ...values import as_text
from ..hardware.model import PF, PLAIN, VDPA, VF, Pool
from .guests import Guest, pci_address
from .settings import Settings

_NO_TAGS = ("vendor_id", "product_id", "address", "devname", "resource_class", "traits")


class _Function(NamedTuple):
    device: Device
    ids: tuple[str, str]
    kind: str
    cell: int | None
    serial: str | None  # of its card
    interface: str | None
    names: frozenset[str]  # by which a domain may have it


def read_pools(
    libvirt: Libvirt, settings: Settings, guests: Sequence[Guest], unread: list[str]
) -> tuple[Pool, ...] | None:
    """None if they cannot be told."""
    if not settings.entries:
        return ()
    for entry in settings.entries:
        if any(finding.code in (Code.INVALID_DEVICE_SPEC, Code.INVALID_FIELD) for finding in entry.findings):
            unread.append(f"The PCI devices are unknown, because {entry.subject} cannot be read. See nova_pci_config.")
            return None
    try:
        nodes = [read_xml(f"A device of {libvirt.uri}", xml) for xml in libvirt.devices()]
    except LibvirtError as error:
        unread.append(f"The PCI devices are unknown. {error}")
        return None
    functions = _functions(nodes)
    if not functions:
        unread.append(f"The PCI devices are unknown, because {libvirt.uri} lists none. Check that virtnodedevd runs.")
        return None
    used = frozenset().union(*(guest.devices for guest in guests))
    return _pools(functions, settings, {address for address, one in functions.items() if one.names & used})


def _functions(nodes: Sequence[Element]) -> dict[str, _Function]:
    children: dict[str | None, list[Element]] = defaultdict(list)
    for node in nodes:
        children[node.findtext("parent")] += node.findall("capability")
    found = [
        _function(pci, children[node.findtext("name")])
        for node in nodes
        for pci in node.iterfind("capability[@type='pci']")
        if is_within_reach(_address(pci))
    ]
    return {one.device.address: one for one in found}


def _address(pci: Element) -> str:
    parts = (int(pci.findtext(part, "0")) for part in ("domain", "bus", "slot", "function"))
    return "{:04x}:{:02x}:{:02x}.{:x}".format(*parts)


def _function(pci: Element, children: Sequence[Element]) -> _Function:
    address = _address(pci)
    vendor, product = (f"{int(one.attrib['id'], 16):04x}" for tag in ("vendor", "product") for one in pci.iterfind(tag))
    parent = next(map(pci_address, pci.iterfind("capability[@type='phys_function']/address")), None)
    has_sriov = pci.find("capability[@type='virt_functions']") is not None
    interface, vdpa = (
        next(filter(None, (one.findtext(tag) for one in children)), None) for tag in ("interface", "chardev")
    )
    return _Function(
        Device(address, one_device(address, vendor, product), parent, has_sriov),
        (vendor, product),
        PF if has_sriov else PLAIN if not parent else VDPA if vdpa else VF,
        next((int(numa.attrib["node"]) for numa in pci.iterfind("numa[@node]")), None),
        pci.findtext("capability[@type='vpd']/fields/serial_number"),
        interface,
        frozenset(filter(None, (address, interface, vdpa))),
    )


def _pools(functions: Mapping[str, _Function], settings: Settings, taken: Collection[str]) -> tuple[Pool, ...]:
    by_interface = {one.interface: address for address, one in functions.items() if one.interface}
    entries = [_by_address(entry, by_interface) for entry in settings.entries]
    # Nova finds a parent's interface by way of a function's own, which is gone while a guest has the function.
    networked = {one.device.parent for one in functions.values() if one.interface}
    parents_in_use = {functions[address].device.parent for address in taken}
    pools: dict[Pool, list[bool]] = {}
    for address, one in functions.items():
        parent = functions.get(one.device.parent or "")
        has_serial = one.serial or (parent and parent.serial)
        entry = one.device.entry_among([entry for entry in entries if has_serial or not entry.flag("remote_managed")])
        if entry:
            interface = parent.interface if parent and one.device.parent in networked else None
            is_free = not (address in taken or address in parents_in_use or one.device.parent in taken)
            pools.setdefault(_pool(one, entry, interface, settings.reports_devices), []).append(is_free)
    return tuple(pool._replace(total=len(free), free=sum(free)) for pool, free in pools.items())


def _by_address(entry: Entry, by_interface: Mapping[str, str]) -> Entry:
    """One whose devname leads nowhere matches nothing."""
    address = by_interface.get(entry.stated.get("devname") or "")
    return Entry(entry.subject, {**entry.stated, "devname": None, "address": address}) if address else entry


def _pool(function: _Function, entry: Entry, parent_interface: str | None, reports: bool) -> Pool:
    tags = {
        key: as_text(entry.flag(key) if key in FLAGS else value)
        for key, value in {**entry.stated, "parent_ifname": parent_interface}.items()
        if key not in _NO_TAGS
    }
    is_reported = reports and entry.is_reported
    return Pool(
        function.device.parent or function.device.address,
        *function.ids,
        function.kind,
        function.cell,
        resource_class=entry.class_of(function.device.selection) if is_reported else None,
        traits=entry.provider_traits if is_reported else frozenset(),
        tags=tuple(sorted((key, value) for key, value in tags.items() if value is not None)),
    )
