"""Hold the wanted servers against the cloud."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from ....codes import Code
from ....findings import Finding, listed
from ..check import Consent, obstacles
from ..model import Body, Boot, Found, Server, ServerChange, Step, WantedServer
from .matching import Matcher, not_one

Match = tuple[WantedServer, Server, list[Step]]


class Plan(NamedTuple):
    # What an earlier run has left open; then the detaches, so that a device can move between servers; then the rest.
    stages: list[list[ServerChange]]
    findings: list[Finding]


def match_servers(wanted: Sequence[WantedServer], found: Found) -> tuple[list[Match], list[Finding]]:
    matches: dict[str, Match] = {}
    findings = []
    for one, server in zip(wanted, found.servers):
        if isinstance(server, list):
            findings.append(_no_server(one.name, server, found).about(one.name))
        elif (server.id or server.name) in matches:
            text = "the server is listed twice. Put all its devices into one entry."
            findings.append(Finding(Code.DUPLICATE_NAME, "name", text, subject=one.name))
        else:
            matcher = Matcher(server, found)
            matches[server.id or server.name] = one, server, matcher.steps(one.devices)
            findings += [finding.about(one.name) for finding in matcher.findings]
    return list(matches.values()), findings


def plan_servers(matches: Sequence[Match], found: Found, consent: Consent) -> Plan:
    mends, releases, changes, findings = [], [], [], []
    released = {step.id for _, _, steps in matches for step in steps if step.action == "detach"}
    for one, server, steps in matches:
        own = list(obstacles(server, steps, found, consent, released))
        first = _left_open(steps, released)
        # A device that is new to the server must not take the slot that a retag has just freed.
        rest = [step for step in steps if step.action and step not in first]
        rest.sort(key=lambda step: (not step.half_detached, not step.detaches))
        leaving, staying = (tuple(step for step in rest if bool(step.after) == stays) for stays in (False, True))
        mends += [ServerChange("update", server, tuple(first))] if first else []
        releases += [ServerChange("detach", server, leaving)] if leaving else []
        if one.boot and not server.id:
            changes.append(ServerChange("create", server, staying, _request(one.name, one.boot, found, own)))
        elif staying:
            changes.append(ServerChange("update", server, staying))
        findings += [finding.about(one.name) for finding in own]
    return Plan([mends, releases, changes], [*findings, *_contested([*mends, *changes])])


def _left_open(steps: Sequence[Step], released: Container[str]) -> list[Step]:
    """Those that are out come first. With them go the steps that have to give up a tag for them."""
    unfinished = (step for step in steps if step.pending and step.after and step.id not in released)
    chosen = sorted(unfinished, key=lambda step: step.before is not None)
    for step in chosen:  # it grows meanwhile
        chosen += [other for other in steps if other.frees_tag_for(step) and other not in chosen]
    return chosen


def _no_server(name: str, ids: Sequence[str], found: Found) -> Finding:
    if len(ids) == 1:
        return Finding(Code.UNKNOWN_RESOURCE, "server", "Nova shows this token no server of this ID. Correct it.")
    return not_one("server", name, ids, found.server_names)


def _request(name: str, boot: Boot, found: Found, findings: list[Finding]) -> Body:
    flavors = [one["id"] for one in found.flavors.called(boot.flavor)]
    images = found.images[boot.image] if boot.image else [""]
    if len(flavors) != 1:
        findings.append(not_one("flavor", boot.flavor, flavors, found.flavors))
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
