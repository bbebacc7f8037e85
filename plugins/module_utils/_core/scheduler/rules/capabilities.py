"""ComputeCapabilitiesFilter, on what Nova's API shows of the scheduler's picture of a host."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from typing import Any

from ...values import shown
from ..filtering import Outcome, Rule, by_fact, crash, doubt, miss
from ..model import IRONIC, Host
from .context import Context
from .operators import Condition, condition

SCOPE = "capabilities:"
_ADDRESS_BITS = "hw:maxphysaddr_bits"


class _Value(Enum):
    MISSING = auto()
    HIDDEN = auto()


def _free_disk_mb(body: Mapping[str, Any]) -> int:
    least = body["disk_available_least"]
    return int(body["free_disk_gb"] if least is None else min(least, body["free_disk_gb"])) * 1024


_STEADY: dict[str, Callable[[Mapping[str, Any]], Any]] = {
    "host": lambda body: body["service"]["host"],
    "nodename": lambda body: body["hypervisor_hostname"],
    "uuid": lambda body: body["id"],
    "host_ip": lambda body: body["host_ip"],
    "hypervisor_type": lambda body: body["hypervisor_type"],
    "hypervisor_version": lambda body: body["hypervisor_version"],
    "hypervisor_hostname": lambda body: body["hypervisor_hostname"],
    "cpu_info": lambda body: json.dumps(body["cpu_info"]) if body["cpu_info"] else "",
    "total_usable_ram_mb": lambda body: body["memory_mb"],
    "total_usable_disk_gb": lambda body: body["local_gb"],
    "vcpus_total": lambda body: body["vcpus"],
}
_CHANGED_BY_A_BOOT: dict[str, Callable[[Mapping[str, Any]], Any]] = {
    "disk_mb_used": lambda body: body["local_gb_used"] * 1024,
    "free_disk_mb": _free_disk_mb,
    "free_ram_mb": lambda body: body["free_ram_mb"],
    "num_instances": lambda body: body["running_vms"],
    "vcpus_used": lambda body: body["vcpus_used"],
}
_HIDDEN = {
    *("aggregates", "allocation_candidates", "cell_uuid", "failed_builds", "instances", "io_workload", "limits"),
    *("metrics", "num_io_ops", "numa_topology", "pci_stats", "service", "stats", "supported_instances", "updated"),
    *("uptime", "cpu_allocation_ratio", "disk_allocation_ratio", "ram_allocation_ratio"),
}
_COUNTERS = ("num_vm_", "num_task_", "num_os_type_", "num_proj_")


def capability_keys(specs: Mapping[str, str]) -> list[str]:
    return [key for key in specs if key.startswith(SCOPE) or key == _ADDRESS_BITS]


def capabilities(context: Context) -> Iterator[Rule]:
    """A key with no scope counts only on a host that has such a capability."""
    specs = context.specs
    asked = {key: (key, text) for key, text in specs.items() if key.startswith(SCOPE) or ":" not in key}
    asked.pop("group_policy", None)
    if _ADDRESS_BITS in specs:
        asked[f"{SCOPE}cpu_info:maxphysaddr:bits"] = _ADDRESS_BITS, f">= {specs[_ADDRESS_BITS]}"
    for name, (key, text) in asked.items():
        path, wanted = tuple(name.removeprefix(SCOPE).split(":")), condition(text)
        groups = context.fleet.grouped(("capability", path), partial(_capability, path))
        judge = partial(_outcome, key, path, text, wanted)
        yield Rule("has the capabilities", by_fact(groups, judge), may_crash=wanted.may_crash)


def _capability(path: Sequence[str], host: Host) -> str | _Value:
    read = _STEADY.get(path[0]) or _CHANGED_BY_A_BOOT.get(path[0])
    if read is None:
        # A bare metal node's own capabilities reach the scheduler as statistics, which no API of Nova shows.
        is_hidden = path[0] in _HIDDEN or path[0].startswith(_COUNTERS) or host.kind in (IRONIC, None)
        return _Value.HIDDEN if is_hidden else _Value.MISSING
    try:
        value = read(host.hypervisor or {})
    except (KeyError, TypeError):
        return _Value.HIDDEN
    for step in path[1:]:
        try:
            value = json.loads(value) if isinstance(value, str) else value
        except ValueError:
            return _Value.MISSING
        value = value.get(step) if isinstance(value, dict) else None
    return _Value.MISSING if value is None else str(value)


def _outcome(key: str, path: Sequence[str], text: str, wanted: Condition, value: str | _Value) -> Outcome | None:
    name, advice = ":".join(path), f"Correct {key}, or remove it."
    if value is _Value.HIDDEN:
        return doubt(f"it may lack {key}={text}, which Nova's API does not show")
    if not isinstance(value, str):
        return miss(f"it reports no {name}", advice, key) if ":" in key else None
    holds = wanted.holds(value)
    if holds is None:
        return crash(f"it has {name} {shown(value)}, which Nova cannot compare with {shown(text)}", advice, key)
    if not holds:
        return miss(f"it has {name} {shown(value)}, and the flavor asks for {shown(text)}", advice, key, 0.5)
    return doubt(f"the capacity may be lower, as each boot changes {name}") if name in _CHANGED_BY_A_BOOT else None
