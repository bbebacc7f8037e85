"""What the module report does."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, RackwrightError
from ..files.durable import write_bytes
from ..plan import PartChange, Run
from .formats import as_json, as_junit
from .model import read_findings, sample, summary_of, visible
from .page.document import as_html
from .terminal import USUAL_LIMIT, table

_LABELS = {"html": "HTML", "json": "JSON", "junit": "JUnit"}


def report(options: Mapping[str, Any], run: Run) -> dict[str, Any]:
    """It writes in check mode too: a report of what would happen is what a dry run is for."""
    findings = read_findings(options["findings"])
    text = table(findings, options["limit"])
    renderers: dict[str, Callable[[], str]] = {
        "html": lambda: as_html(findings, options["sections"]),
        "json": lambda: as_json(findings),
        "junit": lambda: as_junit(findings),
    }
    changes = []
    try:
        paths = _paths(options)
        contents = {path: renderers[kind]().encode() for kind, path in paths.items()}
        for path, content in contents.items():
            changes += _write(path, content)
    except RackwrightError as error:
        raise RackwrightError(str(error), {"changed": bool(changes), "text": text}) from None
    written = run.result(changes, [])
    del written["findings"]
    return {
        **written,
        "text": "\n".join([text, *(f"{_LABELS[kind]} report: {visible(str(path))}" for kind, path in paths.items())]),
        "summary": summary_of(findings),
        "files": {kind: str(path) for kind, path in paths.items()},
        # What set_stats returns. AWX hands artifacts to later jobs as extra variables, so no input has these names.
        "ansible_stats": {
            "per_host": False,
            "aggregate": False,
            "data": {
                "report_summary": summary_of(findings),
                "report_findings": [found.as_dict() for found in sample(findings, USUAL_LIMIT)[0]],
            },
        },
    }


def _paths(options: Mapping[str, Any]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for kind in _LABELS:
        name = (options[kind] or "").strip()
        if not name:
            continue
        if not name.isprintable():
            raise InputError(f"{kind}: {visible(name)} holds a control character. Give a file's path.")
        given = os.path.expanduser(name)
        if name.endswith("/") or (os.path.exists(given) and not os.path.isfile(given)):
            raise InputError(f"{kind}: {name} is not a regular file. Give a file's path.")
        path = Path(os.path.realpath(given))  # a link stays a link
        if path in paths.values():
            raise InputError(f"{kind}: {name} is also the file of another report. Give each its own.")
        paths[kind] = path
    return paths


def _write(path: Path, content: bytes) -> list[PartChange]:
    try:
        old = path.read_bytes() if path.exists() else None
        if old == content:
            return []
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, content, _usual_mode() if old is None else stat.S_IMODE(path.stat().st_mode))
    except OSError as error:
        raise RackwrightError(f"{path} cannot be written ({error.strerror}). Give another path.") from None
    return [PartChange(str(path), {} if old is None else _described(old), _described(content))]


def _usual_mode() -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return 0o666 & ~umask


def _described(content: bytes) -> dict[str, Any]:
    return {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
