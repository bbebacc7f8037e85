"""Find the flavors and profiles in documents of any accepted shape."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ...codes import Code
from ...errors import InputError
from ...fields import Fields, Vocabulary, duplicates_in
from ...files.documents import Document
from ...files.lines import Step
from ...files.overrides import Overridable
from ...files.templating import is_templated, names_used, not_templated
from ...findings import Finding, errors_in, fail_on_error, listed
from ...key_values import parse_specs
from ...locations import Layout, Origin, roots_of
from ...values import as_boolean, as_text, shown
from ..model import Flavor
from .entry import FLAVOR_FIELDS, foreign_keys, parse_flavor
from .foreign import foreign_flavors

_SECTIONS = Vocabulary({"flavors": ("flavours",), "profiles": (), "mandatory": (), "recommended": (), "reference": ()})
_LISTS = ("flavors", "mandatory", "recommended")
_UNREAD = (Code.UNKNOWN_FIELD, Code.MISTYPED_FIELD)
_INLINE = ("flavors", "the flavor")  # the sources that are options, and no files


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


class _Entry(NamedTuple):
    holder: Origin
    step: Step | None  # in the holder
    data: Any
    findings: Sequence[Finding] = ()


class _Content(NamedTuple):
    """What one document holds."""

    entries: list[_Entry]
    profiles: list[Origin]
    unread: list[Any]
    findings: list[Finding]


def parse_catalog(documents: Iterable[Document], profiles: Mapping[str, Any] | None = None) -> Catalog:
    origins = list(roots_of(documents))
    contents = list(map(_content_of, origins))
    findings = [finding for content in contents for finding in content.findings]
    unread = [part for content in contents for part in content.unread]
    profile_sections = [Origin("profiles", "profiles", (), profiles)] if profiles else []
    profile_sections += [section for content in contents for section in content.profiles]
    known_profiles = _profiles(profile_sections, findings)
    origins += [one.below(name).named(f"profile {name}") for one in profile_sections for name in one.data]
    stated: Overridable[Flavor] = Overridable()
    positions = []
    for number, entry in (numbered for content in contents for numbered in enumerate(content.entries, 1)):
        subject = f"{entry.holder.source}, entry {number}"
        if isinstance(entry.data, dict):
            flavor, problems = parse_flavor(entry.data, subject, known_profiles)
            subject = flavor.name
            if below := stated.below(subject, entry.holder.source):
                flavor, problems = parse_flavor(entry.data, subject, known_profiles, below)
            findings += stated.missed_by(subject, entry.holder.source) if flavor.absent else []
            stated.put(subject, entry.holder.source, flavor)
            unread += [{one.key: entry.data[one.key]} for one in problems if one.code in _UNREAD]
            problems = [_if_templated(problem, entry) for problem in problems]
        elif is_templated(entry.data):
            problems = [_not_templated(entry.data, entry.holder)]
        else:
            text = f"the entry is {shown(entry.data)}. Give a mapping with name, vcpus, ram and disk."
            problems = [Finding(Code.INVALID_FIELD, None, text)]
        positions.append((subject, entry.holder, entry.step))
        findings += [problem.about(subject) for problem in (*entry.findings, *problems)]
    flavors = stated.entries
    return Catalog(
        flavors, [*findings, *_clashes(flavors)], frozenset(FLAVOR_FIELDS.names_in(unread)), origins, positions
    )


def _content_of(root: Origin) -> _Content:
    content = _Content([], [], [], [])
    foreign = None if _has_own_list(root.data) else foreign_flavors(root, content.findings, content.unread)
    if foreign is not None:
        content.unread.extend(part for part in root.data.values() if isinstance(part, list))
        content.entries.extend(_Entry(origin, None, entry, notes) for origin, entry, notes in foreign)
        return content if foreign or errors_in(content.findings) else _no_catalog(root)
    is_recognised = False
    for section, part in _sections(root, content.findings):
        if section == "profiles":
            content.profiles.append(part)
        elif section is None:
            content.unread.append({part.path[-1]: part.data})
        else:
            entries = list(_entries(part, content.findings))
            is_declared = part is not root or root.source in _INLINE
            is_recognised |= part.data == [] or (part.data == {} and is_declared)  # none, on purpose
            has_names = isinstance(part.data, list) or part is not root  # else they may be any tool's settings
            stated = (one.data if one.step is None else part.data[one.step] for one in entries)
            is_recognised |= any(_is_flavor(one, is_declared=is_declared and has_names) for one in stated)
            content.entries.extend(entries)
    has_only_profiles = content.profiles and not (content.entries or content.unread)
    is_mistyped = any(one.suggestion for one in errors_in(content.findings))  # that says more
    if is_recognised or has_only_profiles or is_mistyped:
        return content
    return _no_catalog(root)


def _has_own_list(data: Any) -> bool:
    """A file of variables may hold a chart's values beside it."""
    words = [word for word in data if isinstance(data[word], (list, dict))] if isinstance(data, dict) else []
    return any(data[word] for word in words if _section_name(word, data[word]) in _LISTS)


def _is_flavor(entry: Any, *, is_declared: bool) -> bool:
    """Where the list is said to hold flavors, a name and a remark will do."""
    if not isinstance(entry, dict):
        return is_declared or is_templated(entry)  # it gets an error of its own
    strangers = foreign_keys(entry)
    return not _nested(entry, strangers) if is_declared else bool(entry) and not strangers


def _nested(entry: Mapping[str, Any], words: Iterable[str]) -> bool:
    return any(isinstance(entry[word], (dict, list)) for word in words)


def _no_catalog(root: Origin) -> _Content:
    first = root.data[0] if isinstance(root.data, list) else root.data
    keys = f" It has {listed([shown(word) for word in first])}." if isinstance(first, dict) and first else ""
    text = (
        f"no flavor was recognised in it, so it is not a catalog.{keys} Give a list of flavors with name, vcpus and "
        "ram ([] for none), Helm values with bootstrap.structured.flavors, or a Heat template with OS::Nova::Flavor."
    )
    return _Content([], [], [], [Finding(Code.INVALID_FIELD, None, text, subject=root.source)])


def _not_templated(text: str, holder: Origin) -> Finding:
    return not_templated(text, "flavors", "flavors_catalog", *holder.path[1:2])


def _if_templated(problem: Finding, entry: _Entry) -> Finding:
    """The cause of a refused field, if that is what it is."""
    if problem.code in (Code.INVALID_FIELD, Code.UNKNOWN_PROFILE):
        for word, value in entry.data.items():
            if FLAVOR_FIELDS.field(word) == problem.key and is_templated(value):
                return _not_templated(value, entry.holder)._replace(key=problem.key)
    return problem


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
    lists = [data[word] for word, section in named.items() if section in _LISTS]
    used = names_used(lists) if None in named.values() else set()  # the entry that names one has the finding
    for word, section in named.items():
        if section is None and not word.startswith("."):
            findings += [] if word in used else [_stray_section(word, data[word]).about(source)]
            yield None, root.below(word)
        elif section in (*_LISTS, "profiles") and data[word] is not None:
            _fill_in_defaults(data[word], reference)
            yield section, root.below(word)


def _section_name(word: str, content: Any) -> str | None:
    if word.startswith("."):
        return None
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


def _entries(section: Origin, findings: list[Finding]) -> Iterator[_Entry]:
    source, content = section.source, section.data
    if isinstance(content, list):
        yield from (_Entry(section, index, entry) for index, entry in enumerate(content))
    elif _is_one_flavor(content) or (is_templated(content) and "datetime.date" not in content):
        yield _Entry(section, None, content)
    elif isinstance(content, dict):
        findings += [finding.about(finding.key or source) for finding in duplicates_in(content)]
        for name, body in content.items():
            if name.startswith("."):
                continue
            if isinstance(body, dict) and not _is_one_flavor(body) and _nested(body, foreign_keys(body)):
                text = f"{shown(name)} is a heading, and nothing below it is read. Put its flavors beside the others."
                findings.append(Finding(Code.INVALID_FIELD, name, text, subject=source, path=section.path[1:]))
            else:
                yield _Entry(section, name, _named(name, body))
    elif isinstance(content, str) and "datetime.date" in content:
        raise InputError(f"{source} holds an unquoted date, so Ansible turned all of it into text. Quote the date.")
    else:
        raise InputError(f"{source} is text, not a catalog. Give a list of flavors, or a mapping of them by name.")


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
