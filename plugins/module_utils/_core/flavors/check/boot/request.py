"""The query that Nova's scheduler sends to Placement for a flavor, and whether Placement takes it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ....codes import Code
from ....releases import Release, Span
from ....standard_names import CUSTOM, normalised, standard_resource_classes
from ....values import as_integer
from ...registry.scheduling import GROUP_PATTERN
from .devices import TPM_MODEL, TPM_VERSION
from .guest import Guest
from .image import STATELESS
from .memory import encryption_model
from .pinning import EMULATOR, THREADS, Pinning

_KEY = re.compile(rf"(resources|trait)({GROUP_PATTERN}):(.*)")
_ENCRYPTION_TRAITS = {
    "amd-sev": "HW_CPU_X86_AMD_SEV",
    "amd-sev-es": "HW_CPU_X86_AMD_SEV_ES",
    "amd-sev-snp": "HW_CPU_X86_AMD_SEV_SNP",
    "intel-tdx": "HW_CPU_X86_INTEL_TDX",
}
_IMPLIED_TRAITS = (
    (THREADS, "require", "HW_CPU_HYPERTHREADING"),
    ("hw:pci_numa_affinity_policy", "socket", "COMPUTE_SOCKET_PCI_NUMA_AFFINITY"),
    ("os:secure_boot", "required", "COMPUTE_SECURITY_UEFI_SECURE_BOOT"),
    ("hw:maxphysaddr_mode", "passthrough", "COMPUTE_ADDRESS_SPACE_PASSTHROUGH"),
    ("hw:maxphysaddr_mode", "emulate", "COMPUTE_ADDRESS_SPACE_EMULATED"),
)
# The releases that add a trait of their own accord, by how its name starts. All add the others.
_ASKED_BY = {
    ("COMPUTE_SECURITY_TPM_TIS", "COMPUTE_SECURITY_TPM_CRB"): Span(Release.DALMATIAN),
    ("COMPUTE_SECURITY_STATELESS_FIRMWARE",): Span(Release.DALMATIAN),
    ("HW_CPU_X86_AMD_SEV", "COMPUTE_SOUND_MODEL_"): Span(Release.FLAMINGO),
    ("COMPUTE_SECURITY_TPM_SECRET_SECURITY_",): Span(Release.GAZPACHO),
    ("HW_CPU_X86_AMD_SEV_SNP", "HW_CPU_X86_INTEL_TDX"): Span(Release.HIBISCUS),
}


@dataclass
class Group:
    resources: dict[str, int] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    forbidden: set[str] = field(default_factory=set)


def request_groups(guest: Guest, pinning: Pinning) -> dict[str, Group]:
    """By suffix. The group without a suffix gets whatever the flavor implies."""
    groups = _stated_groups(guest)
    main = groups[""]
    main.required.update(
        _asked(_implied_traits(guest), guest.release), guest.image.required_traits if guest.image else ()
    )
    if guest.either(THREADS) == "isolate":
        main.forbidden.add("HW_CPU_HYPERTHREADING")
    _add_sizes(guest, pinning, groups)
    if encryption_model(guest):
        main.resources["MEM_ENCRYPTION_CONTEXT"] = 1
    if "hw:pmem" in guest.specs:
        labels = filter(None, guest.specs["hw:pmem"].split(","))
        main.resources.update(Counter(f"{CUSTOM}{normalised(f'PMEM_NAMESPACE_{label}')}" for label in labels))
    for group in groups.values():
        group.resources = {name: amount for name, amount in group.resources.items() if amount}
    return {suffix: group for suffix, group in groups.items() if group.resources or group.required or group.forbidden}


def host_traits(guest: Guest) -> Iterator[str]:
    """What the scheduler's request filters demand of the compute host itself. A leading ! forbids."""
    return _asked(_filter_traits(guest), guest.release)


def _asked(traits: Iterable[str], release: Release) -> Iterator[str]:
    unasked = tuple(start for starts, span in _ASKED_BY.items() if release not in span for start in starts)
    return (trait for trait in traits if not trait.startswith(unasked))


def _filter_traits(guest: Guest) -> Iterator[str]:
    yield "!COMPUTE_STATUS_DISABLED"
    if guest.specs.get("accel:device_profile"):
        yield "COMPUTE_ACCELERATORS"
    if guest.is_on("hw:virtio_packed_ring"):
        yield "COMPUTE_NET_VIRTIO_PACKED"
    if guest.is_on("hw:ephemeral_encryption"):
        yield "COMPUTE_EPHEMERAL_ENCRYPTION"
        disk_format = guest.either("hw:ephemeral_encryption_format")
        if disk_format:
            yield f"COMPUTE_EPHEMERAL_ENCRYPTION_{disk_format.upper()}"
    if guest.either("hw:sound_model") == "virtio":
        yield "COMPUTE_SOUND_MODEL_VIRTIO"
    if guest.either(TPM_VERSION):
        yield f"COMPUTE_SECURITY_TPM_SECRET_SECURITY_{guest.specs.get('hw:tpm_secret_security', 'user').upper()}"


def check_request(guest: Guest, pinning: Pinning) -> None:
    stated = [match for key in guest.specs if key.startswith(("resources", "trait")) and (match := _KEY.match(key))]
    if not stated and not guest.image:
        return
    groups = request_groups(guest, pinning)
    for suffix, group in groups.items():
        _check_group(guest, suffix, group, [match for match in stated if match[2] == suffix])
    suffixes = sorted(filter(None, groups))
    if not groups:
        cause = "every resource is set to 0, and Placement refuses an empty query"
        guest.refuse(Code.REQUEST_GROUP, stated[0][0], cause, "Ask for one, such as resources:CUSTOM_BAREMETAL=1.")
    elif len(suffixes) > 1 and "group_policy" not in guest.specs:
        cause = f"the request groups {', '.join(suffixes)} need a group policy"
        guest.refuse(Code.REQUEST_GROUP, "group_policy", cause, "Set group_policy to none or isolate.")
    for match in stated:
        _warn_of_typos(guest, match)


def _check_group(guest: Guest, suffix: str, group: Group, keys: list[re.Match[str]]) -> None:
    for trait in sorted(group.required & group.forbidden):
        cause = f"the trait {trait} is both required and forbidden, once by another setting"
        guest.refuse(Code.REQUEST_GROUP, f"trait{suffix}:{trait}", cause, "Remove the trait, or that setting.")
    if group.resources:
        return
    first = next((match for match in keys if match[1] == "trait"), None)
    if first and _is_stray(suffix):
        meant = f"trait:{first[3]}"
        cause = f"Nova reads the {suffix!r} in {first[0]} as a request group with no resources, which Placement refuses"
        guest.refuse(Code.REQUEST_GROUP, first[0], cause, f"Write {meant}.", meant)
    else:
        name = f"request group {suffix}" if suffix else "the request group without a suffix"
        cause = f"{name} has traits and no resources, which Placement refuses"
        fix = f"Add a resources{suffix}: key above 0, or move the traits to a group that has one."
        guest.refuse(Code.REQUEST_GROUP, first[0] if first else None, cause, fix)


def _warn_of_typos(guest: Guest, match: re.Match[str]) -> None:
    key, kind, suffix, name = match[0], match[1], match[2], match[3]
    if kind == "resources" and (as_integer(guest.specs[key]) or 0) < 0:
        guest.warn(Code.NO_EFFECT, key, f"Nova ignores the negative amount in {guest.setting(key)}. Use 0 or more.")
    if _is_stray(suffix) and all(finding.key != key for finding in guest.findings):
        text = f"Nova reads the {suffix!r} in {key} as a request group. Did you mean {kind}:{name}?"
        guest.warn(Code.SUSPECT_GROUP, key, text, f"{kind}:{name}")


def _is_stray(suffix: str) -> bool:
    return len(suffix) == 1 and not suffix.isdigit()


def _stated_groups(guest: Guest) -> defaultdict[str, Group]:
    groups: defaultdict[str, Group] = defaultdict(Group)
    for match in filter(None, map(_KEY.match, guest.specs)):
        (kind, suffix, name), value = match.groups(), guest.specs[match.string]
        if kind == "trait" and value in ("required", "forbidden"):
            getattr(groups[suffix], value).add(name)
        elif kind == "resources" and (name.startswith(CUSTOM) or name in standard_resource_classes()):
            amount = as_integer(value)
            if amount is not None and amount >= 0:
                groups[suffix].resources[name] = amount
    return groups


def _implied_traits(guest: Guest) -> Iterator[str]:
    yield from (trait for key, value, trait in _IMPLIED_TRAITS if guest.either(key) == value)
    model, version = encryption_model(guest), guest.either(TPM_VERSION)
    if model:
        yield _ENCRYPTION_TRAITS[model]
    if version:
        yield f"COMPUTE_SECURITY_TPM_{version.replace('.', '_')}"
        yield f"COMPUTE_SECURITY_{normalised(guest.either(TPM_MODEL) or 'tpm-tis')}"
    if guest.properties.get(STATELESS) == "true" and guest.properties.get("hw_firmware_type") == "uefi":
        yield "COMPUTE_SECURITY_STATELESS_FIRMWARE"


def _add_sizes(guest: Guest, pinning: Pinning, groups: dict[str, Group]) -> None:
    """An unknown size counts as 1: the rules only ask whether it is above 0."""
    flavor, resources = guest.flavor, groups[""].resources
    vcpus = flavor.vcpus or 1
    if pinning.stated_policy in ("dedicated", "mixed"):
        pinned = vcpus if pinning.stated_policy == "dedicated" else pinning.dedicated_vcpus.size or 1
        resources["PCPU"] = pinned + (guest.specs.get(EMULATOR) == "isolate")
        if pinning.stated_policy == "mixed":
            resources["VCPU"] = vcpus - pinned
    named = {name for group in groups.values() for name in group.resources}
    if not named & {"VCPU", "PCPU"}:
        resources["VCPU"] = vcpus
    if "MEMORY_MB" not in named:
        resources["MEMORY_MB"] = flavor.ram or 1
    if "DISK_GB" not in named:
        root = 1 if flavor.disk is None else flavor.disk
        resources["DISK_GB"] = root + (flavor.ephemeral or 0) + -(-(flavor.swap or 0) // 1024)
