"""enable_devices through Ansible, on a host whose real nova-compute reads what it writes.

The one PCI device is made up, for Nova and in sysfs. It hides those of the machine, and no server is booted here.
"""

import json
from pathlib import Path

import pytest

from tests.node import HOST
from tests.support import sysfs
from tests.support.modules import Failure, call_module, codes
from tests.support.nova_program import pretending

CONF, COMPUTE = "/etc/nova/nova.conf", "nova-compute"
DROP_IN = "/etc/systemd/system/nova-compute.service.d/notify.conf"
ADDRESS = "00ee:0a:00.0"
PROVIDER = f"{HOST}_{ADDRESS.upper()}"
NVME = {"address": ADDRESS, "vendor_id": "8086", "product_id": "0a54", "resource_class": "NVME", "one_time_use": True}
PINNED_DOWN = NVME | {"live_migratable": False}
CAUSE = "PCI device spec is configured for live_migratable but it's not supported by libvirt"
DEVICE = {key: NVME[key] for key in ("address", "vendor_id", "product_id")}
DEVICE |= {"dev_id": "pci_made_up", "dev_type": "type-PCI", "numa_node": 0, "label": "made up"}
WITH_THE_DEVICE = f"driver.LibvirtDriver._get_pci_passthrough_devices = lambda self: {json.dumps([DEVICE])!r}"


@pytest.fixture
def root(node):
    """What the role takes for the host's root: its real settings, log and units, but neither its sysfs nor libvirt."""
    folder = Path("/run/made-up-root")
    sysfs.add_device(node.path(folder), ADDRESS)
    for name in ("etc", "usr", "var"):
        node.path(folder / name).symlink_to(f"/{name}")
    settings = node.path(CONF).read_text()
    with pretending(node, WITH_THE_DEVICE):
        yield folder
    node.sh(f"rm -rf {folder} {DROP_IN}; systemctl daemon-reload")
    # Nova does not start without report_in_placement while a provider is left.
    node.path(CONF).write_text(f"{settings}[pci]\nreport_in_placement = true\n")
    node.restart(COMPUTE)
    node.path(CONF).write_text(settings)


def enable(node, entry, *flags, **variables):
    given = {"device_spec": [entry], "become": False, "restart_timeout": 600} | variables
    given = {"openstack_deployment": "packages"} | {f"one_time_use_{key}": value for key, value in given.items()}
    done = node.playbook("rackwright.openstack.enable_devices", "-e", json.dumps(given, default=str), *flags)
    assert node.lab.credentials()["password"] not in done.stdout
    return done.returncode, " ".join(done.stdout.split()).replace("''", "'")  # YAML may wrap and quote


def state(node):
    """Of the file, and of the service with the ID of its latest start."""
    return node.path(CONF).read_bytes(), *node.sh(
        f"systemctl show --value -p ActiveState,InvocationID {COMPUTE}"
    ).split()


def wait_for_readiness(node):
    """As RDO's unit does, so that the restart itself fails. A refused start lingers for minutes, unless told not to."""
    node.path(DROP_IN).parent.mkdir(exist_ok=True)
    node.path(DROP_IN).write_text(
        "[Service]\nType=notify\nNotifyAccess=all\nEnvironment=OS_DEFAULT__GRACEFUL_SHUTDOWN_TIMEOUT=5\n"
    )
    node.run("systemctl", "daemon-reload")


def test_the_hosts_libvirt_tells_before_the_write_that_nova_would_not_start(node):
    before = state(node)
    with pytest.raises(Failure, match=r"This one has libvirt 9\.\d+\.\d+ and QEMU \d") as caught:
        node.call_module("nova_pci_config", device_spec=[PINNED_DOWN], deployment="packages")
    assert ("invalid-device-spec" in codes(caught.value.result["findings"]), state(node)) == (True, before)


@pytest.mark.long
def test_enable_devices_stops_there_too(node):
    before = state(node)
    status, output = enable(node, PINNED_DOWN)
    assert (status, "This one has libvirt" in output, state(node)) == (2, True, before), output


@pytest.mark.long
def test_nova_reads_our_section_and_a_later_change_that_it_refuses_is_taken_back(node, root):
    before = state(node)
    status, output = enable(node, NVME, "--check", root=root)
    assert (status, "A real run would restart" in output, state(node)) == (0, True, before), output

    status, output = enable(node, NVME, "--diff", "-vvv", root=root)
    assert status == 0, output
    (device,) = call_module("one_time_devices_info")["devices"]
    assert (device["provider"], device["resource_class"], device["state"]) == (PROVIDER, "CUSTOM_NVME", "free")

    enabled = state(node)
    status, output = enable(node, NVME, root=root)
    assert (status, "changed=0" in output, "service-down" in output, state(node)) == (0, True, False, enabled), output

    call_module(
        "placement_reserved", inventories=[{"provider": PROVIDER, "resource_class": "CUSTOM_NVME", "reserved": 1}]
    )
    status, output = enable(node, PINNED_DOWN, "-vvv", root=root, restart_timeout=120)
    assert (status, CAUSE in output, "nova-compute runs again" in output) == (2, True, True), output
    assert state(node)[0] == enabled[0]
    node.await_ready(COMPUTE)
    (kept,) = call_module("one_time_devices_info")["devices"]
    assert (kept["uuid"], kept["state"]) == (device["uuid"], "burned")


@pytest.mark.long
def test_a_restart_that_fails_by_itself_is_taken_back_too(node, root):
    wait_for_readiness(node)
    before = state(node)
    status, output = enable(node, PINNED_DOWN, root=root)
    assert (status, CAUSE in output, "nova-compute runs again" in output) == (2, True, True), output
    assert state(node)[0] == before[0]
    node.await_ready(COMPUTE)


@pytest.mark.long
def test_a_cause_that_is_not_ours_is_read_from_the_journal_and_no_later_run_is_silent(node):
    cause, entry = "max_disk_devices_to_attach has been set to 0", NVME | {"one_time_use": False}
    wait_for_readiness(node)
    settings = node.path(CONF).read_text()
    broken = settings.replace("[compute]\n", "[compute]\nmax_disk_devices_to_attach = 0\n")
    node.path(CONF).write_text(broken := broken.replace("\nlog_file", "\n#log_file"))
    status, output = enable(node, entry, restart_timeout=1)
    assert (status, "the journal says why" in output, cause in output) == (2, True, True), output
    assert ("nova-compute is still down" in output, node.path(CONF).read_text()) == (True, broken), output

    # Nova calls it down only after service_down_time.
    (service,) = node.project.nova("GET", "/os-services?binary=nova-compute")["services"]
    node.project.nova("PUT", f"/os-services/{service['id']}", {"forced_down": True})
    try:
        node.call_module("nova_pci_config", device_spec=[entry])
        status, output = enable(node, entry)
        assert (status, "code: service-down" in output, cause in output) == (2, True, True), output
    finally:
        node.project.nova("PUT", f"/os-services/{service['id']}", {"forced_down": False})
        node.sh(f"rm {DROP_IN}; systemctl daemon-reload")
