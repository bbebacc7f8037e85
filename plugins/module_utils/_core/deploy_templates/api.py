"""All that the rest of the collection may use of deploy templates and node traits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..cloud import Logins
from ..codes import Code
from ..errors import InputError
from ..fields import Fields
from ..files.documents import Document
from ..files.sources import NamedFiles, documents_in
from ..files.transfer import Files
from ..findings import Finding, Notes, as_dicts, errors_in, fail_on_error, silence
from ..locations import located
from ..options import BareMetalConnection, Checking, Entries, Ignoring, Names, Words, option
from ..plan import Pruning, Run, matches_any
from ..releases import ForRelease, Target
from ..services.detection import ironic_target
from ..services.ironic import Ironic
from ..services.nova import Nova
from .apply.node_traits import assign
from .apply.templates import Policy, apply
from .check.assignments import check_assignments
from .check.request import check_request
from .check.stated_nodes import StatedNodes
from .check.templates import check_catalog, check_templates
from .drivers import Drivers, judged
from .known_steps import DriverStep
from .masking import MASK, has_mask
from .model import Template
from .parse.assignments import STATES, Assignments, parse_assignments, trait_entries
from .parse.catalog import Catalog, parse_catalog, step_files_named
from .parse.driver_steps import parse_driver_steps
from .parse.entry import TEMPLATE_FIELDS, parse_template
from .parse.request import parse_request
from .plan.drift import template_drift, trait_drift
from .plan.templates import plan_changes
from .read import LiveBareMetal

__all__ = [
    "MASK",
    "Assignments",
    "Catalog",
    "LiveBareMetal",
    "StatedNodes",
    "Template",
    "check_assignments",
    "check_catalog",
    "check_templates",
    "has_mask",
    "template_drift",
    "trait_drift",
    "trait_entries",
]


@dataclass(frozen=True)
class SiteSteps:
    site_steps: Entries | None = None

    def declared_steps(self) -> list[DriverStep]:
        return parse_driver_steps(self.site_steps, "site_steps")


@dataclass(frozen=True)
class InlineTemplates(SiteSteps, ForRelease, Ignoring):
    templates: Any = option(no_log=True)


@dataclass(frozen=True)
class CheckOptions(InlineTemplates, Checking):
    src: Words | None = None


@dataclass(frozen=True)
class ApplyOptions(InlineTemplates, BareMetalConnection):
    src: Words | None = None
    prune: bool = False
    prune_pattern: Names | None = None
    force: bool = False
    update_secrets: bool = False


@dataclass(frozen=True)
class InfoOptions(SiteSteps, ForRelease, Ignoring, BareMetalConnection):
    names: Names | None = option(aliases=["name"])


@dataclass(frozen=True)
class PlanInfoOptions(SiteSteps, ForRelease, Ignoring, BareMetalConnection):
    names: Names | None = None


@dataclass(frozen=True)
class PlanOptions(InlineTemplates):
    request: Any = None
    node_traits: Names | None = None
    driver_steps: Entries | None = None


@dataclass(frozen=True)
class OneAssignment:
    """Its lists are left to the parser, which refuses a blank name. As no traits, that would strip the nodes."""

    nodes: Words | None = None
    resource_class: str | None = None
    conductor_group: str | None = None
    traits: Words | None = None
    state: str | None = option(choices=list(STATES))

    def as_entry(self) -> dict[str, Any]:
        stated = {one.name: value for one in fields(OneAssignment) if (value := getattr(self, one.name)) is not None}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in stated.items()}


@dataclass(frozen=True)
class TraitOptions(OneAssignment, ForRelease, Ignoring, BareMetalConnection):
    assignments: Entries | None = None
    src: Words | None = None


def step_files_of(files: NamedFiles, inline: Any = None) -> list[str]:
    return step_files_named(documents_in(files, "templates", inline))


def read_catalog(files: NamedFiles, step_files: NamedFiles, inline: Any = None) -> Catalog:
    return parse_catalog(documents_in(files, "templates", inline), dict(step_files))


def read_assignments(files: NamedFiles, inline: Entries | None = None) -> Assignments:
    return parse_assignments(documents_in(files, "node_traits", inline))


def is_entry_of(entry: Mapping[str, Any], live: Template) -> bool:
    """Whether applying the entry would leave the live template as it is."""
    stated = Fields(entry, TEMPLATE_FIELDS)
    template = parse_template(stated)
    return not errors_in(stated.findings) and not any(plan_changes([template], [live], Pruning(), update_secrets=False))


def findings_of(options: InlineTemplates, files: Files) -> tuple[Catalog, list[Finding]]:
    catalog = _catalog_of(options, files)
    findings = silence(check_catalog(catalog, options.declared_steps(), options.offline_target), options.ignored)
    return catalog, located(findings, catalog.origins, [*files.get("src", ()), *files.get("steps_src", ())])


def check_deploy_templates(options: CheckOptions, files: Files) -> dict[str, Any]:
    catalog, findings = findings_of(options, files)
    if options.fail_on_error:
        fail_on_error(findings)
    return _result(options.offline_target, findings, checked=len(catalog.templates))


def plan_request(options: PlanOptions) -> dict[str, Any]:
    subject, traits = parse_request(options.request)
    catalog, site_steps = _catalog_of(options, {}), options.declared_steps()
    stated = parse_driver_steps(options.driver_steps, "driver_steps")

    def plan(drivers: Drivers) -> tuple[dict[str, Any], list[Finding]]:
        driver = drivers.usual if options.driver_steps is None else drivers.stated(stated)
        templates, deployment = check_request(traits, catalog, driver, options.node_traits)
        result = {"steps": deployment.entries(), "templates": [template.name for template in templates]}
        return result, [finding.about(finding.subject or subject) for finding in deployment.findings]

    result, findings = judged(options.offline_target, site_steps, plan)
    return {**result, "findings": as_dicts(silence(findings, options.ignored)), **options.offline_target.as_result()}


def apply_templates(options: ApplyOptions, files: Files, run: Run) -> dict[str, Any]:
    pruning = Pruning(options.prune, options.prune_pattern)
    policy = Policy(pruning, options.force, options.update_secrets, options.declared_steps(), options.ignored)
    return apply(_catalog_of(options, files), policy, options, Logins(options), run)


def list_templates(options: InfoOptions, files: Files, run: Run) -> dict[str, Any]:
    names, site_steps, ignored = options.names, options.declared_steps(), options.ignored
    ironic, target = _connected(Logins(options), options)
    live = ironic.templates
    if names is not None:
        live = [one for one in live if matches_any(one.title, names) or one.uuid in [name.lower() for name in names]]
    findings = silence([*target.findings, *check_templates(live, site_steps, target)], ignored)
    return _result(target, findings, templates=[template.as_entry() for template in live])


def assign_traits(options: TraitOptions, files: Files, run: Run) -> dict[str, Any]:
    notes, single = Notes(options.ignored), options.as_entry()
    documents = documents_in(files.get("src", ()), "assignments", options.assignments)
    if single and documents:  # mutually_exclusive would also refuse a null, and an empty src
        raise InputError(f"{next(iter(single))} does not go with assignments or src. Put it into each assignment.")
    stated = parse_assignments(documents or [Document("node_traits", single)])
    return assign(stated, options.stated_release, notes, Logins(options), run)


def plan_flavors(options: PlanInfoOptions, files: Files, run: Run) -> dict[str, Any]:
    names, site_steps, ignored = options.names, options.declared_steps(), options.ignored
    logins = Logins(options)
    live, target = _connected(logins, options)
    flavors = Nova(logins.main).flavors() if logins.main.offers("compute") else []
    specs = {one["name"]: one["extra_specs"] for one in flavors if names is None or matches_any(one["name"], names)}
    result, findings = live.plans(specs, site_steps, target)
    if names == ():
        text = "the list is empty, so no flavor was checked. Fill it, or leave it out."
        findings.append(Finding(Code.UNKNOWN_RESOURCE, "names", text, subject="names", lenient=True))
    for name in names or ():
        if not any(matches_any(flavor, [name]) for flavor in specs):
            text = "no flavor answers to this entry of names, so nothing was checked for it. Correct or remove it."
            findings.append(Finding(Code.UNKNOWN_RESOURCE, "names", text, subject=name, lenient=True))
    if flavors and not logins.main.is_admin:
        text = "other projects' private flavors are left out. Use a token with the admin role."
        findings.insert(0, Finding(Code.INCOMPLETE_LISTING, None, text, subject="flavors"))
    return _result(target, silence([*target.findings, *findings], ignored), **result)


def _connected(logins: Logins, options: ForRelease) -> tuple[LiveBareMetal, Target]:
    stated = options.stated_release  # a bad one is told before the login
    live, target = LiveBareMetal(Ironic(logins.baremetal)), ironic_target(logins.baremetal, stated)
    fail_on_error(target.findings)
    return live, target


def _result(target: Target, findings: list[Finding], **values: Any) -> dict[str, Any]:
    return {"changed": False, **values, "findings": as_dicts(findings), **target.as_result()}


def _catalog_of(options: InlineTemplates, files: Files) -> Catalog:
    if options.templates is None and "src" not in files:
        raise InputError("There are no templates. Give templates, or to a module src with the name of a file.")
    return read_catalog(files.get("src", ()), files.get("steps_src", ()), options.templates)
