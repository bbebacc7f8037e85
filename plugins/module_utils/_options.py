"""Argument specs that several plugins share."""

from __future__ import annotations

from typing import Any

Spec = dict[str, dict[str, Any]]

PARCEL = "_parcel"
STRINGS = {"type": "list", "elements": "str"}

CONNECTION: Spec = {
    "cloud": {"type": "raw", "no_log": True},
    "auth_type": {"type": "str"},
    "auth": {"type": "dict", "no_log": True},
    "region_name": {"type": "str"},
    "validate_certs": {"type": "bool", "aliases": ["verify"]},
    "ca_cert": {"type": "str", "aliases": ["cacert"]},
    "client_cert": {"type": "str", "aliases": ["cert"]},
    "client_key": {"type": "str", "aliases": ["key"], "no_log": True},
    "wait": {"type": "bool", "default": True},
    "timeout": {"type": "int", "default": 180},
    "api_timeout": {"type": "int"},
    "interface": {"type": "str", "choices": ["public", "internal", "admin"], "aliases": ["endpoint_type"]},
    "sdk_log_path": {"type": "path"},
    "sdk_log_level": {"type": "str", "choices": ["INFO", "DEBUG"], "default": "INFO"},
    "concurrency": {"type": "int", "default": 4},
}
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
