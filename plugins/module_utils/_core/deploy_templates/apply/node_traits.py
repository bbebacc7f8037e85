"""Add, remove or set traits on many nodes: read, plan, write."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...cloud import Logins
from ...findings import Notes
from ...plan import Run
from ...releases import Release
from ...services.detection import ironic_target
from ...services.ironic import Ironic
from ..check.assignments import check_assignments
from ..parse.assignments import Assignments
from ..plan.node_traits import TraitChange, plan_traits
from ..read import LiveBareMetal


def assign(stated: Assignments, release: Release | None, notes: Notes, logins: Logins, run: Run) -> dict[str, Any]:
    with notes:
        notes.add_or_stop(stated.findings)
        ironic = Ironic(logins.baremetal)
        target = ironic_target(logins.baremetal, release)
        notes.add_or_stop(target.findings)
        live = LiveBareMetal(ironic)
        changes, obstacles = plan_traits(stated.assignments, live.nodes)
        notes.add_or_stop([*live.caveats, *check_assignments(stated.assignments, target, live.nodes), *obstacles])
    return {**run.carry_out([changes], partial(_write, ironic), notes.findings), **target.as_result()}


def _write(ironic: Ironic, change: TraitChange) -> None:
    """One request does it, so a node is never seen half changed. What others added since the listing stays."""
    name, uuid = change.name, change.node.uuid
    if len(change.added | change.removed) > 1:
        ironic.set_traits(name, uuid, change.applied_to(ironic.traits(name, uuid)))
    elif change.added:
        ironic.add_trait(name, uuid, min(change.added))
    else:
        ironic.remove_trait(name, uuid, min(change.removed))
