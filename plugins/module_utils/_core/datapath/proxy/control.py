"""One conversation with a running haproxy, over its control socket."""

from __future__ import annotations

import csv
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import RackwrightError
from .configuration import CONTROL_SOCKET, MAP_FILE
from .identities import Entries, from_listing

ANSWER_SECONDS = 10
# A command and its payload must fit haproxy's buffer of 16 kB, and an entry has at most 281 bytes.
_ENTRIES_AT_ONCE = 50
_PROMPT = b"\n> "
_CREDENTIALS = struct.Struct("3i")


class ControlError(RackwrightError):
    """It never quotes haproxy's answer, which may repeat an entry of the map."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"haproxy {cause}. Run again, and see its log if this stays.")


class Control:
    """`pid` is the process as we count, and `own_pid` as it counts itself, in what may be another PID namespace."""

    def __init__(self, line: socket.socket) -> None:
        self._line = line
        self.pid = 0
        self._ask("prompt")
        info = self._info()
        self.own_pid, self.stamp = info.get("Pid", ""), info.get("description", "")

    def is_serving(self) -> bool:
        """A replaced haproxy accepts nothing more, also on its control socket, but goes on with open conversations."""
        try:
            return self._info().get("Stopping") != "1"
        except ControlError:
            return False

    def entries(self) -> Entries:
        return from_listing(row for row in self._ask(f"show map {MAP_FILE}").splitlines() if row.startswith("0x"))

    def counters(self) -> dict[str, dict[str, str]]:
        """Those of the FRONTEND and of the BACKEND, under haproxy's own names."""
        return {row["svname"]: row for row in csv.DictReader(self._ask("show stat -1 3 -1").splitlines())}

    def replace_entries(self, entries: Entries) -> None:
        """Requests see the old map until the commit, and the whole new one after it."""
        version = self._ask(f"prepare map {MAP_FILE}").rpartition(" ")[2]
        if not version.isdigit():
            raise ControlError("did not open a new version of its map")
        rows = [f"{address} {value}\n" for address, value in entries.items()]
        for first in range(0, len(rows), _ENTRIES_AT_ONCE):
            payload = "".join(rows[first : first + _ENTRIES_AT_ONCE])
            if self._ask(f"add map @{version} {MAP_FILE} <<\n{payload}").strip("+ \n"):
                raise ControlError("refused an entry of its map")
        self._ask(f"commit map @{version} {MAP_FILE}")
        if self.entries() != entries:
            raise ControlError("does not hold the map that it was given")

    def _info(self) -> dict[str, str]:
        return dict(row.partition(": ")[::2] for row in self._ask("show info").splitlines())

    def _ask(self, command: str) -> str:
        answer = bytearray()
        try:
            self._line.sendall(f"{command}\n".encode())
            while not answer.endswith(_PROMPT):
                part, notes, _, _ = self._line.recvmsg(1 << 16, socket.CMSG_SPACE(_CREDENTIALS.size))
                if not part:
                    raise ControlError("closed its control socket")
                # SO_PEERCRED would name the process that opened the socket, which is gone once haproxy is a daemon.
                self.pid = _CREDENTIALS.unpack(notes[0][2])[0]
                answer += part
        except OSError as error:
            raise ControlError(f"does not answer on its control socket ({error.strerror or error})") from None
        return answer[: -len(_PROMPT)].decode(errors="replace").strip()


@contextmanager
def control_of(folder: Path) -> Iterator[Control | None]:
    """None if no haproxy answers there."""
    with socket.socket(socket.AF_UNIX) as line:
        line.settimeout(ANSWER_SECONDS)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        try:
            _connect(line, folder)
            control = Control(line)
        except PermissionError:
            raise RackwrightError(f"This user may not open haproxy's control socket in {folder}. Use become.") from None
        except (OSError, ControlError):
            control = None
        if control and not control.pid:
            raise RackwrightError("haproxy runs in a PID namespace that is hidden from here. Run beside or above it.")
        yield control if control and control.is_serving() else None


def _connect(line: socket.socket, folder: Path) -> None:
    handle = os.open(folder, os.O_PATH)  # a socket's address holds only 108 bytes
    try:
        line.connect(f"/proc/self/fd/{handle}/{CONTROL_SOCKET}")
    finally:
        os.close(handle)
