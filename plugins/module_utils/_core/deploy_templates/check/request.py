"""What would run for some traits on one node, with no cloud."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...codes import Code
from ...findings import Finding, errors_in
from ...releases import Release
from ...spelling import closest, did_you_mean
from ..drivers import Driver
from ..model import Template
from ..parse.catalog import Catalog
from ..traits import is_trait, lacked_traits, not_a_trait
from .conductor import Deployment, deploy
from .templates import incomplete


def check_request(
    traits: Sequence[str], catalog: Catalog, driver: Driver, node_traits: Sequence[str] | None
) -> tuple[list[Template], Deployment]:
    """The templates that the traits bring, and what comes of them."""
    templates = [one for one in catalog.templates if one.name in traits and not one.absent]
    deployment = deploy(templates, driver)
    findings = [
        *(finding for finding in catalog.findings if finding.subject in traits),
        *(incomplete(template) for template in templates if template.steps is None),
        *_missing_traits(traits, node_traits, driver.release),
        *deployment.findings,
    ]
    return templates, Deployment(() if errors_in(findings) else deployment.steps, findings)


def _missing_traits(requested: Sequence[str], node_traits: Sequence[str] | None, release: Release) -> Iterable[Finding]:
    for trait in requested:
        if node_traits is None and is_trait(trait):
            yield from lacked_traits([trait], release, trait)
        elif node_traits is None:
            yield not_a_trait(trait, trait)._replace(lenient=True)  # the cloud may know newer standard traits
        elif trait not in node_traits:
            meant = closest(trait, node_traits, 1)
            text = (
                f"the node lacks the trait {trait}. {did_you_mean(meant, 'Add it to the node, or do not ask for it.')}"
            )
            yield Finding(Code.MISSING_TRAIT, trait, text, meant)
