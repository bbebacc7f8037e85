"""Write files that outlast a kill or a power cut, and that only their owner can read."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any


def write_json(path: Path, data: Any) -> None:
    """A reader finds the old content or the new, never a part."""
    draft = path.with_suffix(".draft")
    _write(draft, "w", json.dumps(data, indent=2))
    draft.replace(path)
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
