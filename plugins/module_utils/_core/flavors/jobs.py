"""From the options of each flavor module to its result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..cloud import Cloud
from ..errors import InputError
from ..files.transfer import Files
from ..findings import Notes, as_dicts, codes_named, fail_on_error, silence
from ..plan import Pruning, Run, matches_any
from ..services.glance import Glance
from ..services.nova import Nova
from ..services.placement import Placement
from .apply import apply
from .export import export, live_flavors
from .fit import Fitter, fit
from .offline import catalog_of, checker_of, registry_of
from .planner import Policy
from .publish import publish
from .registry.metadefs import render_metadefs

Options = Mapping[str, Any]


def apply_flavors(options: Options, files: Files, run: Run) -> dict[str, Any]:
    pruning = Pruning(options["prune"], options["prune_pattern"])
    policy = Policy(options["replace"], pruning, options["backup_dir"], codes_named(options["ignore"]))
    return apply(catalog_of(options, files), checker_of(options, files), policy, run, lambda: Cloud(options))


def export_flavors(options: Options, files: Files, run: Run) -> dict[str, Any]:
    checker, ignored = checker_of(options, files), codes_named(options["ignore"])
    return export(Cloud(options), options["names"], checker, ignored, run)


def fit_flavors(options: Options, files: Files, run: Run) -> dict[str, Any]:
    if options["limit"] < 1:
        raise InputError(f"limit is {options['limit']}. Give a number from 1 up.")
    names, ignored = options["names"], codes_named(options["ignore"])
    checker = checker_of({**options, "validation": "permissive"}, files)
    catalog = None if options["flavors"] is None and "src" not in files else catalog_of(options, files)
    if catalog:
        fail_on_error(silence(catalog.findings, ignored))
    cloud = Cloud(options)
    if catalog:
        caveats = catalog.findings
        flavors = [one for one in catalog.flavors if not one.absent and (names is None or matches_any(one.name, names))]
    else:
        flavors, caveats = live_flavors(cloud, Nova(cloud), names)
    entries, findings = fit(flavors, checker, Fitter(Placement(cloud), options["limit"]), run)
    return {"changed": False, "flavors": entries, "findings": as_dicts(silence([*caveats, *findings], ignored))}


def publish_metadefs(options: Options, files: Files, run: Run) -> dict[str, Any]:
    registry = registry_of(options, files)
    wanted = render_metadefs(registry.definitions)
    if options["prune"] and registry.findings:
        raise InputError(f"{registry.findings[0].message} Until then, prune would remove its keys from Glance.")
    with Notes(codes_named(options["ignore"])) as notes:
        notes.add(registry.findings)
        return publish(Glance(Cloud(options)), wanted, notes.findings, run, prune=options["prune"])
