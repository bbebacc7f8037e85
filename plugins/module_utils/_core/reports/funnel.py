"""The scheduler's verdict on a flavor, as text for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..findings import counted, listed
from .entries import Entry
from .model import visible

_ADVICE = "Give what flavor_fit_info returned."
_HOSTS_NAMED = 20


def fit_report(result: Any) -> str:
    given = Entry(result, "The input", _ADVICE)
    lines = [*_server(given.entry("server"))] if given.has("server") else []
    for flavor in given.entries("flavors"):
        lines += [*_flavor(flavor), ""]
    lines += [f"Assumed: {sentence}" for sentence in (given.names("assumed") if given.has("assumed") else ())]
    return "\n".join(map(visible, lines)).strip() or "There is no flavor."


def cause_with_hosts(cause: Entry, most: int) -> str:
    hosts, text = cause.names("hosts"), cause.text("cause")
    if not hosts or (cause.number("count") == 1 and text.startswith(f"{hosts[0]} ")):
        return text
    more = cause.number("count") - len(hosts[:most])
    return f"{', '.join(hosts[:most])}{f' and {more:,} more' if more else ''}: {text}"


def _server(server: Entry) -> Iterator[str]:
    yield f"Server {server.text('name')} is in the state {server.text('status')}."
    if server.optional_text("fault"):
        yield f"Nova said: {' '.join(server.text('fault').split())}"
    yield from ("This is how the scheduler would decide now.", "")


def _flavor(flavor: Entry) -> Iterator[str]:
    funnel, unchecked, causes = flavor.entries("funnel"), flavor.names("unchecked"), flavor.entries("causes")
    if flavor.flag("fits"):
        servers, hosts = counted(flavor.number("capacity"), "more server"), counted(funnel[-1].number("left"), "host")
        yield f"{flavor.text('name')}: {'may fit, at most' if unchecked else 'fits,'} {servers} on {hosts}"
    else:
        yield f"{flavor.text('name')}: no host takes it"
    for step in funnel:
        yield f"{step.number('left'):>7}  {step.text('step')}"
        ruled_out = (cause for cause in causes if cause.text("step") == step.text("step"))
        yield from (f"{'':11}{cause_with_hosts(cause, _HOSTS_NAMED)}" for cause in ruled_out)
    if room := flavor.numbers("host_capacity"):
        yield f"  Room: {listed([f'{host} {count}' for host, count in room.items()], _HOSTS_NAMED)}"
    if flavor.has("nearest_miss"):
        miss = flavor.entry("nearest_miss")
        host, cause = miss.text("host"), miss.text("cause")
        yield f"  Nearest miss: {cause if cause.startswith(f'{host} ') else f'{host}: {cause}'}"
    yield from (f"  Not checked: {sentence}" for sentence in unchecked)
