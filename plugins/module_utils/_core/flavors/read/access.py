"""Read access lists, and turn the project names of a catalog into IDs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...codes import Code
from ...errors import CloudError
from ...findings import Finding
from ...plan import Run
from ...services.keystone import Keystone
from ...services.nova import Nova
from ..exact import Unstated
from ..model import FIXED_FIELDS, Flavor
from ..plan import FlavorChange


def with_access(nova: Nova, run: Run, flavors: Iterable[Flavor]) -> dict[str, Flavor]:
    """Each private flavor costs one request, so callers ask only for those that they need."""

    def read(flavor: Flavor) -> Flavor:
        if flavor.access is not None or flavor.id is None:
            return flavor
        return replace(flavor, access=tuple(nova.access(flavor.name, flavor.id)))

    return {flavor.name: flavor for flavor in run.each(read, flavors)}


class Projects:
    def __init__(self, keystone: Keystone, run: Run) -> None:
        self._keystone = keystone
        self._run = run
        self._matches: dict[str, list[str]] = {}
        self.findings: list[Finding] = []

    def resolved(self, wanted: Sequence[Flavor], live: Mapping[str, Flavor]) -> list[Flavor]:
        """An ID that is already on the live list needs no lookup."""
        granted = {name: set(flavor.access or ()) for name, flavor in live.items()}
        present = [flavor for flavor in wanted if flavor.access and not flavor.absent]
        self._look_up(entry for one in present for entry in one.access or () if entry not in granted.get(one.name, ()))
        with_ids = {flavor.name: self._with_ids(flavor, granted.get(flavor.name, set())) for flavor in present}
        return [with_ids.get(flavor.name, flavor) for flavor in wanted]

    def still_there(self, saved: Sequence[Flavor], live: Mapping[str, Flavor]) -> list[Flavor]:
        """For backups, which hold IDs, and which nobody can correct as one would a catalog."""
        self._look_up(entry for flavor in saved for entry in flavor.access or ())
        kept = []
        for flavor in saved:
            found = live.get(flavor.name)
            stays = found.access if found and not found.differs_from(flavor, FIXED_FIELDS) else ()
            gone = [one for one in flavor.access or () if self._matches[one] != [one] and one not in (stays or ())]
            for entry in gone:
                text = f"the project {entry} of its backup does not exist, and is left out of the access list."
                self.findings.append(Finding(Code.STALE_ACCESS, "access", text, subject=flavor.name))
            kept.append(replace(flavor, access=tuple(one for one in flavor.access or () if one not in gone)))
        return kept

    def titles(self, unstated: Sequence[Unstated]) -> dict[str, str]:
        """The names of their projects by ID, as far as Keystone tells. A name is no reason to fail."""
        ids = sorted({project for one in unstated for project in one.access})
        try:
            return {project: name for project, name in zip(ids, self._run.each(self._keystone.name_of, ids)) if name}
        except CloudError:
            return {}

    def without_deleted(self, change: FlavorChange) -> FlavorChange:
        """Nova keeps a deleted project on a list, but refuses to add it: neither creation nor going back would work."""
        if not change.after or not (change.action == "replace" or change.resumed):
            return change
        record = change.resumed
        sides = [change.before, change.after, *((record.before, record.after) if record else ())]
        entries = {entry for side in sides if side for entry in side.access or ()}
        self._look_up(entries)
        gone = {entry for entry in entries if self._matches[entry] != [entry]}
        staying = set(change.before.access or ()) if change.before and not change.destroys else set()
        for entry in sorted(gone - staying):
            text = (
                f"the project {entry} no longer exists, and drops out of the access list. Remove it from the catalog."
            )
            self.findings.append(Finding(Code.STALE_ACCESS, "access", text, subject=change.name))

        def cleaned(flavor: Flavor, dropped: set[str]) -> Flavor:
            return replace(flavor, access=tuple(entry for entry in flavor.access or () if entry not in dropped))

        if record:
            before = record.before and cleaned(record.before, gone)
            record = replace(record, before=before, after=cleaned(record.after, gone))
        before = change.before and cleaned(change.before, gone - staying)
        return replace(change, before=before, after=cleaned(change.after, gone - staying), resumed=record)

    def _look_up(self, entries: Iterable[str]) -> None:
        new = sorted(set(entries) - self._matches.keys())
        self._matches.update(zip(new, self._run.each(self._keystone.projects_called, new)))

    def _with_ids(self, flavor: Flavor, granted: set[str]) -> Flavor:
        ids = set()
        for entry in flavor.access or ():
            matches = [entry] if entry in granted else self._matches[entry]
            if len(matches) == 1:
                ids.add(matches[0])
                continue
            text = (
                f"{len(matches)} domains have a project named {entry}. Give one ID: {', '.join(matches)}."
                if matches
                else f"no project has the name or ID {entry}. Correct access, or create the project first."
            )
            self.findings.append(Finding(Code.UNKNOWN_PROJECT, "access", text, subject=flavor.name))
        return replace(flavor, access=tuple(sorted(ids)))
