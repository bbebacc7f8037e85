"""The only code that writes reports."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, RackwrightError
from ..files.durable import write_bytes
from ..plan import PartChange
from .model import visible


def paths_of(names: Mapping[str, str | None]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for kind, stated in names.items():
        name = (stated or "").strip()
        if not name:
            continue
        if not name.isprintable():
            raise InputError(f"{kind}: {visible(name)} holds a control character. Give a file's path.")
        given = os.path.expanduser(name)
        if name.endswith("/") or (os.path.exists(given) and not os.path.isfile(given)):
            raise InputError(f"{kind}: {name} is not a regular file. Give a file's path.")
        path = Path(os.path.realpath(given))  # a link stays a link
        if path in paths.values():
            raise InputError(f"{kind}: {name} is also the file of another report. Give each its own.")
        paths[kind] = path
    return paths


def write_report(path: Path, content: bytes, *, is_watched: bool) -> list[PartChange]:
    """The time of a watched file tells its reader whether the runs still go on."""
    try:
        old = path.read_bytes() if path.exists() else None
        if old == content:
            if is_watched:
                os.utime(path)
            return []
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, content, _usual_mode() if old is None else stat.S_IMODE(path.stat().st_mode))
    except OSError as error:
        raise RackwrightError(f"{path} cannot be written ({error.strerror}). Give another path.") from None
    return [PartChange(str(path), {} if old is None else _described(old), _described(content))]


def _usual_mode() -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return 0o666 & ~umask


def _described(content: bytes) -> dict[str, Any]:
    return {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
