"""From the options of each Placement module to its result."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..cloud import Cloud
from ..codes import Code
from ..errors import CloudError
from ..files.parcel import Files
from ..findings import Finding, Notes, as_dicts, codes_named, fail_on_error, silence
from ..plan import Run, matches_any
from ..services.placement import Placement
from ..standard_names import CUSTOM, normalised
from .addresses import host_and_address
from .devices import EXPOSED, FREE, TRAIT
from .holds import Hold, Provider
from .reservations import Reservation, contradictions, parse_reservations
from .reserving import Refusal, Reserver, find_provider
from .survey import Survey

Options = Mapping[str, Any]
Answer = TypeVar("Answer")


def survey_devices(options: Options, files: Files, run: Run) -> dict[str, Any]:
    ignored, hold = codes_named(options["ignore"]), Hold(options)
    placement = Placement(Cloud(options))
    providers = placement.providers({"required": TRAIT})
    chosen = {one["uuid"]: one for one in providers if _is_on(one, options["hosts"])}
    survey = Survey(placement, list(chosen.values()))
    devices = survey.devices(run)
    if options["resource_classes"] is not None:
        classes = {prefix + normalised(one.strip()) for one in options["resource_classes"] for prefix in ("", CUSTOM)}
        devices = [device for device in devices if device.resource_class in classes]
    # Last: a device that joins an aggregate after this has a newer generation than the survey, and is not released.
    hold.read_members(placement)
    devices = [replace(device, held=hold.covers(chosen[device.uuid])) for device in devices]
    text = "It is in use and not reserved, so its next user would get it uncleaned. Set reserved to total."
    exposed = [Finding(Code.EXPOSED_DEVICE, None, text).about(one.provider) for one in devices if one.state == EXPOSED]
    findings = silence([*hold.unmatched(providers), *sorted([*survey.findings, *exposed], key=_subject)], ignored)
    result = {
        "changed": False,
        "devices": [device.as_dict() for device in devices],
        "burn": [one.to_burn() for one in devices if one.state == EXPOSED or (one.held and one.state == FREE)],
        "findings": as_dicts(findings),
    }
    fail_on_error(findings, result=result)  # with the devices, because burning is safe whatever the hold meant
    return result


def set_reserved(options: Options, files: Files, run: Run) -> dict[str, Any]:
    ignored, hold = codes_named(options["ignore"]), Hold(options)
    reservations, findings = parse_reservations(options["inventories"])
    outcomes, in_doubt = [], False
    with Notes(ignored) as notes:
        notes.vet(findings)
        if reservations:
            placement = Placement(Cloud(options))
            hold.read_members(placement)
            groups = _by_provider(placement, reservations, run, findings)
            notes.add(_judged(findings, options["conflicts"]))  # an unknown provider does not stop the others
            notes.vet(one for provider, group in groups for one in contradictions(provider["name"], group))
            reserver = Reserver(placement, hold, run.check_mode)
            tried = run.each(lambda pair: _attempt(lambda: reserver.apply(*pair), pair[0]["name"], findings), groups)
            outcomes, in_doubt = list(filter(None, tried)), bool(reserver.in_doubt)
    findings = silence(_judged(findings, options["conflicts"]), ignored, writing=True)
    result = run.result([outcome for outcome in outcomes if outcome.before != outcome.after], findings)
    result["changed"] |= in_doubt
    result["inventories"] = [inventory for outcome in outcomes for inventory in outcome.inventories()]
    fail_on_error(findings, "; every other provider is done", result)
    return result


def _by_provider(
    placement: Placement, reservations: Sequence[Reservation], run: Run, findings: list[Finding]
) -> list[tuple[Provider, list[Reservation]]]:
    names = list(dict.fromkeys(reservation.provider for reservation in reservations))
    providers = run.each(lambda name: _attempt(lambda: find_provider(placement, name), name, findings), names)
    by_name = dict(zip(names, providers))
    groups: dict[str, tuple[Provider, list[Reservation]]] = {}
    for reservation in reservations:
        if provider := by_name[reservation.provider]:
            groups.setdefault(provider["uuid"], (provider, []))[1].append(reservation)
    return list(groups.values())


def _attempt(action: Callable[[], Answer], subject: str, findings: list[Finding]) -> Answer | None:
    """One provider's failure becomes a finding, so that it does not stop the others."""
    try:
        return action()
    except Refusal as refusal:
        findings.append(refusal.finding.about(subject))
    except CloudError as error:
        code, key = (Code.UNKNOWN_INVENTORY, "provider") if error.status == 404 else (Code.WRITE_FAILED, None)
        findings.append(Finding(code, key, str(error), subject=subject))
    return None


def _judged(findings: Sequence[Finding], conflicts: str) -> list[Finding]:
    """Sorted, because they come in the order in which threads end."""
    ordered = sorted(findings, key=_subject)
    return [one._replace(lenient=True) if conflicts == "warn" and _is_conflict(one) else one for one in ordered]


def _is_conflict(finding: Finding) -> bool:
    """A provider that is gone has changed since the survey, too."""
    return finding.code is Code.STALE_GENERATION or (finding.code, finding.key) == (Code.UNKNOWN_INVENTORY, "provider")


def _is_on(provider: Provider, hosts: Sequence[str] | None) -> bool:
    host = (host_and_address(provider["name"])[0] or "").lower()
    return hosts is None or matches_any(host, [name.strip().lower() for name in hosts])


def _subject(finding: Finding) -> str:
    return finding.subject
