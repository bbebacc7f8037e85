"""What the module and the tool do. Each plans first, and check mode stops there."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....errors import InputError, RackwrightError, RecordError
from ....findings import Finding, as_dicts
from ..choice import Choice, choose
from ..host_files import Link, plan_files
from ..inventory import Disk, Nic, read_disks, read_nics, serials_and_macs
from ..marks import Marks, read_marks
from ..model import NO_NAMES, STATE_FILE, Settings, State
from ..parse import STATE_FORMAT
from ..plan.doubts import seconds_in_cache
from ..plan.facts import FACTS_FILE
from ..plan.names import LINK_FOLDER
from ..plan.roles import Guest, Plan, plan_roles
from ..plan.rules import RULES_FILE
from ..plan.units import BOOT_FILES, EARLY, PROGRAM, SERVICE, TIMER
from ..sources import url_of
from ..system import RUN_FOLDER, System
from .changes import carry_out


def apply(system: System, settings: Settings, check_mode: bool) -> Plan:
    """Installs, reads the document and names the devices. If no source answers, nothing is written."""
    _require_devices(system)
    with system.locked(not check_mode):
        state = replace(_load_state(system) or State(settings), settings=settings)
        _outwait_cache(system, state, unless_timer_follows=False)
        choice = choose(state, system, offline=False)
        if not choice.was_read:
            raise no_answer(choice.failures, "nothing was written")
        return _finish(system, _plan(system, state, choice, BOOT_FILES), check_mode)


def refresh(system: System, offline: bool, check_mode: bool) -> Plan:
    """With the stored settings. If no source answers, the stored document is matched against the devices anew."""
    _require_devices(system)
    with system.locked(not check_mode):
        state = _load_state(system)
        if state is None:
            raise InputError(f"{system.path(STATE_FILE)} does not exist. Run guest-device-roles apply first.")
        if not offline:
            _outwait_cache(system, state, unless_timer_follows=True)
        return _finish(system, _plan(system, state, choose(state, system, offline), {}), check_mode)


def install(system: System, settings: Settings, check_mode: bool) -> Plan:
    """For an image: no document is read, so that none of the machine that builds it stays behind."""
    with system.locked(not check_mode):
        state = replace(_load_state(system) or State(settings), settings=settings)
        return _finish(system, Plan(plan_files(system, {STATE_FILE: state.as_text(), **BOOT_FILES})), check_mode)


def remove(system: System, check_mode: bool) -> Plan:
    with system.locked(not check_mode):
        _load_state(system)  # a newer release may have made more than this one knows of
        gone: Mapping[str, str | Link | None] = dict.fromkeys(
            [*BOOT_FILES, RULES_FILE, FACTS_FILE, STATE_FILE, PROGRAM]
        )
        plan = _plan(system, State(Settings(nic_names=NO_NAMES)), Choice(None, False, False, []), gone)
        if plan.files and not check_mode:
            system.systemctl("stop", TIMER, SERVICE, EARLY)
        _finish(system, plan, check_mode)
        if not check_mode:
            shutil.rmtree(system.own_path(RUN_FOLDER), ignore_errors=True)
        return plan


def no_answer(failures: list[Finding], consequence: str) -> RackwrightError:
    lines = [f"No source gave a new document, so {consequence}:", *(failure.message for failure in failures)]
    return RackwrightError("\n".join(lines), {"findings": as_dicts(failures)})


def _load_state(system: System) -> State | None:
    path = system.path(STATE_FILE)
    try:
        return STATE_FORMAT.read(path)
    except OSError as error:
        raise RecordError(f"{path} cannot be read ({error.strerror}). Check it, and run as root.") from None


def _marks(system: System, state: State, disks: Sequence[Disk], nics: Sequence[Nic]) -> Marks:
    keys = serials_and_macs(disks, nics) | {sighting.serial for sighting in state.sightings}
    keys |= {device.mac for device in (state.reading.devices if state.reading else ()) if device.mac}
    return read_marks(system, keys)


def _outwait_cache(system: System, state: State, *, unless_timer_follows: bool) -> None:
    """Soon after a retag, an answer of Nova's service could only leave the device unresolved."""
    if state.reading and state.reading.from_nova and any(map(url_of, state.settings.sources)):
        marks = _marks(system, state, read_disks(system), read_nics(system))
        if (marks.unplugged or state.doubted) and not (unless_timer_follows and marks.has_timer):
            time.sleep(seconds_in_cache(marks, time.time()) + 0.1)


def _plan(system: System, state: State, choice: Choice, more: Mapping[str, str | Link | None]) -> Plan:
    """`more` are further files, or other contents for the usual ones."""
    disks, nics = read_disks(system), read_nics(system)
    marks = _marks(system, state, disks, nics)
    links = {str(link): os.path.realpath(link) for link in system.path(f"/dev/{LINK_FOLDER}").glob("*")}
    guest = Guest(disks, nics, marks, links, system.runs_udev, system.sets_names, system.ip_program)
    plan, files = plan_roles(guest, state, choice)
    return replace(plan, files=plan_files(system, {**files, **more}))


def _finish(system: System, plan: Plan, check_mode: bool) -> Plan:
    if not check_mode:
        carry_out(system, plan)
    return plan


def _require_devices(system: System) -> None:
    if not (system.runs_udev if system.is_live else system.path("/sys/class").is_dir()):
        cause = "udev does not run here" if system.is_live else f"{system.root} has no sys"
        raise InputError(f"{cause}, so no device can be named. For an image, only install the tool.")
