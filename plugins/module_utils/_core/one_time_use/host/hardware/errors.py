"""What stops the work on one device. It ends up as a finding, and never stops the other devices."""

from __future__ import annotations

from ....errors import RackwrightError


class DeviceError(RackwrightError):
    """Something could not be done, or could not be proved."""


class BusyError(DeviceError):
    """Someone holds the device."""


def reason(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
