"""Show how far a task is while it runs. Ansible itself hears nothing of a module until that has ended."""

from __future__ import annotations

import contextvars
import copy
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ..module_utils._core.reports.terminal import clipped
from ._journal import run_folder

_FIRST_LOOK = 5.0
_LONGEST_PAUSE = 120.0
_SILENT_UNTIL = 9.5  # seconds, for a module that has nothing to tell
_LONGEST_TEXT = 1000
LOCAL = ("local", "ansible.builtin.local")
_SSH = ("ssh", "ansible.builtin.ssh")


def progress_file(connection: Any) -> str:
    """On the host. Not in the task's own folder, which with pipelining would take one more login to make."""
    return f"{run_folder() if connection.transport in LOCAL else '/tmp'}/rackwright-progress-{os.urandom(16).hex()}"


def read_progress(connection: Any, path: str) -> str:
    with suppress(OSError, AnsibleError):  # it is only a display, and the task goes on
        if connection.transport in LOCAL:
            with open(path, errors="replace") as file:
                return file.readline(_LONGEST_TEXT)
        if connection.transport in _SSH:
            # The module's own command is running on the original, whose state must stay as it is.
            second = copy.copy(connection)
            second.become = None
            status, output, _ = second.exec_command(f"head -c {_LONGEST_TEXT} {path}", sudoable=False)
            return "" if status else str(output.decode(errors="replace").rstrip().rpartition("\n")[2])
    return ""


@contextmanager
def showing_progress(label: str, read: Callable[[], str]) -> Iterator[None]:
    """The pauses grow, so that an erase of hours takes a few hundred lines."""
    started, ended = time.monotonic(), threading.Event()

    def watch() -> None:
        while not ended.wait(min(max((time.monotonic() - started) / 6, _FIRST_LOOK), _LONGEST_PAUSE)):
            text, seconds = read().strip(), time.monotonic() - started
            if not ended.is_set() and (text or seconds > _SILENT_UNTIL):
                line = f"{label}: {text or 'still running'} ({int(seconds) // 60}:{int(seconds) % 60:02})"
                # In a pipe, Ansible does not flush standard output until the task has ended.
                Display().display(clipped(line, 2 * _LONGEST_TEXT), stderr=True)

    threading.Thread(target=contextvars.copy_context().run, args=(watch,), daemon=True).start()
    try:
        yield
    finally:
        ended.set()
