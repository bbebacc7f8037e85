"""One HTML page that needs no script and no other file. It holds no date, so the same input gives the same bytes."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...errors import InputError
from ...spelling import closest, did_you_mean
from ...values import shown
from ..account import Account
from ..entries import Entry
from ..model import Reported, summary_of
from .changes import run_sections
from .datapath import datapath_section
from .devices import devices_section
from .drift import drift_section
from .findings import errors_section, warnings_section
from .fit import fit_section
from .markup import BAD, GOOD, WARN, Html, Section, amount, badge, joined, note, tag
from .plans import plans_section
from .style import STYLE

_KEYS = ("title", "drift", "fit", "plans", "devices", "datapath")
_IN_DOUBT = {"running": "Not finished", "partial": "Only in part", "unknown": "Failures not recorded"}
_STYLE_HASH = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
_HEAD = Html(f"""
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>{STYLE}</style>
""")


def as_html(findings: Sequence[Reported], given: Any, headline: str, account: Account) -> str:
    given = {} if _is_empty(given) else given
    title = Entry(given, "sections", f"It may have {', '.join(_KEYS)}.").optional_text("title") or "OpenStack report"
    sections = {**run_sections(account), **_sections(findings, given)}
    sections = dict(sorted(sections.items(), key=lambda pair: pair[0] != "errors"))  # they say why nothing was done
    top = tag("header.top", tag("h1", title), note(headline), _verdict(findings, account))
    tiles = tag("nav", *(_tile(*pair) for pair in sections.items()), aria_label="Summary") if sections else ""
    parts = [tag("section", tag("h2", one.heading), one.body, id=anchor) for anchor, one in sections.items()]
    main = tag("main", *(parts or [tag("p", "The checks ran, and found nothing to report.")]))
    body = tag("body", top, tiles, main, tag("footer.note", "Made by the Ansible collection rackwright.openstack."))
    return f"<!DOCTYPE html>\n{tag('html', tag('head', _HEAD, tag('title', title)), body, lang='en')}\n"


def _sections(findings: Sequence[Reported], given: Mapping[str, Any]) -> dict[str, Section]:
    for key in map(str, given):
        if key not in _KEYS:
            hint = did_you_mean(closest(key, _KEYS), f"The keys are {', '.join(_KEYS)}.")
            raise InputError(f"sections: {shown(key)} is not a part of the page. {hint}")
    errors, warnings = [one for one in findings if one.is_error], [one for one in findings if not one.is_error]
    data = {**given, "errors": errors, "warnings": warnings}
    present = {anchor: value for anchor, value in data.items() if not _is_empty(value)}
    builders: dict[str, Callable[[Any], Section]] = {
        "errors": errors_section,
        "warnings": lambda warnings: warnings_section(warnings, present),
        "drift": lambda drift: drift_section(drift, findings),
        "fit": fit_section,
        "plans": plans_section,
        "devices": devices_section,
        "datapath": datapath_section,
    }
    return {anchor: build(present[anchor]) for anchor, build in builders.items() if anchor in present}


def _is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def _verdict(findings: Sequence[Reported], account: Account) -> Html:
    summary = summary_of(findings)
    outcome = account.outcome if account.is_of_site else None
    if summary["errors"] or outcome == "failed":
        tone, word = BAD, "Failed"
    elif outcome in _IN_DOUBT:
        tone, word = WARN, _IN_DOUBT[outcome]
    elif outcome and account.losses:
        tone, word = WARN, "Passed with losses"
    else:
        tone, word = (WARN, "Passed with warnings") if findings else (GOOD, "Passed")
    counts = f" {amount(summary['errors'], 'error')}, {amount(summary['warnings'], 'warning')}"
    return tag("p.verdict", badge(tone, word), counts)


def _tile(anchor: str, section: Section) -> Html:
    parts = joined([tag("div.label", section.heading), tag("div.figure", section.figure), note(section.caption)])
    return tag(f"a.{section.tone}", parts, href=f"#{anchor}")
