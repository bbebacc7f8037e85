"""Placement's read calls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..cloud import Cloud

_VERSION = (1, 36)


class Placement:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("placement", "Placement", 1)
        self._api.require(_VERSION)

    def traits(self) -> set[str]:
        return set(self._get("traits", {})["traits"])

    def resource_classes(self) -> set[str]:
        return {entry["name"] for entry in self._get("resource_classes", {})["resource_classes"]}

    def providers(self, query: Mapping[str, str]) -> list[dict[str, Any]]:
        return list(self._get("resource_providers", query)["resource_providers"])

    def candidates(self, query: Mapping[str, str]) -> dict[str, Any]:
        return dict(self._get("allocation_candidates", query))

    def _get(self, path: str, query: Mapping[str, str]) -> Any:
        return self._api.call(f"list the {path.replace('_', ' ')}", "GET", path, version=_VERSION, query=query)
