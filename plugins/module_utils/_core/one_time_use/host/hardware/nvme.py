"""The adapter for nvme-cli.

Everything is read as the bytes that the NVMe specification lays down. nvme-cli's JSON changes from version to version.
"""

from __future__ import annotations

import re
import struct
from typing import NamedTuple

from .commands import Runner
from .errors import DeviceError
from .nodes import controller_of
from .pci import PciDevice

ALL_NAMESPACES = 0xFFFFFFFF
_GET_LOG, _IDENTIFY, _MANAGE_NAMESPACES = 0x02, 0x06, 0x0D
_KEEP_EVENTS = 1 << 15
_LONGEST_LIST = 1024
_TIMEOUT = 120
# nvme-cli 2.5 prints this before the data. The other versions send it to standard error.
_STATUS_LINE = re.compile(rb"\AAdmin Command [ -~]* is Success and result: 0x[0-9a-f]+\n")
_STATUS = re.compile(r"NVMe status:.*\((?:0x)?([0-9a-f]+)\)", re.IGNORECASE)
UNSUPPORTED, _INVALID_FIELD, _INVALID_NAMESPACE, NO_CAPACITY, NO_FREE_ID = 0x001, 0x002, 0x00B, 0x115, 0x116


class RejectedError(DeviceError):
    """The drive itself said no. `status` is the code and its type, without the flags."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Controller(NamedTuple):
    serial: str
    number: int
    may_have_peers: bool
    manages_namespaces: bool
    unallocated: int
    formats: bool
    formats_with_new_key: bool
    sanitize_bits: int
    total: int = 0
    version: tuple[int, int] = (0, 0)  # stated only since NVMe 1.2
    highest_nsid: int = 0


class BlockFormat(NamedTuple):
    number: int
    size: int
    metadata: int

    @property
    def is_plain(self) -> bool:
        """Every kernel can read all that such a block holds."""
        return not self.metadata and 512 <= self.size <= 4096


class Namespace(NamedTuple):
    nsid: int
    blocks: int
    format: BlockFormat
    formats: tuple[BlockFormat, ...]
    unbacked: int = 0  # the blocks by which a thin one is larger than its capacity

    @property
    def size(self) -> int:
        return self.blocks * self.format.size

    @property
    def capacity(self) -> int:
        return (self.blocks - self.unbacked) * self.format.size


class Health(NamedTuple):
    critical_warning: int
    available_spare: int
    percent_used: int
    media_errors: int
    bytes_written: int
    power_on_hours: int


class Sanitize(NamedTuple):
    running: bool
    failed: bool
    succeeded: bool
    percent: int


class Nvme:
    def __init__(self, device: PciDevice, runner: Runner) -> None:
        self.device, self.runner = device, runner
        self._known: Controller | None = None

    def controller(self) -> Controller:
        data = self._identify(0x01)
        if not any(data):
            raise DeviceError("the drive's description of itself is empty. See the kernel's log, or replace the drive.")
        self._known = Controller(
            serial=data[4:24].decode("ascii", "replace").strip(" \0"),
            number=_number(data, 78, 2),
            may_have_peers=bool(data[76] & 0x02),
            manages_namespaces=bool(data[256] & 0x08),
            unallocated=_number(data, 296, 16),
            formats=bool(data[256] & 0x02),
            formats_with_new_key=bool(data[524] & 0x04),
            sanitize_bits=data[328] & 0x07,
            total=_number(data, 280, 16),
            version=(_number(data, 82, 2), data[81]),
            highest_nsid=_number(data, 516, 4),
        )
        return self._known

    def namespace(self, nsid: int) -> Namespace:
        """An attached one. ALL_NAMESPACES gives the formats that a new one can have."""
        data = self._identify(0x00, nsid)
        entries = struct.iter_unpack("<HBx", data[128:384])
        formats = [BlockFormat(number, 1 << power, extra) for number, (extra, power) in enumerate(entries)]
        in_use = (data[26] & 0x0F) | ((data[26] & 0x60) >> 1 if data[25] >= 16 else 0)
        blocks, backed = _number(data, 0, 8), _number(data, 8, 8)
        return Namespace(nsid, blocks, formats[in_use], tuple(formats[: data[25] + 1]), max(blocks - backed, 0))

    def attached(self) -> list[int]:
        """NVMe 1.0 has no list, and may take the request for another one, so there each ID is tried, as Linux does."""
        controller = self._known or self.controller()
        if controller.manages_namespaces or controller.version >= (1, 1):
            try:
                return self._namespaces(0x02)
            except RejectedError as error:
                if controller.manages_namespaces or error.status not in (_INVALID_FIELD, _INVALID_NAMESPACE):
                    raise
        if controller.highest_nsid > _LONGEST_LIST:
            raise DeviceError(
                "the drive lists no namespaces, and has too many IDs to try. Use command and verify steps."
            )
        return [nsid for nsid in range(1, controller.highest_nsid + 1) if self._is_active(nsid)]

    def allocated(self) -> list[int]:
        """Attached to any controller, or to none."""
        return self._namespaces(0x10)

    def controllers(self, nsid: int | None = None) -> list[int]:
        """Those of the whole drive, or those that a namespace is attached to."""
        count, *numbers = struct.unpack("<2048H", self._identify(0x12, nsid) if nsid else self._identify(0x13))
        return numbers[:count]

    def denies_creating(self) -> bool:
        """Whether its list of commands lacks that for making and deleting namespaces. An empty list denies nothing."""
        try:
            data = self._log(0x05, 4096)
        except RejectedError:
            return False
        return bool(data[4 * _IDENTIFY] & 1) and not data[4 * _MANAGE_NAMESPACES] & 1

    def health(self) -> Health | None:
        """None for a log of only zeros, which would read as a new drive's. A real one has at least a temperature."""
        data = self._log(0x02)
        if not any(data):
            return None
        written = _number(data, 48, 16) * 512_000
        return Health(data[0], data[3], data[5], _number(data, 160, 16), written, _number(data, 128, 16))

    def sanitize_state(self) -> Sanitize:
        data = self._log(0x81)
        status = data[2] & 0x07
        return Sanitize(status == 2, status == 3, status in (1, 4), _number(data, 0, 2) * 100 // 65536)

    def start_sanitize(self, action: int) -> None:
        # The default of an overwrite is 16 passes, which only wears flash out.
        self._run("sanitize", f"--sanact={action}", *(["--owpass=1"] if action == 3 else []))

    def format(self, nsid: int, block_format: BlockFormat, erase: int, timeout: int) -> None:
        """--force also turns off nvme-cli's own check for users, so the caller must hold its claims."""
        options = [f"--namespace-id={nsid}", f"--lbaf={block_format.number}", f"--ses={erase}", "--force"]
        self._run("format", *options, f"--timeout={timeout * 1000}", timeout=timeout)

    def create(self, blocks: int, block_format: BlockFormat) -> None:
        flbas = (block_format.number & 0x0F) | (block_format.number & 0x30) << 1
        self._run("create-ns", f"--nsze={blocks}", f"--ncap={blocks}", f"--flbas={flbas}")

    def attach(self, nsid: int, controller: Controller) -> None:
        self._run("attach-ns", f"--namespace-id={nsid}", f"--controllers={controller.number}")

    def delete(self, nsid: int) -> None:
        self._run("delete-ns", f"--namespace-id={nsid}")

    def rescan(self) -> None:
        self._run("ns-rescan")

    def _is_active(self, nsid: int) -> bool:
        try:
            return self.namespace(nsid).blocks > 0
        except RejectedError as error:
            if error.status != _INVALID_NAMESPACE:
                raise
            return False

    def _namespaces(self, kind: int) -> list[int]:
        found = [nsid for nsid in struct.unpack(f"<{_LONGEST_LIST}I", self._identify(kind)) if nsid]
        if len(found) == _LONGEST_LIST:
            raise DeviceError(f"the drive has {_LONGEST_LIST} namespaces or more, too many to list. Delete them.")
        return found

    def _identify(self, kind: int, nsid: int = 0) -> bytes:
        return self._read(f"identify {kind:#04x}", _IDENTIFY, nsid, kind, 4096)

    def _log(self, page: int, size: int = 512) -> bytes:
        last_word = size // 4 - 1
        # Before NVMe 1.3 the bit is reserved, and a drive may refuse it.
        keep = _KEEP_EVENTS if (self._known or self.controller()).version >= (1, 3) else 0
        return self._read(f"log {page:#04x}", _GET_LOG, ALL_NAMESPACES, page | keep | (last_word << 16), size)

    def _read(self, what: str, opcode: int, nsid: int, word: int, size: int) -> bytes:
        options = [f"--opcode={opcode}", f"--namespace-id={nsid}", f"--cdw10={word}", f"--data-len={size}"]
        data = self._run("admin-passthru", *options, "--read", "--raw-binary", what=what)
        if len(data) > size:
            data = _STATUS_LINE.sub(b"", data)
        if len(data) != size:
            raise DeviceError(f"nvme {what} gave {len(data)} bytes and not {size}. Check the nvme program on PATH.")
        return data

    def _run(self, command: str, *options: str, timeout: int = _TIMEOUT, what: str = "") -> bytes:
        # Looked up each time: after a hot swap, the old name may be another drive's.
        controller = controller_of(self.device)
        if controller is None:
            raise DeviceError("the NVMe controller is gone. See the kernel's log.")
        done = self.runner.output(["nvme", command, str(self.device.root / "dev" / controller.name), *options], timeout)
        # Some 1.x versions exit with the drive's status, of which only the low byte arrives, and that may be 0.
        answer = _STATUS.search(done.complaint)
        status = int(answer[1], 16) & 0x7FF if answer else 0
        if done.status or status:
            why = done.complaint or f"status {done.status}"
            text = f"nvme {what or command} failed ({why}). See the drive's error log and the kernel's."
            raise RejectedError(text, status) if status else DeviceError(text)
        return done.data


def _number(data: bytes, start: int, size: int) -> int:
    return int.from_bytes(data[start : start + size], "little")
