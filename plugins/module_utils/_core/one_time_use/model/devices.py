"""A one-time-use device as one scan saw it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime, timezone
from typing import Any

from ...releases import Release, Span

TRAIT = "HW_PCI_ONE_TIME_USE"
BURNING = Span(Release.FLAMINGO)  # the releases whose Nova burns a device
FREE, IN_USE, BURNED, EXPOSED = STATES = ("free", "in_use", "burned", "exposed")
MOST = 2**31 - 1  # Placement's largest integer


@dataclass(frozen=True)
class Device:
    provider: str
    uuid: str
    host: str | None
    address: str | None
    resource_class: str
    generation: int
    state: str
    held: bool = False
    surveyed_at: str = ""  # sorts as text; empty is before all others

    @property
    def needs_burning(self) -> bool:
        return self.state == EXPOSED or (self.held and self.state == FREE)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_burn(self) -> dict[str, Any]:
        """An entry for placement_reserved. It has no generation, because burning is safe at any."""
        return {"provider": self.uuid, "resource_class": self.resource_class, "reserved": "total"}

    def to_release(self) -> dict[str, Any]:
        return {**self.to_burn(), "reserved": 0, "generation": self.generation}


def state_of(inventory: Mapping[str, Any], used: int) -> str:
    if inventory["reserved"] >= inventory["total"]:
        return IN_USE if used else BURNED
    return EXPOSED if used else FREE


def now() -> str:
    return timestamp(datetime.now(timezone.utc))


def timestamp(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).isoformat(timespec="microseconds")
