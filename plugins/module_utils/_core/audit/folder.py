"""The only code that writes the files of an exported site."""

from __future__ import annotations

import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.durable import write_bytes
from ..files.limits import MAX_BYTES, too_large

_NEW_MODE = 0o644


@dataclass(frozen=True)
class FileChange:
    name: str
    path: Path
    before: bytes | None
    after: str
    shown: Callable[[bytes], str]  # gives a content without its secrets
    is_addition: bool = False  # all that the file held stays, so both sides may have secrets

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "action": "create" if self.before is None else "update"}

    def diff(self) -> dict[str, str]:
        before = self.shown(self.before) if self.before else ""
        after = self.shown(self.after.encode()) if self.is_addition else self.after
        return {"before_header": str(self.path), "after_header": str(self.path), "before": before, "after": after}


def plan_file(
    folder: Path, name: str, text: str, shown: Callable[[bytes], str], *, is_empty: bool
) -> FileChange | None:
    """An empty list gets no file, unless one is there that would otherwise stay stale."""
    path = folder / name
    if len(text.encode()) > MAX_BYTES:
        raise too_large(str(path))
    before = content_of(path)
    if before is None:
        return None if is_empty else FileChange(name, path, None, text, shown)
    # Git on Windows changes the line endings, and nothing else.
    return None if before.replace(b"\r\n", b"\n") == text.encode() else FileChange(name, path, before, text, shown)


def content_of(path: Path) -> bytes | None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Export to another folder.")
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Export to another folder.") from None


def write_file(change: FileChange) -> None:
    target = change.path.resolve()  # a link stays a link
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = _NEW_MODE if change.before is None else stat.S_IMODE(target.stat().st_mode)
        write_bytes(target, change.after.encode(), mode)
    except OSError as error:
        raise InputError(f"{change.path} cannot be written ({error.strerror}). Export to another folder.") from None
