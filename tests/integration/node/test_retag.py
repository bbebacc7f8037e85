"""server_devices beside Nova's libvirt driver, as a tenant: what it refuses, and what a failed step leaves behind."""

import json

import pytest

from tests.support.api import Requests
from tests.support.compute_host import until
from tests.support.modules import codes
from tests.support.server_devices import apply, failure, on, plugs, records, refused
from tests.support.servers import Project

PATIENCE = 600
Q35 = {"hw_machine_type": "q35", "hw_scsi_model": "virtio-scsi"}


@pytest.fixture(scope="module")
def tenant(node):
    return Project(node.api, "lab-member")


def boot(node, tenant, name, image, buses, ports=()):
    """Its volumes are called NAME-BUS, and have their bus as the tag."""
    volumes = [{"uuid": tenant.add_volume(f"{name}-{bus}"), "tag": bus, "disk_bus": bus} for bus in buses]
    guest = node.boot(name, image=image, volumes=volumes, ports=list(ports), config_drive=False, cloud=tenant.cloud)
    guest.volumes = {one["tag"]: one["uuid"] for one in volumes}
    return guest


def buses(guest, inactive=False):
    """By volume ID: in the running domain, or in the definition that a soft reboot starts."""
    disks = guest.xml(inactive).findall("devices/disk[serial]")
    return {disk.findtext("serial"): disk.find("target").get("bus") for disk in disks}


def contents(guest):
    return guest.sh("for disk in /dev/[sv]d?; do head -c 64 $disk | head -n 1 | tr -cd 'a-z0-9-'; echo; done").split()


def fill_root_ports(tenant, guest):
    """libvirt leaves a q35 machine one spare port, so the second attach fails."""
    names = [f"{guest.name}-{word}" for word in ("fits", "extra")]
    guest.volumes |= {name.partition("-")[2]: tenant.add_volume(name) for name in names}
    servers = on(guest.name, *({"volume": name, "tag": name.partition("-")[2]} for name in names))
    message, result = failure(servers, cloud=tenant.api.clouds[tenant.cloud])
    assert f"Could not attach volume {names[1]}" in message
    return message, result


@pytest.fixture(scope="module")
def blank(node, tenant):
    """A full q35 machine in which no system runs, and the outcome of the task that filled it."""
    guest = boot(node, tenant, "blank", node.image(bootable=False, **Q35), ["scsi", "sata"])
    guest.filling = fill_root_ports(tenant, guest)
    yield guest
    guest.delete()


def test_a_partly_successful_attach_tells_what_was_done(tenant, blank):
    message, result = blank.filling
    assert "Made 1 of 2 changes (blank: attach volume blank-fits)" in message
    (change,) = result["changes"]
    assert change["devices"] == [{"device": "volume blank-fits", "action": "attach", "tag": "fits"}]
    assert sorted(tenant.tags(blank.id).values()) == ["fits", "sata", "scsi"]
    assert buses(blank).keys() == tenant.tags(blank.id).keys()


@pytest.mark.parametrize("bus", ["scsi", "sata"])
def test_a_volume_that_could_not_return_or_not_leave_is_refused_before_its_detach(node, blank, bus):
    message, found = refused(node.lab, on("blank", {"volume": f"blank-{bus}", "tag": "new"}), detach=True)
    assert (found, "Stop the server" in message) == (["would-be-lost"], True)
    assert buses(blank, inactive=True)[blank.volumes[bus]] == bus


@pytest.mark.long
def test_a_port_that_finds_no_slot_is_not_lost(tenant, blank):
    port = tenant.add_port("late")
    message, result = failure(on("blank", {"port": "late", "tag": "late"}))
    assert ("no free PCI slot" in message, result["changes"]) == (True, [])
    assert tenant.port(port["id"])["device_id"] == ""


@pytest.mark.long
def test_a_retag_is_refused_when_the_default_scsi_controller_has_no_place_left(node, tenant):
    volumes = [{"uuid": tenant.add_volume(f"lsi-{number}")} for number in range(6)]
    image = node.image(bootable=False, hw_disk_bus="scsi")
    guest = node.boot("lsi", image=image, volumes=volumes[:5], config_drive=False, cloud=tenant.cloud)
    options = {"detach": True, "ignore": ["unknown-bus"]}
    apply(on("lsi", {"volume": "lsi-0", "tag": "first"}), **options)
    second = on("lsi", {"volume": "lsi-1", "tag": "second"})
    assert refused(node.lab, second, **options)[1] == ["scsi-full"]
    assert "stop and start it" in failure(on("lsi", {"volume": "lsi-5"}))[0]  # although an earlier place is free
    guest.stop()
    assert refused(node.lab, second, **options)[1] == ["scsi-full"]
    guest.start()
    apply(second, **options)
    assert (len(buses(guest)), set(tenant.tags(guest.id).values())) == (5, {None, "first", "second"})
    guest.delete()


@pytest.fixture(scope="class")
def full(node, tenant):
    guest = boot(node, tenant, "full", node.image(**Q35), ["scsi", "sata", "virtio"])
    guest.sh("true")
    fill_root_ports(tenant, guest)
    yield guest
    guest.delete()


@pytest.mark.long
class TestFullQ35:
    """The tests follow each other in one guest."""

    def test_a_new_volume_does_not_take_the_slot_of_one_that_is_being_retagged(self, tenant, full):
        servers = on("full", {"volume": "full-extra", "tag": "virtio"}, {"volume": "full-virtio", "tag": "kept"})
        assert "(full: retag volume full-virtio)" in failure(servers, detach=True)[0]
        assert tenant.tags(full.id)[full.volumes["virtio"]] == "kept"
        until(lambda: "full-virtio" in contents(full), PATIENCE, pause=1)

    def test_what_release_0_1_0_left_detached_comes_first_and_a_stop_lets_everything_end(
        self, node, tenant, full, tmp_path
    ):
        scsi, sata = full.volumes["scsi"], full.volumes["sata"]
        tenant.nova("DELETE", f"/servers/{full.id}/os-volume_attachments/{scsi}")
        until(lambda: scsi not in tenant.tags(full.id), PATIENCE, pause=1)
        record = {"format": 1, "kind": "volume", "id": scsi, "tag": "scsi", "delete_on_termination": False}
        path = tmp_path / f".local/state/rackwright/servers/{full.id}/{scsi}.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(record | {"returns": True, "port": {}, "floating_ips": {}}))
        another = {"volume": "full-virtio", "tag": "again"}
        with Requests(node.lab) as requests:
            message, _ = failure(on("full", another), detach=True)
        assert ("DELETE" in plugs(requests), "stop it first" in message, records(tmp_path)) == (False, True, [path])

        full.stop()
        result = apply(on("full", another, {"volume": "full-sata", "tag": "moved"}), detach=True)
        assert (codes(result["findings"]), records(tmp_path)) == (["bus-changes", "retag-resumed"], [])
        full.start()
        assert sorted(tenant.tags(full.id).values()) == ["again", "fits", "moved", "scsi"]
        assert [buses(full)[key] for key in (scsi, sata)] == ["virtio"] * 2
        assert {"full-scsi", "full-sata", "full-virtio", "full-fits"} <= set(contents(full))


@pytest.fixture(scope="class")
def deaf(node, tenant):
    network = tenant.add_network("deaf", "10.9.0.0/24")
    node.old_path(network)
    port = {"port": tenant.add_port("deaf-wan", network)["id"], "tag": "wan"}
    guest = boot(node, tenant, "deaf", node.image(), ["virtio"], [port])
    yield guest
    guest.delete()


@pytest.mark.long
class TestGuestThatIgnoresUnplugs:
    def test_the_outage_of_its_port_is_named_and_the_next_run_mends_it(self, tenant, deaf, tmp_path):
        deaf.connect()
        until(deaf.ask, PATIENCE)
        before = tenant.tags(deaf.id)
        deaf.ignore_unplugs()
        message, result = failure(on("deaf", {"port": "deaf-wan", "tag": "new"}), detach=True, recreate_ports=True)
        assert ("carries no traffic" in message, result["changed"]) == (True, True)
        assert (tenant.tags(deaf.id), deaf.ask(timeout=3)) == (before, None)

        deaf.ignore_unplugs(False)
        result = apply([{"name": "deaf"}])
        assert (codes(result["findings"]), tenant.tags(deaf.id), records(tmp_path)) == (["half-detached"], before, [])
        assert len(deaf.xml(inactive=True).findall("devices/interface")) == 1
        mac = deaf.ports()[0]["mac_address"]
        until(lambda: mac in deaf.sh("udevadm settle; ip link"), PATIENCE, pause=1)
        deaf.connect()
        assert until(deaf.ask, PATIENCE).document["uuid"] == deaf.id

    def test_its_volume_is_called_half_detached_and_returns_after_the_soft_reboot_that_took_it(
        self, node, tenant, deaf, tmp_path
    ):
        volume, retag = deaf.volumes["virtio"], on("deaf", {"volume": "deaf-virtio", "tag": "new"})
        deaf.ignore_unplugs()
        assert "a soft reboot takes it away" in failure(retag, detach=True)[0]
        assert (volume in buses(deaf), volume in buses(deaf, inactive=True)) == (True, False)
        deaf.reboot()
        assert ("deaf-virtio" in contents(deaf), tenant.tags(deaf.id)[volume]) == (False, "virtio")
        assert refused(node.lab, [{"name": "deaf"}])[1] == ["half-detached", "needs-detach"]

        apply(retag, detach=True)
        assert (volume in buses(deaf, inactive=True), tenant.tags(deaf.id)[volume]) == (True, "new")
        until(lambda: "deaf-virtio" in contents(deaf), PATIENCE, pause=1)
        assert records(tmp_path) == []
