"""Write the custom traits of compute hosts."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

from ...findings import Finding
from ...plan import Run
from ...services.placement_traits import TRAITS, ProviderLabels
from ..plan.host_traits import TraitChange


def write_traits(
    labels: ProviderLabels, changes: Sequence[TraitChange], findings: Sequence[Finding], run: Run
) -> dict[str, Any]:
    """One request changes a host, so it is never seen half changed. What others set since the listing stays."""
    is_adding = not run.check_mode and any(change.added for change in changes)
    known, creating = set(labels.custom_traits() if is_adding else ()), threading.Lock()

    def write(change: TraitChange) -> None:
        with creating:
            for trait in (trait for trait in change.added if trait not in known):
                labels.create_trait(trait)
                known.add(trait)
        labels.edit(change.name, change.node.uuid, TRAITS, change.added, change.removed)

    return run.carry_out([changes], write, findings)
