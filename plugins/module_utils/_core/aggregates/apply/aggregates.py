"""Make Nova's aggregates match a list: check, read, plan, and if anything is to do, lock, plan again and write."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...cloud import Cloud
from ...errors import RackwrightError
from ...findings import Finding, Notes, counted, listed
from ...nova_lock import ROUNDS, Lock, OutdatedError
from ...plan import Run
from ...services.nova import Nova
from ..model.entries import as_entry
from ..model.stated import Catalog
from ..plan.aggregates import AggregateChange, Plan, Policy, plan_aggregates
from ..read import LiveHosts
from .writer import Writer

Locator = Callable[[list[Finding]], list[Finding]]


class Application:
    def __init__(self, cloud: Cloud, catalog: Catalog, policy: Policy, notes: Notes, locate: Locator, run: Run) -> None:
        self._cloud, self._catalog, self._policy, self._run = cloud, catalog, policy, run
        self._notes, self._offline, self._locate = notes, notes.findings, locate
        self._done: dict[str, AggregateChange] = {}
        self._has_written = False

    def result(self) -> dict[str, Any]:
        plan = self._plan(LiveHosts(self._cloud, self._run))
        if self._run.check_mode or not plan.changes:
            return {**self._run.result(plan.changes, self._notes.findings), **_outcome(plan)}
        try:
            plan = self._converge()
        except RackwrightError as error:
            error.result = {**error.result, **self._progress()}
            raise
        return {**self._progress(), **_outcome(plan)}

    def _converge(self) -> Plan:
        for _ in range(ROUNDS):
            try:
                with Lock(Nova(self._cloud)) as lock:
                    live = LiveHosts(self._cloud, self._run)
                    plan = self._plan(live)
                    self._write(plan, Writer(live, lock, self._run))
                    return plan
            except OutdatedError as error:
                cause = error
        raise RackwrightError(f"{cause} That happened {ROUNDS} times. Run again when nothing else changes aggregates.")

    def _plan(self, live: LiveHosts) -> Plan:
        plan = plan_aggregates(self._catalog, live, self._policy)
        self._notes.findings = self._offline
        self._notes.add_or_stop(self._locate(plan.findings))
        return plan

    def _write(self, plan: Plan, writer: Writer) -> None:
        try:
            writer.write(plan.stages)
        except OutdatedError:
            raise
        except RackwrightError as error:
            made = sum(change.name not in writer.unfinished for change in plan.changes)
            lines = [str(error), f"Made {made} of {counted(len(plan.changes), 'change')}; the next run makes the rest."]
            if fenced := writer.fenced():
                lines.append(f"Until then a fence keeps {listed(fenced)} isolated, and may keep new servers off.")
            raise RackwrightError("\n".join(lines)) from None
        finally:
            self._has_written |= writer.has_written
            self._done.update({one.name: one for one in plan.changes if one.name not in writer.unfinished})

    def _progress(self) -> dict[str, Any]:
        result = self._run.result(self._done.values(), self._notes.findings)
        return {**result, "changed": result["changed"] or self._has_written}


def _outcome(plan: Plan) -> dict[str, Any]:
    return {"aggregates": [as_entry(plan.after[name]) for name in sorted(plan.after)], "fenced": plan.order.fenced}
