"""What Ironic holds. Each listing is read once, when it is first needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ..codes import Code
from ..findings import Finding, silence
from ..releases import ASSUMED, Target
from ..services.ironic import Ironic
from .check.matching import Matching
from .drivers import Drivers, judged
from .known_steps import DriverStep
from .model import Node, Template, node_from_ironic, template_from_ironic


class LiveBareMetal:
    def __init__(self, ironic: Ironic) -> None:
        self._ironic = ironic

    @cached_property
    def templates(self) -> list[Template]:
        return sorted(map(template_from_ironic, self._ironic.templates()), key=lambda template: template.title)

    @cached_property
    def nodes(self) -> list[Node]:
        return sorted(map(node_from_ironic, self._ironic.nodes()), key=lambda node: node.name)

    @property
    def caveats(self) -> list[Finding]:
        """What `nodes` may lack."""
        text = "Ironic may show a project only its own nodes. Use a token with system scope."
        return [] if self._ironic.shows_every_node else [Finding(Code.INCOMPLETE_LISTING, None, text, subject="nodes")]

    def plans(
        self,
        specs_by_flavor: Mapping[str, Mapping[str, str]],
        site_steps: Sequence[DriverStep],
        target: Target = ASSUMED,
    ) -> tuple[dict[str, Any], list[Finding]]:
        def match(drivers: Drivers) -> tuple[dict[str, Any], list[Finding]]:
            matching = Matching(self.templates, self.nodes, drivers)
            return {"flavors": matching.flavors(specs_by_flavor), "templates": matching.templates()}, matching.findings

        result, findings = judged(target, site_steps, match)
        unproven = frozenset((Code.NO_NODE, Code.UNUSED_TEMPLATE) if self.caveats else ())
        return result, [*self.caveats, *silence(findings, unproven)]
