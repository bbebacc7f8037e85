"""Install one of the programs that the controller has packed."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import InputError, RackwrightError
from .files.durable import write_bytes
from .files.transfer import Files
from .options import Ignoring, option
from .plan import PartChange, Run

# Each names the file whose main() is the program.
PROGRAMS = {"guest-device-roles": "device_tags/guest/tool.py", "metadata-reconciler": "datapath/reconciler.py"}
_MODE = 0o755


@dataclass(frozen=True)
class ProgramOptions(Ignoring):
    name: str = option("", choices=list(PROGRAMS), required=True)
    dest: str = option("", type="path", required=True)
    python: str | None = None


def install_program(options: ProgramOptions, files: Files, run: Run) -> dict[str, Any]:
    dest, python = Path(options.dest), options.python or sys.executable
    if not re.fullmatch(r"/\S{1,120}", python):
        raise InputError(f"python: {python!r} cannot stand in a #! line. Give a short absolute path without spaces.")
    ((_, archive),) = files["program"]
    content = b"#!%s -I\n%s" % (os.fsencode(python), archive)
    try:
        before = _described(dest.read_bytes(), stat.S_IMODE(dest.stat().st_mode)) if dest.exists() else {}
        after = _described(content, _MODE)
        changes = [] if before == after else [PartChange(str(dest), before, after)]
        if changes and not run.check_mode:
            dest.parent.mkdir(parents=True, exist_ok=True)
            write_bytes(dest, content, _MODE)
    except OSError as error:
        raise RackwrightError(f"{dest} cannot be written ({error.strerror}). Name a file, and use become.") from None
    return {**run.result(changes, []), "checksum": after["sha256"]}


def _described(content: bytes, mode: int) -> dict[str, str]:
    return {"sha256": hashlib.sha256(content).hexdigest(), "mode": f"{mode:04o}"}
