"""The tags that a domain is to have, and the writes that give them to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Union

from ...plan import PartChange
from ...services.libvirt import Domain
from ...values import shown


@dataclass(frozen=True)
class Entry:
    """The device has to answer to all of `names`."""

    names: Mapping[str, str]
    tags: tuple[str, ...]
    vlan: int | None = None
    vf_trusted: bool | None = None

    @property
    def label(self) -> str:
        return " and ".join(f"{field} {shown(value)}" for field, value in self.names.items())

    @property
    def facts(self) -> dict[str, Any]:
        """What the XML cannot know about a NIC."""
        return {
            name: value for name, value in (("vlan", self.vlan), ("vf_trusted", self.vf_trusted)) if value is not None
        }

    def as_dict(self) -> dict[str, Any]:
        return {**self.names, "tags": list(self.tags), **self.facts}


class Wanted(NamedTuple):
    name: str
    entries: Sequence[Entry]
    absent: bool


class Settings(NamedTuple):
    prune: bool
    force: bool
    fw_cfg: bool | None
    fw_cfg_dir: Path
    is_local: bool


@dataclass(frozen=True)
class TagsWrite(PartChange):
    domain: Domain
    xml: str | None
    live: bool


@dataclass(frozen=True)
class FileWrite(PartChange):
    """The file for fw_cfg, by its path for QEMU. Its content is `after`."""

    path: Path


@dataclass(frozen=True)
class EntryWrite(PartChange):
    """The domain's entry that names that file."""

    domain: Domain
    path: str | None


Write = Union[TagsWrite, FileWrite, EntryWrite]
