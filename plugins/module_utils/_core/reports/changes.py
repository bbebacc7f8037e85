"""What a module has changed, as a reviewer needs it: field by field, and with what is lost put into words."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..findings import counted, listed

Change = dict[str, Any]  # as the JSON report has it
Field = dict[str, Any]

FLAVORS, TEMPLATES, SERVERS, DEVICES = "flavors", "deploy_templates", "server_devices", "one_time_use"
# An area has the name of its file in a site. A module that is not listed has an area of its own name.
_AREA_OF_MODULE = {
    "flavor_restore": FLAVORS,
    **dict.fromkeys(("one_time_host", "one_time_pool", "device_clean", "placement_reserved"), DEVICES),
    **dict.fromkeys(("nova_pci_config", "nova_pci_override", "nova_pci_undo"), DEVICES),
    **dict.fromkeys(("config_drive", "device_tags"), "domain_device_tags"),
    "host_program": "metadata_datapath",
}
# These keep derived state, in which a line that goes is only the old form of one that comes.
_REWRITTEN = ("metadata_datapath", "guest_device_roles")
_BOOKKEEPING = ("missing_in_placement",)
_ERASING = ("cleaned", "failed", "unfit")
# A module says what has become of a device. A plan needs a verb, as every other change has.
_VERB_OF_OUTCOME = {
    "cleaned": "clean",
    "failed": "unfinished",
    "unfit": "reject",
    "noted": "record",
    "released": "release",
    "adopted": "adopt",
    "retired": "retire",
}
_MASK = "******"
_ENCRYPTED = "the values of its steps are hidden, because a file of the templates is encrypted. --diff shows them."
_LONGEST_NAME = 80


def area_of(module: str) -> str:
    return _AREA_OF_MODULE.get(module, module)


def changes_in(module: str, host: str | None, result: Mapping[str, Any]) -> list[Change]:
    """Values come only from the module's diff, which holds no secret. It has the order of the changes."""
    area, summaries = area_of(module), result.get("changes") or ()
    diffs: Sequence[Mapping[str, Any]] = result.get("diff") or ()
    warnings = defaultdict(list)
    for finding in result.get("findings") or ():
        warnings[finding["subject"]].append(finding["message"].removeprefix(f"{finding['subject']}: "))
    changes = []
    for summary, diff in zip(summaries, diffs if len(diffs) == len(summaries) else [{}] * len(summaries)):
        fields = list(_fields(_side(diff.get("before")), _side(diff.get("after"))))
        fields += _masked_fields(summary, fields) if area == TEMPLATES else ()
        if summary["action"] in ("create", "delete"):
            fields = [field for field in fields if field["field"] != "name"]
        shown = [] if module == "site_export" else fields  # those are whole files, which Git shows better
        change = plain_change(area, host, summary["name"], _VERB_OF_OUTCOME.get(summary["action"], summary["action"]))
        change |= {"loss": _loss(area, summary, fields), "fields": shown, "notes": warnings[summary["name"]]}
        changes.append({**change, "servers": summary["servers"]} if "servers" in summary else change)
    return changes


def plain_change(area: str, host: str | None, name: str, action: str) -> Change:
    return {"area": area, "host": host, "name": name, "action": action, "loss": None, "fields": [], "notes": []}


def without_arguments(change: Change) -> Change:
    """For a template from an encrypted file: whoever encrypted it may know of a secret that has an ordinary name."""

    def masked(field: Field) -> Field:
        if not field["field"].startswith(("steps.", "extra.")):
            return field
        sides = {side: _MASK if field.get(side, _MASK) is not None else None for side in ("before", "after")}
        return {"field": field["field"], **sides}

    fields = [masked(field) for field in change["fields"]]
    return {**change, "fields": fields, "notes": [*change["notes"], *[_ENCRYPTED] * (fields != change["fields"])]}


def as_words(value: Any) -> str:
    return (
        value if isinstance(value, str) and value and value == value.strip() else json.dumps(value, ensure_ascii=False)
    )


def _side(side: Any) -> Mapping[str, Any]:
    if not isinstance(side, Mapping):
        return {"lines": side.splitlines()} if side else {}
    if isinstance(side.get("steps"), list):  # a deploy step is known by its name, and not by its place
        steps = {f"{one['interface']}.{one['step']}": one for one in side["steps"]}
        return {**side, "steps": {name: {key: one[key] for key in ("priority", "args")} for name, one in steps.items()}}
    return side


def _fields(before: Mapping[str, Any], after: Mapping[str, Any], within: str = "") -> Iterator[Field]:
    for key in {**before, **after}:
        old, new, name = before.get(key), after.get(key), f"{within}{key}"
        sides = [side for side in (old, new) if side is not None]
        if old == new or (len(sides) == 1 and not within and sides[0] in ("", [], {})):
            continue
        if all(isinstance(side, Mapping) for side in sides) and (len(sides) == 2 or not within):
            yield from _fields(old or {}, new or {}, f"{name}.")
        elif all(isinstance(side, list) for side in sides) and (moves := _moves(old or [], new or [])):
            yield {"field": name, **moves}
        else:
            yield {"field": name, "before": old, "after": new}


def _moves(old: Sequence[Any], new: Sequence[Any]) -> dict[str, list[Any]]:
    """Nothing, if only the order differs."""
    was, stays = ({json.dumps(one, sort_keys=True): one for one in side} for side in (old, new))
    removed, added = (
        [one for key, one in was.items() if key not in stays],
        [one for key, one in stays.items() if key not in was],
    )
    return {"removed": removed, "added": added} if removed or added else {}


def _masked_fields(summary: Mapping[str, Any], fields: Sequence[Field]) -> list[Field]:
    """Where only a secret changes, both sides look alike."""
    shown = {field["field"].partition(".")[0] for field in fields}
    return [{"field": name, "before": _MASK, "after": _MASK} for name in summary.get("fields", ()) if name not in shown]


def _loss(area: str, summary: Mapping[str, Any], fields: Sequence[Field]) -> str | None:
    return " ".join(_losses(area, summary, fields)) or None


def _losses(area: str, summary: Mapping[str, Any], fields: Sequence[Field]) -> Iterator[str]:
    action = summary["action"]
    if area == SERVERS:
        for kind, text in (("detach", "It loses {}."), ("retag", "It is without {} until the new tag is set.")):
            if devices := [one["device"] for one in summary["devices"] if one["action"] == kind]:
                yield text.format(listed(devices))
        return
    if action in ("delete", "replace"):
        yield "It is deleted." if action == "delete" else "It is deleted, and created again."
        yield from _users(summary) if area == FLAVORS else ()
    if area == TEMPLATES and action in ("delete", "rename"):
        yield f"The trait {summary.get('renamed_from', summary['name'])} brings no steps any more."
    if area == DEVICES and action in _ERASING:
        yield "The data on the device is erased." if action == "cleaned" else "The data on the device may be erased."
    if area == DEVICES and action == "retired":
        yield "The host no longer guards the device."
    public = next((field["after"] for field in fields if field["field"] == "is_public"), None)
    if action == "replace" and public is not None:
        yield "Every project can then use it." if public else "It is no longer public."
    if action != "delete" and area not in _REWRITTEN:
        gone = [name for field in fields if not (public and field["field"] == "access") for name in _gone(area, field)]
        yield from [f"It loses {listed(gone)}."] if gone else ()


def _users(summary: Mapping[str, Any]) -> Iterator[str]:
    if names := sorted(server["name"] for server in summary.get("servers", ())):
        yield f"It is the flavor of {counted(len(names), 'server')}: {listed(names)}."
    if summary.get("servers_unseen"):
        yield "Not all servers could be seen."
    elif not names:
        yield "No server uses it."


def _gone(area: str, field: Field) -> list[str]:
    name = field["field"]
    if name in _BOOKKEEPING or (area == TEMPLATES and "removed" in field):  # a step's argument has another value
        return []
    if "removed" not in field:
        return [name] if field["after"] is None else []
    if name == "lines":
        return [counted(len(field["removed"]), "line")] if field["removed"] else []
    prefix = "access for" if name == "access" else name.removesuffix("s")
    return [f"{prefix} {as_words(one)[:_LONGEST_NAME]}" for one in field["removed"]]
