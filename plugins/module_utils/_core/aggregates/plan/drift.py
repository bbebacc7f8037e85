"""How a cloud's aggregates and host traits differ from a site."""

from __future__ import annotations

from collections.abc import Mapping

from ...drift import UNMANAGED, Difference, Drift
from ...plan import matches_any
from ..model.entries import is_operators
from ..model.hosts import ComputeHosts
from ..model.stated import Catalog
from .aggregates import Plan
from .host_traits import Choice, TraitPolicy


def aggregate_drift(catalog: Catalog, plan: Plan) -> Drift:
    differences = [Difference("aggregates", one.name, one.action, one.fields) for one in plan.changes]
    stated = {one.name for one in catalog.aggregates}
    unstated = [name for name, one in plan.after.items() if name not in stated and is_operators(one)]
    return Drift([*differences, *(Difference("aggregates", name, UNMANAGED) for name in unstated)], plan.findings)


def trait_drift(choice: Choice, hosts: ComputeHosts, found: Mapping[str, frozenset[str]], policy: TraitPolicy) -> Drift:
    differences, after = [], dict(found)
    for change in choice.changes(found, policy):
        signed = [*(f"{one} (missing)" for one in change.added), *(f"{one} (surplus)" for one in change.removed)]
        differences.append(Difference("host_traits", change.name, "update", signed))
        after[change.node.uuid] = change.after
    for node in hosts.nodes:
        unstated = [one for one in after[node.uuid] - choice.wanted(node) if not matches_any(one, policy.keep)]
        differences += [Difference("host_traits", hosts.title(node), UNMANAGED, sorted(unstated))] if unstated else []
    return Drift(differences, choice.obstacles(policy))
