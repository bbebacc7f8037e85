"""Find the templates in documents of any accepted shape."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...fields import Fields, duplicates_in
from ...files.documents import Document, read_documents
from ...files.overrides import Overridable
from ...files.templating import is_templated, names_used, not_templated
from ...findings import Finding
from ...locations import Layout, Origin, roots_of
from ...spelling import squashed
from ...values import as_boolean, shown
from ..model import Template
from ..traits import is_trait
from .entry import TEMPLATE_FIELDS, parse_template


@dataclass(frozen=True)
class Catalog:
    templates: list[Template]
    findings: list[Finding]
    origins: list[Origin]


def parse_catalog(documents: Iterable[Document], step_files: Mapping[str, bytes]) -> Catalog:
    templates: Overridable[Template] = Overridable()
    findings: list[Finding] = []
    origins: list[Origin] = []
    for root in roots_of(documents):
        origins.append(root)
        for number, (name, origin, entry) in enumerate(_entries(root, findings), 1):
            place = name or f"{root.source}, entry {number}"
            if not isinstance(entry, dict):
                text = "the entry is not a mapping. Give one with name and steps."
                fault = Finding(Code.INVALID_FIELD, None, text)
                if is_templated(entry):
                    fault = not_templated(entry, "templates", "deploy_templates_list", *origin.path[1:2])
                findings.append(fault.about(place))
                origins.append(origin.named(place))
                continue
            fields = Fields(entry, TEMPLATE_FIELDS)
            if name and fields.stated.setdefault("name", name) != name and is_trait(name):
                fields.refuse("name", f"the entry stands under {name}, and has another name. Keep one of the two.")
            origins += _load_steps(fields, root.source, step_files)
            template = parse_template(fields)
            findings += [finding.about(template.title or place) for finding in fields.findings]
            if template.title:
                below = templates.below(template.title, root.source)
                findings += templates.missed_by(template.title, root.source) if template.absent else []
                templates.put(template.title, root.source, _over(template, below) if below else template)
            subjects = dict.fromkeys(filter(None, (template.title or place, template.uuid)))
            origins += [origin.named(subject, _LAYOUT) for subject in subjects]
    return Catalog(templates.entries, [*findings, *_clashes(templates.entries)], origins)


def _over(template: Template, below: Template) -> Template:
    return replace(below, **{name: value for name, value in vars(template).items() if value is not None})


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
    elif is_templated(data):
        yield None, origin, data
    elif not isinstance(data, dict):
        raise InputError(f"{source} is not a list of templates. Give a list, or a mapping of them by name.")
    elif not (headings := _headings(data)) and _is_template(data):
        yield None, origin, data
    else:
        findings += [finding.about(finding.key or source) for finding in duplicates_in(data)]
        entries = (entry.data for word in headings for entry in origin.below(word).entries())
        used = names_used(list(filter(is_templated, entries)))  # such an entry has the finding
        for word, content in data.items():
            if word in headings:
                yield from () if content is None else _entries(origin.below(word), findings)
            elif word.startswith(".") or word in used:
                continue
            elif headings and not (word.upper().startswith("CUSTOM_") or is_trait(word)):
                findings.append(_other_variable(word, content).about(source))
            else:
                yield word, origin.below(word), {"steps": content} if isinstance(content, list) else content


def _headings(data: dict[str, Any]) -> list[str]:
    is_one_template = {"name", "steps"} <= set(map(TEMPLATE_FIELDS.field, data))
    return [] if is_one_template else [word for word in data if _is_heading(word, data[word])]


def _is_heading(word: str, content: Any) -> bool:
    is_switch = as_boolean(content) is not None  # such as manage_templates: true
    return squashed(word).endswith(("templates", "templateslist")) and not (
        word.startswith(("CUSTOM_", ".")) or is_switch
    )


def _is_template(data: dict[str, Any]) -> bool:
    return any(map(TEMPLATE_FIELDS.field, data))


def _other_variable(word: str, content: Any) -> Finding:
    """Templates that were passed over in silence would be pruned."""
    if _holds_templates(content):
        text = f"{shown(word)} holds templates, and is not read. Move them under the key that ends in templates."
        return Finding(Code.INVALID_FIELD, word, text)
    return Finding(Code.UNKNOWN_FIELD, word, f"{shown(word)} is not a list of templates, and is not used.")


def _holds_templates(data: Any) -> bool:
    """A template may be only a name, or a list of steps under its name."""
    if not isinstance(data, dict):
        return isinstance(data, list) and any(map(_holds_templates, data))
    for word, value in data.items():
        field = TEMPLATE_FIELDS.field(word)
        is_named = field == "name" and isinstance(value, str) and is_trait(value)
        has_steps = isinstance(value, list) and is_trait(word) and any(isinstance(step, dict) for step in value)
        if is_named or has_steps or field in ("steps", "steps_src"):
            return True
    return any(map(_holds_templates, data.values()))


def _clashes(templates: Sequence[Template]) -> Iterator[Finding]:
    for key in ("name", "uuid"):
        for value, times in Counter(getattr(template, key) for template in templates).items():
            if value and times > 1:
                text = f"{times} templates have this {key}. Change or remove all but one."
                yield Finding(Code.DUPLICATE_NAME, key, text, subject=value)
