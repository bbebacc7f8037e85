"""domain_device_tags.yml."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....codes import Code
from ....findings import Finding
from ....host_file import HostFile, HostFileKind, Section, Shape
from ....spelling import closest, did_you_mean, squashed
from ....values import as_boolean, shown
from ...check import listed_twice
from ..check import tags_on_two_devices
from ..model import Wanted
from .domains import read_wanted

SHAPE = Shape(
    "device_tags", "hypervisors", {"domains": (), "fw_cfg": (), "config_drives": ()}, opt_ins=("prune", "force")
)
MOST_DOMAINS = 10_000


def check_domains(file: HostFile) -> None:
    names = {section.selector: _domain_names(file, section) for section in file.sections}
    everywhere = {name for found in names.values() for name in found}
    for section in file.sections:
        values = section.values()
        if as_boolean(values.get("fw_cfg", False)) is None:
            file.refuse(section, "fw_cfg", f"fw_cfg is {shown(values['fw_cfg'])}. Give true or false.")
        drives = values.get("config_drives", {})
        paths = list(drives.values()) if isinstance(drives, dict) else [None]
        if not all(isinstance(path, str) and path for path in paths) or len(set(paths)) < len(paths):
            file.refuse(section, "config_drives", "config_drives has to give each domain's name a path of its own.")
            continue
        known = names[section.selector] if "domains" in values else everywhere
        for name in sorted(drives.keys() - known):
            meant = closest(name, known)
            text = f"{shown(name)} has a config drive, and is not in domains. {did_you_mean(meant, 'List it.')}"
            file.refuse(section, "config_drives", text, meant)


def domain_variables(settings: Mapping[str, Any]) -> dict[str, Any]:
    if "domains" not in settings:
        return {}
    domains = settings["domains"] if isinstance(settings["domains"], list) else [settings["domains"]]
    # The role looks for each name under this very key.
    named = [{**_without_name(domain), "name": one.name} for domain, one in zip(domains, _wanted(domains)[0])]
    typed = {"domains": named, **({"fw_cfg": as_boolean(settings["fw_cfg"])} if "fw_cfg" in settings else {})}
    return {f"{SHAPE.role}_{name}": value for name, value in {**settings, **typed}.items()}


def _without_name(domain: Mapping[str, Any]) -> dict[str, Any]:
    return {word: value for word, value in domain.items() if squashed(word) not in ("name", "domain", "uuid")}


def _wanted(domains: list[Any]) -> tuple[list[Wanted], list[Finding]]:
    return read_wanted(domains, prune=False)


def _domain_names(file: HostFile, section: Section) -> set[str]:
    names = []
    for number, origin in enumerate(file.entries(section, "domains", MOST_DOMAINS), 1):
        if isinstance(origin.data, dict):
            wanted, findings = _wanted([origin.data])
        else:
            wanted, findings = [], [Finding(Code.INVALID_FIELD, None, "it is not a mapping. Give it name and tags.")]
        subject = section.subject(f"domain {wanted[0].name if wanted else number}")
        file.origins.append(origin.named(subject))
        file.findings += [
            one.about(subject) for one in (*findings, *(tags_on_two_devices(wanted[0]) if wanted else ()))
        ]
        names += [one.name for one in wanted]
    file.findings += [one.about(section.subject(f"domain {one.subject}")) for one in listed_twice(names, "domain")]
    return set(names)


SITE_FILE = HostFileKind(SHAPE, check_domains, domain_variables)
