"""Driver steps that an operator declares, in the shape in which Ironic's drivers and agents list theirs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...errors import InputError
from ...fields import Fields, Vocabulary
from ...findings import errors_in
from ...values import as_boolean
from ..known_steps import DriverStep
from ..model import HIGHEST_PRIORITY, INTERFACES

_FIELDS = Vocabulary(
    dict.fromkeys(
        ("interface", "step", "priority", "argsinfo", "abortable", "reboot_requested", "requires_ramdisk"), ()
    )
)


def parse_driver_steps(entries: Sequence[Any] | None, option: str) -> list[DriverStep]:
    return [_parse(entry, f"{option}, entry {number}") for number, entry in enumerate(entries or (), 1)]


def _parse(entry: Any, place: str) -> DriverStep:
    fields = Fields(entry, _FIELDS)
    interface, name = fields.choice("interface", INTERFACES), fields.text("step")
    priority = fields.integer("priority", 0, HIGHEST_PRIORITY) or 0
    problems = [*map(_FIELDS.unknown, fields.others), *errors_in(fields.findings)]
    if problems:
        raise InputError(f"{place}: {problems[0].text}")
    if not interface or not name:
        raise InputError(f"{place}: the step lacks interface or step. Give both.")
    arguments = fields.stated.get("argsinfo", {})
    if not isinstance(arguments, dict) or not all(isinstance(info, (dict, type(None))) for info in arguments.values()):
        raise InputError(f"{place}: argsinfo has another shape than {{NAME: {{required: true}}}}. Give it that one.")
    required = tuple(argument for argument, info in arguments.items() if as_boolean((info or {}).get("required")))
    return DriverStep(interface, name, priority, required, tuple(one for one in arguments if one not in required))
