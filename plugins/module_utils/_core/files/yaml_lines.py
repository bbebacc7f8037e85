"""The outline of YAML text. What an alias or a merge brings in has the lines of its anchor."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from .lines import Outline, Step
from .yaml_text import children_in, events_of

_NULLS = ("", "~", "null", "Null", "NULL")


def yaml_outlines(text: str) -> list[Outline]:
    """One for each document that is not empty."""
    events = events_of(text)
    anchors: dict[str, Mapping[Step, Outline]] = {}
    roots = (next(events) for event in events if isinstance(event, yaml.DocumentStartEvent))
    return [
        Outline(root.start_mark.line + 1, _members(root, events, anchors))
        for root in roots
        if not (isinstance(root, yaml.ScalarEvent) and root.value in _NULLS)
    ]


def _members(event: Any, events: Iterator[Any], anchors: dict[str, Mapping[Step, Outline]]) -> Mapping[Step, Outline]:
    if isinstance(event, yaml.ScalarEvent):
        return {}
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(str(event.anchor), {})
    members: dict[Step, Outline] = {}
    is_mapping = isinstance(event, yaml.MappingStartEvent)
    for child in children_in(events):
        step = getattr(child, "value", "") if is_mapping else len(members)
        inner = _members(next(events) if is_mapping else child, events, anchors)
        if step == "<<":
            for base in [one.members for one in inner.values()] if 0 in inner else [inner]:
                members = {**base, **members}
        else:
            members[step] = Outline(child.start_mark.line + 1, inner)
    if event.anchor:
        anchors[event.anchor] = members
    return members
