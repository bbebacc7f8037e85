"""Hold an NVMe drive's health log against the operator's limits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....fields import Fields, Vocabulary
from ....spelling import closest, did_you_mean
from ....values import shown
from .work import Work

if TYPE_CHECKING:
    from ..hardware.nvme import Health

FIELDS = Vocabulary(
    {
        "step": (),
        "max_percent_used": ("max_percentage_used", "percent_used"),
        "min_available_spare": ("min_spare",),
        "max_media_errors": (),
        "ignore_warnings": (),
    }
)
# The bits of critical_warning, from the lowest.
WARNINGS = ("spare", "temperature", "reliability", "read_only", "volatile_backup", "persistent_memory", "bit6", "bit7")


@dataclass(frozen=True)
class NvmeHealth:
    name: str
    max_percent_used: int
    min_available_spare: int
    max_media_errors: int | None
    ignore_warnings: tuple[str, ...]
    proves = False

    def run(self, work: Work) -> None:
        """A worn drive stops nothing: it still holds a tenant's data, which the other steps remove."""
        from ..hardware.namespaces import start_nvme

        nvme = start_nvme(work.device, work.runner)
        work.serial = nvme.controller().serial or None
        health = nvme.health()
        if health is None:
            work.worn.append("its health log is empty, so it stays out of the pool. Replace it, or drop nvme_health.")
            return
        work.wear = {**health._asdict(), "warnings": _warnings(health)}
        work.worn += [
            f"{fault}, so it stays out of the pool. Replace the drive, or change {field} in the profile."
            for field, fault in self.faults(health)
        ]

    def faults(self, health: Health) -> Iterator[tuple[str, str]]:
        raised = [name for name in _warnings(health) if name not in self.ignore_warnings]
        if raised:
            yield "ignore_warnings", f"the drive gives a critical warning ({', '.join(raised)})"
        if health.percent_used > self.max_percent_used:
            yield "max_percent_used", f"{health.percent_used}% of its life is used, over {self.max_percent_used}%"
        if health.available_spare < self.min_available_spare:
            fault = f"{health.available_spare}% of its spare is left, under {self.min_available_spare}%"
            yield "min_available_spare", fault
        if self.max_media_errors is not None and health.media_errors > self.max_media_errors:
            yield (
                "max_media_errors",
                f"its media errors number {health.media_errors}, over {self.max_media_errors}",
            )


def parse(name: str, fields: Fields) -> NvmeHealth:
    ignored = [word.lower().replace("-", "_") for word in fields.names("ignore_warnings") or ()]
    for word in ignored:
        if word not in WARNINGS:
            near = closest(word, WARNINGS)
            hint = did_you_mean(near, f"Give any of {', '.join(WARNINGS[:6])}.")
            fields.refuse("ignore_warnings", f"{shown(word)} is not a critical warning. {hint}", near)
    most_used = _percent(fields, "max_percent_used", 255)
    return NvmeHealth(
        name=name,
        max_percent_used=100 if most_used is None else most_used,
        min_available_spare=_percent(fields, "min_available_spare", 100) or 0,
        max_media_errors=fields.integer("max_media_errors", 0, 10**9),
        ignore_warnings=tuple(ignored),
    )


def _percent(fields: Fields, field: str, most: int) -> int | None:
    if isinstance(fields.stated.get(field), str):
        fields.stated[field] = fields.stated[field].strip().removesuffix("%")
    return fields.integer(field, 0, most)


def _warnings(health: Health) -> list[str]:
    return [name for bit, name in enumerate(WARNINGS) if health.critical_warning >> bit & 1]
