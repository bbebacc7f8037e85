"""Join what each compute host said about its datapath and its one-time-use devices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import Finding, as_dicts, codes_named, silence
from ..one_time_use.protection import Expected, parse_expected

_LONGEST_CAUSE = 300
_HEALTH = ("configured", "healthy", "reconciler", "haproxy", "lease", "ports", "drift", "findings")


def join_hosts(results: Any, ignore: list[str]) -> dict[str, Any]:
    if not isinstance(results, dict) or not all(isinstance(result, dict) for result in results.values()):
        raise InputError("The input is no mapping of results. Give each host's result of metadata_datapath_info.")
    hosts, findings, unread = {}, [], []
    for host, result in sorted(results.items()):
        if "configured" in result:
            hosts[host] = {field: result[field] for field in _HEALTH if field in result}
            findings += [_on_host(finding, host) for finding in result.get("findings", ())]
        else:
            unread.append(Finding(Code.NOT_AUDITED, None, f"not audited. {_cause(result)}", subject=host))
            hosts[host] = {"msg": _cause(result)}
    ignored = codes_named(ignore)
    labels = {code.label for code in ignored}
    kept = [finding for finding in findings if finding["code"] not in labels]
    return {"hosts": hosts, "findings": [*kept, *as_dicts(silence(unread, ignored))]}


def expected_on(results: Mapping[str, Any]) -> tuple[list[Expected], list[Finding]]:
    """From each host's result of one_time_host."""
    expected, findings = [], []
    for host, result in sorted(results.items()):
        if not isinstance(result, dict):
            raise InputError(f"device_hosts: {host} has no mapping. Give each host's result of one_time_host.")
        if "expected" in result:
            expected.append(parse_expected(result["expected"]))
            texts = (one["message"].removeprefix(f"{one['subject']}: ") for one in result.get("findings", ()))
            findings += [Finding(Code.NOT_AUDITED, None, text, subject=host) for text in texts]
        elif not result.get("skipped"):
            text = f"its one-time-use devices are not audited. {_cause(result)}"
            findings.append(Finding(Code.NOT_AUDITED, None, text, subject=host))
    return expected, findings


def _on_host(finding: Mapping[str, Any], host: str) -> dict[str, Any]:
    """Every host calls its datapath "datapath"."""
    subject = host if finding["subject"] == "datapath" else f"{host}, {finding['subject']}"
    return {**finding, "subject": subject, "message": subject + finding["message"].removeprefix(finding["subject"])}


def _cause(result: Mapping[str, Any]) -> str:
    said = " ".join(str(result[part]) for part in ("msg", "module_stderr") if result.get(part))
    cause = " ".join(said.split())[:_LONGEST_CAUSE].rstrip(".") or "The task gave no result"
    return (
        f"It is unreachable: {cause}. Check the host and the inventory." if result.get("unreachable") else f"{cause}."
    )
