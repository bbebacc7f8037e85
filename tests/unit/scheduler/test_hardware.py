"""What the comparison with Nova's code cannot show: the words, what is left unchecked, and the end of absurd input."""

import json
from random import Random

import pytest

from tests.support import core
from tests.support import hardware as seeded

api, model = core("scheduler.hardware.api"), core("scheduler.hardware.model")
Flavor, Release = core("flavors.api").Flavor, core("releases").Release
GPU = {"name": "gpu", "vendor_id": "10de", "product_id": "20b5"}
ALIAS = "pci_passthrough:alias"
PINNED = {"hw:cpu_policy": "dedicated"}


def request(specs, vcpus=1, ram=1024, aliases=(GPU,), release=Release.HIBISCUS, in_placement=False):
    known = api.read_aliases(aliases, release, in_placement=in_placement)
    return api.hardware_request(Flavor("m1", vcpus=vcpus, ram=ram, extra_specs=specs), None, release, known)


def host(cpus, gpus=(), **more):
    """`cpus` has the size of each cell, and `gpus` the cell of each device."""
    sets = [frozenset(range(1000 * cell, 1000 * cell + count)) for cell, count in enumerate(cpus)]
    cells = [model.Cell(cell, one, one, pages=(model.Pages(4, 2**40),), socket=0) for cell, one in enumerate(sets)]
    pools = [
        model.Pool(f"0000:{bus:02x}:00.0", "10de", "20b5", numa_node=cell, resource_class="CUSTOM_PCI_10DE_20B5")
        for bus, cell in enumerate(gpus)
    ]
    return api.Hardware(tuple(cells), tuple(pools), **more)


def test_hardware_comes_back_from_its_plain_data():
    random = Random(1)
    for hardware in [api.parse_hardware(seeded.host(random, in_placement=True)) for _ in range(20)]:
        assert api.parse_hardware({"changed": False, **json.loads(json.dumps(hardware.as_dict()))}) == hardware


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"pci_pools": "none"}, "pci_pools is 'none'"),
        ({"pci_pools": [{"free": 1}]}, "pci_pools, entry 1: address is empty"),
        ({"pci_pools": [{"device_type": "PF"}]}, "device_type is 'PF'"),
        ({"packs_cells": "often"}, "packs_cells is 'often'"),
        ({"ram_allocation_ratio": "x"}, "ram_allocation_ratio is 'x'"),
    ],
)
def test_bad_hardware_is_named(change, words):
    with pytest.raises(core("errors").InputError, match=words):
        api.parse_hardware({"cells": []} | change)


def test_like_flavors_are_one_request():
    assert len({request(PINNED), request({"resources:PCPU": "1", "hw:numa_nodes": "1"}), request({})}) == 2
    assert [request(specs).needs_hardware for specs in ({}, PINNED, {ALIAS: "gpu:1"})] == [False, True, True]


def test_an_undefined_alias_refuses_the_request():
    refusal = request({ALIAS: "gup:1"}).refusal
    assert (refusal.code.label, refusal.suggestion) == ("unknown-alias", "gpu")


def test_one_bad_alias_refuses_every_request_for_a_device():
    aliases = [GPU, '{"name": "nic", "vendor_id": "15b3", "product_id": "101d", "device_type": "type-pf"}']
    assert "'nic': Nova refuses device_type 'type-pf'" in request({ALIAS: "gpu:1"}, aliases=aliases).refusal.text
    assert request(PINNED, aliases=aliases).refusal is None


def test_a_refusal_of_devices_names_the_alias():
    def reason(specs, hardware):
        return api.judge(request(specs), hardware).refusal.reason

    assert reason({ALIAS: "gpu:1"}, host([4])) == "the host offers no device for the PCI alias gpu"
    assert reason({ALIAS: "gpu:5"}, host([4], [0] * 4)) == (
        "the host has 4 free devices for the PCI alias gpu, and 5 are needed"
    )
    assert reason({ALIAS: "gpu:1", **PINNED}, host([4, 0], [1])) == (
        "cell 0 has room, but for the PCI alias gpu the NUMA policy legacy allows 0 free devices there, and 1 is needed"
    )


def test_the_nearest_miss_is_the_one_that_is_told():
    near, far = (api.judge(request(PINNED, 8), host(cpus)).refusal for cpus in ([1, 7, 2], [2, 1]))
    assert near.reason == "cell 1 has 7 free pinned CPUs, and 8 are needed"
    assert (near.shortfall, far.shortfall) == (1 / 8, 6 / 8)
    two = api.judge(request({**PINNED, "hw:numa_nodes": "2"}, 8), host([4, 1, 3])).refusal
    assert two.reason == "cell 2 has 3 free pinned CPUs, and 4 are needed (for node 1 of the guest's 2)"


def test_a_device_that_placement_holds_back_is_not_counted():
    wanted, hardware = request({ALIAS: "gpu:1", **PINNED}, in_placement=True), host([4, 0], [0, 1])
    assert api.judge(wanted, hardware).capacity == 1
    assert api.judge(wanted, hardware.with_placement({"0000:01:00.0": 1})).refusal.cause is api.Cause.AFFINITY


def test_isolated_groups_need_a_provider_each():
    pools = [
        pool._replace(device_type="type-VF", free=free)
        for pool, free in zip(host([4], [0, 0]).pci_pools, (5, 1), strict=True)
    ]
    hardware, isolated = api.Hardware(pci_pools=tuple(pools)), {"group_policy": "isolate"}
    assert api.judge(request({ALIAS: "gpu:2"}, in_placement=True), hardware).capacity == 3
    assert api.judge(request({ALIAS: "gpu:2", **isolated}, in_placement=True), hardware).capacity == 1
    assert (
        "separate providers"
        in api.judge(request({ALIAS: "gpu:3", **isolated}, in_placement=True), hardware).refusal.reason
    )


def test_what_cannot_be_judged_is_unchecked():
    unread = api.parse_hardware({"cells": host([4]).as_dict()["cells"]})
    assert api.judge(request({ALIAS: "gpu:1", **PINNED}), unread) == (
        4,
        None,
        ("The host's PCI devices were not read.",),
    )
    assert "only its driver" in api.judge(request(PINNED), host([]), 1, numa_filter=False).unchecked[0]
    blind = api.judge(request({ALIAS: "gpu:1", **PINNED}, in_placement=True), host([4, 0], [0, 1]), numa_filter=False)
    assert "far from the guest's cells" in blind.unchecked[0]
    misplaced = api.judge(uneven([1, 1, 9]), host([4] * 3))
    assert misplaced.fits
    assert "on a cell without room" in misplaced.unchecked[0]


def uneven(sizes):
    specs, first = {**PINNED, "hw:numa_nodes": str(len(sizes))}, 0
    for node, size in enumerate(sizes):
        specs |= {f"hw:numa_cpus.{node}": f"{first}-{first + size - 1}", f"hw:numa_mem.{node}": "1"}
        first += size
    return request(specs, first, len(sizes))


def nodes(count, specs=PINNED, **more):
    return request({**specs, "hw:numa_nodes": str(count)}, count, count, **more)


@pytest.mark.parametrize(
    ("wanted", "hardware", "outcome"),
    [
        (nodes(128), host([4] * 16), api.Cause.TOO_FEW_CELLS),
        (nodes(2**30), host([4] * 16), api.Cause.TOO_FEW_CELLS),
        (nodes(16, {**PINNED, "hw:emulator_threads_policy": "isolate"}), host([4] * 15 + [0]), api.Cause.PINNED_CPUS),
        (nodes(8, {**PINNED, ALIAS: "gpu:1"}), host([4] * 15 + [0], [15]), api.Cause.AFFINITY),
        (nodes(128), host([4] * 256), 8),
        (uneven([9] + [1] * 15), host([4] * 16), api.Cause.PINNED_CPUS),
        (request(PINNED, 2**31 - 1), host([4] * 16), api.Cause.PINNED_CPUS),
        (request({ALIAS: f"gpu:{10**30}"}, in_placement=True), host([4], [0] * 64), api.Cause.DEVICES),
        (
            request({ALIAS: "gpu:40", **PINNED}, in_placement=True),
            host([4] * 2, [0, 1] * 32),
            api.Cause.AFFINITY,
        ),
        (request({"hw:numa_nodes": "1"}), host([4] * 2, cpu_allocation_ratio=10**6), 8 * 10**6),
    ],
)
def test_absurd_input_gets_its_answer_with_no_search_cut_short(wanted, hardware, outcome):
    fit = api.judge(wanted, hardware)
    assert (fit.refusal.cause if fit.refusal else fit.capacity, fit.unchecked) == (outcome, ())


def test_a_search_that_would_never_end_is_cut_short_and_says_so():
    hopeless = api.judge(nodes(8, {**PINNED, ALIAS: "gpu:9"}), host([4] * 32, range(32)))
    assert (hopeless.refusal.cause, len(hopeless.unchecked)) == (api.Cause.UNDECIDED, 1)
    endless = api.judge(nodes(2, {}), host([4] * 3, cpu_allocation_ratio=10**6))
    assert endless.capacity > 10_000
    assert endless.unchecked == ("The count of servers was cut short, so more may fit.",)


@pytest.mark.parametrize(("devices", "cause"), [([], api.Cause.NO_DEVICE), ([0], api.Cause.TOO_FEW_CELLS)])
def test_a_missing_device_is_told_before_too_few_cells(devices, cause):
    assert api.judge(nodes(2, {ALIAS: "gpu:1"}), host([4], devices)).refusal.cause == cause
