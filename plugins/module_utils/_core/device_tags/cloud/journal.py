"""One file a device that is between its detach and its attach. See docs/server-devices.md for the format."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import RackwrightError
from ...files.durable import require_writable, write_json
from ...files.locks import locked
from ...files.versioned import Format
from .model import PORT, VOLUME, Attachment, Saved

FORMAT = 2
_WAY_OUT = "Check that its device is attached as it should be, then move the file away."


class Journal:
    """It is not kept in the cloud: a tenant could edit it there, and an admin's run would act on that.

    The server only bears a tag that says that there is a record, by which a tenant can cause no more than a refusal.
    """

    def __init__(self, directory: str) -> None:
        self._folder = Path(directory).expanduser()

    def pending(self, server_id: str) -> tuple[Saved, ...]:
        with self._files():
            try:
                paths = sorted((self._folder / server_id).iterdir())  # glob takes a closed folder for an empty one
            except (FileNotFoundError, NotADirectoryError):
                return ()
            return tuple(_read(path) for path in paths if path.suffix == ".json")

    def check_writable(self) -> None:
        with self._files():
            require_writable(self._folder)

    @contextmanager
    def locked(self, server_id: str, name: str) -> Iterator[None]:
        """So that a second run does not "finish" a retag that is under way."""
        with ExitStack() as held:
            with self._files():
                (self._folder / server_id).mkdir(mode=0o700, parents=True, exist_ok=True)
                try:
                    held.enter_context(locked(self._folder / server_id / "lock", wait=0))
                except BlockingIOError:
                    raise RackwrightError(f"Another run is detaching devices of {name}. Wait for it.") from None
            yield

    def save(self, server_id: str, saved: Saved) -> None:
        record = {
            "format": FORMAT,
            "kind": saved.kind,
            "id": saved.id,
            **saved.attachment._asdict(),
            "returns": saved.returns,
            "port": saved.port,
            "floating_ips": saved.floating_ips,
            "last_action": saved.last_action,
        }
        with self._files():
            write_json(self._path(server_id, saved), record)

    def close(self, server_id: str, saved: Saved) -> None:
        with self._files():
            self._path(server_id, saved).unlink(missing_ok=True)

    def _path(self, server_id: str, saved: Saved) -> Path:
        return self._folder / server_id / f"{saved.id}.json"

    @contextmanager
    def _files(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"{error.filename or self._folder}: {error.strerror}"
            text = f"Detached devices cannot be recorded or looked up ({cause}). Set backup_dir to a writable folder."
            raise RackwrightError(text) from None


def _read(path: Path) -> Saved:
    return Format(FORMAT, partial(_saved, path.stem), _WAY_OUT, older=(1,)).load(
        path.read_bytes(), f"The record {path}"
    )


def _saved(device_id: str, record: Any) -> Saved:
    attachment = Attachment(record["tag"], record["delete_on_termination"])
    port, floating_ips = dict(record["port"]), dict(record["floating_ips"])
    needed = {VOLUME: set(), PORT: {"id", "network_id", "project_id", "mac_address", "fixed_ips"}}[record["kind"]]
    if record["id"] != device_id or not needed <= port.keys():
        raise ValueError(device_id)
    last_action = None if record["format"] == 1 else record["last_action"]
    return Saved(record["kind"], record["id"], attachment, record["returns"], port, floating_ips, last_action)
