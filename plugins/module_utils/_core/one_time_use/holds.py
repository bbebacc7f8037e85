"""Devices that are kept out of the pool as they are, for repair or as evidence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import Finding
from ..plan import matches_any
from ..services.placement import Placement
from ..spelling import closest, did_you_mean
from ..values import as_uuid, shown

Provider = Mapping[str, Any]


class Hold:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._entries = {entry: as_uuid(entry) or entry.strip().lower() for entry in options["hold"]}
        self._aggregates = [_aggregate(entry) for entry in options["hold_aggregates"]]
        self._members: set[str] = set()

    def read_members(self, placement: Placement) -> None:
        if self._aggregates:
            members = placement.providers({"member_of": f"in:{','.join(self._aggregates)}"})
            self._members = {member["uuid"] for member in members}

    def covers(self, provider: Provider) -> bool:
        """Nova's host aggregates hold only the host's own provider, which then stands for all its devices."""
        in_aggregate = not self._members.isdisjoint((provider["uuid"], provider["root_provider_uuid"]))
        return in_aggregate or any(_names(entry, provider) for entry in self._entries.values())

    def unmatched(self, providers: Sequence[Provider]) -> list[Finding]:
        findings = []
        for typed, entry in self._entries.items():
            if not any(_names(entry, provider) for provider in providers):
                meant = closest(entry, [provider["name"] for provider in providers], 1)
                hint = did_you_mean(meant, "Give a provider's name or UUID, or a pattern such as HOST_*.")
                text = f"{shown(typed)} is no one-time-use device, so it holds nothing. {hint}"
                findings.append(Finding(Code.UNMATCHED_HOLD, "hold", text, meant, subject="hold"))
        return findings


def _names(entry: str, provider: Provider) -> bool:
    return entry == provider["uuid"] or matches_any(provider["name"].lower(), [entry])


def _aggregate(entry: str) -> str:
    uuid = as_uuid(entry)
    if not uuid:
        raise InputError(f"hold_aggregates: {shown(entry)} is not a UUID. Placement knows an aggregate only by that.")
    return uuid
