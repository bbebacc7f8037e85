"""The adapter for nvme-cli.

Everything is read as the bytes that the NVMe specification lays down. nvme-cli's JSON changes from version to version.
"""

from __future__ import annotations

import struct
from typing import NamedTuple

from .commands import Runner
from .nodes import controller_of
from .pci import PciDevice
from .trouble import DeviceError

ALL_NAMESPACES = 0xFFFFFFFF
_GET_LOG, _IDENTIFY = 0x02, 0x06
_KEEP_EVENTS = 1 << 15
_LONGEST_LIST = 1024
_TIMEOUT = 120


class Controller(NamedTuple):
    serial: str
    number: int
    may_have_peers: bool
    manages_namespaces: bool
    unallocated: int
    formats: bool
    formats_with_new_key: bool
    sanitize_bits: int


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

    @property
    def size(self) -> int:
        return self.blocks * self.format.size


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


class Nvme(NamedTuple):
    device: PciDevice
    runner: Runner

    def controller(self) -> Controller:
        data = self._identify(0x01)
        return Controller(
            serial=data[4:24].decode("ascii", "replace").strip(" \0"),
            number=_number(data, 78, 2),
            may_have_peers=bool(data[76] & 0x02),
            manages_namespaces=bool(data[256] & 0x08),
            unallocated=_number(data, 296, 16),
            formats=bool(data[256] & 0x02),
            formats_with_new_key=bool(data[524] & 0x04),
            sanitize_bits=data[328] & 0x07,
        )

    def namespace(self, nsid: int) -> Namespace:
        """An attached one. ALL_NAMESPACES gives the formats that a new one can have."""
        data = self._identify(0x00, nsid)
        entries = struct.iter_unpack("<HBx", data[128:384])
        formats = [BlockFormat(number, 1 << power, extra) for number, (extra, power) in enumerate(entries)]
        in_use = (data[26] & 0x0F) | ((data[26] & 0x60) >> 1 if data[25] >= 16 else 0)
        return Namespace(nsid, _number(data, 0, 8), formats[in_use], tuple(formats[: data[25] + 1]))

    def attached(self) -> list[int]:
        return self._namespaces(0x02)

    def allocated(self) -> list[int]:
        """Attached to any controller, or to none."""
        return self._namespaces(0x10)

    def controllers(self, nsid: int | None = None) -> list[int]:
        """Those of the whole drive, or those that a namespace is attached to."""
        count, *numbers = struct.unpack("<2048H", self._identify(0x12, nsid) if nsid else self._identify(0x13))
        return numbers[:count]

    def health(self) -> Health:
        data = self._log(0x02)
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

    def _namespaces(self, kind: int) -> list[int]:
        found = [nsid for nsid in struct.unpack(f"<{_LONGEST_LIST}I", self._identify(kind)) if nsid]
        if len(found) == _LONGEST_LIST:
            raise DeviceError(f"the drive has {_LONGEST_LIST} namespaces or more, too many to list. Delete them.")
        return found

    def _identify(self, kind: int, nsid: int = 0) -> bytes:
        return self._read(f"identify {kind:#04x}", _IDENTIFY, nsid, kind, 4096)

    def _log(self, page: int) -> bytes:
        size = 512
        last_word = size // 4 - 1
        return self._read(f"log {page:#04x}", _GET_LOG, ALL_NAMESPACES, page | _KEEP_EVENTS | (last_word << 16), size)

    def _read(self, what: str, opcode: int, nsid: int, word: int, size: int) -> bytes:
        options = [f"--opcode={opcode}", f"--namespace-id={nsid}", f"--cdw10={word}", f"--data-len={size}"]
        data = self._run("admin-passthru", *options, "--read", "--raw-binary", what=what)
        if len(data) != size:
            raise DeviceError(f"nvme {what} gave {len(data)} bytes and not {size}. Check the nvme program on PATH.")
        return data

    def _run(self, command: str, *options: str, timeout: int = _TIMEOUT, what: str = "") -> bytes:
        # Looked up each time: after a hot swap, the old name may be another drive's.
        controller = controller_of(self.device)
        if controller is None:
            raise DeviceError("the NVMe controller is gone. See the kernel's log.")
        done = self.runner.output(["nvme", command, str(self.device.root / "dev" / controller.name), *options], timeout)
        if done.status:
            why = done.complaint or f"status {done.status}"
            raise DeviceError(f"nvme {what or command} failed ({why}). See the drive's error log and the kernel's.")
        return done.data


def _number(data: bytes, start: int, size: int) -> int:
    return int.from_bytes(data[start : start + size], "little")
