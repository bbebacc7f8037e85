"""Listings past one page. Those of flavors, deploy templates and ports are tested with their modules."""

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.proxy import Proxy

NAMES = ["page-a", "page-b", "page-c"]


@pytest.fixture
def in_pages(lab, api):
    """Reads through an adapter while the real service gives one item a page."""

    def shorten(request):
        if request.method == "GET" and any(word in request.path for word in listings):
            request.path += ("&" if "?" in request.path else "?") + "limit=1"
        return request.forward()

    def read(service, service_type, adapter, method, *arguments, listing, cloud="lab"):
        listings[:] = [listing]
        module, _, name = adapter.partition(".")
        with Proxy(lab.url(service), shorten) as proxy, Requests(lab) as requests:
            connected = core("cloud").Cloud(core("options").Connection(api.through(proxy, service_type, cloud)))
            found = getattr(getattr(core(f"services.{module}"), name)(connected), method)(*arguments)
        assert requests.to(service, "marker="), "one page held it all"
        return found

    listings = []
    return read


def names(items):
    return sorted(item["name"] for item in items if item["name"] in NAMES)


def test_novas_servers_and_flavor_names(nova, in_pages):
    for name in NAMES:
        nova.boot(name, nova.add_flavor(name, ram=64))
    for method, listing in (("names", "/servers"), ("of_all_projects", "/servers"), ("flavor_names", "/flavors")):
        assert names(in_pages("nova", "compute", "nova_servers.NovaServers", method, listing=listing)) == NAMES
    by_flavor = in_pages("nova", "compute", "nova.Nova", "servers_by_flavor", listing="/servers")
    assert {flavor: names(servers) for flavor, servers in by_flavor.items()} == {name: [name] for name in NAMES}


def test_ironics_nodes(ironic, in_pages):
    for name in NAMES:
        ironic.add_node(name)
    assert (
        names(in_pages("ironic", "baremetal", "ironic.Ironic", "nodes", listing="/nodes", cloud="lab-system")) == NAMES
    )


def test_glances_images_and_namespaces(nova, in_pages, request):
    images = [nova("glance", "POST", "/v2/images", {"name": "twin"})["id"] for _ in NAMES]
    for image, name in zip(images, NAMES, strict=True):
        nova("glance", "POST", "/v2/metadefs/namespaces", {"namespace": name})
        for path in (f"/v2/images/{image}", f"/v2/metadefs/namespaces/{name}"):
            request.addfinalizer(lambda path=path: nova("glance", "DELETE", path))
    assert sorted(in_pages("glance", "image", "glance.Glance", "images_called", "twin", listing="/images")) == sorted(
        images
    )
    assert set(NAMES) <= set(in_pages("glance", "image", "glance.Glance", "namespace_names", listing="/namespaces"))


def test_keystones_projects_of_one_name(lab, api, in_pages, request):
    lab.start("keystone")
    domain = api("keystone", "POST", "/domains", {"domain": {"name": "second"}})["domain"]["id"]
    request.addfinalizer(lambda: api("keystone", "DELETE", f"/domains/{domain}"))
    request.addfinalizer(lambda: api("keystone", "PATCH", f"/domains/{domain}", {"domain": {"enabled": False}}))
    ours = api.project("tenant")
    twin = api("keystone", "POST", "/projects", {"project": {"name": "tenant", "domain_id": domain}})["project"]["id"]
    found = in_pages("keystone", "identity", "keystone.Keystone", "projects_called", "tenant", listing="/projects?")
    assert sorted(found) == sorted([ours, twin])


def test_neutrons_networks(nova, in_pages, request, monkeypatch):
    monkeypatch.setattr(core("services.neutron"), "PAGE", 1)
    for name in NAMES:
        network = nova("neutron", "POST", "/v2.0/networks", {"network": {"name": name}})["network"]["id"]
        request.addfinalizer(lambda network=network: nova("neutron", "DELETE", f"/v2.0/networks/{network}"))
    assert names(in_pages("neutron", "network", "neutron.Neutron", "networks", listing="/networks")) == NAMES


def test_cinders_volumes(lab, project, in_pages):
    lab.start("cinder")
    for name in NAMES:
        project.add_volume(name)
    owner = project.api.project("admin")
    assert names(in_pages("cinder", "block-storage", "cinder.Cinder", "volumes", owner, listing="/volumes")) == NAMES
