"""The steps that a node has, by its interfaces and by Ironic's release."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from ..findings import Finding, errors_in
from ..releases import NEWEST, Release, Span, Target
from .known_steps import AGENT_STEPS, OWN_STEPS, SHIPPED, DriverStep
from .model import INTERFACES

Result = TypeVar("Result")

_USUAL = {**dict.fromkeys(INTERFACES, "redfish"), "deploy": "direct"}


@dataclass(frozen=True)
class Driver:
    steps: Mapping[str, DriverStep]
    release: Release
    may_be_older: bool  # the release is the newest only because none is known
    open_interfaces: frozenset[str] = frozenset()  # those that may have more steps than we know
    names: Mapping[str, str] = field(default_factory=dict)  # such as bios: redfish, where a real node is meant

    @property
    def ended_interfaces(self) -> dict[str, Span]:
        spans = {kind: SHIPPED[kind][name].span for kind, name in self.names.items() if name in SHIPPED[kind]}
        return {kind: span for kind, span in spans.items() if span.until < self.release}


@dataclass(frozen=True)
class Drivers:
    """Those of one release, at one site."""

    release: Release
    site_steps: Sequence[DriverStep] = ()
    may_be_older: bool = False

    def of_node(self, interfaces: Sequence[str | None]) -> Driver:
        """An interface that the release does not ship, or that picks another later, is taken to be usual."""
        names = {kind: name or "unknown" for kind, name in zip(INTERFACES, interfaces)}
        steps: list[DriverStep] = []
        open_interfaces = set()
        for kind, name in names.items():
            is_known = name in SHIPPED[kind] and self.release in SHIPPED[kind][name].span
            found = self._steps_of(kind, name if is_known else _USUAL[kind])
            steps += found if is_known else [replace(step, is_assumed=True) for step in found]
            if not is_known or SHIPPED[kind][name].asks_agent:
                open_interfaces.add(kind)
        steps += [step for step in self.site_steps if step.interface in open_interfaces]
        return replace(self._having(steps, open_interfaces), names=names)

    @cached_property
    def usual(self) -> Driver:
        """For no node in particular: the agent and Redfish steps, and those of other interfaces if a template asks."""
        others = [replace(step, priority=0) for step in OWN_STEPS if self.release in step.span]
        usual = [step for kind, name in _USUAL.items() for step in self._steps_of(kind, name)]
        return self._having([*others, *usual, *self.site_steps], INTERFACES)

    def stated(self, steps: Iterable[DriverStep]) -> Driver:
        return self._having([*steps, *self.site_steps], ())

    def _having(self, steps: Iterable[DriverStep], open_interfaces: Iterable[str]) -> Driver:
        return Driver({step.label: step for step in steps}, self.release, self.may_be_older, frozenset(open_interfaces))

    def _steps_of(self, kind: str, name: str) -> list[DriverStep]:
        """With every step of the agent, since the ramdisk need not be of Ironic's release."""
        interface = SHIPPED[kind][name]
        own = [step for step in interface.steps if self.release in step.span]
        shadowed = {step.label for step in own}
        from_agent = [step for step in AGENT_STEPS if step.interface == kind and step.label not in shadowed]
        return [*own, *from_agent] if interface.asks_agent else own


def judged(
    target: Target, site_steps: Sequence[DriverStep], check: Callable[[Drivers], tuple[Result, list[Finding]]]
) -> tuple[Result, list[Finding]]:
    """Of several releases, the one with the fewest errors gives the result. What is in doubt is only a warning."""
    may_be_older = target.source == "assumed" and target.releases == (NEWEST,)
    verdicts = {one: check(Drivers(one, site_steps, may_be_older)) for one in reversed(target.releases)}
    result, _ = min(verdicts.values(), key=lambda verdict: len(errors_in(verdict[1])))
    return result, target.judge(lambda release: verdicts[release][1])
