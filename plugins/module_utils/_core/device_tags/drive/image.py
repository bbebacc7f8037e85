"""A config drive as a file: what it is, its copies of meta_data.json, and replacing it in one step."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...commands import located
from ...errors import InputError, RackwrightError
from ...files.durable import drafted
from ...files.limits import MAX_BYTES
from ...values import shown
from .formats import LABEL, FileSystem, Iso9660, Vfat

MAX_IMAGE_BYTES = 1024**3
_ISO_HEADER = 32768
# Where FAT12 and FAT16, and FAT32, keep their label. The name of the file system follows it.
_FAT_LABELS = (43, 71)


class Image:
    def __init__(self, path: str, stated_format: str | None, scratch: Path) -> None:
        self._shown_as, self._scratch = path, scratch
        self._path = Path(os.path.realpath(path))
        if self._path.exists() and not self._path.is_file():
            raise InputError(f"{path} is not a regular file. Give the path of an image file.")
        if not os.access(self._path.parent, os.W_OK | os.X_OK) or not self._path.parent.is_dir():
            raise InputError(f"The folder {self._path.parent} is missing, or not writable. Create it, or use become.")
        self.is_new = not (self._path.exists() and self._path.stat().st_size)
        kind = (Vfat if stated_format == Vfat.name else Iso9660) if self.is_new else self._recognized()
        if stated_format not in (None, kind.name):
            raise InputError(f"{path} is {kind.name}, and is not converted. Leave format out, or give another path.")
        for program in kind.programs:
            located([program])
        self._system = kind(path, None if self.is_new else self._link("old", self._path), scratch)
        self.format = kind.name

    def read(self) -> dict[str, dict[str, Any]]:
        """Each meta_data.json, by its path in the image."""
        return {} if self.is_new else self._contents(self._system)

    def replace(self, contents: Mapping[str, Mapping[str, Any]]) -> None:
        """The image is complete, and has been read back, before it takes the old one's place."""
        files = {path: self._scratch / f"{number}.json" for number, path in enumerate(contents)}
        for path, file in files.items():
            file.write_text(json.dumps(contents[path]))
        with drafted(self._path) as draft:
            new = self._link("new", draft)
            self._system.write(new, files)
            written = self._contents(type(self._system)(self._shown_as, new, Path(tempfile.mkdtemp(dir=self._scratch))))
            if any(json.dumps(written.get(path)) != json.dumps(content) for path, content in contents.items()):
                raise RackwrightError(
                    f"{self._shown_as} was left alone: its new copy did not read back. Check its files."
                )
            self._take_attributes(draft)

    def _take_attributes(self, draft: Path) -> None:
        if not self._path.exists():
            draft.chmod(0o644)
            return
        old = self._path.stat()
        os.chown(draft, old.st_uid, old.st_gid)
        shutil.copystat(self._path, draft)  # with the SELinux label and ACLs
        os.utime(draft)

    def _link(self, name: str, target: Path) -> Path:
        (self._scratch / name).symlink_to(target)
        return self._scratch / name

    def _recognized(self) -> type[FileSystem]:
        size = self._path.stat().st_size
        if size > MAX_IMAGE_BYTES:
            raise InputError(f"{self._shown_as} is larger than the limit of 1 GiB for a config drive. Check the path.")
        with self._path.open("rb") as file:
            start = file.read(_ISO_HEADER + 2048)
        iso, fat = start[_ISO_HEADER:], next((at for at in _FAT_LABELS if start[at + 11 : at + 14] == b"FAT"), None)
        kind: type[FileSystem]
        if fat:
            kind, label = Vfat, start[fat : fat + 11]
            stated_size = _number(start, 11, 2) * (_number(start, 19, 2) or _number(start, 32, 4))
        elif iso.startswith(b"\x01CD001"):
            kind, label, stated_size = Iso9660, iso[40:72], _number(iso, 80, 4) * _number(iso, 128, 2)
        else:
            raise InputError(
                f"{self._shown_as} is not a raw iso9660 or vfat image, and was left alone. Check the path."
            )
        name = label.decode("latin-1").strip(" \0")
        if name.lower() != LABEL:
            raise InputError(
                f"{self._shown_as} has the label {shown(name)}, not {LABEL}, and was left alone. Check the path."
            )
        if size < stated_size:
            raise InputError(
                f"{self._shown_as} is cut short: it has {size} of {stated_size} bytes. Restore or remove it."
            )
        return kind

    def _contents(self, system: FileSystem) -> dict[str, dict[str, Any]]:
        contents: dict[str, Any] = {}
        for path, file in system.extract().items():
            try:
                contents[path] = json.loads(file.read_bytes()) if file.stat().st_size <= MAX_BYTES else None
            except (ValueError, RecursionError):
                contents[path] = None
            if not isinstance(contents[path], dict):
                raise InputError(
                    f"{path} in {self._shown_as} is not a JSON object of at most {MAX_BYTES // 2**20} MiB, "
                    "so its other keys could not be kept. Repair the drive, or remove it."
                )
        return contents


def _number(header: bytes, offset: int, length: int) -> int:
    return int.from_bytes(header[offset : offset + length], "little")
