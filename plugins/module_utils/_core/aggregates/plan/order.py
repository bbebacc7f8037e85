"""The order of the writes: hosts leave, metadata changes, hosts join.

So a host is never in two zones, and never under metadata that is meant only for those that come or go. One that would
be without its isolation or its zone in between waits in a fence, an aggregate that stands in for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...services.nova_aggregates import ZONE, Aggregate
from ..model.isolation import by_host, fence_for, guards_in, guards_of, zones_of

CREATE, SET, JOIN, MIRROR, LEAVE, DELETE = "create", "set", "join", "mirror", "leave", "delete"
CLOSING_STAGES = 2  # the last ones, which take the fences down and delete


class Step(NamedTuple):
    kind: str
    aggregate: Aggregate  # as it is to be
    host: str = ""
    metadata: Mapping[str, str | None] = {}  # None removes a key

    def is_done(self, live: Aggregate | None) -> bool:
        if live is None:
            return self.kind in (LEAVE, DELETE)
        if self.kind == SET:
            return all(live.metadata.get(key) == value for key, value in self.metadata.items())
        return self.kind != DELETE and (self.kind == CREATE or (self.host in live.hosts) != (self.kind == LEAVE))


class Order:
    def __init__(
        self,
        before: Mapping[str, Aggregate],
        after: Mapping[str, Aggregate],
        servers_on: Callable[[str], int],
        is_removable: Callable[[str], bool],
    ) -> None:
        self._before, self._after, self._servers_on = before, after, servers_on
        self._homes_before, self._homes_after = by_host(before.values()), by_host(after.values())
        self._changed = sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
        # The hosts that stay in an aggregate, but must be out of it while it gets its zone.
        self.detours = {name: hosts for name in self._changed if (hosts := frozenset(self._in_the_way(name)))}
        touched = {host for name in self._changed for side in self._sides(name) for host in side.hosts}
        self._fences: dict[str, Aggregate] = {}
        members: dict[str, list[str]] = {}
        for host in sorted(touched):
            # One that could never leave its fence has no hypervisor, and so takes no server in between.
            if (fence := self._fence(host)) and is_removable(host):
                self._fences[fence.name] = fence
                members.setdefault(fence.name, []).append(host)
        self._fences = {name: one._replace(hosts=frozenset(members[name])) for name, one in self._fences.items()}

    @property
    def fenced(self) -> list[str]:
        return sorted(host for fence in self._fences.values() for host in fence.hosts)

    def stages(self, unmirrored: Mapping[str, frozenset[str]]) -> list[list[Step]]:
        """No step of a stage starts before all of the stage before it are done."""
        creating, fencing, leaving, setting, unsetting, joining, releasing, deleting = (list[Step]() for _ in range(8))
        for name, hosts in unmirrored.items():
            fencing += [Step(MIRROR, self._after[name], host) for host in sorted(hosts)]
        for name, fence in self._fences.items():
            creating += _made(fence, self._before.get(name))
            old, new = self._sides(name)
            fencing += [Step(MIRROR if host in old.hosts else JOIN, fence, host) for host in sorted(fence.hosts)]
            releasing += [Step(LEAVE, fence, host) for host in sorted(fence.hosts - new.hosts)]
            deleting += [] if name in self._before else [Step(DELETE, fence)]
        for name in self._changed:
            (old, new), detoured = self._sides(name), self.detours.get(name, frozenset())
            fenced = self._fences.get(name, Aggregate(name)).hosts
            leaving += [Step(LEAVE, new, host) for host in sorted((old.hosts - new.hosts - fenced) | detoured)]
            joining += [Step(JOIN, new, host) for host in sorted((new.hosts - old.hosts) | detoured)]
            if name not in self._after:
                deleting.append(Step(DELETE, new))
            elif name not in self._before:
                creating += _made(new, None)
            else:
                first, then = _edits(old.metadata, new.metadata)
                setting += [Step(SET, new, metadata=first)] if first else []
                unsetting += [Step(SET, new, metadata=then)] if then else []
        return [creating, fencing, leaving, setting, unsetting, joining, releasing, deleting]

    def _sides(self, name: str) -> tuple[Aggregate, Aggregate]:
        return self._before.get(name, Aggregate(name)), self._after.get(name, Aggregate(name))

    def _in_the_way(self, name: str) -> Iterator[str]:
        """Nova refuses a new zone while a member has servers, or is in another zone, even one that is to follow."""
        old, new = self._sides(name)
        for host in old.hosts & new.hosts if old.zone != new.zone else ():
            others = [one for one in self._homes_before[host] if one.name != name and self._stays(host, one)]
            keeps_its_zone = zones_of(self._homes_before[host]) == zones_of(self._homes_after[host])
            is_refused = len(zones_of(self._homes_after[host])) > 1 or (not keeps_its_zone and self._servers_on(host))
            if not is_refused and (zones_of(others) - {new.zone} or self._servers_on(host)):
                yield host

    def _stays(self, host: str, aggregate: Aggregate) -> bool:
        return aggregate.name in self._after and host in self._after[aggregate.name].hosts

    def _fence(self, host: str) -> Aggregate | None:
        before, after = self._homes_before.get(host, []), self._homes_after.get(host, [])
        steady = [one for one in before if self._stays(host, one) and host not in self.detours.get(one.name, ())]
        pairs = [(one, self._after[one.name]) for one in steady]
        kept = {guard for old, new in pairs for guard in guards_in(old.metadata) & guards_in(new.metadata)}
        is_guarded = kept >= guards_of(before) or kept >= guards_of(after)
        zone = _common_zone(before, after)
        needs_zone = zone is not None and not any(old.zone == new.zone == zone for old, new in pairs)
        if is_guarded and not needs_zone:
            return None
        return fence_for(frozenset() if is_guarded else guards_of(after), zone if needs_zone else None)


def _common_zone(before: Sequence[Aggregate], after: Sequence[Aggregate]) -> str | None:
    zones = zones_of(before)
    return min(zones) if len(zones) == 1 and zones == zones_of(after) else None


def _made(wanted: Aggregate, found: Aggregate | None) -> list[Step]:
    """Its metadata is whole before any host joins."""
    has = found.metadata if found else {key: value for key, value in wanted.metadata.items() if key == ZONE}
    lacking = {key: value for key, value in wanted.metadata.items() if has.get(key) != value}
    return [*([] if found else [Step(CREATE, wanted)]), *([Step(SET, wanted, metadata=lacking)] if lacking else [])]


def _edits(old: Mapping[str, str], new: Mapping[str, str]) -> tuple[dict[str, str | None], dict[str, str | None]]:
    """In one call Nova removes keys before it adds any. Only MySQL needs that, for a key that changes its case."""
    given: dict[str, str | None] = {key: value for key, value in new.items() if old.get(key) != value}
    respelled = {key.lower() for key in given}
    gone = [key for key in old if key not in new]
    first = {**{key: None for key in gone if key.lower() in respelled}, **given}
    return first, {key: None for key in gone if key not in first}
