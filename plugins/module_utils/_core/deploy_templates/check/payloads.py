"""The content of RAID, BIOS and firmware arguments, which Ironic looks at only when the step runs."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from ...codes import Code
from ...errors import MissingLibraryError
from ...findings import Finding
from ...releases import Release, Span
from ...spelling import closest, did_you_mean
from ...values import as_text
from ..masking import MASK, has_mask
from ..model import Step, dotted

Schema = dict[str, Any]

_TEXT, _SWITCH, _COUNT = {"type": "string"}, {"type": "boolean"}, {"type": "integer", "minimum": 1}
_FEWEST_DISKS = {"JBOD": 1, "0": 1, "1": 2, "2": 1, "5": 3, "6": 4, "1+0": 4, "5+0": 6, "6+0": 8}
_TYPE_NAMES = {
    "string": "text, in quotes",
    "integer": "a whole number, without quotes",
    "boolean": "true or false, without quotes",
    "array": "a list",
    "object": "a mapping",
}


def _mapping(required: Schema, optional: Schema | None = None, **more: Any) -> Schema:
    properties = {**required, **(optional or {})}
    return {"type": "object", "properties": properties, "required": [*required], "additionalProperties": False, **more}


def _list(items: Schema, least: int = 1) -> Schema:
    return {"type": "array", "items": items, "minItems": least}


def _either(wording: str, *schemas: Schema) -> Schema:
    return {"anyOf": list(schemas), "description": wording}


_LOGICAL_DISK = _mapping(
    {
        "raid_level": {"enum": list(_FEWEST_DISKS)},
        "size_gb": _either(
            "MAX, or a whole number without quotes", {"type": "integer", "minimum": 0}, {"enum": ["MAX"]}
        ),
    },
    {
        **dict.fromkeys(("volume_name", "controller"), _TEXT),
        **dict.fromkeys(("is_root_volume", "share_physical_disks"), _SWITCH),
        "disk_type": {"enum": ["hdd", "ssd"]},
        "interface_type": {"enum": ["sata", "scsi", "sas"]},
        "number_of_physical_disks": _COUNT,
        "physical_disks": _either(
            "a list of names, or of two or more hints", _list(_TEXT, 0), _list({"type": "object"}, 2)
        ),
    },
    dependencies={"physical_disks": ["controller"]},
)
_BIOS_NAME = _either("the name of a setting", {"type": "string", "minLength": 1})
_BIOS_VALUE = _either("one value", {"type": ["string", "number", "boolean"]})
_COMPONENT = _either("bios, bmc or nic:ID", {"type": "string", "pattern": "^(bios$|bmc$|nic:)"})
_URL = _either("a URL", {"type": "string", "minLength": 1})
_ARGUMENTS = {
    "raid.apply_configuration": {
        "raid_config": _mapping({"logical_disks": _list(_LOGICAL_DISK)}),
        # Ironic takes the text "false" for true.
        **dict.fromkeys(("create_root_volume", "create_nonroot_volumes", "delete_existing"), _SWITCH),
    },
    "bios.apply_configuration": {
        "settings": _list(_mapping({"name": _BIOS_NAME, "value": _BIOS_VALUE}, additionalProperties=True), 0)
    },
    "firmware.update": {"settings": _list(_mapping({"component": _COMPONENT, "url": _URL}, {"wait": _COUNT}))},
}
# What not every release takes: by step, a field of its settings, how the value starts, and the releases
NEWER_SETTINGS = {"firmware.update": [("component", "nic:", Span(Release.FLAMINGO))]}


def check_payload(step: Step, release: Release) -> list[Finding]:
    if step.label not in _ARGUMENTS or not step.priority:
        return []
    errors = [error for error in _validator(step.label).iter_errors(dict(step.args)) if error.instance != MASK]
    findings = [
        Finding(Code.INVALID_ARGUMENT, step.label, f"{step.label}: {_path(error)} {text}", meant)
        for error in sorted(errors, key=_path)
        for text, meant in _explained(error)
    ]
    findings += _lacked_settings(step, release)
    if findings:
        return list(dict.fromkeys(findings))
    if step.interface == "raid" and isinstance(step.args.get("raid_config"), Mapping) and not has_mask(step.args):
        return list(_check_disks(step.label, step.args["raid_config"]["logical_disks"]))
    return list(_repeated_settings(step)) if step.interface == "bios" else []


def _lacked_settings(step: Step, release: Release) -> Iterator[Finding]:
    settings = step.args.get("settings")
    for field, start, span in NEWER_SETTINGS.get(step.label, ()):
        for number, one in enumerate(settings if isinstance(settings, list) and release not in span else ()):
            if isinstance(one, Mapping) and str(one.get(field)).startswith(start):
                text = (
                    f"{step.label}: {dotted(('settings', number, field))} starts with {start}, which "
                    f"{span.lacked_by(release)}, so on {release.number} the deploy fails. Remove that entry."
                )
                yield Finding(Code.NOT_IN_RELEASE, step.label, text)


@cache
def _validator(label: str) -> Any:
    try:
        from jsonschema import Draft4Validator
    except ImportError:
        raise MissingLibraryError("jsonschema", sys.executable) from None
    return Draft4Validator({"properties": _ARGUMENTS[label]})


def _path(error: Any) -> str:
    return dotted(error.absolute_path)


def _explained(error: Any) -> Iterator[tuple[str, str | None]]:
    """jsonschema's own messages quote values, which may be secret."""
    rule, value, schema = error.validator_value, error.instance, error.schema
    if error.validator in ("required", "additionalProperties"):
        strays = [key for key in value if key not in schema["properties"] and not schema["additionalProperties"]]
        guesses = {key: closest(key, schema["properties"]) for key in strays}
        for key, meant in guesses.items():
            yield (
                f"cannot have {key}. {did_you_mean(meant, 'It takes ' + ', '.join(schema['properties']) + '.')}",
                meant,
            )
        for key in schema["required"]:
            if key not in value and key not in guesses.values():
                yield f"lacks {key}. Add it.", None
    elif error.validator == "enum":
        meant = closest(as_text(value) or "", rule, 0) or {"10": "1+0", "50": "5+0", "60": "6+0"}.get(str(value))
        meant = meant if meant in rule else None
        yield f"is not one of {', '.join(rule)}. " + (f'Write "{meant}", in quotes.' if meant else "Choose one."), meant
    elif error.validator == "dependencies":
        yield "has physical_disks and no controller. Name the controller, or software.", None
    else:
        wordings = {"anyOf": schema.get("description"), "minItems": "at least one entry", "minimum": f"{rule} or more"}
        yield f"has a value that the step cannot use. Give {wordings.get(error.validator) or _TYPE_NAMES[rule]}.", None


def _check_disks(label: str, disks: list[dict[str, Any]]) -> Iterator[Finding]:
    roots = sum(bool(disk.get("is_root_volume")) for disk in disks)
    if roots > 1:
        yield Finding(Code.INVALID_ARGUMENT, label, f"{label}: {roots} logical disks are the root volume. Choose one.")
    for number, disk in enumerate(disks):
        count = len(disk.get("physical_disks", ())) or disk.get("number_of_physical_disks")
        fewest = _FEWEST_DISKS.get(disk["raid_level"], 1)
        if count and count < fewest:
            text = f"logical_disks[{number}] has {count} of the {fewest} disks that RAID {disk['raid_level']} needs"
            yield Finding(Code.SUSPECT_ARGUMENT, label, f"{label}: {text}. Give it more, or choose another level.")


def _repeated_settings(step: Step) -> Iterator[Finding]:
    settings = step.args.get("settings")
    names = Counter(one["name"] for one in settings if one != MASK) if isinstance(settings, list) else {}
    for name in (name for name, times in names.items() if times > 1):
        text = f"{step.label}: {name} is set twice, and only the last value counts. Keep one."
        yield Finding(Code.SUSPECT_ARGUMENT, step.label, text)
