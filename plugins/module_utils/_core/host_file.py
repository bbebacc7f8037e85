"""The shape that the files for hosts share: settings for every host, and under `hosts` those for some."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from .codes import Code
from .errors import FileError
from .fields import Vocabulary, duplicates_in
from .files.limits import repeated_keys
from .findings import Finding
from .locations import Origin
from .plan import is_pattern, matches_any
from .spelling import did_you_mean, squashed
from .values import Unquoted, shown

MOST_SECTIONS = 10_000
MOST_ENTRIES = 1_000
OTHER_WORDS_FOR_HOSTS = ("host", "groups")

Checked = TypeVar("Checked")


class Shape(NamedTuple):
    role: str
    group: str  # of the inventory, unless a variable names another
    settings: Mapping[str, Sequence[str]]  # each with its other spellings
    shared: Collection[str] = ()  # those that cannot differ by host
    opt_ins: Collection[str] = ()  # variables of the role that a file must not set


class Section(NamedTuple):
    selector: str | None  # a host, a group or a pattern. None: every host
    origin: Origin
    settings: dict[str, Origin]

    def subject(self, name: str) -> str:
        return name if self.selector is None else f"{name} of {self.selector}"

    def values(self) -> dict[str, Any]:
        return {name: origin.data for name, origin in self.settings.items()}


class HostFile:
    """The checks of an area add to `findings` and `origins`."""

    def __init__(self, roots: Sequence[Origin], shape: Shape) -> None:
        source = roots[0].source
        if roots[1:] or not isinstance(roots[0].data, dict):
            names = ", ".join(list(shape.settings)[:5])
            raise FileError(source, f"is not one mapping. Give one, with hosts or with settings such as {names}.")
        self.shape = shape
        self._vocabulary = Vocabulary({**shape.settings, "hosts": OTHER_WORDS_FOR_HOSTS})
        self.findings: list[Finding] = []
        self.origins: list[Origin] = []
        self.common = self._section(None, roots[0]._replace(data=self._as_written(roots[0])))
        self.sections = [self.common, *self._sections(self.common.settings.pop("hosts", None))]
        # So that a host need not try the section of every other.
        self._positions = {section.selector or "": position for position, section in enumerate(self.sections)}
        self._patterns = [selector for selector in self._positions if is_pattern(selector)]

    def for_host(self, host: str, groups: Collection[str]) -> HostFile:
        """A copy with one section, of all that holds for the host: groups and patterns in order, then its own name."""
        named = [self._positions[name] for name in ("all", host, *groups) if name in self._positions]
        matched = [self._positions[pattern] for pattern in self._patterns if matches_any(host, [pattern])]
        chosen = [self.sections[position] for position in sorted({0, *named, *matched})]
        chosen.sort(key=lambda section: section.selector == host)
        file = copy.copy(self)
        file.common = self.common._replace(settings={name: one for it in chosen for name, one in it.settings.items()})
        file.sections, file.findings, file.origins = [file.common], list(self.findings), list(self.origins)
        return file

    def entries(self, section: Section, name: str, most: int = MOST_ENTRIES) -> list[Origin]:
        entries = section.settings[name].entries() if name in section.settings else []
        if len(entries) > most:
            self.refuse(section, name, f"{name} has more than the limit of {most:,} entries. Shorten it.")
            return []
        return entries

    def refuse(self, section: Section, key: str, text: str, suggestion: str | None = None) -> None:
        self.findings.append(Finding(Code.INVALID_FIELD, key, text, suggestion, section.origin.subject))

    def _sections(self, hosts: Origin | None) -> Iterator[Section]:
        if hosts is None:
            return
        if not isinstance(hosts.data, dict) or len(hosts.data) > MOST_SECTIONS:
            text = f"hosts is not a mapping of up to {MOST_SECTIONS:,} hosts or groups. Give each its settings by name."
            self.refuse(self.common, "hosts", text)
            return
        for selector, body in hosts.data.items():
            if selector.startswith("."):
                continue
            if isinstance(body, dict):
                yield self._section(selector, hosts.below(selector).named(f"{hosts.source}, {selector}"))
            else:
                self.refuse(self.common, selector, f"{_key(selector)} under hosts has no settings. Give it a mapping.")

    def _section(self, selector: str | None, origin: Origin) -> Section:
        section = Section(selector, origin, {})
        self.origins.append(origin._replace(layout=origin.layout._replace(fields=self._vocabulary)))
        for word, value in origin.data.items():
            # As in an inventory, a name may have the role's prefix.
            bare = word.lower().removeprefix(f"{self.shape.role}_")
            name = self._vocabulary.field(word) or self._vocabulary.field(bare)
            if word.startswith("."):
                continue
            if name is None:
                self._refuse_unknown(section, word, bare)
            elif selector is not None and name in (*self.shape.shared, "hosts"):
                self.refuse(section, word, f"{name} cannot stand under a host. Move it to the top of the file.")
            elif name in section.settings:
                self.refuse(section, word, f"{name} is given twice, once as {_key(word)}. Keep one.")
            elif value is None:  # often a wrong indent, after which another host's value would count
                self.refuse(section, word, f"{name} is empty. Fill it, or leave it out.")
            else:
                section.settings[name] = origin.below(word)
        return section

    def _refuse_unknown(self, section: Section, word: str, bare: str) -> None:
        """Always an error: it may be a hold, or a setting that protects the host."""
        opt_in = next((name for name in self.shape.opt_ins if squashed(name) == squashed(bare)), None)
        if opt_in:
            variable = f"{self.shape.role}_{opt_in}"
            self.refuse(section, word, f"a file cannot set {opt_in}. Pass the variable {variable} to the run.")
        elif word != _key(word):
            text = f"a key that starts with {shown(_key(word))} is not a setting. End its name with a colon and space."
            self.refuse(section, _key(word), text)
        else:
            meant = self._vocabulary.unknown(bare).suggestion
            fix = did_you_mean(meant, "Remove it, or see docs/sites.md for the settings.")
            self.refuse(section, word, f"{shown(word)} is not a setting. {fix}", meant)

    def _as_written(self, origin: Origin) -> Any:
        """Plain data that Ansible can carry to a host, in which 0x144d and 0000:03:00.0 are still text."""
        data = origin.data
        if not isinstance(data, (dict, list)):
            return data.text if isinstance(data, Unquoted) else data
        if isinstance(data, list):
            return list(map(self._as_written, origin.entries()))
        if repeated_keys(data):
            steps = (f"entry {step + 1}" if isinstance(step, int) else step for step in origin.path[1:])
            self.origins.append(origin.named(", ".join([origin.source, *steps])))
            self.findings += [finding.about(self.origins[-1].subject) for finding in duplicates_in(data)]
        return {key: self._as_written(origin.below(key)) for key in data}


@dataclass(frozen=True)
class HostFileKind(Generic[Checked]):
    """What an area knows of its file in a site."""

    shape: Shape
    check: Callable[[HostFile], Checked]  # adds to the file's findings
    variables: Callable[[Mapping[str, Any]], dict[str, Any]]  # from one host's settings to those of the role


def _key(word: str) -> str:
    """With no colon, or no space after it, a key has swallowed its value, which may be a secret."""
    return re.split(r"[:=]|(?<=secret)\s", word, flags=re.IGNORECASE)[0]
