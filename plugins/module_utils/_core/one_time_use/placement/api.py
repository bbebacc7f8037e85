"""The door to the devices in Placement: the options and entry points of the modules that run on the controller."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...cloud import Cloud
from ...codes import Code
from ...files.transfer import Files
from ...findings import Finding, Notes, as_dicts, fail_on_error, silence
from ...options import Connection, Entries, Ignoring, Names, Rows, Words, option
from ...plan import Run, matches_any
from ...releases import ForRelease
from ...services.placement import Placement
from ...standard_names import CUSTOM, normalised
from ...values import words_in
from ..model.addresses import host_and_address
from ..model.devices import BURNED, EXPOSED, FREE, IN_USE, Device
from ..model.holds import Hold, Holding, Provider
from ..model.pool import Expected, Pool, packed, parse_expected, parse_request, shared_among
from ..report import devices_report
from .apply import Reserving
from .parse import parse_reservations
from .release import before_writing, behind, unlisted
from .restart import await_restart, silent_among
from .scan import one_time_providers, read_members, scanned


@dataclass(frozen=True)
class _InPlacement(Connection, Holding, Ignoring):
    pass


@dataclass(frozen=True)
class ListOptions(_InPlacement, ForRelease):
    hosts: Words | None = None  # a blank one stands for the providers that name no host
    resource_classes: Names | None = None
    expected: Entries = ()
    restart_timeout: int = 0


@dataclass(frozen=True)
class ReserveOptions(_InPlacement):
    inventories: Entries = option((), required=True)
    conflicts: str = option("fail", choices=["fail", "warn"])


@dataclass(frozen=True)
class PoolOptions(_InPlacement, ForRelease):
    requests: Entries = ()
    host_names: Rows = ()
    burn: bool = True
    detect_release: bool = False


def list_devices(options: ListOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored, hold = options.ignored, _hold(options)
    expected = list(map(parse_expected, options.expected))
    options.stated_release  # noqa: B018 - a bad one is told before the login, and before the wait for a restart
    if run.check_mode and options.restart_timeout > 0:
        expected = []  # nothing was restarted
    cloud = Cloud(options)
    placement, findings = Placement(cloud), []
    for host in expected if options.restart_timeout > 0 else ():
        findings += await_restart(cloud, placement, host, options.restart_timeout)
    providers = one_time_providers(placement)
    devices, seen = scanned(placement, [one for one in providers if _is_on(one, options.hosts)], hold, run)
    if options.resource_classes is not None:
        classes = {prefix + normalised(one) for one in options.resource_classes for prefix in ("", CUSTOM)}
        unwanted = {device.provider for device in devices if device.resource_class not in classes}
        devices = [device for device in devices if device.provider not in unwanted]
        seen = [finding for finding in seen if finding.subject not in unwanted]
    names = _uuids(providers)
    findings += unlisted(cloud, options, expected, names)
    findings = silence([*hold.selector.unmatched(names), *findings, *seen], ignored)
    result = {
        "changed": False,
        "devices": [device.as_dict() for device in devices],
        "burn": [device.to_burn() for device in devices if device.needs_burning],
        "findings": as_dicts(findings),
    }
    fail_on_error(findings, result=result)  # with the devices, because burning is safe whatever the hold meant
    return result


def read_pool(
    cloud: Cloud, options: Holding, expected: Sequence[Expected], run: Run
) -> tuple[list[Device], list[Finding]]:
    placement, hold = Placement(cloud), _hold(options)
    providers = one_time_providers(placement)
    devices, findings = scanned(placement, providers, hold, run)
    names = _uuids(providers)
    return devices, [*hold.selector.unmatched(names), *unlisted(cloud, ForRelease(), expected, names), *findings]


def set_reserved(options: ReserveOptions, files: Files, run: Run) -> dict[str, Any]:
    ignored, hold = options.ignored, _hold(options)
    reservations, findings = parse_reservations(options.inventories)
    with Notes(ignored) as notes:
        notes.add_or_stop(findings)
        reserving = Reserving(hold, run, notes, conflicts=options.conflicts)
        if reservations:
            placement = Placement(Cloud(options))
            read_members(placement, hold)
            reserving.apply(placement, reservations)
    result = reserving.result()
    result["inventories"] = [inventory for outcome in reserving.outcomes for inventory in outcome.inventories()]
    fail_on_error(notes.findings, "; every other provider is done", result)
    return result


def reconcile_pool(options: PoolOptions, files: Files, run: Run) -> dict[str, Any]:
    """Do what the hosts ask for, scan, and burn what must not stay in the pool."""
    shared = shared_among(options.host_names)
    # What a host asks under another's name is dropped. The host itself fails at its next step.
    requests = map(parse_request, filter(None, options.requests))
    asking = [one for one in requests if not (one.is_name_stated and one.names[0] in shared)]
    aggregates = words_in([*options.hold_aggregates, *(one for it in asking for one in it.hold_aggregates)])
    hold = Hold(words_in(options.hold), aggregates)
    with Notes(options.ignored) as notes:
        target, cloud = options.offline_target, Cloud(options)
        placement, reserving = Placement(cloud), Reserving(hold, run, notes, conflicts="warn")
        if options.detect_release:
            target, providers = before_writing(cloud, options)
            notes.add_or_stop(target.findings)
            is_nova_there = all(finding.code is not Code.NOT_AUDITED for finding in target.findings)
            down = silent_among(cloud, options.host_names, notes) if is_nova_there and options.host_names else []
        else:
            providers, down = one_time_providers(placement), []
            target = target if options.requests else behind(cloud, options, providers)
        notes.add([*target.findings, *hold.selector.unmatched(_uuids(providers))])
        is_blocked = any(finding.code is Code.UNMATCHED_HOLD for finding in notes.findings)
        reservations, findings = parse_reservations([one for request in asking for one in request.inventories])
        notes.add_or_stop(findings)
        if reservations:
            read_members(placement, hold)
            reserving.apply(placement, reservations)
            providers = one_time_providers(placement)
        hosts = {name for request in asking for name in request.names} if options.requests else None
        chosen = [one for one in providers if hosts is None or _host_of(one) in hosts]
        devices, findings = scanned(placement, chosen, hold, run)
        notes.add(findings)
        doubtful = [device for device in devices if device.needs_burning and options.burn]
        if doubtful:
            reserving.apply(placement, parse_reservations([device.to_burn() for device in doubtful])[0])
            devices = _read_again(placement, devices, doubtful, hold, run)
    if run.check_mode:
        devices = _as_if_burned(
            devices, {outcome.uuid for outcome in reserving.outcomes if all(outcome.after.values())}
        )
    pool = Pool(devices, _uuids(providers), hold.aggregates, is_blocked, shared, target.releases, target.source, down)
    text = devices_report([one.as_dict() for one in devices], ())
    return {**reserving.result(), **target.as_result(), "pool": packed(pool), "text": text}


def _read_again(
    placement: Placement, devices: Sequence[Device], written: Sequence[Device], hold: Hold, run: Run
) -> list[Device]:
    uuids = {device.uuid for device in written}
    fresh, _ = scanned(placement, [one for one in one_time_providers(placement) if one["uuid"] in uuids], hold, run)
    by_uuid = {device.uuid: device for device in fresh}
    return [by_uuid.get(device.uuid, device) for device in devices]


def _as_if_burned(devices: Sequence[Device], uuids: set[str]) -> list[Device]:
    after = {FREE: BURNED, EXPOSED: IN_USE}
    return [replace(one, state=after.get(one.state, one.state)) if one.uuid in uuids else one for one in devices]


def _hold(options: Holding) -> Hold:
    return Hold(options.hold, options.hold_aggregates)


def _uuids(providers: Sequence[Provider]) -> dict[str, str]:
    return {provider["name"]: provider["uuid"] for provider in providers}


def _host_of(provider: Provider) -> str:
    return (host_and_address(provider["name"])[0] or "").lower()


def _is_on(provider: Provider, hosts: Sequence[str] | None) -> bool:
    return hosts is None or matches_any(_host_of(provider), [name.strip().lower() for name in hosts])
