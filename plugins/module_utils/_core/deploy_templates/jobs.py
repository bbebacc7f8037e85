"""From the options of each Ironic module to its result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..cloud import Logins
from ..codes import Code
from ..errors import InputError
from ..files.documents import Document
from ..files.transfer import Files, documents_of
from ..findings import Finding, Notes, as_dicts, codes_named, silence
from ..plan import Pruning, Run, matches_any
from ..services.ironic import Ironic
from ..services.nova import Nova
from .apply import Policy, apply
from .check import check_templates
from .drivers import DriverStep
from .model import Node, Template, node_from_ironic, template_from_ironic
from .node_traits import parse_assignments, plan_traits, write_traits
from .offline import catalog_of, site_steps_of
from .survey import Survey

Options = Mapping[str, Any]

_ONE_ASSIGNMENT = ("nodes", "resource_class", "conductor_group", "traits", "state")


def apply_templates(options: Options, files: Files, run: Run) -> dict[str, Any]:
    pruning, ignored = Pruning(options["prune"], options["prune_pattern"]), codes_named(options["ignore"])
    policy = Policy(pruning, options["force"], options["update_secrets"], site_steps_of(options), ignored)
    return apply(catalog_of(options, files), policy, Logins(options), run)


def export_templates(options: Options, files: Files, run: Run) -> dict[str, Any]:
    names, site_steps, ignored = options["names"], site_steps_of(options), codes_named(options["ignore"])
    live = sorted(map(template_from_ironic, Ironic(Logins(options).baremetal).templates()), key=lambda one: one.title)
    if names is not None:
        live = [one for one in live if matches_any(one.title, names) or one.uuid in [name.lower() for name in names]]
    findings = silence(check_templates(live, site_steps), ignored)
    return {"changed": False, "templates": [template.as_entry() for template in live], "findings": as_dicts(findings)}


def assign_traits(options: Options, files: Files, run: Run) -> dict[str, Any]:
    ignored = codes_named(options["ignore"])
    documents = documents_of(options, "assignments", files, "src")
    single = {option: options[option] for option in _ONE_ASSIGNMENT if options[option] is not None}
    if single and documents:
        raise InputError(f"{next(iter(single))} does not go with assignments or src. Put it into each assignment.")
    assignments, findings = parse_assignments(documents or [Document("node_traits", single)])
    with Notes(ignored) as notes:
        notes.add_or_stop(findings)
        ironic = Ironic(Logins(options).baremetal)
        changes, obstacles = plan_traits(assignments, _nodes(ironic))
        notes.add_or_stop([*_partial_view(ironic), *obstacles])
    return run.carry_out([changes], partial(write_traits, ironic), notes.findings)


def survey_cloud(options: Options, files: Files, run: Run) -> dict[str, Any]:
    names, site_steps, ignored = options["names"], site_steps_of(options), codes_named(options["ignore"])
    logins = Logins(options)
    ironic = Ironic(logins.baremetal)
    templates = [template_from_ironic(body) for body in ironic.templates()]
    flavors = Nova(logins.main).flavors() if logins.main.offers("compute") else []
    specs = {one["name"]: one["extra_specs"] for one in flavors if names is None or matches_any(one["name"], names)}
    result, findings = survey_of(ironic, templates, _nodes(ironic), specs, site_steps)
    for name in names or ():
        if not any(matches_any(flavor, [name]) for flavor in specs):
            text = "no flavor answers to this entry of names, so nothing was checked for it. Correct or remove it."
            findings.append(Finding(Code.UNKNOWN_RESOURCE, "names", text, subject=name, lenient=True))
    if flavors and not logins.main.is_admin:
        text = "other projects' private flavors are left out. Use a token with the admin role."
        findings.insert(0, Finding(Code.INCOMPLETE_LISTING, None, text, subject="flavors"))
    return {"changed": False, **result, "findings": as_dicts(silence(findings, ignored))}


def survey_of(
    ironic: Ironic,
    templates: Sequence[Template],
    nodes: Sequence[Node],
    specs_by_flavor: Mapping[str, Mapping[str, str]],
    site_steps: Sequence[DriverStep],
) -> tuple[dict[str, Any], list[Finding]]:
    survey = Survey(templates, nodes, site_steps)
    result = {"flavors": survey.flavors(specs_by_flavor), "templates": survey.templates()}
    unproven = frozenset(() if ironic.shows_every_node else (Code.NO_NODE, Code.UNUSED_TEMPLATE))
    return result, [*_partial_view(ironic), *silence(survey.findings, unproven)]


def _nodes(ironic: Ironic) -> list[Node]:
    return [node_from_ironic(body) for body in ironic.nodes()]


def _partial_view(ironic: Ironic) -> list[Finding]:
    text = "Ironic may show a project only its own nodes. Use a token with system scope."
    return [] if ironic.shows_every_node else [Finding(Code.INCOMPLETE_LISTING, None, text, subject="nodes")]
