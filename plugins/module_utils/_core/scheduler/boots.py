"""Look up what a boot names: its image, its project, or the server whose request it repeats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..cloud import Cloud
from ..errors import CloudError, InputError
from ..findings import counted, listed
from ..flavors.api import Flavor
from ..services.cinder import Cinder
from ..services.glance import Glance
from ..services.keystone import Keystone
from ..services.nova_hosts import NovaHosts
from ..values import shown
from .images import BootImage, from_glance, with_properties
from .model import Boot, Group, Hints
from .rules.affinity import GROUP_FILTERS, HINT_FILTERS
from .settings import Settings

_HOST = "OS-EXT-SRV-ATTR:host"


def project_id(cloud: Cloud, name_or_id: str) -> str:
    return _only(Keystone(cloud).projects_called(name_or_id), "project", name_or_id)


def with_image(boot: Boot, cloud: Cloud, name_or_id: str, overrides: Mapping[str, Any] | None) -> Boot:
    glance = Glance(cloud)
    body = glance.image(_only(glance.images_called(name_or_id), "image", name_or_id))
    if body is None:
        raise InputError(f"image: {shown(name_or_id)} has just been deleted. Give another.", key="image")
    image, refusal = from_glance(body, overrides), None
    if body["status"] != "active":
        refusal = f"the image {image.name} is {body['status']}, and not active. Upload or reactivate it."
    elif boot.project and not boot.is_privileged and not glance.is_open_to(body, boot.project):
        refusal = f"the image {image.name} is {body['visibility']}, and the project cannot see it. Share it."
    return boot._replace(image=image, refusal=refusal)


def _only(found: Sequence[str], option: str, given: str) -> str:
    if len(found) == 1:
        return found[0]
    if found:
        cause = f"{len(found)} {option}s are named {shown(given)}. Give one ID: {listed(found)}."
    else:
        cause = f"no {option} that this token sees has the name or ID {shown(given)}. Correct it."
    raise InputError(f"{option}: {cause}", key=option)


class Server(NamedTuple):
    flavor: Flavor
    boot: Boot
    summary: dict[str, Any]


def read_server(cloud: Cloud, name_or_id: str, settings: Settings) -> Server:
    """With the flavor as it was at the boot, which the server keeps."""
    nova = NovaHosts(cloud)
    body = nova.server(_only(nova.servers_called(name_or_id), "server", name_or_id))
    if body is None or "name" not in body:
        raise CloudError(f"Could not read server {name_or_id}: it is gone, or its cell is down. Run again later.")
    sizes = body["flavor"]
    if "extra_specs" not in sizes:
        raise CloudError(f"Nova shows this token no extra_specs of server {name_or_id}. Use one with the admin role.")
    stated = {name: sizes[name] for name in ("vcpus", "ram", "disk", "ephemeral", "extra_specs")}
    flavor = Flavor(sizes["original_name"], swap=sizes["swap"] or 0, **stated)
    request = _Request(cloud, nova, body, settings)
    boot = Boot(
        image=request.image(),
        zone=request.zone(),
        project=body["tenant_id"],
        from_volume=not body.get("image"),
        is_privileged=True,
        group=request.group(),
        hints=request.hints(),
    )
    if settings.query_placement_for_routed_network_aggregates:
        request.unchecked.append("The segments of the server's networks were not checked.")
    summary = {name: body[name] for name in ("id", "name", "status")}
    summary |= {"host": body.get(_HOST), "fault": (body.get("fault") or {}).get("message")}
    return Server(flavor, boot._replace(unchecked=tuple(request.unchecked)), summary)


class _Request:
    def __init__(self, cloud: Cloud, nova: NovaHosts, body: Mapping[str, Any], settings: Settings) -> None:
        self._cloud, self._nova, self._body, self._settings = cloud, nova, body, settings
        self.unchecked: list[str] = []

    def image(self) -> BootImage | None:
        with suppress(CloudError):
            if image := self._from_glance() if self._body.get("image") else self._from_volume():
                return image
        self.unchecked.append("The server's image could not be read, so its properties were not checked.")
        return None

    def _from_glance(self) -> BootImage | None:
        body = Glance(self._cloud).image(self._body["image"]["id"])
        return from_glance(body) if body else None

    def _from_volume(self) -> BootImage | None:
        """Nova does not say which volume is the root, so only a single bootable one is taken for it."""
        attached = self._body["os-extended-volumes:volumes_attached"]
        volumes = [Cinder(self._cloud).volume(one["id"]) for one in attached]
        bootable = [one for one in volumes if one and one.get("bootable") == "true"]
        return with_properties(bootable[0].get("volume_image_metadata") or {}) if len(bootable) == 1 else None

    def zone(self) -> str | None:
        if "pinned_availability_zone" not in self._body:
            self.unchecked.append("This Nova does not show which zone the server asked for.")
        return self._body.get("pinned_availability_zone")

    def group(self) -> Group | None:
        found = [self._nova.server_group(one) for one in self._body.get("server_groups") or ()]
        for body in (one for one in found if one and one["policy"] in GROUP_FILTERS):
            most = int((body.get("rules") or {}).get("max_server_per_host", 1))
            is_needed = self._settings.runs(GROUP_FILTERS[body["policy"]]) and body["members"] != [self._body["id"]]
            listing = self._nova.servers_of(body["project_id"]) if is_needed else []
            hosts = self._hosts_of(body["members"], listing) if is_needed else [self._body.get(_HOST)]
            return Group(body["name"], body["policy"], most, Counter(filter(None, hosts)))
        return None

    def hints(self) -> Hints:
        settings = self._settings
        if settings.knows("enabled_filters") and not any(map(settings.runs, HINT_FILTERS)):
            return Hints()
        if "scheduler_hints" not in self._body:
            self.unchecked.append("The server's scheduler hints were not checked: Nova shows them from 2025.1 on.")
            return Hints()
        given = {
            name: one if isinstance(one, list) else [one] for name, one in (self._body["scheduler_hints"] or {}).items()
        }
        same, different = (given.get(name) or () for name in ("same_host", "different_host"))
        address, cidr = (given.get(name) or [usual] for name, usual in (("build_near_host_ip", ""), ("cidr", "/24")))
        return Hints(
            frozenset(filter(None, self._hosts_of(same))) if same else None,
            frozenset(filter(None, self._hosts_of(different))),
            f"{address[0]}{cidr[0]}" if address[0] else None,
            bool(given.get("query")),
        )

    def _hosts_of(self, server_ids: Iterable[str], listing: Sequence[Mapping[str, Any]] = ()) -> list[str | None]:
        known = {one["id"]: one for one in listing}
        found = [known.get(one) or self._nova.server(one) for one in server_ids]
        if hidden := sum(_HOST not in one for one in found if one):
            self.unchecked.append(f"The host of {counted(hidden, 'related server')} could not be seen.")
        return [one.get(_HOST) for one in found if one]
