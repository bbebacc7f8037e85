"""Nova's PCI aliases, and which entries of device_spec offer their devices."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...findings import Finding
from ...releases import ALWAYS, Release, Span, Target
from ...spelling import closest, did_you_mean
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
# These hold every alias to pci_in_placement when they start. An older Nova stumbles only over one that is asked for.
CHECKED_AT_START = Span(Release.EPOXY)


class Alias(NamedTuple):
    name: str
    devices: Selection
    resource_class: str | None  # as stated
    traits: frozenset[str]
    live_migratable: bool | None
    is_sound: bool  # Nova takes it
    device_type: str | None = None  # in lower case
    numa_policy: str | None = None
    capability_type: str | None = None

    @property
    def has_ids(self) -> bool:
        return all(map(self.devices.only, IDS))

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
        if self.capability_type and self.capability_type != entry.stated.get("capability_type"):
            return "lacks capability_type, which the alias asks for and no device has by itself"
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
    """The JSON text that nova.conf has, or a mapping, whose values need not be text."""
    try:
        entry = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict):
        text = "it is neither a mapping nor a JSON object. Give name, and resource_class or vendor_id and product_id."
        if isinstance(entry, list):
            text = "it is a list, and Nova takes only one JSON object as an alias. Give each alias its own line."
        return None, [Finding(Code.INVALID_FIELD, None, text)]
    fields = Fields(entry, _FIELDS)
    _hold_to_the_letter(entry, fields, is_json=isinstance(given, str))
    name, stated_class = fields.text("name") or "", fields.text("resource_class")
    vendor_id, product_id = (_id(fields, field) for field in IDS)
    chosen = {field: _choice(fields, field) for field in _CHOICES}
    traits = _traits(fields)
    live_migratable = fields.boolean("live_migratable")
    if _is_taken(fields) and not 0 < len(name) <= 256:
        fields.refuse("name", "an alias needs a name of 1 to 256 characters. Give it one.")
    is_vague = _is_taken(fields) and stated_class is None and not (vendor_id and product_id)
    fields.findings += target.judge(lambda release: _refusals(fields, release, is_vague=is_vague))
    is_sound = _is_taken(fields)
    fields.findings += target.judge(lambda release: lacked_traits(traits, release))
    fields.findings += class_findings(stated_class) if stated_class else ()
    fields.findings += [finding for trait in traits for finding in trait_findings(trait)]
    resource_class = class_name(stated_class) if stated_class else None
    devices, wanted_traits = with_ids(vendor_id, product_id), frozenset(map(trait_name, traits))
    alias = Alias(name.strip(), devices, resource_class, wanted_traits, live_migratable, is_sound, **chosen)
    return alias if name else None, fields.findings


def parse_aliases(
    given: Sequence[Any], target: Target, in_placement: bool | None
) -> list[tuple[Alias | None, list[Finding]]]:
    """Each alone, then all as one list. `in_placement` is [filter_scheduler]pci_in_placement, if that is known."""
    parsed = [parse_alias(one, target) for one in given]
    by_name: dict[str, list[Alias]] = defaultdict(list)
    for index, (alias, findings) in enumerate(parsed):
        if alias and alias.is_sound:
            namesakes = by_name[alias.name]
            namesakes.append(alias)
            pair = [namesakes[0], alias] if namesakes[1:] else [alias]
            if faults := list(_clashes(pair)) or _misfits_at_start(pair, target, in_placement):
                parsed[index] = alias._replace(is_sound=False), [*faults, *findings]
    return parsed


def misfits(namesakes: Sequence[Alias], release: Release, in_placement: bool | None) -> Iterator[Finding]:
    """What keeps Nova from using the last of the aliases of one name, with or without Placement."""
    if in_placement and namesakes[1:]:
        text = "it is defined more than once, which pci_in_placement forbids. Give the devices one resource_class."
        yield Finding(Code.DUPLICATE_NAME, "name", text)
    if in_placement is False and release in CHECKED_AT_START and not namesakes[-1].has_ids:
        text = (
            "it lacks vendor_id or product_id, and pci_in_placement is off. "
            "Give both, or set [filter_scheduler]pci_in_placement for each service that has the alias."
        )
        yield Finding(Code.INVALID_FIELD, "resource_class", text)


def _misfits_at_start(namesakes: Sequence[Alias], target: Target, in_placement: bool | None) -> list[Finding]:
    return target.judge(
        lambda release: misfits(namesakes, release, in_placement) if release in CHECKED_AT_START else ()
    )


def _clashes(namesakes: Sequence[Alias]) -> Iterator[Finding]:
    start, effect = "it is defined more than once, so each definition needs", "or Nova refuses all aliases"
    if len({one.numa_policy or "legacy" for one in namesakes}) > 1:
        text = f"{start} the same numa_policy, {effect}. Make them equal, or rename one."
        yield Finding(Code.DUPLICATE_NAME, "numa_policy", text)
    if namesakes[1:] and (len({one.device_type for one in namesakes}) > 1 or not namesakes[0].device_type):
        text = f"{start} the same device_type, {effect}. State the same one in each, or rename one."
        yield Finding(Code.DUPLICATE_NAME, "device_type", text)


def _is_taken(fields: Fields) -> bool:
    return all(finding.code is Code.ALTERED_VALUE for finding in fields.findings)


def _hold_to_the_letter(entry: dict[str, Any], fields: Fields, *, is_json: bool) -> None:
    """Nova forgives no other spelling. A field that is refused here is not read any further."""
    for word, value in entry.items():
        field = _FIELDS.field(word)
        if word != field:
            meant = field or _FIELDS.unknown(word).suggestion
            fields.refuse(word, f"Nova refuses {shown(word)} in an alias. {did_you_mean(meant, 'Remove it.')}", meant)
        elif is_json and not isinstance(value, str):
            fix = "Remove it." if value is None else "Write it as one string, in double quotes."
            fields.refuse(word, f"{word} is not text, and in JSON every value of an alias must be a string. {fix}")
            if word != "name":
                fields.stated.pop(word, None)


def _choice(fields: Fields, field: str) -> str | None:
    """In lower case, as Nova compares it with a device's."""
    text, choices = fields.text(field), _CHOICES[field]
    if text is None or text in choices:
        return text and text.lower()
    meant = closest(text, choices) or closest(f"type-{text.strip()}", choices, 0)
    fix = f"It takes exactly {', '.join(choices)}. {did_you_mean(meant, '')}"
    fields.refuse(field, f"Nova refuses {field} {shown(text)}. {fix}".strip(), meant)
    return None


def _traits(fields: Fields) -> list[str]:
    stated = fields.stated.get("traits")
    texts = [stated] if isinstance(stated, str) else fields.names("traits") or ()
    return [trait for text in texts if text for trait in text.split(",")]


def _refusals(fields: Fields, release: Release, *, is_vague: bool) -> Iterator[Finding]:
    for field in fields.stated:
        if release not in (span := _NEW_FIELDS.get(field, ALWAYS)):
            text = (
                f"{field} {span.lacked_by(release)}, and an older Nova refuses the alias. Upgrade first, or remove it."
            )
            yield Finding(Code.NOT_IN_RELEASE, field, text)
    if is_vague and release in CHECKED_AT_START:
        since = CHECKED_AT_START.since.number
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
        by_class = any(not one.has_ids for one in with_class)
        return by_class or any(one.burns for one in self.entries or ())

    @property
    def resource_classes(self) -> set[str | None]:
        return {entry.class_of(entry.selection or EVERYTHING) for entry in self.entries or () if entry.is_reported}
