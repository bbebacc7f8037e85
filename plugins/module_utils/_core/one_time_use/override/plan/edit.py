"""An override's new text."""

from __future__ import annotations

from typing import NamedTuple


class Edit(NamedTuple):
    text: str
    before: str  # only our settings, for the diff: the rest of the file may hold secrets
    after: str
