"""Replacing and deleting flavors on real Nova."""

import json

import pytest

from tests.integration.test_cells import cell_down
from tests.support.api import Requests
from tests.support.modules import call_module, codes, failure_of
from tests.support.proxy import Proxy

BIGGER = [{"name": "web.s", "ram": 4096}]


def names(nova):
    return sorted(nova.flavors())


def test_a_new_size_is_refused_unless_replace_is_on_and_then_all_else_survives(nova, tmp_path):
    specs = {"hw:numa_nodes": "1", "quota:separate": "true"}
    nova.add_flavor("web.s", specs, [nova.project("tenant")], id="41", swap=64, description="text", rxtx_factor=2)
    before = nova.flavors()
    assert "ram from 2048 to 4096" in failure_of("flavors", flavors=BIGGER)[0]
    predicted = call_module("flavors", flavors=BIGGER, replace=True, check_mode=True)
    assert (nova.flavors(), (tmp_path / ".local").exists()) == (before, False)

    assert call_module("flavors", flavors=BIGGER, replace=True) == predicted
    assert nova.flavors() == {"web.s": before["web.s"] | {"ram": 4096}}
    (backup,) = (tmp_path / ".local/state/rackwright/flavors").glob("*/web_s*.json")
    assert json.loads(backup.read_text())["before"]["extra_specs"] == specs
    assert call_module("flavors", flavors=BIGGER, replace=True)["changed"] is False


def test_servers_are_reported_and_keep_running_through_two_replacements(nova):
    server = nova.boot("web1", nova.add_flavor("web.s"))
    for ram in (4096, 1024):
        result = call_module("flavors", flavors=[{"name": "web.s", "ram": ram}], replace=True)
        assert [one["id"] for one in result["changes"][0]["servers"]] == [server["id"]]
        assert codes(result["findings"]) == ["flavor-in-use"]
    assert nova("nova", "GET", f"/servers/{server['id']}")["server"]["status"] == "ACTIVE"


def test_the_warning_says_that_a_cell_hides_servers(lab, nova):
    nova.boot("web1", nova.add_flavor("web.s"))
    with cell_down(lab):
        (finding,) = call_module("flavors", flavors=BIGGER, replace=True)["findings"]
    assert finding["code"] == "flavor-in-use"
    assert "could not see all servers. A cell with at least 1 server is down" in finding["message"]


def test_the_warning_says_that_the_token_may_not_list_servers(lab, nova):
    nova.add_flavor("web.s")
    with Proxy(
        lab.url("nova"), lambda request: (403, None) if "/servers" in request.path else request.forward()
    ) as proxy:
        result = call_module(
            "flavors", flavors=[{"name": "web.s", "state": "absent"}], cloud=nova.through(proxy, "compute")
        )
    (finding,) = result["findings"]
    assert ("could not see all servers" in finding["message"], "403" in finding["message"]) == (True, True)


def test_new_vcpus_are_checked_against_the_specs_that_stay(nova):
    nova.add_flavor("web.s", {"hw:numa_nodes": "2"})
    _, result = failure_of("flavors", flavors=[{"name": "web.s", "vcpus": 3}], replace=True)
    assert codes(result["findings"]) == ["numa-split"]


def test_a_deleted_project_does_not_break_a_replacement(nova):
    gone = nova("keystone", "POST", "/projects", {"project": {"name": "gone", "domain_id": "default"}})["project"]["id"]
    nova.add_flavor("web.s", access=[gone, nova.project("tenant")])
    nova("keystone", "DELETE", f"/projects/{gone}")
    assert codes(call_module("flavors", flavors=BIGGER, replace=True)["findings"]) == ["stale-access"]
    assert nova.flavors()["web.s"]["access"] == [nova.project("tenant")]


@pytest.mark.parametrize("check_mode", [True, False])
def test_nothing_is_written_when_no_backup_can_be(lab, nova, tmp_path, check_mode):
    nova.add_flavor("web.s")
    (tmp_path / "file").touch()
    options = {"flavors": [*BIGGER, {"name": "new", "vcpus": 1, "ram": 1}], "backup_dir": str(tmp_path / "file/x")}
    with Requests(lab) as requests:
        message, _ = failure_of("flavors", replace=True, check_mode=check_mode, **options)
    assert ("backup_dir" in message, requests.writes) == (True, [])


def test_only_prune_or_absent_deletes_and_a_pattern_limits_prune(nova):
    for name in ("m1.a", "m1.b", "m1.c", "other"):
        nova.add_flavor(name, access=[] if name == "m1.b" else None)
    keep = [{"name": "m1.a"}]
    assert call_module("flavors", flavors=keep)["changed"] is False
    assert call_module("flavors", flavors=keep, prune=True, prune_pattern=[])["changed"] is False
    call_module("flavors", flavors=[{"name": "m1.c", "state": "absent"}, {"name": "never", "state": "absent"}])
    assert names(nova) == ["m1.a", "m1.b", "other"]
    call_module("flavors", flavors=keep, prune=True, prune_pattern=["m1.*"])
    assert names(nova) == ["m1.a", "other"]


def test_the_backup_of_a_deleted_flavor_brings_it_back(nova, tmp_path):
    nova.add_flavor("old", {"hw:numa_nodes": "1"}, [nova.project("tenant")], swap=8)
    before = nova.flavors()
    call_module("flavors", flavors=[{"name": "old", "state": "absent"}], backup_dir=str(tmp_path))
    (backup,) = tmp_path.glob("*/old-*.json")
    call_module("flavors", flavors=[json.loads(backup.read_text())["before"]])
    assert nova.flavors() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"flavors": []}, "keeps no flavors"),
        ({"flavors": [{"name": "b", "state": "absent"}]}, "keeps no flavors"),
        ({"flavors": [{"name": "a"}], "cloud": "lab-member"}, "complete listing"),
    ],
)
def test_prune_refuses(nova, options, cause):
    nova.add_flavor("a")
    nova.add_flavor("b")
    assert cause in failure_of("flavors", prune=True, **options)[0]
    assert names(nova) == ["a", "b"]


@pytest.mark.parametrize(
    "catalog",
    [
        {"flavors": {"a": {"ram": 2048}}, "web.s": {"ram": 2048}},
        {"flavors": [{"name": "a"}], "web": {"web.s": {"ram": 2048}}},
        {"a": {"ram": 2048, "web.s": {"ram": 2048}}},
        [{"name": "a", "ram": 2048, "larger": [{"name": "web.s"}]}],
    ],
)
def test_prune_spares_a_flavor_that_is_only_misplaced(nova, catalog):
    nova.add_flavor("a")
    nova.add_flavor("web.s")
    assert "web.s: prune would delete" in failure_of("flavors", flavors=catalog, prune=True)[0]
    assert names(nova) == ["a", "web.s"]
