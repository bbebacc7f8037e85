"""What a run that was killed, or is only slow, leaves in real Nova, and what other runs make of it."""

import json
from contextlib import contextmanager

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.flavor_runs import INTERNAL, Clock, internal, killed_before, kind_of, visible
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.proxy import DROP, Proxy

SPECS = {"hw:numa_nodes": "1"}
BIGGER = {"flavors": [{"name": "web", "ram": 4096}], "replace": True}
SIZES_ONLY = [{"name": "web", "vcpus": 2, "ram": 4096, "disk": 1}]
NEW = {"name": "new", "vcpus": 1, "ram": 64, "extra_specs": SPECS, "access": ["tenant"]}
REAL_NOW = core("services.nova").Nova.now


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def old(nova):
    nova.add_flavor("web", SPECS, [nova.project("tenant")], id="41")
    return nova.flavors()["web"]


@contextmanager
def at_first(nova, chosen, handle):
    """A cloud in which the first request of a kind goes to `handle`."""
    unused = [handle]

    def choose(request):
        is_chosen = (
            unused and "/flavors" in request.path and kind_of(request.method, request.path, request.body) == chosen
        )
        return unused.pop()(request) if is_chosen else request.forward()

    with Proxy(nova.lab.url("nova"), choose) as proxy:
        yield nova.through(proxy, "compute")
    assert not unused


@pytest.mark.parametrize("step", ["create", "specs", "grant", "close", "unlock"])
def test_a_catalog_that_does_not_name_the_flavor_makes_it_whole_without_a_writable_home(nova, old, clock, step):
    killed_before(step, **BIGGER)
    call_module("flavors", flavors=[], backup_dir="/dev/null/backups")
    assert nova.flavors() == {"web": old | {"ram": 4096}}
    assert clock.seconds <= 20


@pytest.mark.parametrize("step", ["create", "specs", "grant"])
def test_a_new_flavor_is_finished_too(nova, step):
    killed_before(step, flavors=[NEW])
    converge(nova.lab, "flavors", flavors=[])
    assert [(one["extra_specs"], one["access"]) for one in nova.flavors().values()] == [
        (SPECS, [nova.project("tenant")])
    ]


def test_specs_that_nova_refuses_on_resuming_put_the_old_flavor_back(nova, old):
    killed_before("specs", flavors=[{"name": "web", "ram": 4096, "extra_specs": {"hw:pmu": True}}], replace=True)
    with at_first(nova, "specs", lambda request: (400, None)) as cloud:
        message, result = failure_of("flavors", flavors=[], cloud=cloud)
    assert ("back as it was" in message, result["changed"], nova.flavors()) == (True, True, {"web": old})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"flavors": [{"name": "web", "ram": 1024}, NEW]}, "Set replace: true"),
        ({"flavors": [{"name": "other", "state": "absent"}, NEW], "backup_dir": "/dev/null/x"}, "backup_dir"),
    ],
)
def test_a_run_that_is_refused_still_mends_and_writes_nothing_else(nova, old, options, cause):
    nova.add_flavor("other")
    before = nova.flavors()
    killed_before("specs", **BIGGER)
    message, result = failure_of("flavors", **options)
    assert (cause in message, "nothing was written" in message, result["changed"]) == (True, False, True)
    assert nova.flavors() == before | {"web": old | {"ram": 4096}}


def test_a_public_flavor_that_took_the_name_does_not_close_the_record(nova, old):
    killed_before("create", **BIGGER)
    nova.add_flavor("web", ram=4096)
    assert "another flavor has its name" in failure_of("flavors", flavors=SIZES_ONLY)[0]
    assert internal(nova) == ["record"]
    call_module("flavors", flavors=SIZES_ONLY, replace=True)
    assert visible(nova) == {"web": old | {"ram": 4096}}


def test_pruning_a_flavor_that_only_its_record_holds_leaves_a_backup_and_spares_the_new_owner_of_its_id(
    nova, old, tmp_path
):
    killed_before("create", **BIGGER)
    nova.add_flavor("kept", id="41")
    result = converge(nova.lab, "flavors", flavors=[{"name": "kept"}], prune=True, backup_dir=str(tmp_path / "b"))
    assert ([(one["name"], one["action"]) for one in result["changes"]], list(visible(nova))) == (
        [("web", "delete")],
        ["kept"],
    )
    (backup,) = tmp_path.glob("b/*/web*.json")
    assert json.loads(backup.read_text())["before"]["extra_specs"] == SPECS


def test_readers_do_not_see_the_record_and_say_that_it_is_open(nova, old, tmp_path):
    nova.add_flavor("other")
    killed_before("create", **BIGGER)
    assert internal(nova) == ["lock", "record"]
    with Requests(nova.lab) as requests:
        results = [
            call_module("flavors_info"),
            call_module("flavor_fit_info"),
            call_module("site_export", dest=str(tmp_path / "s")),
            call_module("audit_info", drift=True, flavors=[{"name": "other"}]),
        ]
    for result in results:
        assert [one["subject"] for one in result["findings"] if one["code"] == "replacement-resumed"] == ["web"]
    assert INTERNAL not in f"{results} {(tmp_path / 's/flavors.yml').read_text()}"
    assert (requests.writes, call_module("flavors_info", names=["other"])["findings"]) == ([], [])
    nova("nova", "DELETE", f"/flavors/{nova.flavors()['other']['id']}")
    assert not core("services.nova").Nova(core("cloud").Cloud(core("options").Connection("lab-system"))).has_flavors()


def test_a_tenant_can_neither_see_nor_boot_them(nova, old):
    killed_before("create", **BIGGER)
    assert nova("nova", "GET", "/flavors?is_public=None", cloud="lab-member")["flavors"] == []
    for flavor in nova.flavors().values():
        server = {"name": "a", "flavorRef": flavor["id"], "imageRef": nova.image, "networks": "none"}
        answer = nova("nova", "POST", "/servers", {"server": server}, "lab-member", raise_exc=False)
        assert "could not be found" in answer["badRequest"]["message"]


@pytest.mark.parametrize(("description", "cause"), [("{", "is damaged"), ('{"format": 3}', "has format 3")])
def test_a_record_that_cannot_be_read_stops_a_writer_and_warns_a_reader(nova, old, description, cause):
    nova.add_flavor(f"{INTERNAL}record-1", access=[], description=description)
    with Requests(nova.lab) as requests:
        assert cause in failure_of("flavors", **BIGGER)[0]
    assert (requests.writes, cause in call_module("flavors_info")["findings"][0]["message"]) == ([], True)


@pytest.mark.parametrize("check_mode", [True, False])
def test_a_flavor_too_large_for_a_record_can_be_created_and_is_not_replaced(nova, check_mode):
    call_module("flavors", flavors=[NEW | {"description": "x" * 65535}])
    with Requests(nova.lab) as requests:
        message, _ = failure_of("flavors", flavors=[{"name": "new", "ram": 128}], replace=True, check_mode=check_mode)
    assert ("Shorten" in message, requests.writes) == (True, [])


def test_a_token_that_may_write_and_sees_no_private_flavor_is_refused(nova, old):
    def hide(request):
        request.path = request.path.replace("is_public=None", "is_public=True")
        return request.forward()

    with Proxy(nova.lab.url("nova"), hide) as proxy:
        message, result = failure_of("flavors", flavors=[NEW], cloud=nova.through(proxy, "compute"))
    assert ("admin role" in message, result["changed"], nova.flavors()) == (True, False, {"web": old})


@pytest.mark.parametrize(
    ("step", "answer", "flavors"),
    [
        ("specs", (200, {"extra_specs": {}}), BIGGER["flavors"]),
        ("grant", (409, None), BIGGER["flavors"]),
        ("revoke", (404, None), [{"name": "web", "access": []}]),
        ("delete", (404, None), [{"name": "web", "state": "absent"}]),
    ],
)
def test_a_write_that_seems_done_and_is_not_fails_the_run(nova, old, step, answer, flavors):
    with at_first(nova, step, lambda request: answer) as cloud:
        assert "Nova took" in failure_of("flavors", flavors=flavors, replace=True, cloud=cloud)[0]
    assert nova.flavors() == {"web": old}


def test_a_repeated_delete_keeps_its_record_up_to_date_until_the_limit(nova, old, clock):
    late = []
    with at_first(nova, "delete", lambda request: late.append(request) or DROP) as cloud:
        call_module("flavors", cloud=cloud, **BIGGER)
    with Requests(nova.lab) as requests:
        again = call_module("flavors", **BIGGER)
    assert (again["findings"], requests.writes, call_module("flavors_info")["findings"]) == ([], [], [])
    call_module("flavors", flavors=[{"name": "web", "access": ["admin"]}])
    whole = visible(nova)
    clock.seconds += core("flavors.records").LATE_LIMIT - 1
    assert (call_module("flavors", **BIGGER)["changed"], late[0].forward()[0], visible(nova)) == (False, 202, {})
    clock.outlast_late_requests()
    assert codes(converge(nova.lab, "flavors", flavors=SIZES_ONLY)["findings"]) == ["replacement-resumed"]
    assert (nova.flavors(), whole["web"]["access"]) == (whole, [nova.project("admin")])


def test_a_repeated_deletion_stays_one_and_guards_the_next_flavor_with_that_id(nova, old):
    late = []
    with at_first(nova, "delete", lambda request: late.append(request) or DROP) as cloud:
        call_module("flavors", cloud=cloud, flavors=[{"name": "web", "state": "absent"}])
    assert (call_module("flavors", flavors=[])["changed"], visible(nova)) == (False, {})
    call_module("flavors", flavors=[NEW | {"name": "web", "id": "41"}])
    whole = visible(nova)
    assert late[0].forward()[0] == 202
    assert (call_module("flavors", flavors=[])["changed"], visible(nova)) == (True, whole)


def test_the_limit_is_by_novas_clock(nova, old, monkeypatch):
    monkeypatch.setattr(core("services.nova").Nova, "now", REAL_NOW)
    dropped = []

    def behind(request):
        if kind_of(request.method, request.path, request.body) == "delete" and not dropped:
            return dropped.append(request) or DROP
        return *request.forward(), {"Date": "Thu, 01 Jan 2015 00:00:00 GMT"}

    with Proxy(nova.lab.url("nova"), behind) as proxy:
        for _ in range(2):
            call_module("flavors", cloud=nova.through(proxy, "compute"), **BIGGER)
    (record,) = (one for name, one in nova.flavors().items() if name != "web")
    assert json.loads(record["description"])["keep_until"] == pytest.approx(1420070400 + 900, abs=300)


def test_a_create_that_arrives_after_the_run_has_given_up_is_filled(nova):
    late = []
    with at_first(nova, "create", lambda request: late.append(request) or DROP) as cloud:
        failure_of("flavors", flavors=[NEW], cloud=cloud)
    assert (call_module("flavors", flavors=[])["changed"], late[0].forward()[0]) == (False, 200)
    call_module("flavors", flavors=[])
    assert visible(nova)["new"]["extra_specs"] == SPECS


def test_a_name_that_nova_keeps_refusing_leaves_no_record(nova):
    def taken(request):
        return (409, None) if kind_of(request.method, request.path, request.body) == "create" else request.forward()

    with Proxy(nova.lab.url("nova"), taken) as proxy:
        message, result = failure_of("flavors", flavors=[NEW], cloud=nova.through(proxy, "compute"))
    assert ("409" in message, result["changed"], nova.flavors()) == (True, False, {})


@pytest.mark.parametrize("step", ["lock", "record", "delete", "create", "close"])
def test_a_slow_run_does_not_undo_what_another_did_meanwhile(nova, old, step):
    def meanwhile(request):
        call_module("flavors", flavors=[{"name": "web", "ram": 4096, "access": ["admin"]}], replace=True)
        return request.forward()

    with at_first(nova, step, meanwhile) as cloud:
        call_module("flavors", cloud=cloud, **BIGGER)
    assert visible(nova) == {"web": old | {"ram": 4096, "access": [nova.project("admin")]}}


@pytest.mark.parametrize("step", ["lock", "unset"])
def test_two_exact_runs_at_once_keep_the_flavor_private_and_all_that_it_lost_in_a_backup(nova, old, tmp_path, step):
    exact = {"flavors": [{"name": "web", "vcpus": 2}], "exact": True, "backup_dir": str(tmp_path / "saved")}

    def meanwhile(request):
        call_module("flavors", **exact)
        return request.forward()

    with at_first(nova, step, meanwhile) as cloud:
        call_module("flavors", cloud=cloud, **exact)
    assert visible(nova) == {"web": old | {"extra_specs": {}, "access": []}}
    call_module("flavor_restore", names=["web"], replace=True, backup_dir=exact["backup_dir"])
    assert visible(nova) == {"web": old}


def test_an_exact_run_that_is_killed_halfway_has_left_the_whole_flavor_in_its_backup(nova, old):
    exact = {"flavors": [{"name": "web", "vcpus": 2}], "exact": True}
    killed_before("revoke", **exact)
    call_module("flavors", **exact)
    _, older = call_module("flavor_restore")["backups"]
    call_module("flavor_restore", backups=[older["id"]], replace=True)
    assert visible(nova) == {"web": old}


def test_a_run_that_slept_past_the_limit_puts_back_what_its_delete_took(nova, old, clock):
    def meanwhile(request):
        for _ in range(2):
            call_module("flavors", **BIGGER)
            clock.outlast_late_requests()
        assert internal(nova) == []
        return request.forward()

    with at_first(nova, "delete", meanwhile) as cloud:
        call_module("flavors", cloud=cloud, flavors=SIZES_ONLY, replace=True)
    assert nova.flavors() == {"web": old | {"ram": 4096}}


def test_a_run_waits_for_one_that_is_at_work_and_then_gives_up(nova, old, clock):
    with core("nova_lock").Lock(
        core("services.nova").Nova(core("cloud").Cloud(core("options").Connection("lab")))
    ) as lock:
        clock.on_sleep = lock.renew
        message, result = failure_of("flavors", **BIGGER)
    assert ("Another run" in message, result["changed"], nova.flavors()) == (True, False, {"web": old})


def test_a_listing_starts_again_if_the_flavor_that_ended_a_page_is_gone(nova):
    gone = [nova.add_flavor(name, id=name) for name in "abc"][:1]

    def in_pages(request):
        if "marker" in request.path and gone:
            nova("nova", "DELETE", f"/flavors/{gone.pop()}")
        request.path += "&limit=1" if "/flavors/detail" in request.path else ""
        return request.forward()

    with Proxy(nova.lab.url("nova"), in_pages) as proxy:
        assert [
            one["name"] for one in call_module("flavors_info", cloud=nova.through(proxy, "compute"))["flavors"]
        ] == [
            "b",
            "c",
        ]
