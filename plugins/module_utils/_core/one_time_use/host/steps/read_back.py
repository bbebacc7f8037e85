"""The proof that one namespace was erased. A drive's word is not taken for it."""

from __future__ import annotations

import errno
import os
import random
from typing import Any

from ..hardware.disks import Disk
from ..hardware.errors import DeviceError
from ..hardware.nvme import Namespace
from .work import Deadline

_MARKERS = 64
_SAMPLES = 512
_CHUNK = 4 * 1024 * 1024
_ZEROED_AT_ONCE = 1024**3
_FIX = "Do not trust this method on this drive: set the step's method to another one, or replace the drive."
# What the kernel makes of a drive's media errors, and of its protection errors.
_BAD_BLOCK = (errno.EIO, errno.ENODATA, errno.EILSEQ, errno.EREMOTEIO)


class Witness:
    """Made before the erase. Markers make sure that there is something to miss, even on a drive that reads blank."""

    def __init__(self, disk: Disk, namespace: Namespace) -> None:
        """A bad block stops nothing here, or a tenant could keep its data from being erased by marking one."""
        self.namespace = namespace
        size = namespace.format.size
        markers = {block * size: os.urandom(size) for block in _spread(namespace.blocks, _MARKERS)}
        written = [offset for offset, marker in markers.items() if _is_written(disk, offset, marker)]
        disk.flush()
        offsets = {*markers, *(block * size for block in _spread(namespace.blocks, _SAMPLES))}
        found = {offset: _read(disk, offset, size) for offset in sorted(offsets)}
        if any(found[offset] not in (markers[offset], None) for offset in written):
            raise DeviceError(f"namespace {namespace.nsid} does not keep what is written to it. Replace the drive.")
        self._markers = {offset: markers[offset] for offset in written if found[offset]}
        self._samples = {offset: data for offset, data in found.items() if data and offset not in self._markers}
        self._unreadable = [offset for offset, data in found.items() if data is None]

    def check(self, disk: Disk, deadline: Deadline, *, full: bool, zeroed: bool) -> dict[str, Any]:
        """A drive may read as noise after its own erase, so there a block only has to differ from what it was."""
        namespace, noise = self.namespace, False
        for what, spots in (("a marker", self._markers), ("old data", self._samples)):
            for offset, before in spots.items():
                now = self._read_again(disk, offset, len(before))
                if not _is_blank(now):
                    if zeroed or now == before:
                        raise self._survivor(what, offset)
                    noise = True
        for offset in self._unreadable:
            if not _is_blank(self._read_again(disk, offset, namespace.format.size)) and not noise:
                raise self._survivor("data", offset)
        if not self._markers:
            raise DeviceError(
                f"namespace {namespace.nsid} took no marker before the erase, so that is not proved. "
                "Run again, or replace the drive."
            )
        # Where a sample met one bad block, there are others that it missed.
        full = full or bool(self._unreadable)
        if full:
            if noise:
                # Noise cannot be told from a tenant's encrypted data.
                zero(disk, namespace, deadline)
            self._read_all(disk, deadline)
        return {
            "nsid": namespace.nsid,
            "bytes": namespace.size,
            "block_size": namespace.format.size,
            "markers": len(self._markers),
            "unreadable_before": len(self._unreadable),
            "bytes_read": namespace.size if full else (len(self._markers) + len(self._samples)) * namespace.format.size,
            "reads_as": "noise" if noise and not full else "blank",
        }

    def _read_all(self, disk: Disk, deadline: Deadline) -> None:
        size, block = self.namespace.size, self.namespace.format.size
        for offset in range(0, size, _CHUNK):
            deadline.left("the read-back", 100 * offset // size)
            chunk = self._read_again(disk, offset, min(_CHUNK, size - offset))
            for start in () if _is_blank(chunk) else range(0, len(chunk), block):
                if not _is_blank(chunk[start : start + block]):
                    raise self._survivor("data", offset + start)

    def _read_again(self, disk: Disk, offset: int, size: int) -> bytes:
        data = _read(disk, offset, size)
        if data is None:
            raise DeviceError(
                f"after the erase, namespace {self.namespace.nsid} cannot be read in the {size} bytes from byte "
                f"{offset}. Try the method zero, which writes every block, or replace the drive."
            )
        return data

    def _survivor(self, what: str, offset: int) -> DeviceError:
        return DeviceError(f"after the erase, namespace {self.namespace.nsid} holds {what} at byte {offset}. {_FIX}")


def zero(disk: Disk, namespace: Namespace, deadline: Deadline) -> None:
    for offset in range(0, namespace.size, _ZEROED_AT_ONCE):
        deadline.left("zeroing", 100 * offset // namespace.size)
        disk.zero(offset, min(_ZEROED_AT_ONCE, namespace.size - offset))
    disk.flush()


def _read(disk: Disk, offset: int, size: int) -> bytes | None:
    try:
        return disk.read(offset, size)
    except OSError as error:
        if error.errno not in _BAD_BLOCK:
            raise
        return None


def _is_written(disk: Disk, offset: int, data: bytes) -> bool:
    try:
        disk.write(offset, data)
    except OSError as error:
        if error.errno not in _BAD_BLOCK:
            raise
        return False
    return True


def _spread(blocks: int, count: int) -> list[int]:
    """The first block, the last, and one from each of `count` equal stretches, which no tenant can foresee."""
    count, chance = min(count, blocks), random.SystemRandom()
    inner = (chance.randrange(blocks * part // count, blocks * (part + 1) // count) for part in range(count))
    return sorted({0, blocks - 1, *inner})


def _is_blank(data: bytes) -> bool:
    """One byte throughout. Drives choose which."""
    return data == data[:1] * len(data)
