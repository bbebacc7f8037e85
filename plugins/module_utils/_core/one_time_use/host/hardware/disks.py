"""One block device, claimed for us alone and read past the page cache."""

from __future__ import annotations

import fcntl
import mmap
import os
import struct

from .errors import BusyError, DeviceError
from .guards import claimed
from .nodes import Node, number_of, open_alone

_BLKZEROOUT = 0x127F


class Disk:
    """While it is open, the kernel lets nobody mount the disk or a partition of it, or stack anything on them."""

    def __init__(self, node: Node) -> None:
        self.name = node.name
        self._folder = node.folder
        self._identity = node.folder.stat().st_ino
        opened = open_alone(node.path, os.O_RDWR | os.O_EXCL | os.O_DIRECT)
        if opened is None:
            raise BusyError(claimed(node))
        self._fd = opened
        if number_of(os.fstat(self._fd)) != node.number:
            self.close()
            raise DeviceError(f"{node.path} is another device than the kernel's {node.name}. Use the host's own /dev.")

    @property
    def is_gone(self) -> bool:
        """The kernel replaces a disk whose namespace gets new identifiers, as it may in a format."""
        try:
            return self._folder.stat().st_ino != self._identity
        except FileNotFoundError:
            return True

    def close(self) -> None:
        os.close(self._fd)

    def read(self, offset: int, size: int) -> bytes:
        # Direct I/O needs aligned memory, which a mapping is.
        with mmap.mmap(-1, size) as buffer:
            self._require(os.preadv(self._fd, [buffer], offset), size, offset)
            return buffer[:]

    def write(self, offset: int, data: bytes) -> None:
        with mmap.mmap(-1, len(data)) as buffer:
            buffer[:] = data
            self._require(os.pwritev(self._fd, [buffer], offset), len(data), offset)

    def zero(self, offset: int, size: int) -> None:
        """The kernel uses Write Zeroes if the drive has it, and writes zeros if not."""
        fcntl.ioctl(self._fd, _BLKZEROOUT, struct.pack("QQ", offset, size))

    def flush(self) -> None:
        os.fsync(self._fd)

    def _require(self, done: int, size: int, offset: int) -> None:
        if done != size:
            raise DeviceError(f"{self.name} ends at byte {offset + done}, before its namespace. See the kernel's log.")
