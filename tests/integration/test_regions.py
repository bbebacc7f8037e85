"""One site for two regions, each a lab of its own."""

import json

import pytest
import yaml

from tests.lab import Lab
from tests.support.api import Api, Requests
from tests.support.devices import Providers
from tests.support.fleet import ADDRESS, write_fleet
from tests.support.modules import call_module, codes, failure_of
from tests.support.playbooks import ansible_playbook
from tests.support.sites import write_site
from tests.support.templates import bios

IRONIC = {"baremetal_cloud": "lab-system"}


@pytest.fixture(scope="module")
def second_lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("second")) as lab:
        lab.start("nova")
        yield Api(lab)


@pytest.fixture
def second(lab, nova, second_lab, tmp_path, monkeypatch):
    """RegionTwo of the lab's clouds. It has its own Keystone, so its projects have other IDs."""
    _list_in_region_two(second_lab)
    clouds = {
        name: {
            "auth": cloud["auth"],
            "regions": ["RegionOne", {"name": "RegionTwo", "values": {"auth": second_lab.clouds[name]["auth"]}}],
        }
        for name, cloud in nova.clouds.items()
    }
    second_lab.clouds_file = tmp_path / "clouds.yaml"
    second_lab.clouds_file.write_text(json.dumps({"clouds": clouds}))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(second_lab.clouds_file))
    yield second_lab
    second_lab.delete_flavors()
    second_lab.delete_aggregates()


def _add_region_two(api):
    if "RegionTwo" not in [one["id"] for one in api("keystone", "GET", "/regions")["regions"]]:
        api("keystone", "POST", "/regions", {"region": {"id": "RegionTwo"}})


def _list_in_region_two(api, *types):
    """Beside RegionOne, in which the services find each other."""
    _add_region_two(api)
    services = {one["id"]: one["type"] for one in api("keystone", "GET", "/services")["services"]}
    endpoints = api("keystone", "GET", "/endpoints")["endpoints"]
    listed = {one["service_id"] for one in endpoints if one["region_id"] == "RegionTwo"}
    fields = ("service_id", "interface", "url")
    bodies = [
        {"endpoint": {field: one[field] for field in fields} | {"region_id": "RegionTwo"}}
        for one in endpoints
        if one["service_id"] not in listed and (not types or services[one["service_id"]] in types)
    ]
    return [api("keystone", "POST", "/endpoints", body)["endpoint"]["id"] for body in bodies]


def play(name, second, *flags, **variables):
    arguments = (f"rackwright.openstack.{name}", "-e", json.dumps(variables, default=str), *flags)
    done = ansible_playbook(*arguments, lab=second.lab, OS_CLIENT_CONFIG_FILE=second.clouds_file)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_an_export_of_one_region_applies_to_another_with_its_overrides(lab, nova, second, tmp_path):
    site = tmp_path / "site"
    nova.add_flavor("small", {"hw:cpu_policy": "shared"}, access=[nova.project("tenant")])
    nova.add_flavor("large")
    second.add_flavor("theirs", id=nova.flavors()["small"]["id"])
    call_module("site_export", dest=str(site), ids=False)
    own = [{"name": "small", "ram": 1024, "extra_specs": {"hw:numa_nodes": "1"}}]
    write_site(site, {"settings.yml": {"site_regions": "RegionOne, RegionTwo"}, "regions/RegionTwo/flavors.yml": own})
    with Requests(lab) as requests:
        play("site", second, site=site, region_name="RegionTwo")
    made = second.flavors()
    assert (requests.lines, made["large"]["ram"]) == ([], 2048)
    assert (made["small"]["ram"], made["small"]["access"]) == (1024, [second.project("tenant")])
    assert made["small"]["extra_specs"] == {"hw:cpu_policy": "shared", "hw:numa_nodes": "1"}


@pytest.mark.long
def test_every_playbook_keeps_to_the_region(lab, ironic, second, tmp_path):
    second.lab.start("ironic", "neutron", "glance")
    _list_in_region_two(second)
    second.add_node("metal")
    hosts, (*inventory, _, named) = write_fleet(tmp_path / "fleet", 1)
    site = write_site(
        tmp_path / named.removeprefix("site="),
        {
            "flavors.yml": [{"name": "small", "vcpus": 1, "ram": 512, "disk": 1}],
            "aggregates.yml": [{"name": "all", "hosts": ["compute1"]}],
            "host_traits.yml": [{"aggregate": "all", "traits": ["CUSTOM_TWO"]}],
            "deploy_templates.yml": [{"name": "CUSTOM_TWO", "steps": [bios()]}],
            "node_traits.yml": [{"nodes": "metal", "traits": ["CUSTOM_TWO"]}],
        },
    )
    Providers(second).add(f"{hosts[0].name}_{ADDRESS.upper()}")
    # A connection that -e gives outranks every fact, and still has to get the region.
    variables = {"site": site, "region_name": "RegionTwo", "flavors_connection": {"timeout": 60}, **IRONIC}
    with Requests(lab) as requests:
        play("site", second, *inventory, one_time_use_adopt=True, **variables)
        for name in ("reclaim_devices", "audit", "deploy_plans", "restore"):
            play(name, second, *inventory, **variables)
        assert "RegionTwo" in play("explain", second, flavor="small", **variables)
        play("export", second, **variables | {"site": tmp_path / "exported"})
    assert requests.lines == []
    assert (list(second.flavors()), list(second.templates()), list(second.aggregates())) == (
        ["small"],
        ["CUSTOM_TWO"],
        ["all"],
    )
    assert "CUSTOM_TWO" in (tmp_path / "exported/node_traits.yml").read_text()


def test_a_project_keeps_its_id_only_if_its_name_is_ambiguous(ironic, tmp_path):
    admin = ironic.project("admin")
    domain = ironic("keystone", "POST", "/domains", {"domain": {"name": "twins"}})["domain"]["id"]
    ironic("keystone", "POST", "/projects", {"project": {"name": "Admin", "domain_id": domain}})
    ironic.add_flavor("private", access=[admin, ironic.project("tenant")])
    ironic.add_template("CUSTOM_A", bios())
    ironic.add_aggregate("theirs", [], filter_tenant_id=admin)
    try:
        for ids in (True, False):
            site = tmp_path / str(ids)
            result = call_module("site_export", dest=str(site), ids=ids, **IRONIC)
            (flavor,) = yaml.safe_load((site / "flavors.yml").read_text())["flavors"]
            (template,) = yaml.safe_load((site / "deploy_templates.yml").read_text())["templates"]
            assert (flavor["access"], "id" in flavor, "uuid" in template) == ([admin, "tenant"], ids, ids)
            assert codes(result["findings"]).count("id-kept") == (0 if ids else 2)
            assert not call_module("flavors", flavors=[flavor])["changed"]
    finally:
        ironic("keystone", "PATCH", f"/domains/{domain}", {"domain": {"enabled": False}})
        ironic("keystone", "DELETE", f"/domains/{domain}")


def test_a_region_may_lack_ironic_and_keystone_but_an_unknown_one_is_no_empty_cloud(ironic, tmp_path):
    ironic.add_flavor("small", access=[ironic.project("tenant")])
    made = _list_in_region_two(ironic, "compute", "placement")
    cloud = {"auth": ironic.clouds["lab"]["auth"]}
    try:
        result = call_module("site_export", dest=str(tmp_path / "two"), cloud=cloud, region_name="RegionTwo")
        assert (result["exported"], result["about"]["region"]) == ({"flavors": 1}, "RegionTwo")
        assert "tenant" in (tmp_path / "two/flavors.yml").read_text()
        assert "Check region_name" in failure_of("site_export", dest=str(tmp_path), cloud=cloud, region_name="Two")[0]
    finally:
        for endpoint in made:
            ironic("keystone", "DELETE", f"/endpoints/{endpoint}")


def test_no_setting_of_the_login_leads_past_the_region(lab, nova, tmp_path, monkeypatch):
    (ours,) = (one for one in nova("keystone", "GET", "/endpoints")["endpoints"] if one["url"] == lab.url("nova"))
    _add_region_two(nova)
    body = {"service_id": ours["service_id"], "interface": "public", "url": lab.url("keystone")}  # it is never asked
    made = nova("keystone", "POST", "/endpoints", {"endpoint": body | {"region_id": "RegionTwo"}})["endpoint"]["id"]
    both = {"auth": nova.clouds["lab"]["auth"], "regions": ["RegionOne", "RegionTwo"]}
    clouds = {
        "both": both,
        "one": {"auth": both["auth"], "region_name": "RegionOne"},
        "override": both | {"compute_endpoint_override": lab.url("nova")},
        "pinned": both | {"compute_region_name": "RegionOne"},
    }
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": clouds}))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
    small = {"flavors": [{"name": "small", "vcpus": 1, "ram": 512, "disk": 1}], "check_mode": True}
    try:
        for cloud in ("override", "pinned"):
            assert "Nova of RegionOne" in failure_of("flavors", cloud=cloud, region_name="RegionTwo", **small)[0]
            assert call_module("flavors", cloud=cloud, region_name="RegionOne", **small)["changed"]
        assert "list it under regions" in failure_of("flavors", cloud="one", region_name="RegionTwo", **small)[0]
        monkeypatch.setenv("OS_REGION_NAME", "RegionTwo")
        assert "this run would go to RegionOne" in failure_of("flavors", cloud="both", **small)[0]
        assert call_module("flavors", cloud="one", **small)["changed"]
    finally:
        nova("keystone", "DELETE", f"/endpoints/{made}")


def test_the_check_names_the_region_of_a_mistake(tmp_path):
    files = {
        "settings.yml": {"site_regions": ["RegionOne", "RegionTwo"]},
        "flavors.yml": [{"name": "small", "extra_specs": {"hw:sound_model": "usb"}}],
        "regions/RegionTwo/settings.yml": {"openstack_release": "2024.1"},
    }
    done = ansible_playbook("rackwright.openstack.check", "-e", f"site={write_site(tmp_path / 'site', files)}")
    assert (done.returncode, "not-in-release" in done.stdout) == (2, True), done.stdout
    error, warning = " ".join(done.stdout.split()).split("[not-in-release]", 1)
    assert ("This is in RegionTwo." in error, "RegionOne" in error) == (True, False)
    assert "This is in RegionOne. [driver-refuses]" in warning
