"""Make a cloud's flavors match a catalog: check, read, plan, write."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..cloud import Cloud
from ..codes import Code
from ..errors import CloudError
from ..findings import Finding, Notes, counted, errors_in, listed
from ..plan import Pruning, Run
from ..services.keystone import Keystone
from ..services.nova import Nova
from .access import Projects, with_access
from .backups import Backup, Backups
from .catalog import Catalog
from .check import Checker
from .export import partial_view
from .model import Flavor, from_nova
from .plan import FlavorChange, obstacles, plan_changes
from .writer import Writer


@dataclass(frozen=True)
class Policy:
    replace: bool
    pruning: Pruning
    backup_dir: str
    ignored: frozenset[Code] = frozenset()


class Application:
    """One run of the flavors module."""

    def __init__(self, catalog: Catalog, checker: Checker, policy: Policy, run: Run) -> None:
        self._catalog = catalog
        self._checker = checker
        self._policy = policy
        self._run = run
        self._notes = Notes(policy.ignored)

    def apply(self, connect: Callable[[], Cloud]) -> dict[str, Any]:
        with self._notes:
            self._notes.vet([*self._catalog.findings, *self._checker.check_all(self._catalog.flavors)])
            self._policy.pruning.refuse_empty(sum(not one.absent for one in self._catalog.flavors), "flavors")
            cloud = connect()
            nova = Nova(cloud)
            backups = Backups(self._policy.backup_dir, nova.url)
            try:
                return self._converge(cloud, nova, backups)
            finally:
                backups.unlock()

    def _converge(self, cloud: Cloud, nova: Nova, backups: Backups) -> dict[str, Any]:
        if self._policy.pruning.enabled and not cloud.is_admin:
            raise CloudError(
                "prune needs a complete listing, and Nova hides private flavors from a token without the admin role. "
                "Use admin credentials, or turn prune off."
            )
        if not self._run.check_mode and backups.pending():
            backups.lock()
        pending = backups.pending()
        changes = self._plan(cloud, nova, pending)
        if any(change.destroys for change in changes):
            (backups.check_writable if self._run.check_mode else backups.lock)()
        # Deletions come last, so that a failure never leaves the cloud with fewer flavors than either list.
        stages = [[change for change in changes if (change.action == "delete") == last] for last in (False, True)]
        writer = Writer(nova, backups, self._checker.nova_should_validate)
        result = self._run.carry_out(stages, writer.write, self._notes.findings)
        for backup in () if self._run.check_mode else pending:
            backups.close(backup.before.name)
        return result

    def _plan(self, cloud: Cloud, nova: Nova, pending: Sequence[Backup]) -> list[FlavorChange]:
        live = {body["name"]: from_nova(body) for body in nova.flavors()}
        # A first plan shows whose access lists matter.
        touched = {change.name for change in plan_changes(self._catalog.flavors, live, pending, self._policy.pruning)}
        live.update(with_access(nova, self._run, [live[name] for name in touched & live.keys()]))
        projects = Projects(Keystone(cloud), self._run)
        wanted = projects.resolved(self._catalog.flavors, live)
        changes = [projects.without_deleted(one) for one in plan_changes(wanted, live, pending, self._policy.pruning)]
        self._notes.vet(
            [
                *partial_view(cloud),
                *projects.findings,
                *obstacles(changes, live, may_replace=self._policy.replace),
                *self._new_boot_errors(changes),
                *self._pruned_by_mistake(changes),
                *(_resumption(backup) for backup in pending),
            ]
        )
        if any(change.destroys for change in changes):
            servers = nova.servers_by_flavor()
            changes = [replace(one, servers=servers.get(one.name, ())) if one.destroys else one for one in changes]
            self._notes.add([_in_use(change) for change in changes if change.servers])
        return changes

    def _pruned_by_mistake(self, changes: Sequence[FlavorChange]) -> Iterator[Finding]:
        """One wrong indent turns a flavor into an unknown field, which is only a warning."""
        doubtful = self._catalog.passed_over - {flavor.name for flavor in self._catalog.flavors}
        text = (
            "prune would delete this flavor, but the catalog has it in a place where no flavor is read. "
            "Indent it like the other flavors, or remove it there."
        )
        for change in changes:
            if change.action == "delete" and change.name in doubtful:
                yield Finding(Code.INVALID_FIELD, None, text, subject=change.name)

    def _new_boot_errors(self, changes: Sequence[FlavorChange]) -> Iterator[Finding]:
        """What is stated can break what is not: new vCPUs under the live NUMA split, or the other way round."""
        stated = {flavor.name: flavor for flavor in self._catalog.flavors}
        for change in changes:
            if change.after and change.name in stated:
                old = change.before or (change.resumed.before if change.resumed else None)
                known = self._errors_of(stated[change.name])
                if old and stated[change.name].extra_specs is None:
                    known.update(self._errors_of(old))
                yield from (error for kind, error in self._errors_of(change.after).items() if kind not in known)

    def _errors_of(self, flavor: Flavor) -> dict[tuple[Code, str | None], Finding]:
        return {(error.code, error.key): error for error in errors_in(self._checker.check(flavor))}


def _resumption(backup: Backup) -> Finding:
    text = "an earlier run stopped while replacing this flavor. Whatever it lacks is taken from the backup."
    return Finding(Code.REPLACEMENT_RESUMED, None, text, subject=backup.before.name)


def _in_use(change: FlavorChange) -> Finding:
    names = listed(sorted(server["name"] for server in change.servers))
    text = (
        f"it is the flavor of {counted(len(change.servers), 'server')} ({names}), which keep running at their old "
        "size. Resize them to another flavor if they should change."
    )
    return Finding(Code.FLAVOR_IN_USE, None, text, subject=change.name)
