"""Attach or detach one device of one server, and wait until the cloud shows the result."""

from __future__ import annotations

import time
from collections.abc import Callable

from ....errors import CloudError, RackwrightError
from ..history import DETACH
from ..inventory import Inventory
from ..model import VOLUME, Attachment, Body, Server

_GRACE = 10.0  # seconds for a request to show its effect, when its answer was lost
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 3.0


class UnsettledError(RackwrightError):
    """The cloud may still be at work on the device."""


class DetachFailedError(RackwrightError):
    """The host has tried, and Nova lists the device still."""


def waited_for(is_done: Callable[[], bool], seconds: float) -> bool:
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    while not is_done():
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return True


class Plugger:
    def __init__(self, inventory: Inventory, server: Server, wait_timeout: float) -> None:
        self._inventory, self._nova, self._server, self._wait_timeout = inventory, inventory.nova, server, wait_timeout
        self.has_written = False

    def tags(self, kind: str) -> dict[str, str | None]:
        """Of the devices that are attached now, by ID."""
        if kind == VOLUME:
            return {one["volumeId"]: one["tag"] for one in self._nova.volumes(self._server.id)}
        return {one["port_id"]: one["tag"] for one in self._nova.ports(self._server.id)}

    def attach(self, kind: str, title: str, device_id: str, wanted: Attachment) -> None:
        server_id, what = self._server.id, f"{title} to {self._server.name}"

        def send() -> None:
            if kind == VOLUME:
                self._nova.attach_volume(what, server_id, device_id, wanted.tag, deleted=wanted.delete_on_termination)
            else:
                self._nova.attach_port(what, server_id, device_id, wanted.tag)

        def has_arrived() -> bool:
            tags = self.tags(kind)
            if device_id not in tags:
                raise RackwrightError(f"Could not attach {what}: Nova gave up. {self._attach_advice}")
            if tags[device_id] != wanted.tag:
                raise RackwrightError(f"Nova has attached {what}, but not with its tag. Check any proxy before Nova.")
            return kind != VOLUME or self._cinder_has(device_id)

        try:
            self._send(send, lambda: self.tags(kind).get(device_id, "") == wanted.tag)
        except UnsettledError as error:
            if "Failed to attach network adapter" not in str(error):  # Nova's 500 when the host has refused
                raise
            raise RackwrightError(f"Could not attach {what}: Nova gave up. {self._attach_advice}") from None
        self._await(has_arrived, f"attach {what}")

    def detach(self, kind: str, title: str, device: Body) -> None:
        server_id, what = self._server.id, f"{title} from {self._server.name}"
        send = self._nova.detach_volume if kind == VOLUME else self._nova.detach_port

        def has_left() -> bool:
            if device["id"] not in self.tags(kind):
                return self._is_free(device["id"]) if kind == VOLUME else not self._still_lists(device)
            latest = [one for one in self._nova.actions(server_id) or () if one["action"] == DETACH[kind]][:1]
            if any(one["message"] for one in latest):
                raise DetachFailedError(f"Could not detach {what}: Nova gave up.")
            return False

        self._send(lambda: send(what, server_id, device["id"]), lambda: device["id"] not in self.tags(kind))
        self._await(has_left, f"detach {what}")

    @property
    def _attach_advice(self) -> str:
        slots = "" if self._server.is_stopped else " If it has no free PCI slot, as is common on q35, stop it first."
        has_scsi = any(name.startswith("/dev/sd") for name in self._server.device_names.values())
        places = " If its SCSI controller is full, stop and start it." if has_scsi else ""
        return f"The log of the server's host has the cause.{slots}{places}"

    def _send(self, request: Callable[[], None], took_effect: Callable[[], bool]) -> None:
        """Neither request is safe to repeat, so after a lost answer only the cloud's state can tell."""
        try:
            request()
        except CloudError as error:
            if error.was_refused:
                raise
            self.has_written = True
            if not self._settles(took_effect, min(_GRACE, self._wait_timeout)):
                raise UnsettledError(str(error)) from None
        self.has_written = True

    def _await(self, is_done: Callable[[], bool], doing: str) -> None:
        if not self._settles(is_done, self._wait_timeout):
            text = f"Could not {doing} within {self._wait_timeout} seconds. Check the guest, or raise wait_timeout."
            raise UnsettledError(text)

    def _settles(self, is_done: Callable[[], bool], seconds: float) -> bool:
        try:
            return waited_for(is_done, seconds)
        except CloudError as error:
            raise UnsettledError(str(error)) from None

    def _cinder_has(self, volume_id: str) -> bool:
        volume = self._inventory.cinder.volume(volume_id) or {}
        users = [one["server_id"] for one in volume.get("attachments", ())]
        return volume.get("status") == "in-use" and self._server.id in users

    def _is_free(self, volume_id: str) -> bool:
        return (self._inventory.cinder.volume(volume_id) or {}).get("status") in ("available", "in-use")

    def _still_lists(self, port: Body) -> bool:
        """The server's addresses are the last thing that a detach updates, and an attach before that would race it."""
        networks = (self._nova.server(self._server.id) or {}).get("addresses", {}).values()
        listed = {(one.get("OS-EXT-IPS-MAC:mac_addr"), one["addr"]) for network in networks for one in network}
        return any((port["mac_address"], fixed["ip_address"]) in listed for fixed in port["fixed_ips"])
