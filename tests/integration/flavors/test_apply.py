"""Creating and updating flavors on real Nova."""

import pytest

from tests.environment import ROOT
from tests.support.api import Requests
from tests.support.flavor_runs import INTERNAL
from tests.support.modules import call_module, codes, converge, failure_of

SIZES = {"vcpus": 2, "ram": 2048, "disk": 1}
PINNED = {"hw:cpu_policy": "dedicated"}


def methods(requests):
    return [line.split()[1] for line in requests.writes if INTERNAL not in line]


def test_every_field_reaches_nova(lab, nova):
    flavor = {"name": "Größe 1/a", "id": "my id", "vcpus": "4", "ram": 4096, "disk": 5, "ephemeral": 6, "swap": 7}
    flavor |= {"rxtx_factor": 1.5, "description": "{{ text }}", "access": ["tenant", nova.project("admin")]}
    result = converge(lab, "flavors", flavors=[flavor | {"extra_specs": {"hw:numa_nodes": 2, "hw:pmu": True}}])
    assert result["changes"] == [{"name": "Größe 1/a", "action": "create"}]
    assert nova.flavors()["Größe 1/a"] == {
        "name": "Größe 1/a",
        "id": "my id",
        "vcpus": 4,
        "ram": 4096,
        "disk": 5,
        "swap": 7,
        "rxtx_factor": 1.5,
        "OS-FLV-EXT-DATA:ephemeral": 6,
        "OS-FLV-DISABLED:disabled": False,
        "os-flavor-access:is_public": False,
        "description": "{{ text }}",
        "extra_specs": {"hw:numa_nodes": "2", "hw:pmu": "true"},
        "access": sorted([nova.project("tenant"), nova.project("admin")]),
    }


def test_one_error_means_no_request_at_all(lab, nova):
    flavors = [{"name": "good", **SIZES}, {"name": "bad", **SIZES, "extra_specs": {"hw:cpu_pollicy": "dedicated"}}]
    with Requests(lab) as requests:
        message, result = failure_of("flavors", flavors=flavors)
    assert "nothing was written" in message
    assert result["findings"][0]["suggestion"] == "hw:cpu_policy"
    assert requests.to("nova", "/flavors") == []


@pytest.mark.parametrize(
    ("flavor", "code"),
    [
        ({"name": "new", "vcpus": 1}, "incomplete-flavor"),
        ({"name": "new", "id": "7", **SIZES}, "id-taken"),
        ({"name": "new", "access": ["nobody"], **SIZES}, "unknown-project"),
        ({"name": "new", "access": ["default"], **SIZES}, "unknown-project"),
        ({"name": "old", "is_public": False}, "needs-replace"),
        ({"name": "OLD", **SIZES}, "duplicate-name"),
        ({"name": "Old", "state": "absent"}, "duplicate-name"),
        ({"name": "old", "extra_specs": {"hw:numa_nodes": 4}}, "numa-split"),
    ],
)
def test_an_error_that_only_the_cloud_shows_stops_every_write(lab, nova, flavor, code):
    nova.add_flavor("old", id="7")
    with Requests(lab) as requests:
        _, result = failure_of("flavors", flavors=[{"name": "good", **SIZES}, flavor], ignore=["needs-replace"])
    assert (codes(result["findings"]), requests.writes) == ([code], [])


@pytest.mark.parametrize("check_mode", [True, False])
def test_names_that_differ_only_in_letter_case_are_refused_unless_the_cloud_has_both(nova, check_mode):
    flavors = [{"name": "web", **SIZES}, {"name": "WEB", **SIZES}]
    message, _ = failure_of(
        "flavors", flavors=flavors, check_mode=check_mode, ignore=["similar-name", "duplicate-name"]
    )
    assert ("WEB: the name differs from web only in letter case" in message, nova.flavors()) == (True, {})
    nova.add_flavor("web")
    assert not call_module("flavors", flavors=[flavors[0], {"name": "WEB", "state": "absent"}])["changed"]
    assert "in a run of its own" in failure_of("flavors", flavors=flavors[1:], prune=True)[0]
    nova.add_flavor("WEB")
    assert not call_module("flavors", flavors=flavors)["changed"]


def test_what_is_not_stated_is_left_alone_and_a_description_changes_in_place(lab, nova):
    nova.add_flavor("a", PINNED | {"site:own": "1"}, [nova.project("tenant")], swap=64, description="old")
    before = nova.flavors()["a"]
    with Requests(lab) as requests:
        converge(lab, "flavors", flavors=[{"name": "a", "description": "new"}])
    assert nova.flavors()["a"] == before | {"description": "new"}
    assert methods(requests) == ["POST", "PUT"]  # the first takes the lock


def test_stated_specs_and_access_are_the_whole_set(lab, nova):
    odd = {"site:file.json": "1", "a b": "1", "hw:numa_nodes": "1", "hw:numa_cpus.0": "0-1", "hw:numa_mem.0": "2048"}
    nova.add_flavor("a", PINNED | odd, [nova.project("tenant")], description="old")
    result = converge(
        lab, "flavors", flavors=[{"name": "a", "extra_specs": PINNED, "access": ["admin"], "description": ""}]
    )
    live = nova.flavors()["a"]
    assert (live["extra_specs"], live["access"], live["description"]) == (PINNED, [nova.project("admin")], None)
    assert result["diff"][0]["before"]["extra_specs"] == PINNED | odd
    converge(lab, "flavors", flavors=[{"name": "a", "extra_specs": {}, "access": []}])
    assert (nova.flavors()["a"]["extra_specs"], nova.flavors()["a"]["access"]) == ({}, [])


def test_a_key_in_the_wrong_case_goes_before_the_right_one_is_set(lab, nova):
    nova.add_flavor("a", {"HW:cpu_policy": "dedicated"})
    with Requests(lab) as requests:
        converge(lab, "flavors", flavors=[{"name": "a", "extra_specs": PINNED}])
    assert (methods(requests)[1:], nova.flavors()["a"]["extra_specs"]) == (["DELETE", "POST"], PINNED)


def test_keys_that_novas_validator_refuses_can_be_written(lab, nova):
    specs = {"hw:maxphysaddr_mode": "emulate", "capabilities:boot_mode": "uefi", "quota:separate": "true"}
    probe = f"/flavors/{nova.add_flavor('probe')}/os-extra_specs"
    for key, value in specs.items():
        newer = {"OpenStack-API-Version": "compute 2.86"}
        assert "badRequest" in nova(
            "nova", "POST", probe, {"extra_specs": {key: value}}, headers=newer, raise_exc=False
        )
    converge(lab, "flavors", flavors=[{"name": "a", **SIZES, "extra_specs": specs | PINNED}], allow=["quota:separate"])
    assert nova.flavors()["a"]["extra_specs"] == specs | PINNED


@pytest.mark.parametrize(
    "wanted", [{"name": "ci.l", "vcpus": 2}, {"name": "ci.l", "is_public": "true"}, {"name": "ci.l", "swap": ""}]
)
def test_another_way_to_say_the_same_is_no_change(nova, wanted):
    nova.add_flavor("ci.l", id="a9f3")
    assert call_module("flavors", flavors=[wanted], replace=True)["changed"] is False


def test_no_change_costs_one_listing(lab, nova):
    flavors = [{"name": f"f{number}", **SIZES, "extra_specs": PINNED} for number in range(12)]
    call_module("flavors", flavors=flavors)
    with Requests(lab) as requests:
        call_module("flavors", flavors=flavors)
    assert len(requests.to("nova", "/flavors")) == 1


def test_an_export_applies_back_with_no_change_and_rebuilds_the_cloud(lab, nova):
    nova.add_flavor("a", {"scs:name": "1.10", "hw:pmu": "True"}, [nova.project("tenant")], swap=8, rxtx_factor=2)
    nova.add_flavor("b", description="text")
    nova.add_flavor("c", access=[])
    before, exported = nova.flavors(), call_module("flavors_info")
    options = {"flavors": exported["flavors"], "allow": exported["unregistered_keys"]}
    assert call_module("flavors", prune=True, **options)["changed"] is False
    nova.delete_flavors()
    converge(lab, "flavors", **options)
    assert nova.flavors() == before


@pytest.mark.parametrize("extension", ["json", "yaml", "csv"])
def test_the_listing_of_the_openstack_client_applies_back_with_no_change(lab, nova, extension):
    nova.add_flavor("a", {"site:note": "it's \"a\", b='c'", "site:path": r"C:\new"}, [], swap=8, id="007")
    nova.add_flavor("1.10")
    listing = nova.client("flavor", "list", "--all", "--long", "-f", extension)
    options = {"src": ["-"], "files": {"src": [(f"list.{extension}", listing)]}, "allow": ["site:*"]}
    result = call_module("flavors", prune=True, **options)
    assert (result["changed"], result["findings"]) == (False, [])
    before = nova.flavors()
    nova.delete_flavors()
    call_module("flavors", **options)
    assert nova.flavors() == before


def test_nova_stores_every_flavor_of_the_flawed_example(nova):
    files = {"src": [("flavors.yml", (ROOT / "docs/examples/flawed/flavors.yml").read_bytes())]}
    call_module("flavors", files=files, validation="off")
    for flavor in nova.flavors().values():
        path, newer = f"/flavors/{flavor['id']}/os-extra_specs", {"OpenStack-API-Version": "compute 2.86"}
        assert nova("nova", "POST", path, {"extra_specs": flavor["extra_specs"]}, headers=newer)["extra_specs"]
    assert len(nova.flavors()) == 8


@pytest.mark.parametrize("job", ["flavors", "flavors_info"])
@pytest.mark.parametrize("existing", [0, 1])
def test_a_token_that_sees_no_specs_is_refused(nova, job, existing):
    for _ in range(existing):
        nova.add_flavor("a", PINNED)
    options = {"flavors": [{"name": "a", **SIZES}]} if job == "flavors" else {}
    assert "project-scoped" in failure_of(job, cloud="lab-system", **options)[0]


def test_a_member_is_told_what_it_may_not_see_or_do(nova):
    nova.add_flavor("open")
    nova.add_flavor("hidden", access=[])
    seen = call_module("flavors_info", cloud="lab-member")
    assert ([one["name"] for one in seen["flavors"]], codes(seen["findings"])) == (["open"], ["incomplete-listing"])
    unseen = call_module("flavors", cloud="lab-member", flavors=[{"name": "hidden", "state": "absent"}])
    assert codes(unseen["findings"]) == ["incomplete-listing"]
    message, result = failure_of("flavors", cloud="lab-member", flavors=[{"name": "a", **SIZES}])
    assert ("403" in message, "roles" in message, result["changed"]) == (True, True, False)


def test_a_new_flavor_with_an_empty_access_list_is_private(nova):
    flavors = [{"name": "a", "vcpus": 1, "ram": 1, "access": []}]
    assert [call_module("flavors", flavors=flavors)["changed"] for _ in range(2)] == [True, False]
    assert nova.flavors()["a"]["os-flavor-access:is_public"] is False


def test_a_live_description_that_ends_with_a_line_break_applies_back_unchanged(nova):
    nova.add_flavor("a", description="From a block scalar\n")
    assert call_module("flavors", flavors=call_module("flavors_info")["flavors"])["changed"] is False
