import random
import string

import pytest

from tests.support import core
from tests.support.modules import findings

REGISTRY = core("flavors.registry.lookup").Registry()


def suggestion(key, value="1"):
    found = findings([{"name": "f", "extra_specs": {key: value}}])
    return next((one["suggestion"] for one in found if one["key"] == key and one["suggestion"]), None)


@pytest.mark.parametrize(
    ("typed", "value", "meant"),
    [
        ("HW:cpu_policy", "dedicated", "hw:cpu_policy"),
        ("hww:cpu_policy", "dedicated", "hw:cpu_policy"),
        ("hw_cpu_policy", "dedicated", "hw:cpu_policy"),
        ("cpu_policy", "dedicated", "hw:cpu_policy"),
        ("hw:cpu_threads_policy", "prefer", "hw:cpu_thread_policy"),
        ("hw:cpu_maxsockets", "1", "hw:cpu_max_sockets"),
        ("hw:numa_cpu.12", "0", "hw:numa_cpus.12"),
        ("hw:numa_cpus_1", "0", "hw:numa_cpus.1"),
        ("hw_numa_mem.1", "1", "hw:numa_mem.1"),
        ("numa_mem.1", "1", "hw:numa_mem.1"),
        ("hw:rng_allowed", "true", "hw_rng:allowed"),
        ("disk_total_iops_sec", "1", "quota:disk_total_iops_sec"),
        ("hw:disk_total_iops_sec", "1", "quota:disk_total_iops_sec"),
        ("quotas:cpu_shares", "1", "quota:cpu_shares"),
        ("resource:CUSTOM_X", "1", "resources:CUSTOM_X"),
        ("resource1:VGPU", "1", "resources1:VGPU"),
        ("resourcess:VGPU", "1", "resources:VGPU"),
        ("resources:vcpu", "1", "resources:VCPU"),
        ("resources:baremetal-gold", "1", "resources:CUSTOM_BAREMETAL_GOLD"),
        ("resources_CUSTOM_X", "1", "resources:CUSTOM_X"),
        ("traits:CUSTOM_X", "required", "trait:CUSTOM_X"),
        ("traits:HW_CPU_X86_AVX2", "required", "trait:HW_CPU_X86_AVX2"),
        ("traits:custom_x", "required", "trait:CUSTOM_X"),
        ("trait:custom_gold", "required", "trait:CUSTOM_GOLD"),
        ("trait:CUSTMO_GOLD", "required", "trait:CUSTOM_GOLD"),
        ("trait_nic:HW_NIC_SRIVO", "required", "trait_nic:HW_NIC_SRIOV"),
        ("HW_CPU_X86_AVX2", "required", "trait:HW_CPU_X86_AVX2"),
        ("CUSTOM_GOLD", "1", "resources:CUSTOM_GOLD"),
        ("aggregate_instance_extra_spec:ssd", "true", "aggregate_instance_extra_specs:ssd"),
        ("capability:cpu_arch", "x86_64", "capabilities:cpu_arch"),
        ("hide_hypervisor", "true", "hw:hide_hypervisor_id"),
        ("hide_hypervisor_idd", "true", "hw:hide_hypervisor_id"),
        ("hw:numa_mempolicy", "strict", None),
        ("scs:name-v2", "SCS-2V-4", None),
        ("catalog:id", "1", None),
        ("site:TIER", "1", None),
        (":category", "general", None),
    ],
)
def test_keys(typed, value, meant):
    assert suggestion(typed, value) == meant


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("hw:cpu_policy", "Dedicated", "dedicated"),
        ("hw:cpu_policy", "dedictaed", "dedicated"),
        ("hw:emulator_threads_policy", "shared", "share"),
        ("hw:tpm_version", "2", "2.0"),
        ("hw:tpm_model", "crb", "tpm-crb"),
        ("trait:CUSTOM_X", "require", "required"),
        ("hw:pmu", "ture", "true"),
        ("hw:mem_page_size", "Large", "large"),
        ("hw:mem_page_size", "1G", "1GB"),
        ("hw:mem_page_size", "2mb", "2MB"),
        ("hw:mem_page_size", "1 GB", "1GB"),
        ("hw:cpu_realtime_mask", "1, 2", "1,2"),
        ("quota:cpu_shares", "1024.0", "1024"),
        ("hw:cpu_policy", "fast", None),
    ],
)
def test_values(key, typed, meant):
    assert suggestion(key, typed) == meant


def mistyped(dice, key):
    at, letter = dice.randrange(len(key) - 1), dice.choice(string.ascii_lowercase)
    before, here, after = key[:at], key[at], key[at + 1 :]
    edits = ["", here * 2, letter, letter + here, here.swapcase()]
    return dice.choice([*(before + edit + after for edit in edits), before + after[0] + here + after[1:]])


FAMILIES = {
    "fixed": [one.name for one in REGISTRY.definitions if not one.parameters and one.status != "deprecated"],
    "numbered": [f"hw:numa_{kind}.{node}" for kind in ("cpus", "mem") for node in (0, 1)],
    "traits": [f"trait:{name}" for name in core("standard_names").standard_traits()],
    "resources": [f"resources:{name}" for name in core("standard_names").standard_resource_classes()],
}


@pytest.mark.parametrize("family", FAMILIES)
def test_97_in_100_single_typos_lead_back_to_the_key(family):
    dice = random.Random(97)
    suggester = core("flavors.registry.suggestions").Suggester(REGISTRY)
    typos = [(mistyped(dice, key), key) for key in dice.choices(FAMILIES[family], k=1500)]
    typos = [(typo, key) for typo, key in typos if not REGISTRY.find(typo)]
    missed = [(typo, got) for typo, key in typos if (got := suggester.intended_key(typo, "1")) != key]
    assert len(typos) > 1000
    assert len(missed) <= 0.03 * len(typos), missed[:20]
