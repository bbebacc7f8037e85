"""Which variables settings.yml may hold, with their types, and which of their values would allow a loss."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..codes import Code
from ..files.documents import read_documents
from ..options import BareMetalConnection, annotation_of
from ..role_variables import ROLES
from ..values import as_boolean, as_text, words_in

Rule = Mapping[str, Any]  # as in an argument spec

_TEXT, _FLAG, _NUMBER, _MAPPING = ({"type": name} for name in ("str", "bool", "int", "dict"))
_NAMES, _ENTRIES = ({"type": "list", "elements": name} for name in ("str", "dict"))

DEFAULT_GROUPS = {
    "one_time_use": "compute",
    "metadata_datapath": "compute",
    "device_tags": "hypervisors",
    "guest_device_roles": "guests",
    "scheduler": "compute",  # no role: the hosts whose hardware audit and explain read
}
# Every role that has a use for one reads it under this name.
OF_ALL_ROLES = RELEASE, DEPLOYMENT = "openstack_release", "openstack_deployment"
REGION, SITE_REGIONS = "region_name", "site_regions"
OF_THE_PLAYBOOKS: dict[str, Rule] = {
    REGION: _TEXT,
    SITE_REGIONS: _NAMES,
    **dict.fromkeys(OF_ALL_ROLES, _TEXT),
    **dict.fromkeys(("cloud", "baremetal_cloud", "report_html", "report_json", "report_junit"), _TEXT),
    **dict.fromkeys(("report_prometheus", "scheduler_uri"), _TEXT),
    **{f"{role}_group": _NAMES for role in DEFAULT_GROUPS},
    **dict.fromkeys(("export_overwrite", "export_ids", "rackwright_require_preview"), _FLAG),
    **dict.fromkeys(("server_devices_detach", "server_devices_recreate_ports"), _FLAG),
    **dict.fromkeys(("report_limit", "server_devices_wait_timeout"), _NUMBER),
    **dict.fromkeys(("site_ignore", "server_devices_ignore"), _NAMES),
    "server_devices_backup_dir": _TEXT,
    **dict.fromkeys(("audit_fail_on_drift", "restore_force"), _FLAG),
    "server_devices_connection": _MAPPING,
    "batch_size": {"type": "batch"},
    "scheduler": {"type": "file"},
}
# A role takes these as raw, for the text of a survey. A file can give the type itself.
_OF_RAW: dict[str, Rule] = {
    **{f"{role}_connection": _MAPPING for role in ROLES},
    **dict.fromkeys(("metadata_datapath_options", "device_tags_config_drives"), _MAPPING),
    **dict.fromkeys(("one_time_use_profiles", "device_tags_domains"), _ENTRIES),
    "flavors_validation": {**_TEXT, "choices": ["strict", "permissive", "off"]},
    "flavors_definitions_src": _NAMES,
    "device_tags_fw_cfg": {**_FLAG, "default": ""},
}
# Files of the controller. Any other path is one of a host.
FILE_NAMES = (
    *("flavors_definitions_src", "flavors_backup_dir", "server_devices_backup_dir", "metadata_datapath_secret_file"),
    *("report_html", "report_json", "report_junit", "report_prometheus", "one_time_use_override_dir", "scheduler"),
)
# One name for all hosts would have each act on the devices or the ports of another.
OF_ONE_HOST = ("one_time_use_host", "metadata_datapath_host", "one_time_use_override_name")
# In another folder a host would find none of the holds that it remembers.
RECORDS_DIR = "one_time_use_records_dir"
# `site` gives these itself, so a value would not count, and prune would delete what its file lists.
OF_THE_FOLDER = {
    "flavors_src": "flavors.yml",
    "deploy_templates_src": "deploy_templates.yml",
    "deploy_templates_node_traits_src": "node_traits.yml",
    "aggregates_src": "aggregates.yml",
    "aggregates_host_traits_src": "host_traits.yml",
}

_OPT_INS = (
    *("_prune", "_replace", "_force", "_erase", "_adopt", "_end_holds", "_retire"),
    *("_detach", "_recreate_ports", "_overwrite", "_exact"),
)
_GUARDS = (
    Code.UNMATCHED_HOLD,
    Code.MISTYPED_FILE,
    Code.MISTYPED_VARIABLE,
    Code.NEVER_BURNED,
    Code.MISTYPED_TAG,
    Code.MISTYPED_FIELD,
)


@cache
def rules() -> dict[str, Rule]:
    known = {}
    for role in ROLES:
        path = Path(__file__).parents[4] / "roles" / role / "meta/argument_specs.yml"
        (document,) = read_documents(str(path), path.read_bytes())
        known.update(document.data["argument_specs"]["main"]["options"])
    return {**{name: _OF_RAW.get(name, rule) for name, rule in known.items()}, **OF_THE_PLAYBOOKS}


def connection_rules() -> dict[str, Rule]:
    """By each spelling of what a *_connection may hold."""
    types = {"Any": "login", "Mapping[str, Any]": "dict"}
    return {
        word: {**field.metadata, "type": types.get(annotation_of(field), annotation_of(field))}
        for field in dataclasses.fields(BareMetalConnection)
        for word in (field.name, *field.metadata.get("aliases", ()))
        if not word.startswith("_")
    }


def is_opt_in(name: str) -> bool:
    return name.endswith(_OPT_INS)


def is_off(value: Any) -> bool:
    return value in (None, "", []) or as_boolean(value) is False


def loss_allowed_by(name: str, value: Any) -> str | None:
    """What the value would do, in words that go on from "a file cannot"."""
    if is_opt_in(name) and not is_off(value):
        return f"set {name}"
    if name.endswith("state") and (as_text(value) or "").strip().lower() == "absent":
        return f"set {name} to absent"
    if name == "rackwright_require_preview" and as_boolean(value) is False:
        return "waive the preview"
    if name.endswith("ignore"):
        return next((f"silence {code.label}" for code in _GUARDS if code.label in words_in(value)), None)
    if name == "metadata_datapath_options" and isinstance(value, dict):
        return loss_allowed_by("state", value.get("state")) or loss_allowed_by("ignore", value.get("ignore"))
    return None
