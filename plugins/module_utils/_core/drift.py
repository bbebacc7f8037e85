"""How a cloud differs from a site. Each area works that out with the plan of its writing module."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .codes import Code
from .findings import Finding
from .plan import Pruning

UNMANAGED = "unmanaged"
_NOUNS = {
    "flavors": "flavor",
    "deploy_templates": "template",
    "node_traits": "node",
    "aggregates": "aggregate",
    "host_traits": "host",
}
_TEXTS = {
    "create": "the cloud lacks this {noun}. Run site to create it.",
    "update": "the cloud's {noun} differs from the site in {parts}. Run site, or correct the site.",
    "rename": "the cloud's {noun} still has the name {parts}. Run site to rename it.",
    "replace": "the cloud's {noun} differs from the site in {parts}. Run site with flavors_replace, or correct it.",
    "delete": "the cloud has this {noun}, and the site does away with it. Run site to delete it.",
    UNMANAGED: "the site does not state {parts}, and leaves that alone. Add it there, or remove it from the cloud.",
}
_UNSTATED_PARTS = (
    "the site does not state {parts}, and leaves that alone as unmanaged. Add it there, or remove it by "
    "running site with flavors_exact. For that, the entry needs more than a name and an ID."
)


class Difference(NamedTuple):
    area: str
    name: str
    action: str
    parts: Sequence[str] = ()  # the names of fields, keys, projects or traits, never a value

    def as_dict(self) -> dict[str, str]:
        return {"area": self.area, "name": self.name, "action": self.action}

    def as_finding(self) -> Finding:
        noun = _NOUNS[self.area]
        is_in_a_flavor = self.area == "flavors" and self.action == UNMANAGED and self.parts
        form = _UNSTATED_PARTS if is_in_a_flavor else _TEXTS[self.action]
        text = form.format(noun=noun, parts=", ".join(self.parts) or f"this {noun}")
        return Finding(Code.DRIFT, self.area, text, subject=self.name)


class Drift(NamedTuple):
    differences: list[Difference]
    obstacles: list[Finding]  # what would stop the playbook site


def unmanaged(area: str, unstated: Iterable[str], pruning: Pruning) -> list[Difference]:
    return [Difference(area, name, UNMANAGED) for name in unstated if not pruning.takes(name)]
