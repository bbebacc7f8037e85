"""Set the reserved counts of providers. For each: read, decide, and write at the generation that was read."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ...codes import Code
from ...errors import CloudError
from ...findings import Finding, Notes
from ...plan import Run
from ...services.placement import CONCURRENT_UPDATE, Placement, Reading
from ...spelling import closest, did_you_mean
from ...standard_names import CUSTOM
from ...values import as_uuid
from ..model.addresses import host_and_address
from ..model.devices import TRAIT
from ..model.holds import Hold, Provider
from .parse import Reservation, contradictions

_ATTEMPTS = 6

Answer = TypeVar("Answer")


class Refusal(Exception):
    def __init__(self, code: Code, key: str | None, text: str, suggestion: str | None = None) -> None:
        self.finding = Finding(code, key, text, suggestion)


@dataclass(frozen=True)
class Outcome:
    name: str
    uuid: str
    generation: int  # after the write
    before: Mapping[str, int]  # reserved, by resource class
    after: Mapping[str, int]

    def inventories(self) -> list[dict[str, Any]]:
        shared = {"provider": self.name, "uuid": self.uuid, "generation": self.generation}
        return [{**shared, "resource_class": name, "reserved": count} for name, count in self.after.items()]

    def summary(self) -> dict[str, Any]:
        counts = {"before": dict(self.before), "after": dict(self.after)}
        return {"name": self.name, "action": "update", "uuid": self.uuid, **counts}

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return {"reserved": dict(self.before)}, {"reserved": dict(self.after)}


class Reserving:
    """One provider's failure becomes a finding, so that it does not stop the others."""

    def __init__(self, hold: Hold, run: Run, notes: Notes, *, conflicts: str) -> None:
        self._hold, self._run, self._notes, self._conflicts = hold, run, notes, conflicts
        self._failures: list[Finding] = []
        self._in_doubt: set[str] = set()
        self.outcomes: list[Outcome] = []

    def apply(self, placement: Placement, reservations: Sequence[Reservation]) -> None:
        groups = self._by_provider(placement, reservations)
        if contradicting := [one for provider, group in groups for one in contradictions(provider["name"], group)]:
            self._note_failures()
            self._notes.add_or_stop(contradicting)
        reserver = Reserver(placement, self._hold, self._run.check_mode, self._in_doubt)
        tried = self._run.each(lambda pair: self._attempt(lambda: reserver.apply(*pair), pair[0]["name"]), groups)
        self.outcomes += filter(None, tried)
        self._note_failures()

    def result(self) -> dict[str, Any]:
        result = self._run.result([one for one in self.outcomes if one.before != one.after], self._notes.findings)
        return {**result, "changed": result["changed"] or bool(self._in_doubt)}

    def _by_provider(
        self, placement: Placement, reservations: Sequence[Reservation]
    ) -> list[tuple[Provider, list[Reservation]]]:
        names = list(dict.fromkeys(reservation.provider for reservation in reservations))
        providers = self._run.each(lambda name: self._attempt(lambda: find_provider(placement, name), name), names)
        by_name = dict(zip(names, providers))
        groups: dict[str, tuple[Provider, list[Reservation]]] = {}
        for reservation in reservations:
            if provider := by_name[reservation.provider]:
                groups.setdefault(provider["uuid"], (provider, []))[1].append(reservation)
        return list(groups.values())

    def _attempt(self, action: Callable[[], Answer], subject: str) -> Answer | None:
        try:
            return action()
        except Refusal as refusal:
            self._failures.append(refusal.finding.about(subject))
        except CloudError as error:
            code, key = (Code.UNKNOWN_INVENTORY, "provider") if error.status == 404 else (Code.WRITE_FAILED, None)
            self._failures.append(Finding(code, key, str(error), subject=subject))
        return None

    def _note_failures(self) -> None:
        """Sorted, because they come in the order in which threads end."""
        ordered, self._failures = sorted(self._failures, key=lambda finding: finding.subject), []
        is_lenient = self._conflicts == "warn"
        self._notes.add(one._replace(lenient=True) if is_lenient and _is_conflict(one) else one for one in ordered)


def _is_conflict(finding: Finding) -> bool:
    """A provider that is gone has changed since the scan, too."""
    return finding.code is Code.STALE_GENERATION or (finding.code, finding.key) == (Code.UNKNOWN_INVENTORY, "provider")


def find_provider(placement: Placement, text: str) -> Provider:
    uuid, (host, address) = as_uuid(text), host_and_address(text)
    queries = [{"uuid": uuid}] if uuid else []
    names = [text, f"{host}_{address.upper()}"] if address else [text]  # Nova's spelling of the address
    for query in [*queries, *({"name": name} for name in dict.fromkeys(names))]:
        for provider in placement.providers(query):
            return provider
    raise Refusal(Code.UNKNOWN_INVENTORY, "provider", "Placement has no such provider. Scan again, or correct it.")


@dataclass(frozen=True)
class Reserver:
    placement: Placement
    hold: Hold
    check_mode: bool
    in_doubt: set[str]  # providers that a failed write may have changed

    def apply(self, provider: Provider, reservations: Sequence[Reservation]) -> Outcome:
        stated = next((one.generation for one in reservations if one.generation is not None), None)
        before = None
        for _ in range(_ATTEMPTS):
            generation, inventories = self.placement.read(provider["uuid"], "inventories")
            wanted = dict(_wanted(reservation, inventories) for reservation in reservations)
            found = {name: inventories[name]["reserved"] for name in wanted}
            if found == wanted:  # after an attempt, perhaps by a write of ours whose answer was lost
                return Outcome(provider["name"], provider["uuid"], generation, before or found, wanted)
            before = found
            if stated not in (None, generation):
                text = f"It is at generation {generation}, not {stated}, so reserved stays as it is. Scan again."
                raise Refusal(Code.STALE_GENERATION, "generation", text)
            if any(wanted[name] < found[name] for name in wanted):
                self._allow_lowering(provider, stated)
            edited = {name: {**one, "reserved": wanted.get(name, one["reserved"])} for name, one in inventories.items()}
            written = self._write(provider, Reading(generation, edited))
            if written is not None:
                return Outcome(provider["name"], provider["uuid"], written, found, wanted)
        raise Refusal(Code.WRITE_FAILED, None, f"Others wrote to it first, {_ATTEMPTS} times in a row. Run again.")

    def _write(self, provider: Provider, inventories: Reading) -> int | None:
        """None if another write came first."""
        if self.check_mode:
            return inventories.generation + 1
        try:
            return self.placement.write_inventories(provider["uuid"], inventories)
        except CloudError as error:
            if error.code != CONCURRENT_UPDATE:
                if not error.was_refused:
                    self.in_doubt.add(provider["uuid"])
                raise
            return None

    def _allow_lowering(self, provider: Provider, stated: int | None) -> None:
        """These readings need no generation of their own: whatever could outdate them also fails the write."""
        if self.hold.covers(provider):
            raise Refusal(Code.DEVICE_HELD, None, "It is on hold, so it stays reserved.")
        if TRAIT not in self.placement.read(provider["uuid"], "traits").content:
            return
        if any(self.placement.read(provider["uuid"], "usages").content.values()):
            text = "This one-time-use device is in use, so it stays reserved. Clean and release it after its user."
            raise Refusal(Code.RELEASE_REFUSED, "reserved", text)
        if stated is None:
            text = "Releasing a one-time-use device needs generation. Give the one from the scan before its cleaning."
            raise Refusal(Code.RELEASE_REFUSED, "generation", text)


def _wanted(reservation: Reservation, inventories: Mapping[str, Any]) -> tuple[str, int]:
    name = reservation.resource_class
    if name not in inventories:
        meant = CUSTOM + name if CUSTOM + name in inventories else closest(name, inventories)
        hint = did_you_mean(meant, f"It has {', '.join(sorted(inventories)) or 'none at all'}.")
        raise Refusal(Code.UNKNOWN_INVENTORY, "resource_class", f"It has no inventory of {name}. {hint}", meant)
    total = inventories[name]["total"]
    if reservation.reserved is not None and reservation.reserved > total:
        text = f"reserved is {reservation.reserved}, and the total of {name} is {total}. Give at most that."
        raise Refusal(Code.INVALID_FIELD, "reserved", text)
    return name, total if reservation.reserved is None else reservation.reserved
