"""One flavor on one host's cells, from plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...findings import errors_in
from ...flavors.api import BootImage, read_one_flavor
from ...releases import ForRelease
from .judge import judge
from .model import CPU_RATIO, RAM_RATIO, Hardware
from .outcome import CLAIM
from .parse import parse_cells, parse_ratio
from .request import hardware_request

_NO_LAYOUT = "The flavor has no NUMA layout, so the cells set it no limit."


@dataclass(frozen=True)
class NumaFitOptions(BootImage, ForRelease):
    flavor: Any = None
    cells: Any = None
    profiles: Mapping[str, Any] | None = None
    cpu_allocation_ratio: float = CPU_RATIO
    ram_allocation_ratio: float = RAM_RATIO
    packs_cells: bool = False


def fit_cells(options: NumaFitOptions) -> dict[str, Any]:
    hardware = Hardware(
        parse_cells(options.cells),
        cpu_allocation_ratio=parse_ratio("cpu_allocation_ratio", options.cpu_allocation_ratio),
        ram_allocation_ratio=parse_ratio("ram_allocation_ratio", options.ram_allocation_ratio),
        packs_cells=options.packs_cells,
    )
    flavor = read_one_flavor(options.flavor, options.profiles)
    (checker,) = options.permissive_checker({}, options.offline_target).by_release.values()
    findings = checker.check(flavor)
    if errors := errors_in(findings):
        return {"fits": False, "capacity": 0, "reason": " ".join(error.text for error in errors)}
    request = hardware_request(checker.as_obeyed(flavor), checker.image, checker.release, None)
    typos = [one.text for one in findings if one.code is Code.UNKNOWN_KEY and one.suggestion]
    if not request.layout:
        return {"fits": True, "capacity": None, "reason": " ".join([_NO_LAYOUT, *typos, *request.unchecked])}
    fit = judge(request, hardware)
    reason = fit.refusal.reason if fit.refusal else " ".join([*typos, *request.unchecked, *fit.unchecked])
    is_passed = not fit.refusal or fit.refusal.cause.step == CLAIM
    return {"fits": is_passed, "capacity": fit.capacity, "reason": reason or None}
