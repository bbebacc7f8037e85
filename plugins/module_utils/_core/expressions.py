"""Match regular expressions that a user wrote, within a time limit.

A match can backtrack for years. Only a signal to the main thread stops one, and no other thread runs meanwhile, so
the matching is done by a second Python process. Its limit counts CPU time, so a busy machine changes no verdict.
"""

from __future__ import annotations

import atexit
import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from .errors import InputError, RackwrightError
from .values import shown

SECONDS = 0.5
_SECONDS_ONCE_SLOW = 0.02  # or a long list of bad values would add up to a hang
_PROGRAM = """
import json, re, signal, sys

def stop(*_):
    raise TimeoutError

signal.signal(signal.SIGVTALRM, stop)
signal.signal(signal.SIGPROF, signal.SIG_DFL)  # ends the process, should a match not heed the first signal
signal.pthread_sigmask(signal.SIG_SETMASK, [])
for line in sys.stdin:
    method, pattern, texts, seconds = json.loads(line)
    match = getattr(re.compile(pattern), method)
    signal.setitimer(signal.ITIMER_PROF, seconds + 2)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        matches = list(map(match, texts))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        answer = [one and one.groupdict("") for one in matches]
    except (TimeoutError, MemoryError):
        answer = None
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps(answer), flush=True)
"""


class SlowPatternError(InputError):
    def __init__(self, pattern: str) -> None:
        super().__init__(
            f"The pattern {shown(pattern)} takes too long to match. Write it without a repeat inside a repeat, "
            "such as (a+)+."
        )


def whole_match(pattern: str, text: str) -> dict[str, str] | None:
    """The named groups, as re.fullmatch finds them."""
    answer = _whole_match(pattern, text)
    if answer is None:
        raise SlowPatternError(pattern)
    return None if answer[0] is None else dict(answer[0])


def starts_match(pattern: str, texts: Sequence[str]) -> list[bool]:
    """For each text, as re.match says. The limit is for all of them together."""
    answer = _matcher.ask("match", pattern, texts)
    if answer is None:
        raise SlowPatternError(pattern)
    return [groups is not None for groups in answer]


@lru_cache(maxsize=4096)
def _whole_match(pattern: str, text: str) -> list[Any] | None:
    return _matcher.ask("fullmatch", pattern, [text])


class _Matcher:
    """The process starts at the first question, and ends with its input."""

    def __init__(self) -> None:
        self._slow: set[str] = set()
        self.forget()

    def forget(self) -> None:
        """After a fork, the process and the lock are the parent's."""
        self._lock = threading.Lock()
        self._process: Any = None

    def ask(self, method: str, pattern: str, texts: Sequence[str]) -> list[Any] | None:
        """None if the time ran out."""
        re.compile(pattern)  # its errors belong to the caller
        with self._lock:
            seconds = _SECONDS_ONCE_SLOW if pattern in self._slow else SECONDS
            answer = self._exchange(json.dumps([method, pattern, list(texts), seconds]))
            if answer is None:
                self._slow.add(pattern)
            return answer

    def close(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        with suppress(OSError):
            process.communicate()
        return int(process.wait())

    def _exchange(self, question: str) -> list[Any] | None:
        try:
            if self._process is None:
                command, pipe = [sys.executable, "-I", "-S", "-c", _PROGRAM], subprocess.PIPE
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
            print(question, file=self._process.stdin, flush=True)
            answer: list[Any] | None = json.loads(self._process.stdout.readline())
        except (OSError, ValueError):
            if self.close() == -signal.SIGPROF:
                return None
            raise RackwrightError(
                f"Could not match a pattern: a second process of {sys.executable} did not start, or has ended. "
                "Check the host's memory and its limit on processes."
            ) from None
        except BaseException:  # or the next question would get this one's answer
            self.close()
            raise
        return answer


_matcher = _Matcher()
os.register_at_fork(after_in_child=_matcher.forget)
atexit.register(_matcher.close)
