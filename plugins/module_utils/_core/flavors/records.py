"""What a flavor must become, as the cloud keeps it between runs. See "Records" in docs/flavors.md for the format."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ..files.versioned import Format
from ..services.nova_internal import INTERNAL_PREFIX
from .model import FIXED_FIELDS, Flavor, from_stored

FORMAT = 2
RECORD_PREFIX = f"{INTERNAL_PREFIX}record-"
LARGEST = 65_000  # of a description's 65,535 characters, for the two sides
LATE_LIMIT = 900  # seconds after which a request that got no answer is taken to be lost


class State(Enum):
    OPEN = "open"  # the flavor may be missing or half made
    WHOLE = "whole"  # it was made good, and a late delete may still hit it
    GONE = "gone"  # it is meant to be missing, and a late request may still come


@dataclass(frozen=True)
class Record:
    after: Flavor
    before: Flavor | None = None  # what to go back to. None: nothing, as for a new flavor
    state: State = State.OPEN
    keep_until: int = 0  # Unix time, by Nova's clock
    serial: int = 0  # of two records of one flavor, the higher counts
    ids: tuple[str, ...] = ()  # of the internal flavors that hold it, or an older one

    @property
    def name(self) -> str:
        return self.after.name

    @property
    def is_open(self) -> bool:
        return self.state is State.OPEN

    @property
    def fits(self) -> bool:
        return len(_compact(_sides(self))) <= LARGEST

    def is_foreign(self, found: Flavor | None) -> bool:
        """Whether something else has taken the name: a flavor with another ID or visibility."""
        return found is not None and all(found.differs_from(side, ("id", "is_public")) for side in self._both)

    def recovered(self, found: Flavor | None) -> Flavor | None:
        """The flavor as it would be had the run got to its end, or to the end of its way back."""
        if found is None:
            return None if self.state is State.GONE else self.after
        if self.is_foreign(found):
            return self.after if self.is_open and self.before else found
        side = next((side for side in self._both if not found.differs_from(side, FIXED_FIELDS)), None)
        saved, is_bare = side or self.after, not (found.extra_specs or found.access)
        # Any other flavor was whole at some time, so what it lacks was taken from it on purpose.
        lacks_parts = (side or is_bare) if self.is_open else (is_bare and saved.extra_specs)
        if not lacks_parts:
            return found
        specs = {**(saved.extra_specs or {}), **(found.extra_specs or {})}
        return replace(found, extra_specs=specs, access=tuple(sorted({*(saved.access or ()), *(found.access or ())})))

    def is_unfinished(self, found: Flavor | None) -> bool:
        return self.is_open or self.recovered(found) != found

    def taken_over(self, found: Flavor | None, now: int) -> Record:
        """While the old flavor stands, the delete of the run that wrote this record may be on its way."""
        is_doomed = self.before and found and found.differs_from(self.after, FIXED_FIELDS)
        return self.kept_from(now) if self.is_open and (is_doomed or self.keep_until) else self

    def kept_from(self, now: int) -> Record:
        return replace(self, keep_until=max(self.keep_until, now + LATE_LIMIT))

    def as_description(self) -> str:
        head = {"format": FORMAT, "state": self.state.value, "keep_until": self.keep_until, "serial": self.serial}
        return _compact({**head, **_sides(self)})

    @property
    def _both(self) -> list[Flavor]:
        return [self.after, self.before] if self.before else [self.after]


def records_in(internal: Iterable[Mapping[str, Any]]) -> dict[str, Record]:
    """By the name of their flavor. A run that is killed while it renews a record leaves two."""
    found = [_read(body) for body in internal if body["name"].startswith(RECORD_PREFIX)]
    newest: dict[str, Record] = {}
    for record in sorted(found, key=lambda one: (one.serial, one.is_open)):
        older = newest.get(record.name, record)
        ids = tuple(sorted({*older.ids, *record.ids}))
        newest[record.name] = replace(record, keep_until=max(older.keep_until, record.keep_until), ids=ids)
    return newest


def _sides(record: Record) -> dict[str, Any]:
    after, before = record.after, record.before
    if before:
        return {"after": after.as_entry(), "before": {one: getattr(before, one) for one in before.differs_from(after)}}
    sides = {"after": after.as_entry(), "before": None}
    # A description needs no record to survive a kill: Nova takes it with the create.
    is_long = len(_compact(sides)) > LARGEST
    return {**sides, "after": replace(after, description="").as_entry()} if is_long else sides


def _compact(data: Mapping[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":"))


def _read(body: Mapping[str, Any]) -> Record:
    way_out = f"Check that the flavor which it describes is whole, then delete {body['id']}."
    record = Format(FORMAT, _parse, way_out).load(body["description"], f"The record in the flavor {body['id']}")
    return replace(record, ids=(body["id"],))


def _parse(data: Mapping[str, Any]) -> Record:
    after = from_stored(data["after"])
    # The entry of a public flavor leaves out its empty access list, which a private one may share.
    before = None if data["before"] is None else from_stored({"access": [], **data["after"], **data["before"]})
    if not all(type(data[number]) is int for number in ("keep_until", "serial")):
        raise ValueError(data)
    return Record(after, before, State(data["state"]), data["keep_until"], data["serial"])
