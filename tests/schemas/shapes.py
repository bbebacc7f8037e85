"""Pieces of a schema, as lenient as the parsers' readers. Patterns mean the same in JavaScript and in Python.

Every value may be null: an editor sees that while one types, and the check knows where it is a mistake.
"""

import re

import yaml

from tests.support import core

_DEFINITIONS = "#/definitions/"
_SEPARATOR = "[ _.:-]?"
SCALARS = ["string", "number", "boolean", "null"]
TEXT = {"type": SCALARS}
MAPPING = {"type": ["object", "null"]}
FREE_KEYS = {r"^\.": True}  # for YAML anchors


def ref(name):
    return {"$ref": _DEFINITIONS + name}


def names_referred_to(schema):
    if isinstance(schema, dict) and "$ref" in schema:
        yield schema["$ref"].removeprefix(_DEFINITIONS).partition("/")[0]
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from names_referred_to(part)


def escaped(text):
    """JavaScript refuses the needless backslashes of re.escape."""
    return re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", text)


def any_case(word):
    return "".join(f"[{one.upper()}{one.lower()}]" if one.isalpha() else escaped(one) for one in word)


def spelled(*words):
    """A pattern for the words in any letter case, and with any separators between their parts."""
    return "(?:" + "|".join(_SEPARATOR.join(map(any_case, re.split("[ _.:-]", word))) for word in words) + ")"


def either(condition, then, otherwise):
    """Unlike anyOf, this lets a validator tell what is wrong inside the shape that was meant."""
    return {"if": condition, "then": then, "else": otherwise}


def has_key(pattern):
    return {"type": "object", "not": {"propertyNames": {"not": {"pattern": pattern}}}}


def list_of(item):
    return {"type": ["array", "null"], "items": item}


def one_or_more(item):
    return either({"type": "array"}, {"items": item}, item)


def mapping_of(value):
    return {**MAPPING, "additionalProperties": value}


def closed(properties, patterns):
    return {**MAPPING, "properties": properties, "patternProperties": patterns, "additionalProperties": False}


def matching(pattern, wanted, types):
    return {"type": types, "pattern": pattern, "patternErrorMessage": f"Give {wanted}."}


def integer(least=None, most=None, ending=r"\.0"):
    limits = {key: value for key, value in (("minimum", least), ("maximum", most)) if value is not None}
    digits = rf"^\s*(?:[-+]?\d[\d_]*(?:{ending})?)?\s*$"
    return matching(digits, "a whole number", ["integer", "string", "null"]) | limits


def boolean():
    words = sorted(core("values").TRUE_WORDS | core("values").FALSE_WORDS)
    pattern = rf"^\s*(?:{'|'.join(map(any_case, words))})\s*$"
    return matching(pattern, "true or false", ["boolean", "string", "integer", "null"]) | {"minimum": 0, "maximum": 1}


def exactly(choices):
    """A choice such as 2.0 or off may stand without quotes."""
    typed = [one for one in map(yaml.safe_load, choices) if isinstance(one, (bool, int, float))]
    return {"enum": [*choices, *typed, None]}


def choice(choices):
    """In any letter case. An editor offers only the plain ones."""
    return {"anyOf": [exactly(choices), {"type": "string", "pattern": rf"^\s*{spelled(*choices)}\s*$"}]}


BOOLEAN, NAMES = ref("boolean"), ref("names")
SHARED = {"boolean": boolean(), "names": {"type": [*SCALARS, "array"], "items": TEXT}}
