"""What each of Nova's domains holds of the host. A stopped one keeps it all."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ...files.xml_text import read_xml
from ...services.libvirt import Domain, Libvirt
from ...values import as_uuid
from .machine import numbers

_NOVA_NAMESPACES = "{http://openstack.org/xmlns/libvirt/nova/"
_THREAD_POLICY = (".//{*}extraSpec[@name='hw:cpu_thread_policy']", ".//{*}property[@name='hw_cpu_thread_policy']")


class GuestCell(NamedTuple):
    host_cell: int
    memory_kb: int
    page_kb: int | None  # None for the host's smallest
    vcpus: Mapping[int, frozenset[int]]  # the host's CPUs on which each may run


class Guest(NamedTuple):
    name: str
    uuid: str
    memory_kb: int
    cells: list[GuestCell]  # none if it may run anywhere
    emulator_cpus: frozenset[int]
    isolates_threads: bool | None  # None if Nova has not written the flavor's specs down, as before 2025.2
    devices: frozenset[str]  # PCI addresses, and the names of macvtap's interfaces and of vDPA's device files


def read_guests(libvirt: Libvirt) -> tuple[list[Guest], list[str]]:
    """Nova's, and the names of the other domains, which Nova does not count."""
    guests, others = [], []
    for domain, xml in libvirt.described():
        root = read_xml(f"The XML of the domain {domain.name}", xml)
        marks = [one for one in root.iterfind("metadata/*") if one.tag.startswith(_NOVA_NAMESPACES)]
        if marks:
            guests.append(_guest(domain, root, marks[0]))
        else:
            others.append(domain.name)
    return guests, others


def missed_servers(uri: str, root: str, instances_path: str) -> list[str]:
    """For a libvirt that lists none of Nova's domains: is it the wrong one?"""
    folder = Path(root, instances_path.lstrip("/"))
    with suppress(OSError, ValueError, TypeError):
        if len(json.loads((folder / "compute_nodes").read_bytes())) > 1:
            return []  # shared storage, which has the servers of other hosts
    with suppress(OSError, ValueError):
        if any(map(as_uuid, os.listdir(folder))):
            return [
                f"{uri} lists none of Nova's domains, yet {folder} has the folders of servers, so their use of the "
                "host may be missing. Check deployment and uri, or remove the folders if they are left over."
            ]
    return []


def _guest(domain: Domain, root: Element, nova: Element) -> Guest:
    emulator = next(root.iterfind("cputune/emulatorpin"), Element("emulatorpin"))
    policies = [one.text for path in _THREAD_POLICY for one in nova.iterfind(path)]
    isolates = None if nova.find(".//{*}extraSpecs") is None else policies[:1] == ["isolate"]
    memory = int(root.findtext("memory", "0"))
    cells, devices = list(_cells(root)), frozenset(_devices(root))
    return Guest(domain.name, domain.uuid, memory, cells, numbers(emulator, "cpuset"), isolates, devices)


def _cells(root: Element) -> Iterator[GuestCell]:
    pins = {int(pin.attrib["vcpu"]): numbers(pin, "cpuset") for pin in root.iterfind("cputune/vcpupin")}
    bound = {int(node.attrib["cellid"]): numbers(node, "nodeset") for node in root.iterfind("numatune/memnode")}
    pages = root.findall("memoryBacking/hugepages/page")
    for cell in root.iterfind("cpu/numa/cell"):
        number = int(cell.attrib["id"])
        own = [page for page in pages if number in numbers(page, "nodeset")]
        sizes = (int(page.attrib["size"]) for page in own or [page for page in pages if not page.get("nodeset")])
        if bound.get(number):
            vcpus = {vcpu: pins.get(vcpu, frozenset()) for vcpu in numbers(cell, "cpus")}
            yield GuestCell(min(bound[number]), int(cell.attrib["memory"]), next(sizes, None), vcpus)


def _devices(root: Element) -> Iterator[str]:
    """Only an address under <source> is the host's. The others are where the guest sees its devices."""
    yield from map(pci_address, root.iterfind("devices/*/source/address[@slot]"))
    for kind in ("direct", "vdpa"):
        yield from (source.attrib["dev"] for source in root.iterfind(f"devices/interface[@type='{kind}']/source[@dev]"))


def pci_address(address: Element) -> str:
    parts = (int(address.get(part, "0"), 16) for part in ("domain", "bus", "slot", "function"))
    return "{:04x}:{:02x}:{:02x}.{:x}".format(*parts)
