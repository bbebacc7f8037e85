"""metadata_datapath.yml: the options of the module of that name, and where the ports come from."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..._datapath_options import SPEC
from ..codes import Code
from ..errors import InputError
from ..findings import Finding
from ..host_file import HostFile, HostFileKind, Section, Shape
from ..spelling import closest
from ..values import as_boolean, as_integer, as_text, shown
from .settings import Settings

Rules = Mapping[str, Mapping[str, Any]]  # the module's argument spec

SECRET = "metadata_proxy_shared_secret"
_ROLE = "metadata_datapath"
_OF_THE_ROLE: Rules = {
    "source": {"type": "str", "choices": ["host", "neutron", "list"], "default": "host"},
    "reconciler": {"type": "bool", "default": True},
}
# The role passes these to the module itself.
_VARIABLES = {name: name for name in (*_OF_THE_ROLE, "ports", "lease", "state_dir")} | {
    "nova_metadata_host": "nova_host"
}
_OTHER_SPELLINGS = {SECRET: ("secret", "shared_secret"), "nova_metadata_host": ("nova_host",)}
_VARIABLE = re.compile(r"\{\{.+\}\}")
# A wrong indent and a wrong colon make the secret's line a part of the value above it.
_SECRETS_LINE = re.compile(r"\s(?:\w+_)?secret[\s:=]", re.IGNORECASE)
_KINDS = {"int": "a whole number", "bool": "true or false", "list": "a list"}


class DatapathFile:
    def __init__(self, spec: Rules) -> None:
        self._rules = {name: rule for name, rule in {**spec, **_OF_THE_ROLE}.items() if name != "state"}
        settings = {name: _OTHER_SPELLINGS.get(name, ()) for name in self._rules}
        self.shape = Shape(_ROLE, "compute", settings, opt_ins=("state",))

    def check(self, file: HostFile) -> None:
        # The secret may also come in a variable.
        options = {name: rule.get("default") for name, rule in self._rules.items()} | {SECRET: "given elsewhere"}
        options |= {"ignore": [], **self._typed(file, file.common)}
        told = _findings(options)
        file.findings += [_about(finding, file.common) for finding in told]
        for section in file.sections[1:]:
            news = [finding for finding in _findings(options | self._typed(file, section)) if finding not in told]
            file.findings += [_about(finding, section) for finding in news]
        for section in file.sections:
            source = section.values().get("source") or options["source"]
            if "ports" in section.settings and str(source).strip().lower() != "list":
                file.refuse(section, "ports", f"ports is not used with the source {source}. Set source: list.")
            for number, port in enumerate(file.entries(section, "ports", 2**16), 1):
                name = port.data.get("id") if isinstance(port.data, dict) else None
                file.origins += [port.named(section.subject(one)) for one in (f"port {number}", str(name).lower())]

    def variables(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        typed = {name: _converted(value, self._rules[name]) for name, value in settings.items()}
        own = {f"{_ROLE}_{variable}": typed.pop(name) for name, variable in _VARIABLES.items() if name in typed}
        return {**own, f"{_ROLE}_options": typed} if typed else own

    def _typed(self, file: HostFile, section: Section) -> dict[str, Any]:
        typed = {}
        for name, value in section.values().items():
            if slip := _slip_in(name, value):
                file.refuse(section, name, slip)
            else:
                typed[name] = _converted(value, self._rules[name])
        for name in (name for name, value in typed.items() if value is None):
            rule, value = self._rules[name], section.settings[name].data
            choices = rule.get("choices", ())
            wanted = f"one of {', '.join(choices)}" if choices else _KINDS.get(rule["type"], "one text, in quotes")
            wanted += " of mappings" if rule.get("elements") == "dict" else ""
            text = f"{name} {'cannot be used' if name == SECRET else f'is {shown(value)}'}. Give {wanted}."
            file.refuse(section, name, text, closest(as_text(value) or "", choices))
        return {name: value for name, value in typed.items() if value is not None}


def _slip_in(name: str, value: Any) -> str | None:
    """Told without the value. A secret or a path could be any text, so no later check would object."""
    text = value if isinstance(value, str) else ""
    if _VARIABLE.search(text):
        variable = f"{_ROLE}_{'secret' if name == SECRET else _VARIABLES.get(name, 'options')}"
        return f"{name} holds {{{{ }}}}, and files are not templated. Write the value, or give it in {variable}."
    if name != SECRET and _SECRETS_LINE.search(text):
        return f"{name} runs on into the line of the secret. Correct that line's indent, and write secret: VALUE."
    return None


def _converted(value: Any, rule: Mapping[str, Any]) -> Any:
    """None for what does not have the option's type."""
    if rule["type"] in ("int", "bool"):
        return as_integer(value) if rule["type"] == "int" else as_boolean(value)
    if rule["type"] in ("raw", "dict"):
        return value if rule["type"] == "raw" or isinstance(value, dict) else None
    if rule["type"] == "list":
        items = [_converted(item, {"type": rule["elements"]}) for item in value] if isinstance(value, list) else [None]
        return None if None in items else items
    text = as_text(value)
    if text is None or "choices" not in rule:
        return text
    return text.strip().lower() if text.strip().lower() in rule["choices"] else None


def _findings(options: Mapping[str, Any]) -> list[Finding]:
    try:
        return list(Settings.from_options(options).findings)
    except InputError as error:
        option = next((word for word in re.findall(r"\w+", str(error)) if word in options), None)
        return [Finding(Code.INVALID_FIELD, option, str(error))]


def _about(finding: Finding, section: Section) -> Finding:
    is_about_a_port = finding.subject and finding.code is not Code.WEAK_SETTING
    return finding.about(section.subject(finding.subject) if is_about_a_port else section.origin.subject)


_FILE = DatapathFile(SPEC)
SITE_FILE = HostFileKind(_FILE.shape, _FILE.check, _FILE.variables)
