"""Nova's flavor and server calls."""

from __future__ import annotations

import time
import uuid
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ..cloud import Cloud, root_of, tolerating
from ..errors import CloudError
from .nova_cells import unreachable_servers
from .nova_internal import INTERNAL_PREFIX

_BASE = (2, 61)  # the first to list extra specs with the flavors
_VALIDATING = (2, 86)
_LISTINGS = 3


class Listing(NamedTuple):
    flavors: list[dict[str, Any]]
    internal: list[dict[str, Any]]


class Nova:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._api = cloud.service("compute", "Nova", 2)
        self._api.require(_BASE)
        self.url = self._api.url

    def now(self) -> int:
        """Unix time by Nova's clock, because those of the controllers differ."""
        date = self._api.now()
        return int(date.timestamp() if date else time.time())

    def urls(self) -> list[str]:
        """All that surely lead to this Nova: the one in use, and the other interfaces of its region."""
        endpoints, region = self._endpoints, self._region
        if len({one.region_name for one in endpoints}) > 1 and not self._matching:
            return [self.url]  # an override, which may lead to any of them
        # Regions may share an internal name, which leads to another Nova in each.
        shared = {root_of(one.catalog_url) for one in endpoints if one.region_name != region}
        return [self.url, *(one.catalog_url for one in endpoints if root_of(one.catalog_url) not in shared)]

    def identity(self) -> dict[str, str]:
        """What tells two Novas apart that have one URL, as through a tunnel or by a cluster's internal name."""
        service = next((one.service_id for one in self._matching or self._endpoints), None)
        known = {"cloud": self._cloud.name, "region": self._region, "service_id": service}
        return {key: value for key, value in known.items() if value}

    @cached_property
    def _endpoints(self) -> list[Any]:
        auth = self._cloud.session.auth
        catalog = auth.get_access(self._cloud.session).service_catalog if hasattr(auth, "get_access") else None
        return list(catalog.get_endpoints_data("compute", None).get("compute", ())) if catalog else []

    @property
    def _matching(self) -> list[Any]:
        return [one for one in self._endpoints if root_of(one.catalog_url) == root_of(self.url)]

    @property
    def _region(self) -> str | None:
        """The URL in use decides, unless several regions have it."""
        regions = {one.region_name for one in self._matching}
        return regions.pop() if len(regions) == 1 else self._cloud.region

    def listing(self) -> Listing:
        """For a token without the admin role, Nova leaves other projects' private flavors out, and does not say so."""
        found = self._all("flavors", "detail")
        if any("extra_specs" not in flavor for flavor in found) or (not found and self._cloud.is_system_scoped):
            raise CloudError(
                "Nova shows this token no extra_specs, so the flavors cannot be compared. "
                "Give cloud project-scoped credentials that may read them: a system-scoped token may not."
            )
        return Listing([one for one in found if not _is_internal(one)], [one for one in found if _is_internal(one)])

    def flavors(self) -> list[dict[str, Any]]:
        return self.listing().flavors

    def has_flavors(self) -> bool:
        return not all(map(_is_internal, self._all("flavors")))

    def flavor(self, flavor_id: str) -> dict[str, Any] | None:
        with tolerating(404):
            return dict(self._call(f"look up flavor {flavor_id}", "GET", flavor_id)["flavor"])
        return None

    def create(self, fields: Mapping[str, Any]) -> None:
        self._call(f"create flavor {fields['name']}", "POST", body={"flavor": fields})

    def delete(self, name: str, flavor_id: str, *, repeatable: bool) -> None:
        """A copy that arrives late deletes whatever has the ID by then, so the caller decides about repeats."""
        with tolerating(404):
            self._call(f"delete flavor {name}", "DELETE", flavor_id, repeatable=repeatable)

    def create_internal(self, doing: str, name: str, flavor_id: str, description: str) -> None:
        fields = {"name": name, "id": flavor_id, "description": description, "os-flavor-access:is_public": False}
        self._call(doing, "POST", body={"flavor": {**fields, "vcpus": 1, "ram": 1, "disk": 0}})

    def describe_internal(self, flavor_id: str, description: str) -> bool:
        """Whether it still exists."""
        with tolerating(404):
            self.describe(flavor_id, flavor_id, description)
            return True
        return False

    def delete_internal(self, flavor_id: str) -> None:
        self.delete(flavor_id, flavor_id, repeatable=True)  # such an ID is never used again

    def describe(self, name: str, flavor_id: str, description: str | None) -> None:
        body = {"flavor": {"description": description or None}}
        self._call(f"describe flavor {name}", "PUT", flavor_id, body=body, repeatable=True)

    def set_specs(self, name: str, flavor_id: str, specs: Mapping[str, str], *, validated: bool) -> None:
        version = _VALIDATING if validated and (self._api.newest or _VALIDATING) >= _VALIDATING else _BASE
        path = ("flavors", flavor_id, "os-extra_specs")
        doing = f"set the extra specs of {name}"
        self._api.call(doing, "POST", *path, version=version, body={"extra_specs": specs}, repeatable=True)

    def refuses_specs(self, specs: Mapping[str, str]) -> bool:
        """Writes nothing: Nova validates the specs before it looks for the flavor, and there is no such flavor."""
        try:
            with tolerating(404):
                self.set_specs("a trial flavor", f"{INTERNAL_PREFIX}trial-{uuid.uuid4()}", specs, validated=True)
        except CloudError as error:
            if error.status != 400:
                raise
            return True
        return False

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

    def unreachable_servers(self) -> list[str]:
        return unreachable_servers(self._api)

    def _all(self, *path: str) -> list[dict[str, Any]]:
        def read() -> list[dict[str, Any]]:
            query = {"is_public": "None"}
            return self._api.listing(
                "list the flavors", *path, items="flavors", marker="id", version=_BASE, query=query
            )

        for _ in range(_LISTINGS - 1):
            with tolerating(400):  # the flavor that ended the last page has been deleted since
                return read()
        return read()

    def _call(self, doing: str, method: str, *path: str, body: Any = None, repeatable: bool = False) -> Any:
        return self._api.call(doing, method, "flavors", *path, version=_BASE, body=body, repeatable=repeatable)


def _is_internal(flavor: Mapping[str, Any]) -> bool:
    return bool(flavor["name"].startswith(INTERNAL_PREFIX))
