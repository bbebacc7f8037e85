"""Carries out one change. Whatever takes several requests is recorded first, and settled once it is seen whole."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...errors import CloudError, RackwrightError
from ...nova_lock import Lock, OutdatedError
from ...retries import LONGEST_WAIT
from ...services.nova import Nova
from ..model import FIXED_FIELDS, Flavor, for_nova
from ..plan import Cause, FlavorChange
from ..records import Record, State
from .backups import Backups
from .editor import Editor, SpecsRefusedError, id_of
from .record_store import RecordStore

_LEFT_A_TRACE = {"changed": True}


class Writer:
    def __init__(
        self,
        nova: Nova,
        lock: Lock,
        store: RecordStore,
        backups: Backups,
        nova_should_validate: Callable[[str, str], bool],
    ) -> None:
        self._nova = nova
        self._lock = lock
        self._store = store
        self._backups = backups
        self._editor = Editor(nova, lock, nova_should_validate)

    def write(self, change: FlavorChange) -> None:
        self._back_up(change)
        if change.before and change.after and not change.needs_record:
            self._update(change.before, change.after)
            return
        steps = _Steps(self._nova, self._lock, self._store, self._editor, change)
        if change.after:
            steps.make()
        else:
            steps.delete()

    def _back_up(self, change: FlavorChange) -> None:
        record = change.resumed
        whole = change.before if record and record.is_foreign(change.before) else change.fallback or change.before
        is_replaced = change.action == "replace" and change.cause is not Cause.RESTORE
        cause = Cause.REPLACE if is_replaced or change.cause is None else change.cause
        if whole and change.needs_backup:
            self._backups.save(whole, change.after, cause)
        elif whole and change.destroys:
            with suppress(RackwrightError):
                if not self._backups.ends_with(whole, change.after):  # the run that began this may have saved it
                    self._backups.save(whole, change.after, cause)

    def _update(self, before: Flavor, after: Flavor) -> None:
        try:
            self._editor.fill(before, after, trusted=before)
        except SpecsRefusedError:
            raise
        except CloudError as error:
            raise RackwrightError(str(error), {"changed": error.status != 403}) from None


class _Steps:
    """The requests that create, replace or delete one flavor, and its record as they go."""

    def __init__(self, nova: Nova, lock: Lock, store: RecordStore, editor: Editor, change: FlavorChange) -> None:
        self._nova = nova
        self._lock = lock
        self._store = store
        self._editor = editor
        self._change = change
        flavor = change.after or change.fallback or change.before
        assert flavor is not None
        # Our own ID lets us find the flavor again if Nova's answer is lost.
        self._flavor = replace(flavor, id=flavor.id or str(uuid.uuid4()))
        state, before = (State.OPEN, change.fallback) if change.after else (State.GONE, None)
        self._record = replace(change.resumed or Record(flavor), after=self._flavor, before=before, state=state)

    def make(self) -> None:
        found, trusted = self._change.before, self._record.before
        if self._change.needs_record:
            self._record = self._store.put(self._record)
        try:
            if found and self._change.destroys:
                self._delete(found)
                found = None
            self._editor.fill(found or self._create(self._flavor), self._flavor, trusted)
        except CloudError as error:
            raise self._go_back(error) from None
        self._settle(self._flavor)

    def delete(self) -> None:
        found, earlier = self._change.before, self._change.resumed
        assert found is not None
        if earlier and earlier.is_open:  # that run's create may be on its way, and would leave the flavor bare
            self._record = self._record.kept_from(self._nova.now())
        if not earlier or self._editor.read(found):  # the ID of a missing flavor may be another's by now
            self._delete(found)
        if self._editor.read(found):
            raise CloudError(f"Nova took the delete of {found.name}, and still has it. Check any proxy.", 409)
        self._settle(None)

    def _create(self, flavor: Flavor) -> Flavor:
        self._lock.keep()
        try:
            self._nova.create(for_nova(flavor))
        except CloudError as error:
            if error.status == 409:
                self._yield_to_rival(flavor, error)
            if _is_unanswered(error) and self._record.before is None:
                self._record = self._record.kept_from(self._nova.now())
            raise
        return replace(flavor, extra_specs={}, access=())

    def _yield_to_rival(self, flavor: Flavor, conflict: CloudError) -> None:
        """What took the name is not ours to remove. It may be a late create of an earlier run, and need filling."""
        if not self._editor.read(flavor):
            if self._record.before:
                return
            self._store.settle(self._record, None)
        raise OutdatedError(str(conflict)) from None

    def _delete(self, flavor: Flavor) -> None:
        self._lock.renew()
        try:
            self._nova.delete(flavor.name, id_of(flavor), repeatable=False)
        except CloudError as error:
            if not _is_unanswered(error):
                raise
            self._repeat_delete(flavor, error)

    def _repeat_delete(self, flavor: Flavor, cause: CloudError) -> None:
        """Once a second copy is sent, the cloud no longer shows whether one is still on its way. So the record must."""
        self._record = self._record.kept_from(self._nova.now())
        if (cause.retry_after or 0) > LONGEST_WAIT:
            raise cause
        time.sleep(cause.retry_after or 0)
        try:
            self._record = self._store.put(self._record)
        except CloudError:
            raise cause from None
        try:
            self._nova.delete(flavor.name, id_of(flavor), repeatable=True)
        except CloudError as error:
            error.follows_doubt = True
            raise
        finally:
            self._record = self._record.kept_from(self._nova.now())

    def _go_back(self, cause: CloudError) -> RackwrightError:
        old, name = self._record.before, self._flavor.name
        try:
            self._restore(old)
            self._store.settle(self._record, old)
        except CloudError as second:
            state = f"The old {name} could not be put back:" if old else f"{name} may be half made."
            way_out = "The next run restores it from its record." if self._record.ids else "Run again."
            return RackwrightError(f"{cause} {state} {second} {way_out}", _LEFT_A_TRACE)
        outcome = f"The old {name} is back as it was." if old else f"{name} was not created."
        return RackwrightError(f"{cause} {outcome}", {"changed": old != self._change.before})

    def _restore(self, old: Flavor | None) -> None:
        made = self._editor.read(self._flavor)
        if made and (old is None or made.differs_from(old, FIXED_FIELDS)):
            # A run that finds the new flavor expects no delete of it, unless the record says so.
            keep_until = self._record.keep_until
            self._record = replace(self._store.put(self._record.kept_from(self._nova.now())), keep_until=keep_until)
            self._delete(made)
        if old:
            self._editor.fill(self._editor.read(old) or self._create(old), old, trusted=old)

    def _settle(self, flavor: Flavor | None) -> None:
        try:
            self._store.settle(self._record, flavor)
        except CloudError as error:
            text = f"{error} The change to {self._flavor.name} is made, and the next run settles its record."
            raise RackwrightError(text, _LEFT_A_TRACE) from None


def _is_unanswered(error: CloudError) -> bool:
    """Nova itself may have said nothing, and still be at work on the request."""
    return error.status in (None, 502, 503, 504) and not error.was_refused
