"""The local history of flavors, and the pending records of format 1. See "Backups" in docs/flavors.md."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ...cloud import root_of
from ...codes import Code
from ...errors import InputError, RackwrightError, RecordError
from ...files.durable import require_writable, write_json
from ...files.locks import is_locked
from ...files.versioned import Format
from ...findings import Finding
from ..model import Flavor, from_stored
from ..plan import Cause
from ..records import Record

_FORMAT = Format(
    1,
    lambda stored: Record(from_stored(stored["after"]), from_stored(stored["before"])),
    "Check that its flavor is whole, then move the file away.",
)
_LARGEST = 2**24  # bytes


@dataclass(frozen=True)
class Backup:
    id: str
    path: Path = field(compare=False)
    saved_at: datetime
    cause: Cause
    flavor: Flavor = field(compare=False)
    after: Flavor | None = field(compare=False)
    source: str  # its cloud, in words
    is_foreign: bool

    def as_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.flavor.name,
            "saved_at": self.saved_at.isoformat(),
            "cause": self.cause.value,
            "flavor": self.flavor.as_entry(),
            "source": self.source,
            "foreign": self.is_foreign,
            "path": str(self.path),
        }


class Backups:
    """One folder for each URL of a Nova. Earlier releases kept the record of an open replacement in its pending/."""

    def __init__(self, directory: str, compute_urls: Sequence[str], identity: Mapping[str, str] | None = None) -> None:
        """The first URL is the one in use, and the others lead to the same Nova. See Nova.identity for the rest."""
        self._url = compute_urls[0]
        self._roots = set(map(root_of, compute_urls))
        self._identity = identity or {}
        self.root = Path(os.path.expanduser(directory))
        self._folders = list(dict.fromkeys(self.root / _slug(root_of(url)) for url in compute_urls))
        self.folder = self._folders[0]

    def check_writable(self) -> None:
        with self._files():
            require_writable(self.folder)

    def save(self, before: Flavor, after: Flavor | None, cause: Cause) -> None:
        record = {
            "format": _FORMAT.version,
            "compute_url": self._url,
            **self._identity,
            "cause": cause.value,
            "saved_at": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "before": before.as_entry(),
            "after": after.as_entry() if after else None,
        }
        with self._files():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_json(_history_path(self.folder, before.name), record)

    def ends_with(self, before: Flavor, after: Flavor | None) -> bool:
        """Whether the flavor's newest backup is of this very change."""
        with self._files():
            paths = sorted(self.folder.glob(f"{_slug(before.name)}.*.json"))
        with suppress(RecordError):
            return any((last.flavor, last.after) == (before, after) for last in map(self.read, paths[-1:]))
        return False

    def paths(self) -> list[Path]:
        """Of every cloud."""
        try:
            folders = [path for path in self.root.iterdir() if path.is_dir()] if os.path.lexists(self.root) else []
            saved = [path for folder in folders for path in folder.iterdir() if path.suffix == ".json"]
            return sorted([*saved, *(path for folder in folders for path in _pending_in(folder))])
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}"
            raise InputError(f"The backups cannot be listed ({cause}). Check backup_dir and its owner.") from None

    def is_of(self, path: Path, name: str) -> bool:
        """By its place alone, for a file that cannot be read."""
        return path.parent in self._folders and path.name.startswith(f"{_slug(name)}.")

    def read(self, path: Path) -> Backup:
        try:
            is_sound = path.is_file() and path.stat().st_size <= _LARGEST
            content = path.read_bytes() if is_sound else None
        except OSError as error:
            raise RecordError(f"The backup {path} cannot be read ({error.strerror}). Check its owner.") from None
        if content is None:
            raise RecordError(f"{path} is not the file of a backup. Give a backup's ID, or the path of its file.")
        way_out = "Mend it, or move it away."
        return Format(_FORMAT.version, lambda data: self._parse(path, data), way_out).load(
            content, f"The backup {path}"
        )

    def _parse(self, path: Path, stored: Mapping[str, Any]) -> Backup:
        """Earlier releases stored neither the cause nor the identity."""
        after = None if stored["after"] is None else from_stored(stored["after"])
        url, saved_at = stored["compute_url"], datetime.fromisoformat(stored["saved_at"])
        is_other = any(stored.get(key, value) != value for key, value in self._identity.items() if key != "cloud")
        names = [f"{key} {stored[key]}" for key in ("cloud", "region") if stored.get(key)]
        digest = hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()
        return Backup(
            id=f"b{digest[:9]}",  # with a letter, so that YAML never reads it as a number
            path=path,
            saved_at=saved_at.replace(tzinfo=saved_at.tzinfo or timezone.utc).astimezone(timezone.utc),
            cause=Cause(stored.get("cause", "replace" if after else "delete")),
            flavor=from_stored(stored["before"]),
            after=after,
            source=", ".join([*names, url]),
            is_foreign=is_other or root_of(url) not in self._roots,
        )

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
            paths = self.root.glob(f"*/pending/{_slug(name)}.json")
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


class History:
    """The backups of every cloud in one folder, newest first."""

    def __init__(self, store: Backups) -> None:
        self._store, self.root = store, str(store.root)
        self._damaged: dict[Path, str] = {}
        found = filter(None, map(self._read, store.paths()))
        self.backups = sorted(found, key=lambda backup: (backup.saved_at, backup.path.name), reverse=True)

    @property
    def findings(self) -> list[Finding]:
        causes = self._damaged.values()
        return [Finding(Code.UNREADABLE_FILE, None, text, subject="backups", lenient=True) for text in causes]

    def open(self, path: str) -> Backup:
        return self._store.read(Path(os.path.expanduser(path)))

    def refuse_damaged(self, name: str, newer_than: Backup | None) -> None:
        """An older backup must not pass for the newest. The names of a flavor's files sort by time."""
        for path, cause in self._damaged.items():
            if self._store.is_of(path, name) and (newer_than is None or path.name > newer_than.path.name):
                raise InputError(f"{cause} It is the newest of {name}. To take an older one, name that as backup.")

    def _read(self, path: Path) -> Backup | None:
        try:
            return self._store.read(path)
        except RecordError as error:
            self._damaged[path] = str(error)
            return None


def _pending_in(folder: Path) -> list[Path]:
    """A folder that is there and cannot be read is not an empty one."""
    pending = folder / "pending"
    return [path for path in pending.iterdir() if path.suffix == ".json"] if os.path.isdir(pending) else []


def _history_path(folder: Path, name: str) -> Path:
    return folder / f"{_slug(name)}.{datetime.now(timezone.utc):%Y%m%dT%H%M%S.%fZ}.json"


def _slug(text: str) -> str:
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', text)[:60]}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
