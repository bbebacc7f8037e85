"""One aggregate of a list."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...files.templating import is_templated
from ...findings import Finding
from ...key_values import parse_specs
from ...services.nova_aggregates import ZONE
from ...services.nova_internal import INTERNAL_PREFIX
from ...spelling import squashed
from ...values import shown
from ..model.entries import is_fence
from ..model.stated import StatedAggregate
from .hosts import TEMPLATED, host_names

FIELDS = Vocabulary(
    {
        "name": (),
        ZONE: ("zone", "az"),
        "hosts": ("host",),
        "metadata": ("properties",),
        "purge_hosts": (),
        "state": (),
    }
)
# The client prints these too, and Nova chooses them.
_OF_NOVA = {
    squashed(word) for word in ("id", "uuid", "created_at", "updated_at", "deleted_at", "deleted", "is_deleted")
}
_LONGEST = 255


def parse_aggregate(
    entry: Mapping[str, Any], place: str, below: StatedAggregate | None = None
) -> tuple[StatedAggregate, list[Finding]]:
    """One without a usable name is called by its `place`. `below` is the entry that this one overrides."""
    fields = Fields(entry, FIELDS)
    fields.findings += [_stray(word) for word in fields.others if squashed(word) not in _OF_NOVA]
    name, absent = (
        _label(fields, "name", fields.text("name")),
        fields.choice("state", ("present", "absent")) == "absent",
    )
    if not fields.stated.get("name", "") and not name:
        fields.refuse("name", "name is missing. Give each aggregate one.")
    if name and name.startswith(INTERNAL_PREFIX) and not (absent and is_fence(name)):
        fields.refuse("name", f"names that start with {INTERNAL_PREFIX} are kept for the module itself. Rename it.")
    zone, metadata = fields.text(ZONE), _metadata(fields, (below and below.metadata) or {})
    if metadata and ZONE in metadata:
        if zone not in (None, metadata[ZONE]):
            fields.refuse(ZONE, f"{ZONE} is given twice, once in metadata, with another value. Keep one.")
        zone = metadata.pop(ZONE)
    purge_hosts = fields.boolean("purge_hosts") is not False
    stated = StatedAggregate(
        name or place, _label(fields, ZONE, zone), host_names(fields), metadata, purge_hosts, absent
    )
    if below:
        given = {name: value for name, value in vars(stated).items() if value is not None}
        stated = replace(below, **given)
        if "purge_hosts" not in fields.stated:
            stated = replace(stated, purge_hosts=below.purge_hosts)
    return stated, fields.findings


def _stray(word: str) -> Finding:
    if word in ("tasks", "roles", "import_playbook"):
        return Finding(Code.INVALID_FIELD, word, f"it has {word}, so this is a playbook. Give a list of aggregates.")
    # A key that has slipped out of metadata would be removed from the aggregate, and its isolation with it.
    if ":" in word or word.startswith(("filter_", "instance_type")):
        return Finding(Code.MISTYPED_FIELD, word, f"{shown(word)} is not a field. Put it under metadata.", "metadata")
    return FIELDS.unknown(word)


def _label(fields: Fields, field: str, text: str | None) -> str | None:
    if not text:
        return text
    if is_templated(text):
        fields.refuse(field, f"{field} {TEMPLATED}")
    elif len(text) > _LONGEST:
        fields.refuse(field, f"{field} has {len(text)} characters. Shorten it to {_LONGEST}.")
    elif text != text.strip():
        fields.refuse(field, f"{field} {shown(text)} starts or ends with a space. Remove that.", text.strip())
    elif not all(map(_is_printable, text)):
        fields.refuse(field, f"{field} {shown(text)} holds a character that Nova refuses. Remove that.")
    elif field == ZONE and ":" in text:
        fields.refuse(field, f"{field} {shown(text)} holds a colon, which Nova keeps for ZONE:HOST. Remove that.")
    else:
        return text
    return None


def _is_printable(character: str) -> bool:
    category = unicodedata.category(character)
    return ord(character) < 0xFFFF and not category.startswith("C") and category not in ("Zl", "Zp")


def _metadata(fields: Fields, inherited: Mapping[str, str]) -> dict[str, str] | None:
    given = fields.stated.get("metadata")
    if given is None:
        return None
    if isinstance(given, str) and is_templated(given):
        fields.refuse("metadata", f"metadata {TEMPLATED}")
        return None
    if given == [] or (isinstance(given, str) and not given.strip()):  # as a template's default gives it
        fields.refuse("metadata", "metadata is blank. Leave it out, or write {} to remove every key.")
        return None
    metadata, findings = parse_specs(given, inherited, "metadata")
    findings += [
        Finding(Code.INVALID_FIELD, key, f"{key} {TEMPLATED}") for key in metadata if is_templated(metadata[key])
    ]
    fields.findings += [finding.within("metadata") for finding in findings]
    return metadata
