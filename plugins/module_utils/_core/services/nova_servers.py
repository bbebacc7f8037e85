"""Nova's calls for servers and what is attached to them."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any

from ..cloud import Cloud, Version, tolerating
from ..errors import CloudError
from ..findings import counted, listed
from .nova_cells import SHOWS_DOWN_CELLS, nameless, require_reachable, unreachable_servers

READS_TAGS = (2, 70)
SETS_DELETION = (2, 79)  # delete_on_termination, at an attach
UPDATES_DELETION = (2, 85)
_SHOWS_HOSTNAME = (2, 90)  # to a token without the admin role
_SHOWS_IMAGE_PROPERTIES = (2, 98)
_VOLUMES, _PORTS = "os-volume_attachments", "os-interface"


class NovaServers:
    def __init__(self, cloud: Cloud) -> None:
        self._api = cloud.service("compute", "Nova", 2)
        self.newest = self._api.newest or (2, 0)
        self._project_id = cloud.project_id

    def require_tags(self) -> None:
        """An endpoint without microversions takes a tag and drops it, so one that names none is refused too."""
        if self.newest < READS_TAGS:
            raise CloudError(
                "Nova offers API version {}.{}. Device tags need 2.42 at boot, 2.49 at an attach, and 2.70 to be "
                "read back and compared, so nothing was written. Upgrade Nova, or use its /v2.1 endpoint.".format(
                    *self.newest
                )
            )

    def names(self) -> list[dict[str, Any]]:
        """The ID and name of each server of the token's project. Never only some, since a name must be unique."""
        version = min(SHOWS_DOWN_CELLS, self.newest) if self._api.newest else None
        found = self._api.listing(
            "list the servers", "servers", items="servers", marker="id", version=version, query={}
        )
        hidden = nameless(found) or unreachable_servers(self._api, self._project_id)
        if hidden:
            raise CloudError(
                f"A cell of Nova is down, and hides the names of {counted(len(hidden), 'server')} of this project "
                f"({listed(hidden)}). So no name is sure to be free or unique, and nothing was written. "
                "Run again when the cell is back, or list only servers that exist, by their IDs."
            )
        return found

    def require_reachable(self, hosts: Container[str] | None) -> None:
        require_reachable(self._api, hosts)

    def of_all_projects(self, host: str | None = None) -> list[dict[str, Any]]:
        query = {"all_tenants": "true", **({"host": host} if host else {})}
        return self._api.listing(
            "list every project's servers", "servers", "detail", items="servers", marker="id", version=None, query=query
        )

    def compute_hosts(self) -> list[str]:
        answer = self._api.call("list the compute hosts", "GET", "os-services", query={"binary": "nova-compute"})
        return [service["host"] for service in answer["services"]]

    def flavor_names(self) -> list[dict[str, Any]]:
        return self._api.listing("list the flavors", "flavors", items="flavors", marker="id", version=None, query={})

    def server(self, server_id: str) -> dict[str, Any] | None:
        with tolerating(404):
            return dict(self._call(f"read server {server_id}", "GET", server_id, version=_SHOWS_HOSTNAME)["server"])
        return None

    def boot(self, fields: Mapping[str, Any]) -> str:
        return str(self._call(f"boot {fields['name']}", "POST", body={"server": fields})["server"]["id"])

    def volumes(self, server_id: str) -> list[dict[str, Any]]:
        return list(self._call(f"list the volumes of {server_id}", "GET", server_id, _VOLUMES)["volumeAttachments"])

    def ports(self, server_id: str) -> list[dict[str, Any]]:
        return list(self._call(f"list the ports of {server_id}", "GET", server_id, _PORTS)["interfaceAttachments"])

    def attach_volume(self, title: str, server_id: str, volume_id: str, tag: str | None, *, deleted: bool) -> None:
        fields = {"volumeId": volume_id, "tag": tag, "delete_on_termination": deleted}
        body = {"volumeAttachment": {field: value for field, value in fields.items() if value}}
        self._call(f"attach {title}", "POST", server_id, _VOLUMES, body=body)

    def attach_port(self, title: str, server_id: str, port_id: str, tag: str | None) -> None:
        body = {"interfaceAttachment": {"port_id": port_id, **({"tag": tag} if tag else {})}}
        self._call(f"attach {title}", "POST", server_id, _PORTS, body=body)

    def detach_volume(self, title: str, server_id: str, volume_id: str) -> None:
        self._call(f"detach {title}", "DELETE", server_id, _VOLUMES, volume_id)

    def detach_port(self, title: str, server_id: str, port_id: str) -> None:
        self._call(f"detach {title}", "DELETE", server_id, _PORTS, port_id)

    def set_deletion(self, title: str, server_id: str, volume_id: str, *, deleted: bool) -> None:
        body = {"volumeAttachment": {"volumeId": volume_id, "delete_on_termination": deleted}}
        doing = f"set delete_on_termination of {title}"
        self._call(doing, "PUT", server_id, _VOLUMES, volume_id, version=UPDATES_DELETION, body=body)

    def label(self, server_id: str, label: str) -> None:
        """Add what Nova calls a tag of a server. A policy may forbid that, and a server has at most 50."""
        with tolerating(400, 403):
            self._call(f"add the tag {label} to {server_id}", "PUT", server_id, "tags", label, repeatable=True)

    def unlabel(self, server_id: str, label: str) -> None:
        with tolerating(403, 404):
            self._call(f"take the tag {label} from {server_id}", "DELETE", server_id, "tags", label, repeatable=True)

    def actions(self, server_id: str) -> list[dict[str, Any]] | None:
        """The newest first, and None if a policy hides them. One that has failed has a message."""
        with tolerating(403):
            answer = self._call(f"read the actions of {server_id}", "GET", server_id, "os-instance-actions")
            return list(answer["instanceActions"])
        return None

    def has_ended(self, server_id: str, request_id: str) -> bool:
        """Of an action. It has no event until its host takes it up. False, too, if a policy hides that."""
        with tolerating(403, 404):
            answer = self._call(f"read an action of {server_id}", "GET", server_id, "os-instance-actions", request_id)
            events = answer["instanceAction"].get("events")
            return bool(events) and all(event["finish_time"] for event in events)
        return False

    def image_properties(self, server_id: str) -> dict[str, Any] | None:
        """As they were at the boot. None from an older Nova, and for a server that has booted from a volume."""
        if self.newest < _SHOWS_IMAGE_PROPERTIES:
            return None
        answer = self._call(f"read server {server_id}", "GET", server_id, version=_SHOWS_IMAGE_PROPERTIES)
        return (answer["server"].get("image") or {}).get("properties")

    def _call(self, doing: str, method: str, *path: str, version: Version = SETS_DELETION, **options: Any) -> Any:
        return self._api.call(doing, method, "servers", *path, version=min(version, self.newest), **options)
