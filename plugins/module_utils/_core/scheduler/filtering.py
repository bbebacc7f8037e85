"""Pass hosts through rules, one after the other, and remember the first that stops each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from .model import Fact, Hosts


class Kind(Enum):
    MISS = auto()
    DOUBT = auto()
    ROOM = auto()  # the host passes, for only so many servers
    CRASH = auto()  # Nova's filter raises an exception at this host, which ends the whole request


class Outcome(NamedTuple):
    """`text` is a clause. If it starts with "it ", the host's name takes that place."""

    kind: Kind
    text: str = ""
    advice: str = ""
    key: str | None = None
    gap: float = 1.0  # the share of what is needed that the host lacks
    room: int = 0


def miss(text: str, advice: str, key: str | None = None, gap: float = 1.0) -> Outcome:
    return Outcome(Kind.MISS, text, advice, key, gap)


def crash(text: str, advice: str, key: str) -> Outcome:
    return Outcome(Kind.CRASH, text, advice, key)


def doubt(text: str) -> Outcome:
    return Outcome(Kind.DOUBT, text)


def room(servers: int) -> Outcome:
    return Outcome(Kind.ROOM, room=servers)


Split = Callable[[Hosts], Iterable[tuple[Outcome, Hosts]]]


class Rule(NamedTuple):
    step: str  # says what the hosts that pass have in common
    split: Split
    is_in_query: bool = False  # Placement has applied it, so it only explains the hosts that Placement left out
    is_last_resort: bool = False  # it stops any host that gets this far and that Placement left out
    may_crash: bool = False
    only_if: str = ""  # a setting that is not known. It turns a miss into a doubt


def by_fact(groups: Mapping[Fact, Hosts], judge: Callable[[Fact], Outcome | None]) -> Split:
    def split(left: Hosts) -> Iterator[tuple[Outcome, Hosts]]:
        for fact, hosts in groups.items():
            if not left.isdisjoint(hosts) and (outcome := judge(fact)):
                yield outcome, left & hosts

    return split


def by_host(judge: Callable[[int], Iterable[Outcome]]) -> Split:
    def split(left: Hosts) -> Iterable[tuple[Outcome, Hosts]]:
        found = defaultdict(set)
        for host in left:
            for outcome in judge(host):
                found[outcome].add(host)
        return found.items()

    return split


def for_all(outcome: Outcome) -> Split:
    return lambda left: [(outcome, left)] if left else []


class Stop(NamedTuple):
    step: str
    outcome: Outcome
    hosts: Hosts


class Filtering:
    """`offered` are the hosts that Placement gave."""

    def __init__(self, rules: Sequence[Rule], hosts: Hosts, offered: Hosts) -> None:
        self._rules, self._hosts, self._offered = rules, hosts, offered
        self.left = set(hosts)
        self.funnel: dict[str, int] = {}
        self.stops: list[Stop] = []
        self.hedged: list[Stop] = []  # what rules would stop whose setting is not known
        self.rooms: list[tuple[int, Hosts]] = []
        self._doubts: dict[str, set[int]] = defaultdict(set)
        for rule in rules:
            for outcome, affected in list(rule.split(self._subjects(rule, self.left))):
                self._note(rule, outcome, affected)
            if not rule.only_if:
                self.funnel[rule.step] = len(self.left)

    @property
    def doubts(self) -> dict[str, Hosts]:
        """Of the hosts that are left."""
        return {text: hosts & self.left for text, hosts in self._doubts.items() if not self.left.isdisjoint(hosts)}

    @property
    def doubted(self) -> Hosts:
        """Whether they are left or not."""
        return {host for hosts in self._doubts.values() for host in hosts}

    def stop_all(self, step: str, outcome: Outcome) -> None:
        self.stops.append(Stop(step, outcome, self.left))
        self.left, self.funnel[step] = set(), 0

    def nearest_miss(self) -> Stop | None:
        """The host that fails the fewest rules, by the least, and furthest down."""
        out = self._hosts - self.left
        failures: Counter[int] = Counter()
        for rule in self._rules:
            if not (rule.only_if or rule.is_last_resort):
                for outcome, hosts in rule.split(self._subjects(rule, out)):
                    failures.update(hosts if outcome.kind in (Kind.MISS, Kind.CRASH) else ())
        ranks = {step: -position for position, step in enumerate(self.funnel)}
        ranked = (
            (max(failures[host], 1), stop.outcome.gap, ranks[stop.step], host, position)
            for position, stop in enumerate(self.stops)
            for host in stop.hosts
        )
        best = min(ranked, default=None)
        return best and self.stops[best[-1]]._replace(hosts={best[-2]})

    def _subjects(self, rule: Rule, hosts: Hosts) -> Hosts:
        return hosts - self._offered if rule.is_in_query or rule.is_last_resort else hosts

    def _note(self, rule: Rule, outcome: Outcome, hosts: Hosts) -> None:
        hosts = frozenset(hosts)
        if rule.only_if:
            if outcome.kind in (Kind.MISS, Kind.CRASH):
                hedged = outcome._replace(text=f"{outcome.text}, which rules it out if {rule.only_if}")
                self.hedged.append(Stop(rule.step, hedged, hosts))
                self._doubts[hedged.text] |= hosts
        elif outcome.kind is Kind.DOUBT:
            self._doubts[outcome.text] |= hosts
        elif outcome.kind is Kind.ROOM:
            self.rooms.append((outcome.room, hosts))
        else:
            self.stops.append(Stop(rule.step, outcome, hosts))
            self.left -= hosts


def as_doubt(rule: Rule) -> Rule:
    """It stops no host, and marks those that it would."""
    return rule._replace(
        split=lambda left: ((doubt(one.text), hosts) for one, hosts in rule.split(left) if one.kind is not Kind.ROOM)
    )


def first_crash(filters: Sequence[Rule], offered: Hosts) -> tuple[Stop, bool] | None:
    """And whether a host surely gets to the filter that fails on it. That depends on their order, which is Nova's."""
    last = max((position for position, rule in enumerate(filters) if rule.may_crash and not rule.only_if), default=-1)
    if last < 0:
        return None
    filtering = Filtering(filters[: last + 1], offered, frozenset())
    crashes = [stop for stop in filtering.stops if stop.outcome.kind is Kind.CRASH]
    doubted = filtering.doubted
    for stop in crashes:
        if stop.hosts - doubted:
            return stop._replace(hosts=stop.hosts - doubted), True
    return (crashes[0], False) if crashes else None
