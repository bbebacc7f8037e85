"""The haproxy processes of one folder. They are known by their arguments, since a pid file outlives its process."""

from __future__ import annotations

import os
import select
import signal
from contextlib import suppress
from pathlib import Path

from ...errors import RackwrightError
from .configuration import CONFIG_FILE

_KILL_SECONDS = 10


def arguments(folder: Path) -> list[str]:
    return ["-D", "-C", str(folder), "-f", CONFIG_FILE]


def folder_in(words: list[str]) -> str | None:
    """The inverse of arguments(), for a whole command line."""
    return next((word for at, word in enumerate(words) if words[at - 2 : at + 3] == arguments(Path(word))), None)


def running_in(folder: Path) -> list[int]:
    mark = _mark(folder)
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and mark in _command_line(name)]


def handle_of(pid: int) -> int | None:
    """It becomes readable when the process ends, and never stands for a later one with the same number."""
    try:
        return os.pidfd_open(pid)
    except ProcessLookupError:
        return None
    except (AttributeError, OSError) as error:
        raise RackwrightError(f"Cannot watch haproxy ({error}). Use Linux 5.3 or later, and its own Python.") from None


def end(folder: Path, *, spare: int | None = None, grace: float = 0) -> None:
    for pid in running_in(folder):
        handle = None if pid == spare else handle_of(pid)
        if handle is None:
            continue
        try:
            if _mark(folder) in _command_line(str(pid)) and not _ends_within(handle, grace):
                _kill(handle, pid)
        finally:
            os.close(handle)


def _kill(handle: int, pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        signal.pidfd_send_signal(handle, signal.SIGKILL)
    if not _ends_within(handle, _KILL_SECONDS):
        raise RackwrightError(f"Could not stop haproxy, process {pid}. Stop it as root, and run again.")


def _ends_within(handle: int, seconds: float) -> bool:
    watch = select.poll()
    watch.register(handle, select.POLLIN)
    return bool(watch.poll(seconds * 1000))


def _mark(folder: Path) -> bytes:
    return os.fsencode("\0".join(["", *arguments(folder), ""]))


def _command_line(pid: str) -> bytes:
    try:
        with open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
            return file.read(8192)
    except OSError:
        return b""
