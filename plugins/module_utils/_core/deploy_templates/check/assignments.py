"""Check the assignments of node traits against Ironic's release."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...findings import Finding
from ...releases import Release, Target
from ..assignment import Assignment
from ..model import Node
from ..traits import lacked_traits


def check_assignments(assignments: Iterable[Assignment], target: Target, nodes: Iterable[Node] = ()) -> list[Finding]:
    """A trait that one of the nodes has is one that this Ironic takes."""
    giving = [assignment for assignment in assignments if assignment.state != "absent"]
    held = {trait for node in nodes for trait in node.traits}

    def check(release: Release) -> Iterator[Finding]:
        for assignment in giving:
            yield from lacked_traits(assignment.traits - held, release, "traits", assignment.subject)

    return target.judge(check)
