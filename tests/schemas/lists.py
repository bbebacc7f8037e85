"""The files that hold a list: flavors, aggregates, templates, traits and servers."""

import functools

from tests.support import core

from . import shapes, specs
from .shapes import FREE_KEYS, MAPPING, TEXT, closed, either, has_key, list_of, one_or_more, spelled

_REFERENCE = r"^\s*\{\{\s*\w+\s*\}\}\s*$"
_NAMED = f"^{spelled('name')}$"


def list_files(entries):
    return {
        "flavors": _flavors(entries),
        "aggregates": _aggregates(entries),
        "deploy_templates": _templates(entries),
        "node_traits": _assignments(entries, "node_traits", core("deploy_templates.parse.assignments")),
        "host_traits": _assignments(entries, "host_traits", core("aggregates.parse.assignments")),
        "server_devices": _under_a_heading(entries, core("device_tags.cloud.parse")._LISTING, _server(entries)),
    }


def _unsquashed(words):
    """For words of which the parser keeps only the letters."""
    return f"^{spelled(*map('_'.join, words))}$"


def _listed_or_by_name(entry, item=None):
    by_name = {**shapes.mapping_of(entry), "patternProperties": FREE_KEYS}
    return either({"type": "array"}, {"items": item or entry}, either(has_key(_NAMED), entry, by_name))


def _flavors(entries):
    parser, catalog = core("flavors.parse.entry"), core("flavors.parse.catalog")
    extra_specs = specs.extra_specs(entries)
    printed = {f"^{shapes.escaped(word)}$": True for word in parser._READ_ONLY}
    printed["^(?:is_)?disabled$"] = shapes.BOOLEAN
    flavor = entries.entry(
        "flavor",
        parser.FLAVOR_FIELDS,
        also=printed | specs.beside_the_name(),
        swap=shapes.integer(0, parser._LARGEST),
        rxtx_factor={"type": ["number", "string", "null"], "exclusiveMinimum": 0},
        extra_specs=extra_specs,
    )
    flavors = entries.define("flavors", _listed_or_by_name(flavor))
    wrapper = f"^{spelled(*parser.FLAVOR_FIELDS.spellings['extra_specs'])}$"
    profile = either(has_key(wrapper), closed({}, {wrapper: extra_specs}), extra_specs)
    variable = f"(?:_{spelled('flavors', 'flavours')}|{spelled('flavors_catalog')})$"
    sections = entries.entry(
        "catalog",
        catalog._SECTIONS,
        also=FREE_KEYS | {variable: either({"type": ["array", "object"]}, flavors, shapes.BOOLEAN)},
        **dict.fromkeys(catalog._LISTS, flavors),
        profiles=shapes.mapping_of(profile),
        reference=list_of(MAPPING),
    )
    words = [word for field in catalog._LISTS for word in catalog._SECTIONS.spellings[field]]
    has_list = has_key(f"^{spelled(*words)}$|{variable}")
    has_profiles = {**has_key(f"^{spelled('profiles')}$"), "propertyNames": {"not": {"pattern": _NAMED}}}
    is_empty = {"type": "object", "maxProperties": 0}
    ours = either({"anyOf": [has_list, has_profiles, is_empty]}, sections, flavors)
    return either(_of_another_tool(), True, ours)


def _of_another_tool():
    """A Heat template or Helm values. Those tools have schemas of their own, and only the check reads them."""
    parser = core("flavors.parse.foreign")

    def under(key, inner):
        return {"type": "object", "required": [key], "properties": {key: inner}}

    def under_any(inner):
        return {"type": "object", "not": {"additionalProperties": {"not": inner}}}

    helm = functools.reduce(lambda inner, key: under(key, inner), reversed(parser._HELM_PATH), {"type": "object"})
    heat = under("resources", under_any(under("type", {"const": parser._HEAT_TYPE})))
    return {"anyOf": [under("heat_template_version", True), heat, helm, under_any(helm), under_any(under_any(helm))]}


def _aggregates(entries):
    parser = core("aggregates.parse.entry")
    printed = {_unsquashed(sorted(parser._OF_NOVA)): True}
    metadata = {"type": ["object", "array", "string", "null"], "additionalProperties": TEXT}
    switch = either({"type": "string", "pattern": _REFERENCE}, True, shapes.BOOLEAN)
    body = entries.entry("aggregate", parser.FIELDS, also=printed, metadata=metadata, purge_hosts=switch)
    aggregate = either({"type": "string"}, {"pattern": _REFERENCE}, body)
    listed = either({"type": "string"}, {"pattern": _REFERENCE}, _listed_or_by_name(aggregate, one_or_more(aggregate)))
    aggregates = entries.define("aggregates", listed)
    heading = f"^(?!\\.).*{spelled('aggregates', 'aggregates_list')}$"
    # StackHPC's file builds its list from its other keys, which may hold an entry or any part of one.
    part = either({"required": ["name"], "type": "object"}, body, True)
    headed = {
        "patternProperties": FREE_KEYS | {heading: either({"type": ["array", "object"]}, aggregates, True)},
        "additionalProperties": part,
    }
    return _offering(entries, "aggregates", either(has_key(heading), headed, aggregates))


def _templates(entries):
    parser = core("deploy_templates.parse.entry")
    steps = list_of(entries.entry("deploy_step", parser._STEP_FIELDS, args=MAPPING))
    template = entries.entry(
        "template",
        parser.TEMPLATE_FIELDS,
        also={f"^{spelled(*parser._READ_ONLY.names)}$": True},
        steps=steps,
        extra=MAPPING,
        description=TEXT,
    )
    fields = [word for words in parser.TEMPLATE_FIELDS.spellings.values() for word in words]
    heading = f"^(?!\\.|CUSTOM_).*{spelled('templates', 'templates_list')}$"
    # A role's file of variables has others beside the list.
    by_name = {
        **MAPPING,
        "patternProperties": FREE_KEYS
        | {heading: either({"type": ["array", "object"]}, shapes.ref("templates"), True)},
        **either(
            has_key(heading),
            {"patternProperties": {"^CUSTOM_": shapes.ref("named_template")}},
            {"patternProperties": FREE_KEYS, "additionalProperties": shapes.ref("named_template")},
        ),
    }
    entries.define("named_template", either({"type": "array"}, steps, template))
    shape = either({"type": "array"}, {"items": template}, either(has_key(f"^{spelled(*fields)}$"), template, by_name))
    return _offering(entries, "templates", entries.define("templates", shape))


def _offering(entries, heading, shape):
    return {"properties": {heading: {"description": entries.meaning("headings", heading)}}, "allOf": [shape]}


def _assignments(entries, kind, parser):
    return _under_a_heading(entries, parser._LISTING, entries.entry(kind, parser._FIELDS))


def _under_a_heading(entries, listing, entry):
    """A list, one entry, or either under a heading, beside which a role's file of variables has others."""
    pattern, listed = f"^{spelled(listing.option)}$|^(?!\\.).*{spelled(listing.ending)}$", one_or_more(entry)
    has_entries = {"type": ["array", "object"], "contains": {"type": "object"}}  # unlike ntp_servers
    headed = {"patternProperties": {pattern: either(has_entries, listed, True)}}
    return _offering(entries, listing.option, either(has_key(pattern), headed, listed))


def _server(entries):
    parser = core("device_tags.cloud.parse")
    volume, port = (entries.entry(kind, parser._DEVICE[kind]) for kind in ("volume", "port"))
    boot = entries.entry("boot", parser._BOOT, metadata=shapes.mapping_of(TEXT))
    return entries.entry("server", parser._SERVER, volumes=list_of(volume), ports=list_of(port), boot=boot)
