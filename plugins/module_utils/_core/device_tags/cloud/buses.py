"""Can a volume be unplugged and put back? No API shows its bus, so that is worked out as Nova's libvirt driver does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...codes import Code
from ...findings import Finding, listed
from .history import came_after_boot, detached_volumes
from .model import VOLUME, Server, Step

_VIRTIO, _SCSI, _SATA, _IDE, _USB = "virtio", "SCSI", "SATA", "IDE", "USB"
_BY_PREFIX = {"vd": (_VIRTIO,), "hd": (_IDE,), "sd": (_SCSI, _SATA, _USB)}
# An attach takes a name by the image's hw_disk_bus, and then a bus by that name.
_AT_AN_ATTACH = {"virtio": _VIRTIO, "ide": _IDE, "scsi": _SCSI, "sata": _SCSI, "usb": _SCSI}
DEFAULT_CONTROLLER = "lsilogic"  # for an image without hw_scsi_model
# libvirt keeps unit 7 for such a controller itself, and Nova does not skip it.
_NARROW_CONTROLLERS, _LAST_UNIT = (DEFAULT_CONTROLLER, "buslogic", "ibmvscsi", "vmpvscsi"), 6
_STOP = "Stop the server, and run again"


def bus_obstacles(server: Server, step: Step) -> Iterator[Finding]:
    """For a step that detaches a volume."""
    name = server.device_names[step.id]
    now = _BY_PREFIX.get(name.removeprefix("/dev/")[:2], ())
    later = _AT_AN_ATTACH.get(server.image_bus or "")
    if now and came_after_boot(server, step.body):
        now, later = now[:1], now[0]
    elif _SATA in now and server.image_bus == "sata":
        now = (_SATA,)
    elif _USB in now and server.image_bus == "usb" and step.attaches:
        now = (_USB,)
    found = _while_stopped(step, name, now, later) if server.is_stopped else _while_running(step, name, now, later)
    if found:
        yield found


def lack_of_room(server: Server, steps: Sequence[Step]) -> Iterator[Finding]:
    """Nova attaches a SCSI disk behind the last one, so each detach may leave a place that is never filled again."""
    if server.scsi_model not in _NARROW_CONTROLLERS or _AT_AN_ATTACH.get(server.image_bus or "") != _SCSI:
        return
    returning = [step for step in steps if step.kind == VOLUME and step.attaches and (step.detaches or step.pending)]
    disks = sum(name.startswith("/dev/sd") and name != "/dev/sda" for name in server.device_names.values())
    disks += sum(bool(server.body.get("flavor", {}).get(local)) for local in ("ephemeral", "swap"))
    leaving = [step.title for step in returning if step.detaches]
    if leaving and disks + detached_volumes(server) + len(returning) > _LAST_UNIT:
        text = (
            f"{listed(leaving)} may find no place to return to. The SCSI controller {server.scsi_model} has "
            f"{_LAST_UNIT + 1}, and Nova reuses those of detached disks only after a start. Stop and start the server, "
            "and retag fewer at once. Or ignore scsi-full, if the guest shows enough free IDs behind its last disk."
        )
        yield Finding(Code.SCSI_FULL, VOLUME, text)


def _while_running(step: Step, name: str, now: tuple[str, ...], later: str | None) -> Finding | None:
    if now in ((_SATA,), (_IDE,)):
        text = f"{_place(name, now)}, which a running server cannot unplug. {_STOP}."
        return Finding(Code.NOT_ATTACHABLE, VOLUME, text)
    if step.attaches and now and later and later not in now:
        text = f"{_place(name, now)} and would return on {later}, for which a running server may have no room. {_STOP}."
        return Finding(Code.WOULD_BE_LOST, VOLUME, text)
    if len(now) != 1:
        text = (
            f"{_place(name, now)}. Nova does not tell which, and a failed unplug leaves a disk half detached. {_STOP}. "
            "Or ignore unknown-bus, if the guest shows it as a SCSI or virtio disk."
        )
    elif step.attaches and not later:
        text = (
            f"{_place(name, now)}, and the server's image cannot be read, whose hw_disk_bus says where it returns. "
            f"{_STOP}. Or ignore unknown-bus, if the guest's root disk is on {now[0]} too."
        )
    else:
        return None
    return Finding(Code.UNKNOWN_BUS, VOLUME, text)


def _while_stopped(step: Step, name: str, now: tuple[str, ...], later: str | None) -> Finding | None:
    if not step.attaches or later in now:
        return None
    if later == _IDE:
        text = f"{_place(name, now)} and would return on IDE, which has only four places. Boot a new server with it."
        return Finding(Code.WOULD_BE_LOST, VOLUME, text)
    outcome = f"returns on {later}" if later else "may return on another bus, since the server's image cannot be read"
    return Finding(Code.BUS_CHANGES, VOLUME, f"{_place(name, now)} and {outcome}. See that the guest has the driver.")


def _place(name: str, buses: tuple[str, ...]) -> str:
    return f"it is {name or 'a disk'} on {' or '.join(buses) or 'an unknown bus'}"
