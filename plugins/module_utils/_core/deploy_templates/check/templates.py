"""Check each template alone, for no node in particular."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ...codes import Code
from ...findings import Finding, errors_in
from ...releases import ASSUMED, Target
from ..drivers import Drivers, judged
from ..known_steps import DriverStep
from ..model import Template
from ..parse.catalog import Catalog
from ..traits import lacked_traits
from .conductor import deploy, repeated_step
from .payloads import check_payload


def check_catalog(catalog: Catalog, site_steps: Sequence[DriverStep], target: Target = ASSUMED) -> list[Finding]:
    """With no cloud to ask, an entry that names no older template is taken for a new one."""
    reported = {finding.subject for finding in errors_in(catalog.findings)}
    new = [one for one in catalog.templates if not (one.absent or one.uuid or one.renamed_from)]
    return [
        *catalog.findings,
        *(incomplete(template) for template in new if template.steps is None and template.title not in reported),
        *check_names(catalog.templates, target),
        *check_templates(catalog.templates, site_steps, target),
    ]


def check_names(templates: Iterable[Template], target: Target) -> list[Finding]:
    """Not for a template that Ironic holds, since it has evidently taken that name."""
    names = [template.name for template in templates if template.name and not template.absent]
    return target.judge(lambda release: [one for name in names for one in lacked_traits([name], release, "name", name)])


def check_templates(
    templates: Sequence[Template], site_steps: Sequence[DriverStep], target: Target = ASSUMED
) -> list[Finding]:
    return judged(target, site_steps, lambda drivers: (None, check_steps(templates, drivers)))[1]


def check_steps(templates: Iterable[Template], drivers: Drivers) -> list[Finding]:
    findings: list[Finding] = []
    for template in templates:
        if template.steps and not template.absent:
            labels = Counter(step.label for step in template.steps)
            found = [repeated_step(label) for label, times in labels.items() if times > 1]
            for one in deploy([template], drivers.usual).findings:
                # The conductor would run a template that destroys the image, but it must not be written.
                found.append(one._replace(lenient=one.lenient and one.code is Code.NOT_IN_RELEASE))
            found += [finding for step in template.steps for finding in check_payload(step, drivers.release)]
            paths = {step.label: ("steps", step.position) for step in template.steps if step.position is not None}
            findings += [finding.about(template.title).within(*paths.get(finding.key or "", ())) for finding in found]
    return findings


def incomplete(template: Template) -> Finding:
    lacking = "name" if template.name is None else "steps"
    text = f"a template cannot be created without {lacking}. State that."
    return Finding(Code.INCOMPLETE_TEMPLATE, lacking, text, subject=template.title)
