"""The door to Nova's [pci] settings: their two modules, the filter device_spec, and a host's files."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...codes import Code
from ...deployments import Deployment, ForDeployment
from ...errors import InputError, RackwrightError
from ...files.ini import Ini
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts, fail_on_error, silence
from ...options import Entries, Ignoring, Names, option
from ...plan import Run
from ...releases import ForRelease
from ...values import as_text
from ..model.addresses import host_names
from ..model.pool import Checked, Expected, ExpectedDevice, Pool, Undo, packed, unpack_pool, unpack_undo
from .apply import editing, write
from .check.aliases import alias_findings
from .check.entries import offline_findings, scheduler_findings
from .files import HostConfig, is_missing, read, read_host
from .hypervisor import versions_under
from .layout import NOVA_CONF, Layout, layout_of
from .model.selection import is_within_reach, one_device
from .nova_log import Refusal, is_rotated, last_refusal, log_sizes
from .parse.entry import FLAGS, TAG, Entry
from .parse.settings import REPORT, SECTION, SPEC, entries_in, file_findings, given_entries, reports
from .plan.change import ConfigChange
from .plan.edit import excerpt, spec_line
from .plan.undo import is_undone, restored, undo_of
from .sysfs import Device
from .tools import TOOLS, tool_on

__all__ = [
    "FLAGS",
    "NOVA_CONF",
    "TOOLS",
    "ConfigOptions",
    "Device",
    "Entry",
    "SpecOptions",
    "UndoOptions",
    "configure_pci",
    "entries_in",
    "is_missing",
    "is_within_reach",
    "layout_of",
    "one_device",
    "read",
    "render",
    "tool_on",
    "undo_pci",
]

# Nova calls a dead service up for a minute. A log that is older than this may be one that it no longer writes.
_RECENT_SECONDS = 120
# A log that was rotated and has grown again looks whole, so it is believed only so long after a write.
_UNDO_SECONDS = 3600


@dataclass(frozen=True)
class _Stated(Ignoring, ForRelease):
    device_spec: Any = None
    one_time_use: bool = False


@dataclass(frozen=True)
class SpecOptions(_Stated):
    report_in_placement: bool | None = None


@dataclass(frozen=True)
class ConfigOptions(_Stated, ForDeployment):
    path: str = option(NOVA_CONF, type="path")
    devices: Entries | None = None
    pool: str | None = None
    host: str | None = None
    force: bool = False
    config_files: Names | None = option(elements="path")
    root: str = option("/", type="path")


@dataclass(frozen=True)
class UndoOptions(Ignoring):
    undo: str = option("", required=True)


def configure_pci(options: ConfigOptions, files: Files, run: Run) -> dict[str, Any]:
    if options.one_time_use and options.device_spec is None:
        raise InputError(f"{TAG} tags the entries of {SPEC}, which is not given. Give {SPEC}, or leave {TAG} out.")
    try:
        return _configure(options, run)
    except RackwrightError as error:
        if (owner := options.deployed_by) and owner in TOOLS:  # the hosts that share an override must learn of this
            error.result = {"checked": packed(Checked(owner.value, host_names(options.host), None)), **error.result}
        raise


def _configure(options: ConfigOptions, run: Run) -> dict[str, Any]:
    pool = None if options.pool is None else unpack_pool(options.pool)
    devices = options.devices if pool is None else _own_devices(pool, options.host)
    target = pool.target if pool and not options.stated_release else options.offline_target
    layout = layout_of(options.deployed_by, options.path, options.config_files or None, options.root)
    _refuse_missing(layout, options)
    wanted = (
        None if options.device_spec is None else given_entries(options.device_spec, tag_all=options.one_time_use)[0]
    )
    with nullcontext() if layout.owner else editing(layout.path), Notes(options.ignored) as notes:
        found = read_host(layout, options.root)
        change = ConfigChange(
            found, wanted, devices, target, partial(versions_under, options.root), force=options.force
        )
        if wanted is None:
            notes.add(silence(change.findings(), options.ignored))
            fail_on_error(notes.findings)
        else:
            notes.add_or_stop([*change.findings(), *_passing_edit(layout, options.root)])
        writes = change.changes and not layout.owner
        if writes:
            write(layout.path, change.old.text, change.new.text, check_mode=run.check_mode)
        elif change.changes and layout.owner:
            notes.add([_not_deployed(layout.path, layout.owner)])
    names = host_names(options.host)
    is_down = pool is not None and names[0] in pool.down_names
    dead = (
        silence(_dead_service(found, names[0], is_down=is_down), options.ignored) if pool and not change.changes else []
    )
    notes.add(dead)
    expected = Expected(names, tuple(ExpectedDevice(address, False, True, False) for address in change.marked))
    result = {
        **_outcome(change.old, change.new if writes else None, run),
        SPEC: _lines(change.entries),
        REPORT: change.is_reporting,
        "matched": change.matching.summary(),
        "expected": expected.as_dict(),
        "unprotected": list(map(expected.provider, expected.unlisted(pool.providers))) if pool else [],
        "path": layout.path,
        "restart_command": layout.restart_command,
        **target.as_result(),
        "findings": as_dicts(notes.findings),
    }
    if layout.owner:
        result["checked"] = packed(_verdict(layout.owner, names, change, wanted))
    if writes:
        undo = undo_of(change.old, change.new, options.root, log_sizes(found), change.obstacle_to_undo())
        result["undo"] = packed(undo)
    fail_on_error(notes.findings if layout.owner else dead, result=result)
    return result


def _outcome(old: Ini, new: Ini | None, run: Run) -> dict[str, Any]:
    if new is None:
        return {"changed": False, "changes": []}
    name = f"{old.source} [{SECTION}]"
    diff = {"before_header": name, "after_header": name, "before": excerpt(old), "after": excerpt(new)}
    return {"changed": True, "changes": [{"name": name, "action": "update"}], **({"diff": [diff]} if run.diff else {})}


def _dead_service(found: HostConfig, name: str, *, is_down: bool) -> list[Finding]:
    """For a run that restarts nothing: an earlier one, the operator or a deployment tool may have."""
    since = 0 if is_down else time.time() - _RECENT_SECONDS
    refusal = last_refusal(dict.fromkeys(log_sizes(found), 0), found.root, since, is_down=is_down)
    if refusal:
        return [Finding(Code.SERVICE_DOWN, None, f"{refusal} Mend that, and restart it.", subject=name)]
    text = "Nova calls its nova-compute down, and no log shows a failed start. Start it, if it is meant to run."
    return [Finding(Code.SERVICE_DOWN, None, text, subject=name, lenient=True)] if is_down else []


def undo_pci(options: UndoOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored, undo = options.ignored, unpack_undo(options.undo)
    with editing(undo.path):
        current, old = read(undo.path), None
        written_at = os.path.getmtime(undo.path)
        is_recent = time.time() - written_at < _UNDO_SECONDS
        refusal = last_refusal(undo.logs, undo.root, written_at, is_down=True, whole=is_recent)
        if not undo.obstacle and is_undone(undo, current):
            text = "It has its old settings again."
        elif refusal:
            obstacle = undo.obstacle or _risk_of_a_burn(undo, refusal, is_recent=is_recent)
            old = None if obstacle else restored(undo, current)
            text = f"{refusal} {_fate(obstacle, is_restored=old is not None)}"
        else:
            text = (
                f"Neither the journal nor {', '.join(undo.logs)} shows a failed start since the write, so the file "
                "keeps the change. Look at nova-compute and its log now."
            )
        if old:
            write(undo.path, current.text, old.text, check_mode=run.check_mode)
    finding = Finding(Code.SERVICE_DOWN, None, text, subject=undo.path)
    return {
        **_outcome(current, old, run),
        "cause": refusal.cause if refusal else None,
        "msg": finding.message,
        "findings": as_dicts(silence([finding], ignored)),
    }


def _risk_of_a_burn(undo: Undo, refusal: Refusal, *, is_recent: bool) -> str | None:
    """The old list was held against the scan from before the write, which holds only until Nova runs again."""
    if refusal.has_run:
        return "Nova has run with the change, and may have burned a device"
    if not is_recent or any(is_rotated(*log) for log in undo.logs.items()):
        gap = "Nova's log was rotated" if is_recent else "the change is over an hour old"
        return f"{gap}, so an earlier start may have burned a device"
    return None


def _fate(obstacle: str | None, *, is_restored: bool) -> str:
    if is_restored:
        return "The file was put back as it was. Mend the cause, and run again."
    why = obstacle or "something else has changed it since"
    return f"The file was not put back, because {why}. nova-compute stays down until you mend the cause and restart it."


def _verdict(owner: Deployment, names: Sequence[str], change: ConfigChange, wanted: Sequence[Entry] | None) -> Checked:
    deployed = _lines(entries_in([change.old]))
    lines = deployed if wanted is None else _lines(wanted)
    return Checked(owner.value, names, lines, deployed, not change.changes, reports([change.old]))


def _lines(entries: Sequence[Entry]) -> list[str]:
    return [entry.line() for entry in entries]


def _refuse_missing(layout: Layout, options: ConfigOptions) -> None:
    """Where the cause is the setting, and a new file would not help."""
    if layout.may_lack(layout.path) or not is_missing(layout.path):
        return
    found = tool_on(options.root)
    if found and found[0] is not layout.owner:
        raise InputError(f"{layout.path} does not exist, and {_belongs(*found)}")
    if layout.owner:
        title = TOOLS[layout.owner].title
        raise InputError(
            f"{layout.path} does not exist, so {title} has not put it there. Check deployment, or give path."
        )


def _passing_edit(layout: Layout, root: str) -> list[Finding]:
    found = None if layout.owner else tool_on(root)
    if not found:
        return []
    text = f"The next deploy will undo an edit of this file, and Nova then burns no device, because {_belongs(*found)}"
    return [Finding(Code.PASSING_EDIT, "deployment", text, found[0].value, layout.path)]


def _belongs(deployment: Deployment, sign: str) -> str:
    return (
        f"the host belongs to {TOOLS[deployment].title} ({sign}). "
        f"Set deployment, or openstack_deployment, to {deployment.value}."
    )


def _not_deployed(path: str, owner: Deployment) -> Finding:
    text = (
        f"It is not as stated, so the devices that the list newly marks are not protected. {TOOLS[owner].title} owns "
        "the file, so it is left alone. Write the tool's override with enable_devices or nova_pci_override, and deploy."
    )
    return Finding(Code.NOT_DEPLOYED, SPEC, text, subject=path)


def render(options: SpecOptions) -> dict[str, Any]:
    ignored, target = options.ignored, options.offline_target
    entries, files = given_entries(options.device_spec, tag_all=options.one_time_use)
    burning = any(entry.one_time_use for entry in entries)
    reporting = options.report_in_placement
    if reporting is None:
        # A nova.conf is judged as it stands, unless it is being tagged.
        reporting = (reports(files) or (burning and (options.one_time_use or not files))) or None
    findings = [*file_findings(files), *alias_findings(files, target)]
    findings += offline_findings(entries, bool(reporting), target)
    if burning:
        findings += scheduler_findings(files)
    if not entries:
        text = "There is no entry, so Nova would offer no PCI device, and forget every burn. Check the input."
        findings.append(Finding(Code.SUSPECT_DEVICE_SPEC, None, text, subject=SPEC))
    lines = [f"[{SECTION}]", *([] if reporting is None else [f"{REPORT} = {as_text(reporting)}"])]
    return {
        SPEC: _lines(entries),
        "config": "".join(f"{line}\n" for line in [*lines, *map(spec_line, entries)]),
        **target.as_result(),
        "findings": as_dicts(silence(findings, ignored)),
    }


def _own_devices(pool: Pool, host: str | None) -> list[dict[str, Any]] | None:
    """None after a scan with a gap, which proves nothing."""
    pool.refuse_shared_name(host)
    names = host_names(host)
    return [device.as_dict() for device in pool.devices_of(names)] if pool.is_whole_for(names) else None
