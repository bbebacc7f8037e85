"""Wake the reconciler when something may have changed. While nothing does, every thread here sleeps in a read."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from ..commands import find_program, located
from ..errors import RackwrightError

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 5.0


class Backoff:
    """A twentieth of the time that the problem has lasted: quick after a restart, and calm in a long outage."""

    def __init__(self) -> None:
        self._since: float | None = None

    def pause(self) -> float:
        self._since = self._since or time.monotonic()
        return min(max((time.monotonic() - self._since) / 20, _SHORTEST_PAUSE), _LONGEST_PAUSE)

    def reset(self) -> None:
        self._since = None


class Wakeup:
    """Any thread, or a signal handler, may set it."""

    def __init__(self) -> None:
        self._reading_end, self._writing_end = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)

    def set(self) -> None:
        with suppress(BlockingIOError):  # it is set already
            os.write(self._writing_end, b".")

    def set_by_signals(self) -> None:
        """Python runs a handler only once the main thread is awake, so the signal itself has to wake it."""
        signal.set_wakeup_fd(self._writing_end, warn_on_full_buffer=False)

    def wait(self, seconds: float | None, others: Iterable[int] = ()) -> None:
        """`others` end the wait too, when they become readable."""
        select.select([self._reading_end, *others], [], [], seconds)

    def clear(self) -> None:
        with suppress(BlockingIOError):
            while os.read(self._reading_end, 65536):
                pass


class Monitor:
    """Keeps a command running, and wakes the reconciler at each line that matters."""

    def __init__(self, argv: Sequence[str], matters: Callable[[str], bool], wakeup: Wakeup) -> None:
        self._argv, self._matters, self._wakeup = argv, matters, wakeup
        self.problem: str | None = None  # set while the command keeps failing
        self._child: subprocess.Popen[str] | None = None
        self._closed, self._starting = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._keep_running, daemon=True)
        self._thread.start()

    def close(self) -> None:
        with self._starting:
            self._closed.set()
            if self._child and self._child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(self._child.pid, signal.SIGTERM)
        self._thread.join(_LONGEST_PAUSE)

    def _keep_running(self) -> None:
        backoff = Backoff()
        while child := self._start():
            began, line = time.monotonic(), ""
            with child:
                for line in child.stdout or ():
                    if self._matters(line):
                        self.problem = None
                        self._wakeup.set()
            if time.monotonic() - began > 1:
                backoff.reset()
            pause = backoff.pause()
            if pause == _LONGEST_PAUSE:
                self.problem = f"A monitor keeps ending ({line.strip()}), so a repair waits for the next renewal."
            self._closed.wait(pause)

    def _start(self) -> subprocess.Popen[str] | None:
        setpriv = find_program("setpriv")  # so that the command ends too if we are killed
        while True:
            with self._starting, suppress(OSError, RackwrightError):  # a pass reports a command that is missing
                if self._closed.is_set():
                    return None
                self._child = subprocess.Popen(
                    [*([setpriv, "--pdeathsig=TERM"] if setpriv else []), *located(self._argv)],
                    stdin=subprocess.PIPE,  # its end ends a command in a container
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    errors="replace",
                    start_new_session=True,
                )
                return self._child
            self._closed.wait(_LONGEST_PAUSE)
