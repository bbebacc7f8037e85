"""The audit's part on one-time-use devices: the pool, held against what the hosts and the site say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..cloud import Cloud
from ..codes import Code
from ..errors import CloudError, InputError
from ..files.transfer import Files
from ..findings import Finding, finding_from
from ..one_time_use.api import (
    Expected,
    Holding,
    NoTraitError,
    parse_expected,
    read_pool,
    states_one_time_use,
    unprotected,
)
from ..options import Words
from ..plan import Run
from .hosts import cause_of

_SUBJECT = "one-time-use devices"


@dataclass(frozen=True)
class DeviceAudit(Holding):
    device_hosts: Mapping[str, Any] | None = None
    one_time_use_src: Words | None = None


def audit_devices(
    cloud: Cloud, options: DeviceAudit, files: Files, run: Run
) -> tuple[list[dict[str, Any]] | None, list[Finding]]:
    """No devices if the pool was not read."""
    expected, findings = _expected_on(options.device_hosts or {})
    is_stated = any(states_one_time_use(*file) for file in files.get("one_time_use_src", ()))
    if not cloud.offers("placement"):
        has_some = is_stated or any(host.devices for host in expected)
        return None, [*findings, *([_left_out("There are some, and no Placement. Check cloud.")] if has_some else [])]
    try:
        devices, found = read_pool(cloud, options, expected, run)
    except NoTraitError as error:
        found = [finding for host in expected for finding in unprotected(host, None)]
        if is_stated and not found:
            found = [Finding(Code.NEVER_BURNED, None, f"the site has some. {error}", subject=_SUBJECT)]
        return None, [*findings, *found]
    except CloudError as error:
        return None, [*findings, _left_out(str(error))]
    if is_stated and not (expected or devices):
        findings.append(_left_out("The site has some, Placement lists none, and no host was read. Give the inventory."))
    return [device.as_dict() for device in devices], [*findings, *found]


def _left_out(cause: str) -> Finding:
    return Finding(Code.NOT_AUDITED, None, f"not audited. {cause}", subject=_SUBJECT)


def _expected_on(results: Mapping[str, Any]) -> tuple[list[Expected], list[Finding]]:
    """From each host's result of one_time_host."""
    expected, findings = [], []
    for host, result in sorted(results.items()):
        if not isinstance(result, dict):
            raise InputError(f"device_hosts: {host} has no mapping. Give each host's result of one_time_host.")
        if "expected" in result:
            expected.append(parse_expected(result["expected"]))
            findings += [Finding(Code.NOT_AUDITED, None, text, subject=host) for text in result.get("unread", ())]
            findings += [one for one in map(finding_from, result.get("findings", ())) if one.code is Code.RIVAL_CLEANER]
        elif not result.get("skipped"):
            text = f"its one-time-use devices are not audited. {cause_of(result)}"
            findings.append(Finding(Code.NOT_AUDITED, None, text, subject=host))
    return expected, findings
