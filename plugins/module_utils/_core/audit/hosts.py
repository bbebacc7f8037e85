"""Join what each compute host said about its datapath."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import Finding, as_dicts, finding_from, silence

_LONGEST_CAUSE = 300
_WHOLE = "datapath"  # the subject of what concerns no one port, on every host
_HEALTH = ("configured", "healthy", "reconciler", "haproxy", "lease", "ports", "drift", "findings")


def join_hosts(results: Any, ignored: frozenset[Code]) -> dict[str, Any]:
    if not isinstance(results, dict) or not all(isinstance(result, dict) for result in results.values()):
        raise InputError("The input is no mapping of results. Give each host's result of metadata_datapath_info.")
    hosts, findings, unread = {}, [], []
    for host, result in sorted(results.items()):
        if "configured" in result:
            hosts[host] = {field: result[field] for field in _HEALTH if field in result}
            findings += [_on_host(finding_from(finding), host) for finding in result.get("findings", ())]
        else:
            unread.append(Finding(Code.NOT_AUDITED, None, f"not audited. {cause_of(result)}", subject=host))
            hosts[host] = {"msg": cause_of(result)}
    return {"hosts": hosts, "findings": as_dicts(silence([*findings, *unread], ignored))}


def _on_host(finding: Finding, host: str) -> Finding:
    return finding.about(host if finding.subject == _WHOLE else f"{host}, {finding.subject}")


def cause_of(result: Mapping[str, Any]) -> str:
    said = " ".join(str(result[part]) for part in ("msg", "module_stderr") if result.get(part))
    cause = " ".join(said.split())[:_LONGEST_CAUSE].rstrip(".") or "The task gave no result"
    return (
        f"It is unreachable: {cause}. Check the host and the inventory." if result.get("unreachable") else f"{cause}."
    )
