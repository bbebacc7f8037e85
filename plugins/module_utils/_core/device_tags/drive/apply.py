"""Bring a config drive's image to the wanted devices."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from ...errors import RackwrightError
from ...findings import Notes
from ...plan import PartChange
from .image import Image
from .plan import changes_of, losses, plan_copies


def update_image(
    path: str, stated_format: str | None, devices: list[Any], uuid: str | None, notes: Notes, *, check_mode: bool
) -> tuple[list[PartChange], str]:
    """The changes, and the image's format."""
    try:
        with tempfile.TemporaryDirectory(prefix="config-drive-") as scratch:
            image = Image(path, stated_format, Path(scratch))
            found = image.read()
            notes.add_or_stop(losses(path, found, devices))
            wanted = plan_copies(found, devices, uuid)
            if wanted and not check_mode:
                image.replace(wanted)
    except OSError as error:
        raise RackwrightError(
            f"Could not update {path}: {error.strerror}. Check your rights, and free space."
        ) from None
    return changes_of(path, found, wanted), image.format
