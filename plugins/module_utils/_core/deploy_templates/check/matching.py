"""Join a cloud's flavors, templates and nodes. Nodes are handled as sets, so no work is done per flavor and node."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...codes import Code
from ...findings import Finding, counted, errors_in, listed
from ...releases import Span
from ...spelling import closest, did_you_mean
from ..drivers import Driver, Drivers
from ..model import Node, Template
from ..traits import VIRTUAL_RESOURCES, Demands, demands_of, placement_class
from .conductor import Deployment, deploy
from .templates import check_steps

_NODES_NAMED = 20


class Matching:
    def __init__(self, templates: Sequence[Template], nodes: Sequence[Node], drivers: Drivers) -> None:
        self._templates = templates
        self._drivers = drivers
        self._by_trait: dict[str, set[str]] = defaultdict(set)
        self._by_class: dict[str, set[str]] = defaultdict(set)
        by_interfaces: dict[tuple[str | None, ...], set[str]] = defaultdict(set)
        for node in nodes:
            by_interfaces[node.interfaces].add(node.name)
            if node.resource_class:
                self._by_class[placement_class(node.resource_class)].add(node.name)
            for trait in node.traits:
                self._by_trait[trait].add(node.name)
        self._available = {node.name for node in nodes if node.is_available}
        self._kinds = [(drivers.of_node(interfaces), names) for interfaces, names in by_interfaces.items()]
        self._own_findings = check_steps(templates, drivers)
        self._told = {(found.subject, found.code, found.key) for found in self._own_findings}
        self.findings = [*self._own_findings, *self._ended_interfaces()]

    def flavors(self, specs_by_name: Mapping[str, Mapping[str, str]]) -> list[dict[str, Any]]:
        demands = {name: demands_of(specs) for name, specs in sorted(specs_by_name.items())}
        return [self._flavor(name, one) for name, one in demands.items() if self._is_bare_metal(one)]

    def templates(self) -> list[dict[str, Any]]:
        return [self._template(template) for template in sorted(self._templates, key=lambda one: one.title)]

    def _ended_interfaces(self) -> Iterator[Finding]:
        users: dict[tuple[str, Span], set[str]] = defaultdict(set)
        for driver, members in self._kinds:
            for kind, span in driver.ended_interfaces.items():
                users[driver.names[kind], span] |= members
        release = self._drivers.release
        for name, span in sorted(users, key=lambda pair: pair[0]):
            text = (
                f"the {name} interfaces of {listed(sorted(users[name, span]))} are of a driver that "
                f"{span.lacked_by(release)}, so {release.number} cannot deploy there. Move to another, such as redfish."
            )
            yield Finding(Code.NOT_IN_RELEASE, name, text, subject="nodes", lenient=self._drivers.may_be_older)

    def _is_bare_metal(self, demands: Demands) -> bool:
        """A custom class alone proves nothing: virtual flavors ask for devices that way."""
        classes = demands.custom_classes
        signs = demands.resources.get("VCPU") == demands.resources.get("MEMORY_MB") == 0, self._asked_for(demands)
        return bool(classes) and (any(signs) or any(name in self._by_class for name in classes))

    def _asked_for(self, demands: Demands) -> list[Template]:
        return [template for template in self._templates if template.name in demands.required]

    def _flavor(self, name: str, demands: Demands) -> dict[str, Any]:
        templates = self._asked_for(demands)
        nodes, findings = self._matching(demands)
        kinds = [(driver, sorted(nodes & members)) for driver, members in self._kinds if not nodes.isdisjoint(members)]
        deployments = [deploy(templates, driver) for driver, _ in kinds]
        for deployment in deployments or [deploy(templates, self._drivers.usual)]:
            findings += [_with_template(found) for found in deployment.findings if self._is_news(found)]
        self.findings += [finding.about(name) for finding in (*findings, *_virtual_demands(demands))]
        plans = [self._plan(*kind, deployment) for kind, deployment in zip(kinds, deployments)]
        return {
            "name": name,
            "resource_class": demands.custom_classes[0],
            "traits": list(demands.required),
            "templates": [template.name for template in templates],
            "plans": sorted(plans, key=lambda plan: plan["nodes"][0]),
        }

    def _is_news(self, finding: Finding) -> bool:
        """An error is also the flavor's. A warning that the template has anyway is not repeated."""
        return bool(errors_in([finding])) or (finding.subject, finding.code, finding.key) not in self._told

    def _plan(self, driver: Driver, nodes: list[str], deployment: Deployment) -> dict[str, Any]:
        is_deployable = not errors_in(deployment.findings) and (driver.may_be_older or not driver.ended_interfaces)
        return {
            "nodes": nodes,
            "available": len(self._available.intersection(nodes)),
            "interfaces": dict(driver.names),
            "deployable": is_deployable,
            "steps": deployment.entries() if is_deployable else [],
        }

    def _matching(self, demands: Demands) -> tuple[set[str], list[Finding]]:
        wanted, *others = demands.custom_classes
        if others or demands.resources[wanted] != 1:
            text = "a node is one unit of one resource class, and the flavor asks for more. Ask for 1 of one class."
            return set(), [Finding(Code.NO_NODE, wanted, text)]
        nodes = self._by_class.get(wanted, set())
        if not nodes:
            meant = closest(wanted, self._by_class)
            text = f"no node has the resource class {wanted}. {did_you_mean(meant, 'Set it on a node, or correct it.')}"
            return set(), [Finding(Code.NO_NODE, wanted, text, meant)]
        # The rarest trait first, so that the message names the one that is to blame.
        for trait in (*sorted(demands.required, key=lambda one: len(nodes & self._by_trait[one])), *demands.forbidden):
            is_required = trait in demands.required
            left = nodes & self._by_trait[trait] if is_required else nodes - self._by_trait[trait]
            if not left:
                which = "" if nodes == self._by_class[wanted] else " that meets the flavor's other traits"
                verb = "has" if is_required else "is without"
                text = f"no {wanted} node{which} {verb} the trait {trait}. Change the nodes' traits, or the flavor."
                return set(), [Finding(Code.NO_NODE, trait, text)]
            nodes = left
        return nodes, []

    def _template(self, template: Template) -> dict[str, Any]:
        holders = self._by_trait[template.title]
        if not holders:
            text = "no node has this trait, so the template never runs. Add it to nodes, or delete the template."
            self.findings.append(Finding(Code.UNUSED_TEMPLATE, None, text, subject=template.title))
        problems: dict[str, list[Finding]] = {}
        for driver, members in self._kinds:
            errors = [] if holders.isdisjoint(members) else errors_in(deploy([template], driver).findings)
            if errors:
                problems.update(dict.fromkeys(holders & members, errors))
        unable = sorted(problems)
        for node in unable[:_NODES_NAMED]:
            self.findings += [_with_template(error).about(node) for error in problems[node]]
        if unable[_NODES_NAMED:]:
            text = f"{counted(len(unable) - _NODES_NAMED, 'more node')} cannot run it either. See unable_nodes."
            self.findings.append(Finding(problems[unable[-1]][0].code, None, text, subject=template.title))
        return {"name": template.name, "enabled_on": len(holders), "unable_nodes": unable}


def _with_template(finding: Finding) -> Finding:
    return finding._replace(text=f"in {finding.subject}, {finding.text}") if finding.subject else finding


def _virtual_demands(demands: Demands) -> Iterator[Finding]:
    keys = [f"resources:{name}" for name in VIRTUAL_RESOURCES if demands.resources.get(name) != 0]
    if keys:
        text = f"nodes offer only their resource class, so Nova finds none for this flavor. Set {', '.join(keys)} to 0."
        yield Finding(Code.VIRTUAL_RESOURCES, keys[0], text)
