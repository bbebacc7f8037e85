"""The door to the devices of a compute host: the options and entry points of the modules that run there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ...codes import Code
from ...deployments import ForDeployment
from ...errors import InputError
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts, fail_on_error, listed, silence
from ...options import Entries, Ignoring, Names, option
from ...plan import Run
from ...values import words_in
from ..check import unprotected
from ..model.addresses import host_names
from ..model.devices import Device
from ..model.holds import Hold, Holding, Selector
from ..model.pool import Pool, Request, unpack_pool
from ..parse.devices import parse_devices
from ..pci_config.layout import NOVA_CONF
from .apply.reclaim import Handling, Policy, Reclaim, load_cleaning_for
from .apply.retirement import Retirement, retire
from .hardware.rivals import rival_cleaners
from .inspection import Inspection, Sources
from .parse import read_profiles


@dataclass(frozen=True)
class _Reclaiming(Ignoring, ForDeployment):
    profiles: Any = option(no_log=True)  # a command's arguments may hold a secret
    erase: bool = False
    adopt: bool = False
    host: str | None = None
    records_dir: str = option("/var/lib/rackwright/one-time-use", type="path")
    root: str = option("/", type="path")
    concurrency: int = 4
    keep_holds: bool = False
    end_holds: Names = ()

    @property
    def folders(self) -> tuple[Path, Path]:
        for name, path in (("records_dir", self.records_dir), ("root", self.root)):
            if not Path(path).is_absolute():
                raise InputError(f"{name} is {path!r}, which depends on the working folder. Give a full path.", name)
        return Path(self.records_dir), Path(self.root)


@dataclass(frozen=True)
class CleanOptions(_Reclaiming):
    devices: Entries = option((), required=True)


@dataclass(frozen=True)
class HostOptions(_Reclaiming, Holding):
    pool: str | None = None
    compare: bool = True
    clean: bool = False
    device_spec: Any = None
    nova_conf: str = option(NOVA_CONF, type="path")
    config_files: Names | None = option(elements="path")
    retire: Names = ()
    host_of_all: str | None = None


def clean_devices(options: CleanOptions, files: Files, run: Run) -> dict[str, Any]:
    devices, findings = parse_devices(options.devices)
    with Notes(options.ignored) as notes:
        policy = _policy(options, run, notes, findings)
        _refuse_other_hosts(devices, host_names(options.host))
        handled = _handle(devices, policy, run, notes)
    result = {
        **_outcome(handled, (), run, notes),
        "release": [one.device.to_release() for one in handled if one.release],
        "burn": [one.device.to_burn() for one in handled if one.burn],
    }
    fail_on_error(notes.findings, "; every other device is done", result)
    return result


def reconcile_host(options: HostOptions, files: Files, run: Run) -> dict[str, Any]:
    """One of a host's steps in a run of the role. Without a pool, the host is only looked at."""
    names, ignored = host_names(options.host), options.ignored
    _refuse_name_of_all(options.host, options.host_of_all)
    if options.pool is None:
        inspection = Inspection(names, _sources(options))
        findings = as_dicts(silence([*inspection.findings, *_rivals(names, options)], ignored))
        return {
            "changed": False,
            "names": list(names),
            "expected": inspection.expected.as_dict(),
            "unread": [one.text for one in inspection.findings],
            "findings": findings,
        }
    pool, hold = unpack_pool(options.pool), Hold(words_in(options.hold), words_in(options.hold_aggregates))
    pool.refuse_shared_name(options.host)
    devices = [
        replace(one, held=one.held or hold.selector.names(one.provider, one.uuid)) for one in pool.devices_of(names)
    ]
    with Notes(ignored) as notes:
        policy = _policy(options, run, notes)
        notes.add(hold.selector.unmatched(pool.providers))
        is_blocked = pool.is_blocked or any(finding.code is Code.UNMATCHED_HOLD for finding in notes.findings)
        # Only the controller can read an aggregate, so a host with others than the scan's asks for a new one.
        is_unsure = not set(hold.aggregates) <= set(pool.hold_aggregates)
        retired = _compare(names, pool, options, policy, notes) if options.compare else []
        policy = replace(policy, cleans=options.clean and not is_blocked)
        handled = (_only_burn if is_unsure else _handle)(devices, policy, run, notes)
    inventories = [one.device.to_burn() for one in handled if one.burn]
    inventories += [one.device.to_release() for one in handled if one.release]
    is_waiting = is_unsure or (not is_blocked and any(one.waits for one in handled))
    request = Request(list(names), bool(options.host), inventories, hold.aggregates)
    result = {
        **_outcome(handled, retired, run, notes),
        "names": list(names),
        "devices": [one.device.as_dict() for one in handled],
        "request": asdict(request) if inventories or is_waiting else {},
    }
    fail_on_error(notes.findings, "; every other device is done", result)
    return result


def _compare(
    names: tuple[str, ...], pool: Pool, options: HostOptions, policy: Policy, notes: Notes
) -> list[Retirement]:
    """Hold what the host takes for one-time-use against what Placement lists."""
    inspection = Inspection(names, _sources(options))
    notes.add([*inspection.findings, *_rivals(names, options)])
    expected = inspection.expected
    retired, findings = retire(expected, pool.providers, Selector(words_in(options.retire)), policy)
    gone = {retirement.address for retirement in retired}
    left = replace(expected, devices=tuple(device for device in expected.devices if device.address not in gone))
    notes.add([*findings, *unprotected(left, pool.providers, pool.target)])
    if not (inspection.found_a_source or inspection.findings or expected.listed_among(pool.providers)):
        text = (
            f"Placement lists no one-time-use device of this host, and with no {options.nova_conf}, device_spec or "
            "record, nothing shows whether it should. "
            "Set openstack_deployment, one_time_use_nova_conf or one_time_use_device_spec."
        )
        notes.add([Finding(Code.NOT_AUDITED, None, text, subject=names[0])])
    return retired


def _rivals(names: Sequence[str], options: HostOptions) -> list[Finding]:
    return [one._replace(subject=names[0], lenient=True) for one in rival_cleaners(options.folders[1])]


def _policy(options: _Reclaiming, run: Run, notes: Notes, findings: Sequence[Finding] = ()) -> Policy:
    profiles, profile_findings = read_profiles(options.profiles)
    notes.add_or_stop([*findings, *profile_findings])
    holds = (options.keep_holds, Selector(words_in(options.end_holds)))
    return Policy(profiles, options.erase, options.adopt, *options.folders, run.check_mode, *holds, options.deployed_by)


def _sources(options: HostOptions) -> Sources:
    return Sources(
        options.device_spec, options.nova_conf, options.config_files or None, *options.folders, options.deployed_by
    )


def _handle(devices: Sequence[Device], policy: Policy, run: Run, notes: Notes) -> list[Handling]:
    load_cleaning_for(devices)
    handled = run.each(lambda device: Reclaim(device, policy).run(), devices, "devices done")
    notes.add(found for one in handled for found in one.findings)
    return handled


def _only_burn(devices: Sequence[Device], policy: Policy, run: Run, notes: Notes) -> list[Handling]:
    """Burning is safe whatever is on hold, and must not wait for the cleanings. Nothing is recorded."""
    load_cleaning_for(devices)
    tried = run.each(lambda device: Reclaim(device, replace(policy, check_mode=True, cleans=False)).run(), devices)
    notes.add(found for one in tried for found in one.findings if found.code is Code.UNPROVEN_DEVICE)
    return [Handling(one.device, burn=one.burn) for one in tried]


def _outcome(handled: Sequence[Handling], retired: Sequence[Retirement], run: Run, notes: Notes) -> dict[str, Any]:
    result = run.result([*(one for one in handled if one.action), *retired], notes.findings)
    return {**result, "cleanings": [one.cleaning for one in handled if one.cleaning]}


def _refuse_other_hosts(devices: Sequence[Device], names: Sequence[str]) -> None:
    """Like machines have their devices at the same addresses, so a wrong inventory would erase the wrong one."""
    others = {(device.host or "").lower() for device in devices} - set(names)
    if others:
        raise InputError(
            f"devices holds devices of {listed(sorted(others))}, and this host is {names[0]}, so nothing was done. "
            "Give only its own, or set host to its name in Placement."
        )


def _refuse_name_of_all(stated: str | None, of_all: str | None) -> None:
    if stated and stated == of_all:
        raise InputError(
            f"one_time_use_host={stated} is set for the whole job or inventory, so the devices of this host are left "
            "alone. Set it in each host's own variables."
        )
