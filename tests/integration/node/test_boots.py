"""The checker's verdict on a flavor, held against a real boot. QEMU starts, and has nothing to run."""

import functools
import uuid

import pytest

from tests.support.libvirt_flavors import CASES, ERROR, HOSTS, LAB_ONLY, WARNING
from tests.support.modules import call_module
from tests.support.nova_program import pretending

pytestmark = pytest.mark.long

CPUS = "[compute]\ncpu_shared_set = 0\ncpu_dedicated_set = 1\n"


@pytest.fixture(scope="module")
def become(node):
    """Restarts nova-compute as one of the hosts, unless it is that one already."""

    @functools.lru_cache(maxsize=1)
    def restart(host):
        # The node has no cgroup for CPU limits. Nova would refuse each one, and libvirt would never judge its range.
        with pretending(node, "host.Host.is_cpu_control_policy_capable = lambda self: True"):
            node.restart("nova-compute", HOSTS[host] + CPUS)

    return restart


@pytest.fixture(scope="module")
def network(node):
    return node.project.add_network("boots", "10.9.0.0/24")


def outcome_of(node, case, network):
    """None if it boots, or else what Nova has to say."""
    name = uuid.uuid4().hex
    flavor = {"name": name, "id": name, "vcpus": case.vcpus, "ram": case.ram, "disk": 1, "extra_specs": case.specs}
    call_module("flavors", flavors=[flavor], validation="off")
    ports = [node.project.add_port(network=network)["id"]] if case.has_port else []
    image = node.image(bootable=False, **case.image)
    server = node.try_boot(name, image=image, flavor=name, ports=ports, config_drive=False)
    guest = node.guest(server["id"])
    try:
        if server["status"] == "ACTIVE":
            assert guest.domain.isActive()
            return None
        return server["fault"]["message"]
    finally:
        guest.delete()


@pytest.mark.parametrize("case", sorted(CASES, key=lambda case: case.host), ids=str)
def test_a_flavor_that_does_not_boot_has_a_finding_and_one_that_does_has_no_error(node, network, become, case):
    become(case.host)
    refusal = outcome_of(node, case, network)
    if case.refusal:
        assert case.refusal in (refusal or "it boots")
        assert case.checked() in ((None,) if case.refusal in LAB_ONLY else (ERROR, WARNING))
    else:
        assert (refusal, case.checked() == ERROR) == (None, False)
