"""The door to a compute host's own view of its hardware: the module compute_host_info. It loads no cloud's code."""

from __future__ import annotations

import socket
from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...deployments import ForDeployment
from ...files.transfer import Files
from ...findings import Finding, as_dicts, silence
from ...one_time_use.pci_config.api import NOVA_CONF
from ...options import Ignoring, Names, option
from ...plan import Run
from ...services.libvirt import SYSTEM_URI, Libvirt
from ..hardware.model import Hardware
from .cells import cells_of
from .devices import read_pools
from .guests import missed_servers, read_guests
from .machine import read_machine
from .settings import read_settings


@dataclass(frozen=True)
class HostInfoOptions(Ignoring, ForDeployment):
    nova_conf: str = option(NOVA_CONF, type="path")
    config_files: Names | None = option(elements="path")
    root: str = option("/", type="path")
    uri: str = SYSTEM_URI


def describe_host(options: HostInfoOptions, files: Files, run: Run) -> dict[str, Any]:
    unread: list[str] = []
    settings = read_settings(options.deployed_by, options.nova_conf, options.config_files or None, options.root, unread)
    with Libvirt(options.uri, deployment=options.deployed_by) as libvirt:
        machine = read_machine(libvirt, unread)
        guests, others = read_guests(libvirt)
        pools = read_pools(libvirt, settings, guests, unread)
    if not guests:
        unread += missed_servers(libvirt.uri, options.root, settings.instances_path)
    cells = cells_of(machine, settings, guests, unread)
    hardware = Hardware(cells or (), pools, settings.cpu_ratio, settings.ram_ratio, settings.packs_cells).as_dict()
    host = settings.host or socket.gethostname()
    findings = [Finding(Code.NOT_AUDITED, None, text, subject=host) for text in unread]
    return {
        "changed": False,
        "host": host,
        "node": machine.name,
        **hardware,
        "cells": None if cells is None else hardware["cells"],
        "cpu_info": machine.cpu_info,
        "supported_instances": machine.guest_kinds,
        "hypervisor_type": machine.hypervisor,
        "hypervisor_version": machine.version,
        "servers": sorted(guest.uuid for guest in guests),
        "used_memory_mb": sum(guest.memory_kb for guest in guests) // 1024,
        "other_domains": others,
        "unread": unread,
        "findings": as_dicts(silence(findings, options.ignored)),
    }
