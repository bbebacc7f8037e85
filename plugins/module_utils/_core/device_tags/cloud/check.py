"""What stands in the way of a server's steps. Above all: nothing is detached that could not be attached again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from ...codes import Code
from ...findings import Finding, listed
from ...services.nova_servers import SETS_DELETION, UPDATES_DELETION
from ...values import shown
from .buses import bus_obstacles, lack_of_room
from .history import is_surely_cut_off
from .model import OUT, PORT, VOLUME, Found, Server, Step
from .ports import hides_profile, is_irreplaceable, surely_survives


@dataclass(frozen=True)
class Consent:
    detach: bool
    recreate_ports: bool


def obstacles(
    server: Server, steps: Sequence[Step], read: Found, consent: Consent, released: Container[str]
) -> Iterator[Finding]:
    """`released` holds the devices that this task detaches from some server, and that are then free."""
    active = [step for step in steps if step.action]
    moving = [step for step in active if step.attaches or step.detaches]
    yield from _repeated_tags(server, steps)
    yield from (_recorded_elsewhere(server, device_id) for device_id in server.recorded_elsewhere)
    if server.id and (moving or any(step.before != step.after for step in active)):
        yield from _server_state(server, moving)
    elif server.body.get("status") in ("BUILD", "ERROR"):  # or the run after a failed boot would look like a success
        text = f"the server is in the state {server.body['status']}, so no guest may have its devices. Look at it."
        yield Finding(Code.NOT_ATTACHABLE, None, text, lenient=True)
    for step in active:
        found = list(_volume(server, step, read, released) if step.kind == VOLUME else _port(server, step, released))
        if step.detaches and not found:
            found += _port_loss(server, step, read, consent) if step.kind == PORT else bus_obstacles(server, step)
        if step.detaches and not (consent.detach or _is_cut_off(server, step)):
            found.append(_needs_detach(step))
        if step.half_detached:
            text = "an earlier run's detach has failed or has not ended, so Nova lists a device that is not whole."
            found.append(Finding(Code.HALF_DETACHED, step.kind, f"{text} This run detaches it again first."))
        elif step.pending:
            is_lost = step.pending.returns and step.before is None and step.after is None
            outcome = (
                "It does not go back: it is absent, deleted or in other use." if is_lost else "This run finishes that."
            )
            text = f"an earlier run stopped after it began to detach it. {outcome}"
            found.append(Finding(Code.RETAG_RESUMED, step.kind, text))
        yield from (finding._replace(text=f"{step.title}: {finding.text}") for finding in found)
    if moving and server.body.get("config_drive"):
        text = "its config drive keeps the devices that it had at boot. Let the guest ask the metadata service."
        yield Finding(Code.OUTDATED_DRIVE, None, text)
    if server.is_stopped:
        yield from _unseen_retags(server, moving)
    yield from lack_of_room(server, moving)


def _is_cut_off(server: Server, step: Step) -> bool:
    """Such a port carries nothing, so to unplug it again harms no one."""
    is_half = step.kind == PORT and step.half_detached
    return is_half and step.pending is not None and is_surely_cut_off(server, step.pending)


def _unseen_retags(server: Server, moving: Sequence[Step]) -> Iterator[Finding]:
    """A guest learns from the unplug that its tags are old. One that is off boots with the names that it had."""
    has_drive = bool(server.body.get("config_drive"))
    for giver in (step for step in moving if step.changes_tag):
        for taker in (step for step in moving if giver.frees_tag_for(step)):
            until = "for as long as it reads its config drive" if has_drive else "until the metadata service answers"
            text = (
                f"{taker.title} gets the tag of {giver.title} while the server is stopped. The guest cannot notice, "
                f"and gives that role to the wrong device {until}. Retag while it runs. Or first remove "
                "guest_device_roles from it, let it read only the metadata service afterwards, and ignore unseen-retag."
            )
            yield Finding(Code.UNSEEN_RETAG, taker.kind, text, lenient=not has_drive)


def _recorded_elsewhere(server: Server, device_id: str) -> Finding:
    text = (
        f"another run has begun to detach {device_id}, and its record is not in this run's backup_dir. Wait for that "
        "run, or use its backup_dir. If the record is lost, see that the device is as it should be, and then run: "
        f"openstack server unset --tag {OUT}{device_id} {server.id}"
    )
    return Finding(Code.WOULD_BE_LOST, "backup_dir", text)


def _repeated_tags(server: Server, steps: Sequence[Step]) -> Iterator[Finding]:
    for kind in (VOLUME, PORT):
        stated = [step for step in steps if step.kind == kind]
        stated_ids = {step.id for step in stated}
        holders = defaultdict(list)
        for step in stated:
            holders[step.after.tag if step.after else None].append(step.title)
        stated_tags = set(holders)
        for key, attachment in server.attached[kind].items():
            if key not in stated_ids:
                holders[attachment.tag].append(f"{kind} {key} (attached, not listed)")
        for tag, titles in holders.items():
            if tag and len(titles) > 1:
                text = f"{listed(titles)} would share the tag {shown(tag)}. List each with a tag of its own."
                yield Finding(Code.REPEATED_TAG, f"{kind}s", text, lenient=tag not in stated_tags)


def _server_state(server: Server, moving: Sequence[Step]) -> Iterator[Finding]:
    state, task = server.body.get("OS-EXT-STS:vm_state"), server.body.get("OS-EXT-STS:task_state")
    if server.body.get("locked"):  # Nova lets an admin through, but the lock was set for a reason
        text = "the server is locked. Unlock it first."
    elif task or state == "building":
        text = f"the server is busy ({task or state}). Wait, then run again."
    elif moving and state not in ("active", "paused", "stopped"):
        text = f"the server is {server.body['status']}. Make it ACTIVE or SHUTOFF first."
    elif state == "paused" and any(step.detaches for step in moving):
        text = "the server is PAUSED, so its guest cannot release a device. Unpause it first."
    else:
        return
    yield Finding(Code.NOT_ATTACHABLE, None, text)


def _needs_detach(step: Step) -> Finding:
    if step.half_detached and step.after and not step.changes_tag:
        text = "it is half detached. Set detach: true to unplug it and plug it again, or stop and start the server."
    elif step.before and step.after:
        old = shown(step.before.tag) if step.before.tag else "none"
        text = (
            f"its tag is {old}, and Nova sets {shown(step.after.tag)} only at an attach. Set detach: true to unplug it."
        )
    else:
        text = "it is to be absent. Set detach: true to unplug it."
    return Finding(Code.NEEDS_DETACH, step.kind, text)


def _volume(server: Server, step: Step, read: Found, released: Container[str]) -> Iterator[Finding]:
    volume, newest = step.body, read.nova_version
    if step.before:
        usable = ["in-use"]
    else:
        usable = ["available", "in-use"] if volume.get("multiattach") or step.id in released else ["available"]
    if (step.before or step.after) and volume.get("status") not in usable:
        users = listed([one["server_id"] for one in volume.get("attachments", ()) if one["server_id"] != server.id])
        state = f"{volume.get('status', 'deleted')}{f' by server {users}' if users else ''}"
        yield Finding(Code.NOT_ATTACHABLE, VOLUME, f"it is {state}. Run again when it is {usable[0]}.")
    if step.detaches and server.boots_from(volume):
        text = "it is the root volume, which Nova never detaches. Keep it as it is, or boot a new server from it."
        yield Finding(Code.NOT_ATTACHABLE, VOLUME, text)
    if step.root and not server.id and volume.get("bootable") != "true":
        yield Finding(Code.NOT_ATTACHABLE, "root", "it is not bootable. Mark it so in Cinder, or boot from an image.")
    if server.id and step.after and step.attaches and step.after.delete_on_termination and newest < SETS_DELETION:
        text = "Nova sets delete_on_termination at an attach only from 2.79. Upgrade it, or state false."
        yield Finding(Code.WOULD_BE_LOST if step.before else Code.NOT_ATTACHABLE, "delete_on_termination", text)
    if step.action == "update" and newest < UPDATES_DELETION:
        text = "Nova changes delete_on_termination only from 2.85. Upgrade it, or leave the field out."
        yield Finding(Code.NOT_ATTACHABLE, "delete_on_termination", text)


def _port(server: Server, step: Step, released: Container[str]) -> Iterator[Finding]:
    port, hostname = step.body, server.body.get("OS-EXT-SRV-ATTR:hostname")
    is_new = step.attaches and not step.before and step.id not in released
    if is_new and port.get("device_id"):
        text = f"it is in use by {port['device_id']}. Detach it there first."
    elif is_new and hostname and port.get("dns_name") not in (None, "", hostname):
        text = f"Nova refuses a port whose dns_name is not the server's host name, {hostname}. Clear it in Neutron."
    elif server.id and step.before != step.after and port.get("binding:vnic_type", "").startswith("accelerator-"):
        text = "Nova takes an accelerator's port only at boot, and never detaches it. Boot a new server with it."
    else:
        return
    yield Finding(Code.NOT_ATTACHABLE, PORT, text)


def _port_loss(server: Server, step: Step, read: Found, consent: Consent) -> Iterator[Finding]:
    port, doubt = step.body, "Nova may have made the port, and would then delete it at the detach"
    if hides_profile(port):
        text = "Nova empties the binding profile when a token that cannot read it detaches. Use the admin role."
    elif surely_survives(port, server):
        return
    elif is_irreplaceable(port):
        text = f"{doubt}. Its trunk or binding profile could not be made again. Keep it as it is."
    elif read.bound_to and read.networks.by_id.get(port["network_id"], {}).get("project_id") != read.bound_to:
        text = f"{doubt}. Only the network's owner or an admin could give a new port its MAC. Ask one of them."
    elif not (consent.recreate_ports or step.half_detached):  # the run that began it had that consent
        text = f"{doubt}. Set recreate_ports: true to have it made again in that case, the same but for its ID."
    else:
        return
    yield Finding(Code.WOULD_BE_LOST, PORT, text)


def asks_for_owner(server: Server, step: Step) -> bool:
    """Whether the verdict turns on who owns the port's network."""
    is_at_risk = step.kind == PORT and step.detaches and not surely_survives(step.body, server)
    return is_at_risk and not (hides_profile(step.body) or is_irreplaceable(step.body))
