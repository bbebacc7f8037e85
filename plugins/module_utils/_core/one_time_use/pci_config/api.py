"""The door to Nova's [pci] settings: the module nova_pci_config and the filter device_spec."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...errors import InputError
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts, fail_on_error, silence
from ...options import Entries, Ignoring, Names, option
from ...plan import Run
from ...values import as_text
from ..model.addresses import host_names
from ..model.pool import Expected, ExpectedDevice, Pool, unpack_pool
from .apply import editing, write
from .check.entries import guesses, list_findings, scheduler_findings
from .files import read_host
from .parse.entry import TAG
from .parse.settings import REPORT, SECTION, SPEC, file_findings, given_entries, reports
from .plan.change import ConfigChange
from .plan.edit import excerpt, spec_line


@dataclass(frozen=True)
class _Stated(Ignoring):
    device_spec: Any = None
    one_time_use: bool = False


@dataclass(frozen=True)
class SpecOptions(_Stated):
    report_in_placement: bool | None = None


@dataclass(frozen=True)
class ConfigOptions(_Stated):
    path: str = option("/etc/nova/nova.conf", type="path")
    devices: Entries | None = None
    pool: str | None = None
    host: str | None = None
    force: bool = False
    config_files: Names | None = option(elements="path")
    root: str = option("/", type="path")


def configure_pci(options: ConfigOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored, writing, names = options.ignored, options.device_spec is not None, host_names(options.host)
    if options.one_time_use and not writing:
        raise InputError(f"{TAG} tags the entries of {SPEC}, which is not given. Give {SPEC}, or leave {TAG} out.")
    pool = None if options.pool is None else unpack_pool(options.pool)
    devices = options.devices if pool is None else _own_devices(pool, options.host)
    with editing(options.path), Notes(ignored) as notes:
        wanted = given_entries(options.device_spec, tag_all=options.one_time_use)[0] if writing else None
        found = read_host(options.path, options.config_files or None, options.root)
        change = ConfigChange(found, wanted, devices, force=options.force)
        if writing:
            notes.add_or_stop(change.findings())
        else:
            notes.add(silence(change.findings(), ignored))
            fail_on_error(notes.findings)
        if change.changes:
            write(change.old, change.new, check_mode=run.check_mode)
    name = f"{options.path} [{SECTION}]"
    expected = Expected(names, tuple(ExpectedDevice(address, False, True, False) for address in change.marked))
    result = {
        "changed": change.changes,
        "changes": [{"name": name, "action": "update"}] if change.changes else [],
        SPEC: [entry.line() for entry in change.entries],
        REPORT: change.is_reporting,
        "matched": change.matching.summary(),
        "expected": expected.as_dict(),
        "unprotected": list(map(expected.provider, expected.unlisted(pool.providers))) if pool else [],
        "findings": as_dicts(notes.findings),
    }
    if run.diff and change.changes:
        sides = {"before": excerpt(change.old), "after": excerpt(change.new)}
        result["diff"] = [{"before_header": name, "after_header": name, **sides}]
    return result


def render(options: SpecOptions) -> dict[str, Any]:
    ignored = options.ignored
    entries, files = given_entries(options.device_spec, tag_all=options.one_time_use)
    burning = any(entry.one_time_use for entry in entries)
    reporting = options.report_in_placement
    if reporting is None:
        # A nova.conf is judged as it stands, unless it is being tagged.
        reporting = (reports(files) or (burning and (options.one_time_use or not files))) or None
    findings = [*file_findings(files), *list_findings(entries, bool(reporting)), *guesses(entries, bool(reporting))]
    if burning:
        findings += scheduler_findings(files)
    if not entries:
        text = "There is no entry, so Nova would offer no PCI device, and forget every burn. Check the input."
        findings.append(Finding(Code.SUSPECT_DEVICE_SPEC, None, text, subject=SPEC))
    lines = [f"[{SECTION}]", *([] if reporting is None else [f"{REPORT} = {as_text(reporting)}"])]
    return {
        SPEC: [entry.line() for entry in entries],
        "config": "".join(f"{line}\n" for line in [*lines, *map(spec_line, entries)]),
        "findings": as_dicts(silence(findings, ignored)),
    }


def _own_devices(pool: Pool, host: str | None) -> list[dict[str, Any]] | None:
    """None after a scan with a gap, which proves nothing."""
    pool.refuse_shared_name(host)
    names = host_names(host)
    return [device.as_dict() for device in pool.devices_of(names)] if pool.is_whole_for(names) else None
