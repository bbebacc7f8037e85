"""Carry out one server's change. A device that was detached for a retag always gets back, now or in the next run."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property

from ....errors import CloudError, RackwrightError
from ....values import shown
from ..inventory import Inventory
from ..journal import Journal
from ..model import OUT, PORT, VOLUME, Attachment, Saved, ServerChange, Step
from ..ports import KEPT, snapshot, surely_survives
from .booting import await_boot, boot_request
from .plugging import DetachFailedError, Plugger, UnsettledError
from .restoring import PortRestorer

# Nova's libvirt driver removes the device from the saved definition first, and unplugs a port whatever the guest does.
_HALF_DETACHED = {
    VOLUME: "is half detached: Nova lists it, but the guest may drop it at any time, and a soft reboot takes it away",
    PORT: "is half detached: Nova lists it, but the host has cut it off, so it carries no traffic",
}


class Writer:
    def __init__(self, change: ServerChange, inventory: Inventory, journal: Journal, wait_timeout: float) -> None:
        self._change, self._server = change, change.server
        self._inventory, self._journal, self._wait_timeout = inventory, journal, wait_timeout
        self._plugger = Plugger(inventory, change.server, wait_timeout)
        self._open: dict[str, tuple[Step, Saved]] = {}  # by ID: recorded in the journal, and not whole again yet
        self._unsettled: set[str] = set()
        self._half_detached = {step.id for step in change.steps if step.half_detached}
        self._has_written = False
        self._reached: dict[int, Attachment | None] = {}  # by id() of the step, since a new port has no ID
        self.finished: list[Step] = []

    @property
    def made(self) -> ServerChange:
        """After a failure: the part of the change that has taken effect, and what was left in another state."""
        steps = []
        for step in self._change.steps:
            if any(step is other for other in self.finished):
                steps.append(step)
            elif self._reached.get(id(step), step.before) != step.before:
                steps.append(replace(step, after=self._reached[id(step)]))
        return replace(self._change, steps=tuple(steps))

    def write(self) -> str:
        """The server's ID."""
        try:
            if self._change.action == "create":
                return self._boot()
            is_recorded = any(step.detaches or step.pending for step in self._change.steps)
            with self._journal.locked(self._server.id, self._server.name) if is_recorded else nullcontext():
                self._update()
            return self._server.id
        except RackwrightError as error:
            is_unsure = isinstance(error, CloudError) and not error.was_refused
            changed = self._has_written or self._plugger.has_written or is_unsure or bool(self._open)
            raise RackwrightError(str(error), {"changed": changed}) from None

    @cached_property
    def _ports(self) -> PortRestorer:
        return PortRestorer(self._inventory.neutron)

    def _update(self) -> None:
        """One device is out at a time, unless the tag that it is to get must first be taken off another."""
        waiting = [step for step in self._change.steps if step.detaches]
        try:
            for step in self._change.steps:
                if step.pending and not step.before and any(other.frees_tag_for(step) for other in waiting):
                    # No other device goes out until this one has proved that it can return.
                    self._open[step.id] = step, step.pending
                    self._reattach(step, self._ready(step, step.pending), step.pending, self._plugger.tags(step.kind))
                    waiting.append(step)
            for step in self._change.steps:
                for other in [other for other in waiting if other is step or other.frees_tag_for(step)]:
                    waiting.remove(other)
                    self._detach(other)
                self._finish(step)
        except RackwrightError as error:
            notes = [self._put_back(*pair) for pair in list(self._open.values())]
            if not any(notes):
                raise
            raise RackwrightError(" ".join([str(error), *filter(None, notes)])) from None

    def _detach(self, step: Step) -> None:
        saved = step.pending or Saved(step.kind, step.id, step.before or Attachment(None), returns=True)
        device = step.body
        if step.kind == PORT and not step.pending:
            saved = replace(saved, port=snapshot(step.body), floating_ips=self._ports.floating_ips(step.id))
        elif step.kind == PORT:
            device = self._ports.revive(step.title, saved)  # the copy of an earlier run may lack its labels
        if not step.half_detached:  # or the record would no longer lead to the failure
            actions = self._inventory.nova.actions(self._server.id)
            saved = replace(saved, last_action=actions[0].get("request_id") if actions else None)
        saved = replace(saved, returns=step.after is not None)
        self._journal.save(self._server.id, saved)
        self._open[step.id] = step, saved
        self._inventory.nova.label(self._server.id, OUT + saved.id)
        try:
            self._plugger.detach(step.kind, step.title, device)
        except UnsettledError:
            self._unsettled.add(step.id)
            raise
        except DetachFailedError:
            self._half_detached |= set() if self._server.is_stopped else {step.id}
            raise
        self._half_detached.discard(step.id)
        self._reached[id(step)] = None

    def _finish(self, step: Step) -> None:
        if step.pending:
            self._open.setdefault(step.id, (step, step.pending))
        saved = self._open[step.id][1] if step.id in self._open else None
        device_id = self._ready(step, saved)
        if step.after and step.attaches:
            self._attach(step, device_id, step.after)
        elif step.after and step.before != step.after:
            deleted = step.after.delete_on_termination
            self._inventory.nova.set_deletion(step.title, self._server.id, device_id, deleted=deleted)
            self._has_written = True
        if saved:
            self._close(step, saved, is_attached=step.after is not None)
        self.finished.append(step)

    def _ready(self, step: Step, saved: Saved | None) -> str:
        """The ID to attach. A port exists afterwards, and will not be taken for one of Nova's own."""
        if step.kind == VOLUME:
            return step.id
        if saved:
            port = self._ports.revive(step.title, saved)
        elif step.id:  # one that comes from another server may have been made again
            port = self._ports.find(step.body) or step.body
        else:
            port = self._inventory.neutron.create_port(step.title, step.body)
            self._has_written = True
        is_free = not port.get("device_id")  # never so for one of Nova's own, such as after a failed detach
        if step.attaches and is_free and not surely_survives(port, self._server):
            self._ports.label(step.title, port, KEPT)
            self._has_written = True
        return str(port["id"])

    def _attach(self, step: Step, device_id: str, attachment: Attachment) -> None:
        try:
            self._plugger.attach(step.kind, step.title, device_id, attachment)
        except UnsettledError:
            self._unsettled.add(step.id)
            raise
        self._reached[id(step)] = attachment

    def _close(self, step: Step, saved: Saved, *, is_attached: bool) -> None:
        if step.kind == PORT and is_attached:
            self._ports.restore_dns_name(step.title, saved)
        self._inventory.nova.unlabel(self._server.id, OUT + saved.id)
        self._journal.close(self._server.id, saved)
        del self._open[step.id]

    def _put_back(self, step: Step, saved: Saved) -> str:
        """What to tell of it."""
        later = f"The next run that lists {self._server.name} finishes {step.title}."
        try:
            device_id, tags = self._ready(step, saved), self._plugger.tags(step.kind)
            if device_id not in tags and step.id in self._unsettled:  # Nova may have deleted the port this moment
                device_id = self._ready(step, saved)
            if device_id in tags and step.id in self._half_detached:
                return (
                    f"{step.title} {_HALF_DETACHED[step.kind]}. Let the guest release it, or stop the server. "
                    f"Then run again: the next run that lists {self._server.name} mends it first."
                )
            if device_id in tags and step.id in self._unsettled:
                is_leaving = step.detaches and id(step) not in self._reached and not self._server.is_stopped
                outlook = f"Nova may still detach {step.title}. If it gives up, that {_HALF_DETACHED[step.kind]}. "
                return outlook * is_leaving + later
            note = self._reattach(step, device_id, saved, tags) if step.after and device_id not in tags else ""
            self._close(step, saved, is_attached=device_id in tags or step.after is not None)
        except RackwrightError as error:
            state = "is detached, and " if self._reached.get(id(step), step.before) is None else ""
            return f"{step.title} {state}could not be put back as it was: {error} {later}"
        return note

    def _reattach(self, step: Step, device_id: str, saved: Saved, tags: dict[str, str | None]) -> str:
        """Some hosts take a tag at boot and refuse one at an attach. A device without its tag is better than none."""
        old = saved.attachment
        if old.tag and old.tag not in tags.values():
            try:
                self._attach(step, device_id, old)
            except CloudError as error:
                if error.status != 400:
                    raise
            else:
                return f"{step.title} is attached again with its old tag, {shown(old.tag)}."
        self._attach(step, device_id, old._replace(tag=None))
        return f"{step.title} is attached again, without a tag."

    def _boot(self) -> str:
        devices = [(step, self._ready(step, None)) for step in self._change.steps]
        server_id = self._inventory.nova.boot(boot_request(self._change.boot, devices))
        self._has_written = True
        await_boot(self._inventory, self._server.name, server_id, devices, self._wait_timeout)
        return server_id
