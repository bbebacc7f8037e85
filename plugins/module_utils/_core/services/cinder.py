"""Cinder's volume lookups. Attaching is Nova's job."""

from __future__ import annotations

from typing import Any

from ..cloud import Cloud, tolerating

SERVICE_TYPE = "block-storage"


class Cinder:
    def __init__(self, cloud: Cloud) -> None:
        self._own_project = cloud.project_id
        self._api = cloud.service(SERVICE_TYPE, "Cinder", 3)

    def volumes(self, project_id: str) -> list[dict[str, Any]]:
        query = {} if project_id == self._own_project else {"all_tenants": "true", "project_id": project_id}
        return self._api.listing(
            "list the volumes", "volumes", "detail", items="volumes", marker="id", version=None, query=query
        )

    def volume(self, volume_id: str) -> dict[str, Any] | None:
        with tolerating(404):
            return dict(self._api.call(f"read volume {volume_id}", "GET", "volumes", volume_id)["volume"])
        return None
