"""The OpenStack releases that the collection knows, and how a rule says which of them it holds for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from .codes import ERROR
from .errors import InputError
from .findings import Finding
from .spelling import closest
from .values import as_text, shown


class Release(IntEnum):
    """The value is Nova's major version."""

    CARACAL = 29
    DALMATIAN = 30
    EPOXY = 31
    FLAMINGO = 32
    GAZPACHO = 33
    HIBISCUS = 34

    @property
    def number(self) -> str:
        years, half = divmod(self - Release.CARACAL, 2)
        return f"{2024 + years}.{half + 1}"

    @property
    def upgrades(self) -> list[Release]:
        """An upgrade may skip a release only from the first of one year to the first of the next."""
        return [one for one in Release if 0 < one - self <= (2 if self.number.endswith(".1") else 1)]


OLDEST, NEWEST = min(Release), max(Release)


@dataclass(frozen=True)
class Span:
    """The releases that have something, from `since` up to and with `until`."""

    since: Release = OLDEST
    until: Release = NEWEST

    def __contains__(self, release: Release) -> bool:
        return self.since <= release <= self.until

    def lacked_by(self, release: Release) -> str:
        """Goes on from the name of the thing."""
        if release < self.since:
            return f"needs OpenStack {self.since.number} or later"
        return f"ends with OpenStack {self.until.number}"


ALWAYS = Span()


class Target(NamedTuple):
    """The releases to check against: one, or those that a cloud's services cannot tell apart."""

    releases: tuple[Release, ...]
    source: str  # stated, detected or assumed
    findings: tuple[Finding, ...] = ()  # of the release itself, which the caller must report
    unrefuted: tuple[Release, ...] = ()  # what the cloud may be, where it cannot confirm the stated release

    @property
    def possible(self) -> tuple[Release, ...]:
        """A write must be safe on each of these, since a stated release can be wrong."""
        return self.unrefuted or self.releases

    @property
    def label(self) -> str:
        return numbers_of(self.releases)

    def as_result(self) -> dict[str, str]:
        return {"release": self.label, "release_source": self.source}

    def judge(self, check: Callable[[Release], Iterable[Finding]]) -> list[Finding]:
        """What only some of the releases have to say becomes a warning that names them."""
        verdicts = {release: list(check(release)) for release in self.releases}
        if len(verdicts) == 1:
            return verdicts[self.releases[0]]
        topics = {release: set(map(_topic, findings)) for release, findings in verdicts.items()}
        merged = []
        for release in reversed(self.releases):
            for finding in verdicts[release]:
                holders = [one for one in self.releases if _topic(finding) in topics[one]]
                if release == holders[-1]:
                    merged.append(finding if len(holders) == len(verdicts) else self._in_doubt(finding, holders))
        return merged

    def _in_doubt(self, finding: Finding, holders: Sequence[Release]) -> Finding:
        doubt = f"That holds on {numbers_of(holders, 'and')}, and the cloud is {self.label}: set openstack_release."
        return finding._replace(text=f"{finding.text} {doubt}", lenient=True)


ASSUMED = Target((NEWEST,), "assumed")


@dataclass(frozen=True)
class ForRelease:
    release: Any = None

    @cached_property
    def stated_release(self) -> Release | None:
        return release_named(self.release)

    @property
    def offline_target(self) -> Target:
        return Target((self.stated_release,), "stated") if self.stated_release else ASSUMED


def release_named(value: object) -> Release | None:
    """None for a blank. OpenStack-Ansible's inventory has its own version, which starts with Nova's, or `undefined`."""
    text = as_text(value)
    if value in (None, [], {}) or (text is not None and text.strip() in ("", "undefined")):
        return None
    known = {word: one for one in Release for word in (one.number, one.name.lower())}
    words = re.split(r"[\s()]+", re.sub(r"^(stable|unmaintained)/", "", (text or "").strip().lower()).rstrip(")"))
    if version := re.fullmatch(r"(\d\d)\.\d+\.\d+\S*", words[0]):
        words[0] = next((one.number for one in Release if one == int(version[1])), "")
    named = {known.get(word) for word in words}
    if len(named) == 1 and (release := named.pop()):
        return release
    meant = closest(words[0], [word for word in known if word.isalpha()])
    supported = ", ".join(f"{one.number} ({one.name.lower()})" for one in Release)
    raise InputError(
        f"release is {shown(value)}, which is no supported OpenStack release. "
        f"{f'Did you mean {meant}? ' if meant else ''}Set release, or openstack_release, to one of {supported}. "
        "For any other cloud, leave it blank.",
        key="release",
    )


def numbers_of(releases: Sequence[Release], conjunction: str = "or") -> str:
    *others, last = (one.number for one in releases)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _topic(finding: Finding) -> tuple[object, ...]:
    """A key that every release refuses is an error, even if each has a reason of its own."""
    return finding.subject, finding.key, finding.path, finding.severity == ERROR or finding.code
