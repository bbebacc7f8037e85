"""Child processes. Each holds the device's lock, has a time limit, and leaves nothing of its group behind."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from ....commands import find_program
from .errors import DeviceError

_GRACE = 2


class Output(NamedTuple):
    status: int
    data: bytes
    complaint: str


class Runner(NamedTuple):
    lock_fd: int

    def run(
        self,
        argv: Sequence[str],
        timeout: int,
        stdout: IO[bytes],
        stderr: IO[bytes],
        *,
        stdin: IO[bytes] | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> int | None:
        """The exit status, or None if the time ran out."""
        program = find_program(argv[0])
        if program is None:
            raise DeviceError(f"{Path(argv[0]).name} is not an executable on this host. Install it, or give its path.")
        # If we are killed, timeout(1) still ends a child that hangs, which would otherwise keep the lock for ever.
        warden = find_program("timeout")
        child = subprocess.Popen(
            [*([warden, "-s", "KILL", str(timeout + _GRACE)] if warden else []), program, *argv[1:]],
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            env={**os.environ, **(variables or {})},
            pass_fds=[self.lock_fd],
            start_new_session=True,
        )
        try:
            return child.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            # A child that is stuck in the kernel cannot be ended. It keeps the lock, and we do not wait for it.
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_GRACE)

    def output(self, argv: Sequence[str], timeout: int, given: bytes = b"") -> Output:
        """For our own commands, whose words and output hold no secret. Files, unlike pipes, never block us."""
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            stdin.write(given)
            stdin.seek(0)
            status = self.run(argv, timeout, out, err, stdin=stdin)
            if status is None:
                raise DeviceError(f"{' '.join(argv[:3])} did not end within {timeout} s. See the kernel's log.")
            out.seek(0)
            err.seek(0)
            return Output(status, out.read(), " ".join(err.read(600).decode(errors="replace").split()).rstrip("."))

    def write(self, path: Path, text: str, timeout: int = 120) -> None:
        """A write to sysfs waits for the driver, which may never answer, so a child makes it."""
        if not path.exists():
            raise DeviceError(f"{path} does not exist. Check that the device and its driver are still there.")
        done = self.output(["tee", str(path)], timeout, f"{text}\n".encode())
        if done.status:
            raise DeviceError(f"the kernel refused a write ({done.complaint}). See its log.")
