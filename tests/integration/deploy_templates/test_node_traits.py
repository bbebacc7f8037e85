"""node_traits on real Ironic."""

import pytest

from tests.support.api import Requests
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.proxy import Proxy

JOB = "node_traits"
LOGIN = {"cloud": "lab-system"}
UUID = "8221f906-208b-44a5-b575-f8e8a59c4a84"


@pytest.fixture
def nodes(ironic):
    ironic.add_node("a1", ["CUSTOM_OLD"], resource_class="compute-a", uuid=UUID)
    ironic.add_node("a2", resource_class="compute-a")
    ironic.add_node("b1", ["CUSTOM_OLD"], resource_class="gpu")
    return ironic


@pytest.mark.parametrize(
    ("choice", "chosen"),
    [
        ({"nodes": ["a2", UUID.upper()]}, ["a1", "a2"]),
        ({"nodes": "?1"}, ["a1", "b1"]),
        ({"resource_class": "compute-a"}, ["a1", "a2"]),
        ({"resource_class": "CUSTOM_COMPUTE_A", "nodes": "*1"}, ["a1"]),
        ({"conductor_group": ""}, ["a1", "a2", "b1"]),
        ({"conductor_group": "rack7"}, []),
        ({"nodes": []}, []),
    ],
)
def test_choosing_nodes(lab, nodes, choice, chosen):
    result = converge(lab, JOB, traits=["CUSTOM_NEW"], **choice, **LOGIN)
    assert sorted(name for name, traits in nodes.node_traits().items() if "CUSTOM_NEW" in traits) == chosen
    assert codes(result["findings"]) == ([] if chosen else ["no-node"])


def test_assignments_build_on_each_other_and_each_node_is_written_once(lab, nodes):
    assignments = [
        {"nodes": "a*", "traits": ["CUSTOM_X", "HW_CPU_X86_VMX"]},
        {"nodes": "a2", "traits": "CUSTOM_Y", "state": "exact"},
        {"nodes": "b1", "traits": ["CUSTOM_OLD", "CUSTOM_NEVER"], "state": "absent"},
    ]
    with Requests(lab) as requests:
        converge(lab, JOB, assignments=assignments, **LOGIN)
    assert nodes.node_traits() == {"a1": ["CUSTOM_OLD", "CUSTOM_X", "HW_CPU_X86_VMX"], "a2": ["CUSTOM_Y"], "b1": []}
    assert len(requests.writes) == 3


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"nodes": "*", "traits": [f"CUSTOM_{number}" for number in range(50)]}, "too-many-traits"),
        ({"nodes": ["a1", "a3"], "traits": ["CUSTOM_X"]}, "unknown-node"),
        ({"nodes": "*", "traits": ["CUSTOM_X", "custom_y"]}, "invalid-trait"),
        ({"traits": ["CUSTOM_X"]}, "invalid-field"),
        ({"nodes": "*", "state": "exact"}, "invalid-field"),
        ({"assignments": [{"nodes": "*", "rack": "7", "traits": ["CUSTOM_X"]}]}, "invalid-field"),
        ({"assignments": [{"nodes": "*", "resource_class": None, "traits": ["CUSTOM_X"]}]}, "invalid-field"),
    ],
)
def test_one_error_means_no_write(lab, nodes, options, code):
    with Requests(lab) as requests:
        _, result = failure_of(JOB, **options, **LOGIN)
    assert (set(codes(result["findings"])), requests.writes) == ({code}, [])


def test_a_full_node_can_swap_a_trait(lab, nodes):
    for first in (0, 1):
        traits = sorted(f"CUSTOM_{number}" for number in range(first, first + 50))
        converge(lab, JOB, nodes=["a1"], traits=traits, state="exact", **LOGIN)
        assert nodes.node_traits()["a1"] == traits


def test_a_locked_node_is_tried_again_and_a_trait_added_meanwhile_stays(lab, nodes):
    refusals = [(409, {"error_message": "The node is locked."})]

    def busy(request):
        if request.method == "PUT" and refusals:
            return refusals.pop()
        answer = request.forward()
        if "nodes?" in request.path:
            nodes("ironic", "PUT", "/v1/nodes/a2/traits/CUSTOM_THEIRS")
        return answer

    with Proxy(lab.url("ironic"), busy) as proxy:
        call_module(
            JOB, nodes=["a2"], traits=["CUSTOM_X", "CUSTOM_Y"], cloud=nodes.through(proxy, "baremetal", "lab-system")
        )
    assert (nodes.node_traits()["a2"], refusals) == (["CUSTOM_THEIRS", "CUSTOM_X", "CUSTOM_Y"], [])
