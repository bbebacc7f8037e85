"""Why nova-compute did not start, from its log files or the journal."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...commands import CommandError, output_of
from ...files.ini import Ini, literal
from .files import HostConfig

PATIENCE_SECONDS, _PAUSE_SECONDS = 20, 0.25
_USUAL_FILES = ("var/log/nova/nova-compute.log", "var/log/kolla/nova/nova-compute.log")
_JOURNALS = ("run/log/journal", "var/log/journal")
_UNITS = ("nova-compute", "openstack-nova-compute", "edpm_nova_compute")
_TAIL_BYTES, _TAIL_LINES = 2**20, 5000
_STARTED = "Starting compute node (version"
# oslo.service with threads and with eventlet, and oslo.log for what is raised before either.
_START_FAILED = re.compile(r"The service failed to start|Error starting thread\.")
_FAILED = re.compile(rf"(?:{_START_FAILED.pattern}|Unhandled error): ([\w.]+(?::.*)?)")
_LOGIN, _PASSWORD = re.compile(r"(?<=://)\S*@"), re.compile(r"(?<=password=)[^\s'\"]+", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<![^\Wb])(['"])((?:\\.|(?!\1).)*)\1?""")
_PATH = re.compile(r"/[\w./-]*")
_LONGEST_CAUSE = 500


class Refusal(NamedTuple):
    cause: str
    source: str
    has_run: bool  # what was read also shows a start that did not fail

    def __str__(self) -> str:
        return f"nova-compute stopped while it started, and {self.source} says why: {self.cause}."


def log_sizes(host: HostConfig) -> dict[str, int]:
    """Of the files that nova-compute may log to. One that is not there has 0."""
    files = [host.others.get(name, host.file) for name in host.layout.orders[0].files]
    folder, name = (_last_value(files, keys) for keys in (("log_dir", "logdir"), ("log_file", "logfile")))
    stated = [os.path.join(folder, name or "nova-compute.log").lstrip("/")] if folder or name else []
    sizes = dict.fromkeys((os.path.join(host.root, path) for path in (*stated, *_USUAL_FILES)), 0)
    for path in sizes:
        with suppress(OSError, ValueError):
            sizes[path] = os.path.getsize(path)
    return sizes


def _last_value(files: Sequence[Ini], keys: Sequence[str]) -> str:
    values = [one.value for ini in files for one in ini.assignments if one.section == "DEFAULT" and one.key in keys]
    return (literal(values[-1]) or "") if values else ""


def is_rotated(path: str, offset: int) -> bool:
    try:
        return os.path.getsize(path) < offset
    except (OSError, ValueError):
        return offset > 0


def last_refusal(
    offsets: Mapping[str, int], root: str, since: float, *, is_down: bool, whole: bool = False
) -> Refusal | None:
    """Only what follows its offset in a file counts, and no log that has been quiet `since`. Unless `whole`, its end.

    systemd starts a failed service again and again. So if it `is_down`, a start after a failed one is given time.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS * is_down
    while True:
        is_open = False
        for source, text in _logs(offsets, root, since, whole):
            *earlier, last = text.split(_STARTED)
            if failed := _FAILED.search(last):
                has_run = not all(map(_START_FAILED.search, [*earlier, last][1:]))
                return Refusal(_without_secrets(failed[1]).strip()[:_LONGEST_CAUSE].rstrip("."), source, has_run)
            is_open = is_open or any(map(_FAILED.search, earlier[-1:]))
        if not is_open or time.monotonic() >= deadline:
            return None
        time.sleep(_PAUSE_SECONDS)


def _without_secrets(cause: str) -> str:
    """Libraries quote what they cannot read, such as a piece of a password, or a value with an indented line."""

    def hidden(quoted: re.Match[str]) -> str:
        is_harmless = _PATH.fullmatch(quoted[2]) or (cause.startswith("nova.") and "\\n" not in quoted[2])
        return quoted[0] if is_harmless else "'***'"

    return _PASSWORD.sub("***", _LOGIN.sub("***@", _QUOTED.sub(hidden, cause)))


def _logs(offsets: Mapping[str, int], root: str, since: float, whole: bool) -> Iterator[tuple[str, str]]:
    for path, offset in offsets.items():
        with suppress(OSError, ValueError):
            status = os.stat(path)
            if os.path.isfile(path) and status.st_mtime >= since:
                with open(path, "rb") as file:
                    start = 0 if is_rotated(path, offset) else offset
                    file.seek(start if whole else max(start, status.st_size - _TAIL_BYTES))
                    yield path, file.read(-1 if whole else _TAIL_BYTES).decode(errors="replace")
    if any(os.path.isdir(os.path.join(root, folder)) for folder in _JOURNALS):
        # Beside --since, a number of lines gives the oldest ones, unless the order is reversed.
        argv = ["journalctl", f"--root={root}", f"--since=@{since:.6f}", "--reverse"]
        argv += [] if whole else [f"--lines={_TAIL_LINES}"]
        argv += ["--output=cat", "--all", *(f"--unit={unit}" for unit in _UNITS)]
        with suppress(CommandError):
            yield "the journal", "\n".join(reversed(output_of(argv, "read the journal").splitlines()))
