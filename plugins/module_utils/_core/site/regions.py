"""A site for several regions: settings.yml lists them, and regions/NAME holds what differs in one."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from itertools import chain

from ..codes import Code
from ..files.overrides import REGIONS
from ..findings import Finding, listed
from ..spelling import closest, did_you_mean, squashed
from .folder import DATAPATH, DOMAINS, KINDS, ONE_TIME_USE, Folder, files_in, is_data, visible_names
from .setting_rules import REGION, SITE_REGIONS
from .settings import Settings

_FOR_HOSTS = (ONE_TIME_USE, DATAPATH, DOMAINS)
_LIST_THEM = f"List all regions under {SITE_REGIONS} in settings.yml."


class RegionFolder(Folder):
    """The site as one region sees it. Of each kind, the region's file comes after the site's."""

    def __init__(self, common: Folder, own: Folder) -> None:
        self.path, self._parts = common.path, (common, own)
        self.files = {kind: common.files[kind] + ([] if kind in _FOR_HOSTS else own.files[kind]) for kind in KINDS}
        self.nova_conf = own.nova_conf or common.nova_conf

    def rivals(self) -> Iterator[Finding]:
        return chain(*(part.rivals() for part in self._parts))

    def strays(self, used: Collection[str]) -> Iterator[Finding]:
        return chain(*(part.strays(used) for part in self._parts))


class Regions:
    """Only the list makes the folder count, since a site may have had one of that name for another use."""

    def __init__(self, folder: Folder, settings: Settings) -> None:
        self.names: list[str] = settings.values.get(SITE_REGIONS, [])
        self._folder, self._settings, self._paths = folder, settings, folder.in_regions()

    def folder_of(self, region: str) -> Folder | None:
        paths = self._folders_called(region) if region in self.names else []
        return Folder(paths[0]) if paths else None

    def findings(self, region: str) -> Iterator[Finding]:
        """Each is an error: the run would go on without a region's overrides, which may be holds."""
        if not self.names:
            for path in self._folders_called(region) if region else ():
                yield _unread(path, _LIST_THEM)
            return
        if region and region not in self.names:
            meant = closest(region, self.names)
            fix = did_you_mean(meant, "Add it there, or give one of those.")
            text = f"{REGION} is {region!r}, and {SITE_REGIONS} has {listed(self.names)}. {fix}"
            yield self._settings.refusal(SITE_REGIONS, text, meant)
        if not self._paths:
            text = f"{SITE_REGIONS} is set, and there is no folder {REGIONS}/NAME. Make one, or remove the setting."
            yield self._settings.refusal(SITE_REGIONS, text)
        yield from self._misplaced()

    def unlisted(self) -> Iterator[Finding]:
        """With no list and no region. Only a warning, since the folder may have another use."""
        folders = () if self.names else map(os.path.dirname, self._folder.overrides())
        return (_unread(path, _LIST_THEM)._replace(code=Code.UNKNOWN_FILE) for path in dict.fromkeys(folders))

    def _misplaced(self) -> Iterator[Finding]:
        read = [path for name in self.names for path in self._folders_called(name)[:1]]
        for path in self._paths:
            if path in read:
                for file in (file for kind in _FOR_HOSTS for file in Folder(path).files[kind]):
                    yield _unread(
                        file, "Put its settings into the site's own file, under a group of the region's hosts."
                    )
            elif os.path.isdir(path) or is_data(path):
                meant = closest(os.path.basename(path).partition(".")[0], self.names)
                fix = f"Put what it holds into the folder {REGIONS}/{meant}." if meant else f"Add it to {SITE_REGIONS}."
                yield _unread(path, fix)._replace(suggestion=meant)
            elif self._is_listed(path):  # Git on Windows makes a file of a link
                yield _unread(path, "It is a file or a dead link. Put the region's folder there.")
        for path in (os.path.join(self._folder.path, name) for name in visible_names(self._folder.path)):
            if self._is_listed(path) and files_in(path) and not any(os.path.samefile(path, one) for one in read):
                yield _unread(path, f"Move it into the folder {REGIONS}.")

    def _is_listed(self, path: str) -> bool:
        return squashed(os.path.basename(path)) in map(squashed, self.names)

    def _folders_called(self, region: str) -> list[str]:
        folders = [path for path in self._paths if os.path.isdir(path)]
        alike = [path for path in folders if squashed(os.path.basename(path)) == squashed(region)]
        if sum(squashed(name) == squashed(region) for name in self.names) > 1:  # to Keystone they are two
            return [path for path in alike if os.path.basename(path) == region]
        return alike


def _unread(path: str, fix: str) -> Finding:
    return Finding(Code.MISTYPED_FILE, None, f"this is not read. {fix}", subject=path, file=path)
