"""The only code that writes flavors."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..errors import CloudError, RackwrightError
from ..services.nova import Nova
from .backups import Backup, Backups
from .model import Flavor, for_nova
from .plan import FlavorChange, recovered

_LEFT_A_TRACE = {"changed": True}
_UNANSWERED = (None, 502, 504)  # Nova itself said nothing, and may still be at work on the request


class Writer:
    def __init__(self, nova: Nova, backups: Backups, nova_should_validate: Callable[[str], bool]) -> None:
        self._nova = nova
        self._backups = backups
        self._nova_should_validate = nova_should_validate

    def write(self, change: FlavorChange) -> None:
        before, after = change.before, change.after
        if before and after and change.action == "replace":
            self._replace(_whole(change, before), after)
        elif before and after:
            self._update(before, after, trusted=change.resumed.before if change.resumed else before)
        elif after:
            self._create_or_leave_nothing(after, change.resumed)
        elif before:
            self._delete(before)
        if change.resumed:
            self._backups.close(change.name)

    def _delete(self, flavor: Flavor) -> None:
        self._backups.save(Backup(flavor, None))
        self._nova.delete(flavor.name, _id(flavor))

    def _create_or_leave_nothing(self, flavor: Flavor, resumed: Backup | None) -> None:
        # Our own ID lets us find the flavor again if Nova's answer is lost.
        flavor = replace(flavor, id=flavor.id or str(uuid.uuid4()))
        if resumed:
            self._create_or_go_back(resumed.before, flavor)
            return
        try:
            self._create(flavor, trusted=None)
        except _NotCreatedError:
            raise
        except CloudError as error:
            try:
                self._remove(flavor)
            except CloudError as second:
                raise RackwrightError(f"{error} {flavor.name} may be half made. {second}", _LEFT_A_TRACE) from None
            raise RackwrightError(f"{error} {flavor.name} was not created.") from None

    def _replace(self, before: Flavor, after: Flavor) -> None:
        self._backups.save(Backup(before, after))
        try:
            self._nova.delete(before.name, _id(before))
        except CloudError as error:
            if not error.was_refused:
                raise self._go_back(before, after, error) from None
            self._backups.close(before.name)
            raise
        self._create_or_go_back(before, after)
        self._backups.close(before.name)

    def _create_or_go_back(self, before: Flavor, after: Flavor) -> None:
        try:
            self._create(after, trusted=before)
        except CloudError as error:
            raise self._go_back(before, after, error, created=not isinstance(error, _NotCreatedError)) from None

    def _go_back(self, before: Flavor, after: Flavor, cause: CloudError, *, created: bool = False) -> RackwrightError:
        try:
            if created:
                self._remove(after)
            if self._nova.name_of(_id(before)) != before.name:
                self._create(before, trusted=before)
        except CloudError as second:
            path = self._backups.pending_path(before.name)
            text = (
                f"{cause} The old {before.name} could not be put back: {second} The next run restores it from {path}."
            )
            return RackwrightError(text, _LEFT_A_TRACE)
        if cause.status in _UNANSWERED or cause.follows_doubt:
            return RackwrightError(
                f"{cause} The old {before.name} is in place. In case Nova still acts on that request, "
                "its backup stays pending for the next run."
            )
        self._backups.close(before.name)
        return RackwrightError(f"{cause} The old {before.name} is back as it was.")

    def _create(self, flavor: Flavor, trusted: Flavor | None) -> None:
        try:
            self._nova.create(for_nova(flavor))
        except CloudError as error:
            raise _NotCreatedError(str(error), error.status) if error.was_refused else error from None
        self._fill(replace(flavor, extra_specs={}, access=()), flavor, trusted)

    def _remove(self, flavor: Flavor) -> None:
        if self._nova.name_of(_id(flavor)) == flavor.name:
            self._nova.delete(flavor.name, _id(flavor))

    def _update(self, before: Flavor, after: Flavor, trusted: Flavor) -> None:
        try:
            self._fill(before, after, trusted)
        except _SpecsRefusedError:
            raise
        except CloudError as error:
            raise RackwrightError(str(error), {"changed": error.status != 403}) from None

    def _fill(self, found: Flavor, wanted: Flavor, trusted: Flavor | None) -> None:
        """Set all that Nova changes in place. The likeliest refusal comes first, and access is granted last."""
        name, flavor_id = wanted.name, _id(wanted)
        old, new = found.extra_specs or {}, wanted.extra_specs or {}
        # MySQL takes keys that differ only in letter case for one key, so the old spelling has to go first.
        respelled = {key for key in old.keys() - new.keys() if key.lower() in map(str.lower, new)}
        for key in sorted(respelled):
            self._nova.unset_spec(name, flavor_id, key)
        try:
            self._set_specs(wanted, {key: value for key, value in new.items() if old.get(key) != value}, trusted)
        except _SpecsRefusedError:
            if respelled:
                self._nova.set_specs(name, flavor_id, {key: old[key] for key in respelled}, validated=False)
            raise
        for key in sorted(old.keys() - new.keys() - respelled):
            self._nova.unset_spec(name, flavor_id, key)
        if found.description != wanted.description:
            self._nova.describe(name, flavor_id, wanted.description)
        had, gets = set(found.access or ()), set(wanted.access or ())
        for project in sorted(had - gets):
            self._nova.revoke(name, flavor_id, project)
        for project in sorted(gets - had):
            self._nova.grant(name, flavor_id, project)

    def _set_specs(self, flavor: Flavor, specs: Mapping[str, str], trusted: Flavor | None) -> None:
        """What the cloud already held goes back unvalidated, so that a stricter Nova cannot make us lose it."""
        held = (trusted.extra_specs if trusted else None) or {}
        checked = {
            key: value for key, value in specs.items() if held.get(key) != value and self._nova_should_validate(key)
        }
        unchecked = {key: value for key, value in specs.items() if key not in checked}
        try:
            if checked:
                self._nova.set_specs(flavor.name, _id(flavor), checked, validated=True)
        except CloudError as error:
            if error.status != 400:
                raise
            raise _SpecsRefusedError(
                f"{error} This cloud refuses a good extra spec: its Nova is older, or has a rule of its own. "
                "To write the key without Nova's validation, add it to allow.",
                error.status,
            ) from None
        if unchecked:
            self._nova.set_specs(flavor.name, _id(flavor), unchecked, validated=False)


class _NotCreatedError(CloudError):
    """Nova refused the flavor itself, so whatever has its ID is not ours to remove."""


class _SpecsRefusedError(CloudError):
    """Nova refused the first write to a flavor, and kept none of it."""


def _whole(change: FlavorChange, found: Flavor) -> Flavor:
    """The flavor to go back to. After a killed run, the live one may be only half filled."""
    return recovered(change.resumed, found) if change.resumed else found


def _id(flavor: Flavor) -> str:
    assert flavor.id is not None
    return flavor.id
