"""Reset the PCI function. That clears its state, and erases no stored data."""

from __future__ import annotations

from dataclasses import dataclass

from ....fields import Fields, Vocabulary
from .work import Work

FIELDS = Vocabulary({"step": ()})


@dataclass(frozen=True)
class PciReset:
    name: str
    proves = False

    def run(self, work: Work) -> None:
        from ..hardware import drivers

        drivers.reset(work.device, work.runner)


def parse(name: str, _: Fields) -> PciReset:
    return PciReset(name)
