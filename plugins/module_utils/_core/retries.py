"""When a request is made again, and after how long."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from .errors import CloudError, UnsentError

LONGEST_WAIT = 60  # seconds in all that Retry-After may hold one request up
MOST_ATTEMPTS = 10
_TOO_MANY = 429
_PASSING_FAULTS = (None, _TOO_MANY, 502, 503, 504)

Outcome = TypeVar("Outcome")


class Attempts:
    """At one request. Any is repeated after a 429, which says that it had no effect.

    A fault that names no time uses up one of `pauses`. `busy` holds further statuses that pass.
    """

    def __init__(
        self, pauses: Sequence[float], *, writes: bool = False, repeatable: bool = True, busy: Sequence[int] = ()
    ) -> None:
        self._pauses, self._writes = list(pauses), writes
        self._passing = (*_PASSING_FAULTS, *busy) if repeatable else (_TOO_MANY,)
        self._made, self._waited = 0, 0.0
        self.follows_doubt = False

    def make(self, attempt: Callable[[], Outcome]) -> Outcome:
        while True:
            self._made += 1
            try:
                return attempt()
            except CloudError as error:
                error.follows_doubt = self.follows_doubt
                pause = self._pause_after(error)
                if pause is None:
                    raise
                self.follows_doubt = self._writes and not error.was_refused
            time.sleep(pause)

    def _pause_after(self, error: CloudError) -> float | None:
        if isinstance(error, UnsentError) or error.status not in self._passing or self._made >= MOST_ATTEMPTS:
            return None
        if not error.retry_after:
            return self._pauses.pop(0) if self._pauses else None
        if self._waited + error.retry_after > LONGEST_WAIT:
            more = " more" if self._waited else ""
            asked = f"It asks to wait {math.ceil(error.retry_after)}{more} seconds (Retry-After)"
            error.args = (f"{error} {asked}, and a request waits at most {LONGEST_WAIT} in all.",)
            return None
        self._waited += error.retry_after
        return error.retry_after
