"""The module aggregates, on real Nova and Placement."""

import pytest

from tests.support.api import Requests
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.proxy import Proxy

ZONE = "availability_zone"
RED, BLUE = "a" * 32, "b" * 32


def refusal(lab, aggregates, **options):
    """The findings of a list that check mode and the real run both refuse before any write."""
    with Requests(lab) as requests:
        _, result = failure_of("aggregates", aggregates=aggregates, **options)
        assert failure_of("aggregates", aggregates=aggregates, check_mode=True, **options)[1] == result
    assert requests.writes == []
    return [one for one in result["findings"] if one["severity"] == "error"]


def uuid_of(nova, name):
    return next(one["uuid"] for one in nova("nova", "GET", "/os-aggregates")["aggregates"] if one["name"] == name)


def test_a_list_is_predicted_and_applied_and_what_it_does_not_state_stays(lab, nova, hosts):
    nova.add_aggregate("kept", ["b"], old="1", availability_zone="west")
    nova.add_aggregate("grown", ["b"], old="1")
    nova.add_aggregate("gone", ["b", "c"])
    nova.add_aggregate("unlisted", ["c"])
    wanted = [
        {"name": "new", "zone": "east", "hosts": ["a", "C-KVM.lab.test"], "metadata": {"ssd": True, "rack": 7}},
        {"name": "kept", "metadata": {"Old": "2"}},
        {"name": "grown", "hosts": ["comp*"], "purge_hosts": False},
        {"name": "gone", "state": "absent"},
    ]
    result = converge(lab, "aggregates", aggregates=wanted)
    assert nova.aggregates() == {
        "new": (["a.lab.test", "c"], {ZONE: "east", "ssd": "true", "rack": "7"}),
        "kept": (["b"], {"Old": "2", ZONE: "west"}),
        "grown": (["b", "compute1"], {"old": "1"}),
        "unlisted": (["c"], {}),
    }
    actions = [(one["name"], one["action"], one.get("fields")) for one in result["changes"]]
    assert actions == [
        ("gone", "delete", None),
        ("grown", "update", ["hosts"]),
        ("kept", "update", ["metadata"]),
        ("new", "create", None),
    ]
    assert [one["after_header"] for one in result["diff"]] == ["gone", "grown", "kept", "new"]
    assert not call_module("aggregates", aggregates=result["aggregates"])["changed"]


@pytest.mark.long
def test_a_run_with_nothing_to_do_asks_nothing_for_each_host(lab, nova, hosts):
    wanted = [{"name": "all", "zone": "east", "hosts": ["*"]}]

    def requests_of_a_second_run():
        call_module("aggregates", aggregates=wanted)
        with Requests(lab) as requests:
            call_module("aggregates", aggregates=wanted)
        return len(requests.lines)

    few = requests_of_a_second_run()
    for number in range(12):
        hosts.enrol(f"more{number}")
    with Requests(lab) as requests:
        call_module("aggregates", aggregates=[{**wanted[0], "zone": "west"}], check_mode=True)
    assert (requests_of_a_second_run(), len(requests.to("nova", "/servers"))) == (few, 11)


def test_every_unknown_host_is_named_with_what_was_meant(lab, hosts):
    hosts.enrol("twin.east.test"), hosts.enrol("twin.west.test"), hosts.enrol("conductor", "metal1", "ironic")
    names = ["compute01", "b.elsewhere.test", "twin", "metal1", "gpu*", "cond*"]
    found = refusal(lab, [{"name": "fine", "hosts": ["conductor"]}, {"name": "x", "hosts": names}])
    assert [(one["code"], one["key"], one["suggestion"]) for one in found] == [
        ("unknown-host", name, meant)
        for name, meant in zip(names, ["compute1", "b", None, None, None, None], strict=True)
    ]
    assert ("twin.east.test, twin.west.test" in found[2]["message"], "node_traits" in found[3]["message"]) == (
        True,
        True,
    )


@pytest.mark.parametrize("only", [None, "compute_nodes"])
def test_a_host_whose_service_or_hypervisor_is_gone_may_stay_and_cannot_leave(lab, nova, hosts, only):
    nova.add_aggregate("x", ["b", "c"], filter_tenant_id=RED, availability_zone="east")
    nova.add_aggregate("y", ["b", "c"], availability_zone="east")
    hosts.forget("b", only)
    renamed = [{"name": name, "zone": "west", "hosts": ["b", "c"]} for name in "xy"]
    assert codes(refusal(lab, renamed)) == ["unknown-host"] * 2
    handed_over = [{"name": "x", "metadata": {}}, {"name": "y", "metadata": {"filter_tenant_id": RED}}]
    assert call_module("aggregates", aggregates=handed_over)["fenced"] == ["c"]
    assert not call_module("aggregates", aggregates=[{"name": "x", "hosts": ["b", "c"]}])["changed"]
    assert codes(refusal(lab, [{"name": "x", "state": "absent"}])) == ["unknown-host"]
    number = nova("nova", "GET", "/os-aggregates")["aggregates"][0]["id"]
    answer = nova("nova", "POST", f"/os-aggregates/{number}/action", {"remove_host": {"host": "b"}}, raise_exc=False)
    assert "itemNotFound" in answer


def test_zones_are_refused_where_nova_refuses_and_reached_where_it_takes_a_detour(lab, nova, hosts):
    nova.add_aggregate("east", ["compute1", "b"], availability_zone="east")
    nova.add_aggregate("plain", ["compute1"])
    nova.boot("tenant", nova.add_flavor("small"))
    for wanted, code in (
        ([{"name": "west", "zone": "west", "hosts": ["b"]}], "zone-conflict"),
        ([{"name": "east", "zone": ""}], "zone-conflict"),
        ([{"name": "plain", "zone": "east"}], "zone-conflict"),
        ([{"name": "east", "zone": "west"}], "zone-in-use"),
        ([{"name": "east", "hosts": ["b"]}], "zone-in-use"),
        ([{"name": "east", "state": "absent"}], "zone-in-use"),
        ([{"name": "EAST"}], "duplicate-name"),
    ):
        assert codes(refusal(lab, wanted)) == [code], wanted
    wanted = [
        {"name": "east", "state": "absent"},
        {"name": "plain", "zone": "east", "hosts": ["compute1"]},
        {"name": "west", "zone": "west", "hosts": ["b"]},
    ]
    assert converge(lab, "aggregates", aggregates=wanted)["fenced"] == ["compute1"]
    assert nova.aggregates() == {"plain": (["compute1"], {ZONE: "east"}), "west": (["b"], {ZONE: "west"})}


def test_prune_keeps_to_its_pattern_and_spares_what_is_anothers(lab, nova, hosts):
    for name in ("rack1", "rack2", "other", "freepool", "quarantine"):
        nova.add_aggregate(name, ["b"])
    nova.add_aggregate("lease", ["c"], **{"blazar:owner": RED})
    listed, held = [{"name": "rack1"}], {"hold_aggregates": [uuid_of(nova, "quarantine").upper()]}
    for nothing in ([], [{"name": "rack1", "state": "absent"}]):
        assert "keeps no aggregates" in failure_of("aggregates", aggregates=nothing, prune=True)[0]
    assert codes(refusal(lab, {"aggregates": listed, "spare": {"name": "rack2"}}, prune=True)) == ["invalid-field"]
    assert not call_module("aggregates", aggregates=listed, prune=True, prune_pattern=[])["changed"]
    converge(lab, "aggregates", aggregates=listed, prune=True, prune_pattern=["rack*"])
    assert sorted(nova.aggregates()) == ["freepool", "lease", "other", "quarantine", "rack1"]
    assert codes(converge(lab, "aggregates", aggregates=listed, prune=True, **held)["findings"]) == ["held-aggregate"]
    assert sorted(nova.aggregates()) == ["freepool", "lease", "quarantine", "rack1"]
    emptied = [{"name": "quarantine", "hosts": []}, {"name": "freepool", "hosts": []}]
    assert codes(refusal(lab, emptied, **held)) == ["held-aggregate"]
    result = call_module("aggregates", aggregates=emptied, end_holds=True, **held)
    assert (codes(result["findings"]), nova.aggregates()["quarantine"][0]) == (["foreign-aggregate", "hold-ended"], [])


def test_lifted_isolation_is_told(lab, nova, hosts):
    nova.add_aggregate("red", ["b", "c"], filter_tenant_id=RED)
    wanted = [{"name": "red", "hosts": []}, {"name": "blue", "hosts": ["b"], "metadata": {"filter_tenant_id": BLUE}}]
    (warning,) = call_module("aggregates", aggregates=wanted, check_mode=True)["findings"]
    assert (warning["code"], warning["subject"], "for c," in warning["message"]) == ("isolation-lifted", "red", True)


def test_a_member_that_nova_did_not_copy_to_placement_is_put_there(lab, nova, hosts):
    """Nova only logs that, and the scheduler would then send any server to the host."""
    path = f"/resource_providers/{hosts.providers['b']}/aggregates"
    wanted = [{"name": "x", "hosts": ["b"], "metadata": {"trait:CUSTOM_X": "required"}}]

    def drop_the_copy():
        nova("placement", "PUT", path, nova("placement", "GET", path) | {"aggregates": []})

    def handle(request):
        answer = request.forward()
        if b"add_host" in request.body:
            drop_the_copy()
        return answer

    with Proxy(lab.url("nova"), handle) as proxy:
        call_module("aggregates", aggregates=wanted, cloud=nova.through(proxy, "compute"))
    assert nova("placement", "GET", path)["aggregates"] == [uuid_of(nova, "x")]
    drop_the_copy()
    assert converge(lab, "aggregates", aggregates=wanted)["changes"][0]["fields"] == ["placement"]
    assert nova("placement", "GET", path)["aggregates"] == [uuid_of(nova, "x")]


@pytest.mark.parametrize("field", ["name", ZONE, "key", "value"])
def test_a_text_is_refused_offline_exactly_if_nova_refuses_it(nova, field):
    texts = [
        "a b",
        " a",
        "a ",
        "a:b",
        "a/b",
        "é",
        "a\tb",
        "a\u00a0b",
        "a\u200bb",
        "a\u2028b",
        "😀",
        "x" * 255,
        "x" * 256,
        "a,b",
    ]
    number = nova("nova", "POST", "/os-aggregates", {"aggregate": {"name": "probe"}})["aggregate"]["id"]
    for index, text in enumerate(texts):
        metadata = {text: "v"} if field == "key" else {"k": text}
        if field in ("key", "value"):
            entry, request = (
                {"name": "n", "metadata": metadata},
                (f"/{number}/action", {"set_metadata": {"metadata": metadata}}),
            )
        else:
            entry = {"name": f"n{index}", field: text}
            request = "", {"aggregate": entry}
        is_taken = "aggregate" in nova("nova", "POST", f"/os-aggregates{request[0]}", request[1], raise_exc=False)
        # With no such cloud, a list that passes fails only at the login.
        found = failure_of("aggregates", aggregates=[entry], cloud="none")[1]["findings"]
        assert (not found) == is_taken, text


def test_a_token_without_the_admin_role_is_told_so(nova):
    assert "Nova answered 403" in failure_of("aggregates", aggregates=[{"name": "x"}], cloud="lab-member")[0]
