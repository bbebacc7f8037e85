"""Whatever write is the last, no host is more open than it was before or will be after."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.modules import Failure, call_module, codes, failure_of
from tests.support.proxy import DROP, Proxy
from tests.support.sweeps import IS_FULL, sweep

ZONE = "availability_zone"
HOSTS = ["compute1", "a.lab.test", "b", "c"]
RED, BLUE, GREEN = "a" * 32, "b" * 32, "c" * 32
PAIRS = [
    *((key, tenant) for key in ("filter_tenant_id", "filter_tenant_id2") for tenant in (RED, BLUE, GREEN)),
    *(("trait:CUSTOM_X", "required"), ("trait:CUSTOM_Y", "required"), ("instance_type", "big"), ("ssd", "true")),
]
SWAP = [
    {"name": "red", "zone": "east", "hosts": ["c"], "metadata": {"filter_tenant_id": RED}},
    {"name": "blue", "zone": "west", "hosts": ["b"], "metadata": {"filter_tenant_id": BLUE}},
]


def limits(aggregates, host):
    """The projects and the flavors that may land on it, of which none means all, and the traits that they need."""
    pairs = [pair for members, metadata in aggregates.values() if host in members for pair in metadata.items()]
    tenants = {value for key, value in pairs if key.startswith("filter_tenant_id")}
    flavors = {value for key, value in pairs if key == "instance_type"}
    return tenants, flavors, {key for key, _ in pairs if key.startswith("trait:")}


def is_closed_as(now, side):
    return all(mine or not theirs for mine, theirs in zip(now[:2], side[:2], strict=True)) and now[2] >= side[2]


def assert_never_opened(states):
    for host in HOSTS:
        before, after = limits(states[0], host), limits(states[-1], host)
        for state in states:
            now = limits(state, host)
            assert is_closed_as(now, before) or is_closed_as(now, after), (host, state)
            if before[0] and after[0]:
                assert now[0] & {RED, BLUE, GREEN} <= before[0] | after[0], (host, state)


class Watch:
    """Keeps Nova's aggregates after each write. `fault` takes the write's number and the request, and may answer."""

    def __init__(self, nova, fault=lambda number, request: False):
        self._nova, self._fault, self._turn = nova, fault, threading.Lock()
        self.states, self.writes = [nova.aggregates()], 0

    def _handle(self, request):
        if request.method == "GET" or "os-aggregates" not in request.path:
            return request.forward()
        with self._turn:
            self.writes += 1
            answer = self._fault(self.writes, request)
            answer = request.forward() if answer is False else answer
            self.states.append(self._nova.aggregates())
        return answer

    def apply(self, wanted, **options):
        with Proxy(self._nova.lab.url("nova"), self._handle) as proxy:
            return call_module("aggregates", aggregates=wanted, cloud=self._nova.through(proxy, "compute"), **options)


def as_nova_shows(wanted):
    return {
        one["name"]: (sorted(one["hosts"]), one["metadata"] | ({ZONE: one["zone"]} if one["zone"] else {}))
        for one in wanted
    }


def seeded_list(chance, live):
    """The zone of compute1, which has a server, is mostly kept."""
    zones = {host: chance.choice(["east", "west", None]) for host in HOSTS}
    zones["compute1"] = "east" if chance.random() < 0.9 else "west"
    wanted = []
    for name in chance.sample("pqrst", chance.randint(2, 4)):
        has_zone = name in live and ZONE in live[name][1]
        zone = chance.choice(["east", "west", *([] if has_zone else [None, None, None])]) if wanted else "east"
        members = [host for host in HOSTS if zone in (None, zones[host]) and chance.random() < 0.6]
        members += ["compute1"] if not wanted and zones["compute1"] == "east" and "compute1" not in members else []
        wanted.append(
            {"name": name, "zone": zone, "hosts": members, "metadata": dict(chance.sample(PAIRS, chance.randint(0, 2)))}
        )
    return wanted


def test_seeded_lists_are_reached_in_one_run_with_no_refusal_of_nova_and_no_opening(nova, hosts):
    nova.add_aggregate("p", ["compute1"], availability_zone="east")
    nova.boot("tenant", nova.add_flavor("small"))
    chance, fenced, reached = random.Random(14), 0, 0
    for _ in range(sweep(2, 120, "AGGREGATE_LISTS")):
        watch = Watch(nova)
        wanted = seeded_list(chance, watch.states[0])
        if not any(one["zone"] == "east" and "compute1" in one["hosts"] for one in wanted):
            assert "zone-in-use" in codes(failure_of("aggregates", aggregates=wanted, prune=True)[1]["findings"])
            continue
        fenced += bool(watch.apply(wanted, prune=True)["fenced"])
        reached += 1
        assert watch.states[-1] == as_nova_shows(wanted)
        assert_never_opened(watch.states)
    assert reached >= fenced > 0


def before_the_swap(nova):
    nova.delete_aggregates()
    nova.add_aggregate("red", ["b"], availability_zone="east", filter_tenant_id=RED)
    nova.add_aggregate("blue", ["c"], availability_zone="west", filter_tenant_id=BLUE)


WRITES_OF_THE_SWAP = 11


@pytest.mark.parametrize("first", range(1, WRITES_OF_THE_SWAP + 1) if IS_FULL else [7])
def test_an_outage_from_any_write_on_opens_no_host_and_the_next_run_finishes(nova, hosts, first):
    before_the_swap(nova)
    broken = Watch(nova, lambda number, request: number >= first and (503, {"message": "Away"}))
    with pytest.raises(Failure, match=r"(?s)503.*the next run makes the rest") as caught:
        broken.apply(SWAP)
    is_fenced = any(name.startswith("rackwright") and members for name, (members, _) in broken.states[-1].items())
    assert ("a fence keeps" in str(caught.value), caught.value.result["changed"]) == (is_fenced, True)
    other, rest = Watch(nova), Watch(nova)
    other.apply([{"name": "red"}])  # a list that says nothing of the hosts
    rest.apply(SWAP)
    assert nova.aggregates() == as_nova_shows(SWAP)
    assert_never_opened([*broken.states, *other.states[1:], *rest.states[1:]])


def test_a_fence_stays_until_its_host_is_isolated_again_or_the_operator_lifts_it(nova, hosts):
    before_the_swap(nova)
    with pytest.raises(Failure):
        Watch(nova, lambda number, request: number > 4 and b"add_host" in request.body and (500, {})).apply(SWAP)
    result = call_module(
        "aggregates", aggregates=[{"name": "red", "hosts": ["c"]}], prune=True, prune_pattern=["rack*"]
    )
    (warning,) = result["findings"]
    assert (warning["code"], nova.aggregates()[warning["subject"]][0]) == ("host-fenced", ["b"])
    result = call_module("aggregates", aggregates=[{"name": warning["subject"], "state": "absent"}])
    assert (codes(result["findings"]), sorted(nova.aggregates())) == (["isolation-lifted"], ["blue", "red"])


def test_a_write_whose_answer_is_lost_is_not_a_failure(nova, hosts):
    before_the_swap(nova)
    seen = set()

    def lose_each_first_answer(number, request):
        if (request.path, request.body) in seen:
            return False
        seen.add((request.path, request.body))
        request.forward()
        return DROP

    watch = Watch(nova, lose_each_first_answer)
    assert [one["name"] for one in watch.apply(SWAP)["changes"]] == ["blue", "red"]
    assert (len(seen), nova.aggregates()) == (WRITES_OF_THE_SWAP, as_nova_shows(SWAP))


@pytest.mark.long
def test_no_fence_comes_down_if_another_tool_has_undone_a_write(nova, hosts):
    before_the_swap(nova)

    def undo(number, request):
        if number <= 4 or b'"add_host": {"host": "b"}' not in request.body:
            return False
        answer = request.forward()
        nova("nova", "POST", request.path.removeprefix("/v2.1"), {"remove_host": {"host": "b"}})
        return answer

    with pytest.raises(Failure, match="does not show blue as just written"):
        Watch(nova, undo).apply(SWAP)
    assert limits(nova.aggregates(), "b")[0]


@pytest.mark.long
def test_two_runs_with_opposite_lists_take_turns(nova, hosts):
    before_the_swap(nova)
    lists = [SWAP, [SWAP[0] | {"hosts": ["b", "c"]}, SWAP[1] | {"hosts": []}]]
    watch = Watch(nova)
    with ThreadPoolExecutor(2) as pool:
        assert [result["changed"] for result in pool.map(watch.apply, lists)] == [True, True]
    assert [as_nova_shows(one) in watch.states for one in lists] == [True, True]
    assert nova.aggregates() in map(as_nova_shows, lists)
    assert all(limits(state, host)[0] for state in watch.states for host in "bc")


@pytest.mark.long
def test_the_real_scheduler_keeps_a_project_off_a_host_at_every_write(unlike):
    """The host goes from one other project to another, and from one zone to another, so it has to leave first."""
    unlike.add_aggregate("red", ["plain"], availability_zone="east", filter_tenant_id=RED)
    unlike.set_custom_traits("plain", "CUSTOM_HERE")
    flavor, outcomes = unlike.add_flavor("here", {"trait:CUSTOM_HERE": "required"}, ram=512), []

    def boot_after(number, request):
        answer = request.forward()
        outcomes.append(unlike.boot(f"try{number}", flavor)["status"])
        return answer

    wanted = [{"name": "red", "hosts": []}, SWAP[1] | {"hosts": ["plain"]}]
    assert Watch(unlike, boot_after).apply(wanted)["fenced"] == ["plain"]
    assert (len(outcomes), set(outcomes)) == (9, {"ERROR"})
    call_module("aggregates", aggregates=[{"name": "blue", "metadata": {}}])
    assert unlike.boot("at last", flavor)["status"] == "ACTIVE"
