"""A site's own definitions, from the validator plugins that it has written for Nova."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import metadata, util
from types import ModuleType
from typing import Any

from ...codes import Code
from ...findings import Finding
from .custom import parse_definition
from .definition import Definition

# Nova's group, and the one that its design document names.
_GROUPS = ("nova.api.extra_spec_validators", "nova.extra_spec_validators")
_BASE = "nova.api.validation.extra_specs.base"


@dataclass
class _Validator:
    name: str
    description: str
    value: dict[str, Any]
    deprecated: bool = False
    parameters: list[dict[str, Any]] = field(default_factory=list)


def load_entry_points() -> tuple[list[Definition], list[Finding]]:
    definitions, findings = [], []
    for entry_point in _installed():
        try:
            with _nova_base_class():
                plugin = entry_point.load()
                validators = plugin.register() if hasattr(plugin, "register") else plugin
            definitions += [_converted(validator, entry_point.name) for validator in validators]
        except Exception as error:  # noqa: BLE001 - a plugin can raise anything, and Nova too goes on without it
            text = f"{entry_point.value} cannot be loaded ({type(error).__name__}: {error}). Mend or uninstall it."
            findings.append(Finding(Code.BROKEN_VALIDATOR, None, text, subject=f"validator {entry_point.name}"))
    return definitions, findings


def _installed() -> list[metadata.EntryPoint]:
    found = {
        entry_point.value: entry_point
        for distribution in metadata.distributions()
        for entry_point in distribution.entry_points
        if entry_point.group in _GROUPS and not entry_point.value.startswith("nova.")  # Nova's own are built in
    }
    return [found[value] for value in sorted(found)]


@contextmanager
def _nova_base_class() -> Iterator[None]:
    """Plugins import one class from Nova. Lend them its like, so that the controller needs no Nova."""
    if util.find_spec("nova"):
        yield
        return
    parts = _BASE.split(".")
    names = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
    sys.modules.update({name: ModuleType(name) for name in names})
    for parent, child in zip(names, parts[1:]):
        setattr(sys.modules[parent], child, sys.modules[f"{parent}.{child}"])
    vars(sys.modules[_BASE])["ExtraSpecValidator"] = _Validator
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]


def _converted(validator: Any, plugin: str) -> Definition:
    value = validator.value
    rule = {key: value[key] for key in (("min", "max") if value["type"] is int else ()) if key in value}
    if value["type"] is str:
        rule = {"pattern": value.get("pattern"), "enum": list(value.get("enum", ()))}
    entry = {
        "name": validator.name,
        "description": validator.description,
        "deprecated": validator.deprecated,
        "value": {"type": value["type"].__name__, **rule},
        "parameters": [
            {key: parameter.get(key) for key in ("name", "pattern", "description")}
            for parameter in validator.parameters
        ],
    }
    return parse_definition(entry, plugin)
