"""Bring files and links of the guest to a wanted content. None means that there is to be none."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...errors import RackwrightError
from ...files.durable import write_bytes
from ...plan import PartChange
from .system import System


class Link(NamedTuple):
    target: str


def plan_files(system: System, wanted: Mapping[str, str | Link | None]) -> list[PartChange]:
    changes = []
    for name, content in wanted.items():
        path = system.own_path(name)
        after = {} if content is None else {"link": content.target} if isinstance(content, Link) else _lines(content)
        try:
            before = _found(path)
        except OSError as error:
            raise RackwrightError(f"{path} cannot be read ({error.strerror}). Check it, and run as root.") from None
        if before != after:
            changes.append(PartChange(name, before, after))
    return changes


def write_file(system: System, change: PartChange) -> None:
    path = system.path(change.name)
    try:
        if change.after:
            path.parent.mkdir(parents=True, exist_ok=True)
        if "lines" in change.after:
            write_bytes(path, "\n".join(change.after["lines"]).encode(), 0o644)
        else:
            path.unlink(missing_ok=True)
        if "link" in change.after:
            path.symlink_to(change.after["link"])
    except OSError as error:
        raise RackwrightError(f"{path} cannot be written ({error.strerror}). Check it, and run as root.") from None


def _found(path: Path) -> Mapping[str, object]:
    if path.is_symlink():
        return {"link": os.readlink(path)}
    if not path.exists():
        return {}
    content = path.read_bytes()
    return {"bytes": len(content)} if b"\0" in content else _lines(content.decode(errors="replace"))


def _lines(text: str) -> Mapping[str, object]:
    return {"lines": text.split("\n")}
