"""Nova's host aggregates. Every call needs the admin role."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..cloud import Cloud, tolerating

ZONE = "availability_zone"
_VERSION = (2, 41)  # shows the UUID, under which Placement knows the aggregate


class Aggregate(NamedTuple):
    """`hosts` are the names of compute services. As in Nova, the zone is one key of `metadata`."""

    name: str
    hosts: frozenset[str] = frozenset()
    metadata: Mapping[str, str] = {}
    id: int | None = None  # None, like the UUID, in one that is only planned
    uuid: str | None = None

    @property
    def zone(self) -> str | None:
        return self.metadata.get(ZONE)


class NovaAggregates:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("compute", "Nova", 2)
        self._api.require(_VERSION)

    def all(self) -> list[Aggregate]:
        """By name. Nova gives them all in one answer."""
        answer = self._call("list the aggregates", "GET")
        return sorted(map(_aggregate, answer["aggregates"]), key=lambda one: one.name)

    def create(self, name: str, zone: str | None) -> Aggregate:
        body = {"aggregate": {"name": name, **({ZONE: zone} if zone else {})}}
        created = self._call(f"create the aggregate {name}", "POST", body=body)["aggregate"]
        return _aggregate({**created, "hosts": [], "metadata": {ZONE: zone} if zone else {}})

    def set_metadata(self, aggregate: Aggregate, metadata: Mapping[str, str | None]) -> Aggregate:
        """Other keys stay. None removes one."""
        doing = f"set the metadata of {aggregate.name}"
        return self._act(doing, aggregate, {"set_metadata": {"metadata": dict(metadata)}})

    def add_host(self, aggregate: Aggregate, host: str) -> Aggregate:
        return self._act(f"add {host} to {aggregate.name}", aggregate, {"add_host": {"host": host}})

    def remove_host(self, aggregate: Aggregate, host: str) -> Aggregate:
        return self._act(f"remove {host} from {aggregate.name}", aggregate, {"remove_host": {"host": host}})

    def delete(self, aggregate: Aggregate) -> None:
        with tolerating(404):
            self._call(f"delete the aggregate {aggregate.name}", "DELETE", str(aggregate.id), repeatable=True)

    def _act(self, doing: str, aggregate: Aggregate, body: Mapping[str, Any]) -> Aggregate:
        answer = self._call(doing, "POST", str(aggregate.id), "action", body=body, repeatable=True)
        return _aggregate(answer["aggregate"])

    def _call(self, doing: str, method: str, *path: str, **options: Any) -> Any:
        return self._api.call(doing, method, "os-aggregates", *path, version=_VERSION, **options)


def _aggregate(body: Mapping[str, Any]) -> Aggregate:
    return Aggregate(body["name"], frozenset(body["hosts"]), dict(body["metadata"]), body["id"], body["uuid"])
