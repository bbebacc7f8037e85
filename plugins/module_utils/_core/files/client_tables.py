"""The tables that the OpenStack client prints when it is given no -f."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..errors import FileError
from .limits import MAX_VALUES, mapping_of, too_many

_BORDER = re.compile(r"\+(?:-+\+)+")
# After a prompt or a title. An indented one counts only at the start, since it may be a YAML file's own text.
_START = re.compile(r"(?:\s*|(?:[^\r\n]*(?:\r\n?|\n)){1,20}?)\+-[-+]*\+[ \t]*[\r\n]+[ \t]*\|")
# YAML, JSON or CSV beside a table, as after `openstack flavor list >> flavors.yml`. A prompt or a title has none of it.
_OTHER_DATA = re.compile(r"""\b(?:name|vcpus|ram)["']?[ \t]*[:,;]|[,;]"?name\b""", re.IGNORECASE)
_NEVER_BLANK = ("id", "name", "ram", "vcpus", "field")
_OTHER_FORMAT = "Run the client again with -f json, -f yaml or -f csv."


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    header: Row
    rows: list[Row]

    @property
    def is_one_entry(self) -> bool:
        """What `show` prints."""
        return self.header.cells == ["Field", "Value"]

    def data(self) -> Any:
        """A blank cell, or None, states nothing."""
        if self.is_one_entry:
            return _entry([(row.cells[0], row.cells[1]) for row in self.rows])
        return [_entry(list(zip(self.header.cells, row.cells))) for row in self.rows]


def is_table(text: str) -> bool:
    return _START.match(text[:8192].replace("\r\n", "\n")) is not None


def read_tables(source: str, text: str, *, may_guess: bool = False) -> list[Table]:
    """One for each call of the client. `may_guess` is for a caller to whom a space within a value does not matter."""
    if text.count("|") > 2 * MAX_VALUES:
        raise too_many(source)
    lines = ((number, line.strip()) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1))
    tables = []
    for number, line in lines:
        if _BORDER.fullmatch(line):
            header, rows = (list(_rows(source, lines, line, number)) for _ in range(2))
            if len(header) != 1:
                raise FileError(source, f"the table has no header of one line. {_OTHER_FORMAT}", number)
            if not rows:
                raise FileError(source, "the table has no row. Fill it, or leave it out.", number)
            tables.append(Table(header[0], _unwrapped(source, header[0], rows, line, may_guess=may_guess)))
        elif line.startswith("|"):
            raise FileError(source, "the row stands outside the table. Move it above the closing border.", number)
        elif _OTHER_DATA.search(line) and not line.startswith("#"):
            raise FileError(source, "the line is not read, since the file also has a table. Keep one format.", number)
    if not tables:
        raise FileError(source, f"the border of the table is broken. {_OTHER_FORMAT}")
    return tables


def _rows(source: str, lines: Iterator[tuple[int, str]], border: str, start: int) -> Iterator[Row]:
    """Up to the next border. A cell may hold a bar, and a wide letter shifts the bars, so both ways are tried."""
    corners = [match.start() for match in re.finditer(r"\+", border)]
    for number, line in lines:
        if _BORDER.fullmatch(line):
            return
        if not line:
            continue
        cells = line.split("|")[1:-1] if line[0] == line[-1] == "|" else []
        if len(cells) >= len(corners) and len(line) == len(border) and all(line[at] == "|" for at in corners):
            cells = [line[left + 1 : right] for left, right in zip(corners, corners[1:])]
        if len(cells) != len(corners) - 1:
            raise FileError(source, f"the line does not fit the columns of the table. {_OTHER_FORMAT}", number)
        yield Row(number, [cell.strip() for cell in cells])
    raise FileError(source, f"the table has no closing border, so rows may be missing. {_OTHER_FORMAT}", start)


def _unwrapped(source: str, header: Row, rows: Sequence[Row], border: str, *, may_guess: bool) -> list[Row]:
    """On a terminal the client folds long cells, and drops the space at a fold. Only between two pairs is that sure."""
    needed = [index for index, title in enumerate(header.cells) if title.lower() in _NEVER_BLANK]
    widths = [len(dashes) - 2 for dashes in border.split("+")[1:-1]]
    whole: list[tuple[int, list[list[str]]]] = []
    for row in rows:
        if not whole or all(row.cells[index] for index in needed):
            whole.append((row.line, [[cell] for cell in row.cells]))
            continue
        for parts, cell, width in zip(whole[-1][1], row.cells, widths):
            if cell and not (may_guess or parts[-1].endswith("',")):
                cause = "the client has folded a cell to fit the terminal, or a cell is blank"
                raise FileError(source, f"{cause}, so the row cannot be read for sure. {_OTHER_FORMAT}", row.line)
            if cell:
                is_cut = not parts[-1].endswith("',") and (len(parts[-1]) >= width or parts[-1].endswith("-"))
                parts += [cell] if is_cut else [" ", cell]
    return [Row(line, ["".join(parts) for parts in cells]) for line, cells in whole]


def _entry(pairs: Sequence[tuple[str, str]]) -> dict[str, Any]:
    stated = [(key, text) for key, text in pairs if text and (text != "None" or key.lower() == "name")]
    return mapping_of([(key, _listed(text) if key == "access_project_ids" else text) for key, text in stated])


def _listed(text: str) -> list[str]:
    """As ['a', 'b'], or by an older client as a, b."""
    return re.findall(r"[^][\s,']+", text)
