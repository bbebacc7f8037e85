"""The operator's list of domains, and the domains of libvirt that it names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...codes import Code
from ...errors import InputError
from ...fields import Fields, Vocabulary
from ...findings import Finding
from ...services.libvirt import Domain
from ...spelling import closest, did_you_mean
from ...values import as_uuid, shown
from .entries import Entry, read_entries

_VOCABULARY = Vocabulary({"name": ("domain", "uuid"), "tags": (), "state": ()})


class Wanted(NamedTuple):
    name: str
    entries: Sequence[Entry]
    absent: bool


def read_wanted(data: Any, *, prune: bool) -> tuple[list[Wanted], list[Finding]]:
    if not isinstance(data, list) or not all(isinstance(stated, dict) for stated in data):
        raise InputError("domains is not a list of mappings. Give each domain as {name: NAME, tags: [...]}.")
    wanted, findings = [], []
    for position, stated in enumerate(data):
        fields = Fields(stated, _VOCABULARY)
        fields.findings += map(_VOCABULARY.unknown, fields.others)
        name, absent = fields.text("name"), fields.choice("state", ("present", "absent")) == "absent"
        tags = fields.stated.get("tags", [])
        entries, found = ([], []) if absent else read_entries(tags)
        if fields.stated.get("name", "") == "":
            fields.refuse("name", "it has no name. Give the domain's name or UUID.")
        if prune and not absent and tags == []:
            fields.refuse("tags", "prune is on and no tag is listed. To remove all on purpose, give state: absent.")
        findings += [one.about(name or f"domains[{position}]") for one in (*fields.findings, *found)]
        if name:
            wanted.append(Wanted(name, entries, absent))
    return wanted, findings


class Directory:
    def __init__(self, domains: Sequence[Domain]) -> None:
        self._by_name = {domain.name: domain for domain in domains}
        self._by_uuid = {domain.uuid: domain for domain in domains}

    def find(self, name: str) -> Domain | None:
        return self._by_name.get(name) or self._by_uuid.get(as_uuid(name) or "")

    def doubts(self, uri: str) -> list[Finding]:
        """For where a domain that is not listed would pass for one that does not exist."""
        text = "libvirt lists no domain at all. If the host has some, check uri and become."
        return [] if self._by_uuid else [Finding(Code.INCOMPLETE_LISTING, "uri", text, subject=uri)]

    def unknown(self, name: str) -> Finding:
        near = closest(name, self._by_name.keys() - {name})
        hint = did_you_mean(near, "See virsh list --all, and check uri.")
        return Finding(Code.UNKNOWN_DOMAIN, "name", f"no domain has the name or UUID {shown(name)}. {hint}", near, name)
