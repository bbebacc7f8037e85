"""Compare the wanted flavors with the live ones. Nothing here reads or writes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from ..codes import Code
from ..findings import Finding
from ..plan import Pruning
from ..values import as_text
from .exact import made_exact
from .model import BLANK, FIXED_FIELDS, Flavor
from .records import LARGEST, Record


class Cause(Enum):
    """Why a flavor is backed up."""

    ABSENT = "absent"
    PRUNE = "prune"
    DELETE = "delete"  # one of those two, in a backup that does not say which
    REPLACE = "replace"
    EXACT = "exact"
    RESTORE = "restore"


@dataclass(frozen=True)
class FlavorChange:
    before: Flavor | None
    after: Flavor | None
    resumed: Record | None = None  # what an earlier run left of this flavor
    servers: Sequence[Mapping[str, str]] = field(default_factory=tuple)
    servers_unseen: bool = False
    cause: Cause | None = None  # None: only what the catalog states, or what a record holds

    @property
    def name(self) -> str:
        return (self.after or self.before or BLANK).name

    @property
    def action(self) -> str:
        if self.after is None:
            return "delete"
        if self.before is None:
            return "create"
        return "replace" if self.after.differs_from(self.before, FIXED_FIELDS) else "update"

    @property
    def destroys(self) -> bool:
        return self.action in ("replace", "delete")

    @property
    def fallback(self) -> Flavor | None:
        """The whole flavor to go back to. After a killed run, the live one may be only half filled."""
        if not self.resumed:
            return self.before
        whole = self.resumed.recovered(self.before)
        return self.resumed.before if self.resumed.is_open and whole != self.before and not self.destroys else whole

    @property
    def needs_backup(self) -> bool:
        """A replacement that is only being finished has had its backup, and must not wait for a writable folder."""
        is_begun = self.after and self.resumed and self.resumed.is_open and not self.resumed.is_foreign(self.before)
        return (self.destroys and not is_begun) or self.cause is Cause.EXACT or self.overwrites

    @property
    def overwrites(self) -> bool:
        """Whether a restore puts its flavor in the place of another. One that is only being finished was allowed to."""
        is_begun = self.resumed and self.resumed.is_open and self.resumed.after == self.after
        return self.cause is Cause.RESTORE and self.fallback not in (None, self.after) and not is_begun

    @property
    def removed(self) -> dict[str, list[str]]:
        """The keys and the projects that a flavor which stays has to give up."""
        before, after = self.before, self.after
        if not (before and after):
            return {}
        keys = sorted({*(before.extra_specs or ())} - {*(after.extra_specs or ())})
        projects = [] if after.is_public else sorted({*(before.access or ())} - {*(after.access or ())})
        return {"extra_specs": keys, "access": projects} if keys or projects else {}

    @property
    def needs_record(self) -> bool:
        """Whether a kill could leave the flavor in a state that nobody asked for."""
        takes_steps = self.action == "create" and self.after and (self.after.extra_specs or self.after.access)
        return bool(self.after and (self.resumed or takes_steps or self.destroys))

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"name": self.name, "action": self.action}
        if self.before and self.after:
            summary["fields"] = self.after.differs_from(self.before)
        if self.destroys:
            summary["servers"] = [dict(server) for server in self.servers]
        if self.servers_unseen:
            summary["servers_unseen"] = True
        if self.removed:
            summary["removed"] = self.removed
        return summary

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return self.before.as_entry() if self.before else {}, self.after.as_entry() if self.after else {}


def plan_changes(
    wanted: Sequence[Flavor],
    live: Mapping[str, Flavor],
    records: Mapping[str, Record],
    pruning: Pruning,
    *,
    exact: bool = False,
) -> list[FlavorChange]:
    stated = {flavor.name: flavor for flavor in wanted}
    changes = []
    for name in {**stated, **records, **live}:
        found, flavor, record = live.get(name), stated.get(name), records.get(name)
        base = record.recovered(found) if record else found
        if flavor.absent if flavor else pruning.takes(name):
            # A flavor that only its record still holds is deleted like any other, and so gets its backup.
            found, after, cause = found or base, None, Cause.ABSENT if flavor else Cause.PRUNE
        else:
            after, cause = flavor.over(base or _blank_for(flavor)) if flavor else base, None
            if exact and flavor and base and (stripped := made_exact(flavor, base)) != after:
                after, cause = stripped, Cause.EXACT
        if after != found:
            changes.append(FlavorChange(found, after, record, cause=cause))
    return changes


def _blank_for(flavor: Flavor) -> Flavor:
    """An access list that names nobody must not open a new flavor to everybody."""
    return BLANK if flavor.access is None else replace(BLANK, is_public=False)


def obstacles(changes: Sequence[FlavorChange], live: Mapping[str, Flavor], *, may_replace: bool) -> Iterator[Finding]:
    owners = {flavor.id: name for name, flavor in live.items()}
    for change in changes:
        before, after = change.before, change.after
        if after is None:
            continue
        missing = [size for size in ("vcpus", "ram") if getattr(after, size) is None]
        if missing:
            text = f"the flavor does not exist, and cannot be created without {' and '.join(missing)}. State that."
            yield Finding(Code.INCOMPLETE_FLAVOR, missing[0], text, subject=change.name)
        if owners.get(after.id, after.name) != after.name:
            fix = "To restore it, delete" if change.cause is Cause.RESTORE else "Choose another, or delete"
            text = f"the id {after.id} belongs to {owners[after.id]}. {fix} that flavor first."
            yield Finding(Code.ID_TAKEN, "id", text, subject=change.name)
        if change.overwrites and not may_replace:
            fields = after.differs_from(change.fallback or BLANK)
            text = (
                f"the flavor exists, and differs from its backup in {', '.join(fields)}. To overwrite it, set "
                "replace: true (in the playbook, flavors_replace=true). It is then backed up first."
            )
            yield Finding(Code.NEEDS_REPLACE, fields[0], text, subject=change.name)
        elif before and change.action == "replace" and not may_replace:
            yield from _needs_replace(before, after, change.resumed)
        if change.needs_record and not Record(after, change.fallback).fits:
            text = (
                f"its record would have more than {LARGEST} characters, so a killed run could lose the flavor. "
                "Shorten its description, specs or access list first."
            )
            yield Finding(Code.INVALID_FIELD, None, text, subject=change.name)


def _needs_replace(before: Flavor, after: Flavor, record: Record | None) -> Iterator[Finding]:
    fields = after.differs_from(before, FIXED_FIELDS)
    moves = ", ".join(f"{one} from {as_text(getattr(before, one))} to {as_text(getattr(after, one))}" for one in fields)
    text = f"Nova cannot change {moves} in place. Set replace: true to delete the flavor and create it again."
    if record and record.is_open and record.before and record.is_foreign(before):
        text = (
            f"an earlier run stopped while replacing this flavor, and another flavor has its name now. {text} "
            "To keep the other one, state its fields in the catalog."
        )
    elif record and record.is_open and not after.differs_from(record.after, FIXED_FIELDS):
        return  # the run that began this replacement was allowed to
    yield Finding(Code.NEEDS_REPLACE, fields[0], text, subject=after.name)


def name_clashes(wanted: Sequence[Flavor], live: Mapping[str, Flavor]) -> Iterator[Finding]:
    """Nova on MySQL takes names that differ only in letter case for one. Those that a cloud holds already may stay."""
    spellings = {name.lower(): name for name in live}
    stated = {flavor.name for flavor in wanted}
    for flavor in (one for one in wanted if one.name not in live):
        if flavor.absent:
            other = spellings.get(flavor.name.lower())
            if other is None or other in stated:
                continue
            fix = "so nothing would be deleted. Spell it as the cloud does."
        else:
            other = spellings.setdefault(flavor.name.lower(), flavor.name)
            if other == flavor.name:
                continue
            way = f"Spell it so, or delete {other} in a run of its own first." if other in live else "Rename one."
            fix = f"which Nova on MySQL refuses. {way}"
        text = f"the name differs from {'the live flavor ' * (other in live)}{other} only in letter case, {fix}"
        yield Finding(Code.DUPLICATE_NAME, "name", text, other if other in live else None, flavor.name)
