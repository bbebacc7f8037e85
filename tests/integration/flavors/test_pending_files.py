"""The open replacements that earlier releases kept in local files, finished on real Nova."""

import json

from tests.support import core
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.proxy import Proxy

SPECS = {"hw:numa_nodes": "1"}
SIZES_ONLY = [{"name": "web", "vcpus": 2, "ram": 4096, "disk": 1}]


def pending_of_format_1(nova, folder, url):
    """As an earlier release left it, when it was killed after the delete."""
    side = {
        "name": "web",
        "id": "41",
        "vcpus": 2,
        "ram": 2048,
        "disk": 1,
        "ephemeral": 0,
        "swap": 0,
        "is_public": False,
    }
    side |= {"description": "", "extra_specs": SPECS, "access": [nova.project("tenant")]}
    path = core("flavors.apply.backups").Backups(str(folder), [url]).folder / "pending/web-4b5e57f6eb2f.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"format": 1, "compute_url": url, "before": side, "after": side | {"ram": 4096}}))
    return path


def test_a_pending_file_is_finished_by_way_of_another_url_of_the_same_nova(nova, tmp_path):
    nova.add_flavor("web", SPECS, [nova.project("tenant")], id="41", ram=4096)
    whole = nova.flavors()
    nova.delete_flavors()
    path = pending_of_format_1(nova, tmp_path, nova.lab.url("nova"))
    with Proxy(nova.lab.url("nova"), lambda request: request.forward()) as proxy:
        converge(
            nova.lab, "flavors", flavors=SIZES_ONLY, backup_dir=str(tmp_path), cloud=nova.through(proxy, "compute")
        )
    assert nova.flavors() == whole
    assert (path.exists(), len(list(path.parent.parent.glob("web-*.json")))) == (False, 1)


def test_only_the_urls_of_its_own_region_count_as_the_same_nova(nova):
    (ours,) = (one for one in nova("keystone", "GET", "/endpoints")["endpoints"] if one["url"] == nova.lab.url("nova"))
    nova("keystone", "PUT", "/regions/far", {"region": {}})
    made = []
    try:
        for region, url in ((ours["region_id"], "https://near.example/v2.1"), ("far", "https://far.example/v2.1")):
            endpoint = {"service_id": ours["service_id"], "interface": "admin", "region_id": region, "url": url}
            made.append(nova("keystone", "POST", "/endpoints", {"endpoint": endpoint})["endpoint"]["id"])
        with Proxy(nova.lab.url("nova"), lambda request: request.forward()) as proxy:
            clouds = (
                core("cloud").Cloud(core("options").Connection(one)) for one in ("lab", nova.through(proxy, "compute"))
            )
            direct, unlisted = (set(core("services.nova").Nova(cloud).urls()) for cloud in clouds)
    finally:
        for path in (*(f"/endpoints/{one}" for one in made), "/regions/far"):
            nova("keystone", "DELETE", path)
    assert (direct, unlisted) == ({ours["url"], "https://near.example/v2.1"}, {proxy.url})


def test_a_pending_file_of_an_unknown_url_is_neither_used_nor_passed_over(nova, tmp_path):
    path = pending_of_format_1(nova, tmp_path, "https://nova.example/v2.1")
    assert not call_module("flavors", flavors=[], backup_dir=str(tmp_path))["changed"]
    assert str(path) in failure_of("flavors", flavors=SIZES_ONLY, backup_dir=str(tmp_path))[0]
    assert (path.exists(), nova.flavors()) == (True, {})


def test_a_pending_file_stays_while_a_public_flavor_has_the_name(nova, tmp_path):
    path = pending_of_format_1(nova, tmp_path, nova.lab.url("nova"))
    nova.add_flavor("web", ram=4096)
    assert codes(failure_of("flavors", flavors=[], backup_dir=str(tmp_path))[1]["findings"])[0] == "needs-replace"
    assert path.exists()
