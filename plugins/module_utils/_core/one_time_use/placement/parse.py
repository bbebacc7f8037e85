"""The list that placement_reserved takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...findings import Finding
from ...standard_names import normalised
from ...values import as_text
from ..model.devices import MOST

_VOCABULARY = Vocabulary(
    {
        "provider": ("resource_provider",),
        "resource_class": ("class",),
        "reserved": (),
        "generation": ("resource_provider_generation",),
    }
)


class Reservation(NamedTuple):
    provider: str
    resource_class: str
    reserved: int | None  # None: the inventory's total
    generation: int | None


def parse_reservations(entries: Sequence[Mapping[str, Any]]) -> tuple[list[Reservation], list[Finding]]:
    reservations, findings = [], []
    for number, entry in enumerate(entries, 1):
        fields = Fields(entry, _VOCABULARY)
        for field in ("provider", "resource_class", "reserved"):
            if str(fields.stated.get(field, "")).strip() == "":
                fields.refuse(field, f"{field} is missing. Each entry needs provider, resource_class and reserved.")
        is_total = (as_text(fields.stated.get("reserved")) or "").strip().lower() == "total"
        reservation = Reservation(
            (fields.text("provider") or "").strip(),
            normalised((fields.text("resource_class") or "").strip()),
            None if is_total else fields.integer("reserved", 0, MOST),
            fields.integer("generation", 0, MOST),
        )
        reservations.append(reservation)
        found = [*fields.findings, *map(_VOCABULARY.unknown, fields.others)]
        findings += [finding.about(reservation.provider or f"inventories, entry {number}") for finding in found]
    return reservations, findings


def contradictions(name: str, reservations: Iterable[Reservation]) -> list[Finding]:
    """Among the entries for one provider, which may name it in two ways."""
    wanted: dict[str, set[int | None]] = {}
    generations = set()
    for reservation in reservations:
        wanted.setdefault(reservation.resource_class, set()).add(reservation.reserved)
        generations.add(reservation.generation)
    twice = [f"reserved of {resource_class}" for resource_class, counts in wanted.items() if len(counts) > 1]
    twice += ["generation"] if len(generations - {None}) > 1 else []
    return [Finding(Code.DUPLICATE_NAME, None, f"{what} has two values. Keep one.", subject=name) for what in twice]
