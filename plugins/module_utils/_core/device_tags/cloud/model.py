"""Servers and their devices, as they are wanted, as they are found, and on the way between."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...values import as_uuid

Body = Mapping[str, Any]

VOLUME, PORT = "volume", "port"
OUT = "rackwright:out:"  # then a device's ID: a tag of the server for as long as that device has a record
FORMERLY = "rackwright:was:"  # then an ID: a tag of the port that replaces that one
_FIRST_DISK = re.compile(r"/dev/(v|s|h|xv)da")


class Attachment(NamedTuple):
    tag: str | None
    delete_on_termination: bool = False


@dataclass(frozen=True)
class WantedDevice:
    """None: not stated, so it stays as it is."""

    kind: str
    name: str  # a name or an ID: the device's own, or with by_network that of a port's network
    by_network: bool
    present: bool
    tag: str | None
    delete_on_termination: bool | None
    root: bool

    @property
    def title(self) -> str:
        return f"port on {self.name}" if self.by_network else f"{self.kind} {self.name}"


@dataclass(frozen=True)
class Boot:
    flavor: str
    image: str | None
    fields: Body  # as Nova takes them


@dataclass(frozen=True)
class WantedServer:
    name: str
    devices: tuple[WantedDevice, ...]
    boot: Boot | None


@dataclass(frozen=True)
class Saved:
    """What a device had before its detach. It is on disk until the device is whole again."""

    kind: str
    id: str
    attachment: Attachment
    returns: bool  # False: it is to stay detached
    port: Body = field(default_factory=dict)
    floating_ips: Mapping[str, str] = field(default_factory=dict)  # ID -> the fixed IP behind it
    last_action: str | None = None  # the request ID of the server's newest action before the detach


@dataclass(frozen=True)
class Server:
    """One that is yet to be booted has no ID."""

    id: str
    name: str
    project_id: str
    body: Body = field(default_factory=dict)
    attached: Mapping[str, Mapping[str, Attachment]] = field(default_factory=lambda: {VOLUME: {}, PORT: {}})
    device_names: Mapping[str, str] = field(default_factory=dict)  # volume ID -> what Nova calls it, as /dev/vdb
    pending: tuple[Saved, ...] = ()
    # These are read only where a verdict turns on them. None: not known.
    actions: Sequence[Body] | None = None
    image_bus: str | None = None
    scsi_model: str | None = None

    @property
    def is_stopped(self) -> bool:
        return self.body.get("OS-EXT-STS:vm_state") == "stopped"

    def boots_from(self, volume: Body) -> bool:
        device, root = self.device_names[volume["id"]], self.body.get("OS-EXT-SRV-ATTR:root_device_name")
        if root:  # only an admin is told
            return bool(device == root)
        firsts = [name for name in self.device_names.values() if _FIRST_DISK.fullmatch(name)]  # one for each bus
        return device in firsts and (volume.get("bootable") == "true" or (not self.body["image"] and len(firsts) == 1))

    @property
    def recorded_elsewhere(self) -> list[str]:
        """The devices that some run has begun to detach, and whose records this run does not have."""
        marked = {label.removeprefix(OUT) for label in self.body.get("tags", ()) if label.startswith(OUT)}
        return sorted(marked - {saved.id for saved in self.pending})

    def summary(self) -> dict[str, Any]:
        volumes = [
            {"id": volume_id, "device": self.device_names[volume_id], **attachment._asdict()}
            for volume_id, attachment in sorted(self.attached[VOLUME].items())
        ]
        ports = [{"id": port_id, "tag": attachment.tag} for port_id, attachment in sorted(self.attached[PORT].items())]
        return {"name": self.name, "id": self.id or None, "volumes": volumes, "ports": ports}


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

    def network_ids(self, name_or_id: str, project_id: str) -> list[str]:
        """An admin sees every project's, and a name means only those that this project can use."""
        found = self.called(name_or_id)
        is_an_id = len(found) == 1 and found[0]["name"] != name_or_id
        return [one["id"] for one in found if is_an_id or one["shared"] or one["project_id"] == project_id]


class Found(NamedTuple):
    """What was read for a plan. A listing that no entry needs is empty."""

    servers: Sequence[Server | list[str]]  # for each entry its server, or else the IDs that it could mean
    server_names: Index
    networks: Index
    devices: Mapping[tuple[str, str], Index]  # by kind and project
    unlisted: Mapping[str, Body | None]  # the volumes that have a record, and that their listing lacks
    flavors: Index
    images: Mapping[str, list[str]]  # name -> IDs
    nova_version: tuple[int, int]
    bound_to: str | None  # the token's project, unless it has the admin role


@dataclass(frozen=True)
class Step:
    """One device of one server. None on a side: it is not attached there."""

    kind: str
    title: str
    body: Body  # Cinder's or Neutron's. A port that is yet to be made has no ID
    before: Attachment | None
    after: Attachment | None
    pending: Saved | None = None
    root: bool = False
    half_detached: bool = False  # Nova lists it, but only a whole detach and an attach make that true again

    @property
    def id(self) -> str:
        return str(self.body.get("id", ""))

    @property
    def detaches(self) -> bool:
        return self.before is not None and (self.after is None or self.changes_tag or self.half_detached)

    @property
    def changes_tag(self) -> bool:
        return self.before is not None and self.after is not None and self.after.tag != self.before.tag

    @property
    def attaches(self) -> bool:
        return self.after is not None and (self.before is None or self.detaches)

    @property
    def action(self) -> str | None:
        if self.changes_tag:
            return "retag"
        if self.before != self.after:
            return "update" if self.before and self.after else "attach" if self.after else "detach"
        return "restore" if self.pending else None

    def frees_tag_for(self, other: Step) -> bool:
        tag = other.after.tag if other.after else None
        has_it = tag is not None and self.before is not None and self.before.tag == tag
        return has_it and self is not other and self.kind == other.kind and self.detaches


@dataclass(frozen=True)
class ServerChange:
    action: str  # create, detach or update
    server: Server
    steps: tuple[Step, ...]
    boot: Body = field(default_factory=dict)  # for create: the request, less its devices

    @property
    def name(self) -> str:
        return self.server.name

    def summary(self) -> dict[str, Any]:
        devices = [
            {"device": step.title, "action": step.action, "tag": step.after.tag if step.after else None}
            for step in self.steps
        ]
        return {"name": self.name, "action": self.action, "devices": devices}

    def sides(self) -> tuple[Body, Body]:
        before: dict[str, Any] = {"server": self.name} if self.server.id else {}
        after: dict[str, Any] = {"server": self.name}
        for number, step in enumerate(self.steps, 1):
            title = f"{step.title} (entry {number})" if step.title in before.keys() | after.keys() else step.title
            for side, attachment in ((before, step.before), (after, step.after)):
                if attachment:
                    side[title] = attachment._asdict() if step.kind == VOLUME else {"tag": attachment.tag}
        return before, after
