"""Build data from PyYAML's events. Its own loader hides repeated keys and the text of scalars, and has no limits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import yaml

from ..errors import InputError
from ..values import Unquoted, as_text
from .limits import MAX_DEPTH, MAX_VALUES, MappingWithRepeats, repeated_keys, too_deep, too_many

_STANDARD = "tag:yaml.org,2002:"
_TYPED = {_STANDARD + name for name in ("null", "bool", "int", "float")}
_KNOWN_TAGS = {None, "!", "!unsafe", *_TYPED, *(_STANDARD + name for name in ("str", "map", "seq", "timestamp"))}


def read_yaml(source: str, text: str) -> list[Any]:
    events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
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
        raise InputError(f"{source}, line {line}: not valid YAML ({error.problem}). {fix}") from None
    except yaml.YAMLError:
        raise InputError(f"{source} holds a control character, which YAML forbids. Remove it.") from None


class _Builder:
    def __init__(self, source: str, events: Iterator[Any]) -> None:
        self._source = source
        self._events = events
        self._library = yaml.SafeLoader("")
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # the value, how many values it holds, and its height
        self._count = 0
        self._deepest = 0

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} has no finished anchor before it. Define it above.")
            value, size, height = self._anchors[str(event.anchor)]
            self._account(size, depth + height)
            return value
        if event.tag not in _KNOWN_TAGS:
            fix = "Encrypt the whole file, or pass the data in a variable." if event.tag == "!vault" else "Remove it."
            raise self._error(event, f"the tag {event.tag} cannot be used here. {fix}")
        count_before, deepest_before, self._deepest = self._count, self._deepest, depth
        if isinstance(event, yaml.ScalarEvent):
            self._account(1, depth)
            value = self._scalar(event)
        else:
            self._account(1, depth + 1)
            value = self._mapping(depth + 1) if isinstance(event, yaml.MappingStartEvent) else self._list(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - count_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _account(self, values: int, depth: int) -> None:
        self._count += values
        self._deepest = max(self._deepest, depth)
        if self._count > MAX_VALUES:
            raise too_many(self._source)
        if depth > MAX_DEPTH:
            raise too_deep(self._source)

    def _scalar(self, event: Any) -> Any:
        tag = event.tag or self._library.resolve(yaml.ScalarNode, event.value, event.implicit)
        if tag not in _TYPED:
            return event.value
        try:
            value = self._library.yaml_constructors[tag](self._library, yaml.ScalarNode(tag, event.value[:100]))
        except (ValueError, KeyError, IndexError):
            return event.value
        return value if value is None or as_text(value) == event.value else Unquoted(event.value, value)

    def _children(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def _list(self, depth: int) -> list[Any]:
        return [self.value(event, depth) for event in self._children()]

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        repeated: list[tuple[str, str]] = []
        for event in self._children():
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

    def _error(self, event: Any, text: str) -> InputError:
        return InputError(f"{self._source}, line {event.start_mark.line + 1}: {text}")
