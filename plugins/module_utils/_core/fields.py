"""Read one entry of an operator's list, collecting findings instead of stopping at the first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .codes import Code
from .files.limits import repeated_keys
from .findings import Finding
from .spelling import closest, squashed
from .values import Unquoted, as_boolean, as_integer, as_text, shown


class Vocabulary:
    """The fields of one kind of entry, each with its other spellings. Case and separators never matter."""

    def __init__(self, spellings: Mapping[str, Iterable[str]]) -> None:
        self.spellings = {field: (field, *others) for field, others in spellings.items()}
        self._fields = {squashed(word): field for field, words in self.spellings.items() for word in words}
        self.names = tuple(spellings)
        self._seen: dict[str, str | None] = {}

    def field(self, word: str) -> str | None:
        if word not in self._seen:
            self._seen[word] = self._fields.get(squashed(word))
        return self._seen[word]

    def names_in(self, data: Any) -> Iterator[str]:
        """What may be the names of entries, at any depth of data that was not read."""
        if isinstance(data, list):
            for item in data:
                yield from self.names_in(item)
        elif isinstance(data, dict):
            for word, value in data.items():
                if isinstance(value, dict) and any(map(self.field, value)):
                    yield word
                elif self.field(word) == "name":
                    yield as_text(value) or ""
                yield from self.names_in(value)

    def unknown(self, word: str) -> Finding:
        near = closest(squashed(word), self._fields) if len(word) > 2 else None
        if near:
            meant = self._fields[near]
            return Finding(Code.MISTYPED_FIELD, word, f"{shown(word)} is not a field. Did you mean {meant}?", meant)
        known = ", ".join(self.names)
        return Finding(Code.UNKNOWN_FIELD, word, f"{shown(word)} is not a field, and is not used. Fields: {known}.")


class Fields:
    """Each getter gives None for a field that is not stated, or that it has reported."""

    def __init__(self, entry: Mapping[str, Any], vocabulary: Vocabulary) -> None:
        self.findings = duplicates_in(entry)
        self.stated: dict[str, Any] = {}
        self.others: dict[str, Any] = {}
        for word, value in entry.items():
            field = vocabulary.field(word)
            if field is None:
                self.others[word] = value
            elif value is not None:
                if field in self.stated and self.stated[field] != value:
                    text = f"{field} is given twice, once as {shown(word)}. Keep one."
                    self.findings.append(Finding(Code.DUPLICATE_KEY, field, text))
                self.stated[field] = value

    def refuse(self, field: str, text: str, suggestion: str | None = None) -> None:
        self.findings.append(Finding(Code.INVALID_FIELD, field, text, suggestion))

    def text(self, field: str) -> str | None:
        value = self.stated.get(field)
        if value is None or type(value) is str:
            return value
        self.findings += alterations(field, value)
        text = as_text(value)
        if text is None:
            self.refuse(field, f"{field} is {shown(value)}. Give it as text.")
        return text

    def integer(self, field: str, least: int, most: int, unit: str = "") -> int | None:
        value = self.stated.get(field, "")
        if value == "":
            return None
        number = as_integer(value)
        if number is not None and least <= number <= most:
            return number
        read_as = f", which YAML reads as {as_text(value.value)}" if isinstance(value, Unquoted) else ""
        self.refuse(field, f"{field} is {shown(value)}{read_as}. Give a whole number{unit} from {least} to {most}.")
        return None

    def boolean(self, field: str) -> bool | None:
        if field not in self.stated:
            return None
        answer = as_boolean(self.stated[field])
        if answer is None:
            self.refuse(field, f"{field} is {shown(self.stated[field])}. Give true or false.")
        return answer

    def choice(self, field: str, choices: tuple[str, ...]) -> str | None:
        text = self.text(field)
        if text is None:
            return None
        if text.strip().lower() in choices:
            return text.strip().lower()
        self.refuse(field, f"{field} is {shown(text)}. Give one of {', '.join(choices)}.", closest(text, choices))
        return None

    def names(self, field: str) -> list[str] | None:
        """A list of names. One name may stand alone."""
        if field not in self.stated:
            return None
        value = self.stated[field]
        texts = [(as_text(item) or "").strip() for item in (value if isinstance(value, list) else [value])]
        if not all(texts):
            self.refuse(field, f"{field} holds something that is not a name. Give a list of names.")
            return None
        return list(dict.fromkeys(texts))


def duplicates_in(mapping: Mapping[str, Any]) -> list[Finding]:
    return [
        Finding(Code.DUPLICATE_KEY, key, f"{shown(key)} is given twice{where}, and one value would be lost. Keep one.")
        for key, where in repeated_keys(mapping)
    ]


def alterations(key: str, value: object) -> list[Finding]:
    if not isinstance(value, Unquoted) or value.text.lower() == as_text(value.value):
        return []
    text = (
        f"{key}: {value.text} is unquoted, so other tools read it as {as_text(value.value)}. "
        f'It is used as written. Write "{value.text}" in quotes.'
    )
    return [Finding(Code.ALTERED_VALUE, key, text, value.text)]
