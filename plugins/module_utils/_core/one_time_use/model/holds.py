"""Devices that are kept out of the pool as they are, for repair or as evidence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...findings import Finding
from ...options import Names
from ...plan import matches_any
from ...spelling import closest, did_you_mean
from ...values import as_uuid, shown

Provider = Mapping[str, Any]


@dataclass(frozen=True)
class Holding:
    hold: Names = ()
    hold_aggregates: Names = ()


class Selector:
    """Providers by name, UUID or shell pattern, in any letter case."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._entries = {entry: as_uuid(entry) or entry.strip().lower() for entry in entries}

    def names(self, name: str, uuid: str | None = None) -> bool:
        return any(_names(entry, name, uuid) for entry in self._entries.values())

    def unmatched(self, providers: Mapping[str, str]) -> list[Finding]:
        """As a hold, among the one-time-use providers' names and UUIDs."""
        findings = []
        for typed, entry in self._entries.items():
            if not any(_names(entry, *provider) for provider in providers.items()):
                meant = closest(entry, providers, 1)
                hint = did_you_mean(meant, "Give a provider's name or UUID, or a pattern such as HOST_*.")
                text = f"{shown(typed)} is no one-time-use device, so it holds nothing. {hint}"
                findings.append(Finding(Code.UNMATCHED_HOLD, "hold", text, meant, subject="hold"))
        return findings


class Hold:
    def __init__(self, entries: Iterable[str], aggregates: Iterable[str]) -> None:
        self.selector = Selector(entries)
        self.aggregates = sorted(set(map(_aggregate, aggregates)))
        self.members: set[str] = set()  # of the aggregates, once they are read

    def covers(self, provider: Provider) -> bool:
        """Nova's host aggregates hold only the host's own provider, which then stands for all its devices."""
        in_aggregate = not self.members.isdisjoint((provider["uuid"], provider["root_provider_uuid"]))
        return in_aggregate or self.selector.names(provider["name"], provider["uuid"])


def _names(entry: str, name: str, uuid: str | None) -> bool:
    return entry == uuid or matches_any(name.lower(), [entry])


def _aggregate(entry: str) -> str:
    uuid = as_uuid(entry)
    if not uuid:
        raise InputError(f"hold_aggregates: {shown(entry)} is not a UUID. Placement knows an aggregate only by that.")
    return uuid
