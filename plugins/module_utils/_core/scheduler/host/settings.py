"""What nova-compute's files say about the host's hardware. No message quotes a value: it may have run into a secret."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ...cpu_sets import CpuSet
from ...deployments import Deployment
from ...errors import InputError
from ...files.ini import Assignment, Ini, boolean, literal
from ...one_time_use.pci_config.api import (
    TOOLS,
    Entry,
    entries_in,
    is_missing,
    layout_of,
    read,
    tool_on,
)

Value = TypeVar("Value")

_HIGHEST_CPU = 2**16 - 1
_STATE_PATH = "/var/lib/nova"  # every package's default
_BYTES = re.compile(r"(\d*\.?\d+)(?:([KMGT])i?)?(B|b|bit)")


@dataclass(frozen=True)
class Settings:
    host: str | None
    shared_set: frozenset[int]  # empty if it is not set, as the next two
    dedicated_set: frozenset[int]
    pin_set: frozenset[int]
    powers_cpus_down: bool
    reserved_pages: Mapping[tuple[int, float], int]  # by cell and size in KiB
    cpu_ratio: float | None
    ram_ratio: float | None
    packs_cells: bool
    reports_devices: bool
    device_lines: tuple[str, ...]  # what tells two lists of entries apart
    entries: Sequence[Entry] = field(compare=False)
    instances_path: str = field(compare=False)


def read_settings(
    deployment: Deployment | None, path: str, config_files: Sequence[str] | None, root: str, unread: list[str]
) -> Settings:
    """From the files in their usual order. `unread` gains what makes that doubtful."""
    if not os.path.isdir(root):
        raise InputError(f"root: {root} is not a folder. Give the one that holds the host's etc, usually /.", "root")
    layout = layout_of(deployment, path, config_files, root)
    tool = None if layout.owner or config_files else tool_on(root)
    advice = "Check deployment, or give nova_conf."
    if tool:
        advice = (
            f"The host belongs to {TOOLS[tool[0]].title} ({tool[1]}). "
            f"Set deployment, or openstack_deployment, to {tool[0].value}."
        )
    if is_missing(layout.path) and not layout.may_lack(layout.path):
        raise InputError(f"{layout.path} does not exist, so it is unknown what Nova offers of this host. {advice}")
    if tool and not layout.path.startswith(tuple(os.path.join(root, home) for home in TOOLS[tool[0]].homes)):
        unread.append(f"{layout.path} may not be the file that Nova reads. {advice}")

    def read_in(names: Sequence[str]) -> list[Ini]:
        return [read(name) for name in names if not (layout.may_lack(name) and is_missing(name))]

    usual, *others = layout.orders
    files = read_in(usual.files)
    if not any(ini.assignments for ini in files):
        raise InputError(f"{layout.path} sets nothing, so nova-compute cannot be running with it. {advice}")
    settings = _settings(_Options(files))
    for order in others:
        try:
            differs = _settings(_Options(read_in(order.files))) != settings
        except InputError as error:
            unread.append(f"If nova-compute {order.when}, its settings are unknown. {error} Or set config_files.")
            break
        if differs:
            unread.append(f"If nova-compute {order.when}, it has other settings than these. Set config_files.")
            break
    return settings


class _Options:
    def __init__(self, files: Sequence[Ini]) -> None:
        self.files = files

    def each(self, section: str, key: str, parse: Callable[[str], Value | None], form: str) -> list[Value]:
        return [_parsed(ini, one, parse, form) for ini, one in self._named(section, key)]

    def last(self, section: str, key: str, parse: Callable[[str], Value | None], form: str) -> Value | None:
        """None if it is not set, or blank."""
        found = self._named(section, key)
        return _parsed(*found[-1], parse, form) if found and found[-1][1].value else None

    def text(self, key: str, default: str) -> str:
        found = self._named("DEFAULT", key)
        return (found[-1][1].value if found else "") or default

    def cpus(self, section: str, key: str) -> frozenset[int]:
        return self.last(section, key, _cpus, "CPU numbers such as 2-7,^4") or frozenset()

    def switch(self, section: str, key: str) -> bool:
        return bool(self.last(section, key, boolean, "true or false"))

    def ratio(self, key: str) -> float | None:
        """Nova takes 0 for not set. The host then keeps the ratio with which it was first started."""
        stated = (self.last("DEFAULT", name, _ratio, "a number such as 1.5") for name in (key, f"initial_{key}"))
        return next(filter(None, stated), None)

    def _named(self, section: str, key: str) -> list[tuple[Ini, Assignment]]:
        return [(ini, one) for ini in self.files for one in ini.named(section, key)]


def _parsed(ini: Ini, assignment: Assignment, parse: Callable[[str], Value | None], form: str) -> Value:
    text, subject = literal(assignment.value), f"{ini.place(assignment.start)}: {assignment.key}"
    if text is None:
        raise InputError(f"{subject} draws on another option with $, so it cannot be read. Write it out.")
    value = parse(text)
    if value is None:
        raise InputError(f"{subject} is not {form}. Correct it, with no comment or indented line after it.")
    return value


def _settings(stated: _Options) -> Settings:
    stated.last("DEFAULT", "compute_driver", _libvirt_driver, "libvirt's, and only such a host can be read")
    shared, dedicated = stated.cpus("compute", "cpu_shared_set"), stated.cpus("compute", "cpu_dedicated_set")
    pin_set = stated.cpus("DEFAULT", "vcpu_pin_set")
    where = stated.files[-1].source if len(stated.files) == 1 else "Nova's files"
    if pin_set and dedicated:
        raise InputError(f"{where}: Nova does not start with vcpu_pin_set beside cpu_dedicated_set. Remove the first.")
    if shared & dedicated:
        raise InputError(
            f"{where}: CPU {min(shared & dedicated)} is in both cpu_shared_set and cpu_dedicated_set, so Nova does not "
            "start. Leave it in one."
        )
    entries = entries_in(stated.files)
    state_path = stated.text("state_path", _STATE_PATH)
    return Settings(
        host=stated.last("DEFAULT", "host", _name, "a host's name"),
        shared_set=shared,
        dedicated_set=dedicated,
        pin_set=pin_set,
        powers_cpus_down=stated.switch("libvirt", "cpu_power_management"),
        reserved_pages=dict(stated.each("DEFAULT", "reserved_huge_pages", _reserved, "like node:0,size:1GB,count:2")),
        cpu_ratio=stated.ratio("cpu_allocation_ratio"),
        ram_ratio=stated.ratio("ram_allocation_ratio"),
        packs_cells=stated.switch("compute", "packing_host_numa_cells_allocation_strategy"),
        reports_devices=stated.switch("pci", "report_in_placement"),
        device_lines=tuple(entry.line() for entry in entries),
        entries=entries,
        instances_path=stated.text("instances_path", "$state_path/instances").replace("$state_path", state_path),
    )


def _libvirt_driver(text: str) -> bool | None:
    return "libvirt" in text.lower() or None


def _name(text: str) -> str | None:
    return text if re.fullmatch(r"[\w.:-]{1,255}", text) else None


def _cpus(text: str) -> frozenset[int] | None:
    cpus = CpuSet.parse(text)
    return frozenset(cpus) if cpus and cpus.highest <= _HIGHEST_CPU else None


def _ratio(text: str) -> float | None:
    try:
        ratio = float(text)
    except ValueError:
        return None
    return ratio if math.isfinite(ratio) and ratio >= 0 else None


def _reserved(text: str) -> tuple[tuple[int, float], int] | None:
    parts = {key.strip(): value.strip() for key, _, value in (pair.partition(":") for pair in text.split(","))}
    try:
        if in_bytes := _BYTES.fullmatch(parts["size"]):
            number, prefix, unit = in_bytes.groups()
            size = float(number) * 1024 ** " KMGT".index(prefix or " ") / (1024 if unit == "B" else 8 * 1024)
        else:
            size = int(parts["size"])
        count = int(parts["count"])
        return ((int(parts["node"]), size), count) if count >= 0 else None
    except (KeyError, ValueError):
        return None
