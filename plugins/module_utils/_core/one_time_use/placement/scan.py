"""Read the state of many devices from Placement, each at one generation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...codes import Code
from ...errors import CloudError
from ...findings import Finding
from ...plan import Run
from ...services.placement import Placement
from ..check import NEEDS_RELEASE, NoTraitError
from ..model.addresses import host_and_address
from ..model.devices import EXPOSED, FREE, TRAIT, Device, now, state_of
from ..model.holds import Hold, Provider

_READINGS = 5
_FAULTS_BORNE = 10  # with more, the fault is Placement's and not a device's


def one_time_providers(placement: Placement) -> list[Provider]:
    try:
        return list(placement.providers({"required": TRAIT}))
    except CloudError as error:
        if error.status == 400 and TRAIT in str(error):
            raise NoTraitError(NEEDS_RELEASE, error.status) from None
        raise


def read_members(placement: Placement, hold: Hold) -> None:
    if hold.aggregates:
        hold.members = {one["uuid"] for one in placement.providers({"member_of": f"in:{','.join(hold.aggregates)}"})}


def scanned(
    placement: Placement, providers: Sequence[Provider], hold: Hold, run: Run
) -> tuple[list[Device], list[Finding]]:
    scan, by_uuid = Scan(placement, providers), {provider["uuid"]: provider for provider in providers}
    devices = scan.devices(run)
    # Last: a device that joins an aggregate after this has a newer generation than the scan, and is not released.
    read_members(placement, hold)
    text = "It is in use and not reserved, so its next user would get it uncleaned. Set reserved to total."
    exposed = [Finding(Code.EXPOSED_DEVICE, None, text).about(one.provider) for one in devices if one.state == EXPOSED]
    findings = sorted([*scan.findings, *exposed], key=lambda finding: finding.subject)
    return [replace(device, held=hold.covers(by_uuid[device.uuid])) for device in devices], findings


class Scan:
    """A device costs two requests. Once one of a class proves free, a single listing settles all other free ones."""

    def __init__(self, placement: Placement, providers: Sequence[Provider]) -> None:
        self._placement = placement
        self._pending = {provider["uuid"]: provider for provider in providers}
        self._faults: list[CloudError] = []
        # After the listing and before any reading, so that a provider's successor always has the later time.
        self._time = now()
        self.findings: list[Finding] = []

    def devices(self, run: Run) -> list[Device]:
        found: list[Device] = []
        listed_classes: set[str] = set()
        size = run.concurrency
        while self._pending:
            wave = [self._pending.pop(uuid) for uuid in list(self._pending)[:size]]
            found += filter(None, run.each(self._read_or_report, wave))
            if len(self._faults) > _FAULTS_BORNE:
                raise self._faults[0]
            for resource_class in {device.resource_class for device in found if device.state == FREE} - listed_classes:
                listed_classes.add(resource_class)
                found += self._free_ones(resource_class)
            size *= 2
        if self._faults and not found:
            raise self._faults[0]
        return sorted(found, key=lambda device: device.provider)

    def _free_ones(self, resource_class: str) -> list[Device]:
        if len(self._pending) < 2:
            return []
        free = self._placement.providers({"required": TRAIT, "resources": f"{resource_class}:1"})
        # The same generation in both listings shows that nothing was allocated or written between them.
        steady = [one for one in free if self._pending.get(one["uuid"], {}).get("generation") == one["generation"]]
        return [self._device(self._pending.pop(one["uuid"]), resource_class, one["generation"], FREE) for one in steady]

    def _read_or_report(self, provider: Provider) -> Device | None:
        try:
            return self._read(provider)
        except CloudError as error:
            if error.status != 404:  # a provider that is gone is no device
                self._faults.append(error)
                self._report(provider, str(error))
            return None

    def _read(self, provider: Provider) -> Device | None:
        for _ in range(_READINGS):
            inventories = self._placement.read(provider["uuid"], "inventories")
            usages = self._placement.read(provider["uuid"], "usages")
            if inventories.generation == usages.generation:
                break
        else:
            self._report(provider, "It changed at every reading, so it is left out. Scan again.")
            return None
        if len(inventories.content) != 1:
            count = len(inventories.content)
            self._report(provider, f"It has {count} resource classes, not one, so it is left out. Check who made it.")
            return None
        ((resource_class, inventory),) = inventories.content.items()
        state = state_of(inventory, usages.content.get(resource_class, 0))
        return self._device(provider, resource_class, inventories.generation, state)

    def _device(self, provider: Provider, resource_class: str, generation: int, state: str) -> Device:
        host, address = host_and_address(provider["name"])
        if not host:
            self._report(provider, "Its name is not HOST_ADDRESS, so no host will clean it. Check who made it.")
        return Device(
            provider["name"], provider["uuid"], host, address, resource_class, generation, state, False, self._time
        )

    def _report(self, provider: Provider, text: str) -> None:
        self.findings.append(Finding(Code.UNREADABLE_DEVICE, None, text, subject=provider["name"]))
