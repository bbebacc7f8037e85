"""What the real OpenStack client prints is read back as what it was given. No service runs."""

import pytest

from tests.support import core
from tests.support.modules import Failure, check_file, codes, findings
from tests.support.oracle import ask

SPECS = {"hw:cpu_policy": "dedicated", "hw:numa_nodes": "1", "capabilities:cpu_arch": "<or> x86_64 <or> a|b"}
SMALL = {"id": "7", "name": "小さい", "vcpus": 1, "ram": 512, "disk": 1, "ephemeral": 0, "swap": 0, "is_public": True}
LARGE = {**SMALL, "id": "b2c4e6a8-0000-4000-8000-123456789abc", "name": "large", "vcpus": 8, "is_public": False}
BODIES = [SMALL | {"extra_specs": {"hw:pmu": "true"}}, LARGE | {"extra_specs": SPECS}]
PROPERTIES = {
    "hw_cpu_policy": "dedicated",
    "hw_machine_type": "pc-q35-8.2",
    "hw_vif_multiqueue_enabled": "true",
    "os_secure_boot": "required",
    "trait:CUSTOM_A_RATHER_LONG_NAME_THAT_THE_CLIENT_HAS_TO_CUT": "required",
}
IMAGE = {
    "id": "1",
    "name": "router",
    "min_ram": 1024,
    "min_disk": 8,
    "tags": ["a", "b"],
    **PROPERTIES,
    "locations": [{"url": "rbd://" + "x" * 300, "metadata": {"store": "it's"}}],
    "owner_specified.openstack.object": "images/router",
    "owner_specified.openstack.md5": "",
    "description": "Bob's image, rebuilt weekly",
}
FORMATS = {"table": [], "json": ["-f", "json"], "yaml": ["-f", "yaml"], "folded": ["--max-width", "80"]}
CASES = {
    "list": ("flavor list", ["--all"], BODIES),
    "list long": ("flavor list", ["--all", "--long"], BODIES),
    "list folded": ("flavor list", ["--all", "--long", "--max-width", "110"], BODIES),
    "show public": ("flavor show", ["x"], BODIES[0]),
    **{
        f"show {name}": ("flavor show", ["x", *flags], BODIES[1] | {"access": ["p1", "p2"]})
        for name, flags in FORMATS.items()
    },
    **{f"image {name}": ("image show", ["x", *flags], IMAGE) for name, flags in FORMATS.items()},
    **{f"image {width}": ("image show", ["x", "--max-width", str(width)], IMAGE) for width in range(50, 120, 3)},
}


@pytest.fixture(scope="module")
def printed():
    return dict(zip(CASES, ask("client_output", list(CASES.values())), strict=True))


@pytest.mark.parametrize("name", ["flavors.txt", "flavors.csv", "flavors.yml", "flavors.json"])
def test_the_default_table_of_a_listing(printed, name):
    short = [{key: value for key, value in one.items() if key != "swap"} for one in (SMALL, LARGE)]
    assert check_file(name, printed["list"]) == (short, [])
    assert check_file(name, "$ openstack flavor list --long\n" + printed["list long"] + "$ \n") == (BODIES, [])


@pytest.mark.parametrize("form", FORMATS)
def test_one_flavor_as_it_is_shown(printed, form):
    assert check_file("a.yml", printed[f"show {form}"]) == ([BODIES[1] | {"access": ["p1", "p2"]}], [])


def test_the_tables_of_several_calls_in_one_file(printed):
    flavors, found = check_file("a", printed["show public"] + printed["show table"].replace("dedicated", "dedicatde"))
    assert ([one["name"] for one in flavors], codes(found)) == (["小さい", "large"], ["invalid-value"])
    lines = (printed["show public"] + printed["show table"]).splitlines()
    assert "| properties" in lines[found[0]["line"] - 1]
    assert "dedicated" in lines[found[0]["line"] - 1]


def test_a_listing_that_is_folded_or_cut_short_is_refused(printed):
    with pytest.raises(Failure, match=r"line 6: the client has folded.*-f json"):
        check_file("a", printed["list folded"])
    with pytest.raises(Failure, match="rows may be missing"):
        check_file("a", "".join(printed["list"].splitlines(keepends=True)[:-1]))


@pytest.mark.parametrize("case", [name for name in CASES if name.startswith("image")])
def test_an_image_as_it_is_shown(printed, case):
    read = core("flavors.parse.image").parse_image(printed[case])
    assert {name: str(read.get(name)).lower() for name in PROPERTIES} == PROPERTIES
    flavor = {"name": "a", "vcpus": 2, "ram": 512, "disk": 9, "extra_specs": {"hw:cpu_policy": "shared"}}
    found = findings([flavor], image_properties=printed[case])
    assert {(one["code"], one["key"]) for one in found} == {
        ("image-conflict", "hw:cpu_policy"),
        ("image-conflict", "ram"),
    }
