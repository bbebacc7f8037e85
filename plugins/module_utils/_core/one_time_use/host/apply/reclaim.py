"""Carry out the verdict on one device, under its lock."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ....codes import Code
from ....deployments import Deployment
from ....errors import RecordError
from ....findings import Finding
from ...model.devices import BURNED, EXPOSED, FREE, Device, now
from ...model.holds import Selector
from ..hardware.pci import Binding, PciDevice
from ..parse import Profile, profile_for
from ..plan import Verdict, is_later, judge, sighting
from ..records import BEGUN, CLEANED, FAILED, FORMAT, UNFIT, Cleaning, InPool, LockedError, Record, Records

_NO_PROFILE = "No profile is for {} or {}, so it stays reserved. Add one, or clean and release it yourself."
_GUARDED = " Before you release it, move {} away, or it is burned again."
_OUTDATED = (
    "The host knows of a later scan than this one, so it is left alone. Scan again. "
    "If that does not help, Placement's database or a clock has gone back: stop the runs, and move {} away."
)
_LOST_HOLD = (
    "It was on hold when its provider was created again, so it still counts as held. "
    "To end the hold, name it in end_holds."
)
_KEPT_HOLD = "It is on hold, so it is kept as it is. The host remembers that until end_holds names it."
_STILL_HELD = "end_holds names it, but this run also puts it on hold, so it is kept as it is. Take it out of the hold."
_ENDED_BY_NAME = "Its hold has ended, because end_holds names it. It may now be erased."
_ENDED_BY_ABSENCE = (
    "Its hold has ended, because this run does not hold it. It may now be erased. "
    "Set keep_holds to have the host remember holds."
)
_UNPROVEN = "It is free at generation {}, and no cleaning on record leads to that. It has to be burned and cleaned."
_UNRECORDED = (
    "It is free, and has no record. Set adopt if it is surely clean, or erase to have it burned and cleaned first."
)
_WORN = "It was past its wear or health limit at its cleaning, so it stays reserved. Replace it."


@dataclass(frozen=True)
class Policy:
    profiles: Sequence[Profile]
    erase: bool
    adopt: bool
    records_dir: Path
    root: Path
    check_mode: bool
    keep_holds: bool = False
    end_holds: Selector = field(default_factory=Selector)
    deployment: Deployment | None = None
    cleans: bool = True  # otherwise a device that is due for its cleaning or release only waits


@dataclass
class Handling:
    """What became of one device."""

    device: Device
    action: str | None = None
    burn: bool = False
    release: bool = False
    waits: bool = False
    cleaning: dict[str, Any] | None = None
    findings: list[Finding] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.device.provider

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "address": self.device.address, "action": self.action}

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        before = {"state": self.device.state, "generation": self.device.generation}
        return before, {**before, "record": self.action}

    def report(self, code: Code, text: str) -> None:
        self.findings.append(Finding(code, None, text, subject=self.name))

    def add(self, findings: Sequence[Finding]) -> None:
        self.findings += [finding.about(self.name) for finding in findings]


def load_cleaning_for(devices: Sequence[Device]) -> None:
    """A host compiles all that it imports, and most runs find nothing to clean, so that code is imported late.

    Call this before the threads start: Python 3.9 lets a second thread use a zipped module that is half imported.
    """
    if any(device.state == BURNED for device in devices):
        from ..steps import nvme_erasure  # noqa: F401
        from . import procedure  # noqa: F401


class Reclaim:
    def __init__(self, device: Device, policy: Policy) -> None:
        self._device, self._policy = device, policy
        self._hardware = PciDevice(device.address or "", policy.root, policy.deployment)
        self._records = Records(policy.records_dir, device.address or "", check_mode=policy.check_mode)
        self._pci_id = self._hardware.pci_id if self._hardware.exists else ""
        self._profile = profile_for(policy.profiles, device.resource_class, self._pci_id)
        self._result = Handling(device, burn=device.state == EXPOSED)
        self._is_named_to_end = policy.end_holds.names(device.provider, device.uuid)
        self._hold_text = "It is on hold, so it is kept as it is."

    def run(self) -> Handling:
        result = self._result
        try:
            # A hold is kept without a profile too, because a later run may bring one.
            has_hold = (self._policy.keep_holds and self._device.held) or self._records.held_since() is not None
            if self._profile or has_hold or self._records.exist():
                with self._records.locked() as lock:
                    self._decide(lock)
            else:
                self._leave_unrecorded()
        except (LockedError, RecordError) as error:
            result.report(Code.DEVICE_LOCKED if isinstance(error, LockedError) else Code.BAD_RECORD, str(error))
            result.release = False
            result.burn |= self._device.state == FREE  # nothing shows it clean, and it may be half erased
        return result

    def _leave_unrecorded(self) -> None:
        if self._device.held:
            self._result.burn |= self._device.state == FREE
        elif self._device.state == BURNED:
            self._can_be_cleaned()

    def _settle_hold(self, stored: Record | None) -> Record | None:
        """Keep or end the hold that the host remembers. Gives the record without a hold that has ended."""
        device, result, since = self._device, self._result, self._records.held_since()
        was_held = since is not None or bool(stored and stored.seen.held_as)
        if was_held and self._is_named_to_end and not device.held and is_later(device, stored, since or ""):
            self._records.end_hold()
            result.action = "noted"
            result.report(Code.HOLD_ENDED, _ENDED_BY_NAME)
            return stored and replace(stored, seen=stored.seen._replace(held_as=None))
        if since is None and self._policy.keep_holds and (device.held or was_held):
            self._records.keep_hold(device)
            result.action, since = "noted", device.surveyed_at
        if since is not None:
            self._hold_text = _STILL_HELD if self._is_named_to_end and device.held else _KEPT_HOLD
            self._device = result.device = replace(device, held=True)
        return stored

    def _decide(self, lock: int) -> None:
        written = self._records.read()
        stored = self._settle_hold(written)
        device, result = self._device, self._result
        if not (self._profile or stored):
            self._leave_unrecorded()
            return
        verdict = judge(device, stored)
        if verdict is Verdict.UNRECORDED and not self._policy.adopt:
            # No record is made, so that it can still be adopted.
            result.burn = self._policy.erase
            result.report(Code.UNPROVEN_DEVICE, _UNPROVEN.format(device.generation) if result.burn else _UNRECORDED)
            return
        seen = sighting(device, stored)
        record = replace(stored, seen=seen) if stored else Record(seen)
        pooled = record.in_pool is not None and record.in_pool[:2] == (device.uuid, device.generation)
        action = "noted"
        if verdict in (Verdict.PROVEN, Verdict.UNRECORDED) and not pooled:
            action = "released" if stored else "adopted"
            record = replace(record, in_pool=InPool(device.uuid, device.generation, action))
        if record != written:
            self._records.write(record)
            result.action = action
        if stored and stored.seen.held_as and not seen.held_as:
            result.report(Code.HOLD_ENDED, _ENDED_BY_ABSENCE)
        self._follow(verdict, record, lock)

    def _follow(self, verdict: Verdict, record: Record, lock: int) -> None:
        device, result = self._device, self._result
        result.burn |= verdict is Verdict.UNPROVEN or (verdict is Verdict.KEEP and device.state == FREE)
        if not self._policy.cleans and verdict in (Verdict.RELEASE, Verdict.CLEAN):
            result.waits = verdict is Verdict.RELEASE or self._can_be_cleaned()
        elif verdict is Verdict.RELEASE:
            # Only warnings: another run may have released it to a new tenant since this scan.
            refusals = self._refusals()
            result.add([finding._replace(lenient=True) for finding in refusals])
            result.release = not refusals
        elif verdict is Verdict.UNPROVEN:
            result.report(Code.UNPROVEN_DEVICE, _UNPROVEN.format(device.generation))
        elif verdict is Verdict.OUTDATED:
            result.report(Code.OUTDATED_SURVEY, _OUTDATED.format(self._records.path))
        elif verdict is Verdict.KEEP:
            lost = record.seen.held_as != device.uuid
            result.report(Code.DEVICE_HELD, _LOST_HOLD if lost else self._hold_text)
        elif verdict is Verdict.CLEAN and self._can_be_cleaned() and self._profile:
            self._clean(self._profile, record, lock)

    def _can_be_cleaned(self) -> bool:
        result, earlier = self._result, len(self._result.findings)
        if not self._hardware.exists:
            result.add(self._refusals())
        elif not self._profile:
            text = _NO_PROFILE.format(self._device.resource_class, self._pci_id)
            text += _GUARDED.format(self._records.path) if self._records.exist() else ""
            result.report(Code.NO_PROFILE, text)
        elif not self._policy.erase:
            result.report(Code.ERASE_OFF, "It waits for its cleaning. Set erase to allow that.")
        else:
            result.add(self._refusals())
        return len(result.findings) == earlier

    def _refusals(self) -> list[Finding]:
        from . import procedure

        return procedure.refusals(self._hardware)

    def _clean(self, profile: Profile, record: Record, lock: int) -> None:
        from . import procedure

        device, result, last = self._device, self._result, record.cleaning
        was_unfit = last is not None and last[:3] == (device.uuid, device.generation, UNFIT)
        if self._policy.check_mode:
            if was_unfit:
                result.report(Code.DEVICE_WORN, _WORN)
            else:
                result.action = CLEANED
            return
        # A cleaning that did not end well may have left the device with the wrong driver.
        unfinished = last is not None and last.outcome in (BEGUN, FAILED)
        binding = Binding(last.driver, last.driver_override) if last and unfinished else self._hardware.binding()
        begun = Cleaning(device.uuid, device.generation, BEGUN, *binding, {"profile": profile.name, "begun_at": now()})
        self._records.write(replace(record, cleaning=begun))
        logs = self._records.folder / "logs"
        report = procedure.clean(
            self._hardware, profile, restore_to=binding, lock_fd=lock, log_dir=logs, fit_first=was_unfit
        )
        result.add(report.findings)
        if report.outcome == procedure.REFUSED or (was_unfit and report.outcome == UNFIT):
            self._records.write(record)  # nothing was erased
            return
        proof = {name: getattr(report, name) for name in ("serial", "method", "read_back", "wear", "steps", "assumed")}
        details = {**begun.details, "ended_at": now(), "pci_id": self._pci_id, **proof}
        named = ("provider", "uuid", "host", "address", "resource_class", "generation")
        result.action = report.outcome
        result.cleaning = {
            "format": FORMAT,
            **{name: getattr(device, name) for name in named},
            "outcome": report.outcome,
            **details,
            "reasons": [finding.text for finding in report.findings],
        }
        self._records.add_to_history(result.cleaning)
        self._records.write(replace(record, cleaning=begun._replace(outcome=report.outcome, details=details)))
        result.release = report.outcome == CLEANED
