"""What Nova's files say about PCI devices."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ....codes import Code
from ....errors import InputError
from ....fields import Vocabulary
from ....files.ini import Assignment, Ini, boolean, literal
from ....findings import Finding
from ....spelling import squashed
from ....values import shown
from .entries import from_json, from_list, tagged
from .entry import TAG, Entry, Unreadable

SECTION = "pci"
SPEC = "device_spec"
REPORT = "report_in_placement"
# Nova reads all three names, and joins their values in this order wherever they stand in the file.
_SPEC_NAMES = (("DEFAULT", "pci_passthrough_whitelist"), (SECTION, "passthrough_whitelist"), (SECTION, SPEC))
_OPTIONS = Vocabulary({SPEC: ["dev_spec", *(key for _, key in _SPEC_NAMES)], REPORT: [], TAG: []})
# Both a list and a nova.conf may start with a bracket.
_JSON = re.compile(r"\s*(\{|\[\s*[\[\]{\"])")


def given_entries(given: Any, *, tag_all: bool = False) -> tuple[list[Entry], list[Ini]]:
    """The entries, and the nova.conf if they came in one."""
    files = []
    if isinstance(given, list):
        entries = from_list(given)
    elif isinstance(given, dict) or (isinstance(given, str) and _JSON.match(given)):
        entries = from_list([given])
    elif isinstance(given, str) and re.search(r"[\[=\n\r]", given.strip()):
        files = [Ini("nova.conf", given)]
        entries = entries_in(files)
    else:
        raise InputError(f"{SPEC} is {shown(given)}. Give a list of entries, one entry, or the text of a nova.conf.")
    return [tagged(entry) for entry in entries] if tag_all else entries, files


def spec_assignments(ini: Ini) -> list[Assignment]:
    return [one for name in _SPEC_NAMES for one in ini.named(*name)]


def under_old_names(ini: Ini) -> list[Entry]:
    return [entry for one in spec_assignments(ini) if one.key != SPEC for entry in entries_at(ini, one)]


def entries_at(ini: Ini, assignment: Assignment) -> list[Entry]:
    subject, text = ini.place(assignment.start), literal(assignment.value)
    if text is None:
        problem = "The value draws on another option with $, so it cannot be checked. Write it out, or $$ for a $."
        return [Unreadable(subject, problem, assignment.value, Code.INVALID_FIELD)]
    return from_json(subject, text)


def entries_in(files: Sequence[Ini]) -> list[Entry]:
    """A later file adds to the list, and does not replace it."""
    return [entry for ini in files for one in spec_assignments(ini) for entry in entries_at(ini, one)]


def boolean_of(assignment: Assignment) -> bool | None:
    return boolean(assignment.value)


def last_word(files: Sequence[Ini], section: str, key: str) -> tuple[str, bool | None] | None:
    """Where a boolean option is set last, and to what."""
    stated = [(ini.place(one.start), boolean_of(one)) for ini in files for one in ini.named(section, key)]
    return stated[-1] if stated else None


def reports(files: Sequence[Ini]) -> bool:
    word = last_word(files, SECTION, REPORT)
    return bool(word and word[1])


def file_findings(files: Sequence[Ini]) -> Iterator[Finding]:
    word = last_word(files, SECTION, REPORT)
    if word and word[1] is None:
        text = f"Nova cannot read the value of {REPORT}. Give true or false, with no comment after it."
        yield Finding(Code.INVALID_DEVICE_SPEC, REPORT, text, subject=word[0])
    for ini in files:
        for assignment in ini.assignments:
            yield from (finding.about(ini.place(assignment.start)) for finding in _name_findings(assignment))


def _name_findings(assignment: Assignment) -> Iterator[Finding]:
    section, key = assignment.section, assignment.key
    for line in assignment.value.split("\n")[1:]:
        swallowed = _OPTIONS.field(line.partition("=")[0])
        if swallowed:
            text = (
                f"{swallowed} is indented below this line, so Nova reads it as part of this value. Remove the indent."
            )
            yield Finding(Code.SUSPECT_DEVICE_SPEC, swallowed, text)
    if (section, key) in ((SECTION, SPEC), (SECTION, REPORT)):
        return
    if (section, key) in _SPEC_NAMES:
        text = f"{key} is an old name. Nova puts its entries before those of {SPEC}. Move them to [pci]{SPEC}."
        yield Finding(Code.SUSPECT_DEVICE_SPEC, key, text, SPEC)
        return
    meant = _OPTIONS.field(key) or (_OPTIONS.unknown(key).suggestion if squashed(section) == SECTION else None)
    if meant == TAG:
        text = f"{key} is not an option, and Nova ignores it. Put {TAG} into each {SPEC} entry as a tag."
        yield Finding(Code.NEVER_BURNED, key, text)
    elif meant:
        text = f"Nova ignores {key} in [{section}]. Write {meant}, under [pci]."
        yield Finding(Code.SUSPECT_DEVICE_SPEC, key, text, meant)
