"""Writes the records. None is ever changed: a run makes its own, so that no late request of another can close it."""

from __future__ import annotations

import uuid
from contextlib import suppress
from dataclasses import replace

from ...errors import CloudError
from ...nova_lock import Lock, OutdatedError
from ...services.nova import Nova
from ..model import Flavor
from ..records import RECORD_PREFIX, Record, State


class RecordStore:
    def __init__(self, nova: Nova, lock: Lock) -> None:
        self._nova = nova
        self._lock = lock
        self.unfinished: dict[str, Record] = {}  # what this run has opened and not settled

    def put(self, record: Record) -> Record:
        """Store it in place of those that its `ids` name."""
        flavor_id = f"{RECORD_PREFIX}{uuid.uuid4().hex}"
        # Of two runs, the one that won the lock later has the higher serial.
        stored = replace(record, serial=max(record.serial + 1, self._lock.since * 1000), ids=(flavor_id,))
        self._lock.keep()
        try:
            self._nova.create_internal(f"record flavor {record.name}", flavor_id, flavor_id, stored.as_description())
            self._lock.renew()  # so whoever takes the lock over later finds this record
        except (CloudError, OutdatedError) as error:
            with suppress(CloudError):
                self._nova.delete_internal(flavor_id)
            error.result.setdefault("changed", False)
            raise
        if stored.is_open:
            self.unfinished[record.name] = stored
        self._remove(record)
        return stored

    def settle(self, record: Record, flavor: Flavor | None) -> None:
        """`flavor` was seen whole, or is rightly missing. The record stays only while a late request may come."""
        if record.keep_until > self._lock.since:
            state = State.WHOLE if flavor else State.GONE
            self.put(replace(record, after=flavor or record.after, before=None, state=state))
        elif record.ids:
            self._lock.renew()  # or the pages of a new owner's listing could show a bare flavor and no record
            self._remove(record)
        self.unfinished.pop(record.name, None)

    def _remove(self, record: Record) -> None:
        for flavor_id in record.ids:
            self._nova.delete_internal(flavor_id)
