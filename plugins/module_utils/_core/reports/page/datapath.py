"""The health of the metadata datapath, by host."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...errors import InputError
from ...values import shown
from ..entries import Entry
from ..model import Reported, finding_of
from .markup import BAD, GOOD, PLAIN, URGENCY, WARN, Section, amount, badge, joined, note, table, tag

_ADVICE = "Give a mapping from each host's name to what metadata_datapath_info returned there."
_FINDINGS_IN_VIEW = 3


class _Health(NamedTuple):
    tone: str
    word: str
    service: str
    remarks: str = ""


def datapath_section(given: Any) -> Section:
    if not isinstance(given, Mapping):
        raise InputError(f"datapath is {shown(given)}, not a mapping. {_ADVICE}")
    hosts = [(str(host), _health(Entry(result, f"datapath, {shown(host)}", _ADVICE))) for host, result in given.items()]
    hosts.sort(key=lambda pair: (URGENCY.index(pair[1].tone), pair[0]))
    rows = [(badge(one.tone, one.word), tag("b", host), joined([one.service, one.remarks])) for host, one in hosts]
    figure = f"{sum(one.tone == GOOD for _, one in hosts):,} of {len(hosts):,}"
    body = table("datapath", ("Health", "Host", "Metadata service"), rows)
    return Section("Datapath", hosts[0][1].tone, figure, "hosts are healthy", body)


def _health(result: Entry) -> _Health:
    if not result.has("configured") and (result.has("msg") or result.optional_flag("skipped")):
        return _Health(WARN, "not read", " ".join((result.optional_text("msg") or "The task was skipped.").split()))
    if not result.flag("configured"):
        return _Health(PLAIN, "not set up", "The host has no stored settings.")
    lease = result.number("lease")
    facts = (
        amount(len(result.entries("ports")), "port"),
        f"haproxy {'runs' if result.flag('haproxy') else 'is stopped'}",
        f"reconciler {'runs' if result.flag('reconciler') else 'is stopped'}",
        f"lease of {lease:,} s" if lease else "no lease",
    )
    findings = sorted(map(finding_of, result.entries("findings")), key=lambda found: not found.is_error)
    remarks = [_remark(found) for found in findings[:_FINDINGS_IN_VIEW]]
    if findings[_FINDINGS_IN_VIEW:]:
        remarks.append(note(f"and {amount(len(findings) - _FINDINGS_IN_VIEW, 'more finding')}"))
    tone, word = (GOOD, "healthy") if result.flag("healthy") else (BAD, "unhealthy")
    return _Health(tone, word, ", ".join(facts), joined(remarks))


def _remark(found: Reported) -> str:
    about = "" if found.subject == "datapath" else f"{found.subject}: "
    return note(f"{found.severity}: {about}{found.text}")
