"""flavor_fit_info on real Placement, with real boots as the judge."""

import pytest

from tests.support.modules import call_module, codes

SMALL = {"name": "f", "vcpus": 1, "ram": 512, "disk": 1}


def fit(**flavor):
    result = call_module("flavor_fit_info", flavors=[SMALL | flavor])
    (entry,) = result["flavors"]
    return entry, result["findings"]


@pytest.mark.parametrize(
    ("flavor", "reason", "culprit"),
    [
        ({}, None, None),
        ({"ram": 10**6}, "unavailable", "MEMORY_MB"),
        ({"extra_specs": {"resources:VGPU": "1"}}, "unavailable", "VGPU"),
        ({"extra_specs": {"trait:HW_CPU_X86_AVX2": "required"}}, "unavailable", "HW_CPU_X86_AVX2"),
        ({"extra_specs": {"trait:CUSTOM_NOWHERE": "required"}}, "undefined", "CUSTOM_NOWHERE"),
        ({"extra_specs": {"resources:CUSTOM_NOTHING": "1"}}, "undefined", "CUSTOM_NOTHING"),
    ],
)
def test_a_flavor_fits_exactly_when_a_server_boots(nova, flavor, reason, culprit):
    entry, findings = fit(**flavor)
    assert (entry["reason"], [one["key"] for one in findings]) == (reason, [culprit] if culprit else [])
    assert entry["hosts"] == ([] if reason else ["compute1"])
    assert call_module("flavors", flavors=[SMALL | flavor | {"id": "f"}])["changed"], "a missing host never blocks"
    assert call_module("flavor_fit_info")["flavors"] == [entry]
    assert nova.boot("s", "f")["status"] == ("ERROR" if reason else "ACTIVE")


def test_a_pinned_flavor_falls_back_to_the_vcpu_of_a_host_that_has_no_pcpu(nova):
    pinned = {"hw:cpu_policy": "dedicated"}
    entry, findings = fit(extra_specs=pinned)
    assert (entry["hosts"], findings) == (["compute1"], [])
    strict = {"disable_fallback_pcpu_query": True}
    result = call_module("flavor_fit_info", flavors=[SMALL | {"extra_specs": pinned}], scheduler=strict)
    assert [one["name"] for one in result["flavors"][0]["blockers"]] == ["PCPU"]
    assert nova.boot("s", nova.add_flavor("pinned", pinned))["status"] == "ACTIVE"


def test_two_demands_that_no_one_host_meets_are_named_together(paper_hosts):
    paper_hosts.add("metal1", ["CUSTOM_GOLD"], VCPU=2, MEMORY_MB=1024, DISK_GB=10)
    assert fit()[0]["hosts"] == ["compute1", "metal1"]
    gold = {"trait:CUSTOM_GOLD": "required"}
    assert fit(extra_specs=gold)[0]["hosts"] == ["metal1"]
    entry, findings = fit(ram=2048, extra_specs=gold)
    assert (entry["reason"], [one["name"] for one in entry["blockers"]]) == (
        "combination",
        ["MEMORY_MB", "CUSTOM_GOLD"],
    )
    assert findings[0]["key"] == "CUSTOM_GOLD"


def test_two_groups_need_a_group_policy_in_placement_as_in_the_check(nova):
    entry, findings = fit(extra_specs={"resources1:DISK_GB": "1", "resources2:DISK_GB": "1"})
    assert (entry["reason"], codes(findings)) == ("invalid", ["request-group"])
    answer = nova("placement", "GET", "/allocation_candidates?resources1=VCPU:1&resources2=VCPU:1", raise_exc=False)
    assert "group_policy" in answer["errors"][0]["detail"]
