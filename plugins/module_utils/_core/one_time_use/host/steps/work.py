"""What the steps of one cleaning share."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ....plan import PROGRESS
from ..hardware.errors import DeviceError
from ..hardware.pci import PciDevice

if TYPE_CHECKING:
    from ..hardware.commands import Runner

LONGEST_TIMEOUT = 7 * 24 * 3600


@dataclass
class Work:
    """Steps write here as they go, so that the report of a failure shows how far they came."""

    device: PciDevice
    profile: str
    runner: Runner
    log_dir: Path
    touched: bool = False
    serial: str | None = None
    method: str | None = None
    read_back: dict[str, Any] = field(default_factory=dict)
    wear: dict[str, Any] | None = None
    worn: list[str] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)

    def note(self, **facts: Any) -> None:
        """Add to the entry of the running step."""
        self.steps[-1].update(facts)


class Deadline:
    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self, doing: str, percent: int | None = None) -> int:
        """Whole seconds. Raises when there are none. What is being done is also shown as progress."""
        PROGRESS.detail(doing if percent is None else f"{doing} is at {percent}%")
        doing += "" if percent is None else f", now at {percent}%,"
        left = self._end - time.monotonic()
        if left <= 0:
            raise DeviceError(f"{doing} was not over after {self._seconds} s. Run again, or raise the step's timeout.")
        return int(left) + 1


class Step(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def proves(self) -> bool:
        """Whether its success shows that the last user's data is gone."""

    def run(self, work: Work) -> None:
        """Raises DeviceError unless it has done all of its job."""
