"""How Ironic differs from a site."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...drift import UNMANAGED, Difference, Drift, unmanaged
from ...plan import Pruning
from ..assignment import Assignment
from ..model import Node, Template
from .node_traits import TraitChange, plan_traits
from .templates import plan_changes

_EVERYTHING = Pruning(enabled=True)


def template_drift(wanted: Sequence[Template], pruning: Pruning, live: Sequence[Template]) -> Drift:
    changes, obstacles = plan_changes(wanted, live, pruning, update_secrets=False)
    differences = [
        Difference("deploy_templates", one.name, one.action, [one.retired_name] if one.retired_name else one.fields)
        for one in changes
    ]
    # An entry can mean a template by its UUID or its old name, so the plan says which ones no entry means.
    if_pruned = plan_changes(wanted, live, _EVERYTHING, update_secrets=False)[0]
    unstated = {one.name for one in if_pruned if one not in changes}
    return Drift([*differences, *unmanaged("deploy_templates", unstated, pruning)], obstacles)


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
