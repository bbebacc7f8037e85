"""settings.yml."""

import yaml

from tests.environment import ROOT
from tests.support import core

from . import options, shapes
from .shapes import TEXT, either, one_or_more, ref

# Variables that hold what a file of the site would.
_AS_IN_A_FILE = {
    "one_time_use_profiles": "one_time_use_host/properties/profiles",
    "one_time_use_device_spec": "one_time_use_host/properties/device_spec",
    "device_tags_domains": "domain_device_tags_host/properties/domains",
}


def settings_file(entries):
    rules, documented = core("site.setting_rules"), {}
    for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml")):
        documented |= yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"]
    known = {}
    for name, rule in sorted(rules.rules().items()):
        is_of_a_role = name in documented and name not in rules.OF_THE_PLAYBOOKS
        known[name] = {"description": options.described(documented[name])} if is_of_a_role else {}
        known[name] |= _refused(name, rules) or _typed(entries, name, rule, rules)
    properties = {name: entries.setting("settings", name, known) for name in known}
    return entries.mapping("settings", properties, {name: [name] for name in known}, shapes.FREE_KEYS)


def _refused(name, rules):
    """A file may only leave these off, so an editor does not offer them."""
    if rules.is_opt_in(name):
        advice = "A file cannot allow a loss. Pass this variable to the run with -e."
    elif name in rules.OF_ONE_HOST:
        advice = "Set this for each host in the inventory."
    elif name in rules.OF_THE_FOLDER:
        advice = f"Put the entries into {rules.OF_THE_FOLDER[name]}."
    else:
        return None
    words = "|".join(map(shapes.any_case, sorted(core("values").FALSE_WORDS)))
    off = [{"enum": [False, 0, None, []]}, {"type": "string", "pattern": f"^(?:{words})?$"}]
    return {"doNotSuggest": True, "if": {"anyOf": off}, "else": {"const": False, "errorMessage": advice}}


def _typed(entries, name, rule, rules):
    if name == rules.RELEASE:
        releases = core("releases").Release
        return _or_blank(shapes.choice([word for one in releases for word in (one.number, one.name.lower())]))
    if name == rules.DEPLOYMENT:
        return _or_blank(shapes.choice([one.value for one in core("deployments").Deployment]))
    if name.endswith("_ignore"):
        codes = {"enum": sorted(code.label for code in core("codes").Code)}
        return entries.define("finding_codes", {"type": ["array", "string", "null"], "items": codes})
    if name.endswith("_connection"):
        return _connection(entries)
    if name in _AS_IN_A_FILE:
        return ref(_AS_IN_A_FILE[name])
    if rule["type"] == "file":
        return either({"type": "string"}, True, _scheduler())
    if rule["type"] == "batch":
        return one_or_more(shapes.matching(r"^[\d%,\s]*$", "a number or a percentage", ["integer", "string", "null"]))
    return (
        _or_blank(options.typed(rule)) if rule["type"] == "bool" and rule.get("default") == "" else options.typed(rule)
    )


def _or_blank(shape):
    return {"anyOf": [*shape.get("anyOf", [shape]), {"type": "string", "maxLength": 0}]}


def _connection(entries):
    documented = options.options_of("deploy_templates")
    names = [name for name in core("options").BareMetalConnection.__dataclass_fields__ if not name.startswith("_")]
    properties = {
        name: {"description": options.described(documented[name]), **options.typed(documented[name])} for name in names
    }
    aliases = {
        f"^{alias}$": ref(f"connection/properties/{name}")
        for name in names
        for alias in documented[name].get("aliases", ())
    }
    return entries.define("connection", shapes.closed(properties, aliases))


def _scheduler():
    """Nova's options under their plain names. A mapping under any other name is a section of nova.conf."""
    parser = core("scheduler.settings")
    forms = {parser._SWITCH: shapes.BOOLEAN, parser._COUNT: shapes.integer(0), parser._TEXT: TEXT}
    properties = {
        name: {"description": f"Nova's [{section}]{name}.", **forms.get(form, {})}
        for name, (section, form) in parser._OPTIONS.items()
    }
    others = {f"^(?:aliases|pci_alias|{parser.UNRESOLVED}|{parser.IGNORED})$": True}
    return shapes.closed(properties, others) | {"additionalProperties": {"type": "object"}}
