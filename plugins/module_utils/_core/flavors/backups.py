"""The record of a flavor that is saved before it is deleted. See "Backups" in docs/flavors.md for the format."""

from __future__ import annotations

import fcntl
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from ..errors import RackwrightError
from ..files.durable import require_writable, write_json
from ..findings import errors_in
from .entry import parse_flavor
from .model import BLANK, Flavor

FORMAT = 1


@dataclass(frozen=True)
class Backup:
    before: Flavor
    after: Flavor | None  # None: deleted for good


class Backups:
    """One folder a cloud. A replacement's record is in pending/ until the flavor is whole again."""

    def __init__(self, directory: str, compute_url: str) -> None:
        self._url = compute_url
        self.folder = Path(directory).expanduser() / _slug(_without_project(compute_url))
        self._pending = self.folder / "pending"
        self._lock: IO[str] | None = None

    def lock(self) -> None:
        """Held until the process ends, so that a second run does not "finish" a replacement that is under way."""
        if self._lock:
            return
        with self._files():
            self._pending.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = (self.folder / "lock").open("a")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RackwrightError(f"Another run is replacing flavors and holds {self.folder}. Wait for it.") from None

    def unlock(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None

    def pending(self) -> list[Backup]:
        with self._files():
            return [_read(path) for path in sorted(self._pending.glob("*.json"))]

    def check_writable(self) -> None:
        """For check mode, which must create nothing."""
        with self._files():
            require_writable(self._pending)

    def save(self, backup: Backup) -> None:
        record = {
            "format": FORMAT,
            "compute_url": self._url,
            "saved_at": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "before": backup.before.as_entry(),
            "after": backup.after.as_entry() if backup.after else None,
        }
        path = self.pending_path(backup.before.name) if backup.after else self._archive_path(backup.before.name)
        with self._files():
            write_json(path, record)

    def close(self, name: str) -> None:
        """The flavor is whole. Its record stays, as history."""
        with self._files():
            if self.pending_path(name).exists():
                self.pending_path(name).replace(self._archive_path(name))

    def pending_path(self, name: str) -> Path:
        return self._pending / f"{_slug(name)}.json"

    def _archive_path(self, name: str) -> Path:
        return self.folder / f"{_slug(name)}.{datetime.now(timezone.utc):%Y%m%dT%H%M%S.%fZ}.json"

    @contextmanager
    def _files(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"{error.filename or self.folder}: {error.strerror}"
            text = f"Backups of flavors cannot be kept ({cause}). Set backup_dir to a writable folder."
            raise RackwrightError(text) from None


def _read(path: Path) -> Backup:
    way_out = "Check that its flavor is whole, then move the file away."
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT:
            raise RackwrightError(f"The backup {path} has format {record['format']}. Use the release that wrote it.")
        return Backup(_whole_flavor(record["before"]), _whole_flavor(record["after"]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise RackwrightError(f"The backup {path} is damaged. {way_out}") from None


def _whole_flavor(entry: Any) -> Flavor:
    flavor, findings = parse_flavor(entry, "", {})
    if errors_in(findings) or not (flavor.id and flavor.vcpus and flavor.ram):
        raise ValueError(entry)
    return flavor.over(BLANK)


def _without_project(url: str) -> str:
    """Some catalogs end Nova's URL with the project's ID, and another project's admin must find the same folder."""
    parts = urlsplit(url)
    return parts.netloc + re.sub(r"/v2(\.1)?(/.*)?$", "", parts.path)


def _slug(text: str) -> str:
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', text)[:60]}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
