"""Extra specs, from the registry."""

import re

from tests.support import core

from . import shapes

# An Ironic node may have any capability, and a site may allow all of scs:, so an unknown key there is no slip.
_OPEN_NAMESPACES = ("", "capabilities", "scs")
_NUMBERS = ("0", "1", "2")  # offered by an editor, as of a NUMA node. Any other passes too


def definitions():
    return *core("flavors.registry.lookup").BUILT_IN, *core("flavors.registry.scs").DEFINITIONS


def extra_specs(entries):
    """As a mapping, or in the client's forms as text or a list."""
    properties, patterns = {}, {}
    for definition in definitions():
        schema = {"description": _described(definition), **_value(definition.rule)}
        if definition.status == "deprecated":
            schema["deprecationMessage"] = schema["description"]
        if not definition.parameters:
            properties[definition.name] = schema
            continue
        shared = entries.define(re.sub(r"\W+", "_", definition.name).strip("_"), schema)
        properties |= dict.fromkeys(_offered(definition), shared)
        listed = f"(?!{definition.namespace}:)" if any(one.values for one in definition.parameters) else ""
        patterns[f"^{listed}{_key(definition)}$"] = shared
    patterns[f"^{_own_key()}"] = shapes.TEXT
    forms = {"type": ["object", "array", "string", "null"], "items": shapes.ref("extra_specs")}
    return entries.define("extra_specs", shapes.closed(properties, patterns) | forms)


def beside_the_name():
    """Patterns for the specs that stand among a flavor's fields. An editor does not offer them there."""
    known = "|".join(map(_key, definitions()))
    return {f"^(?:{known})$": shapes.TEXT, f"^(?=.*:){_own_key()}": shapes.TEXT}


def _own_key():
    """Any key but one in a namespace of the registry, or a known key with another sign for its colon."""
    closed = sorted({one.namespace for one in definitions()} - set(_OPEN_NAMESPACES))
    grouped = sorted({one.namespace for one in definitions() if "{group}" in one.name})
    spaces = [shapes.any_case(name) + (r"[\w-]*" if name in grouped else "") for name in closed]
    respelled = [
        _key(one).replace(":", "[_. -]", 1) for one in definitions() if one.namespace in closed and not one.parameters
    ]
    return f"(?!(?:{'|'.join(spaces)}):|(?:{'|'.join(respelled)})$)"


def _key(definition):
    patterns = {one.name: f"(?:{one.pattern})" for one in definition.parameters}
    parts = re.split(r"\{(\w+)\}", definition.name)
    return "".join(patterns[part] if at % 2 else shapes.escaped(part) for at, part in enumerate(parts))


def _offered(definition):
    keys = [definition.name]
    for parameter in definition.parameters:
        numbers = [] if parameter.accepts("A") else list(filter(parameter.accepts, _NUMBERS))
        usual = [""] if parameter.accepts("") else numbers
        values = sorted(parameter.values()) if parameter.values else usual
        keys = [key.replace(f"{{{parameter.name}}}", value) for key in keys for value in values]
    return keys


def _value(rule):
    if rule.type == "boolean":
        return shapes.BOOLEAN
    if rule.type == "integer":
        return shapes.integer(rule.minimum, rule.maximum, ending="")
    if rule.pattern:
        words = [word for word in rule.pattern.partition("(")[0].split("|") if word.isalpha()]
        return shapes.matching(f"^(?:{rule.pattern})$", rule, ["string", "number", "null"]) | (
            {"examples": words} if words else {}
        )
    return shapes.exactly(rule.choices) if rule.choices else shapes.TEXT


def _described(definition):
    sentences = [definition.description, f"Value: {definition.rule}."]
    if definition.depends_on:
        sentences.append(f"Needs {' and '.join(definition.depends_on)}.")
    if definition.span.since > core("releases").OLDEST:
        sentences.append(f"Since OpenStack {definition.span.since.number}.")
    if definition.status != "supported":
        successor = f": use {definition.replacement}" if definition.replacement else ""
        sentences.append(f"It is {definition.status}{successor}.")
    return " ".join(sentences)
