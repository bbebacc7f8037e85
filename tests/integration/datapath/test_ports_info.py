"""metadata_ports_info on real Neutron and Nova."""

from ipaddress import IPv4Network
from types import SimpleNamespace

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.modules import call_module, codes, failure_of
from tests.support.playbooks import run_tasks
from tests.support.proxy import Proxy
from tests.support.servers import Project, cell_down, meta_data

MAC, IP = "fa:16:3e:00:00:07", "10.4.0.7"


@pytest.fixture(scope="module")
def site(shared_lab, api):
    """Two projects with a server each, at one IP and MAC. The tenant's has three more ports."""
    shared_lab.start("nova", "neutron", "glance")
    admin, tenant = Project(api), Project(api, "lab-member")
    both = tenant.add_network("both", "fd00:4::/64", "10.4.0.0/24", "10.5.0.0/24")
    dhcp = [
        tenant.add_port(network=both, device_owner="network:dhcp", fixed_ips=[{"ip_address": ip} for ip in ips])
        for ips in (["10.4.0.10", "10.5.0.2", "fd00:4::2"], ["10.4.0.3"])
    ]
    ports = [
        tenant.add_port(network=both, mac_address=MAC, fixed_ips=[{"ip_address": "fd00:4::7"}, {"ip_address": IP}]),
        tenant.add_port(network=both, fixed_ips=[{"ip_address": "fd00:4::8"}]),
        tenant.add_port(network=both, fixed_ips=[{"ip_address": "10.5.0.9"}]),
    ]
    server = tenant.boot("web", networks=[{"port": port["id"]} for port in ports])
    other, twin = admin.boot_with_port("other", mac_address=MAC, fixed_ips=[{"ip_address": IP}])
    admin.neutron("PUT", f"/ports/{dhcp[0]['id']}", {"port": {"binding:host_id": "compute1"}})
    tenant.add_port("unbound", both, device_owner="compute:nova", device_id=other["id"])
    yield SimpleNamespace(admin=admin, tenant=tenant, dhcp=dhcp, ports=ports, server=server, other=other, twin=twin)
    admin.clear()
    api.delete_flavors()


def listed(**options):
    result = call_module("metadata_ports_info", **options)
    return {port["id"]: port for port in result["ports"]}, result


def test_each_port_comes_with_an_identity_that_nova_accepts(lab, site):
    with Requests(lab) as requests:
        ports, result = listed(hosts=["compute1"])
    dual, only_v6, second = (ports[port["id"]] for port in site.ports)
    first_dhcp, second_dhcp = (port["mac_address"] for port in site.dhcp)
    assert dual == {
        "id": site.ports[0]["id"],
        "instance_id": site.server["id"],
        "project_id": site.tenant.id,
        "mac": MAC,
        "ip": IP,
        "network_id": site.ports[0]["network_id"],
        "host": "compute1",
        "next_hops": [{"ip": "10.4.0.3", "mac": second_dhcp}, {"ip": "10.4.0.10", "mac": first_dhcp}],
    }
    assert (only_v6["ip"], only_v6["next_hops"]) == ("fd00:4::8", [])
    assert second["next_hops"] == [{"ip": "10.5.0.2", "mac": first_dhcp}]
    assert (ports[site.twin["id"]]["instance_id"], ports[site.twin["id"]]["next_hops"]) == (site.other["id"], [])
    assert (len(ports), result["findings"], result["by_host"]) == (4, [], {"compute1": result["ports"]})
    assert [sum(path in line for line in requests.lines) for path in ("/ports?", "/servers")] == [2, 1]
    for port in (dual, ports[site.twin["id"]]):
        assert meta_data(lab, port["instance_id"], port["project_id"])[1]["uuid"] == port["instance_id"]
    assert meta_data(lab, dual["instance_id"], site.admin.id) == (404, None)


def test_the_datapath_takes_the_ports_as_they_are_returned(lab, site, tmp_path):
    (result,), _ = run_tasks(tmp_path, [{"rackwright.openstack.metadata_ports_info": {}}], "--check", lab=lab)
    reader = core("datapath.parse.ports")
    provider = core("datapath.model").Provider(IPv4Network("100.100.0.0/16"), 998, "", "", "192.0.2.254", None)
    ports, findings = reader.read_ports(result["by_host"]["compute1"], provider, reader.IDENTIFIED)
    assert (len(ports), findings, result["changed"]) == (4, [], False)


def test_pages_batches_and_one_listing_of_all_servers_give_the_same(lab, site, monkeypatch):
    whole = listed()[1]
    monkeypatch.setattr(core("services.neutron"), "PAGE", 2)
    monkeypatch.setattr(core("services.neutron"), "_VALUES_IN_A_URL", 1)
    monkeypatch.setattr(core("datapath.cloud.api"), "_HOSTS_ASKED_SINGLY", 0)
    with Requests(lab) as requests:
        assert listed()[1] == whole
    assert len(requests.to("neutron", "marker=")) >= 3


def test_a_host_that_nova_does_not_know_is_named(lab, site):
    ports, result = listed(hosts=["compute1.example.org"])
    (finding,) = result["findings"]
    assert (ports, result["by_host"]) == ({}, {"compute1.example.org": []})
    assert (finding["severity"], finding["suggestion"]) == ("warning", "compute1")
    assert listed(hosts=[])[0] == {}
    assert "empty name" in failure_of("metadata_ports_info", hosts=[" "])[0]


@pytest.mark.parametrize("hosts", [None, ["compute1"]])
def test_an_empty_listing_or_a_cell_that_is_down_is_not_taken_for_a_host_without_guests(lab, api, site, hosts):
    def hide(request):
        return (200, {"ports": []}) if "/ports?" in request.path else request.forward()

    with Proxy(lab.url("neutron") + "/v2.0", hide) as proxy:
        assert (
            site.server["id"] in failure_of("metadata_ports_info", hosts=hosts, cloud=api.through(proxy, "network"))[0]
        )
    with cell_down(lab):
        assert "cell of compute1" in failure_of("metadata_ports_info", hosts=hosts)[0]


@pytest.mark.parametrize("hosts", [None, ["compute1"], ["idle"]])
def test_a_token_that_sees_no_bindings_fails_rather_than_lists_nothing(lab, site, hosts):
    assert "admin role" in failure_of("metadata_ports_info", cloud="lab-member", hosts=hosts)[0]


@pytest.mark.parametrize(
    ("edit", "code", "words"),
    [
        ({"binding:host_id": "compute2"}, "unsure-identity", "names no server on compute2"),
        ({"binding:vif_type": "binding_failed"}, "port-not-ready", "could not bind"),
        ({"fixed_ips": []}, "port-not-ready", "no fixed IP"),
        ({"device_owner": "mine"}, "unsure-identity", "device_owner"),
        ({"mac_address": "fa:16:3e:00:00:99"}, "unsure-identity", "does not have its MAC"),
    ],
)
def test_a_port_in_doubt_is_named_and_the_others_stay(lab, api, site, edit, code, words):
    odd = site.ports[2]["id"]

    def edited(request):
        status, body = request.forward()
        for port in body.get("ports", ()):
            port.update(edit if port["id"] == odd else {})
        return status, body

    with Proxy(lab.url("neutron") + "/v2.0", edited) as proxy:
        ports, result = listed(cloud=api.through(proxy, "network"))
    (finding,) = result["findings"]
    assert (len(ports), finding["subject"], finding["code"], words in finding["message"]) == (3, odd, code, True)


def test_a_port_that_is_pointed_at_another_server_does_not_get_its_identity(lab, site):
    """The first has the very IP and MAC of the other project's port, so Nova's addresses would vouch for it."""
    neighbour = site.tenant.boot("neighbour")
    for port, server in zip(site.ports, (site.other, neighbour), strict=False):
        site.tenant.neutron("PUT", f"/ports/{port['id']}", {"port": {"device_id": server["id"]}})
    try:
        ports, result = listed()
    finally:
        for port in site.ports[:2]:
            site.tenant.neutron("PUT", f"/ports/{port['id']}", {"port": {"device_id": site.server["id"]}})
    assert set(ports) == {site.ports[2]["id"], site.twin["id"]}
    assert codes(result["findings"]) == ["unsure-identity"] * 2
    messages = {finding["subject"]: finding["message"] for finding in result["findings"]}
    assert "another project's" in messages[site.ports[0]["id"]]
    assert f"has its MAC on server {site.server['id']}" in messages[site.ports[1]["id"]]
