"""Whose the namespaces of a drive are, and which block format they get."""

from __future__ import annotations

from collections.abc import Sequence

from ..hardware.errors import BusyError, DeviceError
from ..hardware.nvme import BlockFormat, Controller, Namespace, Nvme

_ONE_PORT = (
    "If the slot connects only this port, set single_port on the step. "
    "Otherwise do not offer one port of a drive as a one-time-use device."
)


def detached_namespaces(nvme: Nvme, controller: Controller, *, single_port: bool) -> list[int]:
    """Raises if any part of the drive may be someone else's, because an erase can reach all of it."""
    is_shared = controller.may_have_peers and not single_port
    if controller.may_have_peers and single_port:
        for twin in nvme.device.twins():
            raise BusyError(
                f"single_port is set, but {twin} has the same PCIe serial number, so it is the drive's other port. "
                "Do not offer one port of a drive as a one-time-use device."
            )
    if not controller.manages_namespaces:
        if is_shared:
            raise BusyError(f"the drive may have a second controller, and cannot say what that one holds. {_ONE_PORT}")
        return []
    attached, allocated = nvme.attached(), nvme.allocated()
    for nsid in attached:
        if nsid not in allocated:
            raise DeviceError(
                f"the drive's list of all namespaces lacks namespace {nsid}, so it may also hide a detached one. "
                "Update its firmware, or erase it with command and verify steps."
            )
    detached = [nsid for nsid in allocated if nsid not in attached]
    # A list that lacks even this controller shows nothing.
    if is_shared and nvme.controllers() != [controller.number]:
        for nsid in allocated:
            users = set(nvme.controllers(nsid))
            others = users - {controller.number}
            if others:
                raise BusyError(f"namespace {nsid} is attached to the drive's controller {min(others)}. {_ONE_PORT}")
            if not users and nsid in attached:
                raise BusyError(f"the drive does not say which controllers have namespace {nsid}. {_ONE_PORT}")
        if detached:
            raise BusyError(
                f"namespace {detached[0]} is detached, and may belong to the drive's other controller. "
                "If it does not, attach it with nvme attach-ns, or set single_port on the step."
            )
    return detached


def wanted_format(namespace: Namespace, block_size: int | None) -> BlockFormat:
    """A format with metadata is never kept: neither zeroing nor the read-back would reach those bytes."""
    now = namespace.format
    if now.is_plain and block_size in (None, now.size):
        return now
    has_twin = any(other.is_plain and other.size == now.size for other in namespace.formats)
    return plain_format(namespace.formats, block_size or (now.size if has_twin else None))


def plain_format(formats: Sequence[BlockFormat], size: int | None) -> BlockFormat:
    for block_format in formats:
        if block_format.is_plain and size in (None, block_format.size):
            return block_format
    fix = "Change the step's block_size." if size else "Erase it with command and verify steps."
    raise DeviceError(f"the drive has no format with blocks of {size or '512 to 4096'} bytes and no metadata. {fix}")
