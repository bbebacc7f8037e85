"""Make a cloud's flavors match a catalog: check, read, plan, and if anything is to do, lock, plan again and write."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...cloud import Cloud, tolerating
from ...errors import CloudError, RackwrightError
from ...findings import NOTHING_WRITTEN, Finding, Notes, errors_in, fail_on_error, listed
from ...nova_lock import ROUNDS, Lock, OutdatedError
from ...plan import Pruning, Run
from ...services.detection import nova_target
from ...services.nova import Nova
from ..check.checker import Checker
from ..exact import Unstated
from ..parse.catalog import Catalog
from ..plan import FlavorChange
from ..read.listing import partial_view
from ..read.release import naming
from ..read.servers import Servers
from ..records import Record, State
from .backups import Backups
from .planner import Planner, Policy, Snapshot
from .record_store import RecordStore
from .trial import Trial
from .writer import Writer

_NO_CATALOG = Catalog([], [], frozenset())


def apply(catalog: Catalog, checker: Checker, policy: Policy, run: Run, connect: Callable[[], Cloud]) -> dict[str, Any]:
    """`checker` is for the stated release, or else for an assumed one, until the cloud shows its own."""
    stated = checker.target.releases[0] if checker.target.source == "stated" else None
    with Notes(policy.ignored) as notes:
        findings = checker.check_catalog(catalog)
        notes.add_or_stop(findings if stated else checker.without_doubtful_errors(catalog, findings))
        policy.pruning.refuse_empty(sum(not one.absent for one in catalog.flavors), "flavors")
        cloud = connect()
        target = nova_target(cloud, stated)
        with naming(target):
            notes.findings = []
            notes.add_or_stop(target.findings)  # this may be the wrong cloud, so not even a record is resumed
            is_checked, checker = target.releases == checker.target.releases, checker.against(target)
            findings = findings if is_checked else checker.check_catalog(catalog)
            notes.add([*findings, *partial_view(cloud)])
            if policy.pruning.enabled and not cloud.is_admin:
                raise CloudError(
                    "prune needs a complete listing, and Nova hides private flavors from a token without the admin "
                    "role. Use admin credentials, or turn prune off."
                )
            return {**_Application(cloud, catalog, checker, policy, run, notes).result(), **target.as_result()}


class _Application:
    def __init__(
        self, cloud: Cloud, catalog: Catalog, checker: Checker, policy: Policy, run: Run, notes: Notes
    ) -> None:
        self._catalog = catalog
        self._checker = checker
        self._policy = policy
        self._run = run
        self._notes = notes
        self._nova = Nova(cloud)
        self._backups = Backups(policy.backup_dir, self._nova.urls(), self._nova.identity())
        self._planner = Planner(cloud, self._nova, self._backups, checker, run)
        self._servers = Servers(self._nova)
        self._trial = Trial(self._nova, checker)
        self._catalog_errors = errors_in(notes.findings)  # which only the cloud's release has shown
        self._done: dict[str, FlavorChange] = {}
        self._cut_short: dict[str, FlavorChange] = {}
        self._remembered: dict[str, Record] = {}
        self._unstated: list[Unstated] = []

    def result(self) -> dict[str, Any]:
        return {**self._applied(), "unmanaged": self._planner.described(self._unstated)}

    def _applied(self) -> dict[str, Any]:
        snapshot = self._planner.snapshot({})
        if self._run.check_mode:
            return self._run.result(self._plan(snapshot), self._notes.findings)
        if not self._is_due(snapshot):
            return self._outcome()
        for _ in range(ROUNDS):
            try:
                with Lock(self._nova) as lock:
                    self._converge(lock)
                return self._outcome()
            except OutdatedError as error:
                cause = error
            except RackwrightError as error:
                outcome = self._outcome()
                outcome["changed"] |= error.result.get("changed", False)
                raise RackwrightError(str(error), outcome) from None
        text = f"{cause} That happened {ROUNDS} times. Run again when nothing else changes flavors."
        raise RackwrightError(text, self._outcome())

    def _is_due(self, snapshot: Snapshot) -> bool:
        """Whether to take the lock. A run that has nothing to do, or is refused, writes not even that."""
        now = self._nova.now()
        if snapshot.locks or any(_needs_care(record, snapshot, now) for record in snapshot.records.values()):
            return True
        with tolerating(404):  # a flavor has gone since the listing
            findings = list(self._notes.findings)
            if not self._plan(snapshot):
                return False
            self._notes.findings = findings  # the next plan has its own
        return True

    def _plan(self, snapshot: Snapshot) -> list[FlavorChange]:
        changes, findings, self._unstated = self._planner.plan(self._catalog, self._policy, snapshot)
        self._notes.add_or_stop([*self._catalog_errors, *findings])
        refusals = [] if self._run.check_mode else list(self._trial.refusals(self._catalog.flavors, changes))
        fail_on_error([*self._notes.findings, *refusals], NOTHING_WRITTEN)  # Nova's own word cannot be silenced
        if any(change.needs_backup for change in changes):
            self._backups.check_writable()
        changes, findings = self._servers.added_to(changes)
        self._notes.add(findings)
        return changes

    def _converge(self, lock: Lock) -> None:
        snapshot = self._planner.snapshot(self._remembered)
        if lock.id not in snapshot.locks:
            lock.renew()
            raise RackwrightError(
                "Nova hides private flavors from this token, so it would miss the record of an open replacement"
                f"{NOTHING_WRITTEN}. Use credentials with the admin role."
            )
        try:
            changes = self._plan(snapshot)
        except RackwrightError as refusal:
            if isinstance(refusal, CloudError) and refusal.status == 404:
                raise OutdatedError(str(refusal)) from None
            lock.renew()  # a refusal, too, counts only if the listing was ours alone
            raise self._repair_only(lock, snapshot, refusal) from None
        self._write(lock, changes)
        store = RecordStore(self._nova, lock)
        for name in sorted(snapshot.records.keys() - {change.name for change in changes}):
            record = snapshot.records[name]
            if record.is_open or record.keep_until <= lock.since:
                store.settle(record, snapshot.live.get(name))
            self._backups.close(name)

    def _repair_only(self, lock: Lock, snapshot: Snapshot, refusal: RackwrightError) -> RackwrightError:
        """What speaks against the catalog must not leave an earlier run's flavor missing or bare."""
        changes, findings, _ = self._planner.plan(_NO_CATALOG, Policy(False, Pruning(), ""), snapshot)
        changes = _unhindered(changes, findings)
        if not changes:
            return refusal
        try:
            self._write(lock, changes)
            repaired = f"Only what an earlier run left unfinished was written: {listed([one.name for one in changes])}."
        except OutdatedError:
            raise
        except RackwrightError as error:
            repaired = str(error)
        return RackwrightError(f"{str(refusal).replace(NOTHING_WRITTEN, '')}\n{repaired}", {"changed": True})

    def _write(self, lock: Lock, changes: Sequence[FlavorChange]) -> None:
        store = RecordStore(self._nova, lock)
        writer = Writer(self._nova, lock, store, self._backups, self._checker.nova_should_validate)
        outdated: list[OutdatedError] = []

        def write(change: FlavorChange) -> None:
            try:
                writer.write(change)
            except OutdatedError as error:
                outdated.append(error)
                if change.name in store.unfinished:
                    self._cut_short.setdefault(change.name, change)
                raise
            self._done[change.name] = change
            self._remembered.pop(change.name, None)
            self._backups.close(change.name)

        # Deletions come last, so that a failure never leaves the cloud with fewer flavors than either list.
        ranks = [2 if change.action == "delete" else 0 if change.resumed else 1 for change in changes]
        try:
            stages = [[change for change, rank in zip(changes, ranks) if rank == stage] for stage in range(3)]
            self._run.carry_out(stages, write, ())
        except RackwrightError:
            if not outdated:
                raise
            # A request of ours may have landed after the other run was done, and had closed our record.
            for name, record in store.unfinished.items():
                self._remembered[name] = replace(record, state=State.WHOLE, ids=())
            raise outdated[0] from None

    def _outcome(self) -> dict[str, Any]:
        return self._run.result({**self._done, **self._cut_short}.values(), self._notes.findings)


def _needs_care(record: Record, snapshot: Snapshot, now: int) -> bool:
    return record.keep_until <= now or record.is_unfinished(snapshot.live.get(record.name))


def _unhindered(changes: Sequence[FlavorChange], findings: Sequence[Finding]) -> list[FlavorChange]:
    hindered = {finding.subject for finding in errors_in(findings)}
    return [change for change in changes if change.name not in hindered]
