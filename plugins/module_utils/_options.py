"""Make an Ansible argument spec from a type of options."""

from __future__ import annotations

import dataclasses
from typing import Any

from ._core.options import Connection, annotation_of

Spec = dict[str, dict[str, Any]]

FILES = "_files"
_RULES = {
    **{name: {"type": name} for name in ("bool", "int", "str")},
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


# TRANSITION: all below goes once every plugin has its type of options.
STRINGS = {"type": "list", "elements": "str"}
CONNECTION = spec_of(Connection)

FINDINGS: Spec = {"ignore": {**STRINGS, "default": []}}
PRUNING: Spec = {"prune": {"type": "bool", "default": False}, "prune_pattern": STRINGS}
CATALOG: Spec = {"flavors": {"type": "raw"}, "src": STRINGS, "profiles": {"type": "dict"}}
DEFINITIONS: Spec = {"definitions": {"type": "list", "elements": "dict"}, "definitions_src": STRINGS}
VALIDATION: Spec = {
    "validation": {"type": "str", "choices": ["strict", "permissive", "off"], "default": "strict"},
    "allow": {**STRINGS, "default": []},
}
IMAGE: Spec = {"image_properties": {"type": "dict"}}
BAREMETAL: Spec = {"baremetal_cloud": {"type": "raw", "no_log": True}}
TEMPLATES: Spec = {"templates": {"type": "raw", "no_log": True}, "src": STRINGS}
HOLD: Spec = {"hold": {**STRINGS, "default": []}, "hold_aggregates": {**STRINGS, "default": []}}
SITE_STEPS: Spec = {"site_steps": {"type": "list", "elements": "dict"}}
RECLAIMING: Spec = {
    "profiles": {"type": "raw", "no_log": True},  # a command's arguments may hold a secret
    "erase": {"type": "bool", "default": False},
    "adopt": {"type": "bool", "default": False},
    "host": {"type": "str"},
    "records_dir": {"type": "path", "default": "/var/lib/rackwright/one-time-use"},
    "root": {"type": "path", "default": "/"},
    "concurrency": {"type": "int", "default": 4},
    "keep_holds": {"type": "bool", "default": False},
    "end_holds": {**STRINGS, "default": []},
}
