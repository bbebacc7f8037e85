"""Two runs with separate homes, killed or delayed at any request, leave no flavor public, bare or under another ID."""

import functools
import itertools
import random
from collections import Counter
from contextlib import suppress

import pytest

from tests.support import core
from tests.support.flavor_runs import Clock, internal, kind_of, visible
from tests.support.modules import Failure, call_module
from tests.support.sweeps import sweep
from tests.support.turns import Killed, Turns

INTERLEAVINGS = sweep(14, 220, "FLAVOR_INTERLEAVINGS")
REQUESTS = ("delete", "create", "specs", "grant", "record", "close", "lock", "renew", "unlock", "list", "read")
# "late": the run gets no answer, and Nova gets the request later. "stalled": run and request wait out the other run.
UPSETS = ("killed", "killed, late", "stalled", "late", "answer lost")
CASES = [(REQUESTS[number % 11], UPSETS[number % 5]) for number in range(55)]  # each pair once
SPECS = {"hw:numa_nodes": "1"}
NEW = {"name": "new", "vcpus": 1, "ram": 64, "extra_specs": SPECS, "access": ["tenant"]}
REPLACING = [[{"name": "web", "ram": 4096}], [{"name": "web", "vcpus": 2, "ram": 8192, "disk": 1}]]
CATALOGS = [*REPLACING, [{"name": "web", "vcpus": 2, "ram": 2048}], [{"name": "web", "description": "New"}], [NEW]]


class World:
    """Every request to Nova is a point where the other run can come first."""

    def __init__(self, nova, folder, monkeypatch):
        self.nova, self.folder, self.turns, self.clock = nova, folder, Turns(), Clock(monkeypatch)
        self.tenant, self.seen = nova.project("tenant"), Counter()
        self.upsets, self.late, self.stalled = {}, [], set()
        self.clock.on_sleep = lambda: self.turns.step("waits")
        api, service, keystone = core("flavors.api"), core("cloud").Service, core("services.keystone").Keystone
        cloud, send = api.Cloud(core("options").Connection("lab")), service._request
        monkeypatch.setattr(api, "Cloud", lambda options: cloud)  # one login, and one look at a project, for all runs
        projects = functools.cache(keystone(cloud).projects_called)
        monkeypatch.setattr(keystone, "projects_called", lambda _, name: projects(name))
        monkeypatch.setattr(service, "_request", lambda *request: self._request(send, *request))

    def _request(self, send, service, doing, method, url, version, query, body):
        deliver = functools.partial(send, service, doing, method, url, version, query, body)
        actor, kind = self.turns.current, kind_of(method, url, body)
        if actor is None or "/flavors" not in url:
            return deliver()
        upset = "" if actor.killed else next(self.upsets.get((actor.name, kind), iter(())), "")
        if upset == "stalled":
            self.stalled.add(actor)
        self.turns.step(f"{kind} {upset}")
        self.clock.seconds += 0.2
        self.seen[kind, upset] += 1
        if "late" in upset:
            self.late.append((f"{actor.name}: late {kind} arrives", deliver))
        if "killed" in upset:
            actor.killed = True
            raise Killed
        if upset in ("", "stalled"):
            return deliver()
        if upset == "answer lost":
            deliver()
        raise core("errors").CloudError(f"Could not {doing}: no answer.")

    def run(self, home, flavors):
        call_module("flavors", flavors=flavors, replace=True, concurrency=1, backup_dir=str(self.folder / home))

    def start(self, name, flavors, home):
        def work():
            try:
                self.run(home, flavors)
            except Failure as failure:
                self.turns.log.append(f"{name} fails: {failure}")

        return self.turns.add(name, work)

    def deliver(self, dice):
        what, deliver = self.late.pop(dice.randrange(len(self.late)))
        self.turns.log.append(what)
        with suppress(Failure):
            deliver()

    def breaches(self):
        found = visible(self.nova)
        if "web" not in found or found["web"]["id"] != "41":
            yield f"web is missing, or has another ID: {found}"
        for name, flavor in found.items():
            if (flavor["extra_specs"], flavor.get("access")) != (SPECS, [self.tenant]):
                yield f"{name} is public or bare: {flavor}"


def interleave(world, seed):
    """Yields what is wrong."""
    dice, turns = random.Random(seed), world.turns
    turns.log.clear()
    world.nova.delete_flavors()
    world.nova.add_flavor("web", SPECS, [world.tenant], id="41")
    first = world.start("first", dice.choice(REPLACING) + dice.choice(([], [], [NEW])), f"{seed}a")
    world.start("second", dice.choice(CATALOGS), f"{seed}b")
    world.upsets = {}
    for _ in range(dice.choice((0, 1, 2))):
        passed = [""] * dice.choice((0, 0, 1, 2))
        world.upsets[dice.choice(("first", "second")), dice.choice(REQUESTS)] = iter([*passed, dice.choice(UPSETS)])
    kind, upset = CASES[seed % len(CASES)]
    passed = [""] * (dice.choice((0, 1, 2)) if kind in ("renew", "read", "list") and seed >= len(CASES) else 0)
    world.upsets["first", kind] = iter([*passed, upset])
    for _ in range(dice.choice((0, 4, 7, 9, 11, 14))):
        if not first.done and first not in world.stalled:
            turns.advance(first)
    take_turns(world, dice)
    # A run whose catalog names neither flavor must mend both, before and after the last late request.
    for number in itertools.count():
        turns.log.append("a run from another home")
        try:
            world.run(f"{seed}-{number}", [])
        except Failure as failure:
            yield f"the next run fails: {failure}"
        yield from world.breaches()
        if not world.late:
            break
        while world.late:
            world.deliver(dice)
    if internal(world.nova):
        world.clock.outlast_late_requests()
        world.run(f"{seed}-last", [])
        yield from (f"a {kind} is left" for kind in internal(world.nova))


def take_turns(world, dice):
    turns = world.turns
    while turns.waiting:
        awake = [actor for actor in turns.waiting if actor not in world.stalled]
        actor = dice.choice(awake or turns.waiting)
        if not awake:
            world.stalled.remove(actor)
            world.clock.seconds += 20
        for _ in range(dice.choice((1, 2, 5, 12))):
            if not actor.done and actor not in world.stalled:
                turns.advance(actor)
        if world.late and dice.random() < 0.1:
            world.deliver(dice)


@pytest.fixture
def world(nova, tmp_path, monkeypatch):
    return World(nova, tmp_path, monkeypatch)


def test_no_interleaving_strips_a_flavor(world):
    for seed in range(INTERLEAVINGS):
        breaches = list(interleave(world, seed))
        assert not breaches, "\n".join([f"seed {seed}", *world.turns.log, *breaches])
    met = [case for case in CASES if world.seen[case]]
    assert met == CASES if INTERLEAVINGS >= 200 else len(met) >= min(INTERLEAVINGS, len(CASES)) / 2


@pytest.mark.parametrize(
    ("module", "name", "faulty", "case"),
    [
        ("apply.planner", "records_in", lambda internal: {}, ("create", "killed")),
        ("records", "LATE_LIMIT", 0, ("delete", "killed, late")),
    ],
)
def test_the_interleavings_notice_a_broken_rule(world, monkeypatch, module, name, faulty, case):
    monkeypatch.setattr(core(f"flavors.{module}"), name, faulty)
    seeds = range(CASES.index(case), 400, len(CASES))
    assert any(breach.startswith("web is") for seed in seeds for breach in list(interleave(world, seed)))
