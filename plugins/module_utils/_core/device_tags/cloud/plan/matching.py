"""Find the volume or port that each entry means, and so the step that it takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....codes import Code
from ....findings import Finding, listed
from ....spelling import closest, did_you_mean
from ....values import shown
from ..history import is_half_detached
from ..model import PORT, VOLUME, Attachment, Body, Found, Index, Saved, Server, Step, WantedDevice
from ..ports import MADE_HERE, is_same


def not_one(kind: str, name: str, ids: Sequence[str], among: Index | None = None) -> Finding:
    if ids:
        text = f"{len(ids)} {kind}s are called {shown(name)}: {listed(sorted(ids))}. Give the ID."
        return Finding(Code.UNKNOWN_RESOURCE, kind, text)
    meant = closest(name, [other for other in among.by_name if other != name], 1) if among else None
    text = f"the project has no {kind} {shown(name)}. {did_you_mean(meant, 'Correct the name, or create it.')}"
    return Finding(Code.UNKNOWN_RESOURCE, kind, text, meant)


class Matcher:
    """For one server. A device that an interrupted run has left detached still counts as the server's."""

    def __init__(self, server: Server, found: Found) -> None:
        self._server, self._found = server, found
        self.findings: list[Finding] = []
        self._taken: set[str] = set()
        self._stand_ins: list[Body] = []  # taken by entries that any port of their network would have suited
        self._pending: dict[str, tuple[Saved, Body]] = {}
        for saved in server.pending:
            body = self._now(saved)
            self._pending[body["id"]] = saved, body

    def steps(self, wanted: Sequence[WantedDevice]) -> list[Step]:
        """In the order of the list, which at boot is that of the guest's devices."""
        bodies = {number: self._named(one) for number, one in enumerate(wanted) if not one.by_network}
        networks = {number: self._network(one) for number, one in enumerate(wanted) if one.by_network}
        for number, network in networks.items():  # first those that are surely meant
            bodies[number] = self._tagged_on(network, wanted[number]) if network else None
        for number, network in networks.items():
            if network and not bodies[number]:
                bodies[number] = self._other_on(network, wanted[number], number)
        stated = [self._step(wanted[number], body) for number, body in sorted(bodies.items()) if body]
        return [*stated, *self._unfinished()]

    def _named(self, wanted: WantedDevice) -> Body | None:
        index = self._index(wanted.kind)
        own = Index(body for saved, body in self._pending.values() if saved.kind == wanted.kind)
        renewed = [body for saved, body in self._pending.values() if saved.id == wanted.name.lower()]
        found = renewed or own.called(wanted.name) or index.called(wanted.name)
        # Servers often have devices of one name, such as "data". The one that this server has is meant.
        found = [one for one in found if one["id"] in self._server.attached[wanted.kind]] or found
        if len(found) == 1:
            return self._take(found[0], wanted)
        if wanted.name.lower() in self._server.attached[wanted.kind]:
            text = f"{wanted.title} is attached, but is not the project's, so it is not touched. Leave it out."
            self.findings.append(Finding(Code.NOT_ATTACHABLE, wanted.kind, text))
        elif wanted.present or any(one["id"] in self._server.attached[wanted.kind] for one in found):
            self.findings.append(not_one(wanted.kind, wanted.name, [one["id"] for one in found], index))
        else:
            self._require_sight(wanted)
        return None

    def _require_sight(self, wanted: WantedDevice) -> None:
        """Before the server is taken not to have a device. An admin may have given it another project's volume."""
        unseen = sorted(self._server.attached[wanted.kind].keys() - self._index(wanted.kind).by_id.keys())
        if unseen:
            text = (
                f"{wanted.title} may be the attached {listed(unseen)}, which the project's listing of {wanted.kind}s "
                "lacks. Check who owns that, and the token's roles."
            )
            self.findings.append(Finding(Code.NOT_ATTACHABLE, wanted.kind, text, lenient=wanted.kind == VOLUME))

    def _network(self, wanted: WantedDevice) -> str | None:
        ids = self._found.networks.network_ids(wanted.name, self._server.project_id)
        if ids[1:] or (wanted.present and not ids):
            self.findings.append(not_one("network", wanted.name, ids, self._found.networks))
        return ids[0] if len(ids) == 1 else None

    def _tagged_on(self, network: str, wanted: WantedDevice) -> Body | None:
        same = [port for port in self._ports_on(network) if wanted.tag and self._had(PORT, port).tag == wanted.tag]
        return self._take(same[0], wanted) if len(same) == 1 else None

    def _other_on(self, network: str, wanted: WantedDevice, number: int) -> Body | None:
        ports = self._ports_on(network)
        if not wanted.present and wanted.tag:  # it never stands for a port with another tag
            ports = [port for port in ports if self._had(PORT, port).tag == wanted.tag]
        rivals = [*(port for port in self._stand_ins if port["network_id"] == network), *ports]
        if wanted.present and not wanted.tag:
            self._stand_ins += ports[:1]
        elif ports and len(rivals) > 1:
            text = f"{wanted.title} could be any of {listed([port['id'] for port in rivals])}. Give its ID as port."
            self.findings.append(Finding(Code.UNKNOWN_RESOURCE, "network", text))
            return None
        if not ports:
            self._require_sight(wanted)
        if ports or not wanted.present:
            return self._take(ports[0], wanted) if ports else None
        name = f"{self._server.name[:190]}-{wanted.tag or number + 1}"
        new = {"name": name, "description": MADE_HERE, "network_id": network}
        for port in self._index(PORT).by_name.get(name, ()):  # left by a failed run, or detached by an earlier one
            if not port["device_id"] and port["id"] not in self._taken and new.items() <= port.items():
                return self._take(port, wanted)
        return {**new, "project_id": self._server.project_id}

    def _ports_on(self, network: str) -> list[Body]:
        known = self._index(PORT).by_id
        ports = {port_id: known[port_id] for port_id in self._server.attached[PORT] if port_id in known}
        ports |= {key: body for key, (saved, body) in self._pending.items() if saved.kind == PORT and saved.returns}
        return [port for key, port in sorted(ports.items()) if port["network_id"] == network and key not in self._taken]

    def _take(self, body: Body, wanted: WantedDevice) -> Body | None:
        if body["id"] in self._taken:
            text = f"{wanted.title} is listed twice. Keep one."
            self.findings.append(Finding(Code.DUPLICATE_NAME, wanted.kind, text))
            return None
        self._taken.add(body["id"])
        return body

    def _step(self, wanted: WantedDevice, body: Body) -> Step:
        had, deleted = self._had(wanted.kind, body), wanted.delete_on_termination
        after = Attachment(wanted.tag or had.tag, had.delete_on_termination if deleted is None else deleted)
        before = self._server.attached[wanted.kind].get(body.get("id", ""))
        saved = self._pending[body["id"]][0] if body.get("id") in self._pending else None
        step = Step(wanted.kind, wanted.title, body, before, after if wanted.present else None, saved, wanted.root)
        return self._judged(step)

    def _judged(self, step: Step) -> Step:
        is_half = step.before and step.pending and is_half_detached(self._server, step.pending)
        return replace(step, half_detached=bool(is_half))

    def _unfinished(self) -> Iterator[Step]:
        """What the list no longer names goes back as it was, unless it has been deleted or put to other use."""
        for key, (saved, body) in self._pending.items():
            if key not in self._taken:
                before = self._server.attached[saved.kind].get(key)
                users = {body.get("device_id") or self._server.id}
                users.update(one["server_id"] for one in body.get("attachments", ()))
                # Neutron and Cinder may still name this server, in the middle of the detach.
                is_taken = users - {self._server.id} and not body.get("multiattach")
                returns = saved.returns and not is_taken and (saved.kind == PORT or "status" in body)
                after = before or (saved.attachment if returns else None)
                title = f"{saved.kind} {body.get('name') or saved.id}"
                yield self._judged(Step(saved.kind, title, body, before, after, saved))

    def _had(self, kind: str, body: Body) -> Attachment:
        key = body.get("id", "")
        remembered = self._pending[key][0].attachment if key in self._pending else Attachment(None)
        return self._server.attached[kind].get(key, remembered)

    def _now(self, saved: Saved) -> Body:
        known = self._index(saved.kind).by_id
        if saved.id in known or saved.kind == VOLUME:
            return known.get(saved.id) or self._found.unlisted[saved.id] or {"id": saved.id}
        return next((port for port in known.values() if is_same(port, saved.port)), {**saved.port, "dns_name": ""})

    def _index(self, kind: str) -> Index:
        return self._found.devices[kind, self._server.project_id]
