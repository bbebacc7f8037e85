"""The keys and names of the Sovereign Cloud Stack."""

import pytest

from tests.support.modules import check_file, codes, findings

SCS = {"definitions": [{"include": "scs"}]}
CATALOG = """\
reference: [{field: public, default: true}, {field: disabled, default: false}, {field: disk}]
mandatory:
  - {name: SCS-6T-12-40p, cpus: 6, ram: 12288, disk: 40, scs:cpu-type: dedicated-thread, scs:disk0-type: nvme,
     scs:name-v1: "SCS-6T:12:40p", scs:name-v2: SCS-6T-12-40p, scs:name-v7: SCS-4V-8-20s}
"""


def check(name, vcpus=2, ram=4096, disk=0, specs=None, **options):
    return findings([{"name": name, "vcpus": vcpus, "ram": ram, "disk": disk, "extra_specs": specs}], **options)


def test_one_setting_makes_a_catalog_pass_and_the_error_names_it():
    assert check_file("a.yml", CATALOG, **SCS)[1] == []
    found = check_file("a.yml", CATALOG)[1]
    assert [(one["code"], "{include: scs}" in one["message"]) for one in found] == [("unknown-key", True)] * 5


@pytest.mark.parametrize(
    ("specs", "code", "meant"),
    [
        ({"scs:cpu-type": "shared-cores"}, "invalid-value", "shared-core"),
        ({"scs:cpu_type": "shared-core"}, "unknown-key", "scs:cpu-type"),
        ({"scs:disk1-type": "SSD"}, "invalid-value", "ssd"),
        ({"scs:name-v2": "SCS-2-4"}, "invalid-value", None),
    ],
)
def test_a_mistake_in_a_key(specs, code, meant):
    assert [(one["code"], one["suggestion"]) for one in check("a", specs=specs, **SCS)] == [(code, meant)]


@pytest.mark.parametrize(
    ("name", "sizes", "keys"),
    [
        ("SCS-2V-4", {}, []),
        ("SCS-2Li-3.5uo-3x10s_kvm_z3h_GNa-64-24_ib", {"ram": 3584, "disk": 10}, []),
        ("SCS-2C:4:10n-bms-z3", {"disk": 10}, []),
        ("SCS-2V-4-n", {"disk": 30}, []),
        ("SCS-2V-4-_ib", {"disk": 30}, []),
        ("SCS-2V-4-10", {"vcpus": None, "ram": None, "disk": None}, []),
        ("SCS-4V-4", {}, ["vcpus"]),
        ("SCS-2V-4", {"ram": 4000}, ["ram"]),
        ("SCS-2V:8:20", {}, ["ram", "disk"]),
        ("SCS-1V-2_ib", {"disk": 5}, ["vcpus", "ram", "disk"]),
        ("SCS-2C-4", {"specs": {"scs:cpu-type": "shared-core"}}, ["scs:cpu-type"]),
        ("SCS-2V-4-5s", {"disk": 5, "specs": {"scs:disk0-type": "network"}}, ["scs:disk0-type"]),
        ("SCS-2V-4-5s", {"disk": 5, "specs": {"scs:disk0-type": "nvme", "scs:cpu-type": "dedicated-core"}}, []),
        ("SCS-4V-4", {"specs": {"scs:name-v1": "SCS-4V:4"}}, ["vcpus"]),
        ("general", {"specs": {"scs:name-v1": "SCS-2V:8", "scs:name-v2": "SCS-1V-2"}}, ["scs:name-v1"]),
        ("SCS-2iV-4", {}, ["name"]),
    ],
)
def test_a_name_against_the_flavor(name, sizes, keys):
    assert [(one["code"], one["key"]) for one in check(name, **sizes, **SCS)] == [("scs-name", key) for key in keys]


def test_without_the_setting_only_a_true_scs_name_is_judged():
    assert (codes(check("SCS-4V-4")), check("SCS-test"), check("SCS-4V-4", validation="off")) == (["scs-name"], [], [])


def test_a_definition_of_the_site_wins():
    own = {"name": "scs:cpu-type", "value": {"enum": ["ours"]}}
    assert check("a", specs={"scs:cpu-type": "ours"}, definitions=[*SCS["definitions"], own]) == []


def test_only_what_is_shipped_can_be_included():
    with pytest.raises(Exception, match=r"include is 'csc'\. Give scs"):
        check("a", definitions=[{"include": "csc"}])
