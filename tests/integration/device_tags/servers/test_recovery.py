"""A device that is out when a run is killed, or when Nova refuses or stalls, gets back."""

import multiprocessing
import os
import signal
from contextlib import contextmanager

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.modules import codes
from tests.support.proxy import DROP, Proxy
from tests.support.server_devices import (
    REFUSAL,
    apply,
    detaches,
    failure,
    new_tag,
    nova_behind,
    on,
    plugs,
    records,
    refused,
)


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


def test_a_record_is_closed_without_an_unplug_only_when_nova_says_that_the_detach_has_ended(lab, site, tmp_path):
    def keep_the_mark(request):
        return REFUSAL if request.method == "DELETE" and not detaches(request) else request.forward()

    def still_at_work(request):
        status, body = request.forward()
        for event in body.get("instanceAction", {}).get("events", ()):
            event["finish_time"] = None
        return status, body

    with nova_behind(site, keep_the_mark) as cloud:
        failure(on("db", {"port": "uplink", "tag": new_tag()}), cloud=cloud, detach=True)
    with nova_behind(site, still_at_work) as cloud:
        assert refused(lab, [{"name": "db"}], cloud=cloud)[1] == ["half-detached", "needs-detach"]
    with Requests(lab) as requests:
        result = apply([{"name": "db"}])
    assert (plugs(requests), codes(result["findings"]), records(tmp_path)) == ([], ["retag-resumed"], [])


@contextmanager
def stubborn(site):
    site.tenant.nova("POST", f"/servers/{site.db}/metadata", {"metadata": {"guest": "stubborn"}})
    try:
        yield
    finally:
        site.tenant.nova("DELETE", f"/servers/{site.db}/metadata/guest")


def test_a_port_that_the_guest_keeps_is_called_cut_off_and_the_next_run_mends_it_first(lab, site, tmp_path):
    before = site.tenant.tags(site.db)
    with stubborn(site):
        message, result = failure(on("db", {"port": "uplink", "tag": new_tag()}), detach=True)
    assert ("carries no traffic" in message, result["changed"], len(records(tmp_path))) == (True, True, 1)
    with nova_behind(site, lambda request: REFUSAL if detaches(request) else request.forward()) as cloud:
        message, result = failure(on("db", {"volume": "spare"}), cloud=cloud)
    assert ("carries no traffic" in message, len(records(tmp_path)), site.tenant.tags(site.db)) == (True, 1, before)
    with Requests(lab) as requests:
        result = apply([{"name": "db"}])
    assert (plugs(requests), codes(result["findings"])) == (["DELETE", "POST"], ["half-detached"])
    assert (site.tenant.tags(site.db), records(tmp_path)) == (before, [])


@pytest.mark.long
def test_a_half_detached_volume_is_unplugged_again_only_with_consent_and_a_start_mends_it(lab, site, tmp_path):
    with stubborn(site):
        assert "a soft reboot takes it" in failure(on("db", {"volume": "wal", "tag": new_tag()}), detach=True)[0]
    assert refused(lab, [{"name": "db"}])[1] == ["half-detached", "needs-detach"]
    site.tenant.act(site.db, "os-stop", "SHUTOFF")
    site.tenant.act(site.db, "os-start", "ACTIVE")
    with Requests(lab) as requests:
        apply([{"name": "db"}])
    assert (plugs(requests), records(tmp_path)) == ([], [])


def test_a_run_that_fails_halfway_tells_what_it_did_and_retags_before_it_adds(site):
    tag = new_tag()
    servers = on("db", {"volume": "spare", "tag": "refused"}, {"volume": "wal", "tag": tag})
    with nova_behind(site, lambda request: REFUSAL if b"refused" in request.body else request.forward()) as cloud:
        message, result = failure(servers, cloud=cloud, detach=True)
    assert message.endswith("Made 1 of 2 changes (db: retag volume wal); the next run makes the rest.")
    assert [change["devices"] for change in result["changes"]] == [
        [{"device": "volume wal", "action": "retag", "tag": tag}]
    ]
    assert (list(result["diff"][0]["after"]), site.tenant.tags(site.db)[site.wal]) == (["server", "volume wal"], tag)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_no_other_device_goes_out_until_the_one_of_an_earlier_run_is_back(lab, site, tmp_path):
    before = site.tenant.tags(site.db)
    killed_at(site, "POST", on("db", {"volume": "wal", "tag": new_tag()}), detach=True)
    swap = [{"volume": "data", "tag": new_tag()}, {"volume": "wal", "tag": before[site.data]}]
    servers = on("db", {"port": "uplink", "state": "absent"}, *swap)
    with (
        nova_behind(site, lambda request: REFUSAL if request.method == "POST" else request.forward()) as cloud,
        Requests(lab) as requests,
    ):
        failure(servers, cloud=cloud, detach=True)
    assert (plugs(requests), len(records(tmp_path))) == ([], 1)
    apply(on("db", *swap), detach=True)
    assert site.tenant.tags(site.db) == before | {site.data: swap[0]["tag"], site.wal: swap[1]["tag"]}
    assert records(tmp_path) == []


@pytest.mark.long
def test_a_slow_detach_stays_on_record(site, tmp_path):
    before = site.tenant.tags(site.db)
    with nova_behind(site, lambda request: (202, None) if detaches(request) else request.forward()) as cloud:
        message, _ = failure(on("db", {"volume": "wal", "tag": new_tag()}), cloud=cloud, detach=True, wait_timeout=1)
    assert ("wait_timeout" in message, len(records(tmp_path))) == (True, 1)
    assert "If it gives up, that is half detached" in message
    assert apply([{"name": "db"}])["changes"][0]["devices"][0]["action"] == "restore"
    assert (site.tenant.tags(site.db), records(tmp_path)) == (before, [])
