"""Seeded hosts and requests, judged by us and by the filters and claims of each release's own Nova."""

from collections import Counter
from itertools import chain, islice
from random import Random
from typing import NamedTuple

import pytest

from tests.support import core
from tests.support import hardware as seeded
from tests.support.oracle import JUDGED_RELEASES, ask
from tests.support.sweeps import sweep

api, flavors, releases = core("scheduler.hardware.api"), core("flavors.api"), core("releases")

# For each release: cases as they come, and then further ones of which only the rare kinds go to Nova.
AS_THEY_COME = sweep(40, 1000, "HARDWARE_CASES")
OF_EACH_KIND = sweep(2, 20)
FLEET_HOSTS = sweep(15, 200)
KINDS = {"fits", "full", "bad alias", *api.Cause} - {api.Cause.UNDECIDED, api.Cause.ORDER_CLAIM}


def request_of(entry, properties, release, aliases):
    """None for a flavor with errors, which tests of the boot rules hold against Nova."""
    target = releases.Target((release,), "stated")
    checker = flavors.BootImage(image_properties=properties).permissive_checker({}, target).by_release[release]
    flavor = flavors.read_one_flavor(entry)
    if core("findings").errors_in(checker.check(flavor)):
        return None
    return api.hardware_request(flavor, checker.image, release, aliases)


class Judged(NamedTuple):
    case: dict
    request: object
    fit: object

    @property
    def kind(self):
        if self.request.refusal:
            return "bad alias"
        if self.fit.refusal:
            return self.fit.refusal.cause
        return "fits" if self.fit.capacity == self.case["most"] else "full"


def sorted_anew(random):
    """Too rare to be drawn. The filter starts with the cell that has no device. An older host starts with the other,
    settles on its pages, finds no CPU there, and then no such pages in the first."""
    cells = [
        {"id": number, "socket": 0, "shared_cpus": cpus, "siblings": [[0]], "used_vcpus": 0, "memory_mb": size}
        | {"dedicated_cpus": [], "pinned_cpus": [], "pages": [{"size_kb": size, "total": 4096, "used": 0}]}
        for number, cpus, size in ((0, [0], seeded.LARGE), (1, [], seeded.HUGE))
    ]
    pool = {"address": "0000:01:00.0", "vendor_id": "10de", "product_id": "20b5", "device_type": "type-PCI", "tags": {}}
    for cell in cells:
        cell["pages"].append({"size_kb": seeded.SMALL, "total": 0, "used": 0})
    host = seeded.host(random) | {"cells": cells, "pci_pools": [pool | {"numa_node": 1, "free": 1}]}
    host |= {"packs_cells": False, "cpu_allocation_ratio": None}
    flavor = {"name": "f", "vcpus": 1, "ram": 1024, "disk": 1, "extra_specs": {"hw:mem_page_size": "large"}}
    return seeded.case(random) | {"host": host, "flavor": flavor, "image": {}, "numa_filter": True}


def judged(random, release):
    for case in chain([sorted_anew(Random(0))], iter(lambda: seeded.case(random), None)):
        aliases = api.read_aliases(case["aliases"], release, in_placement=case["in_placement"])
        request = request_of(case["flavor"], case["image"], release, aliases)
        if request and (request.needs_hardware or request.refusal):
            hardware = api.parse_hardware(case["host"]).with_placement(case["free_in_placement"])
            yield Judged(case, request, api.judge(request, hardware, case["most"], numa_filter=case["numa_filter"]))


def chosen(release):
    kinds, found = Counter(), []
    for number, one in enumerate(islice(judged(Random(int(release)), release), AS_THEY_COME + 2000 * OF_EACH_KIND)):
        if number < AS_THEY_COME or kinds[one.kind] < OF_EACH_KIND:
            kinds[one.kind] += 1
            found.append(one)
        elif all(kinds[kind] >= OF_EACH_KIND for kind in KINDS):
            break
    return found


def fleet_and_requests(release):
    random = Random(0)
    hosts, aliases = [seeded.host(random) | {"packs_cells": False} for _ in range(FLEET_HOSTS)], seeded.aliases(random)
    drawn = [seeded.request(random, with_devices=number % 3 == 0, most_nodes=2) for number in range(30)]
    requests = [request_of(*one, release, api.read_aliases(aliases, release)) for one in drawn]
    kept = [(one, request) for one, request in zip(drawn, requests, strict=True) if request and request.needs_hardware]
    return {"hosts": hosts, "aliases": aliases, "requests": [one for one, _ in kept]}, [one for _, one in kept]


class Sweep(NamedTuple):
    pairs: list
    fleet: dict
    requests: list
    passed_by_nova: list


@pytest.fixture(scope="module", params=JUDGED_RELEASES)
def swept(request):
    release = releases.release_named(request.param)
    ours, (fleet, requests) = chosen(release), fleet_and_requests(release)
    answer = ask("nova_hardware", {"cases": [one.case for one in ours], "fleet": fleet}, request.param)
    return Sweep(list(zip(ours, answer["cases"], strict=True)), fleet, requests, answer["fleet"])


def placed(swept):
    return [(one, nova) for one, nova in swept.pairs if not one.request.refusal and "refused" not in nova]


def test_the_cases_reach_both_verdicts_and_every_cause(swept):
    of_older = {api.Cause.ORDER_CLAIM} if swept.requests[0].release < releases.Release.HIBISCUS else set()
    assert {one.kind for one, _ in swept.pairs} == KINDS | of_older
    assert [one for one, _ in swept.pairs if "cut short" in str(one.fit.unchecked)] == []


def test_the_same_aliases_are_refused(swept):
    assert [(one, nova) for one, nova in swept.pairs if bool(one.request.refusal) != ("refused" in nova)] == []


def test_the_filters_pass_the_same_hosts(swept):
    def agrees(one, nova):
        step = one.fit.refusal.cause.step if one.fit.refusal else None
        if step == api.PCI:
            return not nova["pci_passes"]
        if one.kind is api.Cause.PASSED_OVER and one.request.device_groups:
            # The filter carries its confusion from one of Placement's candidates to the next, and may then hit on the
            # cells. The host's claim starts afresh, and misses them again.
            return nova["capacity"] == 0
        return nova["passes"] == (step != api.NUMA) or not one.case["numa_filter"]

    assert [pair for pair in placed(swept) if not agrees(*pair)] == []


def test_as_many_servers_are_claimed(swept):
    assert [(one, nova) for one, nova in placed(swept) if one.fit.capacity != nova["capacity"]] == []


def test_placement_is_asked_for_the_same_devices(swept):
    def groups(request):
        return [[name, sorted(traits)] for name, traits, count in request.device_groups for _ in range(count)]

    assert any(nova["groups"] for _, nova in placed(swept))
    assert [(one, nova) for one, nova in placed(swept) if groups(one.request) != nova["groups"]] == []


def test_each_request_passes_the_same_hosts_of_a_fleet(swept):
    hosts = [api.parse_hardware(one) for one in swept.fleet["hosts"]]
    refusals = [[api.judge(request, host, 1).refusal for host in hosts] for request in swept.requests]
    assert [[not one or one.cause.step == api.CLAIM for one in row] for row in refusals] == swept.passed_by_nova
