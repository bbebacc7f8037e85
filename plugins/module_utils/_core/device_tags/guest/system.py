"""The guest's udev, systemd and network links. Below any root but /, there are only files, and none is asked."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...commands import find_program, output_of
from ...errors import InputError, RackwrightError
from ...files.locks import take_lock

RUN_FOLDER = "/run/rackwright/guest-device-roles"
LOCK = f"{RUN_FOLDER}/lock"
_SETTLE_SECONDS = 120


@dataclass(frozen=True)
class System:
    root: Path

    @classmethod
    def at(cls, root: Path) -> System:
        if not os.path.isdir(root):
            raise InputError(f"root: {root} is not a folder. Give /, or where an image is mounted.")
        return cls(root.resolve())

    @property
    def is_live(self) -> bool:
        return self.root == Path("/")

    def path(self, absolute: str) -> Path:
        return self.root / absolute.lstrip("/")

    def own_path(self, absolute: str) -> Path:
        """For writing. An absolute link in an image would lead to the files of the machine that builds it."""
        path = self.path(absolute)
        if not Path(os.path.realpath(path.parent)).is_relative_to(self.root):
            raise InputError(f"{path.parent} is a link that leads out of {self.root}. Run inside the image instead.")
        return path

    @property
    def runs_udev(self) -> bool:
        return self.is_live and self.path("/run/udev/control").exists()

    @property
    def ip_program(self) -> str | None:
        paths = (f"{folder}/ip" for folder in ("/usr/sbin", "/sbin", "/usr/bin", "/bin"))
        return next((path for path in paths if os.path.lexists(self.path(path))), None)

    @property
    def sets_names(self) -> bool:
        return self.runs_udev and self.ip_program is not None

    @contextmanager
    def locked(self, writing: bool) -> Iterator[None]:
        """Hot-plug starts runs at any time, also beside Ansible's."""
        if not self.runs_udev:
            yield
            return
        self._settle()
        if not writing:
            yield
            return
        try:
            os.makedirs(RUN_FOLDER, exist_ok=True)
            handle = take_lock(LOCK)
        except OSError as error:
            raise RackwrightError(f"{LOCK} cannot be written ({error.strerror}). Run as root.") from None
        try:
            yield
        finally:
            os.close(handle)

    def links(self) -> list[dict[str, Any]]:
        """Only netlink tells a link's alternative names and its permanent address."""
        if not (self.is_live and self.ip_program):
            return []
        try:
            return list(json.loads(output_of([self.ip_program, "-json", "link", "show"], "list the NICs", fine=[1])))
        except ValueError:  # BusyBox's ip
            return []

    def change_link(self, words: Sequence[str]) -> None:
        output_of([self.ip_program or "ip", "link", *words], f"run ip link {' '.join(words)}")

    def reapply_rules(self, folders: Sequence[Path]) -> None:
        """A change event, because an add event would rename a NIC that is in use."""
        output_of(["udevadm", "control", "--reload"], "make udev read its rules")
        present = [str(folder) for folder in folders if folder.exists()]
        if present:
            output_of(["udevadm", "trigger", "--action=change", *present], "make udev look at the devices")
            self._settle()

    def systemctl(self, *words: str) -> None:
        if self.is_live and self.path("/run/systemd/system").is_dir():
            output_of(["systemctl", *words], f"run systemctl {' '.join(words)}", fine=[5])  # 5: no such unit

    def load_module(self, name: str) -> None:
        if self.is_live and find_program("modprobe"):
            output_of(["modprobe", name], f"load {name}", fine=[1])

    def _settle(self) -> None:
        """Some other device may keep udev busy, so running out of time is no failure."""
        command = ["udevadm", "settle", f"--timeout={_SETTLE_SECONDS}"]
        output_of(command, "wait for udev", timeout=2 * _SETTLE_SECONDS, fine=[1])
