"""Real Nova behind a proxy that breaks one request, or kills the run that sends it."""

import itertools
import multiprocessing
import os
import signal
import threading
import time

import pytest

from tests.support.api import Requests
from tests.support.flavor_runs import Clock, internal, kind_of, visible
from tests.support.modules import Failure, call_module, codes, failure_of
from tests.support.proxy import DROP, Proxy

BIGGER = {"flavors": [{"name": "web.s", "ram": 4096}], "replace": True}
NEW = {"name": "new", "vcpus": 8, "ram": 512, "extra_specs": {"hw:cpu_max_sockets": 2, "hw:cpu_max_cores": 4}}
WRITES_OF_A_REPLACEMENT = ["delete", "create", "specs", "first grant", "second grant"]
REFUSAL = 400, {"badRequest": {"message": "Not today."}}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def old(nova):
    nova.add_flavor("web.s", {"hw:numa_nodes": "1"}, [nova.project("tenant"), nova.project("admin")], id="41")
    return nova.flavors()["web.s"]


def is_flavor_write(request):
    return kind_of(request.method, request.path, request.body) in ("delete", "create", "specs", "grant")


def at_write(step, fault):
    counter = itertools.count()

    def handle(request):
        is_chosen = is_flavor_write(request) and next(counter) == WRITES_OF_A_REPLACEMENT.index(step)
        return fault(request) if is_chosen else request.forward()

    return handle


def lose_the_answer(request):
    request.forward()
    return DROP


@pytest.mark.parametrize("step", WRITES_OF_A_REPLACEMENT)
@pytest.mark.parametrize("status", [400, 500])
def test_a_failure_at_any_step_puts_the_old_flavor_back(lab, nova, old, step, status):
    with Proxy(lab.url("nova"), at_write(step, lambda request: (status, REFUSAL[1]))) as proxy:
        message, result = failure_of("flavors", cloud=nova.through(proxy, "compute"), **BIGGER)
    assert ("Not today." in message, result["changed"]) == (True, False)
    assert nova.flavors() == {"web.s": old}


@pytest.mark.parametrize("step", WRITES_OF_A_REPLACEMENT)
def test_a_lost_answer_leaves_a_whole_flavor(lab, nova, old, step):
    with Proxy(lab.url("nova"), at_write(step, lose_the_answer)) as proxy:
        try:
            call_module("flavors", cloud=nova.through(proxy, "compute"), **BIGGER)
            expected = old | {"ram": 4096}
        except Failure:
            expected = old
    assert visible(nova) == {"web.s": expected}
    assert internal(nova) == (["record"] if step == "delete" else [])


def replace_in_child(cloud):
    call_module("flavors", cloud=cloud, **BIGGER)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("step", WRITES_OF_A_REPLACEMENT)
def test_a_run_with_another_home_and_url_finishes_a_killed_replacement(lab, nova, old, tmp_path, step):
    def kill(request):
        request.forward()
        os.kill(child.pid, signal.SIGKILL)
        return DROP

    with Proxy(lab.url("nova"), at_write(step, kill)) as proxy:
        cloud = nova.through(proxy, "compute")
        child = multiprocessing.get_context("fork").Process(target=replace_in_child, args=(cloud,))
        child.start()
        child.join(60)
        assert child.exitcode == -signal.SIGKILL
    elsewhere = {"flavors": [{"name": "web.s", "vcpus": 2, "ram": 4096}], "backup_dir": str(tmp_path / "other")}
    with Requests(lab) as dry:
        predicted = call_module("flavors", check_mode=True, **elsewhere)
    assert (call_module("flavors", **elsewhere), dry.writes) == (predicted, [])
    assert codes(predicted["findings"]) == ["replacement-resumed"]
    assert nova.flavors() == {"web.s": old | {"ram": 4096}}
    again = call_module("flavors", **BIGGER)
    assert (again["changed"], again["findings"]) == (False, [])


def test_a_flavor_that_could_not_be_put_back_returns_whatever_the_next_catalog_holds(lab, nova, old):
    is_down = True

    def handle(request):
        return (503, None) if is_down and request.method == "POST" and is_flavor_write(request) else request.forward()

    with Proxy(lab.url("nova"), handle) as proxy:
        cloud = nova.through(proxy, "compute")
        message, result = failure_of("flavors", cloud=cloud, **BIGGER)
        assert ("The next run restores it" in message, result["changed"], visible(nova)) == (True, True, {})
        is_down = False
        call_module("flavors", cloud=cloud, flavors=[NEW])
    assert nova.flavors()["web.s"] == old | {"ram": 4096}


def test_an_older_nova_is_named_as_refusing_a_good_key_and_the_new_flavor_does_not_stay(lab, nova):
    def older(request):
        is_validated = any("2.86" in value for value in request.headers.values())
        return REFUSAL if is_validated and b"cpu_max" in request.body else request.forward()

    with Proxy(lab.url("nova"), older) as proxy:
        cloud = nova.through(proxy, "compute")
        message, result = failure_of("flavors", cloud=cloud, flavors=[NEW])
        assert ("This cloud refuses a good extra spec" in message, result["changed"]) == (True, False)
        assert (nova.flavors(), "allow" in message) == ({}, False)
        call_module("flavors", cloud=cloud, flavors=[NEW], allow=["hw:cpu_max_*"])
    assert nova.flavors()["new"]["extra_specs"]["hw:cpu_max_cores"] == "4"


def test_nothing_is_pruned_after_a_failed_write(lab, nova, old):
    def refuse_creates(request):
        return REFUSAL if request.method == "POST" and is_flavor_write(request) else request.forward()

    with Proxy(lab.url("nova"), refuse_creates) as proxy:
        failure_of("flavors", cloud=nova.through(proxy, "compute"), flavors=[NEW], prune=True)
    assert nova.flavors() == {"web.s": old}


@pytest.mark.parametrize("later_pages", ["fine", "failing", "repeated"])
def test_prune_needs_every_page(lab, nova, later_pages):
    for name in "abcde":
        nova.add_flavor(name)

    def in_pages(request):
        if "/flavors/detail" in request.path:
            if "marker" in request.path and later_pages == "failing":
                return 500, None
            request.path = request.path.partition("&marker")[0] if later_pages == "repeated" else request.path
            request.path += "&limit=2"
        return request.forward()

    with Proxy(lab.url("nova"), in_pages) as proxy:
        options = {"cloud": nova.through(proxy, "compute"), "flavors": [{"name": "c"}], "prune": True}
        (call_module if later_pages == "fine" else failure_of)("flavors", **options)
    assert "".join(sorted(nova.flavors())) == ("c" if later_pages == "fine" else "abcde")


def test_writes_overlap_up_to_the_limit(lab, nova):
    active, peaks, all_there = [], [], threading.Barrier(3)

    def count(request):
        if not is_flavor_write(request):
            return request.forward()
        active.append(request)
        all_there.wait(30)
        time.sleep(0.05)  # room for a fourth to arrive
        peaks.append(len(active))
        answer = request.forward()
        active.remove(request)
        return answer

    flavors = [{"name": f"f{number}", "vcpus": 1, "ram": 1} for number in range(9)]
    with Proxy(lab.url("nova"), count) as proxy:
        call_module("flavors", cloud=nova.through(proxy, "compute"), flavors=flavors, concurrency=3)
    assert (max(peaks), len(nova.flavors())) == (3, 9)
