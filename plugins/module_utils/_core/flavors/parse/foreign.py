"""Flavors in the files of other tools: openstack-helm's values and Heat's templates."""

from __future__ import annotations

import copy
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...codes import Code
from ...fields import duplicates_in
from ...files.limits import hold_to_limits
from ...findings import Finding
from ...locations import Origin
from ...spelling import closest, squashed
from ...values import as_boolean, as_integer, as_text, shown

_HELM_PATH = ("bootstrap", "structured", "flavors")
_HEAT_TYPE = "OS::Nova::Flavor"
_HEAT_FUNCTIONS = {
    *("get_param", "get_attr", "get_file", "get_resource", "resource_facade", "digest", "repeat", "yaql", "if"),
    *("list_join", "list_concat", "list_concat_unique", "map_merge", "map_replace", "filter", "make_url"),
    *("str_replace", "str_replace_strict", "str_replace_vstrict", "str_split"),
}


class Foreign(NamedTuple):
    origin: Origin
    entry: Any  # in our own fields
    findings: list[Finding]  # of the flavor


def foreign_flavors(root: Origin, findings: list[Finding], unread: list[Any]) -> list[Foreign] | None:
    """None for any other document. The rest is the other tool's, but `unread` gets what may be meant as flavors."""
    if not isinstance(root.data, dict):
        return None
    resources = root.data.get("resources")
    if "heat_template_version" in root.data or any(map(_is_heat_flavor, _values(resources))):
        flavors = list(_heat_flavors(root, findings, unread)) if isinstance(resources, dict) else []
        hold_to_limits(root.source, [one.entry for one in flavors])  # a parameter repeats a value, as an alias does
        return flavors
    sections = list(_helm_sections(root))
    unread += [part for section in sections for word, part in section.data.items() if word != "options"]
    return [one for section in sections for one in _helm_flavors(section, findings)] if sections else None


def _values(data: Any) -> list[Any]:
    return list(data.values()) if isinstance(data, dict) else []


def _helm_sections(origin: Origin, depth: int = 2) -> Iterator[Origin]:
    """The values may stand below others: in a parent chart, a variable, or spec.values of a Flux release."""
    section = origin
    for step in _HELM_PATH:
        if not isinstance(section.data.get(step), dict):
            break
        section = section.below(step)
    else:
        yield section
        return
    for word, value in origin.data.items() if depth else ():
        if isinstance(value, dict) and not word.startswith("."):
            yield from _helm_sections(origin.below(word), depth - 1)


def _helm_flavors(section: Origin, findings: list[Finding]) -> Iterator[Foreign]:
    if not isinstance(section.data.get("options"), (dict, list)):
        return
    options = section.below("options")
    if as_boolean(section.data.get("enabled")) is False:
        text = "flavors.enabled is false, so the chart creates no flavor. They are read all the same."
        findings.append(Finding(Code.NO_EFFECT, "options", text, subject=section.source, path=section.path[1:]))
    if isinstance(options.data, dict):
        findings += [finding.about(section.source) for finding in duplicates_in(options.data)]
    for origin in map(options.below, options.data) if isinstance(options.data, dict) else options.entries():
        if origin.data is None:  # takes one of the chart's own away
            continue
        entry, notes = copy.copy(origin.data), []
        specs = entry.get("extra_specs") if isinstance(entry, dict) else None
        if isinstance(specs, list):
            entry["extra_specs"] = list(map(_as_the_shell_reads, specs))
        elif specs:
            text = "the chart passes over extra_specs that are not a list. Write a list of KEY=VALUE."
            notes.append(Finding(Code.NO_EFFECT, "extra_specs", text))
        yield Foreign(origin, entry, notes)


def _as_the_shell_reads(spec: Any) -> Any:
    """The chart writes each one into a script, so a value with a space is in quotes."""
    with suppress(ValueError):
        if isinstance(spec, str) and len(spec) < 1024 and len(words := shlex.split(spec)) == 1:
            return words[0]
    return spec


def _is_heat_flavor(resource: Any) -> bool:
    return isinstance(resource, dict) and resource.get("type") == _HEAT_TYPE


def _holds_heat_flavor(data: Any) -> bool:
    return _is_heat_flavor(data) or any(map(_holds_heat_flavor, _values(data)))


def _may_be_a_flavor(resource: Any) -> bool:
    """Its type is mistyped, or is a template of its own or a name from a resource_registry."""
    stated = {squashed(word): value for word, value in resource.items()} if isinstance(resource, dict) else {}
    kind, properties = as_text(stated.get("type")) or "", stated.get("properties")
    is_sized = isinstance(properties, dict) and {"vcpus", "ram"} <= properties.keys()
    is_named = "flavor" in kind.lower() and not kind.startswith("OS::")
    return is_sized or is_named or bool(closest(kind, [_HEAT_TYPE]))


def _heat_flavors(root: Origin, findings: list[Finding], unread: list[Any]) -> Iterator[Foreign]:
    resources = root.below("resources")
    findings += [finding.about(root.source) for finding in duplicates_in(resources.data)]
    for label, resource in resources.data.items():
        if _is_heat_flavor(resource):
            yield _heat_flavor(label, resources.below(label), root.data.get("parameters"))
        elif _holds_heat_flavor(resource):
            text = f"{shown(label)} makes flavors in a group, which only Heat can unfold. Write each as a resource."
            findings.append(Finding(Code.INVALID_FIELD, label, text, subject=root.source, path=("resources",)))
        elif _may_be_a_flavor(resource):
            unread += resource.values()
            text = f"{shown(label)} may make flavors, and is not read. Give it type: {_HEAT_TYPE}, or add its template."
            findings.append(Finding(Code.UNKNOWN_FIELD, label, text, subject=root.source, path=("resources",)))


def _heat_flavor(label: str, resource: Origin, parameters: Any) -> Foreign:
    has_properties = isinstance(resource.data.get("properties"), dict)
    origin = resource.below("properties") if has_properties else resource
    notes: list[Finding] = []
    entry = _Resolver(parameters, notes).mapping(origin.data) if has_properties else {}
    if "name" not in entry and not any(note.key == "name" for note in notes):
        text = "the resource has no name, so Heat makes one up. Here it goes by that of the resource. State name."
        notes.append(Finding(Code.MISLEADING_VALUE, "name", text))
    if "condition" in resource.data:
        text = "the resource's condition is not worked out, so the flavor is read as if it held."
        notes.append(Finding(Code.UNKNOWN_FIELD, "condition", text))
    entry.setdefault("name", label)
    if "tenants" in entry:  # in Heat, unlike access, they do not make a flavor private
        entry.setdefault("is_public", True)
    return Foreign(origin, entry, notes)


class _Resolver(NamedTuple):
    """Puts in the default of each parameter. What only Heat can work out is reported, and left out."""

    parameters: Any
    findings: list[Finding]

    def mapping(self, data: dict[str, Any]) -> dict[str, Any]:
        resolved = copy.copy(data)  # a plain dict would forget its repeated keys
        for key, value in data.items():
            resolved[key] = self._value(key, value)
            if resolved[key] is None:
                del resolved[key]
        return resolved

    def _value(self, key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [one for one in (self._value(key, item) for item in value) if one is not None]
        if not isinstance(value, dict):
            return value
        if len(value) != 1 or not _HEAT_FUNCTIONS.issuperset(value):
            return self.mapping(value)
        ((function, argument),) = value.items()
        text = f"{key} comes from {function}, which only Heat can work out. Write the value out."
        if function == "get_param":
            if (found := self._default(argument if isinstance(argument, list) else [argument])) is not None:
                return found
            text = f"{key} comes from a parameter that has no default. Give it one, or write the value out."
        self.findings.append(Finding(Code.INVALID_FIELD, key, text))
        return None

    def _default(self, path: list[Any]) -> Any:
        name, *steps = [as_text(step) or "" for step in path] or [""]
        parameter = self.parameters.get(name) if isinstance(self.parameters, dict) else None
        if not isinstance(parameter, dict):
            return None
        value = parameter.get("default")
        if parameter.get("type") == "comma_delimited_list" and isinstance(value, str):
            value = [item.strip() for item in value.split(",") if item.strip()]
        for step in steps:
            index = as_integer(step)
            if isinstance(value, list) and index is not None and 0 <= index < len(value):
                value = value[index]
            else:
                value = value.get(step) if isinstance(value, dict) else None
        return value
