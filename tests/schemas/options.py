"""Options and variables, from their documentation."""

import yaml

from tests import reference
from tests.support import plugin

from . import shapes

_TYPES = {
    "bool": shapes.BOOLEAN,
    "int": shapes.integer(),
    "dict": shapes.MAPPING,
    "raw": {},
    "list": {"type": ["array", "null"]},
    **dict.fromkeys(("str", "path"), shapes.TEXT),
}


def options_of(module):
    """With those of its fragments. ansible-doc would take seconds for the same."""
    documentation = yaml.safe_load(plugin(f"modules.{module}").DOCUMENTATION)
    options = {}
    for fragment in documentation.get("extends_documentation_fragment", ()):
        options |= fragment_options(fragment.removeprefix(f"{reference.COLLECTION}."))
    return options | documentation["options"]


def fragment_options(fragment):
    name, _, part = fragment.partition(".")
    text = getattr(plugin(f"doc_fragments.{name}").ModuleDocFragment, part.upper() or "DOCUMENTATION")
    return yaml.safe_load(text).get("options") or {}


def typed(rule):
    if rule["type"] == "list" and rule.get("elements") == "str":
        return shapes.NAMES
    if rule["type"] == "list" and rule.get("elements") == "dict":
        return shapes.list_of(shapes.MAPPING)
    return shapes.choice(rule["choices"]) if "choices" in rule else _TYPES[rule["type"]]


def described(rule):
    default = rule.get("default")
    usual = (
        ""
        if default in (None, "", [], {})
        else f" Default: {yaml.safe_dump([default], default_flow_style=True)[1:-2]}."
    )
    return reference._text(rule["description"]) + usual
