"""Work out what each definition of a domain has to store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ....codes import Code
from ....findings import Finding
from ...model import Device
from ..model import Entry
from ..parse.definition import Definition
from ..stored import document_of
from .matching import answering, conflicts, joined, pinned, stored_match, unmatched

LIVE, PERSISTENT = "live", "persistent"


class Side(NamedTuple):
    """A running domain that is also persistent has two, and a device may be in only one of them."""

    name: str
    definition: Definition
    stored: Sequence[Entry]


class Retagged(NamedTuple):
    side: Side
    entries: list[Entry]
    devices: list[Device]


def retagged(sides: Sequence[Side], stated: Sequence[Entry], *, prune: bool) -> tuple[list[Retagged], list[Finding]]:
    wanted: list[list[Entry]] = [[] for _ in sides]
    findings = []
    for entry in stated:
        pins = [pinned(side.definition, entry) for side in sides]
        # A side that lacks the device gets the tag all the same, for when the device arrives there.
        known = next(filter(None, pins), entry if _untags_what_is_gone(sides, entry) else None)
        if known is None:
            findings.append(unmatched(sides[0].definition, entry))
            continue
        for entries, pin in zip(wanted, pins):
            entries.append(pin or known)
    results, verdicts = [], []
    for side, entries in zip(sides, wanted):
        merged, clashes = _merged(entries)
        kept = [] if prune else _kept(side, merged, stated)
        after = sorted((one for one in (*kept, *merged) if one.tags or one.facts), key=_key)
        devices, found = document_of(side.definition, after)
        results.append(Retagged(side, after, devices))
        verdicts.append(clashes + [_with_way_out(one, kept) for one in found])
    for side, found in zip(sides, verdicts):
        everywhere = set(found).intersection(*verdicts)
        findings += [
            one if one in everywhere else one._replace(text=f"in the {side.name} XML, {one.text}") for one in found
        ]
    return results, findings


def _untags_what_is_gone(sides: Sequence[Side], entry: Entry) -> bool:
    return not (entry.tags or entry.facts or any(answering(side.definition, entry.names) for side in sides))


def _key(entry: Entry) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(entry.names.items()))


def _merged(entries: Sequence[Entry]) -> tuple[list[Entry], list[Finding]]:
    merged: dict[object, Entry] = {}
    findings = []
    for entry in entries:
        earlier = merged.get(_key(entry), entry)
        findings += conflicts(earlier, entry)
        merged[_key(entry)] = joined(earlier, entry)
    return list(merged.values()), findings


def _kept(side: Side, wanted: Sequence[Entry], stated: Sequence[Entry]) -> list[Entry]:
    """What is stored for devices that are not named. One that is gone hands a tag over to its successor."""
    named = {one for entry in wanted for one in stored_match(side.definition, entry)}
    keys = set(map(_key, (*wanted, *stated)))
    taken = {("mac" in entry.names, tag) for entry in wanted for tag in entry.tags}
    kept = []
    for entry in side.stored:
        found = stored_match(side.definition, entry)
        if _key(entry) in keys or named.intersection(found):
            continue
        tags = tuple(tag for tag in entry.tags if found or ("mac" in entry.names, tag) not in taken)
        if tags or not entry.tags:
            kept.append(replace(entry, tags=tags))
    return kept


def _with_way_out(finding: Finding, kept: Sequence[Entry]) -> Finding:
    if finding.code is Code.REPEATED_TAG and any(finding.key in entry.tags for entry in kept):
        return finding._replace(text=f"{finding.text} To move a tag, name its old device with tags: [], or use prune.")
    return finding
