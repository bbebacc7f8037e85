"""The local history of deleted flavors, and the pending records of format 1. See "Backups" in docs/flavors.md."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path

from ...errors import RackwrightError
from ...files.durable import require_writable, write_json
from ...files.locks import is_locked
from ...files.versioned import Format
from ...services.nova import root_of
from ..model import Flavor, from_stored
from ..records import Record

_FORMAT = Format(
    1,
    lambda stored: Record(from_stored(stored["after"]), from_stored(stored["before"])),
    "Check that its flavor is whole, then move the file away.",
)


class Backups:
    """One folder for each URL of a Nova. Earlier releases kept the record of an open replacement in its pending/."""

    def __init__(self, directory: str, compute_urls: Sequence[str]) -> None:
        """The first URL is the one in use. The others lead to the same Nova."""
        self._url = compute_urls[0]
        self._root = Path(os.path.expanduser(directory))
        self._folders = list(dict.fromkeys(self._root / _slug(root_of(url)) for url in compute_urls))
        self.folder = self._folders[0]

    def check_writable(self) -> None:
        with self._files():
            require_writable(self.folder)

    def save(self, before: Flavor, after: Flavor | None) -> None:
        record = {
            "format": _FORMAT.version,
            "compute_url": self._url,
            "saved_at": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "before": before.as_entry(),
            "after": after.as_entry() if after else None,
        }
        with self._files():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_json(_history_path(self.folder, before.name), record)

    def pending(self) -> dict[str, Record]:
        with self._files():
            paths = sorted((path for folder in self._folders for path in _pending_in(folder)), key=os.path.getmtime)
            for folder in {path.parent.parent for path in paths}:
                if is_locked(folder / "lock"):  # a run of an earlier release holds this lock, and knows no other
                    raise RackwrightError(f"Another run is replacing flavors and holds {folder}. Wait for it.")
            records = (_FORMAT.load(path.read_bytes(), f"The backup {path}") for path in paths)
            return {record.name: record for record in records}

    def pending_elsewhere(self, name: str) -> list[Path]:
        """Those under a URL of which we cannot tell whether it leads to this Nova."""
        with suppress(OSError):
            paths = self._root.glob(f"*/pending/{_slug(name)}.json")
            return sorted(path for path in paths if path.parent.parent not in self._folders)
        return []

    def close(self, name: str) -> None:
        """The flavor is made good. Its pending record becomes history."""
        for folder in self._folders:
            path = folder / "pending" / f"{_slug(name)}.json"
            try:
                if os.path.exists(path):
                    path.replace(_history_path(folder, name))
            except OSError as error:
                text = f"{name} is made good, but {path} cannot be moved ({error.strerror}). Remove that file."
                raise RackwrightError(text) from None

    @contextmanager
    def _files(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"{error.filename or self.folder}: {error.strerror}"
            text = f"Backups of flavors cannot be kept ({cause}). Set backup_dir to a writable folder."
            raise RackwrightError(text) from None


def _pending_in(folder: Path) -> list[Path]:
    """A folder that is there and cannot be read is not an empty one."""
    pending = folder / "pending"
    return [path for path in pending.iterdir() if path.suffix == ".json"] if os.path.isdir(pending) else []


def _history_path(folder: Path, name: str) -> Path:
    return folder / f"{_slug(name)}.{datetime.now(timezone.utc):%Y%m%dT%H%M%S.%fZ}.json"


def _slug(text: str) -> str:
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', text)[:60]}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
