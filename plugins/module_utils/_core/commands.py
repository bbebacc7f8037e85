"""Run a short command of the host, never through a shell."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence

from .errors import RackwrightError

# Without a login shell, PATH may lack the folders that hold a system's tools.
_SYSTEM_PATH = "/usr/local/sbin:/usr/sbin:/sbin"


class CommandError(RackwrightError):
    """`complaint` is what the command wrote to standard error, on one line."""

    def __init__(self, message: str, complaint: str = "") -> None:
        super().__init__(message)
        self.complaint = complaint


def find_program(program: str) -> str | None:
    return shutil.which(program, path=f"{os.environ.get('PATH', os.defpath)}:{_SYSTEM_PATH}")


def located(argv: Sequence[str]) -> list[str]:
    program = find_program(argv[0])
    if program is None:
        raise CommandError(f"{argv[0]} is not an executable on this host. Install it, or give its path.")
    return [program, *argv[1:]]


def output_of(
    argv: Sequence[str], purpose: str, given: str = "", *, timeout: int = 60, fine: Sequence[int] = ()
) -> str:
    """`purpose` follows "Could not". Exit statuses in `fine` count as success. No secret belongs in `argv`."""
    try:
        done = subprocess.run(
            located(argv), input=given, capture_output=True, encoding="utf-8", errors="replace", timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise CommandError(f"Could not {purpose}: {argv[0]} did not end within {timeout} s. See its log.") from None
    except OSError as error:
        raise CommandError(f"Could not {purpose}: {argv[0]} does not start ({error.strerror}). Check it.") from None
    if done.returncode and done.returncode not in fine:
        complaint = " ".join(done.stderr.split())[:400].rstrip(".") or f"exit status {done.returncode}"
        raise CommandError(f"Could not {purpose}: {complaint}.", complaint)
    return done.stdout
