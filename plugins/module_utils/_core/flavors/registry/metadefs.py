"""The registry as Glance metadata definitions, which Horizon offers when a flavor is edited."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from .definition import Definition, Parameter, Rule, by_namespace

PREFIX = "Rackwright::Flavor::"
_LONGEST_NAME = 80
_NUMBERS = ("0", "1", "2", "3")


def render_metadefs(definitions: Iterable[Definition]) -> list[dict[str, Any]]:
    namespaces = []
    for namespace, members in by_namespace(definitions).items():
        properties = {key: _property(key, one) for one in members for key in _concrete_keys(one)}
        if properties:
            title = f"Flavor extra specs: {namespace or 'no namespace'}"
            namespaces.append(
                {
                    "namespace": (PREFIX + (re.sub(r"[^\w.-]", "_", namespace) or "(none)"))[:_LONGEST_NAME],
                    "display_name": title[:_LONGEST_NAME],
                    "description": "Written from the registry of the rackwright.openstack collection.",
                    "visibility": "public",
                    "protected": False,
                    "resource_type_associations": [{"name": "OS::Nova::Flavor"}],
                    "properties": properties,
                }
            )
    return namespaces


def _concrete_keys(definition: Definition) -> Iterator[str]:
    """Glance has no patterns for names, so a name with free text in it cannot be offered."""
    for values in product(*map(_examples, definition.parameters)):
        key = definition.name
        for parameter, value in zip(definition.parameters, values):
            key = key.replace(f"{{{parameter.name}}}", value)
        if len(key) <= _LONGEST_NAME:
            yield key


def _examples(parameter: Parameter) -> tuple[str, ...]:
    if parameter.values:
        return parameter.values()
    if parameter.accepts(""):
        return ("",)
    return () if parameter.accepts("A") else tuple(filter(parameter.accepts, _NUMBERS))


def _property(key: str, definition: Definition) -> dict[str, Any]:
    description = definition.description or key
    if definition.status != "supported":
        description += f" This key is {definition.status}."
    if definition.replacement:
        description += f" Use {definition.replacement}."
    return {"title": key, "description": description, **_schema(definition.rule)}


def _schema(rule: Rule) -> dict[str, Any]:
    if rule.pattern is not None:
        return {"type": "string", "pattern": f"^(?:{rule.pattern})$"}
    limits = {"enum": list(rule.choices) or None, "minimum": rule.minimum, "maximum": rule.maximum}
    return {"type": rule.type, **{name: limit for name, limit in limits.items() if limit is not None}}
