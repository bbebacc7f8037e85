"""A verdict as an entry of the result, and as findings."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..codes import Code
from ..findings import Finding, counted, listed
from .filtering import Stop
from .model import Fleet, Hosts
from .query import DISABLED, RESOURCE
from .verdict import Rejection, Verdict

_ALL, _ACCEPTED, _KNOWN = "all hosts", "a request that Nova can serve", "known to Nova"
_STRAY = "it is in Placement, and Nova lists no such host"
_STRAY_ADVICE = "Run nova-manage cell_v2 discover_hosts, or delete the provider if the host is gone."
_MOST_NAMES, _MOST_CAUSES, _MOST_DOUBTS = 5, 3, 8


def clause(text: str, names: Sequence[str]) -> str:
    if not text.startswith("it "):
        return text
    return f"{names[0] if len(names) == 1 else 'each'} {text[3:]}"


def _with_names(text: str, names: Sequence[str]) -> str:
    said = clause(text, names)
    return said if len(names) == 1 and said != text else f"{listed(names, 3)}: {said}"


def _nearest_stop(verdict: Verdict) -> Stop | None:
    """A provider that Nova does not know is nearer than any host, but for one that only waits for its service."""
    stop = verdict.filtering.nearest_miss()
    return None if stop and verdict.strays and stop.outcome.gap else stop


class Wording:
    """`limit` is the most hosts to name as fitting. None: nothing is cut short."""

    def __init__(self, fleet: Fleet, limit: int | None) -> None:
        self._fleet, self._limit = fleet, limit

    def entry(self, name: str, verdict: Verdict | Rejection) -> dict[str, Any]:
        if isinstance(verdict, Rejection):
            return self._rejected(name, verdict)
        named = sorted(verdict.rooms)[: self._limit]
        total = len(self._fleet.hosts)
        funnel = {_ALL: total + len(verdict.strays), **({_KNOWN: total} if verdict.strays else {})}
        entry = {
            "name": name,
            "fits": bool(verdict.rooms),
            "hosts": self._fleet.names(named),
            "truncated": self._limit is not None and len(verdict.rooms) >= self._limit,
            "reason": verdict.reason,
            "blockers": [{**demand._asdict(), "group": demand.group or None} for demand in verdict.blockers],
            "capacity": verdict.capacity,
            "host_capacity": {self._fleet.hosts[host].name: verdict.rooms[host] for host in named},
            "unchecked": self._unchecked(verdict),
            "funnel": [{"step": step, "left": left} for step, left in {**funnel, **verdict.filtering.funnel}.items()],
            "causes": list(self._causes(verdict)),
        }
        return entry if self._limit else {**entry, "nearest_miss": self._nearest(verdict)}

    def _rejected(self, name: str, rejection: Rejection) -> dict[str, Any]:
        names = self._fleet.names(self._fleet.everyone)
        cause = re.split(r"\.(?: |$)", rejection.findings[0].text)[0]
        return {
            "name": name,
            "fits": False,
            "hosts": [],
            "truncated": False,
            "reason": rejection.reason,
            "blockers": [],
            "capacity": 0,
            "host_capacity": {},
            "unchecked": [],
            "funnel": [{"step": _ALL, "left": len(names)}, {"step": _ACCEPTED, "left": 0}],
            "causes": [self._cause(_ACCEPTED, cause, names)],
            **({} if self._limit else {"nearest_miss": None}),
        }

    def _unchecked(self, verdict: Verdict) -> list[str]:
        sentences = list(verdict.unchecked)
        for text, hosts in verdict.filtering.doubts.items():
            is_general = not text.startswith("it ") and hosts == verdict.filtering.left
            sentences.append(f"{text[0].upper()}{text[1:]}." if is_general else self._said(text, hosts))
        if self._limit and len(sentences) > _MOST_DOUBTS:
            return [
                *sentences[: _MOST_DOUBTS - 1],
                f"And {len(sentences) - _MOST_DOUBTS + 1} more, which explain shows.",
            ]
        return sentences

    def _said(self, text: str, hosts: Hosts) -> str:
        return f"{_with_names(text, self._fleet.names(hosts))}."

    def _causes(self, verdict: Verdict) -> Iterator[dict[str, Any]]:
        if verdict.strays:
            yield self._cause(_KNOWN, _STRAY, verdict.strays)
        steps: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for stop in verdict.filtering.stops:
            steps[stop.step][stop.outcome.text] |= stop.hosts
        for step, causes in steps.items():
            ranked = sorted(causes.items(), key=lambda pair: (-len(pair[1]), min(pair[1])))
            if self._limit and len(ranked) > _MOST_CAUSES + 1:
                rest = ranked[_MOST_CAUSES:]
                ranked[_MOST_CAUSES:] = [(counted(len(rest), "other cause"), set().union(*(one for _, one in rest)))]
            yield from (self._cause(step, text, self._fleet.names(hosts)) for text, hosts in ranked)

    def _cause(self, step: str, text: str, names: Sequence[str]) -> dict[str, Any]:
        shown = list(names[:_MOST_NAMES] if self._limit else names)
        return {"step": step, "cause": clause(text, names), "hosts": shown, "count": len(names)}

    def _nearest(self, verdict: Verdict) -> dict[str, str] | None:
        stop = _nearest_stop(verdict)
        text, names = (stop.outcome.text, self._fleet.names(stop.hosts)) if stop else (_STRAY, verdict.strays[:1])
        return {"host": names[0], "cause": clause(text, names)} if names else None

    def findings(self, name: str, verdict: Verdict | Rejection) -> list[Finding]:
        if isinstance(verdict, Rejection):
            return list(verdict.findings)
        return [*verdict.warnings, *(one.about(name) for one in self._no_host(verdict))]

    def _no_host(self, verdict: Verdict) -> Iterator[Finding]:
        if verdict.reason is None:
            return
        blockers = [demand for demand in verdict.blockers if demand.name != DISABLED]
        if not blockers or (verdict.reason == "combination" and blockers != list(verdict.blockers)):
            yield self._by_cause(verdict)
        elif verdict.reason == "combination":
            text = f"no one host has {' and '.join(map(str, blockers))}. Ask for less, or add such a host."
            yield Finding(Code.NO_HOST, max(blockers, key=lambda demand: demand.kind != RESOURCE).name, text)
        elif verdict.reason == "undefined":
            text = "Placement does not know {}, so it refuses the query. Correct the name, or create it on a host."
            yield from (Finding(Code.NO_HOST, one.name, text.format(one.name)) for one in blockers)
        else:
            for one in blockers:
                yield Finding(Code.NO_HOST, one.name, f"no host has {one}. Ask for less, or add such a host.")

    def _by_cause(self, verdict: Verdict) -> Finding:
        stop = _nearest_stop(verdict)
        if stop is None and verdict.strays:
            return Finding(
                Code.NO_HOST, None, f"no host is left. {_with_names(_STRAY, verdict.strays)}. {_STRAY_ADVICE}"
            )
        if stop is None:
            return Finding(Code.NO_HOST, None, "Nova lists no compute host. Add one, or check cloud and region_name.")
        return Finding(Code.NO_HOST, stop.outcome.key, f"no host is left. {self.told(stop, verdict.filtering.stops)}")

    def told(self, stop: Stop, among: Sequence[Stop]) -> str:
        """A cause with all the hosts that share it, and the way out."""
        hosts = {host for other in among if other.outcome.text == stop.outcome.text for host in other.hosts}
        return f"{self._said(stop.outcome.text, hosts)} {stop.outcome.advice}"
