"""Cleaning profiles: which devices get which steps."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...fields import Fields, Vocabulary
from ...findings import Finding, errors_in
from ...spelling import closest, did_you_mean, squashed
from ...values import as_text, shown
from ..pci_config.parse.names import class_name
from .steps import command, nvme_erase, nvme_health, pci_reset
from .steps.placeholders import is_template
from .steps.work import Step

_FIELDS = Vocabulary(
    {"name": (), "resource_class": ("resource_classes",), "pci_id": ("pci_ids",), "steps": (), "description": ()}
)
_STEPS: dict[str, tuple[Vocabulary, Callable[[str, Fields], Step]]] = {
    "nvme_erase": (nvme_erase.FIELDS, nvme_erase.parse),
    "nvme_health": (nvme_health.FIELDS, nvme_health.parse),
    "pci_reset": (pci_reset.FIELDS, pci_reset.parse),
    "command": (command.FIELDS, command.parse),
    "verify": (command.FIELDS, command.parse),
}
_PCI_ID = re.compile(r"(?:0x)?([0-9a-f]{4}):(?:0x)?([0-9a-f]{4})")


@dataclass(frozen=True)
class Profile:
    """A device must match each of the two lists that is not empty."""

    name: str
    resource_classes: tuple[str, ...]
    pci_ids: tuple[str, ...]
    steps: tuple[Step, ...]


def read_profiles(entries: Any) -> tuple[list[Profile], list[Finding]]:
    """After an error there are no profiles at all: a broken one's devices would fall to a later, weaker one."""
    if entries is None:
        return [], []
    if isinstance(entries, dict) and any(_FIELDS.field(str(word)) == "steps" for word in entries):
        entries = [entries]
    if not isinstance(entries, list):
        text = (
            f"this is {shown(entries)}. Give a list of profiles, each with name, resource_class or pci_id, and steps."
        )
        return [], [Finding(Code.INVALID_FIELD, None, text, subject="profiles")]
    profiles: list[Profile] = []
    findings = []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            text = "it is not a mapping. Give it name, resource_class or pci_id, and steps."
            findings.append(Finding(Code.INVALID_FIELD, None, text, subject=f"profile {number}"))
            continue
        fields = _fields(entry, _FIELDS)
        profile = _profile(fields, f"profile {number}")
        if any(profile.name == other.name for other in profiles):
            fields.findings.append(Finding(Code.DUPLICATE_NAME, "name", "two profiles have this name. Rename one."))
        profiles.append(profile)
        findings += [finding.about(profile.name) for finding in fields.findings]
    broken = any(finding.code is not Code.DUPLICATE_KEY for finding in errors_in(findings))
    return [] if broken else profiles, findings


def profile_for(profiles: Sequence[Profile], resource_class: str, pci_id: str) -> Profile | None:
    for profile in profiles:
        by_class = not profile.resource_classes or class_name(resource_class.strip()) in profile.resource_classes
        if by_class and (not profile.pci_ids or pci_id.lower() in profile.pci_ids):
            return profile
    return None


def _fields(entry: dict[Any, Any], vocabulary: Vocabulary) -> Fields:
    """No stray field is let through: it may have been meant to narrow the choice of devices, or to set a limit."""
    fields = Fields(entry if all(isinstance(word, str) for word in entry) else _with_text_keys(entry), vocabulary)
    for word in fields.others:
        if (finding := vocabulary.unknown(word)).suggestion:
            fields.findings.append(finding)
        else:
            fields.refuse(word, f"{shown(word)} is not a field. Remove it. Fields: {', '.join(vocabulary.names)}.")
    return fields


def _with_text_keys(entry: dict[Any, Any]) -> dict[str, Any]:
    return {str(word): value for word, value in entry.items()}


def _profile(fields: Fields, unnamed: str) -> Profile:
    name = (fields.text("name") or "").strip() or unnamed
    classes, ids = fields.names("resource_class"), fields.names("pci_id")
    for field, given in (("resource_class", classes), ("pci_id", ids)):
        if given == []:
            fields.refuse(field, f"{field} is an empty list, which selects no device. Fill it, or leave it out.")
    if any(map(is_template, classes or ())):
        # It would match no device, and so leave them all to a later profile.
        fields.refuse("resource_class", "resource_class holds {{ }} or {% %}, and a profile is no template. Name it.")
    if not fields.stated.keys() & {"resource_class", "pci_id"} and not fields.others:
        fields.refuse("resource_class", "it selects no device. Give it a resource_class, a pci_id, or both.")
    pci_ids = tuple(_pci_id(fields, text) for text in ids or ())
    return Profile(name, tuple(class_name(text.strip()) for text in classes or ()), pci_ids, _steps(fields))


def _pci_id(fields: Fields, text: str) -> str:
    match = _PCI_ID.fullmatch(text.lower().strip("[]"))
    if not match:
        fields.refuse("pci_id", f"{shown(text)} is not a PCI ID. Give vendor:product as lspci -n does, like 8086:0a54.")
    return f"{match[1]}:{match[2]}" if match else text


def _steps(fields: Fields) -> tuple[Step, ...]:
    entries = fields.stated.get("steps")
    if not isinstance(entries, list) or not entries:
        if not any(finding.suggestion == "steps" for finding in fields.findings):
            fields.refuse("steps", "steps needs a list of at least one step, such as [{step: nvme_erase}].")
        return ()
    steps = []
    for number, entry in enumerate(entries, 1):
        step, findings = _step(entry if isinstance(entry, dict) else {"step": entry})
        steps += [step] if step else []
        fields.findings += [
            finding._replace(text=f"step {number}: {finding.text}").within("steps", number - 1) for finding in findings
        ]
    if len(steps) == len(entries) and not any(step.proves for step in steps):
        text = "no step proves that the data is gone. Add nvme_erase, or a verify step with a check of your own."
        fields.findings.append(Finding(Code.UNVERIFIED_PROFILE, "steps", text))
    return tuple(steps)


def _step(entry: dict[Any, Any]) -> tuple[Step | None, list[Finding]]:
    typed = next((as_text(value) for word, value in entry.items() if squashed(str(word)) == "step"), None) or ""
    name = next((name for name in _STEPS if squashed(name) == squashed(typed)), None)
    if name is None:
        near = closest(typed, _STEPS)
        # Anything but one word may be a command line, with a secret in it.
        what = f"{shown(typed)} is not a step." if re.fullmatch(r"[\w-]+", typed) else "it does not name its step."
        text = f"{what} {did_you_mean(near, 'Give step: with one of ' + ', '.join(_STEPS) + '.')}"
        return None, [Finding(Code.INVALID_FIELD, "step", text, near)]
    vocabulary, parse = _STEPS[name]
    fields = _fields(entry, vocabulary)
    return parse(name, fields), fields.findings
