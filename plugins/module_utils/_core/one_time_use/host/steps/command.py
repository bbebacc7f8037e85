"""The operator's own programs. Their words and output may hold secrets, so neither is ever reported."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ....fields import Fields, Vocabulary
from ....values import as_text, shown
from ..hardware.errors import DeviceError
from ..hardware.nodes import controller_of
from ..hardware.pci import attribute
from .placeholders import filled, is_template, relies_on, slips_in
from .work import LONGEST_TIMEOUT, Work

FIELDS = Vocabulary({"step": (), "argv": ("command", "cmd"), "timeout": (), "driver": ()})
_DEFAULT_TIMEOUT = 600


@dataclass(frozen=True)
class Command:
    name: str
    argv: tuple[str, ...] = field(repr=False)
    timeout: int
    driver: str | None

    @property
    def proves(self) -> bool:
        return self.name == "verify"

    def run(self, work: Work) -> None:
        program = Path(self.argv[0]).name
        work.note(program=program, status=None)
        if self.driver == "nvme":
            from ..hardware.namespaces import await_disks, start_nvme

            if not await_disks(start_nvme(work.device, work.runner)) and self.proves:
                raise DeviceError(f"the drive shows no namespace for {program} to check. Put nvme_erase before it.")
        elif self.driver:
            from ..hardware import drivers

            drivers.bind(work.device, self.driver, work.runner)
        argv, variables = filled(self.argv, work.device.address), _variables(work)
        for name, value in variables.items():
            if not value and relies_on(argv, name):
                raise DeviceError(f"argv uses ${name}, which is empty now. Give the step a driver, such as nvme.")
        path = work.log_dir / f"{work.device.address}-step{len(work.steps)}.log"
        with _private(path) as log:
            work.touched = True
            status = work.runner.run(argv, self.timeout, log, log, variables=variables)
        work.note(status=status, log=str(path))
        if status is None:
            raise DeviceError(f"{program} was ended after {self.timeout} s. See {path}, or raise the step's timeout.")
        if status:
            how = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            raise DeviceError(f"{program} {how}. Its output is in {path}.")
        if self.proves:
            work.read_back.setdefault("verified_by", []).append(program)
        else:
            work.method = work.method or "command"


def parse(name: str, fields: Fields) -> Command:
    driver = fields.text("driver")
    if driver and not re.fullmatch(r"\w[\w-]*", driver):
        fields.refuse("driver", f"driver is {shown(driver)}. Give the name of a kernel driver, such as nvme.")
    timeout = fields.integer("timeout", 1, LONGEST_TIMEOUT, " of seconds") or _DEFAULT_TIMEOUT
    return Command(name, _argv(fields), timeout, driver or None)


def _argv(fields: Fields) -> tuple[str, ...]:
    given = fields.stated.get("argv", [])
    words = [as_text(word) for word in (given if isinstance(given, list) else [given])]
    if not words or words[0] == "":
        fields.refuse("argv", "it names no program. Add one, for example argv: [/usr/local/sbin/wipe, '{address}']")
    elif any(word is None or "\0" in word for word in words):
        fields.refuse("argv", "argv holds something that is not a word. Write '{address}' in quotes.")
    elif re.search(r"\s|^\w+=", words[0] or "") and not is_template(words[0] or ""):
        fields.refuse("argv", "no shell reads argv. Give a list: first the program, then each argument as one item.")
    else:
        for slip in slips_in([word or "" for word in words]):
            fields.refuse("argv", *slip)
    return tuple(word or "" for word in words)


def _variables(work: Work) -> dict[str, str]:
    device, controller = work.device, controller_of(work.device)
    if controller:
        work.serial = work.serial or attribute(controller / "serial") or None
    return {
        "RACKWRIGHT_ADDRESS": device.address,
        "RACKWRIGHT_PCI_ID": device.pci_id,
        "RACKWRIGHT_SYSFS": str(device.path),
        "RACKWRIGHT_DRIVER": device.binding().driver or "",
        "RACKWRIGHT_CONTROLLER": str(device.root / "dev" / controller.name) if controller else "",
        "RACKWRIGHT_PROFILE": work.profile,
    }


def _private(path: Path) -> IO[bytes]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
