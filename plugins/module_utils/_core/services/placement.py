"""Placement's calls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..cloud import Cloud

_VERSION = (1, 36)
CONCURRENT_UPDATE = "placement.concurrent_update"


class Reading(NamedTuple):
    """One part of a provider, and the generation at which it was read."""

    generation: int
    content: Any


class Placement:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("placement", "Placement", 1)
        self._api.require(_VERSION)

    def traits(self) -> set[str]:
        return set(self._get("traits", {})["traits"])

    def has_trait(self, name: str, *, on_a_provider: bool = False) -> bool:
        query = {"name": f"in:{name}", **({"associated": "true"} if on_a_provider else {})}
        return name in self._get("traits", query)["traits"]

    def resource_classes(self) -> set[str]:
        return {entry["name"] for entry in self._get("resource_classes", {})["resource_classes"]}

    def providers(self, query: Mapping[str, str]) -> list[dict[str, Any]]:
        return list(self._get("resource_providers", query)["resource_providers"])

    def candidates(self, query: Mapping[str, str | list[str]]) -> dict[str, Any]:
        return dict(self._get("allocation_candidates", query))

    def read(self, uuid: str, part: str) -> Reading:
        """`part` is inventories, usages or traits."""
        answer = self._api.call(f"read the {part}", "GET", "resource_providers", uuid, part, version=_VERSION)
        return Reading(answer["resource_provider_generation"], answer[part])

    def write_inventories(self, uuid: str, inventories: Reading) -> int:
        """Give every class and field, because Placement resets what is left out. Returns the new generation."""
        body = {"resource_provider_generation": inventories.generation, "inventories": inventories.content}
        path = ("resource_providers", uuid, "inventories")
        # Safe to repeat: the generation lets at most one copy through.
        answer = self._api.call("write the inventories", "PUT", *path, version=_VERSION, body=body, repeatable=True)
        return int(answer["resource_provider_generation"])

    def _get(self, path: str, query: Mapping[str, str | list[str]]) -> Any:
        return self._api.call(f"list the {path.replace('_', ' ')}", "GET", path, version=_VERSION, query=query)
