"""What a whole run has come to: its changes, its failures, and what it did not reach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..codes import ERROR
from ..findings import counted, listed
from .changes import Change
from .model import Reported, visible

_NOT_FINISHED = "The run has not come to the end of its report. See its output."


class Failure(NamedTuple):
    host: str
    task: str
    message: str


class Part(NamedTuple):
    """An area of a site. It has hosts if it is applied on them, and not through the cloud's API."""

    area: str
    hosts: Sequence[str] = ()

    @property
    def label(self) -> str:
        return f"{self.area} on {listed(self.hosts)}" if self.hosts else self.area


@dataclass(frozen=True)
class Account:
    check_mode: bool = False
    changes: Sequence[Change] = ()  # losses first
    failures: Sequence[Failure] = ()
    not_reached: Sequence[Part] = ()
    unmanaged: Sequence[dict[str, str]] = ()
    is_of_site: bool = False  # only then is it known what the run set out to do
    has_ended: bool = True
    sees_failures: bool = True  # only the callback does

    @property
    def losses(self) -> list[Change]:
        return [change for change in self.changes if change["loss"]]

    @property
    def outcome(self) -> str:
        if self.failures:
            return "failed"
        if not self.has_ended:
            return "running"
        return "unknown" if not self.sees_failures else "partial" if self.not_reached else "complete"

    def errors(self) -> list[Reported]:
        """For a reader who goes by findings alone."""
        failed = [Reported(ERROR, "failed-task", *failure, None, None, None) for failure in self.failures]
        unfinished = Reported(ERROR, "not-finished", "run", None, _NOT_FINISHED, None, None, None)
        return [unfinished] if self.outcome == "running" else failed

    @property
    def verb(self) -> str:
        return "would be made" if self.check_mode else "made"

    def as_dict(self) -> dict[str, Any]:
        known = {"check_mode": self.check_mode, "changes": list(self.changes)}
        return {**self.status(), **known, "unmanaged": list(self.unmanaged)} if self.is_of_site else known

    def status(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "failures": [failure._asdict() for failure in self.failures],
            "not_reached": [{"area": part.area, "hosts": list(part.hosts)} for part in self.not_reached],
        }

    def last_line(self) -> str:
        """Such as: 3 changes made (2 create, 1 delete), 1 with a loss; 1 failure; not reached: server_devices."""
        text = f"{counted(len(self.changes), 'change')} {self.verb}"
        text += f" ({by_action(self.changes)})" if self.changes else ""
        text += f", {len(self.losses)} with a loss" if self.losses else ""
        text += f"; {counted(len(self.failures), 'failure')}" if self.failures else ""
        text += f"; not reached: {', '.join(part.area for part in self.not_reached)}" if self.not_reached else ""
        return visible(f"rackwright: {text}.")


def by_action(changes: Iterable[Change]) -> str:
    counts = Counter(change["action"] for change in changes)
    return ", ".join(f"{count} {action}" for action, count in sorted(counts.items(), key=lambda one: (-one[1], one[0])))
