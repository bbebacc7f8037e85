"""Counting servers, against a search of every way to place them."""

from itertools import combinations, product
from random import Random

import pytest

from tests.support import core, scheduling

capacity, trees = core("scheduler.capacity"), core("scheduler.trees")
DeviceGroup = core("scheduler.hardware.api").DeviceGroup


def most_servers(free, ways):
    states, servers = {tuple(free)}, 0
    while True:
        after = (tuple(left - way.count(at) for at, left in enumerate(state)) for state in states for way in ways)
        states = {state for state in after if min(state) >= 0}
        if not states:
            return servers
        servers += 1


def test_devices_are_counted_as_the_best_choice_would_place_them():
    random, counts = Random(14), set()
    for _ in range(300):
        traits = [frozenset(random.sample("AB", random.randint(0, 2))) for _ in range(4)]
        free, isolates = [random.randint(0, 4) for _ in traits], random.random() < 0.3
        groups = [DeviceGroup("GPU", frozenset(one), random.randint(1, 2)) for one in random.sample(["", "A", "B"], 2)]
        choices = [[at for at in range(4) if one.traits <= traits[at]] for one in groups for _ in range(one.devices)]
        ways = {tuple(sorted(way)) for way in product(*choices) if not isolates or len(set(way)) == len(way)}
        children = [trees.Provider(str(at), traits[at], {"GPU": free[at]}) for at in range(4)]
        counted = capacity.device_room(
            trees.Tree(trees.Provider("", frozenset(), {}), children), groups, isolates=isolates
        )
        assert counted == most_servers(free, ways), (traits, free, groups, isolates)
        counts.add(counted)
    assert counts >= {0, 1, 2, 3}


def test_groups_that_must_be_apart_do_not_use_up_one_pair_first():
    pairs = [(((one, "VGPU"), 1), ((other, "VGPU"), 1)) for one, other in ("ab", "ac", "bc")]
    assert capacity.fill(pairs, {(one, "VGPU"): 4 for one in "abc"}) == 6


def test_no_provider_is_overlooked_among_very_many_ways():
    pairs = [(((one, "VGPU"), 1), ((other, "VGPU"), 1)) for one, other in combinations(map(str, range(64)), 2)]
    assert capacity.fill(pairs, {(str(one), "VGPU"): 1 for one in range(64)}) == 32


def test_a_host_with_a_choice_of_storage_leaves_another_its_only_one():
    first, second = ((((pool, "DISK_GB"), 1),) for pool in "pq")
    sharing = {0: capacity.Sharing(0, [first, second]), 1: capacity.Sharing(0, [first])}
    assert capacity.in_all({0: 5, 1: 5, 2: 3}, sharing, {(pool, "DISK_GB"): 5 for pool in "pq"}) == 13


@pytest.mark.parametrize(("of_the_root", "servers"), [({"OWNER_NOVA"}, 1), (set(), 3)])
def test_the_devices_of_another_service_do_not_count_where_the_host_tells_them_apart(of_the_root, servers):
    children = [
        trees.Provider("ours", frozenset(of_the_root), {"GPU": 1}),
        trees.Provider("cyborg", frozenset(), {"GPU": 2}),
    ]
    tree = trees.Tree(trees.Provider("", frozenset(of_the_root), {}), children)
    assert capacity.device_room(tree, [DeviceGroup("GPU", frozenset(), 1)], isolates=False) == servers


def verdict_on_three_nodes(release="2026.2", group=None):
    """Each has room for five servers, and the first two have one service."""
    hosts = [scheduling.host(Random(number), number, kinds=["fake"]) for number in range(3)]
    for number, host in enumerate(hosts):
        host["hypervisor"]["service"]["host"] = name = "aab"[number]
        host |= {"service": {"host": name, "status": "enabled", "state": "up"}, "servers": [f"s{number}"]}
    boot = {
        "flavor": {"name": "f", "vcpus": 1, "ram": 512, "disk": 1},
        "image": {"id": "image", "properties": {}},
        "group": group,
        "hints": {},
        **dict.fromkeys(("zone", "project", "from_volume")),
    }
    judge, request = scheduling.Offline({"hosts": hosts, "aggregates": [], "settings": {}}, release, 5).request(boot)
    return judge.verdict(request)


@pytest.mark.parametrize(
    ("policy", "members", "servers"),
    [("anti-affinity", [], 2), ("anti-affinity", ["s0"], 1), ("affinity", [], 10), ("affinity", ["s0", "s2"], 15)],
)
def test_a_server_group_counts_the_nodes_of_one_service_as_one_host(policy, members, servers):
    assert verdict_on_three_nodes(group={"policy": policy, "members": members, "rules": {}}).capacity == servers


@pytest.mark.parametrize(("release", "having", "doubted"), [("2026.2", 1, 2), ("2026.2", 0, 0), ("2026.1", 1, 0)])
def test_novas_own_trait_is_missed_only_where_nova_may_ask_for_it(monkeypatch, release, having, doubted):
    listing = scheduling.RoomyPlacement.providers

    def providers(self, query):
        return listing(self, query)[: having if query.get("required") == "OWNER_NOVA" else None]

    monkeypatch.setattr(scheduling.RoomyPlacement, "providers", providers)
    assert len(verdict_on_three_nodes(release).filtering.doubted) == doubted
