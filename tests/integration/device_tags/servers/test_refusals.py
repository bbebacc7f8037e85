"""What stops a run before it writes: obstacles, listings that cannot be trusted, and an old Nova."""

import pytest

from tests.support.modules import codes
from tests.support.proxy import Proxy
from tests.support.server_devices import apply, new_tag, nova_behind, offering, on, refused
from tests.support.servers import eventually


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


@pytest.fixture(scope="module")
def booted(site):
    """Boots a server whose volumes are called NAME-BUS, and are on that bus."""

    def boot(name, buses, root=None, config_drive=False, **properties):
        tenant, disks = site.tenant, []
        image = "" if root else tenant.api.add_image(name, **properties)
        for bus in buses:
            disk = {"source_type": "volume", "destination_type": "volume", "boot_index": -1, "disk_bus": bus}
            disks.append({**disk, "uuid": tenant.add_volume(f"{name}-{bus}"), "tag": bus})
        local = {"uuid": image, "source_type": "image", "destination_type": "local", "boot_index": 0}
        fields = {"imageRef": image, "block_device_mapping_v2": [root or local, *disks], "config_drive": config_drive}
        body = {"server": {"name": name, "flavorRef": tenant.flavor, "networks": "none", **fields}}
        server_id = tenant.nova("POST", "/servers", body)["server"]["id"]
        eventually(lambda: tenant.nova("GET", f"/servers/{server_id}")["server"]["status"] == "ACTIVE", name)
        return server_id

    return boot


def retag(name, bus, tag="new"):
    return on(name, {"volume": f"{name}-{bus}", "tag": tag})


def test_volumes_on_buses_of_their_own_are_retagged_only_while_the_server_is_stopped(lab, site, booted):
    server = booted("mixed", ["sata", "ide"], config_drive=True)
    options = {"detach": True, "ignore": ["outdated-drive"]}
    for servers, code in (
        (retag("mixed", "sata"), "would-be-lost"),
        (retag("mixed", "ide"), "not-attachable"),
        (on("mixed", {"volume": "mixed-sata", "state": "absent"}), "unknown-bus"),
    ):
        message, found = refused(lab, servers, **options)
        assert (found, "Stop the server" in message) == ([code], True)
    site.tenant.act(server, "os-stop", "SHUTOFF")
    swap = on("mixed", {"volume": "mixed-sata", "tag": "ide"}, {"volume": "mixed-ide", "tag": "other"})
    assert refused(lab, swap, **options)[1] == ["bus-changes", "bus-changes", "unseen-retag"]
    result = apply(retag("mixed", "sata"), **options)
    (returned,) = (one["device"] for one in result["servers"][0]["volumes"] if one["tag"] == "new")
    assert (codes(result["findings"]), returned[:7]) == (["bus-changes"], "/dev/vd")


@pytest.mark.long
def test_on_a_scsi_image_only_a_volume_that_came_later_is_surely_on_scsi(lab, site, booted):
    booted("ceph", ["scsi", "virtio"], hw_disk_bus="scsi")
    site.tenant.add_volume("ceph-later")
    assert refused(lab, retag("ceph", "scsi"), detach=True)[1] == ["unknown-bus"]
    assert refused(lab, retag("ceph", "virtio"), detach=True)[1] == ["would-be-lost"]
    apply(retag("ceph", "later", "first"))
    assert apply(retag("ceph", "later", "second"), detach=True)["findings"] == []
    assert apply(retag("ceph", "scsi"), detach=True, ignore=["unknown-bus"])["changed"]


@pytest.mark.long
def test_the_images_bus_is_read_from_the_root_volume_or_from_glance_or_is_called_unknown(lab, api, site, booted):
    booted("from-volume", ["virtio"], site.tenant.boot_volume("root", hw_disk_bus="scsi"))
    assert "would return on SCSI" in refused(lab, retag("from-volume", "virtio"), detach=True)[0]
    booted("older", ["virtio"], hw_disk_bus="scsi")
    with nova_behind(site, offering("2.96")) as cloud:
        assert "would return on SCSI" in refused(lab, retag("older", "virtio"), cloud=cloud, detach=True)[0]
        with Proxy(lab.url("glance") + "/v2", lambda request: (404, None)) as glance:
            cloud |= {"image_endpoint_override": glance.url}
            assert refused(lab, retag("older", "virtio"), cloud=cloud, detach=True)[1] == ["unknown-bus"]
