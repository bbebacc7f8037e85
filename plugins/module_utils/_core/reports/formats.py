"""Findings for programs: JSON and JUnit."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .account import Account
from .model import Reported, summary_of, tally, visible

JSON_VERSION = 1
_SUITE = "rackwright.openstack"


def as_json(findings: Sequence[Reported], about: Mapping[str, str], account: Account) -> str:
    content = {"summary": summary_of(findings), "findings": [found.as_dict() for found in findings]}
    return json.dumps({"version": JSON_VERSION, **about, **content, **account.as_dict()}, indent=2) + "\n"


def as_junit(findings: Sequence[Reported], about: Mapping[str, str], account: Account) -> str:
    """A case for each finding, and one that always passes: CI systems take a file without cases for a broken job."""
    if account.is_of_site and not any(found.is_error for found in findings):  # otherwise those are what has failed
        findings = [*account.errors(), *findings]
    counts = {"tests": len(findings) + 1, "failures": summary_of(findings)["errors"], "errors": 0, "skipped": 0}
    totals = {"name": _SUITE, **{name: str(count) for name, count in counts.items()}, "time": "0"}
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals)
    if about:
        properties = SubElement(suite, "properties")
        properties.extend([Element("property", name=name, value=visible(value)) for name, value in about.items()])
    ran = SubElement(suite, "testcase", classname=_SUITE, name="the checks ran", time="0")
    SubElement(ran, "system-out").text = tally(findings)
    seen: Counter[tuple[str, str]] = Counter()
    for found in findings:
        # Without the line, so that a case keeps its history when the file grows. GitLab drops a repeated name.
        name = visible(f"{found.subject}: {found.key}" if found.key else found.subject)
        seen[found.code, name] += 1
        suite.append(_case(found, name if seen[found.code, name] == 1 else f"{name} ({seen[found.code, name]})"))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(found: Reported, name: str) -> Element:
    code, message = visible(found.code), visible(f"{found.subject}: {found.text}")
    case = Element("testcase", classname=f"{_SUITE}.{code}", name=name, time="0")
    if found.file:
        case.set("file", visible(found.file))
        if found.line:
            case.set("line", str(found.line))
    if found.is_error:
        detail = SubElement(case, "failure", type=code, message=message)
    else:
        detail = SubElement(case, "system-out")
    place = f"{visible(found.place)}: " if found.place else ""
    detail.text = f"{place}{found.severity}: {message} [{code}]"
    return case
