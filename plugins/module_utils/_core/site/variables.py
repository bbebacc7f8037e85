"""One reading of a site, and what its files for hosts say about one host, as variables of the area's role."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..files.overrides import REGIONS
from ..findings import NOTHING_WRITTEN, Finding, fail_on_error, listed, silence
from ..host_file import HostFile, HostFileKind
from ..options import Ignoring, Words, option
from ..role_connection import mapping_in
from ..values import as_boolean, words_in
from .folder import DATAPATH, DOMAINS, ONE_TIME_USE, SETTINGS, Folder
from .missed_files import UnreadFile, lost_holds, misnamed, unread_files
from .reading import Reader, SiteFiles
from .regions import RegionFolder, Regions
from .setting_rules import SITE_REGIONS
from .settings import ExtraVars, Settings

Inherited = Callable[[str], Any]  # the value that a variable has so far, or None

HOST_KINDS = (ONE_TIME_USE, DATAPATH, DOMAINS)
HELD_AGGREGATES = "one_time_use_hold_aggregates"
HOLDS = ("one_time_use_hold", HELD_AGGREGATES)


@dataclass(frozen=True)
class SiteVariablesOptions(Ignoring):
    path: str = option("", required=True)
    file: str = option("", required=True, choices=list(HOST_KINDS))
    host: str = option("", required=True)
    groups: Words = ()
    inherited: Any = None
    region_name: str | None = None


class Site:
    """Each file is read when it is first needed, and then serves every host."""

    def __init__(self, folder: Folder, reader: Reader, extra: ExtraVars, common: Site | None = None) -> None:
        """`common`: the whole site, if the folder is a region's."""
        self.folder: Folder = RegionFolder(common.folder, folder) if common else folder
        self.fingerprint, self.site_files = folder.fingerprint(), SiteFiles(reader)
        self._own_folder, self._reader, self._extra = folder, reader, extra
        self._common: Site | None = common
        self._in_regions: dict[str, Site] = {}
        self._host_files: dict[str, HostFile] = {}
        self._misnamed: dict[str, list[Finding]] = {}

    @cached_property
    def files(self) -> dict[str, list[str]]:
        return self.folder.absolute_files()

    @cached_property
    def settings(self) -> Settings:
        common = self._common.settings if self._common else None
        settings = Settings(self._own_folder, self.site_files, self._extra, common)
        if common:
            below = {**common.values}
            if self._own_folder.nova_conf:
                below.pop("scheduler", None)
            settings.values = below | {name: joined(name, below.get, one) for name, one in settings.values.items()}
            settings.findings = [*common.findings, *settings.findings]
        return settings

    @cached_property
    def regions(self) -> Regions:
        return self._common.regions if self._common else Regions(self.folder, self.settings)

    def in_region(self, region: str) -> Site:
        folder = self.regions.folder_of(region)
        if folder is None:
            return self
        if region not in self._in_regions or self._in_regions[region].fingerprint != folder.fingerprint():
            self._in_regions[region] = Site(folder, self._reader, self._extra, self)
        return self._in_regions[region]

    def findings(self, region: str) -> list[Finding]:
        """The mistakes after which no run can know what the site states."""
        return [*self.settings.findings, *self.regions.findings(region), *self._taken_for_a_site()]

    def _taken_for_a_site(self) -> Iterator[Finding]:
        """A region's folder lacks the site's holds, and prune would delete all that it does not override."""
        home, name = os.path.split(os.path.abspath(self.folder.path))
        whole = os.path.dirname(home)
        may_be = os.path.basename(home).lower() == REGIONS and os.access(whole, os.R_OK)
        if may_be and Site(Folder(whole), self._reader, ExtraVars()).regions.names:
            text = f"this holds only a region's overrides. Name {whole} as the site, with region_name={name}."
            yield Finding(Code.INVALID_FIELD, None, text, subject=self.folder.path, file=self.folder.path)

    def require_region(self, region: str, fix: str) -> None:
        """The login's default region would get the site without its overrides."""
        if self.regions.names and not region:
            raise InputError(f"The site's {SITE_REGIONS} are {listed(self.regions.names)}, and none is chosen. {fix}")

    def read_ahead(self, kind: str) -> None:
        """Do now what no host should do again. A mistake is left for the hosts to fail at."""
        with suppress(InputError):
            self.misnamed(SETTINGS)
            self._missed_files(kind, ())
            self._host_file(kind)

    def misnamed(self, kind: str) -> list[Finding]:
        if kind not in self._misnamed:
            self._misnamed[kind] = list(misnamed(self.folder, kind))
        return self._misnamed[kind]

    def held_aggregates(self) -> list[str]:
        file = self._host_file(ONE_TIME_USE)
        in_file = words_in(file.common.values().get("hold_aggregates")) if file else []
        return [*self.settings.values.get(HELD_AGGREGATES, ()), *in_file]

    def host_variables(
        self, kind: str, host: str, groups: Collection[str], inherited: Inherited, ignored: frozenset[Code]
    ) -> dict[str, Any]:
        variables = {}
        if whole := self._host_file(kind):
            file, area = whole.for_host(host, groups), _area_of(kind)
            area.check(file)  # only now is it known which groups come together
            fail_on_error(self.site_files.located(list(filter(_stops, file.findings)), file.origins), NOTHING_WRITTEN)
            stated = area.variables(file.common.values())
            variables = {name: joined(name, inherited, value) for name, value in stated.items()}
        holds = [variables.get(name) or inherited(name) for name in HOLDS] if kind == ONE_TIME_USE else []
        held = {word for names in holds for word in words_in(names)}
        fail_on_error(silence(self._missed_files(kind, held), ignored), NOTHING_WRITTEN)
        self.folder.refuse_empty()
        return variables

    def _host_file(self, kind: str) -> HostFile | None:
        if self.files[kind] and kind not in self._host_files:
            self._host_files[kind] = HostFile(self.site_files.roots(self.files[kind][0]), _area_of(kind).shape)
        return self._host_files.get(kind)

    def _missed_files(self, kind: str, held: Collection[str]) -> list[Finding]:
        if kind != ONE_TIME_USE:
            return self.misnamed(kind)
        return [*self.misnamed(kind), *self.misnamed(SETTINGS)] or list(lost_holds(self._unread_files, held))

    @cached_property
    def _unread_files(self) -> list[UnreadFile]:
        return list(unread_files(self.folder, self.site_files, has_regions=bool(self.regions.names)))


def _area_of(kind: str) -> HostFileKind[Any]:
    """Ansible compiles each file that a task imports, so only the one area is loaded."""
    if kind == ONE_TIME_USE:
        from ..one_time_use import api as one_time_use

        return one_time_use.SITE_FILE
    if kind == DATAPATH:
        from ..datapath import api as datapath

        return datapath.SITE_FILE
    from ..device_tags import api as device_tags

    return device_tags.SITE_FILE


def variables_of(options: SiteVariablesOptions, reader: Reader, extra: ExtraVars) -> dict[str, Any]:
    """For a play of the user's own, which takes nothing from settings.yml but the holds that it would lose."""
    region = options.region_name or ""
    site = Site(Folder(options.path), reader, extra).in_region(region)
    given = options.inherited if isinstance(options.inherited, dict) else {}
    holds = {}
    if options.file == ONE_TIME_USE:
        fail_on_error(site.findings(region), NOTHING_WRITTEN)
        site.require_region(region, "Give region_name.")
        holds = {name: joined(name, given.get, value) for name, value in site.settings.values.items() if name in HOLDS}
    inherited = {**given, **holds}
    return {**holds, **site.host_variables(options.file, options.host, options.groups, inherited.get, options.ignored)}


def files_for(path: str, region: str, reader: Reader) -> dict[str, list[str]]:
    """For a play of the user's own. Nothing is read unless the folder may have regions."""
    site = Site(Folder(path), reader, ExtraVars())
    if not site.folder.in_regions():
        return site.files
    fail_on_error(site.findings(region))
    site.require_region(region, "Give region_name.")
    return site.in_region(region).files


def joined(name: str, inherited: Inherited, stated: Any) -> Any:
    """A hold of the inventory is never lifted by a file, and a mapping of options is only added to."""
    if name in (*HOLDS, "aggregates_host_traits_keep"):
        held = inherited(name)
        return list(dict.fromkeys([*(held if isinstance(held, list) else words_in(held)), *stated]))
    if name == "one_time_use_keep_holds" and as_boolean(inherited(name)):
        return inherited(name)
    if name == "metadata_datapath_options":
        return {**mapping_in(name, inherited(name)), **stated}
    return stated


def _stops(finding: Finding) -> bool:
    """Of two lists of holds under one key, the first would be lost."""
    return finding.code.blocks_writes or (finding.code is Code.DUPLICATE_KEY and "hold" in (finding.key or "").lower())
