"""Make Ironic's templates match a list: check, read, plan, write."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...cloud import Logins
from ...codes import Code
from ...errors import CloudError, RackwrightError
from ...findings import Notes
from ...plan import Pruning, Run
from ...releases import ForRelease
from ...services.detection import ironic_target
from ...services.ironic import Ironic
from ..check.templates import check_names, check_templates
from ..known_steps import DriverStep
from ..masking import MASK, secrets_in
from ..model import Template, template_from_ironic
from ..parse.catalog import Catalog
from ..plan.templates import TemplateChange, plan_changes
from .usage import check_usage


@dataclass(frozen=True)
class Policy:
    pruning: Pruning
    force: bool
    update_secrets: bool
    site_steps: Sequence[DriverStep]
    ignored: frozenset[Code]


def apply(catalog: Catalog, policy: Policy, stated: ForRelease, logins: Logins, run: Run) -> dict[str, Any]:
    # Before any login. With the newest only assumed, an error is one in every release; the warnings may not hold.
    offline = check_templates(catalog.templates, policy.site_steps, stated.offline_target)
    Notes(policy.ignored).add_or_stop([*catalog.findings, *offline])
    with Notes(policy.ignored) as notes:
        notes.add(catalog.findings)
        policy.pruning.refuse_empty(sum(not template.absent for template in catalog.templates), "templates")
        ironic = Ironic(logins.baremetal)
        target = ironic_target(logins.baremetal, stated.stated_release)
        notes.add_or_stop(target.findings)
        live = [template_from_ironic(body) for body in ironic.templates()]
        held = {template.name for template in live}
        names = check_names((template for template in catalog.templates if template.name not in held), target)
        steps = offline if stated.stated_release else check_templates(catalog.templates, policy.site_steps, target)
        notes.add_or_stop([*names, *steps])
        changes, obstacles = plan_changes(catalog.templates, live, policy.pruning, update_secrets=policy.update_secrets)
        retired = sorted(filter(None, (change.retired_name for change in changes)))
        uses = check_usage(retired, ironic, lambda: logins.main, force=policy.force) if retired else ()
        notes.add_or_stop([*obstacles, *uses])
    stages = [[change for change in changes if (change.action == "delete") == last] for last in (False, True)]
    return {**run.carry_out(stages, partial(_write, ironic), notes.findings), **target.as_result()}


def _write(ironic: Ironic, change: TemplateChange) -> None:
    before, after = change.before, change.after
    body = _for_ironic(after) if after else {}
    try:
        if before and after:
            ironic.update_template(before.title, before.uuid or "", {field: body[field] for field in change.fields})
        elif before:
            ironic.delete_template(before.title, before.uuid or "")
        else:
            ironic.create_template(body)
    except CloudError as error:
        # Ironic's reason can quote the request, escaped or cut short, so a search for the secret would not do.
        holds_secrets = secrets_in([body.get("steps"), body.get("extra")]) and error.status not in (None, 401, 403)
        hidden = f"Could not write {change.name}: Ironic answered {error.status}: {MASK}. Its log has the reason."
        raise RackwrightError(hidden if holds_secrets else str(error), {"changed": not error.was_refused}) from None


def _for_ironic(template: Template) -> dict[str, Any]:
    steps = [step.for_ironic() for step in template.steps or ()]
    body = {"name": template.name, "steps": steps, "extra": dict(template.extra or {})}
    return {**body, "uuid": template.uuid} if template.uuid else body
