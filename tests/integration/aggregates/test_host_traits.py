"""The module host_traits, on real Nova and Placement."""

import pytest

from tests.support.api import Requests
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.proxy import DROP, Proxy

NODES = ("compute1", "a.lab.test", "b", "c-kvm.lab.test")


def custom(nova, *nodes):
    return [
        sorted(one.removeprefix("CUSTOM_") for one in nova.traits(node) if one.startswith("CUSTOM_"))
        for node in nodes or NODES
    ]


def test_assignments_build_on_each_other_and_novas_traits_stay(lab, nova, hosts):
    of_nova = nova.traits("compute1")
    for node in ("compute1", "b"):
        nova.set_custom_traits(node, "CUSTOM_OLD", "CUSTOM_OF_A_FILE")
    nova.add_aggregate("rack", ["b", "c"])
    assignments = [
        {"hosts": "compute1", "traits": [], "state": "exact"},
        {"hosts": "*", "traits": ["CUSTOM_ALL"]},
        {"aggregate": "rack", "hosts": ["a", hosts.providers["c-kvm.lab.test"]], "traits": ["CUSTOM_BOTH"]},
        {"hosts": "A.lab.test", "traits": ["CUSTOM_ALL", "CUSTOM_NEVER_MADE"], "state": "absent"},
    ]
    result = converge(lab, "host_traits", assignments=assignments, keep=["CUSTOM_OF_*"])
    assert custom(nova) == [["ALL", "OF_A_FILE"], [], ["ALL", "OF_A_FILE", "OLD"], ["ALL", "BOTH"]]
    assert nova.traits("compute1") > of_nova > {"COMPUTE_NODE"}
    assert [(one["name"], one["removed"]) for one in result["changes"]] == [
        ("b", []),
        ("c", []),
        ("compute1", ["CUSTOM_OLD"]),
    ]
    assert "CUSTOM_NEVER_MADE" not in nova("placement", "GET", "/traits")["traits"]


def test_prune_reaches_neither_ironic_nor_a_device_nor_past_its_pattern(lab, nova, providers, hosts):
    hosts.enrol("conductor", "metal1", "ironic")
    child = next(iter(providers.of_the_lab().values()))
    device = nova("placement", "GET", f"/resource_providers/{child}")["name"]
    for node in ("b", "metal1", device):
        nova.set_custom_traits(node, "CUSTOM_RACK_0", "CUSTOM_OTHER")
    given = {"hosts": ["c"], "traits": ["CUSTOM_RACK_1"], "prune": True}
    try:
        with Requests(lab) as requests:
            assert "keeps no traits" in failure_of("host_traits", **given | {"traits": []})[0]
            assert "keeps no traits" in failure_of("host_traits", **given | {"state": "absent"})[0]
            for name in ("metal1", "conductor", hosts.providers["metal1"], child, "typo*"):
                assert codes(failure_of("host_traits", **given | {"hosts": ["c", name]})[1]["findings"]) == [
                    "unknown-host"
                ]
        assert requests.writes == []
        converge(lab, "host_traits", **given, prune_pattern=["CUSTOM_RACK_*"])
        assert custom(nova, "b", "c-kvm.lab.test") == [["OTHER"], ["RACK_1"]]
        converge(lab, "host_traits", **given | {"hosts": ["*"]})
        assert custom(nova, "b", "metal1", device) == [["RACK_1"], *[["OTHER", "RACK_0"]] * 2]
    finally:
        nova.set_custom_traits(device)


def test_a_run_with_nothing_to_do_asks_by_trait_and_not_by_host(lab, hosts):
    for number in range(8):
        hosts.enrol(f"more{number}")
    given = {"hosts": ["*"], "traits": ["CUSTOM_A", "CUSTOM_B"], "state": "exact"}
    assert len(call_module("host_traits", **given)["changes"]) == 12
    with Requests(lab) as requests:
        assert not call_module("host_traits", **given)["changed"]
    assert (requests.to("placement", "/resource_providers/"), len(requests.to("placement", "required=CUSTOM_"))) == (
        [],
        2,
    )


def test_check_mode_knows_an_aggregate_that_is_only_planned(hosts):
    given = {"aggregate": "rack", "traits": ["CUSTOM_A"], "check_mode": True}
    assert codes(failure_of("host_traits", **given)[1]["findings"]) == ["unknown-resource"]
    planned = call_module("aggregates", aggregates=[{"name": "rack", "hosts": ["b"]}], check_mode=True)["aggregates"]
    assert [one["name"] for one in call_module("host_traits", **given, planned_aggregates=planned)["changes"]] == ["b"]


@pytest.mark.parametrize("fault", ["rival", "lost answer", "endless rival", "outage"])
def test_a_write_undoes_nobodys_and_outlasts_what_passes(lab, nova, hosts, fault):
    writes = []

    def handle(request):
        if request.method != "PUT" or "resource_providers" not in request.path:
            return request.forward()
        writes.append(request)
        if fault == "outage":
            return 503, {}
        if fault == "endless rival" or (fault, len(writes)) == ("rival", 1):
            nova.set_custom_traits("b", f"CUSTOM_RIVAL_{len(writes)}")
        answer = request.forward()
        return DROP if (fault, len(writes)) == ("lost answer", 1) else answer

    with Proxy(lab.url("placement"), handle) as proxy:
        given = {"hosts": ["b"], "traits": ["CUSTOM_OURS"], "cloud": nova.through(proxy, "placement")}
        if fault in ("rival", "lost answer"):
            assert call_module("host_traits", **given)["changed"]
        else:
            assert "Made 0 of 1 change" in failure_of("host_traits", **given)[0]
    left = {"rival": ["OURS", "RIVAL_1"], "lost answer": ["OURS"], "endless rival": ["RIVAL_10"], "outage": []}
    assert custom(nova, "b") == [left[fault]]


def test_nova_compute_keeps_the_trait_when_it_next_reports(nova, compute1):
    call_module("host_traits", hosts=["compute1"], traits=["CUSTOM_OURS"])
    flavor = nova.add_flavor("ours", {"trait:CUSTOM_OURS": "required", "pci_passthrough:alias": "nvme:1"})
    assert nova.boot("claims", flavor)["status"] == "ACTIVE"
    assert custom(nova, "compute1") == [["OURS"]]
