"""Ironic's deploy template, node and trait calls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..cloud import Cloud
from ..errors import CloudError

_BASE = (1, 55)  # the first with deploy templates
_WITH_FIRMWARE = (1, 86)
_NODE_FIELDS = (
    *("uuid", "name", "resource_class", "conductor_group", "traits", "provision_state", "maintenance"),
    *(f"{kind}_interface" for kind in ("vendor", "power", "management", "deploy", "bios", "raid")),
)
_LOCKED = 409
_NEEDS_SYSTEM_SCOPE = (
    "Ironic needs a token with system scope, and this one is project-scoped, or of unknown scope. "
    "Give a login with system_scope: all as baremetal_cloud."
)


class Ironic:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("baremetal", "Ironic", 1)
        self._api.require(_BASE)
        self.shows_every_node = not cloud.may_be_project_scoped

    def templates(self) -> list[dict[str, Any]]:
        with self._naming_the_scope("list the deploy templates") as doing:
            path, query = "deploy_templates", {"detail": "true"}
            return self._api.listing(doing, path, items=path, marker="uuid", version=_BASE, query=query)

    def create_template(self, template: Mapping[str, Any]) -> None:
        self._call(f"create {template['name']}", "POST", "deploy_templates", body=template, repeatable=False)

    def update_template(self, name: str, uuid: str, fields: Mapping[str, Any]) -> None:
        patch = [{"op": "replace", "path": f"/{field}", "value": value} for field, value in fields.items()]
        self._call(f"update {name}", "PATCH", "deploy_templates", uuid, body=patch)

    def delete_template(self, name: str, uuid: str) -> None:
        try:
            self._call(f"delete {name}", "DELETE", "deploy_templates", uuid)
        except CloudError as error:
            # A wrong path answers 404 too.
            if error.status != 404 or any(template["uuid"] == uuid for template in self.templates()):
                raise

    def nodes(self) -> list[dict[str, Any]]:
        has_firmware = (self._api.newest or _BASE) >= _WITH_FIRMWARE
        query = {"fields": ",".join([*_NODE_FIELDS, *["firmware_interface"] * has_firmware])}
        version = _WITH_FIRMWARE if has_firmware else _BASE
        with self._naming_the_scope("list the nodes") as doing:
            nodes = self._api.listing(doing, "nodes", items="nodes", marker="uuid", version=version, query=query)
        if not nodes and not self.shows_every_node:
            raise CloudError(f"Ironic lists no node to this project, which proves nothing. {_NEEDS_SYSTEM_SCOPE}")
        return nodes

    def traits(self, name: str, uuid: str) -> list[str]:
        return list(self._call(f"read the traits of {name}", "GET", "nodes", uuid, "traits")["traits"])

    def set_traits(self, name: str, uuid: str, traits: Sequence[str]) -> None:
        self._call(f"set the traits of {name}", "PUT", "nodes", uuid, "traits", body={"traits": traits})

    def add_trait(self, name: str, uuid: str, trait: str) -> None:
        self._call(f"add {trait} to {name}", "PUT", "nodes", uuid, "traits", trait)

    def remove_trait(self, name: str, uuid: str, trait: str) -> None:
        try:
            self._call(f"remove {trait} from {name}", "DELETE", "nodes", uuid, "traits", trait)
        except CloudError as error:
            if error.status != 404 or trait in self.traits(name, uuid):
                raise

    def _call(self, doing: str, method: str, *path: str, body: Any = None, repeatable: bool = True) -> Any:
        busy = (_LOCKED,) if path[0] == "nodes" else ()
        with self._naming_the_scope(doing):
            return self._api.call(doing, method, *path, version=_BASE, body=body, repeatable=repeatable, busy=busy)

    @contextmanager
    def _naming_the_scope(self, doing: str) -> Iterator[str]:
        try:
            yield doing
        except CloudError as error:
            if not self.shows_every_node and (error.status == 403 or "scope" in str(error)):
                raise CloudError(f"Could not {doing}: {_NEEDS_SYSTEM_SCOPE}", 403) from None
            raise
