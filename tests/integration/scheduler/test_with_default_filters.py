"""Real boots on the lab's one host, with Nova's default filters, where Placement alone gives the wrong answer."""

import pytest

from tests.support.modules import call_module
from tests.support.servers import Project

from .trial import scheduler_of

SMALL = {"name": "f", "vcpus": 1, "ram": 512, "disk": 1}


def fit(specs=None, disk=1, **options):
    flavor = SMALL | {"extra_specs": specs or {}, "disk": disk}
    (entry,) = call_module("flavor_fit_info", flavors=[flavor], **options)["flavors"]
    return entry


@pytest.mark.parametrize(
    ("specs", "properties"),
    [
        ({"capabilities:hypervisor_type": "QEMU"}, {}),
        ({}, {"hw_architecture": "aarch64"}),
        ({}, {"img_hv_type": "vmware"}),
        ({"pci_passthrough:alias": "nvme:5"}, {}),
        ({"pci_passthrough:alias": "nmve:1"}, {}),
    ],
)
def test_what_does_not_boot_is_never_a_sure_fit(nova, specs, properties):
    image = nova.add_image("odd", visibility="private", **properties) if properties else nova.image
    for known in ({}, {"scheduler": scheduler_of(nova.lab)}):
        entry = fit(specs, image=image, project="admin", **known)
        assert entry["unchecked"] or not entry["fits"]
    assert properties or not entry["fits"], "only the kinds of guest need a look at the host"
    assert not nova.boots(nova.add_flavor("f", specs), imageRef=image)


@pytest.mark.parametrize(
    ("state", "cause"),
    [({"forced_down": True}, "down"), ({"status": "disabled", "disabled_reason": "disk swap"}, "disabled: disk swap")],
)
def test_the_only_service_is_away(nova, state, cause):
    nova.set_service("compute1", **state)
    try:
        entry, boots = fit(), nova.boots(nova.add_flavor("f"))
    finally:
        nova.set_service("compute1", forced_down=False, status="enabled")
    assert (entry["fits"], boots) == (False, False)
    assert cause in entry["causes"][0]["cause"]


def test_a_disk_that_no_host_has_boots_from_a_volume(nova):
    nova.lab.start("cinder")
    flavor = nova.add_flavor("f", disk=2000)
    assert (fit(disk=2000)["fits"], nova.boots(flavor)) == (False, False)
    disk = Project(nova).boot_volume("root") | {"delete_on_termination": True}
    boots = nova.boots(flavor, imageRef="", block_device_mapping_v2=[disk])
    assert (fit(disk=2000, boot_from_volume=True)["fits"], boots) == (True, True)
