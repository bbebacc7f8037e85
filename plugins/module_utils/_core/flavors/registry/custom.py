"""A site's own definitions, written as YAML."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ...errors import InputError
from ...fields import Fields, Vocabulary
from ...files.documents import Document
from ...findings import errors_in
from ...spelling import squashed
from ...values import as_text, shown
from . import scs
from .definition import STATUSES, Definition, Parameter, Rule

_DEFINITION = Vocabulary(
    {
        "name": (),
        "description": (),
        "value": (),
        "parameters": (),
        "status": (),
        "deprecated": (),
        "replacement": (),
        "drivers": ("virt_drivers",),
        "depends_on": (),
        "image_property": (),
    }
)
_RULE = Vocabulary(
    {"type": (), "enum": ("choices",), "pattern": (), "min": ("minimum",), "max": ("maximum",), "description": ()}
)
_PARAMETER = Vocabulary({"name": (), "pattern": (), "description": ()})
_TYPES = {
    "string": "string",
    "str": "string",
    "integer": "integer",
    "int": "integer",
    "boolean": "boolean",
    "bool": "boolean",
}
_BOUND = 2**63
SHIPPED = {"scs": scs.DEFINITIONS}  # what an entry {include: NAME} stands for


def parse_definitions(documents: Iterable[Document]) -> list[Definition]:
    """The site's own come first, and so win over those that it includes."""
    definitions: dict[str, Definition] = {}
    included: list[Definition] = []
    for source, data in documents:
        entries = data["definitions"] if isinstance(data, dict) and list(data) == ["definitions"] else data
        if not isinstance(entries, list):
            raise InputError(f"{source} is {shown(data)}. Give a list of definitions, each with a name.")
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, dict) and list(map(squashed, entry)) == ["include"]:
                included += _included(entry, f"{source}, entry {number}")
                continue
            definition = parse_definition(entry, f"{source}, entry {number}")
            if definitions.setdefault(definition.name, definition) != definition:
                raise InputError(f"{source}: {definition.name} is defined twice, differently. Keep one.")
    return [*definitions.values(), *included]


def _included(entry: dict[str, Any], place: str) -> tuple[Definition, ...]:
    (given,) = entry.values()
    name = (as_text(given) or "").strip().lower()
    if name not in SHIPPED:
        raise InputError(f"{place}: include is {shown(given)}. Give {' or '.join(SHIPPED)}.")
    return SHIPPED[name]


def parse_definition(entry: Any, place: str) -> Definition:
    fields = _fields(entry, _DEFINITION, place)
    name = fields.text("name")
    if not name:
        raise InputError(f"{place}: the definition has no name. Give one, such as site:tier.")
    place = f"{place} ({name})"
    replacement = fields.text("replacement")
    deprecated = fields.boolean("deprecated") or replacement
    definition = Definition(
        name=name,
        description=" ".join((fields.text("description") or "").split()),
        rule=_rule(fields.stated.get("value", {}), f"{place}, value"),
        parameters=_parameters(fields.stated.get("parameters", []), name, f"{place}, parameters"),
        status=fields.choice("status", STATUSES) or ("deprecated" if deprecated else "supported"),
        replacement=replacement,
        drivers=tuple(fields.names("drivers") or ()),
        depends_on=tuple(fields.names("depends_on") or ()),
        image_property=fields.text("image_property"),
        nova_validates=False,
    )
    _finish(fields, place)
    try:
        definition.name_pattern  # noqa: B018 - compiles it
    except re.error as error:
        raise InputError(f"{place}: the parameters do not make a regular expression ({error}). Correct them.") from None
    return definition


def _rule(entry: Any, place: str) -> Rule:
    fields = _fields(entry, _RULE, place)
    minimum, maximum = (fields.integer(bound, -_BOUND, _BOUND) for bound in ("min", "max"))
    bounded = minimum is not None or maximum is not None
    kind = _TYPES[fields.choice("type", tuple(_TYPES)) or ("integer" if bounded else "string")]
    choices = fields.stated.get("enum", [])
    if not isinstance(choices, list) or None in map(as_text, choices):
        raise InputError(f"{place}: enum is {shown(choices)}. Give a list of values.")
    texts = tuple(as_text(one) or "" for one in choices)
    rule = Rule(kind, texts, _pattern(fields), None, minimum, maximum, is_custom=True)
    if (bounded and kind != "integer") or (kind != "string" and (rule.choices or rule.pattern)):
        fields.refuse("type", "min and max go with type integer, and enum and pattern with type string. Choose one.")
    if minimum is not None and maximum is not None and minimum > maximum:
        fields.refuse("min", "min is above max, so no value passes. Swap them.")
    _finish(fields, place)
    return rule


def _parameters(entries: Any, name: str, place: str) -> tuple[Parameter, ...]:
    if isinstance(entries, dict):
        entries = [{"name": key, "pattern": pattern} for key, pattern in entries.items()]
    parameters = []
    for entry in entries if isinstance(entries, list) else [entries]:
        fields = _fields(entry, _PARAMETER, place)
        word, description = fields.text("name") or "", fields.text("description") or ""
        parameters.append(Parameter(word, _pattern(fields) or ".+", description, is_custom=True))
        _finish(fields, place)
    if sorted(parameter.name for parameter in parameters) != sorted(re.findall(r"\{(\w+)\}", name)):
        raise InputError(f"{place}: they do not match the name. Give one parameter for each {{placeholder}} in it.")
    return tuple(parameters)


def _pattern(fields: Fields) -> str | None:
    pattern = fields.text("pattern")
    try:
        re.compile(pattern or "")
    except (re.error, OverflowError, RecursionError) as error:
        fields.refuse("pattern", f"{shown(pattern)} is not a regular expression ({error}). Correct it.")
    return pattern


def _fields(entry: Any, vocabulary: Vocabulary, place: str) -> Fields:
    if not isinstance(entry, dict):
        raise InputError(f"{place} is {shown(entry)}. Give a mapping, as in docs/extra-specs.md.")
    fields = Fields(entry, vocabulary)
    if fields.others:
        raise InputError(f"{place}: {vocabulary.unknown(next(iter(fields.others))).text}")
    return fields


def _finish(fields: Fields, place: str) -> None:
    errors = errors_in(fields.findings)
    if errors:
        raise InputError(f"{place}: {errors[0].text}")
