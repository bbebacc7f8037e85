"""Find the flavors and profiles in documents of any accepted shape."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...fields import Fields, Vocabulary, duplicates_in
from ...files.documents import Document
from ...files.lines import Step
from ...findings import Finding, fail_on_error
from ...key_values import parse_specs
from ...locations import Layout, Origin, roots_of
from ...values import as_boolean, as_text, shown
from ..model import Flavor
from .entry import FLAVOR_FIELDS, parse_flavor

_SECTIONS = Vocabulary({"flavors": ("flavours",), "profiles": (), "mandatory": (), "recommended": (), "reference": ()})
_LISTS = ("flavors", "mandatory", "recommended")
_UNREAD = (Code.UNKNOWN_FIELD, Code.MISTYPED_FIELD)


@dataclass(frozen=True)
class Catalog:
    flavors: list[Flavor]
    findings: list[Finding]
    passed_over: frozenset[str]  # what may be names of flavors, in parts that were not read
    outer_origins: Sequence[Origin] = ()  # those of documents and profiles
    positions: Sequence[tuple[str, Origin, Step | None]] = ()  # each entry's subject, section, and step in that

    @cached_property
    def origins(self) -> list[Origin]:
        """Made only when a finding needs them: a catalog can be long."""
        entries = ((name, section if step is None else section.below(step)) for name, section, step in self.positions)
        return [*self.outer_origins, *(entry.named(name, _LAYOUT) for name, entry in entries)]


def parse_catalog(documents: Iterable[Document], profiles: Mapping[str, Any] | None = None) -> Catalog:
    findings: list[Finding] = []
    entries: list[tuple[str, Origin, Step | None, Any]] = []
    unread: list[Any] = []
    origins = list(roots_of(documents))
    profile_sections = [Origin("profiles", "profiles", (), profiles)] if profiles else []
    for root in origins:
        found: list[tuple[Origin, Step | None, Any]] = []
        for section, content in _sections(root, findings):
            if section == "profiles":
                profile_sections.append(content)
            elif section is None:
                unread.append({content.path[-1]: content.data})
            else:
                found += [(content, step, entry) for step, entry in _entries(content.source, content.data, findings)]
        entries += [(f"{root.source}, entry {number}", *one) for number, one in enumerate(found, 1)]

    known_profiles = _profiles(profile_sections, findings)
    origins += [one.below(name).named(f"profile {name}") for one in profile_sections for name in one.data]
    flavors, positions = [], []
    for place, holder, step, entry in entries:
        if isinstance(entry, dict):
            flavor, problems = parse_flavor(entry, place, known_profiles)
            flavors.append(flavor)
            positions.append((flavor.name, holder, step))
            findings += [problem.about(flavor.name) for problem in problems]
            unread += [{one.key: entry[one.key]} for one in problems if one.code in _UNREAD]
        else:
            text = f"the entry is {shown(entry)}. Give a mapping with name, vcpus, ram and disk."
            findings.append(Finding(Code.INVALID_FIELD, None, text, subject=place))
            positions.append((place, holder, step))
    return Catalog(
        flavors, [*findings, *_clashes(flavors)], frozenset(FLAVOR_FIELDS.names_in(unread)), origins, positions
    )


def read_one_flavor(data: Any, profiles: Mapping[str, Any] | None = None) -> Flavor:
    """With its vcpus and ram, in any shape that a catalog of one can have. It needs no name."""
    if not isinstance(data, (dict, list)):
        raise InputError(f"The flavor is {shown(data)}. Give its entry: a mapping with vcpus, ram and extra_specs.")
    if isinstance(data, dict) and not _is_one_flavor(data) and any(as_text(value) for value in data.values()):
        data = {**data, "name": "the flavor"} if _is_flavor_body(data) else data
    catalog = parse_catalog([Document("the flavor", data)], profiles)
    fail_on_error(catalog.findings)
    if len(catalog.flavors) != 1:
        raise InputError(f"{len(catalog.flavors)} flavors were given. Give one, with vcpus, ram and extra_specs.")
    (flavor,) = catalog.flavors
    if flavor.vcpus is None or flavor.ram is None:
        raise InputError(f"{flavor.name}: a flavor cannot be placed without vcpus and ram. State both.")
    return flavor


def _profiles_of(flavor: Origin) -> list[str]:
    """The one whose specs win comes first."""
    fields = Fields(flavor.data if isinstance(flavor.data, dict) else {}, FLAVOR_FIELDS)
    return [f"profile {name}" for name in reversed(fields.names("profiles") or ())]


_LAYOUT = Layout(FLAVOR_FIELDS, lenders=_profiles_of)


def _sections(root: Origin, findings: list[Finding]) -> Iterator[tuple[str | None, Origin]]:
    """A document is either the flavors themselves, or a mapping of sections. None is a section that we do not know."""
    source, data = root.source, root.data
    named = {word: _section_name(word, data[word]) for word in data} if isinstance(data, dict) else {}
    has_list = any(section in _LISTS and isinstance(data[word], (list, dict)) for word, section in named.items())
    if not has_list and (_is_one_flavor(data) or not any(named.values())):
        yield "flavors", root
        return
    findings += [finding.about(source) for finding in duplicates_in(data)]
    reference = next((data[word] for word, section in named.items() if section == "reference"), None)
    for word, section in named.items():
        if section is None and not word.startswith("."):
            findings.append(_stray_section(word, data[word]).about(source))
            yield None, root.below(word)
        elif section in (*_LISTS, "profiles") and data[word] is not None:
            _fill_in_defaults(data[word], reference)
            yield section, root.below(word)


def _section_name(word: str, content: Any) -> str | None:
    is_switch = as_boolean(content) is not None  # such as manage_flavors: true
    if word.lower().endswith(("_flavors", "_flavours", "flavors_catalog")) and not (
        is_switch or _is_flavor_body(content)
    ):
        return "flavors"  # a variables file, such as openstack_flavors: [...]
    return _SECTIONS.field(word)


def _stray_section(word: str, content: Any) -> Finding:
    """Flavors that were passed over in silence would be pruned."""
    finding = _SECTIONS.unknown(word)
    holds_flavors = isinstance(content, list) and any(map(_is_one_flavor, content))
    if finding.code is Code.UNKNOWN_FIELD and holds_flavors:
        return Finding(Code.INVALID_FIELD, word, f"{shown(word)} holds flavors. Move them under flavors.", "flavors")
    return finding


def _fill_in_defaults(content: Any, reference: Any) -> None:
    """The SCS flavor files give defaults as reference: [{field: disk, default: 0}]."""
    if not isinstance(reference, list) or not isinstance(content, list):
        return
    rows = [row for row in reference if isinstance(row, dict) and "default" in row and "field" in row]
    defaults = {str(row["field"]): row["default"] for row in rows}
    for entry in content:
        if isinstance(entry, dict):
            stated = {FLAVOR_FIELDS.field(word) or word for word in entry}
            entry.update(
                {key: value for key, value in defaults.items() if (FLAVOR_FIELDS.field(key) or key) not in stated}
            )


def _entries(source: str, content: Any, findings: list[Finding]) -> Iterable[tuple[Step | None, Any]]:
    if isinstance(content, list):
        return enumerate(content)
    if _is_one_flavor(content):
        return [(None, content)]
    if isinstance(content, str) and "datetime.date" in content:
        raise InputError(f"{source} holds an unquoted date, so Ansible turned all of it into text. Quote the date.")
    if not isinstance(content, dict):
        raise InputError(f"{source} is text, not a catalog. Give a list of flavors, or a mapping of them by name.")
    findings += [finding.about(finding.key or source) for finding in duplicates_in(content)]
    return [(name, _named(name, body)) for name, body in content.items() if not name.startswith(".")]


def _named(name: str, body: Any) -> Any:
    if not isinstance(body, dict) or _is_one_flavor(body):
        return body
    entry = copy.copy(body)  # an alias may share the body, and a plain dict would forget its repeated keys
    entry["name"] = name
    return entry


def _is_one_flavor(data: Any) -> bool:
    return isinstance(data, dict) and any(
        FLAVOR_FIELDS.field(word) == "name" and as_text(value) is not None for word, value in data.items()
    )


def _is_flavor_body(data: Any) -> bool:
    return isinstance(data, dict) and any(FLAVOR_FIELDS.field(word) for word in data)


def _profiles(sections: Iterable[Origin], findings: list[Finding]) -> dict[str, dict[str, str]]:
    profiles: dict[str, dict[str, str]] = {}
    for _, source, _, data, _ in sections:
        if not isinstance(data, dict):
            raise InputError(f"{source}: profiles is {shown(data)}. Give a mapping from a name to its extra specs.")
        findings += [finding.about(source) for finding in duplicates_in(data)]
        for name, body in data.items():
            wrapped = isinstance(body, dict) and [FLAVOR_FIELDS.field(word) for word in body] == ["extra_specs"]
            specs, problems = parse_specs(next(iter(body.values())) if wrapped else body, {})
            if profiles.setdefault(name, specs) != specs:
                problems.append(Finding(Code.DUPLICATE_NAME, None, f"{source} defines it again. Rename one."))
            findings += [problem.about(f"profile {name}") for problem in problems]
    return profiles


def _clashes(flavors: list[Flavor]) -> Iterator[Finding]:
    spellings: dict[str, str] = {}
    for name, times in Counter(flavor.name for flavor in flavors).items():
        if times > 1:
            text = f"{times} flavors have this name. Rename or remove all but one."
            yield Finding(Code.DUPLICATE_NAME, "name", text, subject=name)
        first = spellings.setdefault(name.lower(), name)
        if first != name:
            text = f"the name differs from {first} only in letter case, which Nova on MySQL refuses. Rename one."
            yield Finding(Code.SIMILAR_NAME, "name", text, subject=name)
    owners: dict[str, str] = {}
    for flavor in flavors:
        if flavor.id is not None and owners.setdefault(flavor.id, flavor.name) != flavor.name:
            text = f"id {flavor.id} is also that of {owners[flavor.id]}. Change one, or leave it out."
            yield Finding(Code.DUPLICATE_NAME, "id", text, subject=flavor.name)
