"""What the cleaning tests run inside the guest."""

import dataclasses
import os
import subprocess
import time
from pathlib import Path

from tests.support import core

from . import require_guest

_holders = []


def clean(address, steps, restore_to=None, fit_first=False):
    device = _device(address)
    profiles, findings = core("one_time_use.host.parse").read_profiles([{"pci_id": device.pci_id, "steps": steps}])
    assert not findings, findings
    binding = core("one_time_use.host.hardware.pci").Binding(*restore_to) if restore_to else device.binding()
    with open("/run/device.lock", "w") as lock:
        report = core("one_time_use.host.apply.procedure").clean(
            device,
            profiles[0],
            restore_to=binding,
            lock_fd=lock.fileno(),
            log_dir=Path("/run/logs"),
            fit_first=fit_first,
        )
    findings = [[finding.code.label, finding.text] for finding in report.findings]
    return dataclasses.asdict(dataclasses.replace(report, findings=findings))


def device_clean(options, check_mode):
    """The module's job, with options that are validated already."""
    require_guest()
    api = core("one_time_use.host.api")
    return api.clean_devices(api.CleanOptions(**options), {}, core("plan").Run(check_mode))


def binding(address):
    return _device(address).binding()


def bind(address, driver):
    """As libvirt does it, and without the code under test."""
    folder = _device(address).path
    if binding(address).driver != driver:
        (folder / "driver_override").write_text(driver)
        if (folder / "driver").exists():
            (folder / "driver/unbind").write_text(address)
        Path("/sys/bus/pci/drivers_probe").write_text(address)
        if driver == "nvme":
            disk(address, 1)
    (folder / "driver_override").write_text(driver if driver == "vfio-pci" else "\n")


def controller(address):
    return _awaited(lambda: [path.parent for path in _device(address).path.glob("nvme/*/state") if _is(path, "live")])


def disk(address, nsid):
    serial = (_device(address).path / "nvme" / Path(controller(address)).name / "serial").read_text().strip()
    return _awaited(
        lambda: [
            folder
            for folder in Path("/sys/block").glob("nvme*")
            if _is(folder / "nsid", str(nsid)) and _is(folder / "device/serial", serial) and _is(folder / "hidden", "0")
        ]
    )


def hold(path, exclusive=False):
    """Another process keeps the node open until the next reset."""
    require_guest()
    node = os.open(path, os.O_RDWR | (os.O_EXCL if exclusive else 0))
    _holders.append(subprocess.Popen(["sleep", "600"], pass_fds=[node]))
    os.close(node)
    return _holders[-1].pid


def reset(addresses):
    while _holders:
        holder = _holders.pop()
        holder.kill()
        holder.wait()
    for address in addresses:
        bind(address, "nvme")


def _device(address):
    require_guest()
    return core("one_time_use.host.hardware.pci").PciDevice(address, Path("/"))


def _is(path, text):
    try:
        return path.read_text().strip() == text
    except OSError:
        return False


def _awaited(folders):
    for _ in range(600):
        for node in (Path("/dev", folder.name) for folder in folders()):
            if node.exists():
                return str(node)
        time.sleep(0.05)
    raise TimeoutError("The device node did not appear.")
