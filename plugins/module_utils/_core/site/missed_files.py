"""A role acts on what its file does not say, too. So refuse a site in which that file may have been missed."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..codes import Code
from ..errors import InputError
from ..fields import Vocabulary
from ..files.overrides import REGIONS
from ..findings import Finding
from ..spelling import squashed
from ..values import shown, words_in
from .folder import AGGREGATES, MOST_FILES, ONE_TIME_USE, SETTINGS, Folder, is_data, kind_meant
from .reading import SiteFiles
from .setting_rules import SITE_REGIONS

_DEPTH = 3
_OF_ANSIBLE = ("group_vars", "host_vars", "roles", "collections")
_HOLDS = Vocabulary({"hold": ("holds", "hold_aggregates", "one_time_use_hold", "one_time_use_hold_aggregates")})


def misnamed(folder: Folder, kind: str) -> Iterator[Finding]:
    """The files and folders whose name is close to that of this kind."""
    for finding in folder.strays(()):
        is_meant = (finding.suggestion or "").startswith(f"{kind}.")
        if is_meant and (finding.code is Code.MISTYPED_FILE or not folder.files[kind]):
            yield finding._replace(code=Code.MISTYPED_FILE)


class UnreadFile(NamedTuple):
    path: str
    holds: Sequence[str] | None  # None: it cannot be opened, and its name suggests some
    fix: str


def unread_files(folder: Folder, site_files: SiteFiles, *, has_regions: bool) -> Iterator[UnreadFile]:
    unread = [finding.subject for finding in folder.strays(()) if finding.code is Code.UNKNOWN_FILE]
    unread += folder.files[AGGREGATES]  # its name invites hold_aggregates, which is not read there
    below = [] if folder.files[ONE_TIME_USE] else list(_files_below(folder.path, has_regions))
    overrides = [] if has_regions else folder.overrides()
    unlisted = [path for path in overrides if kind_meant(os.path.basename(path)) == SETTINGS]
    fixes = {
        **dict.fromkeys(unread, f"Put its holds into {ONE_TIME_USE}.yml."),
        **{path: f"Name {os.path.dirname(path)} as the site." for path in below},
        **dict.fromkeys(unlisted, f"List all regions under {SITE_REGIONS} in {SETTINGS}.yml."),
    }
    for path, fix in ((path, fix) for path, fix in fixes.items() if os.path.isfile(path)):
        try:
            documents = [root.data for root in site_files.roots(path) if isinstance(root.data, dict)]
        except InputError:
            if any(word in squashed(os.path.basename(path)) for word in ("onetime", "hold")):
                yield UnreadFile(path, None, fix)
            continue
        stated = (value for data in documents for key, value in data.items() if _HOLDS.field(key))
        yield UnreadFile(path, [name for value in stated for name in words_in(value)], fix)


def lost_holds(files: Iterable[UnreadFile], held: Collection[str]) -> Iterator[Finding]:
    """Whatever its name, a file that is not read must not state a hold that this run lacks."""
    for path, holds, fix in files:
        if holds is None:
            text = f"this file is not read, and cannot be opened to see whether it has holds. {fix}"
            yield Finding(Code.MISTYPED_FILE, None, text, subject=path, file=path)
        elif lost := [name for name in holds if name not in held]:
            text = f"this file is not read, so {shown(lost[0])} would not be held. {fix}"
            yield Finding(Code.MISTYPED_FILE, None, text, subject=path, file=path)


def _files_below(top: str, has_regions: bool) -> Iterator[str]:
    for parent, folders, names in islice(os.walk(top), MOST_FILES):
        is_deepest = os.path.relpath(parent, top).count(os.sep) + 1 >= _DEPTH
        folders[:] = sorted(one for one in folders if not (is_deepest or one.startswith(".") or one in _OF_ANSIBLE))
        if parent == top:
            folders[:] = [one for one in folders if not (has_regions and one.lower() == REGIONS)]
        else:
            meant = (name for name in sorted(names) if is_data(name) and kind_meant(name) in (ONE_TIME_USE, SETTINGS))
            yield from (os.path.join(parent, name) for name in meant)
