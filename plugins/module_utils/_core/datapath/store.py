"""The state folder: the settings that the reconciler works from, and the locks that keep writers apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..errors import RackwrightError, RecordError
from ..files import locks
from ..files.durable import write_json
from ..files.versioned import Format
from ..options import options_from
from ..plan import PartChange
from .model import Settings
from .options import SECRET, DatapathOptions
from .parse.reader import OptionReader
from .parse.settings import parse_settings

SETTINGS, RECONCILER_LOCK = "settings.json", "reconciler.lock"
_FORMAT = Format(
    1, lambda stored: options_from(DatapathOptions, stored["options"]), "Delete it, and run metadata_datapath again."
)


def load(folder: Path) -> DatapathOptions | None:
    """None on a host that has no datapath. An option that is newer than the file takes its default."""
    try:
        return _FORMAT.read(folder / SETTINGS)
    except OSError as error:
        raise unusable(folder / SETTINGS, error) from None


def settings_of(stored: DatapathOptions, folder: Path) -> Settings:
    reader = OptionReader(replace(stored, state_dir=str(folder.absolute())))
    damaged = RecordError(f"{folder / SETTINGS} is damaged. {_FORMAT.way_out}")
    if stored.metadata_proxy_shared_secret is None:  # every release stores it, and it has no default
        raise damaged
    try:
        settings = parse_settings(reader)
    except (AttributeError, TypeError):  # a value of another type
        raise damaged from None
    reader.require_usable(f" in {folder / SETTINGS}")
    return settings


def usable_settings(folder: Path) -> Settings | None:
    """For work that a damaged file must not hold up."""
    with suppress(RackwrightError):
        stored = load(folder)
        return settings_of(stored, folder) if stored else None
    return None


def files_of(folder: Path) -> list[Path]:
    """The settings come first."""
    settings = usable_settings(folder)
    metrics = [settings.metrics_file] if settings and settings.metrics_file else []
    return [folder / SETTINGS, folder / RECONCILER_LOCK, *metrics]


def delete(paths: Iterable[Path]) -> None:
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise unusable(path, error) from None


def plan_save(folder: Path, options: DatapathOptions) -> list[PartChange]:
    stored = load(folder)
    before, after = _as_stored(stored) if stored else {}, _as_stored(options)
    differing = [name for name in sorted(after) if before.get(name) != after[name]]
    sides = [_described(side, differing, age) for side, age in ((before, "old"), (after, "new"))]
    return [PartChange(str(folder / SETTINGS), *sides)] if differing else []


def save(folder: Path, options: DatapathOptions) -> None:
    try:
        write_json(folder / SETTINGS, {"format": _FORMAT.version, "options": _as_stored(options)})
    except OSError as error:
        raise unusable(folder / SETTINGS, error) from None


@contextmanager
def locked(folder: Path, *, create: bool = False) -> Iterator[bool]:
    """Keeps the modules and the reconciler apart. False: there is no folder, and so nobody to wait for."""
    with ExitStack() as held:
        exists = True
        try:
            if create:
                folder.mkdir(0o700, parents=True, exist_ok=True)
            held.enter_context(locks.locked(f"{folder}/", create=False))  # with the slash, a file is refused
        except OSError as error:
            if create or not isinstance(error, FileNotFoundError):
                raise unusable(folder, error) from None
            exists = False
        yield exists


def claim_reconciler(folder: Path) -> int | None:
    """A lock to hold for life, or None if another reconciler has it. Call it with the folder locked."""
    try:
        return locks.take_lock(folder / RECONCILER_LOCK, wait=0)
    except BlockingIOError:
        return None


def reconciler_runs(folder: Path) -> bool:
    """Call it with the folder locked, or a reconciler that starts just now would take this look for a rival."""
    return locks.is_locked(folder / RECONCILER_LOCK)


def unusable(path: Path, error: OSError) -> RackwrightError:
    return RackwrightError(f"{path} cannot be used ({error.strerror}). Use become, and check state_dir and its disk.")


def _as_stored(options: DatapathOptions) -> dict[str, Any]:
    values = {field.name: getattr(options, field.name) for field in fields(options) if field.name != "state"}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def _described(stored: Mapping[str, Any], names: list[str], age: str) -> dict[str, Any]:
    side = {name: stored[name] for name in names if name in stored}
    if SECRET in side:
        side[SECRET] = f"(the {age} one)"
    if isinstance(side.get("ports"), list):
        side["ports"] = f"(the {age} list, of {len(side['ports'])})"
    return side
