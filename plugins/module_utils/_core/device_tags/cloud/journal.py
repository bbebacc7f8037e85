"""One file a device that is between its detach and its attach. See docs/server-devices.md for the format."""

from __future__ import annotations

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import RackwrightError
from ...files.durable import require_writable, write_json
from .model import PORT, VOLUME, Attachment, Saved

FORMAT = 1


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
        with self._files():
            (self._folder / server_id).mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = (self._folder / server_id / "lock").open("a")
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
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
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT:
            raise RackwrightError(f"The record {path} has format {record['format']}. Use the release that wrote it.")
        attachment = Attachment(record["tag"], record["delete_on_termination"])
        port, floating_ips = dict(record["port"]), dict(record["floating_ips"])
        needed = {VOLUME: set(), PORT: {"id", "network_id", "project_id", "mac_address", "fixed_ips"}}[record["kind"]]
        if record["id"] != path.stem or not needed <= port.keys():
            raise ValueError(path)
        return Saved(record["kind"], record["id"], attachment, record["returns"], port, floating_ips)
    except (ValueError, KeyError, TypeError, RecursionError):
        way_out = "Check that its device is attached as it should be, then move the file away."
        raise RackwrightError(f"The record {path} is damaged. {way_out}") from None
