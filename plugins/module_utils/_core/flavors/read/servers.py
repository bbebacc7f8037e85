"""The servers of flavors that are replaced or deleted, as far as they can be seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...codes import Code
from ...errors import CloudError
from ...findings import Finding, counted, listed
from ...services.nova import Nova
from ..plan import FlavorChange


class Servers:
    def __init__(self, nova: Nova) -> None:
        self._nova = nova

    def added_to(self, changes: Sequence[FlavorChange]) -> tuple[list[FlavorChange], list[Finding]]:
        if not any(change.destroys for change in changes):
            return list(changes), []
        by_flavor, gap = self._seen
        changes = [
            replace(one, servers=by_flavor.get(one.name, ()), servers_unseen=bool(gap)) if one.destroys else one
            for one in changes
        ]
        return changes, [_in_use(change, gap) for change in changes if change.destroys and (change.servers or gap)]

    @cached_property
    def _seen(self) -> tuple[dict[str, list[dict[str, str]]], str | None]:
        """The servers by flavor, and why some may be missing."""
        try:
            by_flavor = self._nova.servers_by_flavor()
        except CloudError as error:
            if error.status not in (403, 500):  # 500: a cell is down, and Nova is set not to skip it
                raise
            return {}, str(error)
        try:
            unreachable = self._nova.unreachable_servers()
        except CloudError as error:
            return by_flavor, str(error)
        gap = f"A cell with at least {counted(len(unreachable), 'server')} is down. Look again when it is back."
        return by_flavor, gap if unreachable else None


def _in_use(change: FlavorChange, gap: str | None) -> Finding:
    names = listed(sorted(server["name"] for server in change.servers))
    text = (
        f"it is the flavor of {counted(len(change.servers), 'server')} ({names}), which keep running at their old "
        "size. Resize them to another flavor if they should change."
        if change.servers
        else "it may be in use."
    )
    unseen = f" This run could not see all servers. {gap}" if gap else ""
    return Finding(Code.FLAVOR_IN_USE, None, text + unseen, subject=change.name)
