"""Read what the cloud has. Each listing is made once, and only if an entry needs it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...cloud import Cloud, tolerating
from ...errors import CloudError
from ...plan import Run
from ...services.cinder import SERVICE_TYPE, Cinder
from ...services.glance import Glance
from ...services.neutron import Neutron
from ...services.nova_servers import NovaServers
from ...values import as_uuid
from .buses import DEFAULT_CONTROLLER
from .history import recorded_detaches
from .journal import Journal
from .model import PORT, VOLUME, Attachment, Body, Found, Index, Saved, Server, WantedServer


class Inventory:
    def __init__(self, cloud: Cloud, journal: Journal) -> None:
        self.nova = NovaServers(cloud)
        self.nova.require_tags()
        if cloud.project_id is None:
            raise CloudError("The token has no project, and servers belong to one. Give project-scoped credentials.")
        self._cloud, self._journal, self._project_id = cloud, journal, cloud.project_id

    @cached_property
    def neutron(self) -> Neutron:
        return Neutron(self._cloud)

    @cached_property
    def cinder(self) -> Cinder:
        if not self._cloud.offers(SERVICE_TYPE):
            raise CloudError("The cloud offers this project no Cinder, so it has no volumes. List only ports.")
        return Cinder(self._cloud)

    def read(self, wanted: Sequence[WantedServer], run: Run) -> Found:
        names = Index(() if all(as_uuid(one.name) for one in wanted) else self.nova.names())
        servers = run.each(lambda one: self._server_for(one, names), wanted)
        located = [(one, server) for one, server in zip(wanted, servers) if isinstance(server, Server)]
        pairs = {server.id or server.name: (one, server) for one, server in reversed(located)}.values()  # no repeats
        stated = [(device, server.project_id) for one, server in pairs for device in one.devices]
        networks = Index(self.neutron.networks() if any(one.by_network for one, _ in stated) else ())
        pending = [(saved, server.project_id) for _, server in pairs for saved in server.pending]
        usable = [(one, at) for one, at in stated if not one.by_network or len(networks.network_ids(one.name, at)) == 1]
        kinds = [*((one.kind, at) for one, at in pending), *((one.kind, at) for one, at in usable)]
        devices = {key: self._devices(*key) for key in dict.fromkeys(kinds)}
        # The record would be closed for a volume that is gone, so the listing's word is not enough.
        missed = [one.id for one, at in pending if one.kind == VOLUME and one.id not in devices[VOLUME, at].by_id]
        unlisted = {key: self.cinder.volume(key) for key in missed}
        boots = [one.boot for one, server in pairs if one.boot and not server.id]
        flavors = Index(self.nova.flavor_names() if boots else ())
        images = {name: Glance(self._cloud).images_called(name) for name in {one.image for one in boots} if name}
        bound_to = None if self._cloud.is_admin else self._project_id
        return Found(servers, names, networks, devices, unlisted, flavors, images, self.nova.newest, bound_to)

    def _server_for(self, wanted: WantedServer, names: Index) -> Server | list[str]:
        """A name is looked for in the token's project, and an ID wherever the token can see."""
        ids = [key] if (key := as_uuid(wanted.name)) else [one["id"] for one in names.called(wanted.name)]
        if wanted.boot and not ids:
            return Server("", wanted.name, self._project_id)
        return (self.server(ids[0]) if len(ids) == 1 else None) or ids

    def _devices(self, kind: str, project: str) -> Index:
        return Index(self.cinder.volumes(project) if kind == VOLUME else self.neutron.ports({"project_id": project}))

    def server(self, server_id: str) -> Server | None:
        body = self.nova.server(server_id)
        if body is None:
            return None
        if "tenant_id" not in body or "name" not in body:
            raise CloudError(f"Nova cannot reach the cell of server {server_id}. Run again when it is back.")
        pending = self._journal.pending(server_id)
        actions = self._actions(server_id, pending) if pending else None  # first, since a detach may end meanwhile
        volumes = self.nova.volumes(server_id)
        # The server's own list has this flag at every version, and the attachments only from 2.79.
        doomed = {one["id"] for one in body["os-extended-volumes:volumes_attached"] if one["delete_on_termination"]}
        attached = {
            VOLUME: {one["volumeId"]: Attachment(one["tag"], one["volumeId"] in doomed) for one in volumes},
            PORT: {one["port_id"]: Attachment(one["tag"]) for one in self.nova.ports(server_id)},
        }
        names = {one["volumeId"]: one.get("device") or "" for one in volumes}
        return Server(server_id, body["name"], body["tenant_id"], body, attached, names, pending, actions)

    def _actions(self, server_id: str, pending: Sequence[Saved]) -> Sequence[Body] | None:
        """Their listing shows a detach that is under way just like one that has ended well."""
        actions = self.nova.actions(server_id)
        under_way = {key for key in recorded_detaches(actions, pending) if not self.nova.has_ended(server_id, key)}
        return actions and [{**one, "is_under_way": one.get("request_id") in under_way} for one in actions]

    def with_buses(self, server: Server, volumes: Index) -> Server:
        """With what tells the bus of a volume."""
        properties = self._image_properties(server, volumes)
        server = replace(server, actions=self.nova.actions(server.id))
        if properties is None:
            return server
        bus, model = properties.get("hw_disk_bus") or "virtio", properties.get("hw_scsi_model") or DEFAULT_CONTROLLER
        return replace(server, image_bus=str(bus).lower(), scsi_model=str(model).lower())

    def _image_properties(self, server: Server, volumes: Index) -> Body | None:
        if not server.body["image"]:
            attached = (volumes.by_id[key] for key in server.attached[VOLUME] if key in volumes.by_id)
            roots = [one.get("volume_image_metadata") or {} for one in attached if server.boots_from(one)]
            return roots[0] if len(roots) == 1 else None
        properties = self.nova.image_properties(server.id)
        if properties is None and self._cloud.offers("image"):
            with tolerating(403):
                return Glance(self._cloud).image(server.body["image"]["id"])
        return properties
