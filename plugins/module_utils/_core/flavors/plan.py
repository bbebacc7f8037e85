"""Compare the wanted flavors with the live ones. Nothing here reads or writes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..codes import Code
from ..findings import Finding
from ..plan import Pruning
from ..values import as_text
from .backups import Backup
from .model import BLANK, FIXED_FIELDS, Flavor


@dataclass(frozen=True)
class FlavorChange:
    before: Flavor | None
    after: Flavor | None
    resumed: Backup | None = None  # the killed replacement that this change finishes
    servers: Sequence[Mapping[str, str]] = field(default_factory=tuple)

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

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"name": self.name, "action": self.action}
        if self.before and self.after:
            summary["fields"] = self.after.differs_from(self.before)
        if self.destroys:
            summary["servers"] = [dict(server) for server in self.servers]
        return summary

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return self.before.as_entry() if self.before else {}, self.after.as_entry() if self.after else {}


def plan_changes(
    wanted: Sequence[Flavor], live: Mapping[str, Flavor], pending: Sequence[Backup], pruning: Pruning
) -> list[FlavorChange]:
    stated = {flavor.name: flavor for flavor in wanted}
    resumed = {backup.before.name: backup for backup in pending if _is_resumable(backup, live.get(backup.before.name))}
    changes = []
    for name in {**stated, **resumed, **live}:
        found, flavor, backup = live.get(name), stated.get(name), resumed.get(name)
        if flavor.absent if flavor else pruning.takes(name):
            after = None
        else:
            base = recovered(backup, found) if backup else found
            after = flavor.over(base or _blank_for(flavor)) if flavor else base
        if after != found:
            changes.append(FlavorChange(found, after, backup))
    return changes


def _blank_for(flavor: Flavor) -> Flavor:
    """An access list that names nobody must not open a new flavor to everybody."""
    return BLANK if flavor.access is None else replace(BLANK, is_public=False)


def _is_resumable(backup: Backup, found: Flavor | None) -> bool:
    """A flavor that is neither side of the backup was made by someone else since."""
    sides = filter(None, (backup.before, backup.after))
    return found is None or any(not found.differs_from(side, FIXED_FIELDS) for side in sides)


def recovered(backup: Backup, found: Flavor | None) -> Flavor:
    """The flavor as it would be had the killed run got to its end, or to the end of its way back."""
    if found is None:
        return backup.after or backup.before
    saved = backup.after if backup.after and not found.differs_from(backup.after, FIXED_FIELDS) else backup.before
    specs = {**(saved.extra_specs or {}), **(found.extra_specs or {})}
    return replace(found, extra_specs=specs, access=tuple(sorted({*(saved.access or ()), *(found.access or ())})))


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
            text = f"the id {after.id} belongs to {owners[after.id]}. Choose another, or delete that flavor first."
            yield Finding(Code.ID_TAKEN, "id", text, subject=change.name)
        was_agreed = (
            change.resumed and change.resumed.after and not after.differs_from(change.resumed.after, FIXED_FIELDS)
        )
        if before and change.action == "replace" and not (may_replace or was_agreed):
            fields = after.differs_from(before, FIXED_FIELDS)
            moves = ", ".join(
                f"{one} from {as_text(getattr(before, one))} to {as_text(getattr(after, one))}" for one in fields
            )
            text = f"Nova cannot change {moves} in place. Set replace: true to delete the flavor and create it again."
            yield Finding(Code.NEEDS_REPLACE, fields[0], text, subject=change.name)
