"""Modes, warnings and the form of a finding. The boot errors are held against Nova in tests/integration."""

import random

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import core
from tests.support.modules import codes, findings


def check(specs, **options):
    return findings([{"name": "m1.rt", "vcpus": 4, "ram": 4096, "disk": 1, "extra_specs": specs}], **options)


def test_a_finding_names_the_thing_the_cause_and_the_way_out():
    (finding,) = check({"hw:cpu_thread_policy": "require"})
    assert finding.pop("message") == (
        "m1.rt: hw:cpu_thread_policy=require needs dedicated CPUs, so no server of this flavor can boot. "
        "Set hw:cpu_policy=dedicated."
    )
    assert finding.keys() == {"severity", "code", "subject", "key", "suggestion"}
    assert (finding["severity"], finding["subject"], finding["key"]) == ("error", "m1.rt", "hw:cpu_thread_policy")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"scs:name": "error", "hw:pmu": "error"}),
        ({"validation": "permissive"}, {"scs:name": "warning", "hw:pmu": "error"}),
        ({"validation": "off"}, {}),
        ({"validation": False}, {}),
        ({"allow": ["scs:*", "hw:*"]}, {"hw:pmu": "error"}),
        ({"ignore": ["invalid-value"]}, {"scs:name": "error"}),
    ],
)
def test_modes(options, expected):
    assert {one["key"]: one["severity"] for one in check({"scs:name": "x", "hw:pmu": "maybe"}, **options)} == expected


@pytest.mark.parametrize(
    ("specs", "code", "suggestion"),
    [
        ({"hide_hypervisor_id": "yes"}, "deprecated-key", "hw:hide_hypervisor_id"),
        ({"hw:cpu_sockets": 3, "hw:cpu_cores": 2}, "topology-ignored", None),
        ({"hw:numa_nodes": 1, "hw:numa_cpus.1": "0-3"}, "no-effect", None),
        ({"hw:mem_page_size": "2Mb"}, "misleading-value", "2MB"),
        ({"hw:mem_encryption": True}, "image-needed", None),
        ({"hw_rng:rate_period": 24}, "missing-dependency", None),
        ({"quota:cpu_period": 999}, "driver-refuses", None),
        ({"quota:disk_total_iops_sec": 200, "quota:disk_read_iops_sec": 100}, "driver-refuses", None),
        ({"resourcess:VGPU": 1}, "suspect-group", "resources:VGPU"),
    ],
)
def test_what_works_but_misleads_is_a_warning(specs, code, suggestion):
    assert [(one["severity"], one["code"], one["suggestion"]) for one in check(specs)] == [
        ("warning", code, suggestion)
    ]


@pytest.mark.parametrize(
    "specs",
    [
        {"hw:cpu_max_sockets": 2, "hw:cpu_max_cores": 4},
        {"hw:maxphysaddr_mode": "emulate", "hw:maxphysaddr_bits": 42},
        {f"capabilities:{key}": "x" for key in ("cpu_arch", "boot_mode", "boot_option", "profile", "raid_level")},
    ],
)
def test_keys_that_work_although_some_nova_refuses_them(specs):
    assert check(specs) == []


def test_every_mistake_is_reported_at_once():
    specs = {"hww:pmu": "true", "hw:cpu_policy": "Dedicated", "hw:numa_nodes": 3, "hw:locked_memory": True}
    assert codes(check(specs)) == ["invalid-value", "locked-memory", "numa-split", "unknown-key"]


def test_an_image_whose_numa_list_nova_cannot_read_is_a_conflict():
    assert codes(check({}, image_properties={"hw_numa_cpus.0": "6-5"})) == ["image-conflict"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"validation": "lax"}, "strict, permissive, off"),
        ({"alow": []}, "Did you mean allow"),
        ({"ignore": ["unknown_key"]}, "Did you mean unknown-key"),
        ({"image_properties": {"hw_numa_mem.0": "much"}}, "hw_numa_mem.0 is 'much'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(AnsibleFilterError, match=message):
        check({}, **options)


def test_no_odd_value_of_any_key_gives_a_traceback():
    dice = random.Random(5)
    keys = [one.name for one in core("flavors.registry.lookup").BUILT_IN if one.name.startswith("hw:")]
    keys = [key.replace("{num}", "0") for key in keys] + ["resources:VCPU", "resources:PCPU", "pci_passthrough:alias"]
    values = [
        "",
        " ",
        "0",
        "-1",
        " 2",
        "1_0",
        "٢",
        "²",
        "9" * 200,
        "0-" + "9" * 30,
        "^",
        "1e9",
        "true",
        "mixed",
        [],
        {},
    ]
    reached = set()
    for _ in range(4000):
        flavor = {"name": "f", "vcpus": dice.choice((None, 1, 2**31 - 1)), "ram": dice.choice((None, 4096))}
        flavor["extra_specs"] = {key: dice.choice(values) for key in dice.sample(keys, 3)}
        image = {key.replace(":", "_"): dice.choice(values) for key in dice.sample(keys, 2)}
        try:
            reached.update(codes(findings([flavor], image_properties=dice.choice((None, image)))))
        except AnsibleFilterError as error:
            reached.add(str(error).partition(":")[0])
    assert {"invalid-value", "numa-split", "image_properties"} <= reached


@pytest.mark.parametrize("allow", ["a:*, b:*", "a:*\nb:*\n", ["a:*", " b:* "]])
def test_allow_may_be_text_and_its_advice_names_the_settings_of_a_site(allow):
    specs = dict.fromkeys(("a:x", "b:x", "own:x"), "1")
    (found,) = findings([{"name": "m", "extra_specs": specs}], allow=allow)
    assert (found["key"], "flavors_allow in its settings.yml" in found["message"]) == ("own:x", True)
