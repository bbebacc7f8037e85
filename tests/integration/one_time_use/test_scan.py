import uuid

import pytest

from tests.support.api import Requests
from tests.support.devices import CLASS
from tests.support.modules import call_module, codes, failure_of
from tests.support.proxy import Proxy


def scan(**options):
    return call_module("one_time_devices_info", **{"hosts": ["cmp*"], **options})


def column(result, field):
    return [device[field] for device in result["devices"]]


def test_the_four_states(providers):
    made = [providers.add(f"cmp_07_0000:8{bus}:00.0") for bus in "ABCD"]
    providers.add("cmp_07_0000:8E:00.0", traits=[])
    for provider in made[1:3]:
        providers.allocate(provider)
    for provider in made[2:]:
        providers.reserve(provider)
    result = scan()
    assert column(result, "state") == ["free", "exposed", "in_use", "burned"]
    assert column(result, "generation") == [providers.generation(provider) for provider in made]
    assert result["devices"][0] | {"surveyed_at": None} == {
        "provider": "cmp_07_0000:8A:00.0",
        "uuid": made[0],
        "host": "cmp_07",
        "address": "0000:8a:00.0",
        "resource_class": CLASS,
        "generation": 2,
        "state": "free",
        "held": False,
        "surveyed_at": None,
    }
    assert result["burn"] == [{"provider": made[1], "resource_class": CLASS, "reserved": "total"}]
    assert codes(result["findings"]) == ["exposed-device"]


def test_filters(providers):
    providers.add("cmp1.example_0000:01:00.0")
    providers.add("cmp10.example_0000:01:00.0", inventories={"PGPU": {"total": 1}})
    assert column(scan(hosts=["CMP1.example"]), "host") == ["cmp1.example"]
    assert column(scan(resource_classes=["nvme"]), "host") == ["cmp1.example"]
    assert column(scan(resource_classes=["PGPU"]), "host") == ["cmp10.example"]
    assert scan(hosts=[])["devices"] == scan(resource_classes=[])["devices"] == []


def test_free_devices_share_one_listing_and_the_others_cost_two_requests(lab, providers):
    made = [providers.add(f"cmp_0000:{bus:02X}:00.0") for bus in range(20)]
    providers.reserve(made[10])
    providers.allocate(made[15])
    with Requests(lab) as requests:
        result = scan(concurrency=2)
    assert column(result, "state") == ["free"] * 10 + ["burned"] + ["free"] * 4 + ["exposed"] + ["free"] * 4
    assert len(requests.to("placement", "/resource_providers")) <= 2 + 2 * (2 + 2)


def test_a_device_that_changes_between_two_readings_is_read_again(lab, api, providers):
    provider, pending = providers.add("cmp_0000:01:00.0", reserved=1), [True]

    def release_and_reuse(request):
        if request.path.endswith("/usages") and pending and pending.pop():
            providers.reserve(provider, 0)
            providers.deallocate(providers.allocate(provider))
        return request.forward()

    with Proxy(lab.url("placement"), release_and_reuse) as proxy:
        result = scan(cloud=api.through(proxy, "placement"))
    assert (column(result, "state"), column(result, "generation")) == (["free"], [4])


def test_one_bad_provider_does_not_hide_the_others(lab, api, providers, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    broken, gone, _ = (providers.add(f"cmp_0000:0{bus}:00.0", reserved=1) for bus in range(3))
    providers.add("cmp_0000:03:00.0", inventories={})
    providers.add("no address")

    def fail(request):
        return (500, {}) if broken in request.path else (404, {}) if gone in request.path else request.forward()

    with Proxy(lab.url("placement"), fail) as proxy:
        result = scan(cloud=api.through(proxy, "placement"), hosts=["cmp", ""])
    assert column(result, "address") == ["0000:02:00.0", None]
    assert [one["subject"] for one in result["findings"]] == ["cmp_0000:00:00.0", "cmp_0000:03:00.0", "no address"]


def test_a_token_that_may_not_list_is_an_error_and_no_empty_pool(providers):
    assert "403" in failure_of("one_time_devices_info", cloud="lab-member")[0]


def test_holds_by_name_uuid_pattern_and_aggregate(providers):
    aggregate, host = str(uuid.uuid4()), providers.add("cmp5", traits=[], inventories={})
    made = [providers.add(f"cmp{number}_0000:8A:00.0", parent=host if number == 5 else None) for number in range(1, 7)]
    for member in (made[3], host):
        providers.put(member, "aggregates", [aggregate])
    result = scan(hold=["cmp1_0000:8a:00.0 ", made[1].upper(), "cmp3_*"], hold_aggregates=[aggregate.upper()])
    assert column(result, "held") == [True] * 5 + [False]
    assert [one["provider"] for one in result["burn"]] == made[:5]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"hold": ["cmp1_0000:8A:00.1"]}, "Did you mean cmp1_0000:8A:00.0?"),
        ({"hold": ["cmp1"]}, "a pattern such as HOST_*"),
        ({"hold_aggregates": ["repair"]}, "'repair' is not a UUID"),
    ],
)
def test_a_hold_that_holds_nothing_is_an_error(providers, options, words):
    providers.add("cmp1_0000:8A:00.0")
    assert words in failure_of("one_time_devices_info", **options)[0]
