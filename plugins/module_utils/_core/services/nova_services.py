"""Nova's record of its compute services."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..cloud import Cloud

_VERSION = (2, 53)


class Heartbeat(NamedTuple):
    host: str
    is_up: bool
    reported_at: str | None


class ComputeServices:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("compute", "Nova", 2)

    def heartbeat(self, names: Collection[str]) -> Heartbeat | None:
        return heartbeat_among(self.heartbeats(), names)

    def heartbeats(self) -> list[Heartbeat]:
        query = {"binary": "nova-compute"}
        found = self._api.call("list the compute services", "GET", "os-services", version=_VERSION, query=query)
        return [Heartbeat(one["host"], one.get("state") == "up", one.get("updated_at")) for one in found["services"]]


def heartbeat_among(heartbeats: Sequence[Heartbeat], names: Collection[str]) -> Heartbeat | None:
    """Of the service with one of these lower-case names. Often only it, or only its hypervisor, has a domain."""
    short = {name.partition(".")[0] for name in names}
    exact = [one for one in heartbeats if one.host.lower() in names]
    matches = exact or [one for one in heartbeats if one.host.lower().partition(".")[0] in short]
    return matches[0] if len(matches) == 1 else None
