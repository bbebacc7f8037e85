"""Neutron's port, network and floating IP calls."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..cloud import Cloud, tolerating
from ..errors import CloudError

PAGE = 1000
_VALUES_IN_A_URL = 100  # about 5 kB, and web servers stop at 8


class Neutron:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("network", "Neutron", 2)
        self._root = () if self._api.url.endswith("/v2.0") else ("v2.0",)

    def ports(self, query: Mapping[str, Any]) -> list[dict[str, Any]]:
        return self._listing("ports", query)

    def ports_with(self, field: str, values: Sequence[str], query: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Those whose field has any of the values."""
        batches = (values[start : start + _VALUES_IN_A_URL] for start in range(0, len(values), _VALUES_IN_A_URL))
        return list({port["id"]: port for batch in batches for port in self.ports({**query, field: batch})}.values())

    def networks(self) -> list[dict[str, Any]]:
        return self._listing("networks", {"fields": ["id", "name", "project_id", "shared"]})

    def create_port(self, title: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        return dict(self._api.call(f"create {title}", "POST", *self._root, "ports", body={"port": fields})["port"])

    def update_port(self, title: str, port_id: str, fields: Mapping[str, Any]) -> None:
        self._api.call(f"update {title}", "PUT", *self._root, "ports", port_id, body={"port": fields}, repeatable=True)

    def label_port(self, title: str, port_id: str, labels: Sequence[str]) -> None:
        """Set what Neutron calls tags, which have nothing to do with device tags. Not every cloud has them."""
        with tolerating(403, 404):
            path = (*self._root, "ports", port_id, "tags")
            self._api.call(f"label {title}", "PUT", *path, body={"tags": list(labels)}, repeatable=True)

    def floating_ips(self, query: Mapping[str, Any]) -> list[dict[str, Any]]:
        try:
            return self._listing("floatingips", query)
        except CloudError as error:
            if error.status != 404 or self._has_routers():  # a wrong path answers 404 too
                raise
        return []

    def point_floating_ip(self, floating_id: str, port_id: str, fixed_ip: str) -> None:
        body = {"floatingip": {"port_id": port_id, "fixed_ip_address": fixed_ip}}
        doing = f"give floating IP {floating_id} back to port {port_id}"
        self._api.call(doing, "PUT", *self._root, "floatingips", floating_id, body=body, repeatable=True)

    def _has_routers(self) -> bool:
        extensions = self._api.call("list Neutron's extensions", "GET", *self._root, "extensions")["extensions"]
        return any(extension["alias"] == "router" for extension in extensions)

    def _listing(self, kind: str, query: Mapping[str, Any]) -> list[dict[str, Any]]:
        paged = {**query, "limit": PAGE}
        return self._api.listing(
            f"list the {kind}", *self._root, kind, items=kind, marker="id", version=None, query=paged
        )
