"""What Nova shows of its compute hosts, and of the request that a server was scheduled with."""

from __future__ import annotations

import re
from typing import Any

from ..cloud import Cloud, Version, tolerating
from ..values import as_uuid
from .nova_cells import SHOWS_DOWN_CELLS

SHOWS_HINTS = (2, 100)
_SHOWS_RULES = (2, 64)  # of a server group
# Later versions drop cpu_info, and may ask each host for its uptime.
_SHOWS_CPUS = (2, 87)


class NovaHosts:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("compute", "Nova", 2)
        self._sees_all = cloud.is_admin

    def services(self) -> list[dict[str, Any]]:
        """One in a cell that is down has only its host, and the status UNKNOWN."""
        query, version = {"binary": "nova-compute"}, self._at_most(SHOWS_DOWN_CELLS)
        answer = self._api.call("list the compute services", "GET", "os-services", version=version, query=query)
        return list(answer["services"])

    def hypervisors(self) -> list[dict[str, Any]]:
        """Read to an empty page: Nova drops an unmapped host from its page, and with it the link to the next."""
        path, version = ("os-hypervisors", "detail"), self._at_most(_SHOWS_CPUS)
        found: dict[str, dict[str, Any]] = {}
        query: dict[str, str] = {}
        while True:
            page = self._api.call("list the hypervisors", "GET", *path, version=version, query=query)["hypervisors"]
            if all(one["id"] in found for one in page):
                return list(found.values())
            found.update({one["id"]: one for one in page})
            query = {"marker": page[-1]["id"]}

    def server(self, server_id: str) -> dict[str, Any] | None:
        with tolerating(404):
            doing, version = f"read server {server_id}", self._at_most(SHOWS_HINTS)
            return dict(self._api.call(doing, "GET", "servers", server_id, version=version)["server"])
        return None

    def servers_called(self, name_or_id: str) -> list[str]:
        """The IDs of the servers that have this ID, or else this name."""
        server_id = as_uuid(name_or_id)
        if server_id and self.server(server_id):
            return [server_id]
        # Nova takes a regular expression, in its database's dialect.
        pattern = "^" + re.sub(r"[^A-Za-z0-9]+", ".+", name_or_id) + "$"
        return [one["id"] for one in self._servers({"name": pattern}) if one.get("name") == name_or_id]

    def servers_of(self, project_id: str) -> list[dict[str, Any]]:
        return self._servers({"project_id": project_id}, "detail")

    def server_group(self, group_id: str) -> dict[str, Any] | None:
        with tolerating(404):
            doing, path = f"read server group {group_id}", ("os-server-groups", group_id)
            return dict(self._api.call(doing, "GET", *path, version=_SHOWS_RULES)["server_group"])
        return None

    def _servers(self, query: dict[str, str], *detail: str) -> list[dict[str, Any]]:
        query = {**query, "all_tenants": "true"} if self._sees_all else query
        path, version = ("servers", *detail), self._at_most(SHOWS_DOWN_CELLS)
        return self._api.listing("list the servers", *path, items="servers", marker="id", version=version, query=query)

    def _at_most(self, version: Version) -> Version:
        return min(version, self._api.newest or version)
