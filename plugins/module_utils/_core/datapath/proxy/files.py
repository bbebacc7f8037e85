"""What the proxy keeps in the state folder, beside the files of others."""

from __future__ import annotations

import hashlib
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import RackwrightError
from ...files.durable import write_bytes
from ...plan import PartChange
from ..model import Provider
from .configuration import CLIENT_FILE, CONFIG_FILE, CONTROL_SOCKET, MAP_FILE

STAMP_FILE = "haproxy-stamp.cfg"
PRIVATE = 0o600
Stored = Mapping[str, tuple[bytes, int]]  # content and mode, of those that exist

_SIGNATURE = re.compile(r"[0-9a-fA-F]{64}")


class Stamp(NamedTuple):
    """haproxy is started with it as its description, and so can say what it has loaded and where it listens."""

    digest: str
    listeners: str

    @classmethod
    def of(cls, loaded: list[bytes], provider: Provider, tap_index: int | None) -> Stamp:
        listeners = f"{provider.tap}/{tap_index}/{provider.gateway}/{'dual' if provider.service_ip6 else 'ipv4'}"
        return cls(hashlib.sha256(b"\0".join(loaded)).hexdigest(), listeners)

    @classmethod
    def parse(cls, description: str) -> Stamp:
        return cls(*description.partition(" ")[::2])

    def as_file(self) -> bytes:
        return f"global\n    description {self.digest} {self.listeners}\n".encode()


def read(folder: Path, names: Iterable[str]) -> Stored:
    stored = {}
    for name in names:
        try:
            with suppress(FileNotFoundError):
                stored[name] = (folder / name).read_bytes(), stat.S_IMODE((folder / name).stat().st_mode)
        except OSError as error:
            raise _unusable(folder, error) from None
    return stored


def changes(stored: Stored, wanted: Mapping[str, bytes | None]) -> Iterator[PartChange]:
    """A file whose content is None should not exist."""
    for name, content in wanted.items():
        now, mode = stored.get(name, (None, 0))
        if now != content or (now is not None and mode != PRIVATE):
            before, after = _described(name, now, mode), _described(name, content, PRIVATE)
            yield PartChange(name, {**before, "content": "outdated"} if before == after else before, after)


def write(folder: Path, wanted: Mapping[str, bytes | None]) -> None:
    names = [change.name for change in changes(read(folder, wanted), wanted)]
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in names:
            content = wanted[name]
            if content is None:
                (folder / name).unlink()
            else:
                write_bytes(folder / name, content, PRIVATE)
    except OSError as error:
        raise _unusable(folder, error) from None


def present(folder: Path) -> list[Path]:
    """Also the drafts that a killed run left, which may hold signatures."""
    names = (CONFIG_FILE, MAP_FILE, CLIENT_FILE, STAMP_FILE, CONTROL_SOCKET)
    return [path for name in names for pattern in (name, f".{name}-*.draft") for path in folder.glob(pattern)]


def delete(folder: Path) -> None:
    try:
        for path in present(folder):
            path.unlink(missing_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None


def _described(name: str, content: bytes | None, mode: int) -> dict[str, Any]:
    if content is None:
        return {}
    described: dict[str, Any] = {"mode": f"{mode:04o}"}
    if name == CONFIG_FILE:  # somebody may have pasted a signature into it
        described["lines"] = _SIGNATURE.sub("********", content.decode(errors="replace")).splitlines()
    elif name == MAP_FILE:
        described["entries"] = content.count(b"\n")
    return described


def _unusable(folder: Path, error: OSError) -> RackwrightError:
    return RackwrightError(f"Cannot keep haproxy's files in {folder}: {error.strerror}. Check the folder and its disk.")
