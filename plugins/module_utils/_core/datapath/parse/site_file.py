"""metadata_datapath.yml: the options of the module of that name, and where the ports come from."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ...codes import Code
from ...findings import Finding
from ...host_file import HostFile, HostFileKind, Section, Shape
from ...options import annotation_of, option
from ...spelling import closest
from ...values import as_boolean, as_integer, as_text, shown
from ..options import SECRET, DatapathOptions, ProviderOptions
from .reader import OptionReader
from .settings import parse_settings


@dataclass(frozen=True)
class _FileOptions(DatapathOptions):
    source: str = option("host", choices=["host", "neutron", "list"])
    reconciler: bool = True


_ROLE = "metadata_datapath"
_FIELDS = {field.name: field for field in fields(_FileOptions) if field.name not in ("state", "ignore")}
_OTHER_SPELLINGS = {SECRET: ("secret", "shared_secret"), "nova_metadata_host": ("nova_host",)}
_SHAPE = Shape(_ROLE, "compute", {name: _OTHER_SPELLINGS.get(name, ()) for name in _FIELDS}, opt_ins=("state",))
# The role passes these to the module itself.
_VARIABLES = {name: name for name in ("source", "reconciler", "ports", "lease", "state_dir")} | {
    "nova_metadata_host": "nova_host"
}
# The secret may also come in a variable.
_DEFAULTS = _FileOptions(metadata_proxy_shared_secret="given elsewhere")
_OF_THE_PORTS = {"ports", *(field.name for field in fields(ProviderOptions))}
_VARIABLE = re.compile(r"\{\{.+\}\}")
# A wrong indent and a wrong colon make the secret's line a part of the value above it.
_SECRETS_LINE = re.compile(r"\s(?:\w+_)?secret[\s:=]", re.IGNORECASE)
_TYPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "Any": (lambda value: value, ""),
    "str": (as_text, "one text, in quotes"),
    "int": (as_integer, "a whole number"),
    "bool": (as_boolean, "true or false"),
    "Words": (lambda value: _each(as_text, value), "a list"),
    "Entries": (lambda value: _each(lambda one: one if isinstance(one, dict) else None, value), "a list of mappings"),
}


def _check(file: HostFile) -> None:
    """The module's own parser judges each section, laid over the top of the file."""
    common = replace(_DEFAULTS, **_typed(file, file.common))
    of_common = _findings(common)
    known = set(of_common)
    file.findings += [_about(finding, file.common) for finding in of_common]
    for section in file.sections[1:]:
        stated = _typed(file, section)
        # A long list at the top is read again only for a section that could change the verdict on it.
        options = replace(common, **(stated if stated.keys() & _OF_THE_PORTS else {**stated, "ports": None}))
        file.findings += [_about(finding, section) for finding in _findings(options) if finding not in known]
    for section in file.sections:
        source = section.values().get("source") or common.source
        if "ports" in section.settings and str(source).strip().lower() != "list":
            file.refuse(section, "ports", f"ports is not used with the source {source}. Set source: list.")
        for number, port in enumerate(file.entries(section, "ports", 2**16), 1):
            name = port.data.get("id") if isinstance(port.data, dict) else None
            file.origins += [port.named(section.subject(one)) for one in (f"port {number}", str(name).lower())]


def _variables(settings: Mapping[str, Any]) -> dict[str, Any]:
    typed = {name: _converted(name, value) for name, value in settings.items()}
    own = {f"{_ROLE}_{variable}": typed.pop(name) for name, variable in _VARIABLES.items() if name in typed}
    return {**own, f"{_ROLE}_options": typed} if typed else own


def _findings(options: DatapathOptions) -> list[Finding]:
    """Only those about a port keep their subject."""
    reader = OptionReader(options)
    found = parse_settings(reader).findings
    return [
        *(one.about("") for one in reader.errors),
        *(one.about("") if one.code is Code.WEAK_SETTING else one for one in found),
    ]


def _about(finding: Finding, section: Section) -> Finding:
    if finding.subject:
        return finding.about(section.subject(finding.subject))
    setting = section.settings.get(finding.key or "")
    return finding.within(setting.path[-1]).about(setting.subject) if setting else finding.about(section.origin.subject)


def _typed(file: HostFile, section: Section) -> dict[str, Any]:
    """What Ansible does for the module's options, before the parser sees them."""
    typed = {}
    for name, value in section.values().items():
        if slip := _slip_in(name, value):
            file.findings.append(_about(Finding(Code.INVALID_FIELD, name, slip), section))
        elif (converted := _converted(name, value)) is None:
            file.findings.append(_about(_of_another_type(name, value), section))
        else:
            typed[name] = converted
    return typed


def _converted(name: str, value: Any) -> Any:
    """None for what does not have the option's type."""
    converted, choices = _TYPES[annotation_of(_FIELDS[name])][0](value), _FIELDS[name].metadata.get("choices")
    if converted is None or not choices:
        return converted
    return converted.strip().lower() if converted.strip().lower() in choices else None


def _each(convert: Callable[[Any], Any], value: Any) -> list[Any] | None:
    items = list(map(convert, value)) if isinstance(value, list) else [None]
    return None if None in items else items


def _of_another_type(name: str, value: Any) -> Finding:
    choices = _FIELDS[name].metadata.get("choices", ())
    wanted = f"one of {', '.join(choices)}" if choices else _TYPES[annotation_of(_FIELDS[name])][1]
    text = f"{name} {'cannot be used' if name == SECRET else f'is {shown(value)}'}. Give {wanted}."
    return Finding(Code.INVALID_FIELD, name, text, closest(as_text(value) or "", choices))


def _slip_in(name: str, value: Any) -> str | None:
    """Told without the value. A secret or a path could be any text, so no later check would object."""
    text = value if isinstance(value, str) else ""
    if _VARIABLE.search(text):
        variable = f"{_ROLE}_{'secret' if name == SECRET else _VARIABLES.get(name, 'options')}"
        return f"{name} holds {{{{ }}}}, and files are not templated. Write the value, or give it in {variable}."
    if name != SECRET and _SECRETS_LINE.search(text):
        return f"{name} runs on into the line of the secret. Correct that line's indent, and write secret: VALUE."
    return None


SITE_FILE = HostFileKind(_SHAPE, _check, _variables)
