"""Write files that outlast a kill or a power cut, and that by default only their owner can read."""

from __future__ import annotations

import errno
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO


def require_writable(folder: Path) -> None:
    """Raises an OSError unless the folder can be written or made. It creates nothing, so check mode can ask."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, "not a writable folder", str(nearest))


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Gives an empty file that takes the path's place at the end, so that a reader never finds a part.

    The draft is hidden, so that no program which reads a whole folder takes it. After an error it is removed.
    """
    handle, draft = tempfile.mkstemp(".draft", f".{path.name[:100]}-", path.parent)
    try:
        yield Path(draft)
        os.fsync(handle)
        os.replace(draft, path)
    finally:
        os.close(handle)
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)


def open_draft(draft: Path) -> BinaryIO:
    """The folder may belong to a service, which must not lead root's write elsewhere with a link."""
    return open(os.open(draft, os.O_WRONLY | os.O_NOFOLLOW), "wb")


def write_bytes(path: Path, content: bytes, mode: int = 0o600) -> None:
    with drafted(path) as draft, open_draft(draft) as file:
        file.write(content)
        os.fchmod(file.fileno(), mode)


def write_json(path: Path, data: Any) -> None:
    write_bytes(path, f"{json.dumps(data, indent=2)}\n".encode())


def append_json_line(path: Path, data: Any) -> None:
    with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{json.dumps(data)}\n")
        file.flush()
        os.fsync(file.fileno())
    sync_folder(path.parent)


def sync_folder(folder: Path | str) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    except OSError as error:
        if error.errno != errno.EINVAL:  # not every file system can sync a folder
            raise
    finally:
        os.close(handle)
