"""Parse one template, holding it to what Ironic's API takes. No message shows the value of an argument."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from ...codes import Code
from ...fields import Fields, Vocabulary, duplicates_in
from ...files.limits import MAX_DEPTH, too_deep
from ...files.lines import Path
from ...findings import Finding, errors_in
from ...values import Unquoted, as_text, as_uuid, shown
from ..masking import is_secret
from ..model import HIGHEST_PRIORITY, INTERFACES, Step, Template, dotted
from ..traits import is_trait, not_a_trait

TEMPLATE_FIELDS = Vocabulary(
    {
        "name": (),
        "uuid": ("id",),
        "steps": (),
        "steps_src": ("steps_file",),
        "extra": (),
        "renamed_from": (),
        "state": (),
        "description": (),
    }
)
_READ_ONLY = Vocabulary({"created_at": (), "updated_at": (), "links": ()})
_STEP_EXAMPLES = {"interface": "bios", "step": "apply_configuration", "priority": "150", "args": "{}"}
_STEP_FIELDS = Vocabulary(dict.fromkeys(_STEP_EXAMPLES, ()))


def parse_template(fields: Fields) -> Template:
    fields.findings += [_stray(word, value) for word, value in fields.others.items() if not _READ_ONLY.field(word)]
    name, identifier = fields.text("name"), fields.text("uuid")
    if name and not identifier and as_uuid(name):
        name, identifier = None, name
    if name and not is_trait(name):
        fields.findings.append(not_a_trait(name, "name"))
    if not name and not identifier and not errors_in(fields.findings):
        fields.refuse("name", "the template has no name. Give it that of a trait, such as CUSTOM_RAID1.")
    if identifier and not as_uuid(identifier):
        fields.refuse("uuid", f"{shown(identifier)} is not a UUID. Correct it, or leave it out.")
    elif identifier:
        identifier = as_uuid(identifier)
    if fields.stated.get("description"):
        text = "Ironic does not keep a template's description. Put it under extra."
        fields.findings.append(Finding(Code.UNKNOWN_FIELD, "description", text))
    return Template(
        name=name or None,
        uuid=identifier or None,
        steps=_steps(fields),
        extra=_json_mapping(fields, "extra"),
        renamed_from=fields.text("renamed_from") or None,
        absent=fields.choice("state", ("present", "absent")) == "absent",
    )


def _stray(word: str, value: Any) -> Finding:
    """A list or mapping may be a wrongly indented template, which prune would then delete."""
    finding = TEMPLATE_FIELDS.unknown(word)
    if finding.code is Code.UNKNOWN_FIELD and isinstance(value, (dict, list)):
        return Finding(
            Code.INVALID_FIELD, word, f"{shown(word)} is not a field. Check its indent, or move it to extra."
        )
    return finding


def _steps(fields: Fields) -> tuple[Step, ...] | None:
    if "steps" not in fields.stated:
        return None
    entries = fields.stated["steps"]
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        fields.refuse("steps", "steps needs a list of at least one step. Give each interface, step, priority and args.")
        return ()
    steps = []
    for position, entry in enumerate(entries):
        step_fields = Fields(entry, _STEP_FIELDS)
        step = _step(step_fields, position)
        steps += [step] if step else []
        for found in step_fields.findings:
            fields.findings.append(found._replace(text=f"step {position + 1}: {found.text}").within("steps", position))
    return tuple(steps)


def _step(fields: Fields, position: int) -> Step | None:
    unknown = [_STEP_FIELDS.unknown(word) for word in fields.others]
    for finding in unknown:
        fix = f"Did you mean {finding.suggestion}?" if finding.suggestion else "Remove it, or move it under args."
        fields.refuse(finding.key or "", f"Ironic refuses the field {shown(finding.key)}. {fix}", finding.suggestion)
    for field, example in _STEP_EXAMPLES.items():
        if fields.stated.get(field, "") == "" and field not in [finding.suggestion for finding in unknown]:
            fields.stated.pop(field, None)
            fields.refuse(field, f"Ironic needs {field} in every step. Add it, for example {field}: {example}")
    interface, name = fields.choice("interface", INTERFACES), fields.text("step")
    priority, args = fields.integer("priority", 0, HIGHEST_PRIORITY), _json_mapping(fields, "args")
    if name and len(name) > 255:
        fields.refuse("step", f"the name has {len(name)} characters. Shorten it to 255.")
    return (
        Step(interface, name, priority, args, position=position)
        if interface and name and priority is not None and args is not None
        else None
    )


def _json_mapping(fields: Fields, field: str) -> Mapping[str, Any] | None:
    if field not in fields.stated:
        return None
    if not isinstance(fields.stated[field], dict):
        fields.refuse(field, f"{field} is not a mapping. Give one, or {{}} for none.")
        return None
    return dict(_as_json(fields.stated[field], (field,), fields))


def _as_json(value: Any, path: Path, fields: Fields, *, is_text: bool = False) -> Any:
    """`is_text`: a secret or a BIOS value, where YAML's reading of Off or 0123 is never what was meant."""
    if len(path) > MAX_DEPTH + 1:
        raise too_deep(str(path[0]))
    if isinstance(value, dict):
        fields.findings += [finding.within(*path) for finding in duplicates_in(value)]
        return {
            key: _as_json(item, (*path, key), fields, is_text=key == "value" or is_secret(key, value))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_as_json(item, (*path, at), fields, is_text=is_text) for at, item in enumerate(value)]
    if isinstance(value, Unquoted):
        if value.text.lower() == as_text(value.value):
            return value.value
        kind = "true or false" if isinstance(value.value, bool) else "a number"
        outcome = "It is used as written. Put it in quotes." if is_text else "It is used so. If it is text, quote it."
        text = f"YAML reads the unquoted {dotted(path)} as {kind}. {outcome}"
        fields.findings.append(Finding(Code.ALTERED_VALUE, dotted(path), text, path=path))
        value = value.text if is_text else value.value
    if isinstance(value, float) and not math.isfinite(value):
        text = f"{dotted(path)} is a number that JSON cannot hold. Put it in quotes."
        fields.findings.append(Finding(Code.INVALID_FIELD, dotted(path), text, path=path))
    return value
