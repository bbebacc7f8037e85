"""Clean one device: guards before every step, the steps, and the driver binding put back."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....codes import Code
from ....findings import Finding
from ....plan import PROGRESS
from ..hardware import drivers
from ..hardware.commands import Runner
from ..hardware.domains import has_domain_folder
from ..hardware.errors import BusyError, DeviceError, reason
from ..hardware.guards import holders_of
from ..hardware.pci import Binding, PciDevice
from ..hardware.rivals import rival_cleaners
from ..parse import Profile
from ..records import CLEANED, FAILED, UNFIT
from ..steps.work import Step, Work

REFUSED = "refused"


@dataclass(frozen=True)
class Report:
    outcome: str
    serial: str | None
    method: str | None
    read_back: dict[str, Any] | None
    wear: dict[str, Any] | None
    steps: list[dict[str, Any]]
    findings: list[Finding]
    assumed: list[str] = field(default_factory=list)


def refusals(device: PciDevice) -> list[Finding]:
    """Why the device may not be touched now. Changes nothing."""
    if not device.exists:
        text = f"this host has no PCI device {device.address}. Check that it is the right host, and the device seated."
        return [Finding(Code.DEVICE_MISSING, None, text)]
    if not re.fullmatch(r"(?!ffff)[0-9a-f]{4}:[0-9a-f]{4}", device.pci_id):
        # Without it, the profile that was chosen may be a weaker one than the device's own.
        text = f"sysfs gives no PCI ID for {device.address}. Check that the device is seated, and see the kernel's log."
        return [Finding(Code.DEVICE_MISSING, None, text)]
    return rival_cleaners(device.root) or [Finding(Code.DEVICE_BUSY, None, text) for text in holders_of(device)]


def clean(
    device: PciDevice, profile: Profile, *, restore_to: Binding, lock_fd: int, log_dir: Path, fit_first: bool = False
) -> Report:
    """With `fit_first`, a device that is still worn is not erased once more."""
    work = Work(device, profile.name, Runner(lock_fd), log_dir)
    try:
        stopped = _run([step for step in profile.steps if fit_first and step.name == "nvme_health"], work)
        if not stopped and not work.worn:
            # Whoever holds the device at the end may have written to it after the proof.
            stopped = _run(profile.steps, work) or refusals(device) or _unproved(work)
    finally:
        unrestored = _restore(work, restore_to)
    if unrestored or (stopped and (work.touched or stopped[0].code is Code.CLEANING_FAILED)):
        outcome = FAILED
    else:
        outcome = REFUSED if stopped else UNFIT if work.worn else CLEANED
    findings = [*stopped, *unrestored, *(Finding(Code.DEVICE_WORN, None, text) for text in dict.fromkeys(work.worn))]
    assumed = [] if stopped else _assumed(device)
    return Report(outcome, work.serial, work.method, work.read_back or None, work.wear, work.steps, findings, assumed)


def _unproved(work: Work) -> list[Finding]:
    text = "no step proved that the data is gone. Add nvme_erase or a verify step to the profile."
    return [] if work.read_back else [Finding(Code.CLEANING_FAILED, None, text)]


def _assumed(device: PciDevice) -> list[str]:
    with contextlib.suppress(OSError):
        if has_domain_folder(device.root):
            return []
    return ["No sign of libvirt was found on the host, so no stopped domain was looked for."]


def _run(steps: Sequence[Step], work: Work) -> list[Finding]:
    """What stopped the steps, if anything did."""
    for number, step in enumerate(steps, 1):
        with PROGRESS.showing(f"{work.device.address}, step {number} of {len(steps)} ({step.name})"):
            stopped = refusals(work.device) or _attempt(step, work)
        if stopped:
            return stopped
    return []


def _attempt(step: Step, work: Work) -> list[Finding]:
    work.steps.append({"step": step.name, "ok": False})
    started = time.monotonic()
    try:
        step.run(work)
    except BusyError as busy:
        return [Finding(Code.DEVICE_BUSY, None, str(busy))]
    except (DeviceError, OSError) as error:
        return [Finding(Code.CLEANING_FAILED, step.name, f"{step.name} failed: {_why(error)}")]
    finally:
        work.note(seconds=round(time.monotonic() - started, 1))
    work.note(ok=True)
    return []


def _restore(work: Work, wanted: Binding) -> list[Finding]:
    try:
        if work.device.exists:
            drivers.restore(work.device, wanted, work.runner)
    except (DeviceError, OSError) as error:
        text = f"it could not be given back to {wanted.driver or 'no driver'}: {_why(error)}"
        return [Finding(Code.CLEANING_FAILED, "binding", text)]
    return []


def _why(error: Exception) -> str:
    return f"{reason(error)}. See the kernel's log." if isinstance(error, OSError) else str(error)
