"""server_devices on real Nova, Neutron and Cinder, as a tenant without the admin role unless a test says otherwise."""

import itertools
import json
import multiprocessing
import os
import signal
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.modules import call_module, codes, failure_of
from tests.support.playbooks import run_tasks
from tests.support.proxy import DROP, Proxy
from tests.support.servers import Project, meta_data

ODD_TAG = '..é "$k%\n'
REFUSAL = 400, {"badRequest": {"message": "Not today."}}
_numbers = itertools.count()


@pytest.fixture(scope="module")
def site(shared_lab, api, tmp_path_factory):
    """Two servers that the module has booted in one task: db from an image, and fw from a volume."""
    shared_lab.start("nova", "neutron", "glance", "cinder")
    tenant, admin = Project(api, "lab-member"), Project(api)
    volumes = {name: tenant.add_volume(name) for name in ("data", "wal", "system", "spare")}
    api("cinder", "POST", f"/volumes/{volumes['system']}/action", {"os-set_bootable": {"bootable": True}})
    uplink = tenant.add_port("uplink")
    flavor, image = api("nova", "GET", f"/flavors/{tenant.flavor}")["flavor"]["name"], api.image
    servers = [
        {
            "name": "db",
            "boot": {"flavor": flavor, "image": image, "user_data": "#cloud-config", "metadata": {"rack": 7}},
            "volumes": [{"volume": "data", "tag": "data", "delete_on_termination": "yes"}, {"volume": "wal", "tag": 7}],
            "ports": [{"port": "uplink", "tag": "data"}, {"network": "net-lab-member", "tag": ODD_TAG}],
        },
        {
            "name": "fw",
            "boot": {"flavor": tenant.flavor, "config_drive": True},
            "volumes": [{"volume": "system", "tag": "system", "root": True}],
        },
    ]
    login = api.clouds["lab-member"]
    booted = converge(shared_lab, servers, cloud=login, backup_dir=str(tmp_path_factory.mktemp("records")))
    db, fw = (server["id"] for server in booted["servers"])
    at_boot = SimpleNamespace(result=booted, document=meta_data(shared_lab, db, tenant.id)[1])
    yield SimpleNamespace(tenant=tenant, admin=admin, db=db, fw=fw, uplink=uplink, at_boot=at_boot, **volumes)
    tenant.clear()
    api.delete_flavors()


@pytest.fixture(autouse=True)
def _short_pauses(lab, monkeypatch):
    monkeypatch.setattr(core("cloud"), "_PAUSES", (0, 0))
    monkeypatch.setattr(core("device_tags.cloud.apply.plugging"), "_GRACE", 0.1)


def apply(servers, **options):
    return call_module("server_devices", servers=servers, **{"cloud": "lab-member", **options})


def converge(lab, servers, **options):
    """As support.jobs.converge, except that check mode returns the servers as they are before the change."""
    with Requests(lab) as dry:
        predicted = apply(servers, check_mode=True, **options)
    result = apply(servers, **options)
    with Requests(lab) as second:
        again = apply(servers, **options)
    assert predicted | {"servers": None} == result | {"servers": None}
    assert (again["changed"], again["servers"], ours(dry), ours(second)) == (False, result["servers"], [], [])
    return result


def ours(requests):
    """The writes of the module. The services also write to each other, at times of their own."""
    return [line for line in requests.writes if line.split()[0] != "placement" and "external-events" not in line]


def refused(lab, servers, **options):
    with Requests(lab) as requests:
        message, result = failure(servers, **options)
    assert (ours(requests), result.get("changed", False)) == ([], False)
    return message, codes(result.get("findings", []))


def failure(servers, **options):
    return failure_of("server_devices", servers=servers, **{"cloud": "lab-member", **options})


def on(server, *devices):
    volumes, ports = ([one for one in devices if ("volume" in one) == is_volume] for is_volume in (True, False))
    return [{"name": server, "volumes": volumes, "ports": ports}]


def new_tag():
    return f"role{next(_numbers)}"


def guest_sees(lab, site, server):
    devices = meta_data(lab, server, site.tenant.id)[1]["devices"]
    return {one.get("serial") or one["mac"]: one["tags"] for one in devices}


def records(tmp_path):
    return list(tmp_path.glob(".local/state/rackwright/servers/*/*.json"))


@contextmanager
def nova_behind(site, handle):
    api = site.tenant.api
    with Proxy(api.lab.url("nova"), handle) as proxy:
        yield api.through(proxy, "compute", "lab-member")


def detaches(request):
    return request.method == "DELETE" and "/tags/" not in request.path


def offering(version):
    def handle(request):
        asked = request.headers.get("OpenStack-API-Version", "compute 2.1").rpartition(".")[2]
        if version and int(asked) > int(version[2:]):
            return 406, None
        status, body = request.forward()
        if body and "version" in body:
            body["version"].update(version=version, min_version=version and "2.1")
        return status, body

    return handle


def killed_at(site, method, servers, **options):
    """The run is killed as it sends its first request of this method, which does not reach Nova."""

    def kill(request):
        if request.method != method:
            return request.forward()
        os.kill(child.pid, signal.SIGKILL)
        return DROP

    with nova_behind(site, kill) as cloud:
        child = multiprocessing.get_context("fork").Process(
            target=apply, args=[servers], kwargs=options | {"cloud": cloud}
        )
        child.start()
        child.join(120)
    assert child.exitcode == -signal.SIGKILL


def test_tags_given_at_boot_reach_the_guest_and_are_read_back(site):
    result, document = site.at_boot.result, site.at_boot.document
    (made,) = site.tenant.neutron("GET", "/ports?description=Made by rackwright.openstack.server_devices")["ports"]
    assert {(one["type"], one.get("serial") or one["mac"], *one["tags"]) for one in document["devices"]} == {
        ("disk", site.data, "data"),
        ("disk", site.wal, "7"),
        ("nic", site.uplink["mac_address"], "data"),
        ("nic", made["mac_address"], ODD_TAG),
    }
    db, fw = result["servers"]
    assert {one["id"]: one["tag"] for one in db["ports"]} == {site.uplink["id"]: "data", made["id"]: ODD_TAG}
    assert {one["tag"]: one["delete_on_termination"] for one in db["volumes"]} == {"data": True, "7": False}
    assert ([one["tag"] for one in fw["volumes"]], fw["ports"], document["meta"]) == (["system"], [], {"rack": "7"})
    assert [(change["name"], change["action"]) for change in result["changes"]] == [("db", "create"), ("fw", "create")]


def test_two_volumes_swap_their_tags_and_keep_the_rest(lab, site, tmp_path):
    old = site.tenant.tags(site.db)
    swap = on("db", {"volume": "data", "tag": old[site.wal]}, {"volume": site.wal.upper(), "tag": old[site.data]})
    assert refused(lab, swap)[1] == ["needs-detach"] * 2
    with Requests(lab) as requests:
        result = converge(lab, swap, detach=True)
    methods = [line.split()[1] for line in ours(requests) if line.startswith("nova ") and "/tags/" not in line]
    assert methods == ["DELETE", "DELETE", "POST", "POST"]  # at no time do both have one tag
    assert site.tenant.tags(site.db) == old | {site.data: old[site.wal], site.wal: old[site.data]}
    assert guest_sees(lab, site, site.db)[site.data] == [old[site.wal]]
    assert result["diff"][0]["after"]["volume data"] == {"tag": old[site.wal], "delete_on_termination": True}
    assert (site.tenant.volume_attachments(site.db)[site.data]["delete_on_termination"], records(tmp_path)) == (
        True,
        [],
    )


def test_a_volume_is_attached_changed_in_place_moved_and_detached(lab, site):
    result = apply(on("fw", {"volume": "spare", "tag": "scratch"}))
    assert (codes(result["findings"]), guest_sees(lab, site, site.fw)[site.spare]) == (["outdated-drive"], ["scratch"])
    result = apply(on("fw", {"volume": "spare", "delete_on_termination": True}))
    assert result["changes"][0]["devices"] == [{"device": "volume spare", "action": "update", "tag": "scratch"}]
    assert site.tenant.volume_attachments(site.fw)[site.spare]["delete_on_termination"] is True
    gone = {"volume": "spare", "state": "absent"}
    assert refused(lab, on("fw", gone))[1] == ["needs-detach", "outdated-drive"]
    apply(on("db", {"volume": "spare", "tag": "moved"}) + on("fw", gone), detach=True)
    assert (site.tenant.tags(site.db)[site.spare], site.spare in site.tenant.tags(site.fw)) == ("moved", False)
    apply(on("db", gone), detach=True)
    assert site.tenant.volume(site.spare)["status"] == "available"
    assert not apply(on("db", gone, {"port": "long-deleted", "state": "absent"}))["changed"]


@pytest.mark.long
def test_two_servers_share_a_multiattach_volume_under_a_tag_each(api, site):
    api("cinder", "POST", "/types", {"volume_type": {"name": "multi", "extra_specs": {"multiattach": "<is> True"}}})
    shared = site.tenant.add_volume("shared", volume_type="multi")
    apply(on("db", {"volume": "shared", "tag": "left"}) + on("fw", {"volume": "shared", "tag": "right"}))
    assert [site.tenant.tags(server)[shared] for server in (site.db, site.fw)] == ["left", "right"]


def test_an_admin_retags_a_tenants_port_and_it_loses_nothing(lab, site):
    port_id, tag = site.uplink["id"], new_tag()
    site.admin.neutron("PUT", f"/ports/{port_id}", {"port": {"dns_name": "www", "binding:profile": {"mine": "1"}}})
    before = site.tenant.port(port_id)
    apply(on(site.db, {"port": "uplink", "tag": tag}), cloud="lab", detach=True)
    moving = dict.fromkeys(("updated_at", "revision_number"))
    assert site.tenant.port(port_id) | moving == before | moving
    assert guest_sees(lab, site, site.db)[before["mac_address"]] == [tag]


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.long
def test_a_port_that_nova_made_and_deletes_comes_back_even_after_a_kill(lab, site, tmp_path):
    tenant = site.tenant
    network = tenant.add_network("inner", "10.6.0.0/24")
    slaac = {"network_id": network, "cidr": "fd00:6::/64", "ip_version": 6, "ipv6_address_mode": "slaac"}
    tenant.neutron("POST", "/subnets", {"subnet": slaac})
    body = {"interfaceAttachment": {"net_id": network, "tag": "old"}}
    old_id = tenant.nova("POST", f"/servers/{site.fw}/os-interface", body)["interfaceAttachment"]["port_id"]
    settings = {"name": "named-later", "allowed_address_pairs": [{"ip_address": "10.6.1.0/24"}], "security_groups": []}
    tenant.neutron("PUT", f"/ports/{old_id}", {"port": settings})
    tenant.neutron("PUT", f"/ports/{old_id}/tags/mine")
    before, floating = tenant.port(old_id), tenant.add_floating_ip(old_id)
    retag, consent = on("fw", {"port": old_id, "tag": "new"}), {"detach": True, "ignore": ["outdated-drive"]}
    with nova_behind(site, lambda request: REFUSAL if detaches(request) else request.forward()) as cloud:
        assert not failure(retag, cloud=cloud, recreate_ports=True, **consent)[1]["changed"]
    message, found = refused(lab, retag, **consent)  # a failed try has not marked it as safe
    assert (found, "recreate_ports" in message) == (["would-be-lost"], True)

    killed_at(site, "POST", retag, recreate_ports=True, **consent)
    (copy,) = tenant.neutron("GET", f"/ports?mac_address={before['mac_address']}")["ports"]
    assert (tenant.port(old_id), copy["device_id"]) == (None, "")
    tenant.neutron("DELETE", f"/ports/{copy['id']}")  # as if the kill had come before the copy was made
    result = apply(retag, ignore=["outdated-drive"])
    ((new_id, tag),) = (port.values() for port in result["servers"][0]["ports"])
    assert (tag, codes(result["findings"]), records(tmp_path)) == ("new", ["retag-resumed"], [])
    new = dict.fromkeys(("id", "tags", "created_at", "updated_at", "revision_number"))
    assert tenant.port(new_id) | new == before | new
    assert "mine" in tenant.port(new_id)["tags"]
    assert tenant.neutron("GET", f"/floatingips/{floating}")["floatingip"]["port_id"] == new_id
    assert not apply(retag)["changed"]  # the old ID still names it
    assert apply(on("fw", {"network": "inner", "state": "absent"}), check_mode=True, **consent)["changed"]


@pytest.mark.long
def test_a_port_that_the_tenant_could_not_make_again_stays_unless_it_is_older_than_its_server(lab, site):
    network = site.admin.add_network("provider", "10.7.0.0/24", shared=True)
    port = site.tenant.add_port("outer", network)
    site.tenant.nova("POST", f"/servers/{site.fw}/os-interface", {"interfaceAttachment": {"port_id": port["id"]}})
    gone = on("fw", {"network": "provider", "state": "absent"})
    assert "network's owner" in refused(lab, gone, detach=True, recreate_ports=True)[0]
    with pytest.raises(Exception, match="403"):  # Neutron's own word on that
        site.tenant.add_port(network=network, mac_address="fa:16:3e:00:00:01")
    backdate = "update standardattributes set created_at = '2020-01-01 00:00:00.000000' where id = "
    lab.execute("neutron", f"{backdate}(select standard_attr_id from ports where id = ?)", port["id"])
    apply(gone, detach=True)
    assert site.tenant.port(port["id"])["device_id"] == ""


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_volume_that_a_killed_run_left_detached_returns_whatever_the_next_list_holds(lab, site, tmp_path):
    before = site.tenant.volume_attachments(site.db)[site.data]
    killed_at(site, "POST", on("db", {"volume": "data", "tag": new_tag()}), detach=True)
    assert site.tenant.volume(site.data)["status"] == "available"
    result = apply([{"name": "db"}])
    after = site.tenant.volume_attachments(site.db)[site.data]
    assert after | {"device": None} == before | {"device": None}
    assert (codes(result["findings"]), after["delete_on_termination"], records(tmp_path)) == (
        ["retag-resumed"],
        True,
        [],
    )


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_record_is_not_passed_over_under_another_home_and_not_closed_until_it_is_made_good(lab, api, site, tmp_path):
    def cinder_showing(edit):
        def handle(request):
            status, body = request.forward()
            return status, {"volumes": edit(body["volumes"])} if "volumes" in body else body

        return Proxy(lab.url("cinder"), handle)

    def still_detaching(volumes):
        return [one | {"status": "detaching", "attachments": [{"server_id": site.db}]} for one in volumes]

    before, elsewhere = site.tenant.tags(site.db), {"backup_dir": str(tmp_path / "another-home")}
    retag = on("db", {"volume": "data", "tag": new_tag()})
    killed_at(site, "POST", retag, detach=True)
    for servers in (retag, [{"name": "db"}]):
        message, found = refused(lab, servers, **elsewhere)
        assert (found, f"--tag rackwright:out:{site.data} {site.db}" in message) == (["would-be-lost"], True)
    with cinder_showing(still_detaching) as proxy:
        message, _ = refused(lab, [{"name": "db"}], cloud=api.through(proxy, "block-storage", "lab-member"))
    assert ("it is detaching" in message, len(records(tmp_path))) == (True, 1)
    with cinder_showing(lambda volumes: []) as proxy:
        apply([{"name": "db"}], cloud=api.through(proxy, "block-storage", "lab-member"))
    assert (site.tenant.tags(site.db), records(tmp_path)) == (before, [])
    assert not apply([{"name": "db"}], **elsewhere)["changed"]


@pytest.mark.parametrize(
    "entry",
    [
        {"network": "net-lab-member"},
        {"network": "net-lab-member", "state": "absent"},
        {"port": "uplink", "state": "absent"},
    ],
)
def test_an_empty_listing_of_ports_is_not_taken_for_a_server_without_any(lab, api, site, entry):
    def hide(request):
        return (200, {"ports": []}) if "/ports?" in request.path else request.forward()

    with Proxy(lab.url("neutron") + "/v2.0", hide) as proxy:
        message, _ = refused(lab, on("db", entry), cloud=api.through(proxy, "network", "lab-member"), detach=True)
    assert site.uplink["id"] in message


def test_a_404_is_not_taken_for_a_port_without_floating_ips(lab, api, site):
    def hide(request):
        return (404, None) if "/floatingips" in request.path else request.forward()

    with Proxy(lab.url("neutron") + "/v2.0", hide) as proxy:
        options = {"cloud": api.through(proxy, "network", "lab-member"), "detach": True}
        assert "list the floatingips" in refused(lab, on("db", {"port": "uplink", "tag": new_tag()}), **options)[0]


def test_a_refused_attach_puts_the_port_back_with_its_old_tag_and_a_second_run_keeps_out(site, tmp_path):
    before, tag, others = site.tenant.tags(site.db), new_tag(), []
    retag = on("db", {"port": "uplink", "tag": tag})

    def refuse(request):
        if tag.encode() not in request.body:
            return request.forward()
        others.append(failure(retag, detach=True)[0])
        return REFUSAL

    with nova_behind(site, refuse) as cloud:
        message, result = failure(retag, cloud=cloud, detach=True)
    assert ("Not today." in message, "with its old tag" in message, result["changed"]) == (True, True, True)
    assert (site.tenant.tags(site.db), records(tmp_path), "Another run" in others[0]) == (before, [], True)


@pytest.mark.long
def test_a_host_that_takes_no_tag_gets_the_volume_back_without_and_lost_answers_do_no_harm(site, tmp_path):
    tag = new_tag()
    retag = on("db", {"volume": "wal", "tag": tag})
    with nova_behind(site, lambda request: REFUSAL if b'"tag"' in request.body else request.forward()) as cloud:
        assert "without a tag" in failure(retag, cloud=cloud, detach=True)[0]
    assert site.tenant.tags(site.db)[site.wal] is None

    def lose_answers(request):
        answer = request.forward()
        return answer if request.method == "GET" or "/tags/" in request.path else DROP

    with pytest.MonkeyPatch.context() as patch, nova_behind(site, lose_answers) as cloud:
        patch.setattr(core("device_tags.cloud.apply.plugging"), "_GRACE", 60)
        apply(retag, cloud=cloud, detach=True)
    assert (site.tenant.tags(site.db)[site.wal], records(tmp_path)) == (tag, [])


@pytest.mark.long
def test_a_port_that_could_not_be_put_back_is_the_one_that_the_next_run_attaches(site, tmp_path):
    before, tag = site.tenant.tags(site.db), new_tag()
    retag = on("db", {"port": "uplink"}, {"network": "net-lab-member", "tag": tag})
    with nova_behind(site, lambda request: (503, None) if request.method == "POST" else request.forward()) as cloud:
        assert "The next run" in failure(retag, cloud=cloud, detach=True)[0]
    (port_id,) = before.keys() - site.tenant.tags(site.db).keys()
    apply(retag)
    assert (site.tenant.tags(site.db), records(tmp_path)) == (before | {port_id: tag}, [])


@pytest.mark.long
def test_a_guest_that_keeps_its_nic_is_named_and_a_slow_detach_stays_on_record(lab, site, tmp_path):
    before, retag = site.tenant.tags(site.db), on("db", {"port": "uplink", "tag": new_tag()})
    site.tenant.nova("POST", f"/servers/{site.db}/metadata", {"metadata": {"guest": "stubborn"}})
    try:
        assert "Nova gave up" in failure(retag, detach=True)[0]
    finally:
        site.tenant.nova("DELETE", f"/servers/{site.db}/metadata/guest")
    assert records(tmp_path) == []
    with nova_behind(site, lambda request: (202, None) if detaches(request) else request.forward()) as cloud:
        message, _ = failure(on("db", {"volume": "wal", "tag": new_tag()}), cloud=cloud, detach=True, wait_timeout=1)
    assert ("wait_timeout" in message, len(records(tmp_path))) == (True, 1)
    assert apply([{"name": "db"}])["changes"][0]["devices"][0]["action"] == "restore"
    assert (site.tenant.tags(site.db), records(tmp_path)) == (before, [])


def test_every_obstacle_is_reported_at_once_and_nothing_is_written(lab, site):
    used = site.tenant.tags(site.db)
    site.tenant.add_port("wrong-name", dns_name="other")
    foreign = site.admin.add_port("foreign", site.uplink["network_id"])["id"]
    servers = [
        *on("db", {"volume": "spare", "tag": used[site.data]}, {"network": "net-lab-member", "tag": "which"}),
        *on("fw", {"volume": "system", "tag": "other"}, {"volume": "wal"}, {"volume": "spare"}, {"volume": "daat"}),
        {"name": site.db},
        {"name": "dbb"},
        {"name": "new", "boot": {"flavor": "none", "image": "none"}, "ports": [{"port": "uplink"}, {"port": foreign}]},
    ]
    servers[1]["ports"] = [{"port": "wrong-name"}, {"network": "nowhere"}]
    message, _ = refused(lab, servers, detach=True, ignore=["repeated-tag"])
    expected = [
        f"volume {site.data} (attached, not listed) would share the tag",
        "could be any of",
        "it is the root volume",
        f"it is in-use by server {site.db}",
        "volume spare is listed for db, fw",
        "Did you mean data?",
        "the server is listed twice",
        "Did you mean db?",
        "no flavor 'none'",
        "no image 'none'",
        f"port uplink: it is in use by {site.db}",
        f"no port '{foreign}'",
        "dns_name",
        "no network 'nowhere'",
    ]
    assert [words for words in expected if words not in message] == [], message
    assert f"Found {len(expected)} errors" in message
    assert "root volume" in refused(lab, on(site.fw, {"volume": "system", "state": "absent"}), cloud="lab")[0]


@pytest.mark.parametrize(
    ("action", "status", "undo", "words"),
    [
        ("lock", "ACTIVE", "unlock", "locked"),
        ("pause", "PAUSED", "unpause", "PAUSED"),
        ("suspend", "SUSPENDED", "resume", "SUSPENDED"),
    ],
)
def test_a_server_in_the_wrong_state_is_not_touched(lab, site, action, status, undo, words):
    site.tenant.act(site.db, action, status)
    try:
        message, found = refused(lab, on("db", {"volume": "wal", "tag": new_tag()}), detach=True)
    finally:
        site.tenant.act(site.db, undo, "ACTIVE")
    assert (found, words in message) == (["not-attachable"], True)


def test_a_failed_boot_gives_novas_cause_and_is_not_forgotten(api, site):
    servers = [{"name": "huge", "boot": {"flavor": api.add_flavor("huge", ram=10**8), "image": api.image}}]
    message, result = failure(servers)
    assert ("huge did not boot: No valid host" in message, result["changed"]) == (True, True)
    assert codes(apply(servers)["findings"]) == ["not-attachable"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"binding:vnic_type": "direct"}, "empties the binding profile"),
        ({"binding:vnic_type": "accelerator-direct"}, "only at boot"),
        ({"tags": [], "created_at": None, "trunk_details": {"trunk_id": "t"}}, "trunk or binding profile"),
    ],
)
def test_ports_of_hardware_that_the_lab_lacks_are_not_put_at_risk(lab, api, site, edit, words):
    def edited(request):
        status, body = request.forward()
        return status, {"ports": [port | edit for port in body["ports"]]} if "ports" in body else body

    with Proxy(lab.url("neutron") + "/v2.0", edited) as proxy:
        options = {"cloud": api.through(proxy, "network", "lab-member"), "detach": True, "recreate_ports": True}
        assert words in refused(lab, on(site.db, {"port": "uplink", "tag": new_tag()}), **options)[0]


@pytest.mark.parametrize("version", ["2.40", "2.69", ""])
def test_an_old_nova_is_named_and_no_tag_is_dropped(lab, site, version):
    boot = {"flavor": site.tenant.flavor, "image": "empty"}
    servers = [{"name": "old", "boot": boot, "ports": [{"network": "net-lab-member", "tag": "mgmt"}]}]
    with nova_behind(site, offering(version)) as cloud:
        message, _ = refused(lab, servers, cloud=cloud)
    assert (f"version {version or '2.0'}." in message, "2.42 at boot" in message) == (True, True)


@pytest.mark.long
def test_nova_2_70_retags_what_it_can_attach_again_as_it_was(lab, site):
    tag = new_tag()
    with nova_behind(site, offering("2.70")) as cloud:
        lossy = on("db", {"volume": "data", "tag": tag}, {"volume": "wal", "delete_on_termination": True})
        assert refused(lab, lossy, cloud=cloud, detach=True)[1] == ["not-attachable", "would-be-lost"]
        apply(on("db", {"volume": "wal", "tag": tag}), cloud=cloud, detach=True)
    assert site.tenant.tags(site.db)[site.wal] == tag


def test_a_project_without_cinder_has_its_ports(lab, api, site):
    (endpoint,) = (one for one in api("keystone", "GET", "/endpoints")["endpoints"] if one["url"] == lab.url("cinder"))
    api("keystone", "PATCH", f"/endpoints/{endpoint['id']}", {"endpoint": {"enabled": False}})
    try:
        assert "no Cinder" in refused(lab, on("db", {"volume": "wal"}))[0]
        assert not apply(on("db", {"port": "uplink"}))["changed"]
    finally:
        api("keystone", "PATCH", f"/endpoints/{endpoint['id']}", {"endpoint": {"enabled": True}})


def test_in_ansible_with_a_file_and_no_user_data_is_shown(lab, site, tmp_path):
    (tmp_path / "servers.yml").write_bytes(
        b"\xef\xbb\xbfServers:\r\n- {Name: db, Volumes: [{volume: spare, tag: 1.10}]}\r\n"
    )
    (tmp_path / "secret").write_text("the-root-password")
    boot = {"flavor": site.tenant.flavor, "image": site.tenant.api.image, "user_data": "{{ lookup('file', 'secret') }}"}
    options = {"cloud": "lab-member", "src": "servers.yml", "servers": [{"name": "new", "boot": boot}]}
    tasks = [{"rackwright.openstack.server_devices": options}]
    (result,), output = run_tasks(tmp_path, tasks, "--check", "--diff", "-vvv", lab=lab)
    assert result["changes"] == [
        {"name": "db", "action": "update", "devices": [{"device": "volume spare", "action": "attach", "tag": "1.10"}]},
        {"name": "new", "action": "create", "devices": []},
    ]
    assert "the-root-password" not in output + json.dumps(result)
