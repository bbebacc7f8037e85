"""Find the templates in documents of any accepted shape."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...fields import Fields, duplicates_in
from ...files.documents import Document, read_documents
from ...findings import Finding
from ...locations import Layout, Origin, roots_of
from ...spelling import squashed
from ..model import Template
from ..traits import is_trait
from .entry import TEMPLATE_FIELDS, parse_template


@dataclass(frozen=True)
class Catalog:
    templates: list[Template]
    findings: list[Finding]
    origins: list[Origin]


def parse_catalog(documents: Iterable[Document], step_files: Mapping[str, bytes]) -> Catalog:
    templates: list[Template] = []
    findings: list[Finding] = []
    origins: list[Origin] = []
    for root in roots_of(documents):
        origins.append(root)
        for number, (name, origin, entry) in enumerate(_entries(root, findings), 1):
            place = name or f"{root.source}, entry {number}"
            if not isinstance(entry, dict):
                text = "the entry is not a mapping. Give one with name and steps."
                findings.append(Finding(Code.INVALID_FIELD, None, text, subject=place))
                origins.append(origin.named(place))
                continue
            fields = Fields(entry, TEMPLATE_FIELDS)
            if name and fields.stated.setdefault("name", name) != name and is_trait(name):
                fields.refuse("name", f"the entry stands under {name}, and has another name. Keep one of the two.")
            origins += _load_steps(fields, root.source, step_files)
            template = parse_template(fields)
            findings += [finding.about(template.title or place) for finding in fields.findings]
            templates += [template] if template.title else []
            subjects = dict.fromkeys(filter(None, (template.title or place, template.uuid)))
            origins += [origin.named(subject, _LAYOUT) for subject in subjects]
    return Catalog(templates, [*findings, *_clashes(templates)], origins)


def step_files_named(documents: Iterable[Document]) -> list[str]:
    """What the controller has to read and send along."""
    entries = [(root.source, entry) for root in roots_of(documents) for _, _, entry in _entries(root, [])]
    paths = (_steps_path(Fields(one, TEMPLATE_FIELDS), source) for source, one in entries if isinstance(one, dict))
    return sorted(set(filter(None, paths)))


def _steps_path(fields: Fields, source: str) -> str | None:
    name = fields.text("steps_src")
    return os.path.join(os.path.dirname(source), name) if name else None


def _step_file(template: Origin) -> list[str]:
    fields = Fields(template.data if isinstance(template.data, dict) else {}, TEMPLATE_FIELDS)
    return list(filter(None, [_steps_path(fields, template.source)]))


_LAYOUT = Layout(TEMPLATE_FIELDS, lenders=_step_file)


def _load_steps(fields: Fields, source: str, step_files: Mapping[str, bytes]) -> list[Origin]:
    """Gives the file of the steps as an origin, unless their numbers run over several documents."""
    path = _steps_path(fields, source)
    if path is None:
        return []
    if "steps" in fields.stated:
        fields.refuse("steps_src", "steps and steps_src are both given. Keep one.")
    elif path not in step_files:
        fields.refuse("steps_src", "a filter cannot read steps_src. Use a module, or a lookup in steps.")
    else:
        parts = list(roots_of(read_documents(path, step_files[path])))
        fields.stated["steps"] = [step for part in parts for step in _steps_in(part.data, fields.findings)]
        return [] if parts[1:] else [parts[0].named(path, _LAYOUT)]
    return []


def _steps_in(data: Any, findings: list[Finding]) -> list[Any]:
    if isinstance(data, dict) and [squashed(word) for word in data] == ["steps"]:
        findings += duplicates_in(data)
        (data,) = data.values()
    return data if isinstance(data, list) else [data]


def _entries(origin: Origin, findings: list[Finding]) -> Iterator[tuple[str | None, Origin, Any]]:
    """Each entry, with its name if it stands in a mapping by name."""
    source, data = origin.source, origin.data
    if isinstance(data, list):
        yield from ((None, entry, entry.data) for entry in origin.entries())
    elif not isinstance(data, dict):
        raise InputError(f"{source} is not a list of templates. Give a list, or a mapping of them by name.")
    elif any(TEMPLATE_FIELDS.field(word) for word in data):
        yield None, origin, data
    else:
        findings += [finding.about(finding.key or source) for finding in duplicates_in(data)]
        for word, content in data.items():
            if word.startswith("."):
                continue
            if squashed(word).endswith(("templates", "templateslist")) and not word.startswith("CUSTOM_"):
                yield from () if content is None else _entries(origin.below(word), findings)
            else:
                yield word, origin.below(word), {"steps": content} if isinstance(content, list) else content


def _clashes(templates: Sequence[Template]) -> Iterator[Finding]:
    for key in ("name", "uuid"):
        for value, times in Counter(getattr(template, key) for template in templates).items():
            if value and times > 1:
                text = f"{times} templates have this {key}. Change or remove all but one."
                yield Finding(Code.DUPLICATE_NAME, key, text, subject=value)
