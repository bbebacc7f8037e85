"""Add to flavors_allow in a site's settings. The file is the operator's, so every other character of it stays."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from ..errors import FileError
from ..files.limits import MAX_BYTES
from ..flavors.api import is_allowed
from ..spelling import squashed
from ..values import names_in
from .folder import FileChange, content_of
from .yaml_writer import as_yaml

ALLOW = "flavors_allow"


def plan_settings(path: Path, keys: Sequence[str]) -> FileChange | None:
    """Raises a FileError for a file that cannot be added to without a loss."""
    before = content_of(path)
    try:
        text = "---\n" if before is None else before.decode()
        allowed, others = _settings(text)
        new = [key.strip() for key in keys if not is_allowed(key, allowed)]
        if not new:
            return None
        after = _with_allowed(text, new)
        if len(after.encode()) <= MAX_BYTES and _settings(after) == ({*allowed, *new}, others):
            return FileChange(path.name, path, before, after, _only_allowed, is_addition=True)
    except (ValueError, yaml.YAMLError, RecursionError):
        pass
    raise FileError(str(path), "is encrypted, damaged or in a form that an export cannot add to")


def _parsed(text: str) -> tuple[Any, Any]:
    """The nodes of the whole file and of the list. Unlike values, nodes know their place, and may have any tag."""
    root = yaml.compose(text, yaml.SafeLoader)
    if root is None or root.tag.endswith(":null"):
        return None, None
    if not isinstance(root, yaml.MappingNode) or any(key.tag.endswith(":merge") for key, _ in root.value):
        raise ValueError(root.tag)
    lists = [value for key, value in root.value if squashed(str(key.value)) == squashed(ALLOW)]
    if lists[1:] or any(isinstance(one, yaml.MappingNode) for one in lists):
        raise ValueError(ALLOW)
    return root, next(iter(lists), None)


def _settings(text: str) -> tuple[set[str], list[str]]:
    """What is allowed, and all other settings in a form to compare."""
    root, listed = _parsed(text)
    others = [pair for pair in (root.value if root else ()) if squashed(str(pair[0].value)) != squashed(ALLOW)]
    return set(_names(listed)), [yaml.serialize(node) for pair in others for node in pair]


def _names(listed: Any) -> tuple[str, ...]:
    return names_in(listed and yaml.constructor.SafeConstructor().construct_document(listed))


def _with_allowed(text: str, new: Sequence[str]) -> str:
    root, listed = _parsed(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    if listed is None and not (root and root.flow_style):
        ending = "" if not text or text.endswith("\n") else newline
        return text + ending + as_yaml({ALLOW: list(new)}).replace("\n", newline)
    node = listed or root
    start, end, quoted = node.start_mark.index, node.end_mark.index, json.dumps(list(new))
    if isinstance(listed, yaml.ScalarNode):  # empty, or a list as text
        ending = newline if text[start:end].endswith("\n") else ""
        return f"{text[:start].rstrip(' ')} {json.dumps([*_names(listed), *new])}{ending}{text[end:]}"
    if node.flow_style:
        added = quoted[1:-1] if listed else f'"{ALLOW}": {quoted}'
        return f"{text[: start + 1]}{added}{', ' if node.value else ''}{text[start + 1 :]}"
    column = node.start_mark.column
    return text[:start] + "".join(f"- {json.dumps(key)}{newline}{' ' * column}" for key in new) + text[start:]


def _only_allowed(content: bytes) -> str:
    """Another setting may hold a password."""
    return as_yaml({ALLOW: list(_names(_parsed(content.decode())[1]))})
