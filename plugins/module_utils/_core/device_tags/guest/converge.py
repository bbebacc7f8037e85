"""What the module and the tool do. Each plans first, and check mode stops there."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from dataclasses import replace

from ...errors import InputError, RackwrightError
from ...findings import Finding, as_dicts
from .applying import carry_out
from .choice import Choice, choose
from .facts import FACTS_FILE
from .host_files import Link, plan_files
from .planning import Plan, plan_roles
from .rules import RULES_FILE
from .state import NO_NAMES, STATE_FILE, Settings, State, load_state
from .system import RUN_FOLDER, System
from .units import BOOT_FILES, EARLY, PROGRAM, SERVICE, TIMER


def apply(system: System, settings: Settings, dry: bool) -> Plan:
    """Installs, reads the document and names the devices. If no source answers, nothing is written."""
    _require_devices(system)
    with system.turn(not dry):
        state = replace(load_state(system) or State(settings), settings=settings)
        choice = choose(state, system, offline=False)
        if not choice.was_read:
            raise no_answer(choice.failures, "nothing was written")
        return _finish(system, plan_roles(system, state, choice, BOOT_FILES), dry)


def refresh(system: System, offline: bool, dry: bool) -> Plan:
    """With the stored settings. If no source answers, the stored document is matched against the devices anew."""
    _require_devices(system)
    with system.turn(not dry):
        state = load_state(system)
        if state is None:
            raise InputError(f"{system.path(STATE_FILE)} does not exist. Run guest-device-roles apply first.")
        return _finish(system, plan_roles(system, state, choose(state, system, offline), {}), dry)


def install(system: System, settings: Settings, dry: bool) -> Plan:
    """For an image: no document is read, so that none of the machine that builds it stays behind."""
    with system.turn(not dry):
        state = replace(load_state(system) or State(settings), settings=settings)
        return _finish(system, Plan(plan_files(system, {STATE_FILE: state.as_text(), **BOOT_FILES})), dry)


def remove(system: System, dry: bool) -> Plan:
    with system.turn(not dry):
        load_state(system)  # a newer release may have made more than this one knows of
        gone: Mapping[str, str | Link | None] = dict.fromkeys(
            [*BOOT_FILES, RULES_FILE, FACTS_FILE, STATE_FILE, PROGRAM]
        )
        plan = plan_roles(system, State(Settings(nic_names=NO_NAMES)), Choice(None, False, False, []), gone)
        if plan.files and not dry:
            system.systemctl("stop", TIMER, SERVICE, EARLY)
        _finish(system, plan, dry)
        if not dry:
            shutil.rmtree(system.own_path(RUN_FOLDER), ignore_errors=True)
        return plan


def no_answer(failures: list[Finding], consequence: str) -> RackwrightError:
    lines = [f"No source gave a new document, so {consequence}:", *(failure.message for failure in failures)]
    return RackwrightError("\n".join(lines), {"findings": as_dicts(failures)})


def _finish(system: System, plan: Plan, dry: bool) -> Plan:
    if not dry:
        carry_out(system, plan)
    return plan


def _require_devices(system: System) -> None:
    if not (system.runs_udev if system.is_live else system.path("/sys/class").is_dir()):
        cause = "udev does not run here" if system.is_live else f"{system.root} has no sys"
        raise InputError(f"{cause}, so no device can be named. For an image, only install the tool.")
