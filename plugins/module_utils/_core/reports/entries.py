"""Read what a module returned, after its way through a playbook, and refuse any other shape."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..values import as_boolean, as_integer, as_text, shown


class Entry:
    """One mapping. Fields that nobody asks for are passed over, so that a module may return more."""

    def __init__(self, fields: Any, place: str, advice: str) -> None:
        if not isinstance(fields, Mapping):
            raise InputError(f"{place} is {shown(fields)}, not a mapping. {advice}")
        self._fields, self._place, self._advice = fields, place, advice

    def has(self, field: str) -> bool:
        return self._fields.get(field) is not None

    def text(self, field: str) -> str:
        text = as_text(self._fields.get(field))
        if text is None:
            raise self._refusal(field, "text")
        return text

    def optional_text(self, field: str) -> str | None:
        return self.text(field) if self.has(field) else None

    def choice(self, field: str, choices: Collection[str]) -> str:
        if self.text(field) not in choices:
            raise self._refusal(field, f"one of {', '.join(choices)}")
        return self.text(field)

    def number(self, field: str) -> int:
        number = as_integer(self._fields.get(field))
        if number is None:
            raise self._refusal(field, "a whole number")
        return number

    def flag(self, field: str) -> bool:
        answer = as_boolean(self._fields.get(field))
        if answer is None:
            raise self._refusal(field, "true or false")
        return answer

    def optional_flag(self, field: str) -> bool:
        return self.has(field) and self.flag(field)

    def names(self, field: str) -> Sequence[str]:
        names = self._fields.get(field)
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise self._refusal(field, "a list of names")
        return names

    def numbers(self, field: str) -> dict[str, int]:
        part = self.entry(field)
        return {name: part.number(name) for name in part._fields}

    def entry(self, field: str) -> Entry:
        return Entry(self._fields.get(field), f"{self._place}, {field}", self._advice)

    def entries(self, field: str) -> list[Entry]:
        if not isinstance(self._fields.get(field), list):
            raise self._refusal(field, "a list")
        return entries_of(self._fields[field], f"{self._place}, {field}", self._advice)

    def _refusal(self, field: str, wanted: str) -> InputError:
        cause = f"is {shown(self._fields[field])}, not {wanted}" if field in self._fields else "is missing"
        return InputError(f"{self._place}: {field} {cause}. {self._advice}")


def entries_of(given: Any, place: str, advice: str) -> list[Entry]:
    if not isinstance(given, list):
        raise InputError(f"{place} is {shown(given)}, not a list. {advice}")
    return [Entry(fields, f"{place}, entry {number}", advice) for number, fields in enumerate(given, 1)]
