"""Which files of a folder make the site, and which only look as if they were meant to."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from ..codes import Code
from ..errors import InputError
from ..files.overrides import REGIONS
from ..findings import Finding
from ..spelling import closest, did_you_mean, squashed

FLAVORS, TEMPLATES, NODE_TRAITS = "flavors", "deploy_templates", "node_traits"
ONE_TIME_USE, DATAPATH = "one_time_use", "metadata_datapath"
DOMAINS, SERVERS, SETTINGS = "domain_device_tags", "server_devices", "settings"
AGGREGATES, HOST_TRAITS = "aggregates", "host_traits"
NOVA_CONF = "nova.conf"

# Each kind of file, and other words that people may take for its name.
KINDS = {
    FLAVORS: ("flavours",),
    TEMPLATES: ("templates",),
    NODE_TRAITS: ("traits",),
    ONE_TIME_USE: (
        *("one_time", "one_time_devices", "one_time_use_devices", "one_time_use_holds", "holds"),
        *("device_spec", "pci_aliases", "cleaning_profiles"),
    ),
    DATAPATH: ("datapath", "metadata_proxy"),
    DOMAINS: ("device_tags", "domain_tags", "domains"),
    SERVERS: ("server_tags", "servers"),
    AGGREGATES: ("host_aggregates", "os_host_aggregates", "openstack_host_aggregates", "nova_aggregates"),
    HOST_TRAITS: ("compute_traits", "hypervisor_traits"),
    SETTINGS: (),
}
MOST_FILES = 10_000

_EXACT = {**{squashed(kind): kind for kind in KINDS}, "hostaggregates": AGGREGATES}  # that one is StackHPC's
_WORDS = {squashed(word): kind for kind, others in KINDS.items() for word in (kind, *others) if kind != SETTINGS}
# Sites are older than these two, so a near miss of either may be a file that has always been there. It only warns.
_LATER = {word: kind for word, kind in _WORDS.items() if kind in (AGGREGATES, HOST_TRAITS)}
_NEAR = {word: kind for word, kind in _WORDS.items() if word not in _LATER}
_STRUCTURED, _TABLES, _PROSE = ("yml", "yaml", "json"), ("csv", "tsv"), ("md", "rst", "adoc", "html", "pdf")


class Folder:
    def __init__(self, path: str) -> None:
        self.path = os.path.expanduser(path)
        self.files: dict[str, list[str]] = {kind: [] for kind in KINDS}
        self.nova_conf: str | None = None  # not among the files, since a folder with only that is no site
        self._others: list[str] = []
        for name in visible_names(self.path):
            stem, _, extension = name.lower().rpartition(".")
            kind = _EXACT.get(squashed(stem))
            if kind and extension in (*_STRUCTURED, *(_TABLES if kind == FLAVORS else ())):
                self.files[kind].append(os.path.join(self.path, name))
            elif name.lower() == NOVA_CONF:
                self.nova_conf = os.path.abspath(os.path.join(self.path, name))
            else:
                self._others.append(name)

    def fingerprint(self) -> list[tuple[str, tuple[int, ...]]]:
        """Differs once a file has come, gone or been edited. A log that grows beside them does not count."""
        paths = [*chain(*self.files.values()), *(os.path.join(self.path, name) for name in self._others)]
        return [(path, _version(path) if is_data(path) else ()) for path in paths]

    def absolute_files(self) -> dict[str, list[str]]:
        """A module looks for a relative name beside its playbook first."""
        for rival in self.rivals():
            raise InputError(rival.message)
        return {kind: [os.path.abspath(one) for one in paths] for kind, paths in self.files.items()}

    def in_regions(self) -> list[str]:
        """The path of everything in the folder regions."""
        homes = [os.path.join(self.path, name) for name in self._others if name.lower() == REGIONS]
        return [os.path.join(home, name) for home in filter(os.path.isdir, homes) for name in visible_names(home)]

    def overrides(self) -> list[str]:
        """The files that would override the site's, whether or not it lists their regions."""
        return [file for path in self.in_regions() for file in files_in(path)]

    def refuse_empty(self) -> None:
        if not any(self.files.values()):
            raise InputError(f"{self.path} holds no file of a site, such as flavors.yml. Name a site's folder.")

    def rivals(self) -> Iterator[Finding]:
        """To join the two, or to choose one, would each be a guess, and prune would act on it."""
        for paths in self.files.values():
            for path in paths[1:]:
                text = f"{os.path.basename(paths[0])} is another spelling of this file. Join the two, or remove one."
                yield Finding(Code.DUPLICATE_NAME, None, text, subject=path, file=path)

    def strays(self, used: Collection[str]) -> Iterator[Finding]:
        """`used`: files that the site's own files, or the options, name."""
        known = set(map(os.path.realpath, used))
        for name in self._others:
            path = os.path.join(self.path, name)
            finding = None if os.path.realpath(path) in known else self._stray(name.lower(), os.path.isdir(path))
            if finding:
                yield finding._replace(subject=path, file=path)

    def _stray(self, name: str, is_folder: bool) -> Finding | None:
        extension = name.rpartition(".")[2]
        holds_data, kind = not is_folder and is_data(name), kind_meant(name)
        if kind is None:
            later = _meant_among(name, _LATER)
            meant = f"{later}.yml" if later else None
            fix = did_you_mean(meant, f"The names are {', '.join(KINDS)}.")
            finding = Finding(
                Code.UNKNOWN_FILE, None, f"no file of a site has this name, so it is not read. {fix}", meant
            )
            is_instead = later and not self.files[later] and is_data(name.removesuffix(".txt"))
            return finding if holds_data or is_instead else None
        if (self.files[kind] and not holds_data) or extension in _PROSE:
            return None  # a backup, the spreadsheet behind it, or its manual
        meant = f"{kind}.yml"
        if is_folder:
            return Finding(Code.UNKNOWN_FILE, None, f"a folder is not read. Put what it holds into {meant}.", meant)
        if self.files[kind]:
            fix = f"Move what it holds to {os.path.basename(self.files[kind][0])}, or start its name with a dot."
        elif extension in _TABLES:
            meant = f"{kind}.{extension}" if kind == FLAVORS else meant
            fix = f"Did you mean {meant}?" if kind == FLAVORS else f"Only flavors can be a table: write {meant}."
        else:
            meant = f"{kind}.{extension}" if holds_data else meant
            fix = f"Did you mean {meant}?"
        return Finding(Code.MISTYPED_FILE, None, f"a file of this name is not read. {fix}", meant)


def files_of(path: str) -> dict[str, list[str]]:
    return Folder(path).absolute_files()


def files_in(path: str) -> list[str]:
    """A site's files in what may be no folder of a site at all."""
    try:
        return list(chain(*Folder(path).files.values()))
    except InputError:
        return []


def is_data(name: str) -> bool:
    return name.lower().rpartition(".")[2] in (*_STRUCTURED, *_TABLES)


def kind_meant(name: str) -> str | None:
    return _meant_among(name, _NEAR) or _settings_meant(name)


def _meant_among(name: str, kinds: Mapping[str, str]) -> str | None:
    words = (closest(squashed(stem), kinds) for stem in (name.rpartition(".")[0], name.partition(".")[0]))
    return next((kinds[word] for word in words if word), None)


def _settings_meant(name: str) -> str | None:
    """Other tools have settings too, and a settings.prod.yml is for -e."""
    stem, _, rest = name.lower().partition(".")
    return closest(squashed(stem), [SETTINGS], most=1) if rest.partition(".")[0] in _STRUCTURED else None


def _version(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns


def visible_names(path: str) -> list[str]:
    if not path.strip():
        raise InputError("No site is named. Name its folder, in a playbook with -e site=DIR.")
    try:
        names = os.listdir(path)
    except NotADirectoryError:
        raise InputError(f"{path} is a file, and a site is a folder. Name the folder that holds it.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(
            f"The site {path} cannot be read ({cause}). Name a folder, absolute or from {os.getcwd()}."
        ) from None
    if len(names) > MOST_FILES:
        raise InputError(f"{path} holds more than the limit of {MOST_FILES:,} files. Give the site its own folder.")
    # Editors and Office keep their locks under these names.
    return sorted(name for name in names if not name.startswith((".", "#", "~")))
