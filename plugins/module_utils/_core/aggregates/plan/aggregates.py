"""Compare a list of aggregates with Nova's, and say what Nova would refuse."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ...codes import Code
from ...findings import Finding, counted, listed
from ...plan import Pruning, is_pattern, matches_any
from ...services.nova_aggregates import ZONE, Aggregate
from ..model.entries import as_entry, is_blazars, is_fence, is_operators
from ..model.hosts import ComputeHosts
from ..model.isolation import by_host, guards_in, guards_of, works_in_placement, zones_of
from ..model.stated import Catalog, StatedAggregate
from .order import Order, Step


class Found(Protocol):
    """A cloud. Each part is asked for only if the plan needs it."""

    @property
    def aggregates(self) -> Mapping[str, Aggregate]: ...

    @property
    def hosts(self) -> ComputeHosts: ...

    def servers_on(self, host: str) -> int: ...

    def unmirrored(self, aggregates: Sequence[Aggregate]) -> Mapping[str, frozenset[str]]: ...


class Policy(NamedTuple):
    pruning: Pruning = Pruning()
    held: frozenset[str] = frozenset()  # the UUIDs of aggregates that keep one-time-use devices on hold
    end_holds: bool = False


@dataclass(frozen=True)
class AggregateChange:
    name: str
    before: Aggregate | None
    after: Aggregate | None
    unmirrored: frozenset[str] = frozenset()  # hosts that stay, and that Placement's copy of the aggregate lacks

    @property
    def action(self) -> str:
        return "delete" if self.after is None else "create" if self.before is None else "update"

    @property
    def fields(self) -> list[str]:
        before, after = self.sides()
        return [field for field in (ZONE, "hosts", "metadata") if before.get(field) != after.get(field)] + (
            ["placement"] if self.unmirrored else []
        )

    def summary(self) -> dict[str, Any]:
        before, after = (side.hosts if side else frozenset[str]() for side in (self.before, self.after))
        fields = {"fields": self.fields} if self.action == "update" else {}
        hosts = {"added": sorted(after - before), "removed": sorted(before - after)}
        return {"name": self.name, "action": self.action, **fields, **hosts}

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        lacking = {"missing_in_placement": sorted(self.unmirrored)} if self.unmirrored else {}
        return {**as_entry(self.before), **lacking} if self.before else {}, as_entry(self.after) if self.after else {}


class Plan(NamedTuple):
    changes: list[AggregateChange]
    findings: list[Finding]
    after: dict[str, Aggregate]  # all of the cloud's
    order: Order

    @property
    def stages(self) -> list[list[Step]]:
        return self.order.stages({change.name: change.unmirrored for change in self.changes})


def plan_aggregates(catalog: Catalog, found: Found, policy: Policy) -> Plan:
    return _Planner(catalog, found, policy).plan()


class _Planner:
    def __init__(self, catalog: Catalog, found: Found, policy: Policy) -> None:
        self._catalog, self._found, self._policy = catalog, found, policy
        self._before, self._after = found.aggregates, dict(found.aggregates)
        self._stated = {one.name: one for one in catalog.aggregates}
        self._named: dict[str, frozenset[str]] = {}  # the hosts that each entry names
        self._findings: list[Finding] = []

    def plan(self) -> Plan:
        for stated in self._stated.values():
            self._take(stated)
        self._prune()
        self._release_fenced_hosts()
        before, after = self._before, self._after
        order = Order(before, after, self._found.servers_on, lambda host: host in self._found.hosts.removable)
        ours = [after[name] for name in self._named if name in before and works_in_placement(after[name])]
        unmirrored = self._found.unmirrored([one._replace(hosts=one.hosts & before[one.name].hosts) for one in ours])
        changes = [
            AggregateChange(name, before.get(name), after.get(name), unmirrored.get(name, frozenset()))
            for name in sorted({*before, *after})
            if before.get(name) != after.get(name) or unmirrored.get(name)
        ]
        if not any(finding.code is Code.UNKNOWN_HOST for finding in self._findings):  # or they would follow from it
            self._findings += [*self._of_zones(), *self._of_leaving(order), *self._of_isolation()]
        return Plan(changes, [*self._findings, *self._name_clashes()], after, order)

    def _take(self, stated: StatedAggregate) -> None:
        name = stated.name
        if stated.absent:
            self._after.pop(name, None)
            return
        base = self._before.get(name, Aggregate(name))
        self._named[name] = frozenset(host for word in stated.hosts or () for host in self._hosts_called(word, base))
        self._after[name] = stated.over(base, self._named[name])
        if stated.zone == "" and base.zone:
            text = f"Nova cannot take the zone {base.zone} from an aggregate. State one of another name in its place."
            self._findings.append(Finding(Code.ZONE_CONFLICT, ZONE, text, subject=name))

    def _hosts_called(self, word: str, base: Aggregate) -> set[str]:
        if word in base.hosts:
            return {word}
        if is_pattern(word):
            hosts = {node.host for node in self._found.hosts.matching(word)}
            hosts |= {host for host in base.hosts if matches_any(host, [word])}
            text = f"no compute host matches {word}. Correct or remove it."
            problem = Finding(Code.UNKNOWN_HOST, word, text, path=("hosts",))
        else:
            host = self._found.hosts.host_called(word)
            if host:
                return {host}
            hosts, problem = set(), self._found.hosts.unknown(word)
        self._findings += [] if hosts else [problem.about(base.name)]
        return hosts

    def _prune(self) -> None:
        for name, aggregate in self._before.items():
            if name in self._stated or not self._policy.pruning.takes(name) or not is_operators(aggregate):
                continue
            if aggregate.uuid in self._policy.held:
                text = "it keeps one-time-use devices on hold, so it is not pruned. List it, or narrow prune_pattern."
                self._findings.append(Finding(Code.HELD_AGGREGATE, None, text, subject=name, lenient=True))
                continue
            if name in self._catalog.passed_over:
                text = "prune would delete it, and the list has it in a part that is not read. Move it into the list."
                self._findings.append(Finding(Code.INVALID_FIELD, None, text, subject=name))
            del self._after[name]

    def _release_fenced_hosts(self) -> None:
        """Only those to which this list gives what the run that fenced them was about to."""
        fences = [one for one in self._after.values() if is_fence(one.name)]
        homes = by_host(one for one in self._after.values() if not is_fence(one.name)) if fences else {}
        for fence in fences:
            waiting = frozenset(host for host in fence.hosts if not _stands_in_for(homes.get(host, ()), fence))
            if not waiting:
                del self._after[fence.name]
                continue
            self._after[fence.name] = fence._replace(hosts=waiting)
            text = (
                f"a run stopped while it moved {listed(sorted(waiting))}, and this list does not give back the "
                f"{listed(sorted(fence.metadata))} that this aggregate stands in for. Apply that run's list again, "
                "or lift the fence with an entry of this name and state: absent."
            )
            self._findings.append(Finding(Code.HOST_FENCED, None, text, subject=fence.name))

    def _of_zones(self) -> Iterator[Finding]:
        homes_before, homes_after = by_host(self._before.values()), by_host(self._after.values())
        for host in sorted({*homes_before, *homes_after}):
            before, after = homes_before.get(host, []), homes_after.get(host, [])
            old, new = zones_of(before), zones_of(after)
            if old == new:
                continue
            subject = self._cause([one for one in (*after, *before) if one.zone in old ^ new], host)
            if len(new) > 1:
                zones = " and ".join(f"{one.zone} (by {one.name})" for one in after if one.zone)
                text = f"{host} would be in the zones {zones}, and Nova allows one. Take it out of all but one."
                yield Finding(Code.ZONE_CONFLICT, host, text, subject=subject, path=("hosts",))
            elif servers := self._found.servers_on(host):
                move = " to ".join(listed(sorted(zones)) or "the default zone" for zones in (old, new))
                text = (
                    f"{host} would go from {move}, and has {counted(servers, 'server')}, which Nova keeps in one "
                    "zone. Migrate or shelve what is on it first."
                )
                yield Finding(Code.ZONE_IN_USE, host, text, subject=subject, path=("hosts",))

    def _of_leaving(self, order: Order) -> Iterator[Finding]:
        for name, aggregate in self._before.items():
            gone = aggregate.hosts - self._after.get(name, Aggregate(name)).hosts
            detoured = order.detours.get(name, frozenset())
            if unlisted := sorted(detoured - self._named.get(name, frozenset())):
                text = (
                    f"Nova gives it the zone only while {listed(unlisted)} is out of it, and a run that is killed "
                    "then would lose the host. State its hosts."
                )
                yield Finding(Code.ZONE_CONFLICT, ZONE, text, subject=name)
            if not gone | detoured:
                continue
            if stale := sorted((gone | detoured) - self._found.hosts.removable):
                why = (
                    "Keep it in the list" if gone.issuperset(stale) else "Keep the zone, which changes only without it"
                )
                text = (
                    "Nova removes only a host that has a compute service with a hypervisor, and shows none for "
                    f"{listed(stale)}. {why}, or start and map a service of that name once."
                )
                yield Finding(Code.UNKNOWN_HOST, "hosts", text, subject=name)
            if aggregate.uuid in self._policy.held:
                yield self._ended_hold(sorted(gone | detoured)).about(name)
            if is_blazars(aggregate):
                text = f"Blazar has put {listed(sorted(gone))} here. Leave hosts out, or its leases may break."
                yield Finding(Code.FOREIGN_AGGREGATE, "hosts", text, subject=name)

    def _ended_hold(self, hosts: Sequence[str]) -> Finding:
        text = f"it keeps the one-time-use devices of {listed(hosts)} on hold, which could be erased once that is out."
        if self._policy.end_holds:
            return Finding(Code.HOLD_ENDED, "hosts", text)
        return Finding(Code.HELD_AGGREGATE, "hosts", f"{text} Keep the host, or set end_holds (aggregates_end_holds).")

    def _of_isolation(self) -> Iterator[Finding]:
        homes_after, opened = by_host(self._after.values()), defaultdict(list)
        for host, homes in sorted(by_host(self._before.values()).items()):
            if lost := guards_of(homes) - guards_of(homes_after.get(host, ())):
                subject = self._cause([one for one in homes if guards_in(one.metadata) & lost], host)
                opened[subject, tuple(sorted(lost))].append(host)
        for (subject, guards), hosts in opened.items():
            text = f"no aggregate will have {listed(guards)} for {listed(hosts)}, so other servers can land there."
            yield Finding(Code.ISOLATION_LIFTED, None, text, subject=subject)

    def _cause(self, aggregates: Sequence[Aggregate], host: str) -> str:
        """The first of them that changes."""
        return next((one.name for one in aggregates if self._before.get(one.name) != self._after.get(one.name)), host)

    def _name_clashes(self) -> Iterator[Finding]:
        spellings = {name.lower(): name for name in self._before}
        for name in (name for name in self._stated if name not in self._before):
            is_absent = self._stated[name].absent
            other = spellings.get(name.lower(), name) if is_absent else spellings.setdefault(name.lower(), name)
            if other != name and not (is_absent and other in self._stated):
                text = f"the name differs from {other} only in letter case, and Nova on MySQL takes the two for one."
                yield Finding(Code.DUPLICATE_NAME, "name", f"{text} Spell it so, or rename it.", other, name)


def _stands_in_for(homes: Sequence[Aggregate], fence: Aggregate) -> bool:
    return guards_of(homes) >= guards_in(fence.metadata) and bool(zones_of(homes) or not fence.zone)
