"""What a scan and the host's record together allow. The invariant rests on these few rules.

A generation rises at every allocation and every write, and never at a deallocation. So a device that is burned and
unused at one generation has had its last user, for as long as that generation stands.
"""

from __future__ import annotations

from enum import Enum, auto

from ..model.devices import BURNED, FREE, Device
from .records import CLEANED, Record, Sighting


class Verdict(Enum):
    LEAVE = auto()
    OUTDATED = auto()
    KEEP = auto()  # on hold
    CLEAN = auto()
    RELEASE = auto()  # cleaned already
    PROVEN = auto()  # free, and clean by the record
    UNRECORDED = auto()  # free, and never seen before
    UNPROVEN = auto()  # free, and not clean by the record


def judge(device: Device, record: Record | None) -> Verdict:
    if device.state == FREE:
        return _judge_free(device, record)
    if device.state != BURNED:
        return Verdict.LEAVE
    if record and is_outdated(device, record):
        return Verdict.OUTDATED
    if sighting(device, record).held_as:
        return Verdict.KEEP
    return Verdict.RELEASE if record and was_cleaned_at(record, device.uuid, device.generation) else Verdict.CLEAN


def _judge_free(device: Device, record: Record | None) -> Verdict:
    # A lower generation with a later time is no old scan: Placement's database was restored.
    if record and is_outdated(device, record) and "" < device.surveyed_at < record.seen.surveyed_at:
        return Verdict.LEAVE
    if sighting(device, record).held_as:
        return Verdict.KEEP
    if record is None:
        return Verdict.UNRECORDED
    if is_outdated(device, record):
        return Verdict.UNPROVEN
    pooled = record.in_pool is not None and record.in_pool[:2] == (device.uuid, device.generation)
    # Nothing can be allocated while it is burned, so the one write after a cleaning was its release.
    return Verdict.PROVEN if pooled or was_cleaned_at(record, device.uuid, device.generation - 1) else Verdict.UNPROVEN


def was_cleaned_at(record: Record, uuid: str, generation: int) -> bool:
    return record.cleaning is not None and record.cleaning[:3] == (uuid, generation, CLEANED)


def is_outdated(device: Device, record: Record) -> bool:
    """The generations of two providers cannot be compared, so between those the time of the scan decides."""
    if device.uuid == record.seen.uuid:
        return device.generation < record.seen.generation
    return device.surveyed_at <= record.seen.surveyed_at


def is_later(device: Device, record: Record | None, moment: str) -> bool:
    """Whether the scan was made after the moment, and after all that the record knows."""
    if record and (is_outdated(device, record) or device.surveyed_at <= record.seen.surveyed_at):
        return False
    return device.surveyed_at > moment


def sighting(device: Device, record: Record | None) -> Sighting:
    """What the record says after this scan. It is the same as before if the scan brings nothing new."""
    fresh = Sighting(device.uuid, device.generation, device.surveyed_at, device.uuid if device.held else None)
    if record is None:
        return fresh
    seen = record.seen
    if is_outdated(device, record):
        return seen
    # Only a later scan of the same provider ends a hold: a recreated one has merely lost its aggregates.
    if not device.held and not (seen.held_as == device.uuid and device.surveyed_at > seen.surveyed_at):
        fresh = fresh._replace(held_as=seen.held_as)
    if fresh._replace(surveyed_at=seen.surveyed_at) == seen:
        return seen
    return fresh._replace(surveyed_at=max(device.surveyed_at, seen.surveyed_at))
