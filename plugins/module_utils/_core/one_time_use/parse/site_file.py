"""one_time_use.yml: device specs, PCI aliases, cleaning profiles and holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ...codes import Code
from ...files.documents import read_documents
from ...findings import Finding, errors_in
from ...host_file import HostFile, HostFileKind, Section, Shape
from ...locations import roots_of
from ...releases import ASSUMED, Target
from ...spelling import closest, did_you_mean, squashed
from ...values import as_boolean, as_text, as_uuid, shown
from ..host.parse import Profile, read_profiles
from ..pci_config.check.entries import as_read, offline_findings
from ..pci_config.model.selection import EVERYTHING
from ..pci_config.parse.entries import from_item
from ..pci_config.parse.entry import TAG, Entry
from ..pci_config.parse.patterns import IDS
from .aliases import Alias, Offered, may_have_class, misfits, parse_aliases, with_ids

SHAPE = Shape(
    "one_time_use",
    "compute",
    {
        "device_spec": ("device_specs",),
        "profiles": ("cleaning_profiles",),
        "aliases": ("alias", "pci_aliases"),
        "hold": ("holds",),
        "hold_aggregates": (),
        "keep_holds": (),
    },
    shared=("aliases", "hold", "hold_aggregates", "keep_holds"),
    opt_ins=("erase", "adopt", "force", "end_holds", "retire"),
)
HOLDS = ("hold", "hold_aggregates")
MOST_SPECS = 256  # each is held against all before it
_MOST_JSON = 32_768  # one text can hold any number of entries


def site_file(target: Target, in_placement: bool | None = None) -> HostFileKind[Offered]:
    """`in_placement` is [filter_scheduler]pci_in_placement, if the site states it."""
    return HostFileKind(SHAPE, partial(check_devices, target=target, in_placement=in_placement), device_variables)


def check_devices(file: HostFile, target: Target, in_placement: bool | None) -> Offered:
    stating = (section for section in file.sections if "device_spec" in section.settings)
    specs = [(section, _specs(file, section, target)) for section in stating]
    profiles = {section.selector: _profiles(file, section) for section in file.sections}
    everywhere = [profile for found in profiles.values() for profile in found]
    if all(profiles[section.selector] for section in file.sections if section.values().get("profiles")):
        for section, entries in specs:
            # Which groups share a host is not known here, so without profiles of its own any may count.
            own = profiles[section.selector] if section.selector and "profiles" in section.settings else everywhere
            file.findings += [_uncleaned(one, own) for one in entries if one.burns and not _is_cleaned(one, own)]
    _check_holds(file)
    offered = [entry for _, entries in specs for entry in entries]
    is_known = specs and not errors_in([finding for entry in offered for finding in entry.findings])
    aliases = _aliases(file, target, in_placement)
    offer = Offered(aliases, offered if is_known else None)
    if aliases and (in_placement or offer.in_placement):
        file.findings += _unplaceable(aliases, target, {one.subject for one in errors_in(file.findings)})
    return offer


def states_one_time_use(path: str, content: bytes) -> bool:
    file = HostFile(list(roots_of(read_documents(path, content))), SHAPE)
    sections = (section for section in file.sections if "device_spec" in section.settings)
    return any(entry.one_time_use for section in sections for entry in _specs(file, section, ASSUMED))


def device_variables(settings: Mapping[str, Any]) -> dict[str, Any]:
    lists = {name: value if isinstance(value, list) else [value] for name, value in settings.items()}
    if "device_spec" in lists:
        lists["device_spec"] = list(map(_with_ids_as_text, lists["device_spec"]))
    lists.update({name: [str(item).strip() for item in lists[name]] for name in HOLDS if name in lists})
    flags = {"keep_holds": as_boolean(settings["keep_holds"])} if "keep_holds" in settings else {}
    return {f"{SHAPE.role}_{name}": value for name, value in {**lists, **flags}.items() if name != "aliases"}


def _with_ids_as_text(entry: Any) -> Any:
    """A file, unlike a variable, still tells that 8086 was written as 8086."""
    if not isinstance(entry, dict):
        return entry
    return {key: str(value) if key in IDS and type(value) is int else value for key, value in entry.items()}


def _specs(file: HostFile, section: Section, target: Target) -> list[Entry]:
    entries, origins = [], file.entries(section, "device_spec", MOST_SPECS)
    if sum(len(origin.data) for origin in origins if isinstance(origin.data, str)) > _MOST_JSON:
        text = f"device_spec has more than the limit of {_MOST_JSON:,} characters of JSON text. Give mappings."
        file.refuse(section, "device_spec", text)
        return []
    if section.values()["device_spec"] == []:
        text = "device_spec is an empty list, so Nova would offer no PCI device, and forget every burn. Check it."
        file.findings.append(Finding(Code.SUSPECT_DEVICE_SPEC, "device_spec", text, subject=section.origin.subject))
    for number, origin in enumerate(origins, 1):
        for entry in from_item(section.subject(f"device_spec entry {number}"), _with_ids_as_text(origin.data)):
            file.origins.append(origin.named(entry.subject))
            entries.append(entry)
    reporting = any(entry.one_time_use for entry in entries)  # nova_pci_config then turns it on
    file.findings += offline_findings(entries, reporting, target)
    return as_read(entries, target)


def _profiles(file: HostFile, section: Section) -> list[Profile]:
    origins = file.entries(section, "profiles")
    profiles, findings = read_profiles([origin.data for origin in origins])
    subjects = {}
    for number, origin in enumerate(origins, 1):
        stated = origin.data.items() if isinstance(origin.data, dict) else ()
        name = next(((as_text(value) or "").strip() for word, value in stated if squashed(word) == "name"), "")
        subject = subjects[name or f"profile {number}"] = section.subject(f"profile {name or number}")
        file.origins.append(origin.named(subject))
    file.findings += [finding.about(subjects.get(finding.subject, finding.subject)) for finding in findings]
    return profiles


def _is_cleaned(entry: Entry, profiles: Sequence[Profile]) -> bool:
    devices = entry.selection or EVERYTHING
    return any(
        (not profile.resource_classes or any(may_have_class(entry, name) for name in profile.resource_classes))
        and (not profile.pci_ids or any(devices.overlaps(with_ids(*one.split(":"))) for one in profile.pci_ids))
        for profile in profiles
    )


def _uncleaned(entry: Entry, profiles: Sequence[Profile]) -> Finding:
    name = entry.class_of(entry.selection or EVERYTHING)
    meant = closest(name or "", {one for profile in profiles for one in profile.resource_classes} - {name or ""})
    fix = did_you_mean(meant, f"Add one with {f'resource_class: {name}' if name else 'their pci_id'} to profiles.")
    text = f"No cleaning profile is for its devices, so each stays burned after its first use. {fix}"
    return Finding(Code.NO_PROFILE, "resource_class" if meant else TAG, text, meant, entry.subject)


def _aliases(file: HostFile, target: Target, in_placement: bool | None) -> list[Alias] | None:
    """None also if one has no name, which may be the one that a flavor asks for."""
    origins = file.entries(file.common, "aliases")
    parsed = parse_aliases([origin.data for origin in origins], target, in_placement)
    for number, (origin, (alias, findings)) in enumerate(zip(origins, parsed), 1):
        subject = f"alias {alias.name if alias else number}"
        file.origins.append(origin.named(subject))
        file.findings += [finding.about(subject) for finding in findings]
    named = [alias for alias, _ in parsed if alias]
    return named if "aliases" in file.common.settings and len(named) == len(parsed) else None


def _unplaceable(aliases: Sequence[Alias], target: Target, reported: set[str]) -> Iterator[Finding]:
    """Also on a release that starts with them, since it fails each boot that asks for one."""
    by_subject = defaultdict(list)
    for alias in aliases:
        by_subject[f"alias {alias.name}"].append(alias)
    for subject, namesakes in by_subject.items():
        if subject not in reported:
            yield from (finding.about(subject) for finding in misfits(namesakes, max(target.releases), True))


def _check_holds(file: HostFile) -> None:
    keeps = file.common.values().get("keep_holds", True)
    if as_boolean(keeps) is None:
        file.refuse(file.common, "keep_holds", f"keep_holds is {shown(keeps)}. Give true or false.")
    for name in HOLDS:
        for origin in file.entries(file.common, name):
            text = (as_text(origin.data) or "").strip()
            if not text or any(sign in text for sign in ", \n"):
                file.refuse(file.common, name, f"{name} holds {shown(origin.data)}. Give a list, one name an item.")
            elif name == "hold_aggregates" and not as_uuid(text):
                file.refuse(file.common, name, f"{shown(text)} is not a UUID. Placement knows an aggregate by that.")


SITE_FILE = site_file(ASSUMED)
