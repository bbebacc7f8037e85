"""The host as libvirt's capabilities describe it, before Nova's settings and guests."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

from ...cpu_sets import CpuSet
from ...files.xml_text import read_xml
from ...services.libvirt import Libvirt

_QEMU = "QEMU"
_WITH_CELLS = ("i686", "x86_64", "aarch64", "ppc64", "ppc64le")


class MachineCell(NamedTuple):
    id: int
    cpus: frozenset[int]
    cores: frozenset[frozenset[int]]
    socket: int | None  # None if it spans several
    memory_kb: int
    pages: Mapping[int, int]  # by size in KiB


class Machine(NamedTuple):
    name: str
    hypervisor: str
    version: int
    cells: list[MachineCell]  # none where Nova makes no use of them
    online_cpus: frozenset[int]
    cpu_info: dict[str, Any]
    guest_kinds: list[list[str]]  # architecture, hypervisor and mode


def read_machine(libvirt: Libvirt, unread: list[str]) -> Machine:
    name, hypervisor, version = libvirt.identity()
    if hypervisor != _QEMU:
        unread.append(f"{libvirt.uri} leads to libvirt's {hypervisor} driver, so Nova's QEMU was not read. Check uri.")
    capabilities = read_xml(f"What {libvirt.uri} says of the host", libvirt.capabilities())
    cells = list(map(_cell, capabilities.iterfind("host/topology/cells/cell")))
    cpu = next(capabilities.iterfind("host/cpu"), Element("cpu"))
    kinds = [
        [arch.get("name", ""), domain.get("type", ""), guest.findtext("os_type", "")]
        for guest in capabilities.iterfind("guest")
        for arch in guest.iterfind("arch")
        for domain in arch.iterfind("domain")
    ]
    info = {**_cpu_info(cpu, len(cells) or 1), "features": _features(libvirt, cpu)}
    used_cells = cells if info["arch"] in _WITH_CELLS else []
    return Machine(name, hypervisor, version, used_cells, libvirt.online_cpus(), info, kinds)


def numbers(element: Element, attribute: str) -> frozenset[int]:
    """Of a set such as 0-3,8."""
    return frozenset(CpuSet.parse(element.get(attribute, "")) or ())


def _cell(cell: Element) -> MachineCell:
    cpus = cell.findall("cpus/cpu[@siblings]")  # one that is offline has none
    sockets = {cpu.get("socket_id") for cpu in cpus}
    socket = sockets.pop() if len(sockets) == 1 else None
    return MachineCell(
        int(cell.attrib["id"]),
        frozenset(int(cpu.attrib["id"]) for cpu in cpus),
        frozenset(numbers(cpu, "siblings") for cpu in cpus),
        None if socket is None else int(socket),
        int(cell.findtext("memory", "0")),
        {int(pages.attrib["size"]): int(pages.text or 0) for pages in cell.iterfind("pages")},
    )


def _cpu_info(cpu: Element, cells: int) -> dict[str, Any]:
    shape = next(cpu.iterfind("topology"), Element("topology")).attrib
    topology = {part: int(shape[part]) if part in shape else None for part in ("sockets", "cores", "threads")}
    info: dict[str, Any] = {part: cpu.findtext(part) for part in ("arch", "model", "vendor")}
    for width in cpu.iterfind("maxphysaddr"):
        info["maxphysaddr"] = {"mode": width.get("mode"), "bits": int(width.get("bits", 0)) or None}
    return {**info, "topology": {"cells": cells, **topology}}


def _features(libvirt: Libvirt, cpu: Element) -> list[str]:
    """The capabilities list only those that the model lacks. Nova has libvirt add the rest, except on Arm."""
    if cpu.findtext("model") and cpu.findtext("arch") != "aarch64":
        whole = libvirt.with_all_features(tostring(cpu, "unicode"))
        cpu = read_xml(f"What {libvirt.uri} says of the CPU", whole) if whole else cpu
    return sorted({one.attrib["name"] for one in cpu.iterfind("feature") if one.get("policy") != "disable"})
