"""What only a host refuses. tests/integration/node/test_boots.py boots the same cases."""

import pytest

from tests.support.libvirt_flavors import BITS, CASES, EMULATE, ERROR, IOMMU, PASSTHROUGH, PC, SOUND, WARNING, Case


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_verdict(case):
    assert case.checked() == case.verdict, case.findings()


ARM = {"hw_architecture": "aarch64"}


@pytest.mark.parametrize(
    ("case", "key"),
    [
        (Case(PASSTHROUGH, ERROR, "only for x86", ARM), "hw:maxphysaddr_mode"),
        (Case(PASSTHROUGH | {"trait:HW_ARCH_AARCH64": "required"}, ERROR, "only for x86"), "hw:maxphysaddr_mode"),
        (Case({IOMMU: "smmuv3"}, WARNING, "only x86 has", {"hw_emulation_architecture": "aarch64"}), IOMMU),
        (Case({SOUND: "sb16"}, WARNING, "ISA", ARM), SOUND),
        (Case({"quota:cpu_shares": "10001"}, WARNING, "cgroup version"), "quota:cpu_shares"),
        (Case({"os:secure_boot": "required"}, WARNING, "q35", PC | {"hw_firmware_type": "uefi"}), "os:secure_boot"),
        (Case(EMULATE | {BITS: "47"}, WARNING, "lscpu"), BITS),
        (Case(EMULATE | {BITS: "40"}, WARNING, "Use 41", ram=2**20), BITS),
        (Case({"quota:vif_shares_share": "1", "quota:vif_shares_level": "low"}, WARNING, "VMware"), None),
    ],
    ids=str,
)
def test_what_the_node_cannot_show(case, key):
    (found,) = case.findings()
    assert (found["severity"], case.refusal in found["message"]) == (case.verdict, True)
    assert found["key"] == (key or next(iter(case.specs)))


def test_many_vcpus_are_fine_on_bare_metal_and_on_arm():
    metal = {"resources:VCPU": "0", "resources:CUSTOM_METAL": "1"}
    assert Case(metal, None, None, vcpus=512).findings() == Case({}, None, None, ARM, vcpus=512).findings() == []


@pytest.mark.parametrize("name", ["x86_64", "AMD64", "i386", "i486", "i586", "i686", "x86_32", "x86_32p"])
def test_each_of_novas_names_for_x86(name):
    assert Case(PASSTHROUGH, None, None, {"hw_architecture": name}).findings() == []


def test_an_older_nova_keeps_extra_specs_out_of_the_xml():
    assert Case({"our:note": "\x1b"}, None, None).findings(release="2025.1") == []
