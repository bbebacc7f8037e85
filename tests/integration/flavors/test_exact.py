"""What an entry does not state: listed as unmanaged, and removed only by exact."""

import json

import pytest

from tests.support.api import Requests
from tests.support.flavor_runs import Clock, killed_before, visible
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.sites import playbook_options, site_findings

SPECS = {"hw:cpu_policy": "dedicated", "hw:numa_nodes": "1"}
WEB = {"name": "web", "vcpus": 2, "ram": 2048, "disk": 1}


def saved(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.rglob("web-*.json"))]


def test_a_reverted_spec_and_grant_are_named_and_only_exact_removes_them(lab, nova, tmp_path):
    tenant, entry = nova.project("tenant"), WEB | {"is_public": False}
    nova.add_flavor("unlisted", SPECS, [tenant])
    call_module("flavors", flavors=[entry | {"extra_specs": SPECS, "access": ["tenant"]}])
    before = nova.flavors()

    result = converge(lab, "flavors", flavors=[entry])
    (left,) = result["unmanaged"]
    assert (result["changed"], left["extra_specs"], left["access"]) == (False, sorted(SPECS), [tenant])
    assert f"hw:numa_nodes, access for tenant ({tenant})" in left["message"]

    result = converge(lab, "flavors", flavors=[entry], exact=True)
    assert result["changes"][0]["removed"] == {"extra_specs": sorted(SPECS), "access": [tenant]}
    assert (result["unmanaged"], codes(result["findings"])) == ([], ["no-project"])
    assert nova.flavors() == before | {"web": before["web"] | {"extra_specs": {}, "access": []}}
    assert [(one["cause"], one["before"]["extra_specs"]) for one in saved(tmp_path)] == [("exact", SPECS)]

    call_module("flavor_restore", names=["web"], replace=True)
    assert nova.flavors() == before


def test_exact_changes_no_visibility_and_spares_an_entry_that_is_only_a_name(lab, nova):
    nova.add_flavor("web", SPECS, [nova.project("tenant")])
    nova.add_flavor("theirs", SPECS, [nova.project("tenant")], id="7")
    theirs = nova.flavors()["theirs"]
    catalog = [WEB | {"ram": 4096}, {"name": "theirs", "id": "7"}, WEB | {"name": "new"}]
    result = converge(lab, "flavors", flavors=catalog, exact=True, replace=True)
    found = nova.flavors()
    assert (found["theirs"], found["new"]["os-flavor-access:is_public"]) == (theirs, True)
    assert [found["web"][field] for field in ("ram", "extra_specs", "access")] == [4096, {}, []]
    assert (codes(result["findings"]), result["unmanaged"][0]["name"]) == (["no-project", "only-a-name"], "theirs")


def test_exact_removes_nothing_that_an_unread_field_may_state_or_that_cannot_be_backed_up(lab, nova):
    nova.add_flavor("web", SPECS)
    cases = [
        ("'specs' may be meant", {"flavors": [WEB | {"specs": SPECS}]}),
        ("'extra_spces' may be meant", {"flavors": [WEB | {"extra_spces": SPECS}]}),
        ("'extra_specs' may be meant", {"flavors": {"flavors": [WEB], "extra_specs": SPECS}}),
        ("Backups of flavors cannot be kept", {"flavors": [WEB], "backup_dir": "/dev/null/backups"}),
    ]
    silenced = ["unknown-field", "mistyped-field", "invalid-field"]
    with Requests(lab) as requests:
        for cause, options in cases:
            for check_mode in (True, False):
                assert cause in failure_of("flavors", exact=True, ignore=silenced, check_mode=check_mode, **options)[0]
    assert requests.writes == []
    assert call_module("flavors", flavors=[WEB | {"owner": "us", "extra_specs": {}}], exact=True)["changed"]


def test_exact_takes_from_a_flavor_that_a_killed_run_left_and_its_record_gives_nothing_back(
    nova, monkeypatch, tmp_path
):
    Clock(monkeypatch)
    nova.add_flavor("web", SPECS)
    killed_before("specs", flavors=[WEB | {"ram": 4096}], replace=True)
    call_module("flavors", flavors=[WEB | {"ram": 4096}], exact=True)
    assert not call_module("flavors", flavors=[])["changed"]
    assert [visible(nova)["web"][field] for field in ("ram", "extra_specs")] == [4096, {}]
    assert saved(tmp_path)[-1]["before"]["extra_specs"] == SPECS


@pytest.mark.parametrize("name", ["flavors_exact", "restore_force"])
def test_a_site_file_cannot_turn_it_on(tmp_path, name):
    (found,) = site_findings(tmp_path / "site", {"flavors.yml": [WEB], "settings.yml": {name: True}})
    assert (found["severity"], f"a file cannot set {name}" in found["message"]) == ("error", True)


def test_the_preview_and_the_audit_get_it_too(tmp_path):
    site_findings(tmp_path, {"flavors.yml": [WEB]})
    for term in ("site_preview", "audit_info"):
        assert playbook_options(term, {}, {"site": str(tmp_path), "flavors_exact": "true"})["exact_flavors"] == "true"
