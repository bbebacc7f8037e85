"""Make an Ansible argument spec from a type of options."""

from __future__ import annotations

import dataclasses
from typing import Any

from ._core.options import annotation_of

Spec = dict[str, dict[str, Any]]

FILES = "_files"
WATCHED = "RACKWRIGHT_PROGRESS"  # a variable of the environment: the file in which the action plugin looks for progress
_RULES = {
    **{name: {"type": name} for name in ("bool", "float", "int", "str")},
    "Any": {"type": "raw"},
    "Mapping[str, Any]": {"type": "dict"},
    "Names": {"type": "list", "elements": "str"},
    "Words": {"type": "list", "elements": "str"},
    "Entries": {"type": "list", "elements": "dict"},
    "Rows": {"type": "list", "elements": "list"},
}


def spec_of(kind: type[Any]) -> Spec:
    spec = {}
    for field in dataclasses.fields(kind):
        rule: dict[str, Any] = {**_RULES[annotation_of(field)], **field.metadata}
        if field.default is not None and not rule.get("required"):
            rule["default"] = list(field.default) if isinstance(field.default, tuple) else field.default
        spec[field.name] = rule
    return spec
