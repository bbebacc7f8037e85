"""Nova's flavor and server calls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..cloud import Cloud, tolerating
from ..errors import CloudError

_BASE = (2, 61)  # the first to list extra specs with the flavors
_VALIDATING = (2, 86)


class Nova:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._api = cloud.service("compute", "Nova", 2)
        self._api.require(_BASE)
        self.url = self._api.url

    def flavors(self) -> list[dict[str, Any]]:
        """For a token without the admin role, Nova leaves other projects' private flavors out, and does not say so."""
        query = {"is_public": "None"}
        found = self._api.listing(
            "list the flavors", "flavors", "detail", items="flavors", marker="id", version=_BASE, query=query
        )
        if any("extra_specs" not in flavor for flavor in found) or (not found and self._cloud.is_system_scoped):
            raise CloudError(
                "Nova shows this token no extra_specs, so the flavors cannot be compared. "
                "Give cloud project-scoped credentials that may read them: a system-scoped token may not."
            )
        return found

    def has_flavors(self) -> bool:
        query = {"is_public": "None", "limit": "1"}
        return bool(self._api.call("list the flavors", "GET", "flavors", version=_BASE, query=query)["flavors"])

    def name_of(self, flavor_id: str) -> str | None:
        with tolerating(404):
            return str(self._call(f"look up flavor {flavor_id}", "GET", flavor_id)["flavor"]["name"])
        return None

    def create(self, fields: Mapping[str, Any]) -> None:
        self._call(f"create flavor {fields['name']}", "POST", body={"flavor": fields})

    def delete(self, name: str, flavor_id: str) -> None:
        with tolerating(404):
            self._call(f"delete flavor {name}", "DELETE", flavor_id, repeatable=True)

    def describe(self, name: str, flavor_id: str, description: str | None) -> None:
        body = {"flavor": {"description": description or None}}
        self._call(f"describe flavor {name}", "PUT", flavor_id, body=body, repeatable=True)

    def set_specs(self, name: str, flavor_id: str, specs: Mapping[str, str], *, validated: bool) -> None:
        version = _VALIDATING if validated and (self._api.newest or _VALIDATING) >= _VALIDATING else _BASE
        path = ("flavors", flavor_id, "os-extra_specs")
        doing = f"set the extra specs of {name}"
        self._api.call(doing, "POST", *path, version=version, body={"extra_specs": specs}, repeatable=True)

    def unset_spec(self, name: str, flavor_id: str, key: str) -> None:
        with tolerating(404):
            self._call(f"remove {key} from {name}", "DELETE", flavor_id, "os-extra_specs", key, repeatable=True)

    def access(self, name: str, flavor_id: str) -> list[str]:
        answer = self._call(f"read the access list of {name}", "GET", flavor_id, "os-flavor-access")
        return sorted(entry["tenant_id"] for entry in answer["flavor_access"])

    def grant(self, name: str, flavor_id: str, project: str) -> None:
        with tolerating(409):
            body = {"addTenantAccess": {"tenant": project}}
            self._call(
                f"give project {project} access to {name}", "POST", flavor_id, "action", body=body, repeatable=True
            )

    def revoke(self, name: str, flavor_id: str, project: str) -> None:
        with tolerating(404):
            body = {"removeTenantAccess": {"tenant": project}}
            self._call(f"take {name} from project {project}", "POST", flavor_id, "action", body=body, repeatable=True)

    def servers_by_flavor(self) -> dict[str, list[dict[str, str]]]:
        """By flavor name. Nova's own flavor filter misses servers that were built before a replacement."""
        query = {"all_tenants": "true"}
        servers = self._api.listing(
            "list the servers", "servers", "detail", items="servers", marker="id", version=_BASE, query=query
        )
        by_flavor: dict[str, list[dict[str, str]]] = {}
        for server in servers:
            summary = {"id": server["id"], "name": server["name"], "project_id": server["tenant_id"]}
            by_flavor.setdefault(server["flavor"].get("original_name"), []).append(summary)
        return by_flavor

    def _call(self, doing: str, method: str, *path: str, body: Any = None, repeatable: bool = False) -> Any:
        return self._api.call(doing, method, "flavors", *path, version=_BASE, body=body, repeatable=repeatable)
