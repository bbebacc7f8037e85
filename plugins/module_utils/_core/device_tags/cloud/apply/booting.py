"""Boot a server with its tagged devices, and see that no tag was dropped."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ....errors import RackwrightError
from ....findings import listed
from ..inventory import Inventory
from ..model import PORT, VOLUME, Attachment, Body, Step
from .plugging import waited_for

Devices = Sequence[tuple[Step, str]]  # each with the ID to attach


def boot_request(fields: Body, devices: Devices) -> Body:
    """Ports go in by their IDs, so that Nova makes none that it would delete at a detach."""
    ports = [{"port": key, **_tag(step.after)} for step, key in devices if step.kind == PORT and step.after]
    disks = [_mapping(key, one.after, is_root=one.root) for one, key in devices if one.kind == VOLUME and one.after]
    if disks and fields["imageRef"]:
        root = {"uuid": fields["imageRef"], "source_type": "image", "destination_type": "local", "boot_index": 0}
        disks.insert(0, {**root, "delete_on_termination": True})
    return {**fields, "networks": ports or "none", **({"block_device_mapping_v2": disks} if disks else {})}


def await_boot(inventory: Inventory, name: str, server_id: str, devices: Devices, wait_timeout: float) -> None:
    if not waited_for(lambda: (inventory.nova.server(server_id) or {}).get("status") != "BUILD", wait_timeout):
        raise RackwrightError(f"{name} has not booted within {wait_timeout} seconds. Run again when it has.")
    server = inventory.server(server_id)
    if server is None or server.body["status"] != "ACTIVE":
        fault = (server.body if server else {}).get("fault", {}).get("message", "Nova gives no cause")
        doomed = listed([step.title for step, _ in devices if step.after and step.after.delete_on_termination])
        caution = f" Nova deletes {doomed} with the server (delete_on_termination), so copy what you need first."
        raise RackwrightError(
            f"{name} did not boot: {fault.rstrip('. ')}. Mend that, delete the server, and run again."
            + (caution if doomed else "")
        )
    for step, key in devices:
        if server.attached[step.kind].get(key) != step.after:
            raise RackwrightError(f"{name} has booted, but {step.title} lacks its tag. Check any proxy before Nova.")


def _tag(attachment: Attachment) -> dict[str, str]:
    return {"tag": attachment.tag} if attachment.tag else {}


def _mapping(volume_id: str, attachment: Attachment, *, is_root: bool) -> dict[str, Any]:
    return {
        "uuid": volume_id,
        "source_type": "volume",
        "destination_type": "volume",
        "boot_index": 0 if is_root else -1,
        "delete_on_termination": attachment.delete_on_termination,
        **_tag(attachment),
    }
