"""The operator's list of tags: each entry names a device, and gives its tags."""

from __future__ import annotations

import re
from typing import Any

from ....codes import Code
from ....fields import Fields, Vocabulary
from ....findings import Finding
from ....values import as_text, shown
from ...model import MAX_DEVICES
from ...schema import ADDRESSES, HIGHEST_VLAN, MAC
from ...tags import tag_faults
from ..model import Entry

NAMES = ("target", "serial", "mac", "host_address", "guest_address")
_VOCABULARY = Vocabulary(
    {**dict.fromkeys(NAMES, ()), "mac": ("mac_address",), "tags": ("tag",), "vlan": (), "vf_trusted": ()}
)


def read_entries(data: Any) -> tuple[list[Entry], list[Finding]]:
    """An entry that cannot be used is reported and left out."""
    if not isinstance(data, list) or len(data) > MAX_DEVICES:
        text = f"tags is {shown(data)}. Give a list of at most {MAX_DEVICES:,} entries like {{target: vdb, tag: db}}."
        return [], [Finding(Code.INVALID_FIELD, "tags", text)]
    entries, findings = [], []
    for position, stated in enumerate(data):
        entry, found = _entry(stated)
        findings += [one._replace(text=f"tags[{position}]: {one.text}").within("tags", position) for one in found]
        if entry and not any(one.code.blocks_writes for one in found):
            entries.append(entry)
    return entries, findings


def _entry(stated: Any) -> tuple[Entry | None, list[Finding]]:
    if not isinstance(stated, dict):
        text = f"the entry is {shown(stated)}. Give a mapping like {{target: vdb, tag: db}}."
        return None, [Finding(Code.INVALID_FIELD, "tags", text)]
    fields = Fields(stated, _VOCABULARY)
    fields.findings += map(_VOCABULARY.unknown, fields.others)
    names = {field: name for field in NAMES if (name := _name(fields, field))}
    if not fields.stated.keys() & set(NAMES):
        fields.refuse("target", "it names no device. Give a disk's target or serial, or a NIC's mac.")
    elif "mac" in names and names.keys() & {"target", "serial"}:
        fields.refuse("mac", "it names both a disk and a NIC. Give each an entry of its own.")
    entry = Entry(names, _tags(fields), fields.integer("vlan", 0, HIGHEST_VLAN), fields.boolean("vf_trusted"))
    if entry.facts and names.keys() & {"target", "serial"}:
        fields.refuse(next(iter(entry.facts)), "a disk has no vlan or vf_trusted. Remove it.")
    return entry, fields.findings


def _name(fields: Fields, field: str) -> str | None:
    text = fields.text(field)
    if text is None:
        return None
    if field == "mac":
        name = text.strip().lower().replace("-", ":")
        usable = bool(re.fullmatch(MAC, name))
        advice = 'Write it like "52:54:00:12:34:56", in quotes: YAML reads some addresses as numbers.'
    elif field.endswith("address"):
        name = text.strip().lower()
        name = f"0000:{name}" if name.count(":") == 1 else name
        # A host's PCI domain can have more than four digits.
        usable = bool(re.fullmatch(f"[0-9a-f]{{0,4}}{ADDRESSES['pci'].pattern}", name))
        advice = 'Write it like "0000:3b:00.1", in quotes.'
    else:
        name = text.strip().removeprefix("/dev/") if field == "target" else text
        usable, advice = bool(name), "Give it as the domain's XML has it."
    if not usable:
        fields.refuse(field, f"{field} is {shown(text)}. {advice}")
    return name if usable else None


def _tags(fields: Fields) -> tuple[str, ...]:
    """Not stripped: a space is part of a tag."""
    stated = fields.stated.get("tags")
    if stated is None:
        fields.refuse("tag", "it has no tag. Give one, or tags: [] for a device without any.")
        return ()
    tags = []
    for value in stated if isinstance(stated, list) else [stated]:
        # YAML has already lost how a boolean or a decimal was written.
        tag = None if isinstance(value, (bool, float)) else as_text(value)
        if tag is None:
            fields.refuse("tag", f"a tag is {shown(value)}, not text. Put it in quotes.")
        else:
            fields.findings += tag_faults(tag)
            tags.append(tag)
    return tuple(dict.fromkeys(tags))
