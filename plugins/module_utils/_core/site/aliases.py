"""Nova's PCI aliases, which join a flavor to the entries of device_spec."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..codes import Code
from ..fields import Fields, Vocabulary
from ..findings import Finding
from ..flavors.model import Flavor
from ..one_time_use.devices import TRAIT
from ..one_time_use.enabling.entry import Entry
from ..one_time_use.enabling.names import class_findings, class_name, trait_findings, trait_name
from ..one_time_use.enabling.patterns import IDS
from ..one_time_use.enabling.selection import EVERYTHING, Selection
from ..spelling import closest, did_you_mean
from ..values import as_integer, as_text, shown

KEY = "pci_passthrough:alias"

_CHOICES = {
    "device_type": ("type-pci", "type-pf", "type-vf"),
    "numa_policy": ("required", "legacy", "preferred", "socket"),
    "capability_type": ("pci",),
}
_FIELDS = Vocabulary(dict.fromkeys(("name", *IDS, "resource_class", "traits", "live_migratable", *_CHOICES), ()))
_DERIVED_CLASS = re.compile(r"CUSTOM_PCI_([0-9A-F]{4})_([0-9A-F]{4})")
_ON_EVERY_DEVICE = "COMPUTE_MANAGED_PCI_DEVICE"


class Alias(NamedTuple):
    name: str
    devices: Selection
    resource_class: str | None  # as stated
    traits: frozenset[str]
    live_migratable: bool | None
    is_sound: bool

    def obstacle(self, entry: Entry, in_placement: bool) -> str | None:
        """Why the entry offers the alias nothing. Empty if it is for other devices, and None if it may offer some."""
        selection = entry.selection or EVERYTHING
        if not selection.overlaps(self.devices):
            return ""
        if in_placement:
            wanted = self.resource_class or class_of_ids(self.devices)
            if not may_have_class(entry, wanted):
                has = entry.class_of(selection) or "of its IDs"
                is_meant = self.devices != EVERYTHING and selection.only("vendor_id")
                return f"has the resource class {has}, and the alias asks for {wanted}" if is_meant else ""
            if not entry.is_reported:
                return "has physical_network, which keeps its devices out of Placement"
            lacking = self.traits - entry.traits - {_ON_EVERY_DEVICE, *([TRAIT] if entry.burns else [])}
            if lacking:
                return f"lacks the trait {min(lacking)}"
        if self.live_migratable not in (None, entry.flag("live_migratable")):
            return f"does not set live_migratable to {as_text(self.live_migratable)}"
        return None


def with_ids(vendor_id: str | None, product_id: str | None) -> Selection:
    stated = {"vendor_id": vendor_id, "product_id": product_id}
    return EVERYTHING._replace(**{part: 1 << int(text, 16) for part, text in stated.items() if text})


def class_of_ids(devices: Selection) -> str:
    return "CUSTOM_PCI_{}_{}".format(*map(devices.only, IDS)).upper()


def may_have_class(entry: Entry, name: str) -> bool:
    """Without a class of its own, a device gets one from its IDs, which an entry need not state."""
    if entry.resource_class:
        return entry.resource_class == name
    derived = _DERIVED_CLASS.fullmatch(name)
    return bool(derived and with_ids(derived[1], derived[2]).overlaps(entry.selection or EVERYTHING))


def parse_alias(given: Any) -> tuple[Alias | None, list[Finding]]:
    """A mapping, or the JSON text that nova.conf has."""
    try:
        entry = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict):
        text = "it is neither a mapping nor JSON. Give name, and resource_class or vendor_id and product_id."
        return None, [Finding(Code.INVALID_FIELD, None, text)]
    fields = Fields(entry, _FIELDS)
    for word in fields.others:
        meant = _FIELDS.unknown(word).suggestion
        fields.refuse(word, f"Nova refuses {shown(word)} in an alias. {did_you_mean(meant, 'Remove it.')}", meant)
    name, stated_class = (fields.text("name") or "").strip(), fields.text("resource_class")
    vendor_id, product_id = (_id(fields, field) for field in IDS)
    for field, choices in _CHOICES.items():
        fields.choice(field, choices)
    traits = [trait for text in fields.names("traits") or () for trait in text.split(",")]
    live_migratable = fields.boolean("live_migratable")
    if not fields.findings and not 0 < len(name) <= 256:
        fields.refuse("name", "an alias needs a name of 1 to 256 characters. Give it one.")
    if not fields.findings and not (stated_class or (vendor_id and product_id)):
        fields.refuse("resource_class", "Nova refuses it as it is. Give resource_class, or vendor_id and product_id.")
    is_sound = not fields.findings
    fields.findings += class_findings(stated_class) if stated_class else ()
    fields.findings += [finding for trait in traits for finding in trait_findings(trait)]
    resource_class = class_name(stated_class) if stated_class else None
    devices, wanted_traits = with_ids(vendor_id, product_id), frozenset(map(trait_name, traits))
    alias = Alias(name, devices, resource_class, wanted_traits, live_migratable, is_sound)
    return alias if name else None, fields.findings


def _id(fields: Fields, field: str) -> str | None:
    text = fields.text(field)
    if text is None or re.fullmatch("[0-9a-fA-F]{4}", text):
        return text
    fields.refuse(field, f"{field} is {shown(text)}. Give four hexadecimal digits, as lspci -nn shows them.")
    return None


class Offer:
    """What the site's aliases and device specs offer to flavors. None: the site does not say."""

    def __init__(self, aliases: Sequence[Alias] | None, entries: Sequence[Entry] | None) -> None:
        self._aliases = aliases
        self._entries = entries
        # One-time-use needs it, and so does an alias without both IDs. Otherwise the site does not tell.
        by_class = any(one.is_sound and not all(map(one.devices.only, IDS)) for one in aliases or ())
        self.in_placement = by_class or any(one.burns for one in entries or ())
        self._classes = {entry.class_of(entry.selection or EVERYTHING) for entry in entries or () if entry.is_reported}
        self._verdicts: dict[str, Finding | None] = {}

    def findings(self, flavor: Flavor) -> Iterator[Finding]:
        specs: Mapping[str, str] = flavor.extra_specs or {}
        for name, _, count in (request.partition(":") for request in specs.get(KEY, "").split(",")):
            if name.strip() and as_integer(count) is not None:
                if name not in self._verdicts:
                    self._verdicts[name] = self._verdict(name.strip())
                yield from filter(None, [self._verdicts[name]])
        for key, amount in specs.items() if self._classes else ():
            name = key.partition(":")[2]
            if name in self._classes and key.startswith("resources") and name.startswith("CUSTOM_") and amount != "0":
                text = f"{key} claims a PCI device in Placement, and the guest does not get it. Ask with {KEY}."
                yield Finding(Code.MISLEADING_VALUE, key, text, KEY)

    def _verdict(self, name: str) -> Finding | None:
        if self._aliases is None:
            return None
        aliases = [alias for alias in self._aliases if alias.name == name]
        if not aliases:
            meant = closest(name, [alias.name for alias in self._aliases])
            fix = did_you_mean(meant, "Add it to aliases in one_time_use.yml, and to nova.conf.")
            text = f"the PCI alias {shown(name)} is not defined, so no server of this flavor can boot. {fix}"
            return Finding(Code.UNKNOWN_ALIAS, KEY, text, meant)
        if self._entries is None or not all(alias.is_sound for alias in aliases):
            return None
        obstacles = [(entry, one.obstacle(entry, self.in_placement)) for one in aliases for entry in self._entries]
        if any(obstacle is None for _, obstacle in obstacles):
            return None
        nearest = next(
            (f"{entry.subject} {obstacle}. Make the two agree." for entry, obstacle in obstacles if obstacle), None
        )
        meant = closest(aliases[0].resource_class or "", filter(None, self._classes))
        fix = nearest or did_you_mean(meant, "Add an entry for its devices, or correct the alias.")
        text = f"no device_spec entry offers the PCI alias {shown(name)}, so no server of this flavor can boot. {fix}"
        return Finding(Code.UNMATCHED_ALIAS, KEY, text, None if nearest else meant)
