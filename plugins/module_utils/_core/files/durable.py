"""Write files that outlast a kill or a power cut, and that by default only their owner can read."""

from __future__ import annotations

import errno
import json
import os
import tempfile
from pathlib import Path
from typing import Any


def require_writable(folder: Path) -> None:
    """Raises an OSError unless the folder can be written or made. It creates nothing, so check mode can ask."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, "not a writable folder", str(nearest))


def write_json(path: Path, data: Any) -> None:
    """A reader finds the old content or the new, never a part."""
    draft = path.with_suffix(".draft")
    _write(draft, "w", json.dumps(data, indent=2))
    draft.replace(path)
    sync_folder(path.parent)


def write_bytes(path: Path, content: bytes, mode: int = 0o600) -> None:
    """As write_json. The draft is hidden, so that no program which reads a whole folder takes it."""
    handle, draft = tempfile.mkstemp(".draft", f".{path.name}-", path.parent)
    try:
        with open(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(handle, mode)
            os.fsync(handle)
        os.replace(draft, path)
    except OSError:
        os.unlink(draft)
        raise
    sync_folder(path.parent)


def append_json_line(path: Path, data: Any) -> None:
    _write(path, "a", json.dumps(data))
    sync_folder(path.parent)


def _write(path: Path, mode: str, text: str) -> None:
    with open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{text}\n")
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path | str) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
