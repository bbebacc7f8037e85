"""From what a cloud holds to the changes that a catalog needs, and all that speaks against them. Only reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...cloud import Cloud
from ...codes import Code
from ...findings import Finding, errors_in
from ...nova_lock import NAME as LOCK_NAME
from ...plan import Pruning, Run
from ...services.keystone import Keystone
from ...services.nova import Nova
from ..check.checker import Checker
from ..exact import Unstated, spared, unstated_in
from ..model import Flavor, from_nova
from ..parse.catalog import Catalog
from ..plan import Cause, FlavorChange, name_clashes, obstacles, plan_changes
from ..read.access import Projects, with_access
from ..records import Record, records_in
from ..removals import unsafe_removals
from .backups import Backups


@dataclass(frozen=True)
class Policy:
    replace: bool
    pruning: Pruning
    backup_dir: str
    ignored: frozenset[Code] = frozenset()
    exact: bool = False
    restores: bool = False  # the catalog holds backups


class Plan(NamedTuple):
    changes: list[FlavorChange]
    findings: list[Finding]
    unstated: list[Unstated]


@dataclass(frozen=True)
class Snapshot:
    live: dict[str, Flavor]
    records: dict[str, Record]
    locks: list[str]  # by ID


class Planner:
    def __init__(self, cloud: Cloud, nova: Nova, backups: Backups, checker: Checker, run: Run) -> None:
        self._nova = nova
        self._keystone = Keystone(cloud)
        self._sees_access = cloud.is_admin
        self._backups = backups
        self._checker = checker
        self._run = run

    def snapshot(self, remembered: Mapping[str, Record]) -> Snapshot:
        """Of a flavor's records, the cloud's is the newest."""
        listing = self._nova.listing()
        live = {body["name"]: from_nova(body) for body in listing.flavors}
        now = self._nova.now()
        records = {**remembered, **self._backups.pending(), **records_in(listing.internal)}
        records = {name: record.taken_over(live.get(name), now) for name, record in records.items()}
        return Snapshot(live, records, [body["id"] for body in listing.internal if body["name"] == LOCK_NAME])

    def plan(self, catalog: Catalog, policy: Policy, snapshot: Snapshot) -> Plan:
        """Adds the access lists that matter to the snapshot."""
        live, records = snapshot.live, snapshot.records
        touched = {change.name for change in plan_changes(catalog.flavors, live, {}, policy.pruning)} | records.keys()
        if self._sees_access or policy.exact:
            touched |= {flavor.name for flavor in catalog.flavors}
        live.update(with_access(self._nova, self._run, [live[name] for name in sorted(touched & live.keys())]))
        projects = Projects(self._keystone, self._run)
        wanted = (projects.still_there if policy.restores else projects.resolved)(catalog.flavors, live)
        changes = plan_changes(wanted, live, records, policy.pruning, exact=policy.exact)
        changes = [change for change in map(projects.without_deleted, changes) if change.after != change.before]
        if policy.restores:
            names = {flavor.name for flavor in wanted}
            changes = [replace(one, cause=Cause.RESTORE) if one.name in names else one for one in changes]
        unstated = unstated_in(wanted, {**live, **{change.name: change.after for change in changes}})
        findings = [
            *projects.findings,
            *name_clashes(wanted, live),
            *obstacles(changes, live, may_replace=policy.replace),
            *self._new_boot_errors(catalog, changes),
            *_pruned_by_mistake(catalog, changes),
            *unsafe_removals(catalog, changes),
            *(spared(wanted, unstated) if policy.exact else ()),
            *self._pending_elsewhere(changes),
            *_resumptions(snapshot),
        ]
        return Plan(changes, findings, unstated)

    def described(self, unstated: Sequence[Unstated]) -> list[dict[str, Any]]:
        titles = Projects(self._keystone, self._run).titles(unstated)
        return [
            {
                "name": one.name,
                "extra_specs": list(one.extra_specs),
                "access": list(one.access),
                "message": f"{one.name}: its entry does not state {', '.join(one.parts(titles))}.",
            }
            for one in unstated
        ]

    def _pending_elsewhere(self, changes: Sequence[FlavorChange]) -> Iterator[Finding]:
        for change in changes:
            if change.action == "create" and not change.resumed:
                for path in self._backups.pending_elsewhere(change.name):
                    text = (
                        f"{path} holds an open replacement of it, under a URL that may lead to this Nova. If it does, "
                        f"move the file to {self._backups.folder / 'pending'}. If not, run against that cloud first."
                    )
                    yield Finding(Code.INCOMPLETE_FLAVOR, None, text, subject=change.name)

    def _new_boot_errors(self, catalog: Catalog, changes: Sequence[FlavorChange]) -> Iterator[Finding]:
        """What is stated can break what is not: new vCPUs under the live NUMA split, or the other way round."""
        stated = {flavor.name: flavor for flavor in catalog.flavors}
        for change in changes:
            if change.after and change.name in stated:
                known = self._errors_of(stated[change.name])
                if change.fallback and stated[change.name].extra_specs is None:
                    known.update(self._errors_of(change.fallback))
                yield from (error for kind, error in self._errors_of(change.after).items() if kind not in known)

    def _errors_of(self, flavor: Flavor) -> dict[tuple[Code, str | None], Finding]:
        return {(error.code, error.key): error for error in errors_in(self._checker.check(flavor))}


def _pruned_by_mistake(catalog: Catalog, changes: Sequence[FlavorChange]) -> Iterator[Finding]:
    """One wrong indent turns a flavor into an unknown field, which is only a warning."""
    doubtful = catalog.passed_over - {flavor.name for flavor in catalog.flavors}
    text = (
        "prune would delete this flavor, but the catalog has it in a place where no flavor is read. "
        "Indent it like the other flavors, or remove it there."
    )
    for change in changes:
        if change.action == "delete" and change.name in doubtful:
            yield Finding(Code.INVALID_FIELD, None, text, subject=change.name)


def _resumptions(snapshot: Snapshot) -> Iterator[Finding]:
    for name, record in sorted(snapshot.records.items()):
        if record.is_unfinished(snapshot.live.get(name)):
            cause = "an earlier run stopped while making this flavor" if record.is_open else "a late request hit it"
            text = f"{cause}. Whatever it lacks is taken from its record."
            yield Finding(Code.REPLACEMENT_RESUMED, None, text, subject=name)
