"""CSV, as the OpenStack client writes it and as spreadsheets save it again."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..errors import FileError
from .limits import MAX_VALUES, mapping_of, too_many

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def read_csv(source: str, text: str) -> list[dict[str, Any]]:
    """One mapping a row. An empty cell states nothing."""
    rows = list(numbered_rows(source, text))
    if not rows:
        raise FileError(source, "has a header and no row. Fill it, or leave it out.")
    for line, last in rows[1:][-1:]:
        if any(column.lower() == "name" and _TOTAL.fullmatch(cell) for column, cell in last.items()):
            raise FileError(source, "the last row seems to be a total. Remove it, or else move it up.", line)
    return [entry for _, entry in rows]


def numbered_rows(source: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """With the line on which each starts."""
    delimiter, header_index = _find_header(source, text)
    reader = _reader(text, delimiter, strict=True)
    rows = 0
    try:
        header = [cell.strip() for cell in next(islice(reader, header_index, None))]
        while not header[-1]:
            header.pop()
        # The client doubles each backslash, and a spreadsheet keeps that.
        is_escaped = header[:2] == ["ID", "Name"] and "\\" not in text.replace("\\\\", "")
        end = reader.line_num
        for row in reader:
            start, end = end + 1, reader.line_num
            cells = [(cell.replace("\\\\", "\\") if is_escaped else cell).strip() for cell in row]
            if not any(cells) or cells[: len(header)] == header:
                continue
            if len(cells) < len(header) or any(cells[len(header) :]):
                raise FileError(
                    source,
                    f"the row has {len(cells)} cells, and the header has "
                    f"{len(header)}. Give each column one cell, and quote cells that hold {delimiter!r}.",
                    reader.line_num,
                )
            yield start, mapping_of([(column, cell) for column, cell in zip(header, cells) if cell])
            rows += 1
            if rows * len(header) > MAX_VALUES:
                raise too_many(source)
    except csv.Error as error:
        raise FileError(source, f"not valid CSV ({error}). Check its quotes.", reader.line_num) from None


def _find_header(source: str, text: str) -> tuple[str, int]:
    for delimiter in _DELIMITERS:
        try:
            for index, row in enumerate(islice(_reader(text, delimiter, strict=False), _HEADER_WITHIN)):
                if "name" in (cell.strip().lower() for cell in row):
                    return delimiter, index
        except csv.Error:
            continue
    raise FileError(source, f"has no header row with a Name column in its first {_HEADER_WITHIN} rows. Add one.")


def _reader(text: str, delimiter: str, *, strict: bool) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
