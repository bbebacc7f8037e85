"""A drive that manages namespaces, behind a simulated nvme program. QEMU can neither create nor delete one.

It keeps track of which units of its flash hold a tenant's data, whether or not a namespace maps them.
"""

import struct
from dataclasses import dataclass, field

from tests.support import core

Output = core("one_time_use.host.hardware.commands").Output
BLOCK, GIB = 512, 1024**3


class RejectedError(Exception):
    pass


@dataclass
class Space:
    """A namespace, and its disk."""

    drive: "SimulatedDrive"
    blocks: int
    units: set
    attached: bool = False
    written: dict = field(default_factory=dict)

    def read(self, offset, size):
        is_old = sorted(self.units)[min(offset // self.drive.unit, len(self.units) - 1)] in self.drive.dirty
        return self.written.get(offset, b"secret.." * (size // 8) if is_old else bytes(size))

    def write(self, offset, data):
        self.written[offset] = data

    def zero(self, offset, size):
        if offset + size == self.blocks * BLOCK:
            self.written.clear()
            self.drive.dirty -= set(sorted(self.units)[: self.blocks * BLOCK // self.drive.unit])

    def flush(self):
        pass


class SimulatedDrive:
    """Also stands for the runner of commands and for the claims on the disks."""

    def __init__(self, total, unit, ids, sizes, sanitizes=False):
        self.total, self.unit, self.ids, self.sanitizes = total, unit, ids, sanitizes
        self.spaces, self.calls = {}, []
        self.dirty = set(range(total // unit))
        # By subcommand or Identify page: a status to fail with, or the bytes to answer.
        self.answers = {}
        self.patches = []
        for size in sizes:
            self.spaces[self._create(size // BLOCK)].attached = True

    @property
    def sizes(self):
        return [space.blocks * BLOCK for space in self.spaces.values() if space.attached]

    @property
    def disks(self):
        return {nsid: space for nsid, space in self.spaces.items() if space.attached}

    def output(self, argv, timeout):
        command, options = argv[1], dict(word[2:].partition("=")[::2] for word in argv[3:])
        nsid = int(options.get("namespace-id", 0))
        page = (int(options["opcode"]), int(options["cdw10"]) & 0xFFFF) if command == "admin-passthru" else None
        self.calls.append(page or command)
        try:
            answer = self.answers.get(page or command)
            if isinstance(answer, int):
                raise RejectedError(answer)
            if answer is None:
                answer = self._read(page, nsid) if page else self._change(command, nsid, options)
        except RejectedError as error:
            return Output(1, b"", f"NVMe status: Refused (as simulated)({0x4000 | error.args[0]:#x})")
        return Output(0, answer.ljust(int(options.get("data-len", 0)), b"\0"), "")

    def _free(self):
        return sorted(set(range(self.total // self.unit)).difference(*(one.units for one in self.spaces.values())))

    def _create(self, blocks):
        needed, free = -(-blocks * BLOCK // self.unit), self._free()
        if len(self.spaces) == self.ids:
            raise RejectedError(0x116)
        if needed > len(free):
            raise RejectedError(0x115)
        nsid = min(set(range(1, self.ids + 1)) - self.spaces.keys())
        self.spaces[nsid] = Space(self, blocks, set(free[:needed]))
        return nsid

    def _change(self, command, nsid, options):
        if command == "create-ns":
            self._create(int(options["nsze"]))
        elif command == "attach-ns":
            self.spaces[nsid].attached = True
        elif command == "delete-ns":
            del self.spaces[nsid]
        elif command in ("format", "sanitize"):
            self.dirty -= self.spaces[nsid].units if nsid else self.dirty
            for space in [self.spaces[nsid]] if nsid else self.spaces.values():
                space.written.clear()
        return b""

    def _read(self, page, nsid):
        data = bytearray(4096)
        if page == (6, 0x01):
            unallocated = self.total - self.unit * sum(len(space.units) for space in self.spaces.values())
            fields = [(80, "<I", 0x10400), (256, "B", 0x0A), (280, "<Q", self.total), (296, "<Q", unallocated)]
            fields += [(328, "B", int(self.sanitizes)), (516, "<I", self.ids), (78, "<H", 0x41), *self.patches]
        elif page == (6, 0x00):
            blocks = self.spaces[nsid].blocks if nsid in self.spaces else 0
            fields = [(0, "<Q", blocks), (8, "<Q", blocks), (130, "B", 9)]
        elif page in ((6, 0x02), (6, 0x10)):
            listed = sorted(self.disks if page[1] == 0x02 else self.spaces)
            fields = [(4 * place, "<I", one) for place, one in enumerate(listed)]
        elif page == (2, 0x8081):
            return struct.pack("<HH", 0xFFFF, "sanitize" in self.calls)
        else:
            raise RejectedError(0x002)
        for offset, layout, value in fields:
            struct.pack_into(layout, data, offset, value)
        return bytes(data)
