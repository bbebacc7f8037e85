"""Which hosts take a flavor, how many servers fit, and what rules the rest out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..cloud import Cloud
from ..codes import Code
from ..errors import InputError
from ..files.transfer import Files
from ..findings import Finding, as_dicts, fail_on_error, silence
from ..flavors import api as flavors_api
from ..flavors.api import Checker, Flavor
from ..options import Connection, Ignoring, Names
from ..plan import Run, matches_any
from ..releases import ForRelease
from ..services.glance import Glance
from ..services.keystone import Keystone
from ..services.nova_aggregates import Aggregate
from ..spelling import closest, did_you_mean
from ..values import shown
from .boots import project_id, read_server, with_image
from .clashes import clashes
from .fitting import Fit, Fitter, Planned
from .images import from_glance, with_properties
from .inventory import Readings
from .model import Boot
from .offline import unread_in
from .rules.operators import condition
from .settings import Settings, file_name, from_file, settings_from

__all__ = ["Aggregate", "Fit", "Planned", "file_name", "from_file"]

USUAL_LIMIT = 1000
# Those that the check of the flavors does not give too
OWN_CODES = frozenset({Code.NO_HOST, Code.UNREAD_SPEC, Code.UNKNOWN_ALIAS, Code.UNKNOWN_FIELD, Code.INCOMPLETE_LISTING})
_TAKEN_FROM_A_SERVER = ("flavors", "names", "image", "image_properties", "availability_zone", "project")


@dataclass(frozen=True)
class ForScheduler:
    scheduler: Any = None

    @cached_property
    def scheduler_settings(self) -> Settings:
        return settings_from(self.scheduler)

    @cached_property
    def readings(self) -> Readings:
        return Readings(None)


@dataclass(frozen=True)
class Scheduling(ForScheduler):
    hosts: Mapping[str, Any] | None = None

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.hosts)


@dataclass(frozen=True)
class FitOptions(flavors_api.FlavorFiles, flavors_api.BootImage, Scheduling, ForRelease, Ignoring, Connection):
    names: Names | None = None
    limit: int = USUAL_LIMIT
    image: str | None = None
    availability_zone: str | None = None
    project: str | None = None
    boot_from_volume: bool = False
    server: str | None = None
    explain: bool = False


def fit_flavors(options: FitOptions, files: Files, run: Run) -> dict[str, Any]:
    _refuse_misuse(options, files)
    ignored, settings, readings = options.ignored, options.scheduler_settings, options.readings
    checker = options.permissive_checker(files, options.offline_target)
    catalog = None
    if options.flavors is not None or "src" in files:
        catalog = flavors_api.read_catalog(files.get("src", ()), options.profiles, options.flavors)
        fail_on_error(silence(catalog.findings, ignored))
    cloud = Cloud(options)
    server = read_server(cloud, options.server, settings) if options.server else None
    boot = server.boot if server else _boot(cloud, options)
    flavors, caveats = ([server.flavor], []) if server else _chosen(cloud, options, catalog, boot, run)
    target = flavors_api.target_even_without_nova(cloud, options)
    fail_on_error(target.findings, result=target.as_result())
    fitter = Fitter(cloud, checker.against(target), settings, readings, run)
    entries, findings, about = fitter.fit(flavors, boot, None if options.explain else options.limit, ignored)
    return {
        "changed": False,
        "flavors": entries,
        "findings": as_dicts(silence([*target.findings, *caveats, *findings], ignored)),
        **target.as_result(),
        **about,
        **({"server": server.summary} if server else {}),
    }


def fit(
    cloud: Cloud,
    flavors: Sequence[Flavor],
    checker: Checker,
    options: ForScheduler,
    run: Run,
    *,
    ignored: frozenset[Code] = frozenset(),
    limit: int = USUAL_LIMIT,
) -> Fit:
    """For any project, in no particular zone. `checker` is permissive, and for the release that runs now."""
    boot = Boot(None if checker.image_properties is None else with_properties(checker.image_properties))
    return Fitter(cloud, checker, options.scheduler_settings, options.readings, run).fit(flavors, boot, limit, ignored)


def stranded(
    cloud: Cloud, flavors: Sequence[Flavor], checker: Checker, options: ForScheduler, run: Run, planned: Planned
) -> list[Finding]:
    """A warning for each flavor that is new or has a host now, and would have none in a cloud that is as planned."""
    return Fitter(cloud, checker, options.scheduler_settings, options.readings, run).stranded(flavors, planned)


def unread_specs(flavors: Sequence[Flavor], checker: Checker, options: ForScheduler) -> list[Finding]:
    """With no cloud: a warning for each spec that no enabled filter reads."""
    return unread_in(flavors, checker, options.scheduler_settings)


def meets(value: str, wanted: str) -> bool:
    """Whether a value of an aggregate meets that of an extra spec, which may start with an operator."""
    return bool(condition(wanted).holds(value))


def image_clashes(cloud: Cloud, flavors: Sequence[Flavor], checker: Checker) -> list[Finding]:
    """Warnings, since nobody has to combine the two."""
    listing = Glance(cloud).public_images() if cloud.offers("image") else []
    images = [from_glance(one) for one in listing if one.get("disk_format") not in ("aki", "ari")]
    return clashes(flavors, images, checker)


def _refuse_misuse(options: FitOptions, files: Files) -> None:
    if options.limit < 1:
        raise InputError(f"limit is {options.limit}. Give a number from 1 up.")
    if ":" in (options.availability_zone or ""):
        raise InputError("availability_zone names a host, which makes Nova skip its filters. Give only the zone.")
    given = [name for name in (*_TAKEN_FROM_A_SERVER, "boot_from_volume") if getattr(options, name)]
    if options.server and (given or "src" in files):
        name = given[0] if given else "src"
        raise InputError(f"server brings its own flavor, image, zone and project. Leave {name} out, or server.")


def _boot(cloud: Cloud, options: FitOptions) -> Boot:
    project = project_id(cloud, options.project) if options.project else None
    boot = Boot(
        image=None if options.image_properties is None else with_properties(options.image_properties),
        zone=(options.availability_zone or "").strip() or None,
        project=project,
        from_volume=options.boot_from_volume,
        is_privileged=cloud.is_admin and project is not None and project == cloud.project_id,
    )
    return with_image(boot, cloud, options.image, options.image_properties) if options.image else boot


def _chosen(
    cloud: Cloud, options: FitOptions, catalog: flavors_api.Catalog | None, boot: Boot, run: Run
) -> tuple[list[Flavor], list[Finding]]:
    """The flavors, with the IDs of the projects that have access if that matters, and the caveats."""
    names, needs_access = options.names, bool(boot.project) and not boot.is_privileged
    if catalog is None:
        live = flavors_api.LiveFlavors(cloud, run, names)
        unmatched = _unmatched(options, live.flavors, lambda: flavors_api.LiveFlavors(cloud, run).flavors)
        return live.with_access() if needs_access else live.flavors, [*live.caveats, *unmatched]
    present = [one for one in catalog.flavors if not one.absent]
    flavors = [one for one in present if names is None or matches_any(one.name, names)]
    caveats = [*catalog.findings, *_unmatched(options, flavors, lambda: present)]
    entries = sorted({entry for one in flavors for entry in one.access or ()}) if needs_access else []
    ids = dict(zip(entries, run.each(Keystone(cloud).projects_called, entries)))

    def with_ids(flavor: Flavor) -> Flavor:
        return replace(flavor, access=tuple(one for entry in flavor.access or () for one in ids[entry]))

    return [with_ids(one) if one.access and ids else one for one in flavors], caveats


def _unmatched(options: FitOptions, chosen: Sequence[Flavor], every: Callable[[], Sequence[Flavor]]) -> list[Finding]:
    """An answer about no flavor must not pass for a good one."""
    missed = [name for name in options.names or () if not any(matches_any(one.name, [name]) for one in chosen)]
    known, findings = [one.name for one in every()] if missed else [], []
    for name in missed:
        meant = closest(name, known)
        text = f"no flavor matches {shown(name)}. {did_you_mean(meant, 'Correct the name.')}"
        if options.explain:
            raise InputError(f"names: {text}", key="names")
        findings.append(Finding(Code.UNKNOWN_RESOURCE, "names", text, meant, "flavors", lenient=True))
    return findings
