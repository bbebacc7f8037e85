"""An SCS name promises sizes and types, and tenants choose a flavor by it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ...codes import Code
from ...findings import Finding
from ..model import Flavor
from ..registry.scs import CPU_TYPE, CPU_TYPES, DISK_TYPES, EXAMPLE, NAME_KEY, SYNTAXES

_FORBIDDEN = "The SCS standard forbids a name that promises more than the flavor has."


def check_scs_names(flavor: Flavor, *, follows_scs: bool) -> Iterator[Finding]:
    """A site that does not follow the standard may use the prefix as it likes."""
    specs = flavor.extra_specs or {}
    match = _parsed(flavor.name)
    if match:
        differences = _differences(match, flavor, may_understate=False)
        yield from (found._replace(text=f"the name {found.text}") for found in differences)
    elif follows_scs and flavor.name.startswith("SCS-"):
        text = f"the name starts with SCS-, and is not an SCS name. Write one {EXAMPLE}, or choose another prefix."
        yield Finding(Code.SCS_NAME, "name", text)
    for key, value in specs.items():
        other = _parsed(value) if key.startswith(NAME_KEY) else None
        if other and not (match and match.groups() == other.groups()):
            differences = _differences(other, flavor, may_understate=True)  # it may stand in for a smaller flavor
            yield from (found._replace(key=key, text=f"{key}={value} {found.text}") for found in differences)


def _parsed(name: str) -> re.Match[str] | None:
    return next(filter(None, (one.fullmatch(name) for one in SYNTAXES)), None) if name.startswith("SCS-") else None


def _differences(name: re.Match[str], flavor: Flavor, *, may_understate: bool) -> Iterator[Finding]:
    vcpus, cpu_letter, ram, disk, disk_letter = name.groups()
    # The standard's own test compares RAM in tenths of a GiB.
    gib = None if flavor.ram is None else round(flavor.ram / 1024, 1)
    root_disk = int(disk) if disk else 0 if _lacks_disk(name) else None
    for field, promised, has, words in (
        ("vcpus", int(vcpus), flavor.vcpus, f"{vcpus} vCPUs, and vcpus is {flavor.vcpus}"),
        ("ram", float(ram), gib, f"{ram} GiB of RAM, which is {round(float(ram) * 1024)} MiB, and ram is {flavor.ram}"),
        ("disk", root_disk, flavor.disk, f"{f'a disk of {disk} GB' if disk else 'no disk'}, and disk is {flavor.disk}"),
    ):
        if has is not None and promised is not None and has < promised:
            yield Finding(Code.SCS_NAME, field, f"says {words}. {_FORBIDDEN} Raise {field}, or change the name.")
        elif has is not None and promised is not None and has > promised and not may_understate:
            text = f"says {words}. The SCS standard lets a name say less. If that is not meant, change one of them."
            yield Finding(Code.SCS_NAME, field, text)
    specs = flavor.extra_specs or {}
    for key, letter, types in ((CPU_TYPE, cpu_letter, CPU_TYPES), ("scs:disk0-type", disk_letter, DISK_TYPES)):
        if letter and specs.get(key) in _below(letter, types):
            text = f"says {types[letter]} ({letter}), and {key} is {specs[key]}. {_FORBIDDEN} Change one of them."
            yield Finding(Code.SCS_NAME, key, text)


def _lacks_disk(name: re.Match[str]) -> bool:
    """A separator with no size after it leaves the size to the cloud."""
    separator = name.string[name.start(3) - 1]
    return not name.string[name.end(3) :].lstrip("uo").startswith(separator)


def _below(letter: str, types: Mapping[str, str]) -> list[str]:
    return list(types.values())[: list(types).index(letter)]
