"""Booting with tags, and attaching, retagging, moving and detaching devices."""

import json

import pytest

from tests.support.api import Requests
from tests.support.modules import codes
from tests.support.playbooks import run_tasks
from tests.support.server_devices import (
    ODD_TAG,
    apply,
    converge,
    failure,
    guest_sees,
    new_tag,
    on,
    plugs,
    records,
    refused,
)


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
    assert plugs(requests) == ["DELETE", "DELETE", "POST", "POST"]  # at no time do both have one tag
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


def test_a_failed_boot_gives_novas_cause_and_is_not_forgotten(api, site):
    servers = [{"name": "huge", "boot": {"flavor": api.add_flavor("huge", ram=10**8), "image": api.image}}]
    message, result = failure(servers)
    assert ("huge did not boot: No valid host" in message, result["changed"]) == (True, True)
    assert codes(apply(servers)["findings"]) == ["not-attachable"]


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
