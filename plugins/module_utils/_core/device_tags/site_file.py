"""domain_device_tags.yml."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..codes import Code
from ..files.lines import Path
from ..findings import Finding
from ..host_file import HostFile, HostFileKind, Section, Shape
from ..locations import Layout, listed_under
from ..spelling import closest, did_you_mean, squashed
from ..values import as_boolean, shown
from .hypervisor.domains import Wanted, read_wanted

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
        file.origins.append(origin.named(subject, Layout(parts=_tag_names)))
        file.findings += [one.about(subject) for one in (*findings, *(_repeated_tags(wanted[0]) if wanted else ()))]
        names += [one.name for one in wanted]
    file.findings += [one.about(section.subject(f"domain {one.subject}")) for one in _listed_twice(names, "domain")]
    return set(names)


def _repeated_tags(domain: Wanted) -> Iterator[Finding]:
    """Only where no XML is needed: two targets are two disks, but a target and a serial may be one."""
    bearers: dict[tuple[str, str], str] = {}
    for entry in domain.entries:
        for field in ("target", "serial", "mac"):
            for tag in entry.tags if field in entry.names else ():
                if bearers.setdefault((field, tag), entry.names[field]) != entry.names[field]:
                    both = f"{shown(bearers[field, tag])} and {shown(entry.names[field])}"
                    text = f"{both} have the tag {shown(tag)}, so a guest could not tell them apart. Give each its own."
                    yield Finding(Code.REPEATED_TAG, "tags", text)


def _listed_twice(names: Sequence[str], thing: str) -> list[Finding]:
    text = f"the {thing} is listed twice. Put all its devices into one entry."
    twice = [name for name, times in Counter(names).items() if name and times > 1]
    return [Finding(Code.DUPLICATE_NAME, "name", text, subject=name) for name in twice]


def _tag_names(domain: Any) -> Iterator[tuple[str, Path]]:
    return ((f"tags[{index}]", path) for index, path, _ in listed_under(domain, "tags"))


SITE_FILE = HostFileKind(SHAPE, check_domains, domain_variables)
