"""The filter numa_fit, with what people give it."""

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import core, plugin

numa_fit = plugin("filter.numa_fit").numa_fit

GIB = 1048576
CELL = {
    "id": 0,
    "shared_cpus": [0, 8],
    "dedicated_cpus": [1, 9, 2, 10],
    "pinned_cpus": [1],
    "siblings": [[0, 8], [1, 9], [2, 10]],
    "pages": [{"size_kb": 4, "total": GIB, "used": 0}, {"size_kb": GIB, "total": 8, "used": 4}],
}
PINNED = {"hw:cpu_policy": "dedicated"}


def flavor(specs, vcpus=1, ram=1024):
    return {"name": "m1", "vcpus": vcpus, "ram": ram, "extra_specs": specs}


def fitting(capacity):
    return {"fits": True, "capacity": capacity, "reason": None}


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (flavor(PINNED, 4), "cell 0 has 3 free pinned CPUs, and 4 are needed"),
        (flavor({"hw:numa_nodes": 2}, 2), "the host has 1 NUMA cell, and 2 are needed"),
        (flavor({"hw:numa_nodes": 1}, 3), "cell 0 has 2 shared CPUs, and 3 are needed"),
        (flavor({"hw:mem_page_size": "1GB"}, ram=5120), "cell 0 has 4 free pages of 1 GiB, and 5 are needed"),
        (flavor({"hw:mem_page_size": "2MB"}), "cell 0 has no pages of 2 MiB"),
        (flavor({"hw:mem_page_size": "large"}, ram=512), "cell 0 has no large pages that add up to 512 MiB"),
        (flavor(PINNED, ram=5120), "cell 0 has 4096 MiB free in small pages, and 5120 MiB are needed"),
        (
            flavor({**PINNED, "hw:cpu_thread_policy": "require"}, 3),
            "cell 0 has 2 free CPUs that the thread policy require can pair with a sibling, and 3 are needed",
        ),
    ],
)
def test_a_refusal_says_what_is_lacking(given, reason):
    assert numa_fit(given, cells=[CELL]) == {"fits": False, "capacity": 0, "reason": reason}


def test_the_ratios_are_novas_unless_given():
    shared = flavor({"hw:numa_nodes": 1})
    assert numa_fit(flavor({"hw:numa_nodes": 1}, ram=512), cells=[CELL]) == fitting(8)
    assert numa_fit(shared, cells=[CELL], cpu_allocation_ratio="16") == fitting(8)
    assert numa_fit(shared, cells=[CELL], cpu_allocation_ratio=16, ram_allocation_ratio="1.5") == fitting(14)


def test_the_image_and_the_release_count():
    assert numa_fit(flavor({}), cells=[CELL], image_properties={"hw_cpu_policy": "dedicated"}) == fitting(3)
    assert numa_fit(flavor(PINNED, ram=4096), cells=[CELL]) == fitting(1)
    assert numa_fit(flavor(PINNED, ram=4096), cells=[CELL], release="caracal") == fitting(2)


NOVAS = {
    **flavor(PINNED),
    "id": "1",
    "disk": 1,
    "swap": "",
    "rxtx_factor": 1.0,
    "description": None,
    "links": [],
    "OS-FLV-EXT-DATA:ephemeral": 0,
    "OS-FLV-DISABLED:disabled": False,
    "os-flavor-access:is_public": True,
}


@pytest.mark.parametrize(
    "given",
    [
        NOVAS,
        {"flavor": NOVAS},
        core("flavors.model").from_nova(NOVAS).as_entry(),
        {"original_name": "m1", "vcpus": 1, "ram": 1024, "extra_specs": PINNED},
        {"Name": "m1", "cpus": "1", "memory_mb": "1024", "properties": PINNED},
        {"vcpus": 1, "ram": 1024, "hw:cpu_policy": "dedicated"},
        {"vcpus": 1, "ram": 1024, "profiles": ["pinned"]},
        {"m1": {"vcpus": 1, "ram": 1024, "extra_specs": PINNED}},
        [flavor(PINNED)],
    ],
)
def test_a_flavor_in_any_form(given):
    assert numa_fit(given, [CELL], profiles={"pinned": PINNED}) == fitting(3)


def test_cells_as_text():
    pages = [{name: str(value) for name, value in one.items()} for one in CELL["pages"]]
    cell = {"id": "0", "shared_cpus": "0,8", "dedicated_cpus": "1-10,^3-8", "pinned_cpus": 1, "pages": pages}
    cell["siblings"] = ["0,8", ["1", "9"], "2,10", "2,10"]
    parse = core("scheduler.hardware.parse").parse_cells
    assert parse([cell]) == parse([CELL])
    assert numa_fit(flavor(PINNED), cells=[{**cell, "siblings": None}]) == fitting(3)


def test_a_flavor_without_a_layout_has_no_limit():
    answer = numa_fit(flavor({}, 64), cells=[CELL])
    assert (answer["fits"], answer["capacity"]) == (True, None)
    assert "no NUMA layout" in answer["reason"]


def test_what_was_not_looked_at_is_said():
    answer = numa_fit(flavor({**PINNED, "pci_passthrough:alias": "gpu:1"}), cells=[CELL])
    assert (answer["capacity"], answer["reason"][:34]) == (3, "PCI devices (gpu) were not checked")
    assert "Did you mean hw:cpu_policy?" in numa_fit(flavor({"hw:cpu_pollicy": "dedicated"}), cells=[CELL])["reason"]


@pytest.mark.parametrize(
    ("specs", "words"),
    [
        ({"hw:numa_nodes": 2}, "cannot be split evenly"),
        ({"hw:cpu_policy": "pinned"}, "cannot be 'pinned'"),
        ({"hw:cpu_thread_policy": "require"}, "needs dedicated CPUs"),
    ],
)
def test_a_flavor_that_cannot_boot_does_not_fit(specs, words):
    answer = numa_fit(flavor(specs), cells=[CELL])
    assert (answer["fits"], answer["capacity"]) == (False, 0)
    assert words in answer["reason"]


def test_the_filter_can_pass_what_the_host_refuses():
    cell = {**CELL, "shared_cpus": CELL["dedicated_cpus"]}
    specs = {**PINNED, "hw:cpu_thread_policy": "isolate", "hw:emulator_threads_policy": "isolate"}
    answer = numa_fit(flavor(specs), cells=[cell])
    assert (answer["fits"], answer["capacity"]) == (True, 0)
    assert "a core of cell 0 that is partly pinned" in answer["reason"]


def test_a_host_without_cells_takes_no_layout():
    assert numa_fit(flavor(PINNED), cells=[])["reason"] == "the host reports no NUMA cells, and 1 is needed"


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (None, "cells is missing"),
        (CELL, "cells is a mapping"),
        (["0-3"], "cells, entry 1 is '0-3'"),
        ([CELL, CELL], "entry 2: an earlier cell has the id 0"),
        ([CELL, {**CELL, "id": 1}], "CPU 0 is in an earlier cell"),
        ([{**CELL, "id": None}], "id is missing"),
        ([{**CELL, "pined_cpus": []}], "Did you mean pinned_cpus"),
        ([{**CELL, "pinned_cpus": [0]}], "CPU 0 is in pinned_cpus and not in dedicated_cpus"),
        ([{"id": 0, "pages": []}], "neither shared_cpus nor dedicated_cpus"),
        *(([{**CELL, "shared_cpus": bad}], "shared_cpus holds") for bad in ("3-1", "0-99999999999", [-1], [[0]], True)),
        ([{**CELL, "siblings": [0, 8]}], "Give a list for each core"),
        ([{**CELL, "siblings": ["0", "0,8"]}], "CPU 0 in two cores"),
        ([{**CELL, "pages": None}], "pages is missing"),
        ([{**CELL, "pages": [{"size_kb": 0, "total": 1}]}], "pages, entry 1: size_kb is '0'"),
        ([{**CELL, "pages": [{"size_kb": 4, "total": "many"}]}], "total is 'many'"),
        ([{**CELL, "pages": CELL["pages"] * 2}], "size_kb 4 twice"),
    ],
)
def test_bad_cells_are_named(cells, words):
    with pytest.raises(AnsibleFilterError, match=words):
        numa_fit(flavor(PINNED), cells=cells)


@pytest.mark.parametrize(
    ("given", "options", "words"),
    [
        ("m1.small", {}, "The flavor is 'm1.small'"),
        (None, {}, "The flavor is empty"),
        ({}, {}, "0 flavors were given"),
        ([flavor({}), {**flavor({}), "name": "m2"}], {}, "2 flavors were given"),
        ({"name": "m1", "vcpus": 1}, {}, "without vcpus and ram"),
        (flavor({}, vcpus="two"), {}, "vcpus is 'two'"),
        *((flavor({}), {"cpu_allocation_ratio": bad}, "cpu_allocation_ratio") for bad in (0, -1, "nan", "inf", "x")),
        (flavor({}), {"cpu_ratio": 2}, "cpu_ratio is not an option"),
        (flavor({}), {"release": "zed"}, "no supported OpenStack release"),
        (flavor({}), {"image_properties": {"hw_cpu_policy": "x"}}, "hw_cpu_policy is 'x'"),
    ],
)
def test_other_bad_input_is_named(given, options, words):
    with pytest.raises(AnsibleFilterError, match=words):
        numa_fit(given, cells=[CELL], **options)
