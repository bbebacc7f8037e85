"""Locks on files and folders. They end with the last process that has the descriptor, even if that is killed."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def take_lock(path: Path | str, *, wait: float | None = None, create: bool = True, shared: bool = False) -> int:
    """Gives the descriptor to close. Raises BlockingIOError after `wait` seconds; with None it waits for good."""
    handle = os.open(path, os.O_RDWR | os.O_CREAT if create else os.O_RDONLY, 0o600)
    kind, deadline = fcntl.LOCK_SH if shared else fcntl.LOCK_EX, time.monotonic() + (wait or 0)
    while True:
        try:
            fcntl.flock(handle, kind if wait is None else kind | fcntl.LOCK_NB)
            return handle
        except OSError as error:
            if not isinstance(error, BlockingIOError) or time.monotonic() >= deadline:
                os.close(handle)
                raise
        time.sleep(0.05)


@contextmanager
def locked(path: Path | str, *, wait: float | None = None, create: bool = True) -> Iterator[int]:
    """A folder needs `create` off."""
    handle = take_lock(path, wait=wait, create=create)
    try:
        yield handle
    finally:
        os.close(handle)  # not LOCK_UN, which would also unlock it for a child that is still at work


def is_locked(path: Path | str) -> bool:
    try:
        os.close(take_lock(path, wait=0, create=False, shared=True))
    except (BlockingIOError, FileNotFoundError) as error:
        return isinstance(error, BlockingIOError)
    return False
