"""Check each template alone, for no node in particular."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ..codes import Code
from ..findings import Finding
from .conductor import deploy, repeated_step
from .drivers import DriverStep, usual_driver
from .model import Template
from .payloads import check_payload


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
            findings += [finding.about(template.title) for finding in found]
    return findings


def incomplete(template: Template) -> Finding:
    lacking = "name" if template.name is None else "steps"
    text = f"a template cannot be created without {lacking}. State that."
    return Finding(Code.INCOMPLETE_TEMPLATE, lacking, text, subject=template.title)
