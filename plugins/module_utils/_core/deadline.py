"""A time limit for a library call that has none of its own."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent import futures
from typing import TypeVar

Answer = TypeVar("Answer")


def within(seconds: float, call: Callable[[], Answer], late: Exception) -> Answer:
    """A call that hangs is left behind, in a thread that does not keep the process from ending."""
    outcome: futures.Future[Answer] = futures.Future()

    def attempt() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:  # noqa: BLE001 - raised again in the caller
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    if not futures.wait([outcome], seconds).done:
        raise late
    return outcome.result()
