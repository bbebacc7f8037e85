"""Glance's calls for images and metadata definitions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..cloud import Cloud, tolerating
from ..values import as_uuid


class Glance:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("image", "Glance", 2)

    def images_called(self, name_or_id: str) -> list[str]:
        """The IDs of the images that have this ID, or else this name."""
        doing, image_id = f"look up image {name_or_id}", as_uuid(name_or_id)
        with tolerating(404):
            if image_id:
                return [self._api.call(doing, "GET", "images", image_id)["id"]]
        named = self._api.listing(
            doing, "images", items="images", marker="id", version=None, query={"name": name_or_id}
        )
        return [image["id"] for image in named]

    def image(self, image_id: str) -> dict[str, Any] | None:
        with tolerating(404):
            return dict(self._api.call(f"read image {image_id}", "GET", "images", image_id))
        return None

    def public_images(self) -> list[dict[str, Any]]:
        query = {"visibility": "public", "status": "active", "limit": "1000"}
        return self._api.listing("list the images", "images", items="images", marker="id", version=None, query=query)

    def is_open_to(self, image: Mapping[str, Any], project_id: str) -> bool:
        """A member can boot a shared image even before it has accepted it."""
        if image["visibility"] in ("public", "community") or image.get("owner") == project_id:
            return True
        if image["visibility"] == "shared":
            with tolerating(404):
                self._api.call(
                    f"read the members of {image['id']}", "GET", "images", image["id"], "members", project_id
                )
                return True
        return False

    def namespace_names(self) -> list[str]:
        path = ("metadefs", "namespaces")
        found = self._api.listing(
            "list the metadefs", *path, items="namespaces", marker="namespace", version=None, query={}
        )
        return [entry["namespace"] for entry in found]

    def namespace(self, name: str) -> dict[str, Any] | None:
        with tolerating(404):
            return dict(self._call(f"read {name}", "GET", name))
        return None

    def create_namespace(self, namespace: Mapping[str, Any]) -> None:
        self._call(f"create {namespace['namespace']}", "POST", body=namespace)

    def update_namespace(self, header: Mapping[str, Any]) -> None:
        """Glance resets every header field that is left out."""
        self._call(f"update {header['namespace']}", "PUT", header["namespace"], body=header)

    def delete_namespace(self, name: str) -> None:
        self._call(f"delete {name}", "DELETE", name)

    def put_property(self, namespace: str, name: str, definition: Mapping[str, Any], *, exists: bool) -> None:
        method, path = ("PUT", (name,)) if exists else ("POST", ())
        self._call(
            f"write {name} in {namespace}", method, namespace, "properties", *path, body={**definition, "name": name}
        )

    def delete_property(self, namespace: str, name: str) -> None:
        self._call(f"remove {name} from {namespace}", "DELETE", namespace, "properties", name)

    def associate(self, namespace: str, association: Mapping[str, Any]) -> None:
        self._call(
            f"offer {namespace} for {association['name']}", "POST", namespace, "resource_types", body=association
        )

    def _call(self, doing: str, method: str, *path: str, body: Any = None) -> Any:
        return self._api.call(doing, method, "metadefs", "namespaces", *path, body=body)
