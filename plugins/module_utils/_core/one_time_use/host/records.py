"""What a compute host remembers of each device, and the lock under which that is read and written."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import RackwrightError, RecordError
from ...files.durable import append_json_line, require_writable, sync_folder, write_json
from ...files.locks import locked
from ...files.versioned import Format
from ..model.addresses import pci_address
from ..model.devices import Device

FORMAT = 1
BEGUN = "begun"
CLEANED = "cleaned"
FAILED = "failed"
UNFIT = "unfit"
OUTCOMES = (BEGUN, CLEANED, FAILED, UNFIT)
LOCK_WAIT = 5.0  # seconds: longer than another run needs for looking, far shorter than a cleaning


class LockedError(RackwrightError):
    pass


class Sighting(NamedTuple):
    """The newest state of the provider that any scan has brought to this host."""

    uuid: str
    generation: int
    surveyed_at: str
    held_as: str | None  # the UUID under which it was last seen on hold


class Cleaning(NamedTuple):
    uuid: str
    generation: int
    outcome: str
    driver: str | None  # the binding to restore
    driver_override: str | None
    details: dict[str, Any]


class InPool(NamedTuple):
    uuid: str
    generation: int
    reason: str  # released or adopted


@dataclass(frozen=True)
class Record:
    seen: Sighting
    cleaning: Cleaning | None = None
    in_pool: InPool | None = None

    def as_dict(self) -> dict[str, Any]:
        return {name: part and part._asdict() for name, part in vars(self).items()}


class Records:
    def __init__(self, folder: Path, address: str, *, check_mode: bool) -> None:
        self.folder = folder
        self.path = folder / f"{address}.json"
        self.hold_path = folder / f"{address}.hold"  # apart, so that it outlasts a record that is moved away
        self._address = address
        self._check_mode = check_mode

    @contextmanager
    def locked(self) -> Iterator[int]:
        """Gives the lock's descriptor. Check mode creates nothing, and holds the lock only if it exists."""
        path, handle = self.path.with_suffix(".lock"), -1
        with ExitStack() as stack:
            with self._files():
                if self._check_mode:
                    require_writable(self.folder)
                else:
                    self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not self._check_mode or path.exists():
                    handle = stack.enter_context(locked(path, wait=LOCK_WAIT, create=not self._check_mode))
            yield handle

    def exist(self) -> bool:
        with self._files():
            return self.path.exists()

    def read(self) -> Record | None:
        with self._files():
            return _RECORD.read(self.path)

    def write(self, record: Record) -> None:
        if not self._check_mode:
            with self._files():
                write_json(self.path, {"format": FORMAT, "address": self._address, **record.as_dict()})

    def retire(self) -> None:
        if not self._check_mode:
            with self._files():
                self.hold_path.unlink(missing_ok=True)
                if self.path.exists():
                    self.path.replace(self.path.with_suffix(".retired"))
                sync_folder(self.folder)

    def held_since(self) -> str | None:
        """None without a kept hold. One that cannot be read still holds, and is older than any scan."""
        with self._files():
            try:
                return _HOLD.read(self.hold_path)
            except RecordError:
                return ""

    def keep_hold(self, device: Device) -> None:
        if not self._check_mode:
            with self._files():
                hold = {"provider": device.provider, "uuid": device.uuid, "since": device.surveyed_at}
                write_json(self.hold_path, {"format": FORMAT, **hold})

    def end_hold(self) -> None:
        if not self._check_mode:
            with self._files():
                self.hold_path.unlink(missing_ok=True)

    def add_to_history(self, entry: dict[str, Any]) -> None:
        with self._files():
            append_json_line(self.path.with_suffix(".history.jsonl"), entry)

    @contextmanager
    def _files(self) -> Iterator[None]:
        try:
            yield
        except BlockingIOError:
            raise LockedError("Another run is at work on it, so this one leaves it alone.") from None
        except OSError as error:
            cause = f"{error.filename or self.folder}: {error.strerror}"
            raise RecordError(f"Its record cannot be kept ({cause}). Use become, or set records_dir.") from None


def recorded_addresses(folder: Path) -> set[str]:
    """Raises an OSError if the folder is there and cannot be read."""
    try:
        names = [name.rpartition(".") for name in os.listdir(folder)]
    except FileNotFoundError:
        return set()
    return {stem for stem, _, kind in names if kind in ("json", "hold") and pci_address(stem) == stem}


def _record(stored: Any) -> Record:
    cleaning, in_pool = stored["cleaning"], stored["in_pool"]
    record = Record(
        Sighting(**stored["seen"]),
        None if cleaning is None else Cleaning(**cleaning),
        None if in_pool is None else InPool(**in_pool),
    )
    parts = [part for part in (record.seen, record.cleaning, record.in_pool) if part]
    sound = all(type(part.generation) is int and isinstance(part.uuid, str) for part in parts)
    if not sound or not isinstance(record.seen.surveyed_at, str) or (cleaning and cleaning["outcome"] not in OUTCOMES):
        raise ValueError(stored)
    return record


_RECORD = Format(FORMAT, _record, "When no other run is under way, move it away; the device is then cleaned again.")
_HOLD = Format(FORMAT, lambda stored: str(stored["since"]), "")
