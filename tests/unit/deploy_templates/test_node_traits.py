"""Choosing nodes by pattern."""

import pytest

from tests.support import core
from tests.support.modules import codes, failure_of

plan_traits = core("deploy_templates.plan.node_traits").plan_traits
NODES = [core("deploy_templates.model").Node(f"id{at}", f"node{at}", "A", "", frozenset(), (), True) for at in (1, 2)]


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["node[1-3]", "node[0-12-9]", "n*"], []),
        (["node[1:3]"], ["invalid-field"]),
        (["node[01-10]"], ["invalid-field"]),
        (["node[1-12]"], ["invalid-field"]),
        (["node1", "ndoe*"], ["no-node"]),
    ],
)
def test_a_pattern_that_misses_nodes_is_reported(names, found):
    document = core("files.documents").Document("a", {"nodes": names, "traits": ["CUSTOM_A"]})
    assignments, findings, _ = core("deploy_templates.parse.assignments").parse_assignments([document])
    assert [one.code.label for one in findings or plan_traits(assignments, NODES)[1]] == found


@pytest.mark.parametrize("blank", ["", [""], " "])
def test_blank_traits_are_not_taken_for_none(blank):
    _, result = failure_of("node_traits", nodes="*", traits=blank, state="exact")
    assert codes(result["findings"]) == ["invalid-field"]
