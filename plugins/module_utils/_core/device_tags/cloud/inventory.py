"""Read what the cloud has. Each listing is made once, and only if an entry needs it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from ...cloud import Cloud
from ...errors import CloudError
from ...services.cinder import SERVICE_TYPE, Cinder
from ...services.glance import Glance
from ...services.neutron import Neutron
from ...services.nova_servers import NovaServers
from ...values import as_uuid
from .journal import Journal
from .model import PORT, VOLUME, Attachment, Body, Server
from .ports import FORMERLY


class Index:
    """Resources by ID and by name."""

    def __init__(self, resources: Iterable[Body]) -> None:
        self.by_id = {one["id"]: one for one in resources}
        self.by_name: dict[str, list[Body]] = defaultdict(list)
        self._by_former_id: dict[str, list[Body]] = defaultdict(list)
        for one in self.by_id.values():
            self.by_name[one.get("name") or ""].append(one)
            for label in (label for label in one.get("tags", ()) if label.startswith(FORMERLY)):
                self._by_former_id[label.removeprefix(FORMERLY)].append(one)

    def called(self, name_or_id: str) -> list[Body]:
        key = name_or_id if name_or_id in self.by_id else as_uuid(name_or_id) or name_or_id
        if key in self.by_id:
            return [self.by_id[key]]
        return self._by_former_id.get(key) or self.by_name.get(name_or_id, [])


class Inventory:
    def __init__(self, cloud: Cloud, journal: Journal) -> None:
        self.nova = NovaServers(cloud)
        self.nova.require_tags()
        if cloud.project_id is None:
            raise CloudError("The token has no project, and servers belong to one. Give project-scoped credentials.")
        self.project_id, self.is_admin = cloud.project_id, cloud.is_admin
        self._cloud, self._journal = cloud, journal
        self._devices: dict[tuple[str, str], Index] = {}
        self._images: dict[str, list[str]] = {}

    @cached_property
    def neutron(self) -> Neutron:
        return Neutron(self._cloud)

    @cached_property
    def cinder(self) -> Cinder:
        if not self._cloud.offers(SERVICE_TYPE):
            raise CloudError("The cloud offers this project no Cinder, so it has no volumes. List only ports.")
        return Cinder(self._cloud)

    @cached_property
    def server_names(self) -> Index:
        return Index(self.nova.names())

    @cached_property
    def flavors(self) -> Index:
        return Index(self.nova.flavor_names())

    @cached_property
    def networks(self) -> Index:
        return Index(self.neutron.networks())

    def images_called(self, name_or_id: str) -> list[str]:
        if name_or_id not in self._images:
            self._images[name_or_id] = Glance(self._cloud).images_called(name_or_id)
        return self._images[name_or_id]

    def devices(self, kind: str, project_id: str) -> Index:
        if (kind, project_id) not in self._devices:
            is_volume = kind == VOLUME
            found = self.cinder.volumes(project_id) if is_volume else self.neutron.ports({"project_id": project_id})
            self._devices[kind, project_id] = Index(found)
        return self._devices[kind, project_id]

    def server(self, server_id: str) -> Server | None:
        body = self.nova.server(server_id)
        if body is None:
            return None
        if "tenant_id" not in body or "name" not in body:
            raise CloudError(f"Nova cannot reach the cell of server {server_id}. Run again when it is back.")
        volumes = self.nova.volumes(server_id)
        # The server's own list has this flag at every version, and the attachments only from 2.79.
        doomed = {one["id"] for one in body["os-extended-volumes:volumes_attached"] if one["delete_on_termination"]}
        attached = {
            VOLUME: {one["volumeId"]: Attachment(one["tag"], one["volumeId"] in doomed) for one in volumes},
            PORT: {one["port_id"]: Attachment(one["tag"]) for one in self.nova.ports(server_id)},
        }
        names = {one["volumeId"]: one.get("device") or "" for one in volumes}
        return Server(
            server_id, body["name"], body["tenant_id"], body, attached, names, self._journal.pending(server_id)
        )
