"""Carry out the steps of a plan of aggregates."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from ...errors import CloudError, RackwrightError
from ...findings import listed
from ...nova_lock import Lock, OutdatedError
from ...plan import Run, counting
from ...services.nova_aggregates import Aggregate
from ...services.placement_traits import AGGREGATES
from ..model.entries import is_fence
from ..model.isolation import works_in_placement
from ..plan.order import CLOSING_STAGES, CREATE, DELETE, JOIN, LEAVE, MIRROR, SET, Step
from ..read import LiveHosts


class Writer:
    """The steps of one aggregate come one after the other, because Nova tells its schedulers the whole aggregate after
    each, and of two at once the older can arrive last. So do those of one host, which share a generation in Placement.
    """

    def __init__(self, live: LiveHosts, lock: Lock, run: Run) -> None:
        self._live, self._lock, self._run = live, lock, run
        self._found = dict(live.aggregates)
        self._left: Counter[str] = Counter()
        self._turns: dict[str, threading.Lock] = {}
        self._failures: list[RackwrightError] = []
        self.has_written = False

    @property
    def unfinished(self) -> set[str]:
        return {name for name, steps in self._left.items() if steps}

    def fenced(self) -> list[str]:
        return sorted({host for one in self._found.values() if is_fence(one.name) for host in one.hosts})

    def write(self, stages: Sequence[Sequence[Step]]) -> None:
        """After a failure, what has begun is finished and nothing else starts."""
        steps = [step for stage in stages for step in stage]
        self._left.update(step.aggregate.name for step in steps)
        self._turns = {step.host: threading.Lock() for step in steps if step.host}
        opening = stages[:-CLOSING_STAGES]
        with counting(len(steps), "steps taken") as tick:
            for stage in opening:
                self._stage(stage, tick)
            self._read_back([step for stage in opening for step in stage if step.kind in (CREATE, SET, JOIN)])
            for stage in stages[-CLOSING_STAGES:]:
                self._stage(stage, tick)

    def _stage(self, stage: Sequence[Step], tick: Callable[[], None]) -> None:
        of_aggregate = defaultdict(list)
        for step in stage:
            of_aggregate[step.aggregate.name].append(step)
        self._run.side_by_side(lambda steps: self._in_turn(steps, tick), of_aggregate.values())
        for failure in self._failures:
            if isinstance(failure, OutdatedError):
                raise failure
        if self._failures:
            raise RackwrightError("\n".join(sorted(map(str, self._failures))))

    def _in_turn(self, steps: Sequence[Step], tick: Callable[[], None]) -> None:
        for step in steps:
            try:
                with self._turns.get(step.host) or threading.Lock():
                    if self._failures:
                        return
                    self._lock.keep()
                    self._take(step)
            except RackwrightError as error:
                self._failures.append(error)
                return
            self._left[step.aggregate.name] -= 1
            tick()

    def _take(self, step: Step) -> None:
        name = step.aggregate.name
        try:
            self._send(step)
        except CloudError as error:
            # Nova refuses the repeat of a write whose answer was lost, and that of another who was faster.
            self.has_written |= not error.was_refused
            found = self._listed(error).get(name)
            if not step.is_done(found):
                raise
            self._found[name] = found or Aggregate(name)
        self.has_written |= step.kind != MIRROR
        is_mirrored = step.kind == MIRROR or (step.kind == JOIN and works_in_placement(step.aggregate))
        if is_mirrored and (node := self._live.node_of(step.host)):
            self._live.labels.edit(node.name, node.uuid, AGGREGATES, [self._found[name].uuid or ""])
            self.has_written = True

    def _send(self, step: Step) -> None:
        nova, name = self._live.nova, step.aggregate.name
        if step.kind == CREATE:
            self._found[name] = nova.create(name, step.aggregate.zone)
        elif step.kind == SET:
            self._found[name] = nova.set_metadata(self._found[name], step.metadata)
        elif step.kind == JOIN:
            self._found[name] = nova.add_host(self._found[name], step.host)
        elif step.kind == LEAVE:
            self._found[name] = nova.remove_host(self._found[name], step.host)
        elif step.kind == DELETE:
            nova.delete(self._found[name])

    def _listed(self, cause: CloudError) -> dict[str, Aggregate]:
        try:
            return {one.name: one for one in self._live.nova.all()}
        except CloudError:
            raise cause from None

    def _read_back(self, steps: Sequence[Step]) -> None:
        """Before any fence comes down."""
        found = {one.name: one for one in self._live.nova.all()} if steps else {}
        if lost := sorted({step.aggregate.name for step in steps if not step.is_done(found.get(step.aggregate.name))}):
            self._left.update(lost)
            raise RackwrightError(
                f"Nova does not show {listed(lost)} as just written. See what else changes aggregates, then run again."
            )
