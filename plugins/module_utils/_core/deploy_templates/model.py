"""A deploy template and a node, whether an operator wrote them or Ironic holds them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .masking import masked

# Of two steps with one priority, that of the earlier interface runs first.
INTERFACES = ("vendor", "power", "management", "firmware", "deploy", "bios", "raid")
HIGHEST_PRIORITY = 2**31 - 1


@dataclass(frozen=True)
class Step:
    interface: str
    step: str
    priority: int
    args: Mapping[str, Any]
    template: str | None = None  # in a plan, where the step came from. None: the driver
    position: int | None = field(default=None, compare=False)  # in the operator's list

    @property
    def label(self) -> str:
        return f"{self.interface}.{self.step}"

    @property
    def rank(self) -> tuple[int, int]:
        return -self.priority, INTERFACES.index(self.interface)

    def for_ironic(self) -> dict[str, Any]:
        return {"interface": self.interface, "step": self.step, "priority": self.priority, "args": dict(self.args)}

    def as_entry(self) -> dict[str, Any]:
        return {**self.for_ironic(), "args": masked(self.args)}


@dataclass(frozen=True)
class Template:
    """None means "not stated"."""

    name: str | None
    uuid: str | None = None
    steps: tuple[Step, ...] | None = None
    extra: Mapping[str, Any] | None = None
    renamed_from: str | None = None
    absent: bool = False

    @property
    def title(self) -> str:
        return self.name or self.uuid or ""

    def as_entry(self) -> dict[str, Any]:
        """Without secrets, and with the steps in running order."""
        steps = sorted(self.steps or (), key=lambda step: (step.rank, step.step))
        return {
            "name": self.name,
            **({"uuid": self.uuid} if self.uuid else {}),
            "steps": [step.as_entry() for step in steps],
            "extra": masked(self.extra or {}),
        }


@dataclass(frozen=True)
class Node:
    uuid: str
    name: str  # the UUID, if it has no name
    resource_class: str | None
    conductor_group: str
    traits: frozenset[str]
    interfaces: tuple[str | None, ...]  # in the order of INTERFACES
    is_available: bool


def dotted(path: Iterable[str | int]) -> str:
    """A place among a step's arguments, such as args.settings[0].value."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")


def template_from_ironic(body: Mapping[str, Any]) -> Template:
    steps = tuple(Step(one["interface"], one["step"], int(one["priority"]), one["args"]) for one in body["steps"])
    return Template(body["name"], body["uuid"], steps, body["extra"] or {})


def node_from_ironic(body: Mapping[str, Any]) -> Node:
    return Node(
        uuid=body["uuid"],
        name=body["name"] or body["uuid"],
        resource_class=body["resource_class"],
        conductor_group=body["conductor_group"] or "",
        traits=frozenset(body["traits"] or ()),
        interfaces=tuple([body.get(f"{kind}_interface") for kind in INTERFACES]),
        is_available=body["provision_state"] == "available" and not body["maintenance"],
    )
