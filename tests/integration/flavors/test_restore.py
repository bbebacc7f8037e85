"""Flavors come back from their backups, on real Nova."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.flavor_runs import Clock, killed_before, visible
from tests.support.modules import call_module, codes, failure_of
from tests.support.playbooks import ansible_playbook
from tests.support.sites import playbook_options

# Nova's validator refuses the second, and so does ours.
SPECS = {"hw:numa_nodes": "1", "hw:no_such_key": "x"}
ABSENT = [{"name": "web", "state": "absent"}]


@pytest.fixture
def old(nova):
    nova.add_flavor("web", SPECS, [nova.project("tenant")], id="41", swap=64, description="Old")
    return nova.flavors()


def resize(ram):
    call_module("flavors", flavors=[{"name": "web", "ram": ram}], replace=True)


def restore(lab, **options):
    """Check mode writes nothing and predicts the real run, after which there is nothing left to do."""
    with Requests(lab) as dry:
        predicted = call_module("flavor_restore", check_mode=True, **options)
    result = call_module("flavor_restore", **options)
    with Requests(lab) as second:
        again = call_module("flavor_restore", **options)
    assert (predicted, again["changed"], dry.writes, second.writes) == (result, False, [], [])
    return result


def listing(**options):
    return call_module("flavor_restore", **options)["backups"]


def test_pruned_flavors_are_listed_and_come_back_whole(lab, nova, old):
    nova.add_flavor("web2")
    nova.add_flavor("kept")
    before = nova.flavors()
    assert "No backup is in" in call_module("flavor_restore")["text"]
    call_module("flavors", flavors=[{"name": "kept"}], prune=True)
    result = call_module("flavor_restore")
    assert sorted((one["name"], one["cause"], one["foreign"]) for one in result["backups"]) == [
        ("web", "prune", False),
        ("web2", "prune", False),
    ]
    assert "UTC  web: pruned\n    id 41, vcpus 2, ram 2048, disk 1, swap 64, private to" in result["text"]
    assert (result["changed"], list(nova.flavors())) == (False, ["kept"])
    assert "Did you mean web2" in failure_of("flavor_restore", names=["wbe2"])[0]
    assert [one["action"] for one in restore(lab, names=["web*"])["changes"]] == ["create"] * 2
    assert nova.flavors() == before


def test_a_flavor_that_exists_is_overwritten_only_with_replace_and_that_can_be_undone(lab, nova, old):
    resize(4096)
    resize(8192)
    newest = nova.flavors()
    first = listing()[-1]["id"]
    assert "differs from its backup in ram" in failure_of("flavor_restore", names=["web"])[0]
    assert nova.flavors() == newest
    restore(lab, names=["web"], replace=True)
    assert nova.flavors()["web"]["ram"] == 4096
    undo = listing()[0]
    assert (undo["cause"], undo["flavor"]["ram"]) == ("restore", 8192)
    call_module("flavor_restore", names=["web"], backups=[first], replace=True)
    assert nova.flavors() == old
    call_module("flavor_restore", backups=[undo["path"]], replace=True)
    assert nova.flavors() == newest


def test_what_is_in_the_way_stops_a_restore_before_any_write(lab, nova, old):
    resize(4096)
    call_module("flavors", flavors=ABSENT)
    ids = [one["id"] for one in listing()]
    nova.add_flavor("other", id="41")
    cases = [
        ("belongs to other", {"names": ["web"], "replace": True}),
        ("same flavor name", {"backups": ids}),
        ("is of web, not of db", {"names": ["db"], "backups": ids[:1]}),
        ("has the ID 'b0'", {"backups": ["b0"]}),
        ("not the file of a backup", {"backups": ["/dev/null"]}),
        ("cannot be listed", {"backup_dir": "/dev/null"}),
    ]
    with Requests(lab) as requests:
        for cause, options in cases:
            assert cause in failure_of("flavor_restore", **options)[0]
    assert requests.writes == []

    nova.delete_flavors()
    nova.add_flavor("web", {"hw:numa_nodes": "2"}, [nova.project("tenant")], id="41", swap=64, ram=4096)
    assert "in description, extra_specs" in failure_of("flavor_restore", names=["web"])[0]

    Path(listing()[0]["path"]).write_text("{")
    assert codes(call_module("flavor_restore")["findings"]) == ["unreadable-file"]
    assert "It is the newest of web" in failure_of("flavor_restore", names=["web"], replace=True)[0]


def test_a_backup_of_the_first_release_comes_back_without_a_project_that_is_gone(lab, nova, old, tmp_path):
    side = {"name": "web", "id": "41", "vcpus": 2, "ram": 2048, "disk": 1, "ephemeral": 0, "swap": 64}
    side |= {"is_public": False, "description": "Old", "extra_specs": SPECS, "access": [nova.project("tenant"), "gone"]}
    stored = {"format": 1, "compute_url": lab.url("nova"), "saved_at": "2026-01-01T00:00:00+00:00"}
    folder = core("flavors.apply.backups").Backups(str(tmp_path / "old"), [lab.url("nova")]).folder
    folder.mkdir(parents=True)
    (folder / "lock").touch()
    (folder / "web-4b5e57f6eb2f.20260101T000000.000000Z.json").write_text(
        json.dumps(stored | {"before": side, "after": None})
    )
    nova.delete_flavors()
    result = restore(lab, names=["web"], backup_dir=str(tmp_path / "old"))
    assert (nova.flavors(), codes(result["findings"]), result["chosen"][0]["cause"]) == (
        old,
        ["stale-access"],
        "delete",
    )


@pytest.mark.parametrize(
    "step", ["create", *(pytest.param(one, marks=pytest.mark.long) for one in ("delete", "grant"))]
)
def test_a_killed_restore_is_finished_and_not_undone_by_the_next(nova, old, monkeypatch, step):
    Clock(monkeypatch)
    resize(4096)
    killed_before(step, "flavor_restore", names=["web"], replace=True)
    call_module("flavors", flavors=[{"name": "web", "ram": 2048}])
    assert (call_module("flavor_restore", names=["web"], replace=True)["changed"], visible(nova)) == (False, old)


@contextmanager
def second_region(nova, **urls):
    """By region, a further URL of Nova in the catalog."""
    (ours,) = (one for one in nova("keystone", "GET", "/endpoints")["endpoints"] if one["url"] == nova.lab.url("nova"))
    nova("keystone", "PUT", "/regions/far", {"region": {}})
    (identity,) = nova("keystone", "GET", "/services?type=identity")["services"]
    keystone = {
        "service_id": identity["id"],
        "interface": "public",
        "url": nova.lab.url("keystone"),
        "region_id": "far",
    }
    made = [nova("keystone", "POST", "/endpoints", {"endpoint": keystone})["endpoint"]["id"]]
    try:
        for where, url in urls.items():
            region, interface = where.split("_")
            endpoint = {"service_id": ours["service_id"], "interface": interface, "url": url}
            endpoint["region_id"] = ours["region_id"] if region == "near" else region
            made.append(nova("keystone", "POST", "/endpoints", {"endpoint": endpoint})["endpoint"]["id"])
        yield nova.clouds["lab"] | {"region_name": "far"}
    finally:
        for path in (*(f"/endpoints/{one}" for one in made), "/regions/far"):
            nova("keystone", "DELETE", path)


def test_a_backup_of_another_region_needs_its_id_and_force_also_under_the_same_url(lab, nova, old):
    call_module("flavors", flavors=ABSENT)
    with second_region(nova, far_public=lab.url("nova")) as far:
        (backup,) = listing(cloud=far)
        assert (backup["foreign"], listing()[0]["foreign"]) == (True, False)
        for options in ({"names": ["web"]}, {"names": ["*"], "force": True}, {"backups": [backup["id"]]}):
            assert "not known to be this cloud and region" in failure_of("flavor_restore", cloud=far, **options)[0]
        assert nova.flavors() == {}
        call_module("flavor_restore", cloud=far, backups=[backup["id"]], force=True)
    assert nova.flavors() == old


@pytest.mark.parametrize("other", [{"service_id": "another"}, {"compute_url": "https://other.example/v2.1"}])
def test_a_backup_of_another_cloud_is_foreign_even_in_our_folder(nova, old, other):
    call_module("flavors", flavors=ABSENT)
    path = Path(listing()[0]["path"])
    path.write_text(json.dumps(json.loads(path.read_text()) | other))
    assert "from ANOTHER cloud" in call_module("flavor_restore")["text"]
    assert "not known to be this cloud" in failure_of("flavor_restore", names=["web"])[0]


def test_an_internal_url_that_two_regions_share_leads_to_neither_s_files(lab, nova):
    shared = "https://nova.internal.example/v2.1"
    with second_region(nova, near_admin=shared, far_admin=shared):
        cloud = core("cloud").Cloud(core("options").Connection("lab"))
        assert set(core("services.nova").Nova(cloud).urls()) == {lab.url("nova")}


def test_only_the_run_names_what_is_restored_and_not_the_inventory():
    assert {"names", "backups"}.isdisjoint(playbook_options("flavor_restore", {"flavor": "web", "backup": "daily"}))
    options = playbook_options("flavor_restore", {}, {"flavor": "a, b", "backup": None, "region_name": "far"})
    assert (options["names"], options["region_name"]) == (["a", "b"], "far")


@pytest.mark.controller
def test_the_playbook_lists_and_restores(lab, nova, old, tmp_path):
    call_module("flavors", flavors=ABSENT, backup_dir=str(tmp_path))
    answers = f"flavor=web flavors_backup_dir={tmp_path} report_json=report.json"
    done = ansible_playbook("rackwright.openstack.restore", "-e", answers, lab=lab, cwd=tmp_path)
    assert (done.returncode, "web: deleted by state: absent" in done.stdout, nova.flavors()) == (0, True, old), (
        done.stdout
    )
    (change,) = json.loads((tmp_path / "report.json").read_text())["changes"]
    assert (change["name"], change["action"]) == ("web", "create")
