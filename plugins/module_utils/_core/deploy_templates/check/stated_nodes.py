"""Flavors against templates and node traits, with no Ironic to list the nodes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...codes import Code
from ...findings import Finding, errors_in
from ...releases import ASSUMED, Target
from ...spelling import closest, did_you_mean
from ...standard_names import CUSTOM
from ..assignment import Assignment
from ..drivers import Drivers, judged
from ..known_steps import DriverStep
from ..model import INTERFACES, Node, Template
from ..traits import Demands, demands_of, placement_class
from .conductor import deploy
from .matching import Matching


class ClassTraits:
    """What the assignments tell about the nodes of one resource class."""

    def __init__(self, name: str, assignments: Sequence[Assignment]) -> None:
        self.on_some: set[str] = set()
        self.on_all: set[str] = set()
        self.on_none: set[str] = set()
        self.is_managed = False  # the site gives its nodes traits
        self.is_exact = False  # they have no others
        for assignment in assignments:
            selection, traits = assignment.selection, assignment.traits
            if selection.resource_class is None or name in _spellings(selection.resource_class):
                every_node = selection.conductor_group is None and "*" in (selection.names or ["*"])
                self.is_managed |= assignment.state != "absent" and (every_node or bool(selection.resource_class))
                self._take(traits, assignment.state, every_node)

    def rules_out(self, trait: str) -> bool:
        return trait not in self.on_some and (self.is_exact or trait in self.on_none)

    def _take(self, traits: frozenset[str], state: str, every_node: bool) -> None:
        if state == "absent":
            self.on_all -= traits
            if every_node:
                self.on_some -= traits
                self.on_none |= traits
            return
        if state == "exact":
            self.on_all &= traits
            if every_node:
                self.on_some, self.is_exact = set(), True
        self.on_some |= traits
        self.on_all |= traits if every_node else set()


class StatedNodes:
    """The nodes, as far as assignments tell. `findings` are those of the templates alone."""

    def __init__(
        self,
        templates: Sequence[Template],
        findings: Sequence[Finding],
        assignments: Sequence[Assignment],
        site_steps: Sequence[DriverStep],
        target: Target = ASSUMED,
    ) -> None:
        self._templates = {one.title: one for one in templates if not one.absent}
        gone = {name: one for one in templates for name in (one.renamed_from, one.absent and one.name) if name}
        self._gone = {name: one for name, one in gone.items() if name not in self._templates}
        self._broken = {finding.subject for finding in errors_in(findings)}
        self._assignments = assignments
        self._site_steps, self._target = site_steps, target
        self._stated_classes = sorted(set(filter(None, (one.selection.resource_class for one in assignments))))
        self._classes = {_spellings(name)[-1] for name in self._stated_classes}
        self._traits: dict[str, ClassTraits] = {}
        self._misspellings: dict[str, str | None] = {}

    def plans(self, specs_by_flavor: Mapping[str, Mapping[str, str]]) -> tuple[list[dict[str, Any]], list[Finding]]:
        """As deploy_plan_info gives them, for a node with the usual interfaces."""
        specs = {name: one for name, one in specs_by_flavor.items() if _has_custom_names(one)}
        return judged(self._target, self._site_steps, lambda drivers: self._plans(specs, drivers))

    def _plans(
        self, specs: Mapping[str, Mapping[str, str]], drivers: Drivers
    ) -> tuple[list[dict[str, Any]], list[Finding]]:
        # A node without traits tells that its class is bare metal, and is itself given no template.
        stand_ins = [
            Node(name, name, name.removeprefix(CUSTOM), "", frozenset(), (None,) * len(INTERFACES), False)
            for name in self._classes
        ]
        matching = Matching(list(self._templates.values()), stand_ins, drivers)
        own = len(matching.findings)
        entries = {entry["name"]: entry for entry in matching.flavors(specs)}
        demands = {name: demands_of(one) for name, one in specs.items()}
        findings = [one for one in matching.findings[own:] if _holds_without_nodes(one, demands[one.subject])]
        for name, one in demands.items():
            found = self._against_nodes(one) if name in entries else self._without_a_class(one)
            keys = {key.partition(":")[2]: key for key in specs[name]}
            findings += [new._replace(key=keys.get(new.key or ""), subject=name) for new in (*found, *self._lost(one))]
        for entry in entries.values():
            deployment = deploy([self._templates[name] for name in entry["templates"]], drivers.usual)
            works = not errors_in(deployment.findings) and self._broken.isdisjoint(entry["templates"])
            steps = deployment.entries() if works else []
            entry["plans"] = [{"nodes": [], "available": 0, "interfaces": {}, "deployable": works, "steps": steps}]
        return list(entries.values()), findings

    def unused_templates(self) -> Iterator[Finding]:
        given = {trait for one in self._assignments if one.state != "absent" for trait in one.traits}
        for template in self._templates.values() if given else ():
            if template.name and template.name not in given and template.name not in self._broken:
                meant = closest(template.name, given - self._templates.keys(), 1)
                fix = f"Is {meant} meant to be it?" if meant else "Add it to node_traits, or remove the template."
                text = f"the site gives no node this trait, so the template may never run. {fix}"
                yield Finding(Code.UNUSED_TEMPLATE, "name", text, meant, template.name)

    def _against_nodes(self, demands: Demands) -> Iterator[Finding]:
        """The key of each finding is the bare name of a trait or a class."""
        name = demands.custom_classes[0]
        if name not in self._traits:
            self._traits[name] = ClassTraits(name, self._assignments)
        nodes = self._traits[name]
        meant = None if name in self._classes else _misspelling_of(name, sorted(self._classes))
        if meant:
            yield Finding(Code.NO_NODE, name, f"node_traits knows no class {name}. Did you mean {meant}?", meant)
        for trait in sorted(set(demands.required) - nodes.on_some - self._gone.keys()):
            meant = self._intended(trait)
            fix = did_you_mean(meant, "Add it to node_traits, or do not ask for it.")
            if nodes.rules_out(trait):
                text = f"the site leaves no {name} node with the trait {trait}, so the flavor fits none. {fix}"
                yield Finding(Code.MISSING_TRAIT, trait, text, meant)
            elif meant or (nodes.is_managed and trait.startswith(CUSTOM)):  # inspection sets standard ones
                text = f"the site gives no {name} node the trait {trait}, so the flavor may fit none. {fix}"
                yield Finding(Code.UNPROVIDED_TRAIT, trait, text, meant)
        for trait in sorted(nodes.on_all.intersection(demands.forbidden)):
            text = f"it forbids {trait}, which the site gives every {name} node. Change one of the two."
            yield Finding(Code.NO_NODE, trait, text)

    def _intended(self, trait: str) -> str | None:
        if trait not in self._misspellings:
            known = sorted({*self._templates, *(name for one in self._assignments for name in one.traits)})
            self._misspellings[trait] = None if trait in known else _misspelling_of(trait, known)
        return self._misspellings[trait]

    def _without_a_class(self, demands: Demands) -> Iterator[Finding]:
        for trait in demands.required:
            if trait in self._templates and trait.startswith(CUSTOM):
                text = f"{trait} is a deploy template, and the flavor asks for no node. Add resources:CUSTOM_CLASS=1."
                yield Finding(Code.VIRTUAL_RESOURCES, trait, text)

    def _lost(self, demands: Demands) -> Iterator[Finding]:
        """Only a warning, because deploy_templates_force allows it."""
        for trait in filter(self._gone.__contains__, demands.required):
            heir = None if self._gone[trait].absent else self._gone[trait].name
            fate, fix = (f"renames to {heir}", "Ask for that.") if heir else ("deletes", "Keep it, or do not ask.")
            text = f"it asks for the template {trait}, which the site {fate}, so its steps would not run. {fix}"
            yield Finding(Code.TEMPLATE_IN_USE, trait, text, heir, lenient=True)


def _spellings(resource_class: str) -> tuple[str, ...]:
    """An assignment may name a class as Ironic has it, or as Placement does."""
    return placement_class(resource_class), *([resource_class] if resource_class.startswith(CUSTOM) else [])


def _has_custom_names(specs: Mapping[str, str]) -> bool:
    return any(CUSTOM in key for key in specs)


def _holds_without_nodes(finding: Finding, demands: Demands) -> bool:
    """Of the reasons why no node matches, only one holds without a list of nodes: more than one node is asked for."""
    return finding.code is not Code.NO_NODE or [demands.resources[name] for name in demands.custom_classes] != [1]


def _misspelling_of(name: str, known: Sequence[str]) -> str | None:
    """CUSTOM_RAID5 is no misspelling of CUSTOM_RAID6, nor CUSTOM_CLASS_A of CUSTOM_CLASS_B."""
    meant = closest(name, known, 1)
    if meant and len(meant) == len(name):
        differing = [(mine, theirs) for mine, theirs in zip(name.split("_"), meant.split("_")) if mine != theirs]
        if all(
            len(mine) == 1 or mine.rstrip("0123456789") == theirs.rstrip("0123456789") for mine, theirs in differing
        ):
            return None
    return meant
