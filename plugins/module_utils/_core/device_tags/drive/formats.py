"""The two file systems of a config drive, through xorriso and mtools. Nothing is mounted."""

from __future__ import annotations

import re
import stat
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ...commands import CommandError, output_of
from ...errors import InputError

LABEL = "config-2"
LATEST = "/openstack/latest/meta_data.json"
_COPY = r"/openstack/(?:latest|[0-9]{4}-[0-9]{2}-[0-9]{2})/meta_data\.json"
_NEW_VFAT_KIB = 64 * 1024  # as Nova's
_SECONDS = 300


class FileSystem:
    """One image. `old` and `new` are links with plain names, because both tools read meanings into some paths."""

    name: str
    programs: tuple[str, ...]

    def __init__(self, shown_as: str, old: Path | None, scratch: Path) -> None:
        self._shown_as, self._old, self._scratch = shown_as, old, scratch

    def extract(self) -> dict[str, Path]:
        """Each meta_data.json of the image, by its path there, as a file in the scratch folder."""
        raise NotImplementedError

    def write(self, new: Path, files: Mapping[str, Path]) -> None:
        """Fill the empty file `new` with all that the old image holds, and with `files`."""
        raise NotImplementedError

    def _run(self, verb: str, *argv: object) -> str:
        return output_of([str(word) for word in argv], f"{verb} the config drive {self._shown_as}", timeout=_SECONDS)

    def _place(self, path: str) -> Path:
        return self._scratch / f"{PurePosixPath(path).parent.name}.found"


class Iso9660(FileSystem):
    name = "iso9660"
    programs = ("xorriso",)

    def __init__(self, shown_as: str, old: Path | None, scratch: Path) -> None:
        super().__init__(shown_as, old, scratch)
        self._attributes: dict[str, tuple[str, str, int]] = {}

    def extract(self) -> dict[str, Path]:
        listing = self._xorriso("read", "-find", "/", "-wholename", "/openstack*", "-exec", "lsdl")
        link = re.search(rf"^l[^']*'(/openstack|/openstack/latest|{_COPY})' -> ", listing, re.MULTILINE)
        if link:
            raise InputError(f"{link[1]} in {self._shown_as} is a symbolic link. Make the drive with copies instead.")
        found = re.findall(rf"^-\S+ +\d+ +(\d+) +(\d+) [^']*'({_COPY})'$", listing, re.MULTILINE)
        files = {path: self._place(path) for *_, path in found}
        orders = [word for path, file in files.items() for word in ("-extract_single", path, file)]
        self._xorriso("read", "-osirrox", "on", *orders)
        for user, group, path in found:
            self._attributes[path] = (user, group, stat.S_IMODE(files[path].stat().st_mode))
            files[path].chmod(0o600)
        return files

    def write(self, new: Path, files: Mapping[str, Path]) -> None:
        orders: list[object] = ["-outdev", f"stdio:{new}", "-joliet", "on"]
        orders += ["-boot_image", "any", "replay"] if self._old else ["-volid", LABEL]
        for path, file in files.items():
            user, group, mode = self._attributes.get(path, ("0", "0", 0o444))
            if path not in self._attributes:
                orders += ["-mkdir", PurePosixPath(path).parent, "--"]
            orders += ["-map_single", file, path, "-chown", user, path, "--", "-chgrp", group, path, "--"]
            orders += ["-chmod", f"0{mode:o}", path, "--"]
        if not self._old:
            orders += ["-find", "/", "-type", "d", "-exec", "chmod", "0555", "--"]
        self._xorriso("write", *orders, "-commit")

    def _xorriso(self, verb: str, *orders: object) -> str:
        # Linux shows the names of an image without Rock Ridge or Joliet in lower case.
        source = ["-ecma119_map", "lowercase", "-indev", f"stdio:{self._old}"] if self._old else []
        return self._run(verb, "xorriso", "-no_rc", "-report_about", "SORRY", *source, *orders)


class Vfat(FileSystem):
    name = "vfat"
    programs = ("mdir", "mmd", "mcopy", "mkfs.vfat")

    def __init__(self, shown_as: str, old: Path | None, scratch: Path) -> None:
        super().__init__(shown_as, old, scratch)
        self._paths: set[str] = set()

    def extract(self) -> dict[str, Path]:
        try:
            listing = self._run("read", "mdir", "-i", self._old, "-/", "-a", "-b", "::")
        except CommandError as error:
            if '"::" not found' not in error.complaint:
                raise
            listing = ""  # mdir takes an empty file system for a fault
        self._paths = {line.removeprefix("::").lower() for line in listing.splitlines()}
        files = {path: self._place(path) for path in sorted(self._paths) if re.fullmatch(_COPY, path)}
        for path, file in files.items():
            self._run("read", "mcopy", "-n", "-i", self._old, f"::{path}", file)
        return files

    def write(self, new: Path, files: Mapping[str, Path]) -> None:
        if self._old:
            self._run("copy", "cp", "--sparse=always", self._old, new)
        else:
            with new.open("r+b") as image:
                image.truncate(_NEW_VFAT_KIB * 1024)
            self._run("format", "mkfs.vfat", "-n", LABEL, new)
        for folder in ("/openstack", "/openstack/latest"):
            if f"{folder}/" not in self._paths:
                self._run("write", "mmd", "-D", "s", "-i", new, f"::{folder}")
        for path, file in files.items():
            self._run("write", "mcopy", "-D", "o", "-i", new, file, f"::{path}")
