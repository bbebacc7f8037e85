"""Roles in a guest whose tags Nova changes: a name is right or absent."""

import json

import pytest

from tests.node import SERVICE
from tests.support.compute_host import until
from tests.support.server_devices import apply, on, refused

pytestmark = pytest.mark.long
PATIENCE = 600
TOOL = "/usr/local/sbin/guest-device-roles"
AS_ADMIN = {"cloud": "lab", "detach": True, "recreate_ports": True}
LINKS = 'for link in /dev/disk/by-role/*; do [ -b $link ] && echo "${link##*/}=$(head -n 1 $link)" || true; done'


def links(guest):
    """Each role, with the name of the volume that it leads to."""
    return dict(line.split("=") for line in guest.sh(LINKS).split())


def nics(guest):
    """Each role's name, with the MAC and the main name of its link."""
    found = json.loads(guest.sh("udevadm settle; ip -json link"))
    names = ((name, link) for link in found for name in link.get("altnames", ()) if name.startswith("role-"))
    return {name: (link["address"], link["ifname"]) for name, link in names}


def unresolved(guest):
    return sorted(one["tag"] for one in json.loads(guest.sh(f"{TOOL} refresh --json"))["unresolved"])


@pytest.fixture(scope="class")
def db(node):
    volumes = [{"uuid": node.project.add_volume(f"vol-{tag}"), "tag": tag} for tag in ("data", "wal", "logs")]
    ports = [{"port": node.project.add_port(f"port-{tag}")["id"], "tag": tag} for tag in ("wan", "lan", "mgmt")]
    image = node.image(predictable_names=True)
    guest = node.boot("db", image=image, volumes=volumes, ports=ports, config_drive=True)
    guest.install_program()
    guest.sh(f"{TOOL} apply --source config_drive")
    yield guest
    guest.delete()


class TestConfigDrive:
    """The tests follow each other in one guest."""

    def test_the_rules_alone_name_a_nic_that_udev_renames(self, db):
        macs = [port["mac_address"] for port in db.ports()]
        db.sh(f"mv {TOOL} {TOOL}.away")
        db.reboot()
        found = nics(db)
        db.sh(f"mv {TOOL}.away {TOOL}; {TOOL} refresh")
        assert [found[f"role-{tag}"][0] for tag in ("wan", "lan", "mgmt")] == macs
        assert [name[:2] for _, name in found.values()] == ["en"] * 3

    def test_swapped_tags_stay_unresolved_after_a_hard_reboot(self, db):
        assert links(db) == {tag: f"vol-{tag}" for tag in ("data", "wal", "logs")}
        db.sh(f"mv {TOOL} {TOOL}.away; sync")  # the power is cut before the program has run
        disks = {"volume": "vol-data", "tag": "wal"}, {"volume": "vol-wal", "tag": "data"}
        apply(on("db", *disks, {"port": "port-wan", "tag": "lan"}, {"port": "port-lan", "tag": "wan"}), **AS_ADMIN)
        until(lambda: db.sh("udevadm settle; ls -d /dev/vd? /sys/class/net/en* | wc -l") == "7", PATIENCE, pause=1)
        assert (links(db), list(nics(db))) == ({"logs": "vol-logs"}, ["role-mgmt"])
        db.reboot(hard=True)
        assert (list(nics(db)), links(db)) == (["role-mgmt"], {"logs": "vol-logs"})
        db.sh(f"mv {TOOL}.away {TOOL}")
        assert unresolved(db) == ["data", "lan", "wal", "wan"]
        db.reboot(hard=True)
        assert unresolved(db) == ["data", "lan", "wal", "wan"]
        assert (links(db), list(nics(db))) == ({"logs": "vol-logs"}, ["role-mgmt"])

    def test_a_swap_that_the_guest_could_not_notice_is_refused(self, node, db):
        db.stop()
        swap = on("db", {"volume": "vol-logs", "tag": "wal"}, {"volume": "vol-data", "tag": "logs"})
        assert refused(node.lab, swap, ignore=["outdated-drive"], **AS_ADMIN)[1] == ["unseen-retag"] * 2


def test_scsi_disks_follow_a_swap_through_the_metadata_service_and_never_lead_astray(node):
    network = node.project.add_network("ceph", "10.8.0.0/24")
    node.old_path(network)
    image = node.image(hw_disk_bus="scsi", hw_scsi_model="virtio-scsi")
    guest = node.boot("ceph", image=image, ports=[node.project.add_port("ceph", network)["id"]], config_drive=False)
    for name in ("one", "two"):
        node.project.add_volume(name)
    apply(on("ceph", {"volume": "one", "tag": "data"}, {"volume": "two", "tag": "wal"}), **AS_ADMIN)
    guest.connect()
    until(guest.ask, PATIENCE)
    guest.install_program()
    guest.sh(f"{TOOL} apply --source http://{SERVICE}")
    assert links(guest) == {"data": "one", "wal": "two"}

    swapped = {"wal": "one", "data": "two"}
    result = apply(on("ceph", *({"volume": name, "tag": tag} for tag, name in swapped.items())), **AS_ADMIN)
    assert result["findings"] == []

    def has_followed():
        guest.sh("udevadm settle")
        now = links(guest)
        assert now.items() <= swapped.items()
        return now == swapped

    until(has_followed, PATIENCE, pause=0.5)
