"""Wait for a compute service that was just restarted, and for the providers that it should make."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence

from ...cloud import Cloud
from ...codes import Code
from ...errors import CloudError
from ...findings import Finding, Notes
from ...services.nova_services import ComputeServices, Heartbeat, heartbeat_among
from ...services.placement import Placement
from ..model.pool import Expected
from .scan import one_time_providers

PAUSE = 2.0


def await_restart(cloud: Cloud, placement: Placement, expected: Expected, seconds: int) -> list[Finding]:
    """Says what is wrong with the service. The scan that follows tells of missing providers.

    Nova calls a dead service up for a minute, so only a heartbeat after the restart counts. A service sends its first
    one after it has reported its devices.
    """
    deadline = time.monotonic() + seconds
    services, first, findings = _first_heartbeat(cloud, expected)
    last = first

    def is_back() -> bool:
        return first is None or (last is not None and last.is_up and last.reported_at != first.reported_at)

    while time.monotonic() < deadline:
        if is_back() and not expected.unlisted(one["name"] for one in one_time_providers(placement)):
            break
        time.sleep(PAUSE)
        if services and not is_back():
            last = services.heartbeat(expected.names)
    if first and not is_back():
        text = (
            f"nova-compute has not reported in the {seconds} seconds since its restart. It stops at a setting that "
            "it refuses, and its log says which. If it is only slow, raise one_time_use_restart_timeout."
        )
        findings.append(Finding(Code.SERVICE_DOWN, None, text, subject=first.host))
    return findings


def silent_among(cloud: Cloud, names_by_host: Iterable[Sequence[str]], notes: Notes) -> list[str]:
    """The names of the hosts whose nova-compute Nova calls down."""
    try:
        heartbeats = ComputeServices(cloud).heartbeats()
    except CloudError as error:
        text = f"Whether nova-compute runs on each host was not checked. {error}"
        notes.add([Finding(Code.NOT_AUDITED, None, text, subject="cloud")])
        return []
    hosts = ([name.strip().lower() for name in names if name.strip()] for names in names_by_host)
    return [name for names in hosts if (one := heartbeat_among(heartbeats, names)) and not one.is_up for name in names]


def _first_heartbeat(
    cloud: Cloud, expected: Expected
) -> tuple[ComputeServices | None, Heartbeat | None, list[Finding]]:
    try:
        services = ComputeServices(cloud)
        first = services.heartbeat(expected.names)
        if first:
            return services, first, []
        cause = "Nova has no compute service of this name. Check one_time_use_host."
    except CloudError as error:
        cause = str(error)
    text = f"Only its providers were waited for, and not its nova-compute. {cause}"
    return None, None, [Finding(Code.NOT_AUDITED, None, text, subject=expected.names[0])]
