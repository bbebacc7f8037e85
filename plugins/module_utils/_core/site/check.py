"""Check a whole site with no cloud: each file by its area's own rules, then the areas against each other."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from ..aggregates import api as aggregates
from ..codes import Code
from ..datapath import api as datapath
from ..deploy_templates import api as deploy_templates
from ..device_tags import api as device_tags
from ..errors import FileError, InputError
from ..files.transfer import Files
from ..findings import Finding, as_dicts, codes_named, errors_in, fail_on_error, silence
from ..flavors import api as flavors
from ..host_file import HostFile, HostFileKind
from ..locations import Origin
from ..one_time_use import api as one_time_use
from ..options import Checking, Entries, option
from ..releases import ForRelease, Target
from ..scheduler import api as scheduler
from ..spelling import closest, did_you_mean
from ..values import words_in
from . import tags
from .aliases import Offer, pci_in_placement
from .folder import (
    AGGREGATES,
    DATAPATH,
    DOMAINS,
    FLAVORS,
    HOST_TRAITS,
    KINDS,
    NODE_TRAITS,
    ONE_TIME_USE,
    SERVERS,
    TEMPLATES,
    Folder,
)
from .inventory import unreached
from .reading import Reader, SiteFiles
from .scheduling import read_scheduler, unenforced
from .settings import ExtraVars
from .targets import IRONIC, NOVA, about, read_detected
from .variables import Site

Result = TypeVar("Result")


@dataclass(frozen=True)
class SiteCheckOptions(
    flavors.FlavorRules,
    flavors.DefinitionFiles,
    deploy_templates.SiteSteps,
    scheduler.ForScheduler,
    ForRelease,
    Checking,
):
    path: str = option("", required=True)
    profiles: Mapping[str, Any] | None = None
    ignore_in: Mapping[str, Any] | None = None
    hosts: Mapping[str, Any] | None = None
    groups: Mapping[str, Any] | None = None
    detected: Entries | None = None
    region_name: str | None = None
    other_regions: Entries = ()


def check_site(
    options: SiteCheckOptions,
    files: Files,
    reader: Reader,
    extra: ExtraVars,
    other_regions: Iterable[tuple[SiteCheckOptions, Files]] = (),
) -> dict[str, Any]:
    result, findings = _check_region(options, files, reader, extra)
    others = {its.region_name: _check_region(its, its_files, reader, extra)[1] for its, its_files in other_regions}
    if others and not options.region_name:  # no region gets the site without its overrides
        everywhere = set.intersection(*map(set, others.values()))
        findings = [one for one in next(iter(others.values())) if one in everywhere]
    known = set(findings)
    for region, found in others.items():
        findings += [one._replace(text=f"{one.text} This is in {region}.") for one in found if one not in known]
    if options.fail_on_error:
        fail_on_error(findings, result=result)
    return {**result, "findings": as_dicts(findings)}


def _check_region(
    options: SiteCheckOptions, files: Files, reader: Reader, extra: ExtraVars
) -> tuple[dict[str, Any], list[Finding]]:
    region = options.region_name or ""
    site = Site(Folder(options.path), reader, extra).in_region(region)
    folder, site_files, settings = site.folder, site.site_files, site.settings
    detected = read_detected(options.detected or ())
    nova = detected.targets.get(NOVA, options.offline_target)
    scheduling, of_scheduler = read_scheduler(options.scheduler, settings, folder, site_files, nova)
    plans, findings = _Check(folder, options, files, site_files, detected.targets).run(scheduling)
    # Those of settings.yml cannot be silenced.
    findings = [
        *site.findings(region),
        *detected.findings,
        *silence(() if region else site.regions.unlisted(), options.ignored),
        *silence(of_scheduler, options.ignored, writing=True),
        *findings,
    ]
    if not errors_in(findings):
        folder.refuse_empty()
    result = {"changed": False, "files": folder.files, "plans": plans}
    names = {**({"region": region} if region else {}), **detected.names}
    return result | about(detected.targets or {NOVA: options.offline_target}, names), findings


class _Check:
    def __init__(
        self, folder: Folder, options: SiteCheckOptions, files: Files, site_files: SiteFiles, targets: dict[str, Target]
    ) -> None:
        self._nova, self._ironic = (targets.get(service, options.offline_target) for service in (NOVA, IRONIC))
        self._folder, self._options, self._files, self._site_files = folder, options, files, site_files
        self._paths = {kind: _without_rivals(paths) for kind, paths in folder.files.items() if paths}
        by_kind, self._hosts = _lists(options.ignore_in, "ignore_in", KINDS), _lists(options.hosts, "hosts", KINDS)
        self._ignored = {kind: options.ignored | codes_named(by_kind.get(kind, ())) for kind in KINDS}
        # A bad option is the task's failure, and no file's.
        self._checker = options.checker(files, self._nova)
        self._site_steps = options.declared_steps()
        self._findings: list[Finding] = []

    def run(self, scheduling: scheduler.ForScheduler) -> tuple[list[dict[str, Any]], list[Finding]]:
        catalog = self._read(FLAVORS, self._flavors, flavors.Catalog([], [], frozenset()))
        templates = self._read(TEMPLATES, self._templates, deploy_templates.Catalog([], [], []))
        traits = self._read(NODE_TRAITS, self._node_traits, deploy_templates.Assignments([], [], []))
        of_devices = one_time_use.site_file(self._nova, pci_in_placement(scheduling))
        offer = Offer(self._host_file(ONE_TIME_USE, of_devices) or one_time_use.Offered())
        self._host_file(DATAPATH, datapath.SITE_FILE)
        self._host_file(DOMAINS, device_tags.SITE_FILE)
        self._read(SERVERS, partial(self._servers, catalog), None)

        # None of them after an error: a flavor would be blamed for what a broken one fails to give.
        assignments = [] if errors_in(traits.findings) else traits.assignments
        nodes = deploy_templates.StatedNodes(
            templates.templates, templates.findings, assignments, self._site_steps, self._ironic
        )
        wanted = [flavor for flavor in catalog.flavors if not flavor.absent]
        plans, findings = nodes.plans({flavor.name: flavor.extra_specs for flavor in wanted if flavor.extra_specs})
        findings += [
            finding.about(flavor.name) for flavor in wanted for finding in offer.findings(flavor.extra_specs or {})
        ]
        self._add(FLAVORS, silence(findings, self._ignored[TEMPLATES]), catalog.origins)
        self._add(TEMPLATES, nodes.unused_templates(), templates.origins)
        of_nodes = {trait for one in traits.assignments for trait in one.traits}
        self._scheduling(catalog, of_nodes, scheduling)

        strays = self._strays(steps_are_known=TEMPLATES not in self._paths or bool(templates.origins))
        return plans, [*self._folder.rivals(), *self._site_files.findings, *strays, *self._findings]

    def _scheduling(self, catalog: flavors.Catalog, of_nodes: set[str], scheduling: scheduler.ForScheduler) -> None:
        listed = self._read(AGGREGATES, self._aggregates, aggregates.Catalog())
        traits = self._read(HOST_TRAITS, self._host_traits, aggregates.Assignments())
        hosts = aggregates.StatedHosts(
            aggregates.Catalog() if errors_in(listed.findings) else listed,
            aggregates.Assignments() if errors_in(traits.findings) else traits,
            of_nodes,
            scheduler.meets,
        )
        wanted = [flavor for flavor in catalog.flavors if flavor.extra_specs and not flavor.absent]
        findings = [one.about(flavor.name) for flavor in wanted for one in hosts.findings(flavor.extra_specs or {})]
        if scheduling.scheduler is not None:
            findings += scheduler.unread_specs(
                wanted, self._options.permissive_checker(self._files, self._nova), scheduling
            )
        self._add(FLAVORS, findings, catalog.origins if findings else ())
        self._add(AGGREGATES, [*hosts.of_aggregates(), *unenforced(listed, scheduling)], listed.origins)
        self._add(HOST_TRAITS, hosts.of_assignments(), traits.origins)

    def _aggregates(self, paths: list[str]) -> aggregates.Catalog:
        listed = aggregates.read_catalog(list(map(self._own_file, paths)))
        self._add(AGGREGATES, aggregates.check_catalog(listed), listed.origins)
        return listed

    def _host_traits(self, paths: list[str]) -> aggregates.Assignments:
        traits = aggregates.read_assignments(list(map(self._own_file, paths)))
        self._add(HOST_TRAITS, traits.findings, traits.origins)
        return traits

    def _own_file(self, path: str) -> tuple[str, bytes]:
        """A site may have given the name to a file of definitions or steps before the name meant anything."""
        if os.path.realpath(path) in map(os.path.realpath, self._used()):
            raise FileError(path, "is named by definitions_src or steps_src, and would be applied too. Rename it.")
        return self._site_files.read(path)

    def _used(self) -> list[str]:
        return [*self._site_files.contents, *(name for name, _ in self._files.get("definitions_src", ()))]

    def _strays(self, *, steps_are_known: bool) -> list[Finding]:
        """Any file may be the steps_src of a template that could not be read."""
        ignored = self._options.ignored | (set() if steps_are_known else {Code.UNKNOWN_FILE})
        return silence(self._folder.strays(self._used()), ignored)

    def _read(self, kind: str, check: Callable[[list[str]], Result], otherwise: Result) -> Result:
        if kind in self._paths:
            with self._site_files.reading(self._paths[kind][-1]):
                return check(self._paths[kind])
        return otherwise

    def _add(self, kind: str, findings: Iterable[Finding], origins: Iterable[Origin]) -> list[Finding]:
        """What a module would refuse to write is not silenced, or the site would be left half applied."""
        kept = self._site_files.located(silence(findings, self._ignored[kind], writing=True), origins)
        self._findings += kept
        return kept

    def _flavors(self, paths: list[str]) -> flavors.Catalog:
        catalog = flavors.read_catalog(list(map(self._site_files.read, paths)), self._options.profiles)
        self._add(FLAVORS, self._checker.check_catalog(catalog), catalog.origins)
        return catalog

    def _templates(self, paths: list[str]) -> deploy_templates.Catalog:
        """With the findings of the checks too, not only those of the parser."""
        files = list(map(self._site_files.read, paths))
        step_files = list(map(self._site_files.read, deploy_templates.step_files_of(files)))
        catalog = deploy_templates.read_catalog(files, step_files)
        found = deploy_templates.check_catalog(catalog, self._site_steps, self._ironic)
        findings = self._add(TEMPLATES, found, catalog.origins)
        return deploy_templates.Catalog(catalog.templates, findings, catalog.origins)

    def _node_traits(self, paths: list[str]) -> deploy_templates.Assignments:
        traits = deploy_templates.read_assignments(list(map(self._site_files.read, paths)))
        lacked = deploy_templates.check_assignments(traits.assignments, self._ironic)
        self._add(NODE_TRAITS, [*traits.findings, *lacked], traits.origins)
        return traits

    def _servers(self, catalog: flavors.Catalog, paths: list[str]) -> None:
        roots = [root for path in paths for root in self._site_files.roots(path)]
        self._add(SERVERS, *tags.check_servers(roots, catalog.flavors))

    def _host_file(self, kind: str, area: HostFileKind[Result]) -> Result | None:
        def read(paths: list[str]) -> Result | None:
            file = HostFile(self._site_files.roots(paths[0]), area.shape)
            result = area.check(file)
            if kind in self._hosts:
                file.findings += unreached(file, self._hosts[kind], _lists(self._options.groups, "groups"))
            self._add(kind, file.findings, file.origins)
            return result

        return self._read(kind, read, None)


def _without_rivals(paths: list[str]) -> list[str]:
    """The first of the site's folder, and the first of the region's."""
    return [next(same) for _, same in groupby(paths, os.path.dirname)]


def _lists(given: Mapping[str, Any] | None, name: str, keys: Collection[str] | None = None) -> dict[str, list[str]]:
    """An AWX survey gives a list as text."""
    lists = {}
    for key, value in (given or {}).items():
        if keys is not None and key not in keys:
            hint = did_you_mean(closest(key, keys), f"They are {', '.join(keys)}.")
            raise InputError(f"{name}: {key} is not the name of a site's file. {hint}")
        lists[key] = words_in(value)
    return lists
