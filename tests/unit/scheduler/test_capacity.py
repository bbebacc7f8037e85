"""Counting servers, against a search of every way to place them."""

from itertools import product
from random import Random

from tests.support import core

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
