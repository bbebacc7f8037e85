"""Find the assignments of host traits in documents of any accepted shape."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...fields import Fields, Vocabulary
from ...files.documents import Document
from ...findings import Finding
from ...headings import Listing
from ...locations import Layout, Origin, roots_of
from ...spelling import did_you_mean
from ...standard_names import CUSTOM, intended_name, normalised, standard_traits
from ...values import shown
from ..model.stated import Assignment, Assignments
from .hosts import host_names

STATES = ("present", "absent", "exact")
_FIELDS = Vocabulary({"hosts": ("host",), "aggregate": (), "traits": (), "state": ()})
_LISTING = Listing("assignments", "host_traits", _FIELDS, "aggregates_host_traits")
_CUSTOM_TRAIT = re.compile(r"CUSTOM_[A-Z0-9_]{1,248}")


def parse_assignments(documents: Sequence[Document]) -> Assignments:
    """Entries are numbered through all documents of a file, so that a subject means one of them."""
    assignments, findings, origins = list[Assignment](), list[Finding](), list[Origin]()
    numbers: Counter[str] = Counter()
    for root in roots_of(documents):
        origins.append(root)
        for entry in _LISTING.entries(root, findings):
            numbers[root.source] += 1
            subject = f"{root.source}, entry {numbers[root.source]}"
            if not isinstance(entry.data, dict):
                raise InputError(f"{subject} is not a mapping. Give one with traits, and hosts or aggregate.")
            assignment, problems = _assignment(entry.data, subject)
            assignments.append(assignment)
            findings += [problem.about(subject) for problem in problems]
            origins.append(entry.named(subject, Layout(_FIELDS)))
    return Assignments(assignments, findings, origins)


def is_custom(trait: str) -> bool:
    return bool(_CUSTOM_TRAIT.fullmatch(trait))


def _assignment(entry: Mapping[str, Any], subject: str) -> tuple[Assignment, list[Finding]]:
    fields = Fields(entry, _FIELDS)
    for word, value in entry.items():  # passing over either would widen the choice
        if word in fields.others:
            meant = "hosts" if word == "nodes" else _FIELDS.unknown(word).suggestion
            fields.refuse(word, f"{word} is not a field. {did_you_mean(meant, 'Remove it.')}", meant)
        elif value in (None, ""):
            fields.refuse(word, f"{word} is empty. Fill it, or leave it out.")
    hosts, aggregate, traits = host_names(fields), fields.text("aggregate"), fields.names("traits")
    if not fields.findings and hosts is None and aggregate is None:
        fields.refuse("hosts", 'no host is chosen. Give hosts or aggregate; hosts: "*" is all.')
    if not fields.findings and traits is None:
        fields.refuse("traits", "traits is missing. Give a list of traits.")
    fields.findings += [_not_custom(trait) for trait in traits or () if not is_custom(trait)]
    state = fields.choice("state", STATES) or "present"
    return Assignment(subject, hosts, aggregate, frozenset(traits or ()), state), fields.findings


def _not_custom(trait: str) -> Finding:
    if normalised(trait) in standard_traits():
        text = f"{trait} is a standard trait, and those are nova-compute's to set. Remove it, or use a {CUSTOM} one."
        return Finding(Code.INVALID_TRAIT, trait, text, path=("traits",))
    guess = intended_name(trait, ()) or CUSTOM + normalised(trait)
    meant = guess if is_custom(guess) and "," not in trait else None
    fix = did_you_mean(meant, f"Give each as {CUSTOM} and up to 248 capital letters, digits and underscores.")
    return Finding(Code.INVALID_TRAIT, trait, f"{shown(trait)} is no custom trait. {fix}", meant, path=("traits",))
