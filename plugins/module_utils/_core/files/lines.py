"""On which line of a file a value stands. This is a second, lighter reading, made only for a file with findings."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Union

from .client_tables import Table, read_tables
from .documents import decoded, format_of
from .tables import numbered_rows

Step = Union[str, int]
Path = tuple[Step, ...]  # the number of a document in its file, then keys and list positions

_BREAK = re.compile(r"\r\n?|\n")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_JSON = json.JSONDecoder()


class Outline:
    """The line of a member of a mapping is that of its key."""

    def __init__(self, line: int | None, members: Mapping[Step, Outline] | None = None) -> None:
        self.line = line
        self.members = {} if members is None else members

    def line_at(self, path: Path) -> int | None:
        """Where the path leaves the text, the line of the last step that is there."""
        outline = self
        for step in path:
            if step not in outline.members:
                break
            outline = outline.members[step]
        return outline.line


def outline_of(source: str, content: bytes) -> Outline:
    """For a file that read_documents has taken."""
    text = decoded(source, content)
    form = format_of(source, text)
    if form == "table":
        documents = list(map(_table_outline, read_tables(source, text)))
    elif form == "json":
        breaks = [match.end() for match in _BREAK.finditer(text)]
        start = _next_value(text, 0)
        documents = [_json_outline(text, breaks, start, start)]
    elif form == "csv":
        documents = [Outline(1, dict(enumerate(Outline(line) for line, _ in numbered_rows(source, text))))]
    else:
        from .yaml_lines import yaml_outlines

        documents = yaml_outlines(text)
    return Outline(None, dict(enumerate(documents)))


def _table_outline(table: Table) -> Outline:
    steps: Iterable[Step] = [row.cells[0] for row in table.rows] if table.is_one_entry else range(len(table.rows))
    return Outline(table.header.line, {step: Outline(row.line) for step, row in zip(steps, table.rows)})


def _json_outline(text: str, breaks: list[int], key_start: int, start: int) -> Outline:
    members = _JsonMembers(text, breaks, start) if text[start] in "[{" else None
    return Outline(bisect_right(breaks, key_start) + 1, members)


def _next_value(text: str, position: int) -> int:
    match = _BETWEEN_VALUES.match(text, position)
    return match.end() if match else position


class _JsonMembers(Mapping[Step, Outline]):
    """Read when first asked for. The library's decoder skips each value, far faster than Python could."""

    def __init__(self, text: str, breaks: list[int], start: int) -> None:
        self._text, self._breaks, self._start = text, breaks, start
        self._found: dict[Step, Outline] | None = None

    def __getitem__(self, step: Step) -> Outline:
        return self._members()[step]

    def __iter__(self) -> Iterator[Step]:
        return iter(self._members())

    def __len__(self) -> int:
        return len(self._members())

    def _members(self) -> dict[Step, Outline]:
        if self._found is None:
            self._found, text = {}, self._text
            position = _next_value(text, self._start + 1)
            while text[position] not in "]}":
                key_start, step = position, len(self._found)
                if text[self._start] == "{":
                    step, end = _JSON.raw_decode(text, position)
                    position = _next_value(text, end)
                self._found[step] = _json_outline(text, self._breaks, key_start, position)
                position = _next_value(text, _JSON.raw_decode(text, position)[1])
        return self._found
