"""Bring all of a drive's capacity into view, whatever its last user did to the namespaces."""

from __future__ import annotations

from collections.abc import Sequence

from ..hardware.nvme import ALL_NAMESPACES, BlockFormat, Controller, Namespace, Nvme
from ..hardware.trouble import BusyError, DeviceError

_ONE_PORT = "Do not offer one port of a drive as a one-time-use device."


def detached_namespaces(nvme: Nvme, controller: Controller) -> list[int]:
    """Raises if any part of the drive may be someone else's, because an erase can reach all of it."""
    if not controller.manages_namespaces:
        if controller.may_have_peers:
            raise BusyError(f"the drive may have a second controller, and cannot say what that one holds. {_ONE_PORT}")
        return []
    attached, allocated = nvme.attached(), nvme.allocated()
    detached = [nsid for nsid in allocated if nsid not in attached]
    if controller.may_have_peers and set(nvme.controllers()) - {controller.number}:
        for nsid in allocated:
            others = set(nvme.controllers(nsid)) - {controller.number}
            if others:
                raise BusyError(f"namespace {nsid} is attached to the drive's controller {min(others)}. {_ONE_PORT}")
        if detached:
            raise BusyError(
                f"namespace {detached[0]} is detached, and may belong to the drive's other controller. "
                "If it does not, attach it with nvme attach-ns."
            )
    return detached


def fill(nvme: Nvme, controller: Controller, others: Sequence[Namespace], block_size: int | None) -> int:
    """A new namespace over the unallocated capacity, where the data of a deleted one may lie."""
    if others:  # some drives want one format for all
        block_format = others[0].format if others[0].format.is_plain else wanted_format(others[0], block_size)
    else:
        block_format = _plain(nvme.namespace(ALL_NAMESPACES).formats, block_size)
    before = nvme.allocated()
    nvme.create(controller.unallocated // block_format.size, block_format)
    new = [nsid for nsid in nvme.allocated() if nsid not in before]
    if len(new) != 1:
        raise DeviceError("the drive did not make a namespace of its unallocated capacity. Sanitize it by hand.")
    return new[0]


def wanted_format(namespace: Namespace, block_size: int | None) -> BlockFormat:
    """A format with metadata is never kept: neither zeroing nor the read-back would reach those bytes."""
    now = namespace.format
    if now.is_plain and block_size in (None, now.size):
        return now
    has_twin = any(other.is_plain and other.size == now.size for other in namespace.formats)
    return _plain(namespace.formats, block_size or (now.size if has_twin else None))


def _plain(formats: Sequence[BlockFormat], size: int | None) -> BlockFormat:
    for block_format in formats:
        if block_format.is_plain and size in (None, block_format.size):
            return block_format
    fix = "Change the step's block_size." if size else "Erase it with command and verify steps."
    raise DeviceError(f"the drive has no format with blocks of {size or '512 to 4096'} bytes and no metadata. {fix}")
