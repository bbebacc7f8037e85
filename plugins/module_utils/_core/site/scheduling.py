"""A site's scheduler settings, and the isolation of its aggregates against them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from ..aggregates import api as aggregates
from ..codes import Code
from ..errors import InputError
from ..findings import Finding, finding_of
from ..releases import Target
from ..scheduler import api as scheduler
from .aliases import scheduler_aliases
from .folder import Folder
from .reading import SiteFiles
from .settings import Settings


def read_scheduler(
    given: Any, settings: Settings, folder: Folder, site_files: SiteFiles, target: Target
) -> tuple[scheduler.ForScheduler, list[Finding]]:
    """The option wins over settings.yml, and that over a nova.conf in the folder."""
    in_settings = settings.values.get("scheduler")
    stated = in_settings if given in (None, "") else given
    source = folder.nova_conf if stated is None else stated
    try:
        if isinstance(source, str):
            source = os.path.expanduser(scheduler.file_name(source))
            options = scheduler.ForScheduler(scheduler.from_file(*site_files.read(source)))
            of_aliases = scheduler_aliases(options, target, site_files.contents[source])
            return options, [one._replace(file=source) for one in (*options.scheduler_settings.findings, *of_aliases)]
        options = scheduler.ForScheduler(source)
        return options, [*options.scheduler_settings.findings, *scheduler_aliases(options, target)]
    except InputError as error:
        finding = finding_of(error, Code.UNREADABLE_FILE, "scheduler")
    if stated is None:  # nobody has said that this file is the scheduler's
        text = f"{finding.text} Until then, the scheduler's settings are taken to be unknown."
        finding = finding._replace(text=text, lenient=True, file=folder.nova_conf)
    elif stated == in_settings and not finding.line:
        finding = settings.refusal("scheduler", finding.message if finding.file else finding.text)
    return scheduler.ForScheduler(), [finding]


def unenforced(catalog: aggregates.Catalog, options: scheduler.ForScheduler) -> Iterator[Finding]:
    """Nova stores the metadata whether or not anything reads it."""
    settings = options.scheduler_settings
    confines_all = settings.limit_tenants_to_placement_aggregate and settings.placement_aggregate_required_for_tenants
    for aggregate in catalog.present:
        for key, (option, name) in aggregates.enforcers_of(aggregate.metadata or {}).items():
            if confines_all and key.startswith("filter_tenant_id"):
                continue
            if settings.knows(option) and not (settings.runs(name) if name else getattr(settings, option)):
                fix = f"Add {name} to {option}." if name else f"Turn [scheduler]{option} on."
                text = f"with the scheduler's settings, {key} keeps no other server off these hosts. {fix}"
                yield Finding(Code.UNREAD_SPEC, key, text, subject=aggregate.name, path=("metadata",))
