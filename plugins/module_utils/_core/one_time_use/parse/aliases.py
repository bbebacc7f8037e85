"""Nova's PCI aliases, and which entries of device_spec offer their devices."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...findings import Finding
from ...releases import ALWAYS, Release, Span, Target
from ...spelling import did_you_mean
from ...values import as_text, shown
from ..pci_config.model.selection import EVERYTHING, Selection
from ..pci_config.parse.entry import Entry
from ..pci_config.parse.names import class_findings, class_name, lacked_traits, trait_findings, trait_name
from ..pci_config.parse.patterns import IDS

_CHOICES = {
    "device_type": ("type-PCI", "type-PF", "type-VF"),
    "numa_policy": ("required", "legacy", "preferred", "socket"),
    "capability_type": ("pci",),
}
_FIELDS = Vocabulary(dict.fromkeys(("name", *IDS, "resource_class", "traits", "live_migratable", *_CHOICES), ()))
_DERIVED_CLASS = re.compile(r"CUSTOM_PCI_([0-9A-F]{4})_([0-9A-F]{4})")
_NEW_FIELDS = {"live_migratable": Span(Release.EPOXY)}
_NEEDS_IDS_OR_CLASS = Span(Release.EPOXY)  # an older Nova takes an alias with neither, and matches what it does state


class Alias(NamedTuple):
    name: str
    devices: Selection
    resource_class: str | None  # as stated
    traits: frozenset[str]
    live_migratable: bool | None
    is_sound: bool
    device_type: str | None = None  # in lower case
    numa_policy: str | None = None
    capability_type: str | None = None

    @property
    def placement_class(self) -> str:
        return self.resource_class or class_of_ids(self.devices)

    def obstacle(self, entry: Entry, in_placement: bool) -> str | None:
        """Why the entry offers the alias nothing. Empty if it is for other devices, and None if it may offer some."""
        selection = entry.selection or EVERYTHING
        if not selection.overlaps(self.devices):
            return ""
        if in_placement:
            wanted = self.placement_class
            if not may_have_class(entry, wanted):
                has = entry.class_of(selection) or "of its IDs"
                is_meant = self.devices != EVERYTHING and selection.only("vendor_id")
                return f"has the resource class {has}, and the alias asks for {wanted}" if is_meant else ""
            if not entry.is_reported:
                return "has physical_network, which keeps its devices out of Placement"
            lacking = self.traits - entry.provider_traits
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


def parse_alias(given: Any, target: Target) -> tuple[Alias | None, list[Finding]]:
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
    chosen = {field: fields.choice(field, tuple(map(str.lower, choices))) for field, choices in _CHOICES.items()}
    traits = [trait for text in fields.names("traits") or () for trait in text.split(",")]
    live_migratable = fields.boolean("live_migratable")
    if isinstance(given, str) and not fields.findings:
        _hold_to_the_letter(entry, fields)
    if not fields.findings and not 0 < len(name) <= 256:
        fields.refuse("name", "an alias needs a name of 1 to 256 characters. Give it one.")
    is_vague = not (fields.findings or stated_class or (vendor_id and product_id))
    fields.findings += target.judge(lambda release: _refusals(fields, release, is_vague=is_vague))
    is_sound = not fields.findings
    fields.findings += target.judge(lambda release: lacked_traits(traits, release))
    fields.findings += class_findings(stated_class) if stated_class else ()
    fields.findings += [finding for trait in traits for finding in trait_findings(trait)]
    resource_class = class_name(stated_class) if stated_class else None
    devices, wanted_traits = with_ids(vendor_id, product_id), frozenset(map(trait_name, traits))
    alias = Alias(name, devices, resource_class, wanted_traits, live_migratable, is_sound, **chosen)
    return alias if name else None, fields.findings


def _hold_to_the_letter(entry: dict[str, Any], fields: Fields) -> None:
    """JSON text reaches Nova as it is, and Nova forgives no other spelling."""
    for word, value in entry.items():
        field = _FIELDS.field(word) or word
        exact = next((one for one in _CHOICES.get(field, ()) if one.lower() == str(value).strip().lower()), value)
        if word != field:
            fields.refuse(word, f"Nova refuses {shown(word)} in an alias. Did you mean {field}?", field)
        elif not isinstance(value, str):
            fields.refuse(field, f"{field} is not text, and Nova takes nothing else there. Write it in quotes.")
        elif value != exact:
            fields.refuse(field, f"Nova refuses {field} {shown(value)}. Did you mean {exact}?", exact)


def _refusals(fields: Fields, release: Release, *, is_vague: bool) -> Iterator[Finding]:
    for field in fields.stated:
        if release not in (span := _NEW_FIELDS.get(field, ALWAYS)):
            text = (
                f"{field} {span.lacked_by(release)}, and an older Nova refuses the alias. Upgrade first, or remove it."
            )
            yield Finding(Code.NOT_IN_RELEASE, field, text)
    if is_vague and release in _NEEDS_IDS_OR_CLASS:
        since = _NEEDS_IDS_OR_CLASS.since.number
        text = f"From OpenStack {since}, Nova refuses it as it is. Give resource_class, or vendor_id and product_id."
        yield Finding(Code.NOT_IN_RELEASE, "resource_class", text)


def _id(fields: Fields, field: str) -> str | None:
    text = fields.text(field)
    if text is None or re.fullmatch("[0-9a-fA-F]{4}", text):
        return text
    fields.refuse(field, f"{field} is {shown(text)}. Give four hexadecimal digits, as lspci -nn shows them.")
    return None


class Offered(NamedTuple):
    """The aliases and entries of a site. None: the site does not say."""

    aliases: Sequence[Alias] | None = None
    entries: Sequence[Entry] | None = None

    @property
    def in_placement(self) -> bool:
        """One-time-use needs it, and so does an alias that goes by its class. Otherwise the site does not tell."""
        with_class = (one for one in self.aliases or () if one.is_sound and one.resource_class)
        by_class = any(not all(map(one.devices.only, IDS)) for one in with_class)
        return by_class or any(one.burns for one in self.entries or ())

    @property
    def resource_classes(self) -> set[str | None]:
        return {entry.class_of(entry.selection or EVERYTHING) for entry in self.entries or () if entry.is_reported}
