"""From options to findings and plans, with no cloud."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..fields import Fields, Vocabulary
from ..files.transfer import Files, documents_of
from ..findings import Finding, as_dicts, codes_named, errors_in, fail_on_error, silence
from ..locations import located
from ..spelling import closest, did_you_mean
from .catalog import Catalog, parse_catalog
from .check import check_templates, incomplete
from .conductor import deploy
from .declared import parse_driver_steps
from .drivers import DriverStep, stated_driver, usual_driver
from .traits import demands_of, is_trait, not_a_trait

Options = Mapping[str, Any]

_FLAVOR = Vocabulary({"name": (), "extra_specs": ("properties",), "profiles": ("profile",)})


def site_steps_of(options: Options) -> list[DriverStep]:
    return parse_driver_steps(options["site_steps"], "site_steps")


def catalog_of(options: Options, files: Files) -> Catalog:
    if options["templates"] is None and "src" not in files:
        raise InputError("There are no templates. Give templates, or to a module src with the name of a file.")
    return parse_catalog(documents_of(options, "templates", files, "src"), dict(files.get("steps_src", ())))


def findings_of(options: Options, files: Files) -> tuple[Catalog, list[Finding]]:
    catalog = catalog_of(options, files)
    reported = {finding.subject for finding in errors_in(catalog.findings)}
    new = [one for one in catalog.templates if not (one.absent or one.uuid or one.renamed_from)]
    findings = [
        *catalog.findings,
        *(incomplete(template) for template in new if template.steps is None and template.title not in reported),
        *check_templates(catalog.templates, site_steps_of(options)),
    ]
    read = [*files.get("src", ()), *files.get("steps_src", ())]
    return catalog, located(silence(findings, codes_named(options["ignore"])), catalog.origins, read)


def check_catalog(options: Options, files: Files) -> dict[str, Any]:
    catalog, findings = findings_of(options, files)
    if options["fail_on_error"]:
        fail_on_error(findings)
    return {"changed": False, "checked": len(catalog.templates), "findings": as_dicts(findings)}


def plan_of(options: Options) -> dict[str, Any]:
    subject, traits = _request(options["request"])
    catalog, site_steps = catalog_of(options, {}), site_steps_of(options)
    stated = parse_driver_steps(options["driver_steps"], "driver_steps")
    driver = usual_driver(site_steps) if options["driver_steps"] is None else stated_driver([*stated, *site_steps])
    templates = [one for one in catalog.templates if one.name in traits and not one.absent]
    deployment = deploy(templates, driver)
    findings = [
        *(finding for finding in catalog.findings if finding.subject in traits),
        *(incomplete(template) for template in templates if template.steps is None),
        *_missing_traits(traits, options["node_traits"]),
        *deployment.findings,
    ]
    named = (finding.about(finding.subject or subject) for finding in findings)
    return {
        "steps": [] if errors_in(findings) else deployment.entries(),
        "templates": [template.name for template in templates],
        "findings": as_dicts(silence(named, codes_named(options["ignore"]))),
    }


def _request(given: Any) -> tuple[str, Sequence[str]]:
    """What to call the request, and its required traits."""
    if isinstance(given, dict):
        flavor = Fields(given, _FLAVOR)
        specs = flavor.stated.get("extra_specs", {})
        if "profiles" in flavor.stated or not isinstance(specs, dict):
            raise InputError(
                "The flavor has profiles, or extra specs that are no mapping. Give all specs in a mapping."
            )
        for word, value in flavor.others.items():
            if isinstance(value, dict) and (demands_of(value).required or "extra_specs" in map(_FLAVOR.field, value)):
                raise InputError(f"The specs under {word} would not be read. Give one flavor, with extra_specs.")
        return flavor.text("name") or "the flavor", demands_of({**flavor.others, **specs}).required
    traits = [given] if isinstance(given, str) else given
    if not isinstance(traits, list) or not all(isinstance(trait, str) for trait in traits):
        raise InputError("The input is neither a flavor nor a list of traits. Give one of the two.")
    return "the request", list(dict.fromkeys(traits))


def _missing_traits(requested: Sequence[str], node_traits: Sequence[str] | None) -> Iterable[Finding]:
    for trait in requested:
        if node_traits is None and not is_trait(trait):
            yield not_a_trait(trait, trait)._replace(lenient=True)  # the cloud may know newer standard traits
        elif node_traits is not None and trait not in node_traits:
            meant = closest(trait, node_traits, 1)
            text = (
                f"the node lacks the trait {trait}. {did_you_mean(meant, 'Add it to the node, or do not ask for it.')}"
            )
            yield Finding(Code.MISSING_TRAIT, trait, text, meant)
