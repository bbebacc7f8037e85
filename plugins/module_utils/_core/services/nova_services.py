"""Nova's record of its compute services."""

from __future__ import annotations

from collections.abc import Collection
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
        """Of the service with one of these lower-case names. Often only it, or only its hypervisor, has a domain."""
        query = {"binary": "nova-compute"}
        found = self._api.call("list the compute services", "GET", "os-services", version=_VERSION, query=query)
        short = {name.partition(".")[0] for name in names}
        exact = [one for one in found["services"] if one["host"].lower() in names]
        alike = [one for one in found["services"] if one["host"].lower().partition(".")[0] in short]
        matches = exact or alike
        if len(matches) != 1:
            return None
        return Heartbeat(matches[0]["host"], matches[0].get("state") == "up", matches[0].get("updated_at"))
