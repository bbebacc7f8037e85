"""Which copies of meta_data.json in a config drive have to change."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from ...codes import Code
from ...findings import Finding, counted
from ...plan import PartChange
from .formats import LATEST

_FIRST_WITH_DEVICES = "2016-06-30"

# All that this module writes, and so all that a diff may show. Other keys hold secrets, such as admin_pass.
_OUR_KEYS = ("uuid", "devices")


def plan_copies(found: Mapping[str, dict[str, Any]], devices: list[Any], uuid: str | None) -> dict[str, dict[str, Any]]:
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


def losses(path: str, found: Mapping[str, dict[str, Any]], devices: list[Any]) -> list[Finding]:
    """The domain of a Nova server shows no tags, so a list that was read from it is empty."""
    newest = found.get(LATEST, {})
    had = newest.get("devices")
    if devices or "launch_index" not in newest or not (isinstance(had, list) and had):
        return []
    text = (
        f"Nova has written this drive with {counted(len(had), 'device')}, and the new list is empty. Nova's tags are "
        "not in the domain's XML. Give the devices of its metadata service, or ignore emptied-drive."
    )
    return [Finding(Code.EMPTIED_DRIVE, "devices", text, subject=path)]


def changes_of(
    path: str, found: Mapping[str, dict[str, Any]], wanted: Mapping[str, dict[str, Any]]
) -> list[PartChange]:
    return [PartChange(f"{path}:{name}", _ours(found.get(name, {})), _ours(wanted[name])) for name in wanted]


def _spelled(content: Any) -> str:
    """NaN, which a field of unknown meaning may hold, equals itself only as text."""
    return json.dumps(content, sort_keys=True)


def _ours(content: Mapping[str, Any]) -> dict[str, Any]:
    return {key: content[key] for key in _OUR_KEYS if key in content}
