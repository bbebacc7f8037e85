"""The collection's public names, one line for each promise. The JSON files hold those of the releases."""

import json
from pathlib import Path

import yaml

from tests import reference
from tests.environment import ROOT
from tests.support import core, plugin

FOLDER = Path(__file__).parent


def offered():
    connection = yaml.safe_load(plugin("doc_fragments.connection").ModuleDocFragment.DOCUMENTATION)["options"]
    yield from _options("connection", connection)
    for kind in ("module", "filter", "lookup"):
        for name, documented in reference.documented(kind).items():
            options = documented["doc"].get("options", {})
            connects = connection.keys() <= options.keys()
            yield f"{kind} {name}"
            yield from [f"{kind} {name} connects"] if connects else []
            own = {option: rule for option, rule in options.items() if not (connects and option in connection)}
            yield from _options(f"{kind} {name}", own)
            yield from _returns(f"{kind} {name} returns ", documented["return"])
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        entries = yaml.safe_load(path.read_text())["argument_specs"]
        yield from (f"role {path.parts[-3]} has the entry point {entry}" for entry in entries)
        yield from _options(f"role {path.parts[-3]}", entries["main"]["options"])
    for pattern in ("playbooks/*.yml", "playbooks/awx/*.yml", "playbooks/awx/project/*", "extensions/eda/*/**/*.[py]*"):
        yield from (f"file {path.relative_to(ROOT)}" for path in ROOT.glob(pattern) if path.suffix in (".py", ".yml"))
    yield from (f"finding {code.label} is of the severity {code.severity}" for code in core("codes").Code)


def _options(owner, options):
    for name, rule in options.items():
        if name.startswith("_") and name not in ("_input", "_terms"):
            continue
        if rule.get("required"):
            yield f"{owner} requires {name}"
        default = f", by default {json.dumps(rule['default'])}" if "default" in rule else ""
        yield f"{owner} takes {name} as {rule['type']}{default}"
        yield from (f"{owner} takes {name} as {word}" for word in (*rule.get("aliases", ()), *rule.get("choices", ())))


def _returns(prefix, values):
    for name, value in values.items():
        yield f"{prefix}{name} as {value['type']}"
        yield from _returns(f"{prefix}{name}.", value.get("contains", {}))
