"""All that the rest of the collection may use of flavors and extra specs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..cloud import Cloud
from ..errors import InputError
from ..files.sources import NamedFiles, documents_in
from ..files.transfer import Files
from ..findings import Finding, Notes, as_dicts, fail_on_error, silence
from ..locations import located
from ..options import Checking, Connection, Entries, Ignoring, Names, Words, option
from ..plan import Pruning, Run
from ..releases import ASSUMED, ForRelease, Target
from ..services.detection import nova_target
from ..services.glance import Glance
from .apply.converge import apply
from .apply.metadefs import publish
from .apply.planner import Policy
from .apply.restore import Wish, restore
from .check.boot.guest import Guest
from .check.boot.image import Image
from .check.boot.needs import Layout, Node, needs_of
from .check.boot.pinning import check_pinning
from .check.boot.request import host_traits, request_groups
from .check.checker import MODES, Checker
from .check.one_release import ReleaseChecker, is_allowed
from .model import BLANK, Flavor
from .parse.catalog import Catalog, parse_catalog, read_one_flavor
from .parse.entry import is_entry_of
from .parse.image import parse_image
from .read.listing import LiveFlavors
from .read.release import naming, target_even_without_nova
from .registry.custom import parse_definitions
from .registry.lookup import Registry
from .registry.metadefs import render_metadefs
from .registry.pages import render_page

__all__ = [
    "BLANK",
    "Catalog",
    "Checker",
    "Flavor",
    "Guest",
    "Image",
    "Layout",
    "LiveFlavors",
    "Node",
    "ReleaseChecker",
    "check_pinning",
    "host_traits",
    "is_allowed",
    "is_entry_of",
    "needs_of",
    "read_one_flavor",
    "request_groups",
    "target_even_without_nova",
]


@dataclass(frozen=True)
class Definitions:
    definitions: Entries | None = None

    def registry(self, files: Files) -> Registry:
        documents = documents_in(files.get("definitions_src", ()), "definitions", self.definitions)
        return Registry(parse_definitions(documents))


@dataclass(frozen=True)
class DefinitionFiles(Definitions):
    definitions_src: Words | None = None


@dataclass(frozen=True)
class Validation:
    validation: str = option("strict", choices=list(MODES))
    allow: Names = ()


@dataclass(frozen=True)
class BootImage(Definitions):
    image_properties: Any = None  # flat, or None, once the options are made

    def __post_init__(self) -> None:
        object.__setattr__(self, "image_properties", parse_image(self.image_properties))

    def permissive_checker(self, files: Files, target: Target = ASSUMED) -> Checker:
        return Checker(self.registry(files), "permissive", (), self.image_properties, target)


@dataclass(frozen=True)
class FlavorRules(Validation, BootImage):
    def checker(self, files: Files, target: Target = ASSUMED) -> Checker:
        return Checker(self.registry(files), self.validation, self.allow, self.image_properties, target)


@dataclass(frozen=True)
class InlineFlavors:
    flavors: Any = None
    profiles: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class FlavorFiles(InlineFlavors, DefinitionFiles):
    src: Words | None = None


@dataclass(frozen=True)
class FindingsOptions(InlineFlavors, FlavorRules, ForRelease, Ignoring):
    pass


@dataclass(frozen=True)
class CheckOptions(FlavorFiles, FindingsOptions, Checking):
    pass


@dataclass(frozen=True)
class KeepingBackups:
    replace: bool = False
    backup_dir: str = option("~/.local/state/rackwright/flavors", type="path")


@dataclass(frozen=True)
class ApplyOptions(FlavorFiles, FlavorRules, KeepingBackups, ForRelease, Ignoring, Connection):
    exact: bool = False
    prune: bool = False
    prune_pattern: Names | None = None


@dataclass(frozen=True)
class RestoreOptions(KeepingBackups, ForRelease, Ignoring, Connection):
    names: Names = ()
    backups: Names = ()
    force: bool = False


@dataclass(frozen=True)
class InfoOptions(Validation, DefinitionFiles, ForRelease, Ignoring, Connection):
    names: Names | None = None


@dataclass(frozen=True)
class MetadefsOptions(DefinitionFiles, ForRelease, Ignoring, Connection):
    prune: bool = False


@dataclass(frozen=True)
class RenderOptions(Definitions, ForRelease):
    pass


@dataclass(frozen=True)
class DocsOptions(RenderOptions):
    format: str = "rst"


def read_catalog(files: NamedFiles, profiles: Mapping[str, Any] | None, inline: Any = None) -> Catalog:
    return parse_catalog(documents_in(files, "flavors", inline), profiles)


def findings_of(options: FindingsOptions, files: Files) -> tuple[Catalog, list[Finding]]:
    checker, ignored = options.checker(files, options.offline_target), options.ignored
    catalog = _catalog_of(options, files)
    findings = silence(checker.check_catalog(catalog), ignored)
    return catalog, located(findings, catalog.origins, files.get("src", ())) if findings else []


def check_flavors(options: CheckOptions, files: Files) -> dict[str, Any]:
    catalog, findings = findings_of(options, files)
    release = options.offline_target.as_result()
    if options.fail_on_error:
        fail_on_error(findings, result=release)
    return {"changed": False, "checked": len(catalog.flavors), "findings": as_dicts(findings), **release}


def apply_flavors(options: ApplyOptions, files: Files, run: Run) -> dict[str, Any]:
    pruning = Pruning(options.prune, options.prune_pattern)
    policy = Policy(options.replace, pruning, options.backup_dir, options.ignored, exact=options.exact)
    checker = options.checker(files, options.offline_target)
    return apply(_catalog_of(options, files), checker, policy, run, lambda: Cloud(options))


def restore_flavors(options: RestoreOptions, files: Files, run: Run) -> dict[str, Any]:
    policy = Policy(options.replace, Pruning(), options.backup_dir, options.ignored, restores=True)
    # The cloud has held these specs, so neither our check nor Nova's may keep them from coming back.
    checker = Checker(Registry(parse_definitions([])), "off", target=options.offline_target)
    return restore(Cloud(options), Wish(options.names, options.backups, options.force), checker, policy, run)


def list_flavors(options: InfoOptions, files: Files, run: Run) -> dict[str, Any]:
    registry, ignored, stated = options.registry(files), options.ignored, options.stated_release
    cloud = Cloud(options)
    target = _confirmed(nova_target(cloud, stated))
    checker = Checker(registry, options.validation, options.allow, None, target)
    live = LiveFlavors(cloud, run, options.names)
    flavors = live.with_access()
    keys = {key for flavor in flavors for key in flavor.extra_specs or ()}
    return {
        "changed": False,
        "flavors": [flavor.as_entry() for flavor in flavors],
        "unregistered_keys": sorted(key for key in keys if not registry.find(key)),
        "findings": as_dicts(silence([*target.findings, *live.caveats, *checker.check_all(flavors)], ignored)),
        **target.as_result(),
    }


def publish_metadefs(options: MetadefsOptions, files: Files, run: Run) -> dict[str, Any]:
    registry = options.registry(files)
    render_metadefs(registry.definitions_in(options.offline_target.releases))  # so that bad input fails without a cloud
    if options.prune and registry.findings:
        raise InputError(f"{registry.findings[0].message} Until then, prune would remove its keys from Glance.")
    with Notes(options.ignored) as notes:
        notes.add(registry.findings)
        cloud = Cloud(options)
        target = target_even_without_nova(cloud, options)
        with naming(target):
            notes.add_or_stop(target.findings)
            return {**publish(Glance(cloud), registry, target, notes, run, prune=options.prune), **target.as_result()}


def metadefs_of(options: RenderOptions) -> list[dict[str, Any]]:
    return render_metadefs(options.registry({}).definitions_in(options.offline_target.releases))


def docs_of(options: DocsOptions) -> str:
    releases = options.offline_target.releases
    return render_page(options.registry({}).definitions_in(releases), options.format, releases[0])


def _confirmed(target: Target) -> Target:
    """An answer for a release that the cloud is not would mislead, so even a task that only reads fails."""
    fail_on_error(target.findings, result=target.as_result())
    return target


def _catalog_of(options: InlineFlavors, files: Files) -> Catalog:
    if options.flavors is None and "src" not in files:
        raise InputError("There is no catalog. Give flavors, or src with the name of a file.")
    return read_catalog(files.get("src", ()), options.profiles, options.flavors)
