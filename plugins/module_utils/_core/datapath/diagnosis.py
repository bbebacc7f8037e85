"""Is the datapath as it should be, and where would one port's request stop? Nothing here writes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import Finding
from ..values import shown
from .apply.converge import Datapath
from .check import REPAIR
from .model import SERVICE_PORT, Identity, Port, Provider, Settings, as_id
from .plan.datapath import Plan
from .proxy.probe import ask_nova

_SOME_LINK_LOCAL, _SOME_PORT = "fe80::2", 40000
_OF_THE_PLUG = (Code.PORT_NOT_READY, Code.AMBIGUOUS_PORT)

Step = tuple[str, "str | None"]  # its name, and why the request stops there


def nova_findings(settings: Settings, plan: Plan) -> Iterator[Finding]:
    # A server may be deleted at any moment, so one refusal alone does not speak against Nova.
    identities: list[Identity | None] = [port.identity for port in (*plan.served[:1], *plan.served[1:][-1:])]
    problems = (ask_nova(settings.proxy, identity) for identity in identities or [None])
    if (problem := next(problems)) and all(problems):
        yield Finding(Code.NOVA_REFUSES, None, problem, subject="datapath")


def follow_request(given: str, datapath: Datapath, plan: Plan, live: Mapping[str, Identity] | None) -> dict[str, Any]:
    return way_of(given, lambda port_id: _steps(port_id, datapath, plan, live))


def way_of(given: str, steps: Callable[[str], Iterable[Step]]) -> dict[str, Any]:
    port_id = as_id(given)
    if port_id is None:
        raise InputError(f"port is {shown(given)}. Give the ID of a Neutron port.")
    passed: list[str] = []
    for step, reason in steps(port_id):
        if reason:
            return {"port": port_id, "passed": passed, "stops_at": step, "reason": reason}
        passed.append(step)
    return {"port": port_id, "passed": passed, "stops_at": None, "reason": None}


def _steps(port_id: str, datapath: Datapath, plan: Plan, live: Mapping[str, Identity] | None) -> Iterator[Step]:
    settings = datapath.settings
    port = next((port for port in plan.wanted.allocation.ports if port.id == port_id), None)
    if port is None:
        yield from _steps_of_unserved([finding for finding in plan.findings if finding.subject == port_id])
        return
    yield from (("identity", None), ("port", None))
    unstored = any(change.name == f"meta IP {port.meta_ip}" for change in plan.wanted.allocation.changes)
    yield "address", f"The port has no meta IP yet. {REPAIR}" if unstored else None
    inner, outer, wiring = settings.host.integration_bridge, settings.metadata_bridge, plan.wanted.layout.wiring
    clash = next((f.text for f in plan.findings if f.code is Code.FLOW_CLASH and port not in plan.served), None)
    packets = list(_packets(port, settings.provider, wiring.tap))
    traces = [(meta_ip, datapath.ofctl.trace(inner, request)) for meta_ip, request, _ in packets]
    astray = next((trace for _, trace in traces if f'bridge("{outer}")' not in trace), None)
    yield "divert", clash or (astray and _went_wrong(f"The request does not reach {outer}", astray))
    astray = next((trace for ip, trace in traces if _exit(trace) != wiring.tap or f"src={ip}," not in trace), None)
    yield "translate", astray and _went_wrong("The request does not reach the tap from its meta IP", astray)
    yield "tap", f"{settings.provider.tap} is down, or lacks an address. {REPAIR}" if plan.tap.changes else None
    yield "haproxy", f"haproxy does not run. {REPAIR}" if live is None else None
    mapped = (live or {}).get(port.meta_ip) == port.identity
    yield "map", None if mapped else f"haproxy does not have the port's identity for {port.meta_ip}. {REPAIR}"
    yield "nova", ask_nova(settings.proxy, port.identity)
    replies = (datapath.ofctl.trace(outer, reply) for _, _, reply in packets)
    astray = next(
        (trace for trace in replies if f'bridge("{inner}")' not in trace or _exit(trace) != port.ofport), None
    )
    yield "reply", astray and _went_wrong("The reply does not reach the guest", astray)


def _steps_of_unserved(findings: list[Finding]) -> Iterator[Step]:
    def reason(*codes: Code) -> str | None:
        return next((finding.message for finding in findings if finding.code in codes), None)

    of_plug, of_address = reason(*_OF_THE_PLUG), reason(Code.RANGE_FULL)
    unknown = "Neither the list nor a running domain names the port, so it is not diverted. Check its ID and its host."
    yield "identity", None if of_plug or of_address else findings[0].message if findings else unknown
    yield "port", of_plug
    yield "address", of_address


def _packets(port: Port, provider: Provider, tap: int) -> Iterator[tuple[str, str, str]]:
    """For each family: the meta IP, a request and a reply."""
    request = f"in_port={port.ofport},dl_src={port.mac},dl_dst={provider.service_mac}"
    reply = f"in_port={tap},dl_src={provider.gateway_mac},dl_dst={port.meta_mac}"
    there, back = f"tcp_src={_SOME_PORT},tcp_dst={SERVICE_PORT}", f"tcp_src={SERVICE_PORT},tcp_dst={_SOME_PORT}"
    if port.has_ipv4:
        yield (
            port.meta_ip,
            f"tcp,{request},nw_src={port.ip},nw_dst={provider.service_ip},{there}",
            f"tcp,{reply},nw_src={provider.gateway},nw_dst={port.meta_ip},{back}",
        )
    if provider.service_ip6:
        meta_ip6 = provider.meta_ip6(port.meta_ip)
        yield (
            meta_ip6,
            f"tcp6,{request},ipv6_src={_SOME_LINK_LOCAL},ipv6_dst={provider.service_ip6},{there}",
            f"tcp6,{reply},ipv6_src={provider.gateway6},ipv6_dst={meta_ip6},{back}",
        )


def _exit(trace: str) -> int | None:
    """The last port that the packet is sent to."""
    outputs = re.findall(r"^\s+output:(\d+)$", trace, re.MULTILINE)
    return int(outputs[-1]) if outputs and "Datapath actions: drop" not in trace else None


def _went_wrong(what: str, trace: str) -> str:
    table, flow = re.findall(r"^\s*(\d+)\. (.+?)\.?$", trace, re.MULTILINE)[-1]
    return f"{what}; it ends in table {table} at: {flow}. If that flow is foreign, remove it. Otherwise: {REPAIR}"
