"""OpenStack-Ansible's override: one variable among a host's others.

It is one text, and no list, because config_template sorts the lines of a repeated option, and Nova goes by the first
entry that matches. The text has report_in_placement as its second line, because a host's own nova_nova_conf_overrides
would replace that of its groups, and lose to that of user_variables.yml.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from ....errors import FileError, MissingLibraryError
from ...pci_config.parse.entry import Entry
from ...pci_config.parse.settings import REPORT
from .edit import Edit

VARIABLE = "nova_device_spec"

_FIX = "Make it a folder of the same name without the ending, and move the file into that."
_FIX_TIE = "Remove it there, and end the file with a line break."


def edited(path: str, text: str, wanted: Sequence[Entry], *, reporting: bool) -> Edit:
    # config_template takes a semicolon for the start of a comment.
    value = ["[" + ", ".join(entry.line() for entry in wanted).replace(";", "\\u003b") + "]"]
    value += [f"{REPORT} = true"] if reporting else []
    pairs = _pairs(path, text)
    own = [pair for pair in pairs if pair[0].value == VARIABLE]
    if own and own[-1][1].value == "\n".join(value):
        return Edit(text, "", "")
    lines = io.StringIO(text, newline="").readlines()
    start, stop = _lines_of(own[-1], lines) if own else (_end_of(lines),) * 2
    ending, indent = "\r\n" if "\r\n" in text else "\n", " " * (pairs[0][0].start_mark.column if pairs else 0)
    # A comment below the text would join it, unless the text is indented further.
    comments = filter(str.strip, takewhile(_says_nothing, lines[stop:]))
    depth = 2 + max([len(indent), *(line.index("#") for line in comments)])
    block = [f"{indent}{VARIABLE}: |-{ending}", *(f"{' ' * depth}{line}{ending}" for line in value)]
    head = "".join(lines[:start])
    if not head and text.startswith("\ufeff"):
        head = "\ufeff"
    elif head and not head.endswith(("\r", "\n")):
        head += ending
    new = "".join([head, *block, *lines[stop:]])
    _require_same_but_for_ours(path, pairs, new, "\n".join(value))
    return Edit(new, "".join(lines[start:stop]).replace("\r", ""), "".join(block).replace("\r", ""))


def _pairs(path: str, text: str) -> list[Any]:
    """The nodes of each variable. They are not built, so a value from the vault needs no password."""
    try:
        import yaml
    except ImportError:
        raise MissingLibraryError("PyYAML", sys.executable) from None
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)  # its own words may quote a secret
        raise FileError(
            path, "This is not YAML that Ansible reads. Correct it.", mark.line + 1 if mark else 1
        ) from None
    if root is None or root.tag.endswith(":null"):
        return []
    if not isinstance(root, yaml.MappingNode):
        raise FileError(path, "holds no mapping of variables. Correct it.")
    if root.flow_style:
        raise FileError(path, f"is one mapping in braces, in which no line can be replaced. {_FIX}")
    return list(root.value)


def _lines_of(pair: Any, lines: Sequence[str]) -> tuple[int, int]:
    """A block ends where the next key starts, so the comments and blank lines before that are given back."""
    start, end = pair[0].start_mark.line, pair[1].end_mark
    has_text = end.line < len(lines) and lines[end.line][: end.column].strip()
    stop = max(end.line + 1 if has_text else end.line, start + 1)
    while stop > start + 1 and _says_nothing(lines[stop - 1]):
        stop -= 1
    return start, stop


def _says_nothing(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


def _end_of(lines: Sequence[str]) -> int:
    return next((index for index, line in enumerate(lines) if line.rstrip() == "..."), len(lines))


def _require_same_but_for_ours(path: str, old: Sequence[Any], new: str, value: str) -> None:
    """An anchor or an alias may tie the variable to others."""

    def others(pairs: Sequence[Any]) -> list[str]:
        return [repr(pair) for pair in pairs if pair[0].value != VARIABLE]

    try:
        pairs = _pairs(path, new)
    except FileError:
        pairs = []
    if others(pairs) != others(old) or [pair[1].value for pair in pairs if pair[0].value == VARIABLE][-1:] != [value]:
        raise FileError(path, f"ties {VARIABLE} to other variables, so it cannot be set alone. {_FIX_TIE}")
