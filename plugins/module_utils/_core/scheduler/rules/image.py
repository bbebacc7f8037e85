"""The host filters that read an image: what a host can run, and isolated hosts."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator, Sequence, Set
from functools import cache

from ...values import shown
from ..filtering import Outcome, Rule, by_fact, by_host, crash, doubt, miss
from ..images import canonical
from ..model import IRONIC, LIBVIRT, Host
from .context import Context

_STEP = "can run the image"
_PROPERTIES = ("hw_architecture", "img_hv_type", "hw_vm_mode")
_VERSION, _ADDRESS_BITS = "img_hv_requested_version", "hw_maxphysaddr_bits"
_SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": operator.ne,
}
# By hypervisor_type: the img_hv_type that the driver always takes, and those that depend on the host.
_DRIVERS: dict[str | None, tuple[str, tuple[str, ...]]] = {
    LIBVIRT: ("qemu", ("kvm",)),
    IRONIC: ("baremetal", ()),
    "VMware vCenter Server": ("vmware", ()),
    "zvm": ("zvm", ()),
    "fake": ("fake", ()),
}
_EMULATION = "COMPUTE_ARCH_"
_WITH_A_TRAIT = ("aarch64", "mipsel", "ppc64le", "riscv64", "s390x", "x86_64")

Wanted = tuple[tuple[str, str], ...]
Kinds = tuple[tuple[str, ...], ...]


def image_properties(context: Context) -> Iterator[Rule]:
    """An image that names no architecture, hypervisor or mode passes, whatever version or address width it asks for."""
    fleet, stated = context.fleet, {name: context.image.value(name, context.release) for name in _PROPERTIES}
    usual = canonical(_PROPERTIES[0], context.settings.image_properties_default_architecture)
    stated[_PROPERTIES[0]] = stated[_PROPERTIES[0]] or usual
    wanted = tuple((name, value) for name, value in stated.items() if value)
    if not wanted:
        return
    guess = cache(lambda kind, arch, traits: _guessed(wanted, kind, arch, traits))
    groups = fleet.grouped("guests", lambda host: host.reading.guest_kinds)
    yield Rule(_STEP, by_fact(groups, lambda kinds: None if kinds is None else _known(wanted, kinds)))

    def unread(position: int) -> list[Outcome]:
        host = fleet.hosts[position]
        outcome = guess(host.kind, host.cpu_info.get("arch"), context.traits_of(position))
        return [outcome] if outcome else []

    if None in groups:
        yield Rule(_STEP, lambda left: by_host(unread)(left & groups[None]))
    if predicate := context.image.value(_VERSION, context.release):
        versions = fleet.grouped("version", _version_of)
        yield Rule(_STEP, by_fact(versions, lambda version: _version_outcome(predicate, version)))
    if context.image.value(_ADDRESS_BITS, context.release):
        text = f"it makes Nova's filter fail, like any host, on an image with {_ADDRESS_BITS} and {wanted[0][0]}"
        outcome = crash(text, f"Set {_ADDRESS_BITS.replace('_', ':', 1)} on the flavor instead.", _ADDRESS_BITS)
        yield Rule(_STEP, lambda left: [(outcome, left)] if left else [], may_crash=True)


def _known(wanted: Wanted, kinds: Kinds) -> Outcome | None:
    if any(all(value in kind for _, value in wanted) for kind in kinds):
        return None
    lacking = [(name, value) for name, value in wanted if not any(value in kind for kind in kinds)]
    return _cannot_run(lacking or wanted)


def _guessed(wanted: Wanted, kind: str | None, arch: str | None, traits: Set[str]) -> Outcome | None:
    """No API lists the guests that a host can run. Its driver, its own CPUs and its traits tell most of it."""
    asked = dict(wanted)
    is_native = asked.get(_PROPERTIES[0], arch) == arch
    sure, possible = _DRIVERS.get(kind, (None, ()))
    results: dict[str, bool | None] = dict.fromkeys(asked)
    if sure:
        hypervisor = asked.get(_PROPERTIES[1])
        results[_PROPERTIES[0]] = is_native or _runs_foreign(asked[_PROPERTIES[0]], kind, arch, traits)
        results[_PROPERTIES[1]] = None if hypervisor in possible else hypervisor == sure
        results[_PROPERTIES[2]] = asked.get(_PROPERTIES[2]) == "hvm"
    lacking = [(name, value) for name, value in wanted if results[name] is False]
    if lacking:
        return _cannot_run(lacking)
    unsure = [(name, value) for name, value in wanted if results[name] is None]
    return doubt(f"it may not run images with {_settings(unsure)}, which only the host shows") if unsure else None


def _runs_foreign(wanted: str, kind: str | None, arch: str | None, traits: Set[str]) -> bool | None:
    if kind == LIBVIRT and wanted in _WITH_A_TRAIT and any(one.startswith(_EMULATION) for one in traits):
        return _EMULATION + wanted.upper() in traits
    return None if kind == LIBVIRT or arch is None else False


def _cannot_run(lacking: Sequence[tuple[str, str]]) -> Outcome:
    advice = "Correct the image's property, or use another image."
    return miss(f"it cannot run images with {_settings(lacking)}", advice, lacking[0][0])


def _settings(pairs: Sequence[tuple[str, str]]) -> str:
    return " and ".join(f"{name}={value}" for name, value in pairs)


def _version_of(host: Host) -> int | None:
    return host.hypervisor.get("hypervisor_version") if host.hypervisor else None


def _version_outcome(predicate: str, version: int | None) -> Outcome | None:
    terms = [re.fullmatch(r"\s*([<>]=?|[=!]=)\s*(\d+(?:\.\d+)*)\s*", term) for term in predicate.split(",")]
    if version is None or not all(terms):
        return doubt(f"it may not meet the image's {_VERSION} of {shown(predicate)}")
    text = ".".join(str(int(part)) for part in f"{version:,}".split(","))
    if not version or all(_SIGNS[term[1]](_parts(text), _parts(term[2])) for term in terms if term):
        return None
    cause = f"it has hypervisor version {text}, and the image asks for {shown(predicate)}"
    return miss(cause, f"Upgrade the host, or change the image's {_VERSION}.", _VERSION)


def _parts(version: str) -> list[int]:
    return [int(part) for part in re.sub(r"(\.0+)+$", "", version).split(".")]


def isolated_hosts(context: Context) -> Iterator[Rule]:
    settings, image_id = context.settings, context.image.id
    # Nova does not tell its scheduler the ID of a volume's image.
    is_known = bool(image_id or context.boot.from_volume or not settings.isolated_images)
    is_isolated_image = image_id in settings.isolated_images and not context.boot.from_volume
    names = frozenset(settings.isolated_hosts)

    def judge(is_isolated_host: bool) -> Outcome | None:
        if is_isolated_image and not is_isolated_host:
            return miss("it is not among the isolated_hosts, which this image needs", "Add it there.", "isolated_hosts")
        if is_isolated_image or not (is_isolated_host and settings.restrict_isolated_hosts_to_isolated_images):
            return None
        if not is_known:
            return doubt("it takes only the isolated_images, and no image was given")
        return miss("it takes only the isolated_images", "Add the image's ID there.", "isolated_images")

    groups = context.fleet.grouped(("isolated", names), lambda host: host.service_host in names)
    yield Rule("on the image's side of the isolation", by_fact(groups, judge))
