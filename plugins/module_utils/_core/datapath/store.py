"""The state folder: the settings that the reconciler works from, and the locks that keep writers apart."""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import RackwrightError
from ..files.durable import write_bytes
from ..plan import PartChange

FORMAT = 1
DEFAULT_FOLDER = "/var/lib/rackwright/metadata"
SETTINGS, RECONCILER_LOCK = "settings.json", "reconciler.lock"
_SECRET = "metadata_proxy_shared_secret"


def load(folder: Path) -> dict[str, Any] | None:
    """None on a host that has no datapath."""
    path = folder / SETTINGS
    try:
        stored = json.loads(path.read_bytes())
        version = stored["format"]
        options = dict(stored["options"]) if version == FORMAT else {}
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unusable(path, error) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise damaged(folder) from None
    if version != FORMAT:
        raise RackwrightError(
            f"{path} has format {version!r}, and this release reads {FORMAT}. Upgrade the collection."
        )
    return options


def plan_save(folder: Path, options: Mapping[str, Any]) -> list[PartChange]:
    before = load(folder) or {}
    differing = [name for name in sorted({*before, *options}) if before.get(name) != options.get(name)]
    sides = [_described(side, differing, age) for side, age in ((before, "old"), (options, "new"))]
    return [PartChange(str(folder / SETTINGS), *sides)] if differing else []


def save(folder: Path, options: Mapping[str, Any]) -> None:
    try:
        write_bytes(folder / SETTINGS, json.dumps({"format": FORMAT, "options": options}, indent=1).encode())
    except OSError as error:
        raise unusable(folder / SETTINGS, error) from None


class Turn:
    """The modules and the reconciler take turns, by a lock on the folder. Without one there is nobody to wait for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._handle: int | None = None

    def __enter__(self) -> Turn:
        self._lock()
        return self

    def __exit__(self, *_: object) -> None:
        if self._handle is not None:
            os.close(self._handle)

    def make_folder(self) -> None:
        if self._handle is None:
            try:
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise unusable(self._folder, error) from None
            self._lock()

    def _lock(self) -> None:
        try:
            self._handle = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)
        except FileNotFoundError:
            return
        except OSError as error:
            raise unusable(self._folder, error) from None
        fcntl.flock(self._handle, fcntl.LOCK_EX)


def claim_reconciler(folder: Path) -> int | None:
    """A lock to hold for life, or None if another reconciler has it. Call it in one's turn."""
    handle = os.open(folder / RECONCILER_LOCK, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        return None
    return handle


def reconciler_runs(folder: Path) -> bool:
    """Call it in one's turn, or a reconciler that starts just now would take this look for a rival."""
    with suppress(FileNotFoundError), open(folder / RECONCILER_LOCK, "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def damaged(folder: Path) -> RackwrightError:
    return RackwrightError(f"{folder / SETTINGS} is damaged. Delete it, and run metadata_datapath again.")


def unusable(path: Path, error: OSError) -> RackwrightError:
    return RackwrightError(f"{path} cannot be used ({error.strerror}). Use become, and check state_dir and its disk.")


def _described(options: Mapping[str, Any], names: list[str], age: str) -> dict[str, Any]:
    side = {name: options[name] for name in names if name in options}
    if _SECRET in side:
        side[_SECRET] = f"(the {age} one)"
    if side.get("ports") is not None:
        side["ports"] = f"(the {age} list, of {len(side['ports'])})"
    return side
