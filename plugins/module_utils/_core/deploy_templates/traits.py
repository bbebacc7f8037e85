"""Trait names, and what a flavor asks of a node."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..codes import Code
from ..findings import Finding
from ..releases import Release
from ..standard_names import CUSTOM, intended_name, normalised, span_of_trait, standard_traits
from ..values import as_integer, shown

_CUSTOM_TRAIT = re.compile(rf"{CUSTOM}[A-Z0-9_]{{1,248}}")
_KEY = re.compile(r"(trait|resources)[\w-]*:(.+)")
VIRTUAL_RESOURCES = ("VCPU", "MEMORY_MB", "DISK_GB")


def is_trait(name: str) -> bool:
    return bool(_CUSTOM_TRAIT.fullmatch(name)) or name in standard_traits()


def not_a_trait(name: str, key: str) -> Finding:
    guess = intended_name(name, standard_traits()) or CUSTOM + normalised(name.strip())
    if "," in name:
        return Finding(Code.INVALID_TRAIT, key, f"{shown(name)} is not one trait. Give each an entry of its own.")
    meant = guess if is_trait(guess) and guess.removeprefix(CUSTOM).strip("_") else None
    fix = f"Write {meant}." if meant else f"Use {CUSTOM} and up to 248 capital letters, digits and underscores."
    return Finding(Code.INVALID_TRAIT, key, f"{shown(name)} is neither a standard nor a custom trait. {fix}", meant)


def lacked_traits(names: Iterable[str], release: Release, key: str, subject: str = "") -> list[Finding]:
    """Ironic takes the standard traits of the os-traits that is installed beside it."""
    findings = []
    for name in sorted(names):
        span = span_of_trait(name)
        if release not in span and is_trait(name):
            text = f"the trait {name} {span.lacked_by(release)}, so {release.number} refuses it. Use {CUSTOM}{name}."
            findings.append(Finding(Code.NOT_IN_RELEASE, key, text, CUSTOM + name, subject))
    return findings


def placement_class(resource_class: str) -> str:
    """The name under which Nova offers nodes of this class."""
    return CUSTOM + normalised(resource_class)


class Demands(NamedTuple):
    required: tuple[str, ...]
    forbidden: tuple[str, ...]
    resources: Mapping[str, int | None]

    @property
    def custom_classes(self) -> list[str]:
        return [name for name, amount in self.resources.items() if amount and name.startswith(CUSTOM)]


def demands_of(extra_specs: Mapping[str, Any]) -> Demands:
    """Nova hands Ironic the required traits of every request group."""
    keys = [(match[1], match[2], value) for key, value in extra_specs.items() if (match := _KEY.fullmatch(key))]

    def traits(wanted: str) -> tuple[str, ...]:
        return tuple(sorted({name for kind, name, value in keys if (kind, value) == ("trait", wanted)}))

    resources = {name: as_integer(value) for kind, name, value in keys if kind == "resources"}
    return Demands(traits("required"), traits("forbidden"), resources)
