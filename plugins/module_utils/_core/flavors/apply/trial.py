"""Asks Nova's validator about the specs that its release may lack, so that a run does not stop halfway."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from ...codes import Code
from ...findings import Finding
from ...services.nova import Nova
from ..check.checker import Checker
from ..model import Flavor
from ..plan import FlavorChange


class Trial:
    def __init__(self, nova: Nova, checker: Checker) -> None:
        self._checker = checker
        self._is_refused = cache(
            lambda key, value: checker.nova_may_refuse(key, value) and nova.refuses_specs({key: value})
        )

    def refusals(self, stated: Sequence[Flavor], changes: Sequence[FlavorChange]) -> Iterator[Finding]:
        """What only a record holds is left to the write itself, which goes back to the old flavor if it is refused."""
        by_name = {flavor.name: flavor.extra_specs or {} for flavor in stated}
        for change in changes:
            held = (change.fallback.extra_specs if change.fallback else None) or {}
            for key, value in by_name.get(change.name, {}).items() if change.after else ():
                if held.get(key) != value and self._is_refused(key, value):
                    yield Finding(Code.NOT_IN_RELEASE, key, self._told(key, value), subject=change.name)

    def _told(self, key: str, value: str) -> str:
        oldest = min(self._checker.target.possible)
        lack = self._checker.registry.lack(key, value, oldest)
        cause = f"which {lack.span.lacked_by(oldest)}" if lack else "so it would not obey it"
        return f"this cloud's Nova refuses {key}={value}, {cause}. Remove it until the cloud is upgraded."
