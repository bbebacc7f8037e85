"""What has to change so that the guest's devices have the names of their roles. Nothing is written here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ....findings import Finding
from ....plan import PartChange
from ..choice import Choice
from ..host_files import Link
from ..inventory import Disk, Nic, Node, serials_and_macs
from ..marks import Marks, unplugged_mark
from ..model import NO_NAMES, STATE_FILE, State
from .doubts import doubts
from .facts import FACTS_FILE, facts_of, facts_text, unresolved_findings
from .matching import Roles, match
from .names import link_path
from .nic_names import Naming, names_by_tag, pending, plan_names
from .rules import ROLES_PROPERTY, RULES_FILE, nic_mark, roles_property, rules_text


class Guest(NamedTuple):
    """All that a plan needs to know of the guest."""

    disks: Sequence[Disk]
    nics: Sequence[Nic]
    marks: Marks
    links: Mapping[str, str]  # the device node that each link by role leads to
    runs_udev: bool
    sets_names: bool
    ip_program: str | None


@dataclass
class Plan:
    files: list[PartChange] = field(default_factory=list)
    devices: list[PartChange] = field(default_factory=list)
    to_reapply: list[Path] = field(default_factory=list)  # the folders in /sys that udev has to look at again
    link_steps: list[list[str]] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)  # the device node that each link must lead to
    findings: list[Finding] = field(default_factory=list)
    facts: dict[str, Any] | None = None
    was_read: bool = False

    @property
    def changes(self) -> list[PartChange]:
        return self.files + self.devices


def plan_roles(guest: Guest, state: State, choice: Choice) -> tuple[Plan, dict[str, str | Link | None]]:
    """The plan for the devices, and what each file is to hold."""
    disks, nics, mode = guest.disks, guest.nics, state.settings.nic_names
    present = serials_and_macs(disks, nics)
    doubted, lasting = doubts(state, choice, guest.marks, present)
    roles = match(choice.reading.devices if choice.reading else (), disks, nics, state.sightings, doubted)
    naming = plan_names(roles.nics, nics, mode if guest.sets_names else NO_NAMES)
    source = choice.reading.source if choice.reading else None
    facts = facts_of(roles, source, names_by_tag(roles.nics, mode), naming.after)
    sightings = tuple(role.sighting for role in roles.disks)
    wanted: dict[str, str | Link | None] = {
        STATE_FILE: State(state.settings, choice.reading, sightings, tuple(sorted(lasting | roles.shared))).as_text(),
        RULES_FILE: rules_text(
            roles, mode, guest.ip_program, from_nova=bool(choice.reading and choice.reading.from_nova)
        ),
        FACTS_FILE: facts_text(facts),
        **{nic_mark(role.mac, role.nic.index): "" for role in roles.nics if role.nic},
        **{unplugged_mark(key): None for key in sorted((present & guest.marks.unplugged) - doubted)},
        **dict.fromkeys(guest.marks.lasting),  # last, when the state and the rules have taken their place
    }
    findings = [*choice.failures, *unresolved_findings(roles), *naming.findings]
    plan = Plan(findings=findings, facts=facts, was_read=choice.was_read)
    if guest.runs_udev:
        if not guest.sets_names and mode != NO_NAMES:
            for nic in (role.nic for role in roles.nics if role.nic):
                findings.append(pending(nic, "it cannot be named without the program ip. Install iproute2."))
        _plan_udev(plan, roles, guest)
        _plan_links(plan, naming, nics)
    return plan, wanted


def _plan_udev(plan: Plan, roles: Roles, guest: Guest) -> None:
    tags = {role.nic.folder: role.tags for role in roles.nics if role.nic}
    for role, disk in ((role, role.disk) for role in roles.disks if role.disk):
        numbered: dict[str | None, Node] = {None: disk}
        numbered.update(disk.partitions.items())
        for number, node in numbered.items():
            tags[node.folder] = role.tags
            plan.links |= {link_path(tag, number): f"/dev/{node.name}" for tag in role.tags}
    astray = {device for link, device in plan.links.items() if guest.links.get(link) != device}
    for node in (*(node for disk in guest.disks for node in disk.nodes), *guest.nics):
        before, after = node.properties.get(ROLES_PROPERTY, ""), roles_property(tags.get(node.folder, ()))
        if before != after or f"/dev/{node.name}" in astray:
            sides = ({"roles": names.split()} if names else {} for names in (before, after))
            plan.devices.append(PartChange(f"roles of {node.name}", *sides))
            plan.to_reapply.append(node.folder)


def _plan_links(plan: Plan, naming: Naming, nics: Sequence[Nic]) -> None:
    plan.link_steps = naming.steps
    for nic in nics:
        before, after = [nic.name, *nic.other_names], naming.after[nic.index]
        if before != after:
            plan.devices.append(PartChange(f"names of {nic.name}", {"names": before}, {"names": after}))
