"""The devices in a config drive's image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...files.sources import documents_in
from ...files.transfer import Files
from ...findings import Notes
from ...options import Ignoring, option
from ...plan import Run
from ..check import check_document
from .apply import update_image
from .parse import as_json, parse_document, parse_uuid


@dataclass(frozen=True)
class DriveOptions(Ignoring):
    path: str = option("", type="path", required=True)
    devices: Any = None
    src: str | None = None
    format: str | None = option(choices=["iso9660", "vfat"])
    uuid: str | None = None


def write_drive(options: DriveOptions, files: Files, run: Run) -> dict[str, Any]:
    source, document = parse_document(documents_in(files.get("src", ()), "devices", options.devices))
    with Notes(options.ignored) as notes:
        notes.add_or_stop(check_document(document, source))
        devices, uuid = as_json(document["devices"]), parse_uuid(options.uuid)
        changes, kind = update_image(options.path, options.format, devices, uuid, notes, check_mode=run.check_mode)
    return {**run.result(changes, notes.findings), "format": kind}
