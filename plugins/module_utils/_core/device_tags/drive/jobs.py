"""What config_drive does."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import InputError, RackwrightError
from ...files.transfer import Files, documents_of
from ...findings import Notes, codes_named
from ...plan import PartChange, Run
from ...values import Unquoted, as_uuid, shown
from ..offline import check_document
from .formats import LATEST
from .image import Image

_FIRST_WITH_DEVICES = "2016-06-30"
# All that this module writes, and so all that a diff may show. Other keys hold secrets, such as admin_pass.
_OUR_KEYS = ("uuid", "devices")


def write_drive(options: Mapping[str, Any], files: Files, run: Run) -> dict[str, Any]:
    source, document = _document(options, files)
    with Notes(codes_named(options["ignore"])) as notes:
        notes.add_or_stop(check_document(document, source))
        changes, kind = _converge(options, _as_json(document["devices"]), run)
    return {**run.result(changes, notes.findings), "format": kind}


def _converge(options: Mapping[str, Any], devices: list[Any], run: Run) -> tuple[list[PartChange], str]:
    """The changes, and the image's format."""
    path, uuid = options["path"], options["uuid"]
    if uuid is not None and not as_uuid(uuid):
        raise InputError(f"uuid is {shown(uuid)}. Give the UUID of the domain, or leave it out.")
    try:
        with tempfile.TemporaryDirectory(prefix="config-drive-") as scratch:
            image = Image(path, options["format"], Path(scratch))
            found = image.read()
            wanted = _updated(found, devices, uuid and as_uuid(uuid))
            changes = [PartChange(f"{path}:{name}", _ours(found.get(name, {})), _ours(wanted[name])) for name in wanted]
            if wanted and not run.check_mode:
                image.replace(wanted)
    except OSError as error:
        raise RackwrightError(
            f"Could not update {path}: {error.strerror}. Check your rights, and free space."
        ) from None
    return changes, image.format


def _document(options: Mapping[str, Any], files: Files) -> tuple[str, dict[str, Any]]:
    documents = documents_of(options, "devices", files, "src")
    if len(documents) != 1:
        raise InputError(f"The task has {len(documents)} documents. Give either devices, or one file as src.")
    source, data = documents[0]
    document = data if isinstance(data, dict) else {"devices": data}
    if not isinstance(document.get("devices"), list):
        raise InputError(f"{source} holds no list of devices. Give one, or a document that has it under devices.")
    return source, document


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    return value.value if isinstance(value, Unquoted) else value


def _updated(found: Mapping[str, dict[str, Any]], devices: list[Any], uuid: str | None) -> dict[str, dict[str, Any]]:
    """The copies that have to change. cloud-init reads a dated one, so those count too."""
    copies = dict(sorted(found.items()))
    newest = copies.setdefault(LATEST, next(reversed(copies.values()), {}))
    identity = {"uuid": uuid} if uuid and "uuid" not in newest else {}
    wanted = {
        name: {**identity, **content, "devices": devices}
        for name, content in copies.items()
        if name == LATEST or "devices" in content or PurePosixPath(name).parent.name >= _FIRST_WITH_DEVICES
    }
    return {name: content for name, content in wanted.items() if _spelled(content) != _spelled(found.get(name))}


def _spelled(content: Any) -> str:
    """NaN, which a field of unknown meaning may hold, equals itself only as text."""
    return json.dumps(content, sort_keys=True)


def _ours(content: Mapping[str, Any]) -> dict[str, Any]:
    return {key: content[key] for key in _OUR_KEYS if key in content}
