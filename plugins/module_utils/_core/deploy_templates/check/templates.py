"""Check each template alone, for no node in particular."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ...codes import Code
from ...findings import Finding, errors_in
from ..drivers import DriverStep, usual_driver
from ..model import Template
from ..parse.catalog import Catalog
from .conductor import deploy, repeated_step
from .payloads import check_payload


def check_catalog(catalog: Catalog, site_steps: Iterable[DriverStep]) -> list[Finding]:
    """With no cloud to ask, an entry that names no older template is taken for a new one."""
    reported = {finding.subject for finding in errors_in(catalog.findings)}
    new = [one for one in catalog.templates if not (one.absent or one.uuid or one.renamed_from)]
    return [
        *catalog.findings,
        *(incomplete(template) for template in new if template.steps is None and template.title not in reported),
        *check_templates(catalog.templates, site_steps),
    ]


def check_templates(templates: Iterable[Template], site_steps: Iterable[DriverStep]) -> list[Finding]:
    driver = usual_driver(site_steps)
    findings: list[Finding] = []
    for template in templates:
        if template.steps and not template.absent:
            labels = Counter(step.label for step in template.steps)
            found = [repeated_step(label) for label, times in labels.items() if times > 1]
            # The conductor would run a template that destroys the image, but it must not be written.
            found += [finding._replace(lenient=False) for finding in deploy([template], driver).findings]
            found += [finding for step in template.steps for finding in check_payload(step)]
            paths = {step.label: ("steps", step.position) for step in template.steps if step.position is not None}
            findings += [finding.about(template.title).within(*paths.get(finding.key or "", ())) for finding in found]
    return findings


def incomplete(template: Template) -> Finding:
    lacking = "name" if template.name is None else "steps"
    text = f"a template cannot be created without {lacking}. State that."
    return Finding(Code.INCOMPLETE_TEMPLATE, lacking, text, subject=template.title)
