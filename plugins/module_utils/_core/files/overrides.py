"""Which file of a list overrides which: regions/NAME/FILE overrides the files beside regions."""

from __future__ import annotations

from pathlib import PurePath

REGIONS = "regions"


def overrides(source: str, earlier: str) -> bool:
    folder = PurePath(source).parent.parent
    return folder.name.lower() == REGIONS and folder.parent == PurePath(earlier).parent
