"""From the options of each Placement module to its result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..cloud import Cloud
from ..errors import InputError
from ..files.transfer import Files
from ..findings import Finding, Notes, as_dicts, codes_named, fail_on_error, silence
from ..plan import Run, matches_any
from ..services.placement import Placement
from ..standard_names import CUSTOM, normalised
from ..values import words_in
from .addresses import host_and_address
from .devices import BURNED, EXPOSED, FREE, IN_USE, Device
from .holds import Hold, Holding, Provider
from .pool import Pool, shared_among
from .protection import Expected, parse_expected, unprotected
from .report import devices_report
from .reservations import parse_reservations
from .reserving import Reserving
from .restart import await_restart
from .survey import one_time_providers, read_members, surveyed

Options = Mapping[str, Any]


def survey_devices(options: Options, files: Files, run: Run) -> dict[str, Any]:
    ignored, hold = codes_named(options["ignore"]), _hold(options)
    expected = list(map(parse_expected, options["expected"]))
    cloud = Cloud(options)
    placement, findings = Placement(cloud), []
    for host in expected if options["restart_timeout"] > 0 else ():
        findings += await_restart(cloud, placement, host, options["restart_timeout"])
    providers = one_time_providers(placement)
    devices, seen = surveyed(placement, [one for one in providers if _is_on(one, options["hosts"])], hold, run)
    if options["resource_classes"] is not None:
        classes = {prefix + normalised(one.strip()) for one in options["resource_classes"] for prefix in ("", CUSTOM)}
        unwanted = {device.provider for device in devices if device.resource_class not in classes}
        devices = [device for device in devices if device.provider not in unwanted]
        seen = [finding for finding in seen if finding.subject not in unwanted]
    names = _uuids(providers)
    findings += [finding for host in expected for finding in unprotected(host, names)]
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
    placement, hold = Placement(cloud), Hold(options.hold, options.hold_aggregates)
    providers = one_time_providers(placement)
    devices, findings = surveyed(placement, providers, hold, run)
    unlisted = [finding for host in expected for finding in unprotected(host, _uuids(providers))]
    return devices, [*hold.selector.unmatched(_uuids(providers)), *unlisted, *findings]


def set_reserved(options: Options, files: Files, run: Run) -> dict[str, Any]:
    ignored, hold = codes_named(options["ignore"]), _hold(options)
    reservations, findings = parse_reservations(options["inventories"])
    with Notes(ignored) as notes:
        notes.add_or_stop(findings)
        reserving = Reserving(hold, run, notes, conflicts=options["conflicts"])
        if reservations:
            placement = Placement(Cloud(options))
            read_members(placement, hold)
            reserving.apply(placement, reservations)
    result = reserving.result()
    result["inventories"] = [inventory for outcome in reserving.outcomes for inventory in outcome.inventories()]
    fail_on_error(notes.findings, "; every other provider is done", result)
    return result


def tend_pool(options: Options, files: Files, run: Run) -> dict[str, Any]:
    """Do what the hosts ask for, survey, and burn what must not stay in the pool."""
    shared = shared_among(options["host_names"])
    asking = _requests(options["requests"], shared)
    aggregates = [one for source in (options, *asking) for one in words_in(source["hold_aggregates"])]
    hold = Hold(words_in(options["hold"]), aggregates)
    with Notes(codes_named(options["ignore"])) as notes:
        placement, reserving = Placement(Cloud(options)), Reserving(hold, run, notes, conflicts="warn")
        providers = one_time_providers(placement)
        notes.add(hold.selector.unmatched(_uuids(providers)))
        is_blocked = bool(notes.findings)
        reservations, findings = parse_reservations([one for request in asking for one in request["inventories"]])
        notes.add_or_stop(findings)
        if reservations:
            read_members(placement, hold)
            reserving.apply(placement, reservations)
            providers = one_time_providers(placement)
        hosts = {name for request in asking for name in request["names"]} if options["requests"] else None
        chosen = [one for one in providers if hosts is None or _host_of(one) in hosts]
        devices, findings = surveyed(placement, chosen, hold, run)
        notes.add(findings)
        doubtful = [device for device in devices if device.needs_burning and options["burn"]]
        if doubtful:
            reserving.apply(placement, parse_reservations([device.to_burn() for device in doubtful])[0])
            devices = _read_again(placement, devices, doubtful, hold, run)
    if run.check_mode:
        devices = _as_if_burned(
            devices, {outcome.uuid for outcome in reserving.outcomes if all(outcome.after.values())}
        )
    pool = Pool(devices, _uuids(providers), hold.aggregates, is_blocked, shared)
    return {**reserving.result(), "pool": pool.packed(), "text": devices_report([one.as_dict() for one in devices], ())}


def _requests(given: Sequence[Options], shared_names: Sequence[str]) -> list[Options]:
    """What a host asks under another's name is dropped. The host itself fails at its next step."""
    asking = [request for request in given if request]
    if not all(request.keys() >= {"names", "stated", "inventories", "hold_aggregates"} for request in asking):
        raise InputError("requests cannot be read. Give each as one_time_host returns it.")
    return [request for request in asking if not (request["stated"] and request["names"][0] in shared_names)]


def _read_again(
    placement: Placement, devices: Sequence[Device], written: Sequence[Device], hold: Hold, run: Run
) -> list[Device]:
    uuids = {device.uuid for device in written}
    fresh, _ = surveyed(placement, [one for one in one_time_providers(placement) if one["uuid"] in uuids], hold, run)
    by_uuid = {device.uuid: device for device in fresh}
    return [by_uuid.get(device.uuid, device) for device in devices]


def _as_if_burned(devices: Sequence[Device], uuids: set[str]) -> list[Device]:
    after = {FREE: BURNED, EXPOSED: IN_USE}
    return [replace(one, state=after.get(one.state, one.state)) if one.uuid in uuids else one for one in devices]


def _hold(options: Options) -> Hold:
    return Hold(options["hold"], options["hold_aggregates"])


def _uuids(providers: Sequence[Provider]) -> dict[str, str]:
    return {provider["name"]: provider["uuid"] for provider in providers}


def _host_of(provider: Provider) -> str:
    return (host_and_address(provider["name"])[0] or "").lower()


def _is_on(provider: Provider, hosts: Sequence[str] | None) -> bool:
    return hosts is None or matches_any(_host_of(provider), [name.strip().lower() for name in hosts])
