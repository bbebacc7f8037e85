"""Orders of steps that Ironic takes, but in which a step cannot do its work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...codes import Code
from ...findings import Finding
from ..drivers import Driver
from ..model import Step

_START, _STOP = "deploy.deploy", "deploy.tear_down_agent"
_WRITERS = ("deploy.write_image", "deploy.execute_bootc_install")
_ERASERS = ("raid.delete_configuration", "raid.apply_configuration", "deploy.erase_devices_metadata")
_REBOOTERS = ("bios.factory_reset", "bios.apply_configuration", "firmware.update", *_ERASERS[:2])
_USUAL = (
    _START,
    _WRITERS[0],
    "deploy.prepare_instance_boot",
    _STOP,
    "deploy.switch_to_tenant_network",
    "deploy.boot_instance",
)
_DESTROYED = "the image would be destroyed"
# What has to come first, what after it, and what happens otherwise
_RULES = (
    *((eraser, writer, _DESTROYED) for eraser in _ERASERS for writer in _WRITERS),
    *((writer, "deploy.inject_files", "the image would overwrite the files") for writer in _WRITERS),
    *((step, _STOP, "it needs the ramdisk, which has stopped by then") for step in _REBOOTERS),
    ("bios.factory_reset", "bios.apply_configuration", "the settings would be reset"),
    ("raid.delete_configuration", "raid.apply_configuration", "the new volumes would be deleted"),
    *((first, then, "the usual order is reversed") for at, first in enumerate(_USUAL) for then in _USUAL[at + 1 :]),
)


def check_order(steps: Sequence[Step], driver: Driver) -> Iterator[Finding]:
    """At most one finding for each step of a template. All are warnings, as the conductor does not mind."""
    position = {step.label: at for at, step in enumerate(steps)}
    blamed = set()
    for first, then, effect in (*_RULES, *_agent_rules(steps, driver)):
        if first in position and then in position and position[first] > position[then]:
            late, early = steps[position[first]], steps[position[then]]
            culprit = late if late.template else early
            if culprit.template and culprit.label not in blamed:
                blamed.add(culprit.label)
                bound = f"above {early.priority}" if culprit is late else f"below {late.priority}"
                text = (
                    f"{first} at priority {late.priority} runs after {then} at {early.priority}, so {effect}. "
                    f"Give {culprit.label} a priority {bound}."
                )
                code = Code.IMAGE_DESTROYED if effect == _DESTROYED and _erases(late) else Code.STEP_ORDER
                yield Finding(code, culprit.label, text, subject=culprit.template, lenient=True)
    for one, other in zip(steps, steps[1:]):
        labels = {one.label, other.label}
        if one.rank == other.rank and one.template and other.template and len(labels - blamed) == 2:
            text = f"{one.label} and {other.label} share priority {one.priority}, so either may run first. Change one."
            yield Finding(Code.STEP_ORDER, other.label, text, subject=other.template)


def _erases(step: Step) -> bool:
    """A step that only adds a data volume may leave the image alone."""
    return step.args.get("create_root_volume") is not False or step.args.get("delete_existing") is not False


def _agent_rules(steps: Sequence[Step], driver: Driver) -> Iterator[tuple[str, str, str]]:
    for step in steps:
        known = driver.steps.get(step.label)
        if known.needs_agent if known else step.interface == "deploy":
            yield _START, step.label, "the agent that runs the step has not started"
            yield step.label, _STOP, "the agent that runs the step has stopped"
