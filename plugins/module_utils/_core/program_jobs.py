"""Install one of the programs that the controller has packed."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import InputError, RackwrightError
from .files.durable import write_bytes
from .files.transfer import Files
from .plan import PartChange, Run

_MODE = 0o755


def install_program(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    dest, python = Path(options["dest"]), options["python"] or sys.executable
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
