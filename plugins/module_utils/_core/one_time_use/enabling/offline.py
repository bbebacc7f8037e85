"""From what an operator gives as device_spec to entries, and the filter's result."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...findings import Finding, as_dicts, codes_named, silence
from ...values import as_text, shown
from .check import guesses, list_findings, scheduler_findings
from .edit import spec_line
from .entries import from_list, tagged
from .entry import TAG, Entry
from .ini import Ini
from .settings import REPORT, SECTION, SPEC, entries_in, file_findings, reports

# Both a list and a nova.conf may start with a bracket.
_JSON = re.compile(r"\s*(\{|\[\s*[\[\]{\"])")


def given_entries(options: Mapping[str, Any]) -> tuple[list[Entry], list[Ini]]:
    """The entries, and the nova.conf if they came in one."""
    given, files = options[SPEC], []
    if isinstance(given, list):
        entries = from_list(given)
    elif isinstance(given, dict) or (isinstance(given, str) and _JSON.match(given)):
        entries = from_list([given])
    elif isinstance(given, str) and re.search(r"[\[=\n\r]", given.strip()):
        files = [Ini("nova.conf", given)]
        entries = entries_in(files)
    else:
        raise InputError(f"{SPEC} is {shown(given)}. Give a list of entries, one entry, or the text of a nova.conf.")
    return [tagged(entry) for entry in entries] if options[TAG] else entries, files


def render(options: Mapping[str, Any]) -> dict[str, Any]:
    ignored = codes_named(options["ignore"])
    entries, files = given_entries(options)
    burning = any(entry.one_time_use for entry in entries)
    reporting = options[REPORT]
    if reporting is None:
        # A nova.conf is judged as it stands, unless it is being tagged.
        reporting = (reports(files) or (burning and (options[TAG] or not files))) or None
    findings = [*file_findings(files), *list_findings(entries, bool(reporting)), *guesses(entries, bool(reporting))]
    if burning:
        findings += scheduler_findings(files)
    if not entries:
        text = "There is no entry, so Nova would offer no PCI device, and forget every burn. Check the input."
        findings.append(Finding(Code.SUSPECT_DEVICE_SPEC, None, text, subject=SPEC))
    lines = [f"[{SECTION}]", *([] if reporting is None else [f"{REPORT} = {as_text(reporting)}"])]
    return {
        SPEC: [entry.line() for entry in entries],
        "config": "".join(f"{line}\n" for line in [*lines, *map(spec_line, entries)]),
        "findings": as_dicts(silence(findings, ignored)),
    }
