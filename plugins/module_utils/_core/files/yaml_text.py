"""Build data from PyYAML's events. Its own loader hides repeated keys and the text of scalars, and has no limits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import yaml

from ..errors import FileError
from ..values import Unquoted, as_text
from .limits import MAX_BYTES, MAX_DEPTH, MAX_VALUES, MappingWithRepeats, repeated_keys, too_deep, too_long, too_many

_STANDARD = "tag:yaml.org,2002:"
_TYPED = {_STANDARD + name for name in ("null", "bool", "int", "float")}
_KNOWN_TAGS = {None, "!", "!unsafe", *_TYPED, *(_STANDARD + name for name in ("str", "map", "seq", "timestamp"))}


def events_of(text: str) -> Iterator[Any]:
    events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return events


def children_in(events: Iterator[Any]) -> Iterator[Any]:
    """The first event of each member of the collection that has just begun. The caller takes the member's others."""
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            return
        yield event


def read_yaml(source: str, text: str) -> list[Any]:
    events = events_of(text)
    builder = _Builder(source, events)
    try:
        return [builder.value(next(events), 0) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # newer libyaml has a limit of its own, and reads ahead
            raise too_deep(source) from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        tabs = "\t" in "".join(text.splitlines()[line - 1 : line])
        fix = "Indent with spaces, not tabs." if tabs else "Check the indentation and the quotes there."
        start = error.context_mark.line + 1 if error.context_mark else line
        if "\xa0" in "".join(text.splitlines()[max(min(start, line - 1), 1) - 1 : line]):
            fix = "Replace the no-break spaces at or above that line, as copied from a web page, with plain ones."
        raise FileError(source, f"not valid YAML ({error.problem}). {fix}", line) from None
    except yaml.YAMLError:
        raise FileError(source, "holds a control character, which YAML forbids. Remove it.") from None


class _Builder:
    def __init__(self, source: str, events: Iterator[Any]) -> None:
        self._source = source
        self._events = events
        self._library = yaml.SafeLoader("")
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}  # the value, its values and characters, and its height
        self._typed: dict[tuple[str | None, str, bool], Any] = {}
        self._count = self._characters = 0
        self._deepest = 0

    def value(self, event: Any, depth: int) -> Any:
        """No error quotes an alias or a tag: an unquoted password that starts with * or ! is read as one."""
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, "an alias (*) has no finished anchor before it. Define it, or quote the text.")
            value, size, characters, height = self._anchors[str(event.anchor)]
            self._account(size, characters, depth + height)
            return value
        if event.tag == "!vault":
            fix = "Encrypt the whole file, or pass the data in a variable."
            raise self._error(event, f"the tag !vault cannot be used here. {fix}")
        if event.tag not in _KNOWN_TAGS:
            raise self._error(event, "a tag (!) cannot be used here. Remove it, or quote the text.")
        count, characters, deepest_before, self._deepest = self._count, self._characters, self._deepest, depth
        if isinstance(event, yaml.ScalarEvent):
            self._account(1, len(event.value), depth)
            value = self._scalar(event)
        else:
            self._account(1, 0, depth + 1)
            value = self._mapping(depth + 1) if isinstance(event, yaml.MappingStartEvent) else self._list(depth + 1)
        if event.anchor:
            extent = self._count - count, self._characters - characters, self._deepest - depth
            self._anchors[event.anchor] = value, *extent
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _account(self, values: int, characters: int, depth: int) -> None:
        self._count += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if self._count > MAX_VALUES:
            raise too_many(self._source)
        if self._characters > MAX_BYTES:
            raise too_long(self._source)
        if depth > MAX_DEPTH:
            raise too_deep(self._source)

    def _scalar(self, event: Any) -> Any:
        """Most scalars of a long file are repeats, and PyYAML tells a type slowly."""
        written = event.tag, event.value, event.implicit[0]
        if written not in self._typed:
            self._typed[written] = self._typed_value(event)
        return self._typed[written]

    def _typed_value(self, event: Any) -> Any:
        tag = event.tag or self._library.resolve(yaml.ScalarNode, event.value, event.implicit)
        if tag not in _TYPED:
            return event.value
        try:
            value = self._library.yaml_constructors[tag](self._library, yaml.ScalarNode(tag, event.value[:100]))
        except (ValueError, KeyError, IndexError):
            return event.value
        return value if value is None or as_text(value) == event.value else Unquoted(event.value, value)

    def _list(self, depth: int) -> list[Any]:
        return [self.value(event, depth) for event in children_in(self._events)]

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        repeated: list[tuple[str, str]] = []
        for event in children_in(self._events):
            key = as_text(self.value(event, depth))
            if key is None:
                raise self._error(event, "a key is not text. If the line has {{ }}, note that files are not templated.")
            value = self.value(next(self._events), depth)
            if key == "<<":
                for base in value if isinstance(value, list) else [value]:
                    if not isinstance(base, dict):
                        raise self._error(event, "<< merges something that is not a mapping. Point it at a mapping.")
                    merged = {**base, **merged}
                    repeated += repeated_keys(base)
                continue
            if key in own:
                repeated.append((key, f" ({self._source}, line {event.start_mark.line + 1})"))
            own[key] = value
        if not repeated:
            return {**merged, **own}
        marked = MappingWithRepeats({**merged, **own})
        marked.repeated = repeated
        return marked

    def _error(self, event: Any, text: str) -> FileError:
        return FileError(self._source, text, event.start_mark.line + 1)
