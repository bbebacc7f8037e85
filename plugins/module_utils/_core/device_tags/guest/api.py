"""Name a guest's disks and NICs by their role tags."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...codes import Code
from ...errors import InputError, RackwrightError
from ...files.transfer import Files
from ...findings import silence
from ...options import Ignoring, Names, Words, option
from ...plan import Run
from ...programs import ProgramOptions, install_program
from .apply import converge
from .model import NIC_NAMES, Settings
from .plan.facts import require_tags
from .plan.units import PROGRAM
from .system import System


@dataclass(frozen=True)
class GuestOptions(Ignoring):
    state: str = option("present", choices=["present", "installed", "absent"])
    sources: Names = option(Settings.sources, no_log=True)  # a URL with a password is refused, but is logged first
    nic_names: str = option(Settings.nic_names, choices=list(NIC_NAMES))
    required: Words = ()  # a space is part of a tag
    timeout: int = Settings.timeout
    python: str | None = None
    root: str = option("/", type="path")


def name_devices(options: GuestOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored = options.ignored
    try:
        return _name_devices(options, files, run, ignored)
    except RackwrightError as error:  # the code that the tool shares knows nothing of ignore
        found, labels = error.result.get("findings", ()), {code.label for code in ignored}
        error.result["findings"] = [one for one in found if one["code"] not in labels]
        raise


def _name_devices(options: GuestOptions, files: Files, run: Run, ignored: frozenset[Code]) -> dict[str, Any]:
    system = System.at(Path(options.root))
    if options.state == "absent":
        plan = converge.remove(system, run.check_mode)
        return {**run.result(plan.changes, silence(plan.findings, ignored)), **_as_facts(plan.facts)}
    settings = Settings(options.sources, options.nic_names, options.timeout)
    if options.state == "installed" and options.required:
        raise InputError("required cannot be checked with state: installed, which reads no document. Leave it out.")
    program = ProgramOptions(dest=str(system.own_path(PROGRAM)), python=options.python)
    install_program(program, files, replace(run, check_mode=True))  # so that its faults come before any write
    act = converge.install if options.state == "installed" else converge.apply
    plan = act(system, settings, run.check_mode)
    result = {**run.result(plan.changes, silence(plan.findings, ignored)), **_as_facts(plan.facts)}
    try:
        _add(result, install_program(program, files, run))
        require_tags(options.required, plan.facts or {})
    except RackwrightError as error:
        raise RackwrightError(str(error), result) from None
    return result


def _as_facts(facts: dict[str, Any] | None) -> dict[str, Any]:
    return {"ansible_facts": {"device_roles": facts}} if facts else {}


def _add(result: dict[str, Any], program: Mapping[str, Any]) -> None:
    result["changed"] |= program["changed"]
    result["changes"] += [{**change, "name": PROGRAM} for change in program["changes"]]
    if "diff" in result:
        result["diff"] += program["diff"]
