"""Move a device from one driver to another, and reset it."""

from __future__ import annotations

from .commands import Runner
from .errors import DeviceError
from .guards import require_unheld
from .pci import Binding, PciDevice
from .vfio import group_held


def bind(device: PciDevice, driver: str | None, runner: Runner) -> None:
    """Leaves driver_override set, so that no other driver takes the device in between."""
    current = device.binding().driver
    if current == driver:
        return
    if driver:
        _load(device, driver, runner)
    if current:
        require_unheld(device)
    # Unbinding waits for a guest that has the device, and asks that guest to give it up.
    with group_held(device):
        if driver:
            runner.write(device.path / "driver_override", driver)
        if current:
            runner.write(device.path / "driver/unbind", device.address)
    if driver:
        runner.write(device.bus / "drivers_probe", device.address)
    if device.binding().driver != driver:
        what = f"{driver} did not take" if driver else f"{current} did not give up"
        raise DeviceError(f"the driver {what} the device. See the kernel's log.")


def restore(device: PciDevice, wanted: Binding, runner: Runner) -> None:
    bind(device, wanted.driver, runner)
    if device.binding().override != wanted.override:
        runner.write(device.path / "driver_override", wanted.override or "")


def reset(device: PciDevice, runner: Runner) -> None:
    if not (device.path / "reset").exists():
        raise DeviceError("the kernel knows no way to reset this device alone. Take pci_reset out of the profile.")
    with group_held(device):
        runner.write(device.path / "reset", "1")


def _load(device: PciDevice, driver: str, runner: Runner) -> None:
    folder = device.bus / "drivers" / driver
    if not folder.is_dir():
        done = runner.output(["modprobe", "--dirname", str(device.root), driver], 120)
        if not folder.is_dir():
            raise DeviceError(
                f"the driver {driver} cannot be loaded ({done.complaint or 'no PCI driver'}). Install it."
            )
