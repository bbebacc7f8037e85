"""Hold the wanted servers against the cloud."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ....codes import Code
from ....findings import Finding, listed
from ....plan import Run
from ....values import as_uuid
from ..check import Consent, obstacles
from ..inventory import Inventory
from ..model import Body, Boot, Server, ServerChange, Step, WantedServer
from .matching import Matcher, not_one


@dataclass
class Plan:
    servers: list[Server] = field(default_factory=list)
    releases: list[ServerChange] = field(default_factory=list)  # first, so that a device can move between servers
    changes: list[ServerChange] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def plan_servers(wanted: Sequence[WantedServer], inventory: Inventory, consent: Consent, run: Run) -> Plan:
    plan = Plan()
    matched: list[tuple[WantedServer, Server, list[Step]]] = []
    for one, server in _located(wanted, inventory, run, plan.findings):
        matcher = Matcher(server, inventory)
        matched.append((one, server, matcher.steps(one.devices)))
        plan.findings += [finding.about(one.name) for finding in matcher.findings]
    released = {step.id for _, _, steps in matched for step in steps if step.action == "detach"}
    for one, server, steps in matched:
        found = list(obstacles(server, steps, inventory, consent, released))
        leaving = tuple(step for step in steps if step.action and not step.after)
        staying = tuple(step for step in steps if step.action and step.after)
        plan.releases += [ServerChange("detach", server, leaving)] if leaving else []
        if one.boot and not server.id:
            plan.changes.append(ServerChange("create", server, staying, _request(one.name, one.boot, inventory, found)))
        elif staying:
            plan.changes.append(ServerChange("update", server, staying))
        plan.servers.append(server)
        plan.findings += [finding.about(one.name) for finding in found]
    plan.findings += _contested(plan.changes)
    return plan


def _located(
    wanted: Sequence[WantedServer], inventory: Inventory, run: Run, findings: list[Finding]
) -> Iterator[tuple[WantedServer, Server]]:
    """A name is looked for in the token's project, and an ID wherever the token can see."""
    ids = [_server_ids(one.name, inventory) for one in wanted]
    servers = run.each(lambda found: inventory.server(found[0]) if len(found) == 1 else None, ids)
    seen: Counter[str] = Counter()
    for one, found, existing in zip(wanted, ids, servers):
        server = existing or (Server("", one.name, inventory.project_id) if one.boot and not found else None)
        if server is None:
            findings.append(_no_server(one, found, inventory).about(one.name))
            continue
        seen[server.id or server.name] += 1
        if seen[server.id or server.name] == 1:
            yield one, server
        else:
            text = "the server is listed twice. Put all its devices into one entry."
            findings.append(Finding(Code.DUPLICATE_NAME, "name", text, subject=one.name))


def _server_ids(name: str, inventory: Inventory) -> list[str]:
    server_id = as_uuid(name)
    return [server_id] if server_id else [one["id"] for one in inventory.server_names.called(name)]


def _no_server(wanted: WantedServer, ids: Sequence[str], inventory: Inventory) -> Finding:
    if len(ids) == 1:
        return Finding(Code.UNKNOWN_RESOURCE, "server", "Nova shows this token no server of this ID. Correct it.")
    return not_one("server", wanted.name, ids, inventory.server_names)


def _request(name: str, boot: Boot, inventory: Inventory, findings: list[Finding]) -> Body:
    flavors = [one["id"] for one in inventory.flavors.called(boot.flavor)]
    images = inventory.images_called(boot.image) if boot.image else [""]
    if len(flavors) != 1:
        findings.append(not_one("flavor", boot.flavor, flavors, inventory.flavors))
    if len(images) != 1:
        findings.append(not_one("image", boot.image or "", images))
    return {**boot.fields, "name": name, "flavorRef": "".join(flavors[:1]), "imageRef": "".join(images[:1])}


def _contested(changes: Sequence[ServerChange]) -> Iterator[Finding]:
    takers: dict[str, list[tuple[str, Step]]] = defaultdict(list)
    for change in changes:
        for step in change.steps:
            if step.id and step.attaches and not step.body.get("multiattach"):
                takers[step.id].append((change.name, step))
    for pairs in (pairs for pairs in takers.values() if len(pairs) > 1):
        name, step = pairs[0]
        text = f"{step.title} is listed for {listed([name for name, _ in pairs])}, and can serve one. Keep one."
        yield Finding(Code.DUPLICATE_NAME, step.kind, text, subject=name)
