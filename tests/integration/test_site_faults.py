"""Every write of a site, broken by a proxy in front of real Nova and Ironic."""

import itertools
import json
import re
import threading
from contextlib import ExitStack
from functools import cache

import pytest
import requests
from requests.adapters import HTTPAdapter

from tests.support.api import Requests
from tests.support.flavor_runs import INTERNAL, Clock, internal, kind_of, visible
from tests.support.modules import Failure, call_module
from tests.support.playbooks import ansible_playbook
from tests.support.proxy import DROP, Proxy
from tests.support.templates import bios, raid, step, template

SECRET = "hunter2"
JOIN = step("deploy.site_join", 70, password=SECRET)
TEMPLATES = {
    "CUSTOM_NEW": template(bios(), JOIN, name="CUSTOM_NEW"),
    "CUSTOM_EDITED": template(raid(), name="CUSTOM_EDITED"),
    "CUSTOM_RENAMED": {"name": "CUSTOM_RENAMED", "renamed_from": "CUSTOM_FORMER"},
    "CUSTOM_GONE": {"name": "CUSTOM_GONE", "state": "absent"},
}
TRAITS = {
    "gains": {"nodes": "gains", "traits": ["CUSTOM_NEW"]},
    "loses": {"nodes": "loses", "traits": ["CUSTOM_OLD"], "state": "absent"},
    "swaps": {"nodes": "swaps", "traits": ["CUSTOM_NEW", "CUSTOM_THEIRS"], "state": "exact"},
}
FLAVORS = {
    "new": {"name": "new", "vcpus": 2, "ram": 512, "extra_specs": {"hw:numa_nodes": 2}, "access": ["tenant"]},
    "edited": {"name": "edited", "description": "New", "extra_specs": {"hw:numa_nodes": 2}, "access": ["admin"]},
    "grown": {"name": "grown", "ram": 4096},  # all else about it is only in the cloud, and must survive
    "gone": {"name": "gone", "state": "absent"},
}
WRITES = {
    **dict.fromkeys([*TEMPLATES, *TRAITS], ("write",)),
    "new": ("create", "set-specs", "grant"),
    "edited": ("set-specs", "unset-spec", "describe", "revoke", "grant"),
    "grown": ("delete", "create", "set-specs", "grant"),
    "gone": ("delete",),
}
WRITE_COUNT = sum(map(len, WRITES.values()))
CAUSES = {"503": "answered 503", "timeout": "timed out", "drop": "no answer from", "expired": "answered 401"}
# With "-after", the service has acted, and only its answer is lost.
FAULTS = ["503", "503-after", "timeout", "timeout-after", "drop", "drop-after", "expired"]
# The fault of one write, and that of every request after it.
OUTAGES = [("503", "503"), ("timeout-after", "timeout"), ("drop-after", "expired")]


class Faulty:
    """The lab behind two proxies. `choose` takes the method, path and body of a request, and gives a fault or None."""

    def __init__(self, api, stack):
        self.api, self.choose, self.projects = api, lambda *request: None, {}
        self.late = []  # writes that the client gave up on, and that the service has yet to get
        self._fault, self._handled, self._given_up = None, threading.Event(), threading.Event()
        nova, ironic = (stack.enter_context(Proxy(api.lab.url(name), self._handle)) for name in ("nova", "ironic"))
        self.cloud = api.through(nova, "compute")
        self.baremetal_cloud = api.through(ironic, "baremetal", "lab-system")
        self._urls = nova.url, ironic.url
        self._dead_token = dead_token(api)

    def send(self, real_send, adapter, request, **options):
        """Only a request that will get no answer has a short time limit, so that a busy machine times out no other."""
        if not request.url.startswith(self._urls):
            return real_send(adapter, request, **options)
        self._fault = self.choose(request.method, request.path_url, request.body)
        if not (self._fault or "").startswith("timeout"):
            return real_send(adapter, request, **options)
        self._handled, self._given_up = threading.Event(), threading.Event()
        try:
            return real_send(adapter, request, **options | {"timeout": (60, 0.01)})
        finally:
            assert self._handled.wait(60)
            self._given_up.set()

    def _handle(self, request):
        (kind, _, when), given_up = (self._fault or "").partition("-"), self._given_up
        if kind == "expired":
            request.headers["X-Auth-Token"] = self._dead_token
        if kind in ("", "expired"):
            return request.forward()
        if when == "after":
            assert request.forward()[0] < 300
        elif when == "late":
            self.late.append(request)
        if kind == "timeout":
            self._handled.set()
            given_up.wait(60)
        return (503, None) if kind == "503" else DROP

    def run(self, templates, traits, flavors):
        """The jobs of the playbook, in its order. Gives the message of the failure, if any, and "changed"."""
        logins = {"cloud": self.cloud, "baremetal_cloud": self.baremetal_cloud, "concurrency": 1}
        jobs = [
            (templates, "deploy_templates", {"templates": templates, **logins}),
            (traits, "node_traits", {"assignments": traits, **logins}),
            (flavors, "flavors", {"flavors": flavors, "replace": True, "cloud": self.cloud, "concurrency": 1}),
        ]
        message, changed, result = None, False, {}
        try:
            for _, name, options in filter(lambda job: job[0], jobs):
                changed |= call_module(name, **options)["changed"]
        except Failure as failure:
            message, result = str(failure), failure.result
        assert SECRET not in f"{message} {result}"
        return message, changed or result.get("changed", False)

    def run_site(self, names=WRITES):
        return self.run(*([area[name] for name in area if name in names] for area in (TEMPLATES, TRAITS, FLAVORS)))

    def add(self, name):
        """Make one thing as it is before the site is applied."""
        api, tenant = self.api, self.project("tenant")
        if name in TRAITS:
            api.add_node(name, ["CUSTOM_OLD", "CUSTOM_THEIRS"])
        elif name in TEMPLATES and name != "CUSTOM_NEW":
            api.add_template(name.replace("RENAMED", "FORMER"), bios(), JOIN, extra={"owner": "hpc"})
        elif name in FLAVORS and name != "new":
            specs = {"hw:numa_nodes": "1", "hw_rng:allowed": "true"}
            api.add_flavor(name, specs, [tenant], id=name, description="Old")

    def reset(self, name):
        if name in TRAITS:
            self.api("ironic", "PUT", f"/v1/nodes/{name}/traits", {"traits": ["CUSTOM_OLD", "CUSTOM_THEIRS"]})
            return
        if name in FLAVORS:
            self.api.delete_flavors()
        elif name != "CUSTOM_GONE":
            self.api("ironic", "DELETE", f"/v1/deploy_templates/{name}")
        self.add(name)

    def project(self, name):
        return self.projects.get(name) or self.projects.setdefault(name, self.api.project(name))

    def state(self, name):
        """Of the area that has this thing, without the IDs that a run makes up."""
        if name in TRAITS:
            return self.api.node_traits()
        if name in TEMPLATES:
            return {title: found | {"uuid": None} for title, found in self.api.templates().items()}
        return {title: found | {"id": title == found["id"]} for title, found in visible(self.api).items()}

    def assert_applied(self, name):
        found = self.state(name)
        if name in TRAITS:
            kept = {"gains": ["CUSTOM_NEW", "CUSTOM_OLD"], "loses": [], "swaps": ["CUSTOM_NEW"]}[name]
            assert found[name] == [*kept, "CUSTOM_THEIRS"]
        elif TEMPLATES.get(name, FLAVORS.get(name)).get("state") == "absent":
            assert name not in found
        elif name in TEMPLATES:
            steps = TEMPLATES[name].get("steps", [bios(), JOIN])
            stored = {f"{one['interface']}.{one['step']}": (one["priority"], one["args"]) for one in steps}
            extra = {} if name == "CUSTOM_NEW" else {"owner": "hpc"}
            assert found[name] == {"uuid": None, "extra": extra, "steps": stored}
            assert name != "CUSTOM_RENAMED" or "CUSTOM_FORMER" not in found
        else:
            tenant, admin, split = self.project("tenant"), self.project("admin"), {"hw:numa_nodes": "2"}
            wanted = {
                "new": [False, 512, None, split, [tenant]],
                "edited": [True, 2048, "New", split, [admin]],
                "grown": [True, 4096, "Old", {"hw:numa_nodes": "1", "hw_rng:allowed": "true"}, [tenant]],
            }
            assert [found[name][one] for one in ("id", "ram", "description", "extra_specs", "access")] == wanted[name]


@cache
def dead_token(api):
    """Revoked, which a service cannot tell from expired."""
    login = api.clouds["lab"]["auth"]
    user = {"name": login["username"], "password": login["password"], "domain": {"id": "default"}}
    body = {"auth": {"identity": {"methods": ["password"], "password": {"user": user}}}}
    token = requests.post(f"{api.lab.url('keystone')}/auth/tokens", json=body, timeout=60).headers["X-Subject-Token"]
    api("keystone", "DELETE", "/auth/tokens", headers={"X-Subject-Token": token})
    return token


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def faulty(ironic, clock, monkeypatch):
    with ExitStack() as stack:
        made, real_send = Faulty(ironic, stack), HTTPAdapter.send
        monkeypatch.setattr(HTTPAdapter, "send", lambda *given, **options: made.send(real_send, *given, **options))
        yield made


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_at_each_write_is_outlasted_or_named_and_the_next_run_goes_on(faulty, fault):
    broken = set()

    def once_each(method, path, body):
        write = f"{method} {path} {body}"
        write = re.sub(r"[0-9a-f-]{36}", "ID", write) if "/flavors" in path else write  # each run makes up another
        if INTERNAL in write:
            write = kind_of(method, path, body)
        if method == "GET" or write in broken:
            return None
        broken.add(write)
        return fault

    for name in WRITES:
        faulty.add(name)
    faulty.choose, known, waiting = once_each, 0, list(WRITES)
    while message := faulty.run_site(waiting)[0]:
        assert CAUSES[fault.partition("-")[0]] in message
        assert len(broken) > known, "only a new fault may fail a run"
        known = len(broken)
        waiting = list(FLAVORS) if "flavor" in message else waiting  # to save time; the last run takes all
    assert faulty.run_site() == (None, False)
    assert len(broken) >= WRITE_COUNT
    for name in WRITES:
        faulty.assert_applied(name)


def outage(number, first, then):
    writes, has_begun = itertools.count(), []

    def choose(method, path, body):
        if has_begun:
            return then
        if method != "GET" and INTERNAL not in f"{path} {body}" and next(writes) == number:
            has_begun.append(True)
            return first
        return None

    return choose


@pytest.mark.parametrize("name", WRITES)
@pytest.mark.long
def test_an_outage_from_any_write_on_is_named_and_loses_nothing(faulty, clock, name):
    faulty.add(name)
    before = faulty.state(name)
    for case, (number, (first, then)) in enumerate(itertools.product(range(len(WRITES[name])), OUTAGES)):
        where = f"{first} at {WRITES[name][number]}"
        if case:
            faulty.reset(name)
        faulty.choose = outage(number, first, then)
        message, changed = faulty.run_site([name])
        assert any(CAUSES[fault.partition("-")[0]] in (message or "") for fault in (first, then)), (where, message)
        assert changed or faulty.state(name) == before, (where, message)
        faulty.choose = lambda *request: None
        assert faulty.run_site([name])[0] is None, where
        faulty.assert_applied(name)
        if internal(faulty.api):
            clock.outlast_late_requests()
            assert (faulty.run_site([name]), internal(faulty.api)) == ((None, False), []), where


def test_a_delete_that_lands_after_the_run_has_given_up_loses_nothing(faulty):
    faulty.add("grown")
    faulty.choose = lambda *request: "timeout-late" if kind_of(*request) == "delete" else None
    assert "timed out" in faulty.run_site(["grown"])[0]
    assert (faulty.late[0].forward()[0], visible(faulty.api)) == (202, {})
    faulty.choose = lambda *request: None
    assert faulty.run_site(["grown"]) == (None, True)
    faulty.assert_applied("grown")


@pytest.mark.long
def test_the_playbook_names_an_outage_in_mid_replacement_and_its_next_run_converges(lab, ironic, faulty, tmp_path):
    def down_after_the_delete(request):
        if is_down:
            return 503, None
        if request.method == "DELETE" and request.path.endswith("/flavors/grown") and not runs:
            is_down.append(True)
        return request.forward()

    folder, is_down, runs = tmp_path / "site", [], []
    folder.mkdir()
    for file, area in {"deploy_templates": TEMPLATES, "node_traits": TRAITS, "flavors": FLAVORS}.items():
        (folder / f"{file}.yml").write_text(json.dumps(list(area.values())))
    for name in WRITES:
        faulty.add(name)
    with Proxy(lab.url("nova"), down_after_the_delete) as proxy, Requests(lab) as requests:
        clouds = {"flaky": ironic.through(proxy, "compute"), **ironic.clouds}
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": clouds}))
        settings = json.dumps({"site": str(folder), "cloud": "flaky", "baremetal_cloud": "lab-system"})
        for _ in range(2):
            arguments = ("rackwright.openstack.site", "-e", settings, "-e", "flavors_replace=true", "--diff")
            runs.append(ansible_playbook(*arguments, lab=lab, OS_CLIENT_CONFIG_FILE=tmp_path / "clouds.yaml"))
            is_down.clear()
    assert [run.returncode for run in runs] == [2, 0], runs[0].stdout + runs[1].stdout
    assert all(words in " ".join(runs[0].stdout.split()) for words in ("answered 503", "The next run restores it"))
    assert SECRET not in runs[0].stdout + runs[1].stdout
    assert len([line for line in requests.writes if line.startswith("ironic")]) == len(TEMPLATES) + len(TRAITS)
    for name in WRITES:
        faulty.assert_applied(name)
