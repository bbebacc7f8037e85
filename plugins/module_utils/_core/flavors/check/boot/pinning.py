"""CPU, thread and emulator policies, their masks, and VCPU and PCPU requests."""

from __future__ import annotations

import re
from typing import NamedTuple

from ....codes import Code
from ....cpu_sets import CpuSet
from ....values import as_boolean, as_integer
from .guest import Guest

POLICY = "hw:cpu_policy"
THREADS = "hw:cpu_thread_policy"
EMULATOR = "hw:emulator_threads_policy"
_REALTIME = "hw:cpu_realtime"
_REALTIME_MASK = "hw:cpu_realtime_mask"
_DEDICATED_MASK = "hw:cpu_dedicated_mask"
# Nova's CPU rules see only request groups with a numeric suffix.
_CPU_REQUEST = re.compile(r"resources(?:[1-9][0-9]*)?:([VP]CPU)")
_HYPERTHREADING = re.compile(r"trait(?:[1-9][0-9]*)?:HW_CPU_HYPERTHREADING")


class Pinning(NamedTuple):
    stated_policy: str | None  # by the flavor or the image
    policy: str | None  # also counting VCPU and PCPU requests
    dedicated_vcpus: CpuSet  # of a mixed guest

    @property
    def is_pinned(self) -> bool:
        return self.policy in ("dedicated", "mixed")


def check_pinning(guest: Guest) -> Pinning:
    stated = guest.either(POLICY)
    _check_image_policies(guest)
    policy = _policy_with_requests(guest, stated)
    is_realtime = _REALTIME in guest.specs and bool(as_boolean(guest.specs[_REALTIME]))
    realtime = _realtime_cpus(guest) if is_realtime else None
    dedicated = _dedicated_cpus(guest)
    needs_pinning = _thread_settings(guest)
    if policy not in ("dedicated", "mixed"):
        needs_pinning += [EMULATOR] * (guest.specs.get(EMULATOR) == "isolate") + [_REALTIME] * is_realtime
        for key in needs_pinning:
            guest.refuse(Code.CPU_POLICY, key, f"{guest.setting(key)} needs dedicated CPUs", f"Set {POLICY}=dedicated.")
    _check_mixed(guest, policy, is_realtime)
    return Pinning(stated, policy, (dedicated or realtime or CpuSet()) if policy == "mixed" else CpuSet())


def _check_image_policies(guest: Guest) -> None:
    if not guest.image:
        return
    stricter = {"shared": ("dedicated", "mixed"), "mixed": ("dedicated",)}
    if guest.twin(POLICY) in stricter.get(guest.specs.get(POLICY, ""), ()):
        guest.conflict(POLICY)
    threads = guest.specs.get(THREADS)
    if threads in ("isolate", "require") and guest.twin(THREADS) not in (None, threads):
        guest.conflict(THREADS)


def _policy_with_requests(guest: Guest, stated: str | None) -> str | None:
    amounts, keys = {"VCPU": 0, "PCPU": 0}, {}
    for key in guest.specs:
        match = _CPU_REQUEST.match(key) if key.startswith("resources") else None
        if match:
            amounts[match[1]] += as_integer(guest.specs[key]) or 0
            keys[match[1]] = key
    asked = [keys[kind] for kind, amount in amounts.items() if amount]
    if not asked:
        return stated
    if stated:
        cause = f"{guest.setting(asked[-1])} cannot be combined with {guest.setting(POLICY)}"
        guest.refuse(Code.CPU_RESOURCES, asked[-1], cause, f"Remove {asked[-1]}: the policy implies it.")
        return stated
    if len(asked) == 2:
        fix = f"Use {POLICY}=mixed with {_DEDICATED_MASK} instead."
        guest.refuse(Code.CPU_RESOURCES, asked[1], f"{asked[0]} and {asked[1]} cannot be combined", fix)
    elif guest.vcpus:
        _check_amount(guest, guest.vcpus, asked[0], amounts["PCPU"] or amounts["VCPU"])
    return "dedicated" if amounts["PCPU"] else "shared"


def _check_amount(guest: Guest, vcpus: int, key: str, amount: int) -> None:
    if ":PCPU" in key:
        isolated = guest.specs.get(EMULATOR) == "isolate"
        if amount != vcpus + isolated:
            cause = f"{key} asks for {amount} dedicated CPUs, and the flavor needs {vcpus + isolated}"
            cause += " with its isolated emulator thread" * isolated
            guest.refuse(Code.CPU_RESOURCES, key, cause, f"Ask for {vcpus + isolated}.", str(vcpus + isolated))
    elif 0 < amount != vcpus:
        text = f"{key} books {amount} CPUs in Placement, and the guest gets {vcpus}. Remove it, or make them equal."
        guest.warn(Code.MISLEADING_VALUE, key, text)


def thread_policy(guest: Guest) -> str | None:
    for key in _thread_traits(guest):
        return "isolate" if guest.specs.get(key) == "forbidden" else "require"
    return guest.either(THREADS)


def _thread_traits(guest: Guest) -> list[str]:
    traits = [key for key in guest.specs if key.startswith("trait") and _HYPERTHREADING.match(key)][:1]
    if not traits and guest.image and "HW_CPU_HYPERTHREADING" in guest.image.required_traits:
        return ["trait:HW_CPU_HYPERTHREADING"]
    return traits


def _thread_settings(guest: Guest) -> list[str]:
    """The keys that amount to a thread policy."""
    traits = _thread_traits(guest)
    if not guest.either(THREADS):
        return traits
    if traits:
        cause = f"{guest.setting(traits[0])} cannot be combined with {guest.setting(THREADS)}"
        guest.refuse(Code.CPU_POLICY, traits[0], cause, "Keep one of them.")
    return [THREADS]


def _check_mixed(guest: Guest, policy: str | None, is_realtime: bool) -> None:
    has_mask = _DEDICATED_MASK in guest.specs
    if has_mask and policy != "mixed":
        cause = f"{guest.setting(_DEDICATED_MASK)} needs the mixed policy"
        guest.refuse(Code.CPU_POLICY, _DEDICATED_MASK, cause, f"Set {POLICY}=mixed, or remove the mask.")
    elif policy == "mixed" and has_mask and is_realtime:
        cause = f"a mixed flavor takes its pinned vCPUs from {_DEDICATED_MASK} or from {_REALTIME}, and both are set"
        guest.refuse(Code.CPU_POLICY, _DEDICATED_MASK, cause, f"Remove {_DEDICATED_MASK}.")
    elif policy == "mixed" and not (has_mask or is_realtime):
        cause = f"{guest.setting(POLICY)} does not say which vCPUs are pinned"
        guest.refuse(Code.CPU_POLICY, POLICY, cause, f"Set {_DEDICATED_MASK}.")


def _realtime_cpus(guest: Guest) -> CpuSet | None:
    from_image = guest.twin(_REALTIME_MASK)  # the one setting in which the image overrides the flavor
    mask = from_image or guest.specs.get(_REALTIME_MASK)
    setting = f"the image's hw_cpu_realtime_mask={mask}" if from_image else f"{_REALTIME_MASK}={mask}"
    cpus = _masked(guest, _REALTIME_MASK, mask, setting) if mask else None
    takes_all = not mask or (cpus is not None and cpus.size == guest.vcpus)
    if takes_all and EMULATOR not in guest.specs:
        cause = "every vCPU is realtime, which leaves none for the emulator threads"
        fix = f"Set {_REALTIME_MASK}=^0, or set {EMULATOR}."
        guest.refuse(Code.CPU_MASK, _REALTIME_MASK if mask else _REALTIME, cause, fix)
    return cpus if mask else CpuSet.first(guest.vcpus or 0)


def _dedicated_cpus(guest: Guest) -> CpuSet | None:
    if _DEDICATED_MASK not in guest.specs:
        return None
    setting = guest.setting(_DEDICATED_MASK)
    cpus = _masked(guest, _DEDICATED_MASK, guest.specs[_DEDICATED_MASK], setting)
    if cpus and cpus.size == guest.vcpus:
        fix = f"Leave one out, or use {POLICY}=dedicated with no mask."
        guest.refuse(Code.CPU_MASK, _DEDICATED_MASK, f"{setting} pins every vCPU of a mixed guest", fix)
    return cpus


def _masked(guest: Guest, key: str, mask: str, setting: str) -> CpuSet | None:
    """The vCPUs that a mask selects. None if that is unknown, or if the mask has been refused."""
    if CpuSet.parse(mask) is None:
        guest.refuse(Code.CPU_MASK, key, f"Nova cannot read {setting}", "Write each range as LOW-HIGH.")
        return None
    if not guest.vcpus:
        return None
    every = CpuSet.first(guest.vcpus)
    cpus = CpuSet.parse(f"{every},{mask}" if mask.strip().startswith("^") else mask)
    if cpus and not cpus - every:
        return cpus
    cause = f"{setting} names vCPU {cpus - every}, which the guest lacks" if cpus else f"{setting} selects no vCPU"
    guest.refuse(Code.CPU_MASK, key, cause, f"Choose from the guest's own vCPUs, {every}.")
    return None
