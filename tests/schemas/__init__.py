"""The JSON Schemas of a site's files. Fields, spellings, types and choices all come from the parsers."""

import functools
import json

from tests.environment import ROOT
from tests.support import core

from . import lists, settings, shapes
from .entries import Entries, SchemaError
from .host_files import host_files

FOLDER = ROOT / "schemas"
_WIDTH = 200


def path_of(kind):
    return FOLDER / f"{kind}.schema.json"


@functools.cache
def schemas():
    """By the kind of file."""
    entries = Entries()
    roots = lists.list_files(entries) | host_files(entries) | {"settings": settings.settings_file(entries)}
    entries.require_all_described()
    if lacking := core("site.folder").KINDS.keys() - roots.keys():
        raise SchemaError(f"No schema is made for {', '.join(sorted(lacking))}. Add one in tests/schemas.")
    return {kind: _whole(kind, root, entries.definitions) for kind, root in roots.items()}


def texts():
    return {path_of(kind).name: _dumped(schema) + "\n" for kind, schema in schemas().items()}


def _whole(kind, root, definitions):
    """Each file stands alone, so that it can be copied into a site's repository."""
    used, waiting = {}, [root]
    while waiting:
        new = {name: definitions[name] for name in shapes.names_referred_to(waiting.pop()) if name not in used}
        used |= new
        waiting += new.values()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Written by make docs. Edit the parser, or tests/schemas, instead.",
        "title": f"rackwright.openstack {kind}.yml",
        **shapes.either({"type": "string", "pattern": r"^\$ANSIBLE_VAULT;"}, True, root),
        "definitions": dict(sorted(used.items())),
    }


def _dumped(value, indent=""):
    """What is short stays on one line, so that a new extra spec is one line of a diff."""
    text, inner = json.dumps(value), indent + " "
    if len(text) <= _WIDTH or not isinstance(value, (dict, list)):
        return text
    if isinstance(value, dict):
        lines, brackets = [f"{json.dumps(key)}: {_dumped(item, inner)}" for key, item in value.items()], "{}"
    else:
        lines, brackets = [_dumped(item, inner) for item in value], "[]"
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{brackets[1]}"
