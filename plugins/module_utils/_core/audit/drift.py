"""How a cloud differs from a site. The plans are those of the writing modules, and nothing here writes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..codes import Code
from ..deploy_templates import plan as template_plan
from ..deploy_templates.model import Node, Template
from ..deploy_templates.node_traits import Assignment, TraitChange, plan_traits
from ..findings import Finding, listed
from ..flavors import plan as flavor_plan
from ..flavors.access import Projects, with_access
from ..flavors.model import Flavor
from ..plan import Pruning, Run
from ..services.keystone import Keystone
from .live import LiveCloud

UNMANAGED = "unmanaged"
_EVERYTHING = Pruning(enabled=True)
_NOUNS = {"flavors": "flavor", "deploy_templates": "template", "node_traits": "node"}
_TEXTS = {
    "create": "the cloud lacks this {noun}. Run site to create it.",
    "update": "the cloud's {noun} differs from the site in {parts}. Run site, or correct the site.",
    "rename": "the cloud's {noun} still has the name {parts}. Run site to rename it.",
    "replace": "the cloud's {noun} differs from the site in {parts}. Run site with flavors_replace, or correct it.",
    "delete": "the cloud has this {noun}, and the site does away with it. Run site to delete it.",
    UNMANAGED: "the site does not state {parts}, and leaves that alone. Add it there, or remove it from the cloud.",
}


class Difference(NamedTuple):
    area: str
    name: str
    action: str
    parts: Sequence[str] = ()  # the names of fields or traits, never a value

    def as_dict(self) -> dict[str, str]:
        return {"area": self.area, "name": self.name, "action": self.action}

    def as_finding(self) -> Finding:
        noun = _NOUNS[self.area]
        text = _TEXTS[self.action].format(noun=noun, parts=listed(self.parts) or f"this {noun}")
        return Finding(Code.DRIFT, self.area, text, subject=self.name)


class Drift(NamedTuple):
    differences: list[Difference]
    obstacles: list[Finding]  # what would stop the playbook site


def flavor_drift(wanted: Sequence[Flavor], pruning: Pruning, cloud: LiveCloud, run: Run) -> Drift:
    live = {flavor.name: flavor for flavor in cloud.flavors}
    listing_access = [live[one.name] for one in wanted if one.access is not None and one.name in live]
    live.update(with_access(cloud.nova, run, listing_access))
    projects = Projects(Keystone(cloud.main), run)
    changes = flavor_plan.plan_changes(projects.resolved(wanted, live), live, {}, pruning)
    differences = [Difference("flavors", one.name, one.action, one.summary().get("fields", ())) for one in changes]
    differences += _unmanaged("flavors", live.keys() - {flavor.name for flavor in wanted}, pruning)
    obstacles = [*flavor_plan.name_clashes(wanted, live), *flavor_plan.obstacles(changes, live, may_replace=True)]
    return Drift(differences, [*projects.findings, *obstacles])


def template_drift(wanted: Sequence[Template], pruning: Pruning, live: Sequence[Template]) -> Drift:
    changes, obstacles = template_plan.plan_changes(wanted, live, pruning, update_secrets=False)
    differences = [
        Difference("deploy_templates", one.name, one.action, [one.retired_name] if one.retired_name else one.fields)
        for one in changes
    ]
    # An entry can mean a template by its UUID or its old name, so the plan says which ones no entry means.
    if_pruned = template_plan.plan_changes(wanted, live, _EVERYTHING, update_secrets=False)[0]
    unstated = {one.name for one in if_pruned if one not in changes}
    return Drift([*differences, *_unmanaged("deploy_templates", unstated, pruning)], obstacles)


def trait_drift(assignments: Sequence[Assignment], nodes: Sequence[Node]) -> Drift:
    changes, obstacles = plan_traits(assignments, nodes)
    differences = [Difference("node_traits", one.name, "update", _signed(one)) for one in changes]
    removed = {change.node.uuid: change.removed for change in changes}
    from_nothing = plan_traits(assignments, [replace(node, traits=frozenset()) for node in nodes])[0]
    stated = {change.node.uuid: change.added for change in from_nothing}
    for node in nodes:
        if unstated := node.traits.difference(removed.get(node.uuid, ()), stated.get(node.uuid, ())):
            differences.append(Difference("node_traits", node.name, UNMANAGED, sorted(unstated)))
    return Drift(differences, obstacles)


def _signed(change: TraitChange) -> list[str]:
    return [
        *(f"{one} (missing)" for one in sorted(change.added)),
        *(f"{one} (surplus)" for one in sorted(change.removed)),
    ]


def _unmanaged(area: str, unstated: Iterable[str], pruning: Pruning) -> list[Difference]:
    return [Difference(area, name, UNMANAGED) for name in unstated if not pruning.takes(name)]
