"""Read a file as oslo.config does, and remember where everything is. No message quotes a line: it may be a secret."""

from __future__ import annotations

import io
import re
from typing import NamedTuple

from ..errors import InputError

_VARIABLE = re.compile(r"\$(?:(\$)|[_a-z]|\{[_a-z][._a-z0-9]*\})", re.IGNORECASE | re.ASCII)
# Fewer words than Nova takes in a flavor or a tag.
_BOOLEANS = {**dict.fromkeys(("true", "yes", "on", "1"), True), **dict.fromkeys(("false", "no", "off", "0"), False)}


class Assignment(NamedTuple):
    section: str
    key: str
    value: str
    start: int  # indexes of lines, as in a slice
    stop: int


class Ini:
    def __init__(self, source: str, text: str) -> None:
        self.source = source
        self.text = text
        self.lines = io.StringIO(text, newline="").readlines()
        self.assignments: list[Assignment] = []
        self.headers: dict[str, int] = {}  # where each section first starts
        self._section: str | None = None
        if text.startswith("\ufeff"):
            raise InputError(f"{source} starts with a byte order mark, which Nova cannot read. Save it without one.")
        for index, line in enumerate(self.lines):
            self._read(index, line.rstrip())

    def named(self, section: str, key: str) -> list[Assignment]:
        return [one for one in self.assignments if (one.section, one.key) == (section, key)]

    def place(self, index: int) -> str:
        return f"{self.source}, line {index + 1}"

    def _read(self, index: int, line: str) -> None:
        if not line or line[0] in "#;":
            return
        if line[0] in " \t":
            last = self.assignments[-1] if self.assignments else None
            if last is None or last.stop != index:
                raise self._broken(index, "is indented, and continues no option", "Remove the indent.")
            self.assignments[-1] = last._replace(value=f"{last.value}\n{line.lstrip()}", stop=index + 1)
        elif line[0] == "[":
            if not line.endswith("]") or line == "[]":
                raise self._broken(index, "is not a whole section header", "Leave only [NAME] on it.")
            self._section = "DEFAULT" if line == "[DEFAULT]" else line[1:-1].lower()
            self.headers.setdefault(self._section, index)
        else:
            self._assign(index, line)

    def _assign(self, index: int, line: str) -> None:
        key, *rest = re.split("[=:]", line, maxsplit=1)
        if not rest or not key.strip():
            raise self._broken(index, "is not NAME = VALUE", "Indent it if it continues a value, or put # before it.")
        if self._section is None:
            raise self._broken(index, "sets an option before any section", "Put a header such as [pci] above it.")
        value = rest[0].strip()
        if value[:1] in ("'", '"') and value[0] == value[-1]:
            value = value[1:-1]
        self.assignments.append(Assignment(self._section, key.strip(), value, index, index + 1))

    def _broken(self, index: int, cause: str, fix: str) -> InputError:
        return InputError(f"{self.place(index)} {cause}, so Nova cannot read the file. {fix}")


def boolean(value: str) -> bool | None:
    return _BOOLEANS.get(value.lower())


def literal(value: str) -> str | None:
    """The value with its dollar signs unescaped, or None if it draws on another option."""
    value = value.replace("\\$", "$$")
    if any(not match[1] for match in _VARIABLE.finditer(value)):
        return None
    return value.replace("$$", "$")
