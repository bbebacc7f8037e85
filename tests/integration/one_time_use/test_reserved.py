import pytest

from tests.support.api import Requests
from tests.support.devices import CLASS
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.proxy import DROP, Proxy

NAME = "cmp_07_0000:8A:00.0"


def entry(provider, reserved=0, **more):
    return {"provider": provider, "resource_class": CLASS, "reserved": reserved, **more}


def before_the_first_write(action):
    pending = [action]

    def handle(request):
        if request.method == "PUT" and pending:
            answer = pending.pop()(request)
            if answer != "go on":
                return answer
        return request.forward()

    return handle


def test_no_other_field_or_class_changes(lab, providers):
    tuned = {"total": 64, "reserved": 8, "min_unit": 2, "max_unit": 16, "step_size": 2, "allocation_ratio": 1.5}
    provider = providers.add("plain", traits=[], inventories={"VCPU": tuned, "DISK_GB": tuned, "MEMORY_MB": tuned})
    wanted = [
        {"Provider": "plain", "resource-class": "vcpu", "reserved": "2"},
        {"provider": provider.upper(), "resource_class": "DISK_GB", "reserved": "Total"},
    ]
    result = converge(lab, "placement_reserved", inventories=wanted)
    found = {"VCPU": tuned | {"reserved": 2}, "DISK_GB": tuned | {"reserved": 64}, "MEMORY_MB": tuned}
    assert providers.inventories(provider) == found
    assert [one["generation"] for one in result["inventories"]] == [providers.generation(provider)] * 2
    assert result["diff"][0]["after"] == {"reserved": {"VCPU": 2, "DISK_GB": 64}}


def test_a_release_at_the_scanned_generation(lab, providers):
    provider = providers.add(NAME, reserved=1)
    converge(lab, "placement_reserved", inventories=[entry(NAME.lower(), generation=2)])
    assert (providers.reserved(provider), providers.inventories(provider)[CLASS]["max_unit"]) == (0, 1)


@pytest.mark.parametrize("check_mode", [False, True])
def test_each_refusal_stops_only_its_own_device(providers, check_mode):
    made = [providers.add(f"cmp_0000:0{bus}:00.0", reserved=int(bus != 2)) for bus in range(7)]
    providers.allocate(made[2])
    providers.reserve(made[2])
    wanted = [
        entry(made[0]),
        entry(made[1], generation=1),
        entry(made[2], generation=providers.generation(made[2])),
        entry(made[3], generation=2),
        entry(made[4], 2),
        entry(made[5], generation=2, resource_class="NVME"),
        entry(made[6], generation=2),
        entry("nothing"),
    ]
    message, result = failure_of("placement_reserved", inventories=wanted, hold=[made[3]], check_mode=check_mode)
    assert [one["code"] for one in result["findings"]] == [
        *("release-refused", "stale-generation", "release-refused", "device-held", "invalid-field"),
        *("unknown-inventory", "unknown-inventory"),
    ]
    assert "Did you mean CUSTOM_NVME?" in message
    assert (result["changed"], [one["uuid"] for one in result["changes"]]) == (True, [made[6]])
    assert [providers.reserved(provider) for provider in made] == [1] * 6 + [int(check_mode)]


def test_a_refusal_cannot_be_silenced(providers):
    provider = providers.add(NAME, reserved=1)
    failure_of("placement_reserved", inventories=[entry(NAME)], ignore=["release-refused"])
    call_module("placement_reserved", inventories=[entry(NAME, generation=2)], hold=[NAME], ignore=["device-held"])
    assert providers.reserved(provider) == 1


@pytest.mark.parametrize(
    "bad",
    [
        {"provider": NAME, "resource_class": CLASS},
        entry(NAME, -1),
        entry(NAME, True),
        entry(NAME, 1, generaton=2),
        entry(NAME, 1, generation="new"),
        entry(NAME.lower(), 0),
        entry([NAME], 1),
    ],
)
def test_a_malformed_list_writes_nothing(lab, providers, bad):
    providers.add(NAME)
    with Requests(lab) as requests:
        message, _ = failure_of("placement_reserved", inventories=[entry(NAME, 1), bad])
    assert ("nothing was written" in message, requests.writes) == (True, [])


@pytest.mark.parametrize("given_back", [False, True])
@pytest.mark.parametrize("during_the_task", [False, True])
def test_a_device_that_was_reused_since_its_scan_is_not_released(lab, api, providers, given_back, during_the_task):
    provider = providers.add(NAME, reserved=1)
    for _ in range(4):
        providers.reserve(provider)

    def reuse(request=None):
        providers.reserve(provider, 0)
        consumer = providers.allocate(provider)
        providers.reserve(provider)
        if given_back:
            providers.deallocate(consumer)
        return "go on"

    if not during_the_task:
        reuse()
    with Proxy(lab.url("placement"), before_the_first_write(reuse)) as proxy:
        options = {"cloud": api.through(proxy, "placement"), "conflicts": "warn"}
        result = call_module("placement_reserved", inventories=[entry(NAME, generation=6)], **options)
    assert (result["changed"], codes(result["findings"])) == (False, ["stale-generation"])
    assert (providers.reserved(provider), providers.generation(provider)) == (1, 9)


def test_a_burn_that_loses_a_race_reads_again_and_keeps_the_other_write(lab, api, providers):
    provider = providers.add(NAME)

    def grow(request):
        providers.put(provider, "inventories", {CLASS: {"total": 3, "max_unit": 2}})
        return "go on"

    with Proxy(lab.url("placement"), before_the_first_write(grow)) as proxy:
        call_module("placement_reserved", inventories=[entry(NAME, "total")], cloud=api.through(proxy, "placement"))
    assert (providers.reserved(provider), providers.inventories(provider)[CLASS]["max_unit"]) == (3, 2)


def test_any_other_conflict_fails_with_its_message(lab, api, providers):
    provider = providers.add(NAME)
    conflict = 409, {"errors": [{"code": "placement.inventory.inuse", "detail": "Inventory in use"}]}
    with Proxy(lab.url("placement"), before_the_first_write(lambda request: conflict)) as proxy:
        options = {"cloud": api.through(proxy, "placement"), "conflicts": "warn"}
        message, _ = failure_of("placement_reserved", inventories=[entry(NAME, 1)], **options)
    assert ("409: Inventory in use" in message, providers.reserved(provider)) == (True, 0)


@pytest.mark.parametrize(("status", "changed"), [(403, False), (500, True)])
def test_a_failed_write_counts_as_a_change_if_it_may_have_acted(lab, api, providers, status, changed):
    providers.add(NAME)
    with Proxy(lab.url("placement"), before_the_first_write(lambda request: (status, None))) as proxy:
        _, result = failure_of(
            "placement_reserved", inventories=[entry(NAME, 1)], cloud=api.through(proxy, "placement")
        )
    assert (result["changed"], codes(result["findings"])) == (changed, ["write-failed"])


def test_a_release_whose_answer_is_lost_is_made_once_and_reported(lab, api, providers):
    provider = providers.add(NAME, reserved=1)
    with Proxy(lab.url("placement"), before_the_first_write(lambda request: request.forward() and DROP)) as proxy:
        cloud = api.through(proxy, "placement")
        result = call_module("placement_reserved", inventories=[entry(NAME, generation=2)], cloud=cloud)
    assert (result["changed"], providers.reserved(provider), providers.generation(provider)) == (True, 0, 3)
