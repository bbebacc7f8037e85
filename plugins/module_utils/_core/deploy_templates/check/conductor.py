"""What Ironic's conductor makes of some templates on one driver: its verdict, and the steps that it runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...codes import Code
from ...findings import Finding, errors_in
from ...releases import ALWAYS, Release, Span
from ...spelling import closest, did_you_mean
from ..drivers import Driver
from ..known_steps import AGENT_STEPS, OWN_STEPS, DriverStep, span_of_step
from ..model import Step, Template
from .order import check_order

_CORE = "deploy.deploy"
# The conductor knows these, but its validation of templates leaves them out of the list that it then runs.
DROPPED = {
    **dict.fromkeys(("power_on", "power_off", "reboot"), ALWAYS),
    **dict.fromkeys(("hold", "wait"), Span(Release.DALMATIAN)),
}
_LABELS = tuple(dict.fromkeys(step.label for step in (*OWN_STEPS, *AGENT_STEPS)))
_CLEAN_STEPS = {
    "raid.create_configuration": "raid.apply_configuration",
    "deploy.erase_devices": "deploy.erase_devices_metadata",
    "management.update_firmware": "firmware.update",
}


@dataclass(frozen=True)
class Deployment:
    steps: Sequence[Step]  # none, if Ironic would refuse
    findings: Sequence[Finding]  # a finding about one template has it as its subject

    def entries(self) -> list[dict[str, Any]]:
        return [{**step.as_entry(), "source": step.template or "driver"} for step in self.steps]


def deploy(templates: Sequence[Template], driver: Driver) -> Deployment:
    asked = [replace(step, template=template.title) for template in templates for step in template.steps or ()]
    findings = [finding.about(step.template or "") for step in asked for finding in _check_step(step, driver)]
    asked = [step for step in asked if not _is_dropped(step, driver)]
    findings += _collisions(asked)
    overridden = {step.label for step in asked}
    defaults = [Step(one.interface, one.step, one.priority, {}) for one in driver.steps.values()]
    steps = [*(step for step in defaults if step.label not in overridden), *asked]
    ordered = sorted((step for step in steps if step.priority), key=lambda step: step.rank)
    findings += check_order(ordered, driver)
    return Deployment(() if errors_in(findings) else ordered, findings)


def _is_dropped(step: Step, driver: Driver) -> bool:
    return step.step in DROPPED and driver.release in DROPPED[step.step]


def _check_step(step: Step, driver: Driver) -> Iterator[Finding]:
    known = driver.steps.get(step.label)
    if _is_dropped(step, driver):
        text = f"Ironic drops {step.label} from a template without a word, so it never runs. Remove it."
        yield Finding(Code.DROPPED_STEP, step.label, text)
    elif not known:
        yield _not_in_release(step, driver) or _missing(step, driver)
    elif step.label == _CORE and step.priority:
        text = f"{_CORE} is the core step, and cannot be moved or given arguments. Remove it, or set priority 0."
        yield Finding(Code.CORE_STEP, _CORE, text)
    else:
        if driver.release not in known.span:
            text = (
                f"{step.label} needs the agent of OpenStack {known.span.since.number} or later, so with that of "
                f"{driver.release.number} the deploy fails late. If your ramdisk has it, declare it in site_steps."
            )
            yield Finding(Code.NOT_IN_RELEASE, step.label, text, lenient=True)
        yield from _check_arguments(step, known)
        if not step.priority:
            effect = "turns off a step that would run" if known.priority else "means that the step never runs"
            text = f"priority 0 for {step.label} {effect}. If that is not meant, give a priority above 0."
            yield Finding(Code.DISABLED_STEP, step.label, text)


def _not_in_release(step: Step, driver: Driver) -> Finding | None:
    number, span = driver.release.number, span_of_step(step.label)
    if step.step in DROPPED:
        since = DROPPED[step.step].since.number
        text = f"OpenStack {number} fails the deploy for {step.label}, and from {since} Ironic drops it. Remove it."
        return Finding(Code.NOT_IN_RELEASE, step.label, text)
    is_open = step.interface in driver.open_interfaces
    if span is None or driver.release in span or (driver.may_be_older and not is_open):
        return None
    meant = _CLEAN_STEPS.get(step.label)
    if driver.may_be_older:
        effect = f"and {number} is assumed. If the cloud is older, set release or openstack_release."
    else:
        way_out = "Remove it. If a driver of your own adds it, declare it in site_steps." if is_open else "Remove it."
        effect = f"so on {number} the deploy fails. {f'Use {meant}.' if meant else way_out}"
    text = f"{step.label} {span.lacked_by(driver.release)}, {effect}"
    return Finding(Code.NOT_IN_RELEASE, step.label, text, meant, lenient=driver.may_be_older)


def _missing(step: Step, driver: Driver) -> Finding:
    is_elsewhere = step.label in _LABELS and step.label not in _CLEAN_STEPS
    meant = None if is_elsewhere else _intended(step, [*driver.steps, *_LABELS])
    if step.interface in driver.open_interfaces:
        fix = did_you_mean(meant, "If your ramdisk or driver adds it, declare it in site_steps.")
        text = f"{step.label} is not a known deploy step. Unless the node has it, the deploy fails late. {fix}"
        return Finding(Code.UNKNOWN_STEP, step.label, text, meant)
    name = driver.names.get(step.interface)
    owner = f"the {step.interface} interface {name}" if name else "the driver"
    fix = did_you_mean(meant, f"Choose a {step.interface} interface that has it, or do not enable the template.")
    return Finding(Code.UNSUPPORTED_STEP, step.label, f"{owner} has no deploy step {step.label}. {fix}", meant)


def _intended(step: Step, labels: Sequence[str]) -> str | None:
    same_name = [label for label in labels if step.step in (label, label.partition(".")[2])]
    own_first = sorted(same_name, key=lambda label: not label.startswith(step.interface))
    return _CLEAN_STEPS.get(step.label) or closest(step.label, labels) or next(iter(own_first), None)


def _check_arguments(step: Step, known: DriverStep) -> Iterator[Finding]:
    takes = (*known.required, *known.optional)
    guesses = {name: _intended_argument(name, takes) for name in step.args if name not in takes}
    for name, meant in guesses.items():
        fix = did_you_mean(meant, f"It takes {', '.join(takes) or 'none'}.")
        fix = f"Put it under {meant}." if meant and name == "logical_disks" else fix
        text = f"{step.label} has no argument {name}. {fix}"
        yield Finding(Code.UNEXPECTED_ARGUMENT, step.label, text, meant, lenient=known.is_assumed)
    for name in known.required if step.priority else ():
        if name not in step.args:
            text = f"{step.label} needs the argument {name}. Add it under args."
            yield Finding(Code.MISSING_ARGUMENT, step.label, text, lenient=known.is_assumed)


def _intended_argument(name: str, takes: Sequence[str]) -> str | None:
    """Ironic's design for deploy templates gives two arguments other names than its code does."""
    renamed = {"logical_disks": "raid_config", "delete_configuration": "delete_existing"}.get(name)
    return renamed if renamed in takes else closest(name, takes)


def _collisions(steps: Sequence[Step]) -> Iterator[Finding]:
    owners: dict[str, list[str]] = defaultdict(list)
    for step in steps:
        owners[step.label].append(step.template or "")
    for label, names in owners.items():
        if len(set(names)) > 1:
            text = (
                f"{' and '.join(dict.fromkeys(names))} each have {label}, and Ironic refuses a step twice. "
                "Ask for one of them, or join them in one template."
            )
            yield Finding(Code.STEP_COLLISION, label, text)
        elif len(names) > 1:
            yield repeated_step(label).about(names[0])


def repeated_step(label: str) -> Finding:
    return Finding(Code.REPEATED_STEP, label, f"{label} is there twice, which Ironic refuses. Join the two in one.")
