"""One run at a time writes a cloud's flavors or aggregates.

The lock is an internal flavor with a fixed name, so only one create of it succeeds. Its ID is new each time, so a
renewal reaches only the run's own lock, and a delete only the lock that was meant.
"""

from __future__ import annotations

import time
import uuid
from contextlib import suppress

from .errors import CloudError, RackwrightError
from .services.nova import Nova
from .services.nova_internal import INTERNAL_PREFIX

NAME = f"{INTERNAL_PREFIX}lock"
# In seconds. Each is measured on the clock of one run, and never compared with another's.
SILENCE = 15.0  # after which the owner is taken for dead
PATIENCE = 120.0  # with an owner that is at work
ROUNDS = 4  # how often a run starts again after it has lost the lock
_FRESH = 1.0
_POLL = 1.0


class OutdatedError(RackwrightError):
    """Another run has written since the listing, so the plan must be made again."""


class Lock:
    def __init__(self, nova: Nova) -> None:
        self._nova = nova
        self.id = ""
        self._renewed = 0.0
        self.since = 0  # by Nova's clock

    def __enter__(self) -> Lock:
        deadline = time.monotonic() + PATIENCE
        while not self._take():
            self._wait(deadline)
            if time.monotonic() >= deadline:
                raise RackwrightError(
                    f"Another run is changing flavors or aggregates, and held the flavor {NAME} for all of "
                    f"{PATIENCE:.0f} seconds. Run again when it has ended."
                )
            time.sleep(_POLL)
        self.since = self._nova.now()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._release()

    def renew(self) -> None:
        """Raises an OutdatedError if the lock was taken over."""
        sent = time.monotonic()
        if not self._nova.describe_internal(self.id, _sign_of_life()):
            raise OutdatedError("Another run took this one for dead, and went on in its place.")
        self._renewed = sent

    def keep(self) -> None:
        """Enough before a write that destroys nothing."""
        if time.monotonic() - self._renewed >= _FRESH:
            self.renew()

    def _take(self) -> bool:
        self.id, self._renewed = f"{NAME}-{uuid.uuid4().hex}", time.monotonic()
        try:
            self._nova.create_internal("take the lock", NAME, self.id, _sign_of_life())
        except CloudError as error:
            if error.status == 409:
                return False
            if not error.was_refused:
                self._release()
            raise
        return True

    def _wait(self, deadline: float) -> None:
        """Until the present lock is gone."""
        holder = next((body for body in self._nova.listing().internal if body["name"] == NAME), None)
        heard = time.monotonic()
        while holder and time.monotonic() < deadline:
            if time.monotonic() - heard >= SILENCE:
                self._nova.delete_internal(holder["id"])
                return
            time.sleep(_POLL)
            last, holder = holder, self._nova.flavor(holder["id"])
            if holder and holder["description"] != last["description"]:
                heard = time.monotonic()

    def _release(self) -> None:
        with suppress(CloudError):  # a lock that stays only makes the next run wait
            self._nova.delete_internal(self.id)


def _sign_of_life() -> str:
    return f"A run of rackwright.openstack is at work. The next one removes this if it is dead. {uuid.uuid4()}"
