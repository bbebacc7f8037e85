"""What the reconciler tells node_exporter. The file outlives it, so its times show when it has died."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..codes import Code
from ..errors import InputError, RackwrightError
from ..files.durable import require_writable, write_bytes
from ..prometheus import Sample, as_text
from .model import Port, Settings
from .plan.datapath import Plan
from .plan.flows import SHARED_COOKIE, cookie_of
from .plan.ownership import guest_ports
from .proxy.service import PROCESS, Proxy

REFRESH_SECONDS = 30
_HELPS = {
    "reconciler_up": "0 once the reconciler has been stopped. A killed one leaves 1, and an old heartbeat.",
    "heartbeat_timestamp_seconds": "When this file was written, which is at least once a minute.",
    "last_pass_timestamp_seconds": "When a pass over the host last succeeded. 0 before the first.",
    "failed_passes_total": "Passes that ended in an error.",
    "repairs_total": "Passes that put back something that was lost or altered.",
    "stepped_aside": "Whether no port is served, because of OVN, Neutron's own datapath or a program on port 80.",
    "ports_served": "Ports that the last pass diverted.",
    "ports_not_served": "Plugged ports of guests that the last pass left to the old path.",
    "lease_seconds": "How long the flows outlive the reconciler. 0: for ever.",
    "lease_expiry_timestamp_seconds": "When the flows end, unless they are renewed.",
    "haproxy_up": "Whether haproxy answers.",
    "haproxy_requests_total": "Requests of guests since haproxy's last start or reload.",
    "haproxy_responses_total": "Answers to guests, from Nova or from haproxy itself.",
    "haproxy_errors_total": "Connections and requests that haproxy refused, or could not pass on.",
}
_REASONS = (Code.PORT_NOT_READY, Code.UNSURE_IDENTITY, Code.TRUNK_SUBPORT, Code.RANGE_FULL, Code.FLOW_CLASH)
_UNLISTED = "not-listed"
_ERRORS = {
    "connection_refused": ("FRONTEND", "dcon"),
    "request_refused": ("FRONTEND", "dreq"),
    "bad_request": ("FRONTEND", "ereq"),
    "nova_unreachable": ("BACKEND", "econ"),
    "nova_broke_off": ("BACKEND", "eresp"),
}


class Metrics:
    def __init__(self) -> None:
        self.failed_passes = 0
        self._repairs, self._last_pass, self._lease_expiry, self._aside = 0, 0, 0, False
        self._served: frozenset[Port] | None = None
        self._unserved: Mapping[str, int] = {}
        self._written: tuple[object, float] = (None, 0)

    def note_pass(self, settings: Settings, plan: Plan, renewed_at: float | None) -> None:
        served = frozenset(plan.served)
        self._repairs += self._served is not None and not self._aside and _is_repair(plan, self._served, served)
        self._served, self._last_pass, self._aside = served, int(time.time()), False
        if settings.metrics_file:
            self._unserved = _unserved(settings, plan)
        if renewed_at is not None:
            self._lease_expiry = int(renewed_at) + settings.lease

    def note_aside(self) -> None:
        self._served, self._unserved, self._last_pass, self._aside = frozenset(), {}, int(time.time()), True

    def write(self, settings: Settings, proxy: Proxy, *, running: bool) -> None:
        """Failing passes come many times a second, so an unchanged state is written only when a refresh is near."""
        path, state = settings.metrics_file, list(self._state(settings, running))
        last, when = self._written
        if path is None or (last == (path, state) and time.monotonic() < when + REFRESH_SECONDS / 2):
            return
        samples = [*state, *self._progress(), *_of_haproxy(proxy)]
        try:
            write_bytes(path, as_text("rackwright_metadata_", _HELPS, samples).encode(), 0o644)
        except OSError as error:
            raise RackwrightError(f"Cannot write {path} ({error.strerror}). Check metrics_file and its disk.") from None
        self._written = (path, state), time.monotonic()

    def _state(self, settings: Settings, running: bool) -> Iterator[Sample]:
        yield "reconciler_up", {}, int(running)
        yield "repairs_total", {}, self._repairs
        yield "lease_seconds", {}, settings.lease
        if self._served is not None:
            yield "stepped_aside", {}, int(self._aside)
            yield "ports_served", {}, len(self._served)
            yield from (("ports_not_served", {"reason": reason}, count) for reason, count in self._unserved.items())
        if settings.lease and self._lease_expiry and not self._aside:
            yield "lease_expiry_timestamp_seconds", {}, self._lease_expiry

    def _progress(self) -> Iterator[Sample]:
        yield "heartbeat_timestamp_seconds", {}, int(time.time())
        yield "last_pass_timestamp_seconds", {}, self._last_pass
        yield "failed_passes_total", {}, self.failed_passes


def require_place(path: Path | None) -> None:
    """The folder is node_exporter's. If it is missing, the name is probably wrong."""
    if path is None:
        return
    with suppress(OSError):
        if path.parent.is_dir() and not path.is_dir():
            require_writable(path.parent)
            return
    raise InputError(
        f"metrics_file: {path} cannot be written. Give a file in the folder of node_exporter's textfile collector, "
        "which must exist, and use become."
    )


def _is_repair(plan: Plan, before: frozenset[Port], after: frozenset[Port]) -> bool:
    """What ports that come, go or change account for is none."""
    if before == after:
        return bool(plan.changes)
    stayed = {cookie_of(port.meta_ip) for port in before & after}
    lost = any(
        flow.cookie in stayed or (flow.cookie == SHARED_COOKIE and "arp_spa=" not in flow.match)
        for side in plan.flows
        for flow in side.add
    )
    return lost or bool(plan.wanted.layout.changes) or any(change.name == PROCESS for change in plan.proxy_changes)


def _unserved(settings: Settings, plan: Plan) -> dict[str, int]:
    """Every usual reason has a series, so that an alert sees it rise from 0."""
    bridges, served = plan.found.bridges, {port.id.lower() for port in plan.served}
    reasons = {finding.subject.lower(): finding.code.label for finding in (*plan.wanted.findings, *plan.findings)}
    guests = guest_ports(bridges[settings.host.integration_bridge], bridges.values())
    counts = Counter(reasons.get(port_id, _UNLISTED) for port_id in guests if port_id not in served)
    return {**dict.fromkeys([*(code.label for code in _REASONS), _UNLISTED], 0), **counts}


def _of_haproxy(proxy: Proxy) -> Iterator[Sample]:
    counters = None
    with suppress(RackwrightError):
        counters = proxy.counters()
    yield "haproxy_up", {}, int(bool(counters))
    if counters:
        front = counters["FRONTEND"]
        yield "haproxy_requests_total", {}, int(front["req_tot"])
        for code in ("2xx", "3xx", "4xx", "5xx"):
            yield "haproxy_responses_total", {"code": code}, int(front[f"hrsp_{code}"])
        for kind, (side, column) in _ERRORS.items():
            yield "haproxy_errors_total", {"kind": kind}, int(counters[side][column])
