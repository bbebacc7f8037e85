"""One entry of device_spec: what it means to Nova, and what is wrong with it alone."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....codes import Code
from ....fields import Vocabulary, duplicates_in
from ....findings import Finding
from ....releases import ALWAYS, NEWEST, Release, Span
from ....values import as_boolean, as_text, shown
from ...model.devices import BURNING, TRAIT
from ..model.selection import EVERYTHING, Selection
from .names import class_findings, class_name, lacked_traits, trait_findings, trait_name
from .patterns import IDS, Patterns

TAG = "one_time_use"
FLAGS = (TAG, "managed", "live_migratable", "remote_managed")

# The tags that some release lacks, each with what follows there. All others are older than the oldest release.
_NEW_TAGS = {
    TAG: (BURNING, "never burns the device, so it passes from one tenant to the next uncleaned"),
    "managed": (Span(Release.EPOXY), "always lets libvirt bind the device to vfio-pci"),
    "live_migratable": (Span(Release.EPOXY), "migrates no running server that has the device"),
}
# The traits that Nova adds to a provider, each with the tag that brings it, if it needs one.
_ADDED_TRAITS = (
    ("COMPUTE_MANAGED_PCI_DEVICE", None, ALWAYS),
    (TRAIT, TAG, BURNING),
    ("HW_PCI_LIVE_MIGRATABLE", "live_migratable", Span(Release.HIBISCUS)),
    ("OWNER_NOVA", None, Span(Release.HIBISCUS)),
)
_OPENS_JINJA = re.compile(r"\{(?=[{%#])")

_KEYS = Vocabulary(
    {
        "vendor_id": ["vendor", "vid"],
        "product_id": ["product", "device_id", "pid"],
        "address": ["addr", "pci_address", "addresses"],
        "devname": ["device_name"],
        TAG: ["one_time", "one_time_used", "one_time_usage", "one_time_use_device", "single_use", "otu"],
        "resource_class": ["class", "resource"],
        "traits": [],
        "physical_network": ["physnet"],
        "managed": [],
        "live_migratable": ["migratable"],
        "remote_managed": [],
        "trusted": [],
    }
)


class Entry:
    """As the Nova of one release reads it. `selection` is None for an entry whose devices cannot be told."""

    def __init__(self, subject: str, stated: Mapping[str, Any], release: Release = NEWEST) -> None:
        self.subject, self._release = subject, release
        unread = {key for key, (span, _) in _NEW_TAGS.items() if key in stated and release not in span}
        self.stated = {key: value for key, value in stated.items() if key not in unread} if unread else stated
        patterns = Patterns(stated)
        self.selection = None if stated.get("devname") else patterns.selection
        self.address = patterns.address
        self.one_time_use = self.flag(TAG) is True
        self.is_reported = not stated.get("physical_network")
        self.resource_class = class_name(self._text("resource_class")) if self._text("resource_class") else None
        self._traits = self._text("traits").split(",") if self._text("traits") else []
        self.traits = frozenset(map(trait_name, self._traits))
        found = [*duplicates_in(stated), *patterns.findings, *self._key_findings(), *self._whole_findings()]
        self.findings = [finding.about(subject) for finding in found]

    @property
    def burns(self) -> bool:
        return self.one_time_use and self.is_reported and not self.flag("remote_managed")

    @property
    def may_burn(self) -> bool:
        """Also true for what a running Nova may still hold from before the entry was damaged."""
        return self.burns or (self.stated.get(TAG) is not None and self.flag(TAG) is None)

    @property
    def provider_traits(self) -> frozenset[str]:
        added = (name for name, tag, span in _ADDED_TRAITS if self._release in span and (not tag or self.flag(tag)))
        return self.traits.union(added)

    def on(self, release: Release) -> Entry:
        """For the checks, and not to be written: it drops the tags that the release lacks."""
        return self if release == self._release else Entry(self.subject, self.stated, release)

    def lacked_by(self, release: Release) -> Iterator[Finding]:
        for key, (span, effect) in _NEW_TAGS.items():
            if self.stated.get(key) is not None and release not in span:
                text = (
                    f"{key} {span.lacked_by(release)}. The Nova of {release.number} takes the tag without a word, "
                    f"and {effect}. Upgrade first, or remove the tag."
                )
                yield Finding(Code.NOT_IN_RELEASE, key, text, subject=self.subject)
        yield from (finding.about(self.subject) for finding in lacked_traits(self._traits, release))

    def flag(self, key: str) -> bool | None:
        return as_boolean(self.stated.get(key))

    def class_of(self, devices: Selection) -> str | None:
        """None if the class comes from IDs that differ among the devices."""
        vendor, product = map(devices.only, IDS)
        return self.resource_class or (f"CUSTOM_PCI_{vendor}_{product}".upper() if vendor and product else None)

    def line(self) -> str:
        """One line of ASCII. As escapes, a dollar sign is safe from oslo.config, and a brace from a template."""
        return _OPENS_JINJA.sub(r"\\u007b", json.dumps(self._spelled()).replace("$", "\\u0024"))

    def meaning(self) -> object:
        """Equal for two entries that Nova treats alike. A damaged entry is like no other."""
        if any(finding.code in (Code.INVALID_DEVICE_SPEC, Code.DUPLICATE_KEY) for finding in self.findings):
            return self
        understood = (*IDS, "resource_class", "traits", "address")
        rest = {key: value for key, value in self._spelled().items() if key not in understood}
        devices = (self.selection, self.address) if self.selection else tuple(map(self._spelled().get, IDS))
        return devices, self.resource_class, self.traits, json.dumps(rest, sort_keys=True)

    def _spelled(self) -> dict[str, Any]:
        flags = {key: as_text(self.flag(key)) for key in FLAGS}
        ids = {key: self.selection.only(key) for key in IDS} if self.selection else {}
        return {key: flags.get(key) or ids.get(key) or value for key, value in self.stated.items()}

    def _text(self, key: str) -> str:
        value = self.stated.get(key)
        return value if isinstance(value, str) else ""

    def _key_findings(self) -> Iterator[Finding]:
        for key, value in self.stated.items():
            if _KEYS.field(key) != key:
                yield _foreign(key)
            if key in FLAGS:
                yield from _flag_findings(key, value)
            elif key not in (*IDS, "address"):
                yield from _text_findings(key, value)
        if self.resource_class:
            yield from class_findings(self._text("resource_class"))
        for trait in self._traits:
            yield from trait_findings(trait)

    def _whole_findings(self) -> Iterator[Finding]:
        if self.stated.get("devname") and self.stated.get("address"):
            yield Finding(Code.INVALID_DEVICE_SPEC, "devname", "Nova refuses devname beside address. Remove devname.")
        if self.selection == EVERYTHING:
            text = "It matches every PCI device, the host's own disks too. Give address, or vendor_id and product_id."
            yield Finding(Code.SUSPECT_DEVICE_SPEC, None, text)
        if self.one_time_use and not self.is_reported:
            text = (
                "Nova keeps a device with physical_network out of Placement, so it is never burned. "
                f"Remove physical_network, or {TAG}."
            )
            yield Finding(Code.NEVER_BURNED, "physical_network", text)
        elif self.one_time_use and self.flag("remote_managed"):
            text = f"remote_managed is for virtual functions, which Nova cannot burn. Remove it, or {TAG}."
            yield Finding(Code.NEVER_BURNED, "remote_managed", text)
        if TRAIT in self.traits and not self.one_time_use:
            text = f"The trait {TRAIT} makes the device look protected, but only the tag burns it. Set {TAG} to true."
            yield Finding(Code.NEVER_BURNED, "traits", text, TAG)


class Unreadable(Entry):
    """Stands in for what is no entry. Its text is never shown: in a nova.conf it may have run into a password."""

    def __init__(self, subject: str, problem: str, text: str = "", code: Code = Code.INVALID_DEVICE_SPEC) -> None:
        super().__init__(subject, {})
        self.selection = None
        self.findings = [Finding(code, "device_spec", problem, subject=subject)]
        self._mentions_tag = TAG in text

    @property
    def may_burn(self) -> bool:
        return self._mentions_tag

    def on(self, release: Release) -> Entry:
        return self

    def line(self) -> str:
        """Nova refuses this too. Left out, the entry would cost its devices their providers."""
        return '["an entry that cannot be read"]'

    def meaning(self) -> object:
        return self


def claims(entries: Sequence[Entry], devices: Sequence[Selection]) -> Iterator[tuple[Entry | None, Selection]]:
    """The devices, split by the entry that gets them: the first that matches, or none."""
    for entry in entries:
        if entry.selection is None:
            continue
        left = []
        for piece in devices:
            if piece.overlaps(entry.selection):
                yield entry, piece.shared(entry.selection)
                left += list(piece.without(entry.selection))
            else:
                left.append(piece)
        devices = left
    yield from ((None, piece) for piece in devices)


def _foreign(key: str) -> Finding:
    meant = _KEYS.field(key) or _KEYS.unknown(key).suggestion
    if meant:
        text = f"Nova takes {shown(key)} without a word, and does not use it. Did you mean {meant}?"
        return Finding(Code.MISTYPED_TAG, key, text, meant)
    return Finding(Code.UNKNOWN_FIELD, key, f"{shown(key)} is not a tag that Nova acts on. Remove it, or correct it.")


def _flag_findings(key: str, value: object) -> Iterator[Finding]:
    if as_boolean(value) is not None:
        return
    if key == "remote_managed" or (key == TAG and value is None):
        code = Code.NEVER_BURNED if key == TAG else Code.SUSPECT_DEVICE_SPEC
        yield Finding(code, key, f"{key} is {shown(value)}, which Nova silently reads as false. Give true or false.")
    elif value is not None:
        yield Finding(Code.INVALID_DEVICE_SPEC, key, f"{key} is {shown(value)}. Give true or false.")


def _text_findings(key: str, value: object) -> Iterator[Finding]:
    if value is None:
        return
    if key == "trusted" and as_text(value) is not None:
        if not isinstance(value, str) or value.lower() not in ("true", "false"):
            text = f'trusted is {shown(value)}, which no port matches. Give the text "true" or "false".'
            yield Finding(Code.SUSPECT_DEVICE_SPEC, key, text, as_text(as_boolean(value)))
    elif not isinstance(value, str):
        fatal = as_text(value) is None or key in ("resource_class", "traits", "devname")
        kind = "" if as_text(value) is None else "the boolean " if isinstance(value, bool) else "the number "
        fix = "Give one text, with commas between the traits." if key == "traits" else "Give one value, in quotes."
        text = f"{shown(key)} is {kind}{shown(value)}, and Nova needs text. {fix}"
        yield Finding(Code.INVALID_DEVICE_SPEC if fatal else Code.SUSPECT_DEVICE_SPEC, key, text)
