"""The files with settings for hosts."""

from tests.support import core

from . import options, shapes
from .shapes import BOOLEAN, FREE_KEYS, NAMES, TEXT, either, has_key, list_of, one_or_more, spelled


def host_files(entries):
    makers = {"one_time_use": _one_time_use, "metadata_datapath": _datapath, "domain_device_tags": _domains}
    area_of = core("site.variables")._area_of
    return {kind: _host_file(entries, kind, area_of(kind).shape, make(entries)) for kind, make in makers.items()}


def _host_file(entries, kind, shape, known):
    spellings = {name: (name, *others) for name, others in shape.settings.items()}
    spellings["hosts"] = ("hosts", *core("host_file").OTHER_WORDS_FOR_HOSTS)
    settings = {name: entries.setting(kind, name, known) for name in shape.settings}
    prefix = f"(?:{shapes.any_case(shape.role)}_)?"
    of_a_host = {name: schema for name, schema in settings.items() if name not in shape.shared}
    section = entries.mapping(f"{kind}_host", of_a_host, spellings, FREE_KEYS, prefix)
    hosts = {"description": entries.meaning("headings", "hosts"), **shapes.mapping_of(section)}
    common = settings | {name: shapes.ref(f"{kind}_host/properties/{name}") for name in of_a_host}
    return entries.mapping(
        kind, common | {"hosts": hosts | {"patternProperties": FREE_KEYS}}, spellings, FREE_KEYS, prefix
    )


def _one_time_use(entries):
    return {
        "device_spec": one_or_more(_or_json(_device_spec(entries))),
        "profiles": one_or_more(_profile(entries)),
        "aliases": one_or_more(_or_json(_alias(entries))),
        "hold": NAMES,
        "hold_aggregates": NAMES,
        "keep_holds": BOOLEAN,
    }


def _or_json(entry):
    return either({"type": "string"}, shapes.matching(r"^\s*[\[{]", "a mapping, or JSON text", "string"), entry)


def _as_nova_spells_them(entries, name, fields, known):
    """Nova itself reads these, so no other spelling counts."""
    return entries.define(name, shapes.closed({field: entries.setting(name, field, known) for field in fields}, {}))


def _device_spec(entries):
    parser, parts = core("one_time_use.pci_config.parse.entry"), core("one_time_use.pci_config.parse.patterns")._PARTS
    address = shapes.closed(dict.fromkeys(parts.names, TEXT), {}) | {"type": [*shapes.SCALARS, "object"]}
    known = dict.fromkeys(parser._KEYS.names, TEXT) | dict.fromkeys(parser.FLAGS, BOOLEAN) | {"address": address}
    return _as_nova_spells_them(entries, "device_spec", parser._KEYS.names, known)


def _alias(entries):
    parser = core("one_time_use.parse.aliases")
    choices = {field: shapes.exactly(words) for field, words in parser._CHOICES.items()}
    known = entries.as_read(parser._FIELDS) | choices | {"traits": NAMES}
    return _as_nova_spells_them(entries, "alias", parser._FIELDS.names, known)


def _profile(entries):
    parser, health = core("one_time_use.host.parse"), core("one_time_use.host.steps.nvme_health")
    name = shapes.choice(list(parser._STEPS))
    percent = shapes.integer(0, ending="%")
    own = {
        "nvme_health": {
            "max_percent_used": percent | {"maximum": 255},
            "min_available_spare": percent | {"maximum": 100},
            "ignore_warnings": one_or_more(shapes.choice(health.WARNINGS)),
        },
        "command": {"argv": NAMES},
    }
    by_vocabulary = {}
    for step, (vocabulary, _) in parser._STEPS.items():
        by_vocabulary.setdefault(vocabulary, []).append(step)
    kinds = []
    for vocabulary, steps in by_vocabulary.items():
        is_meant = {
            "patternProperties": {f"^{spelled('step')}$": {"type": "string", "pattern": f"^{spelled(*steps)}$"}}
        }
        entry = entries.entry(steps[0], vocabulary, step=TEXT, **own.get(steps[0], {}))
        kinds.append({"if": has_key(f"^{spelled('step')}$") | is_meant, "then": entry})
    # Without a word that names the step, no other field could be judged.
    unnamed = {"if": has_key(f"^{spelled('step')}$"), "else": {"required": ["step"]}}
    mapping = {"properties": {"step": {"description": entries.meaning("headings", "step"), **name}}}
    step = entries.define("cleaning_step", either({"type": "object"}, mapping | {"allOf": [unnamed, *kinds]}, name))
    return entries.entry("profile", parser._FIELDS, steps=list_of(step), description=TEXT)


def _datapath(entries):
    documented = options.options_of("metadata_datapath")
    known = {name: {"description": options.described(rule), **options.typed(rule)} for name, rule in documented.items()}
    hop = dict.fromkeys(("ip", "mac"), TEXT)
    port = entries.entry(
        "datapath_port",
        core("datapath.parse.ports")._VOCABULARY,
        next_hops=one_or_more(shapes.closed(hop, {}) | {"type": ["object", "string", "null"]}),
        network_id=TEXT,
        host=TEXT,
    )
    known["ports"] |= list_of(port)
    known["next_hops"] |= list_of(shapes.closed(hop | {"network_id": TEXT}, {}))
    source = core("datapath.parse.site_file")._FIELDS["source"].metadata["choices"]
    return known | {"source": shapes.choice(source), "reconciler": BOOLEAN}


def _domains(entries):
    tag = entries.entry("tagged_device", core("device_tags.hypervisor.parse.entries")._VOCABULARY, tags=NAMES)
    domain = entries.entry("domain", core("device_tags.hypervisor.parse.domains")._VOCABULARY, tags=list_of(tag))
    return {"domains": one_or_more(domain), "fw_cfg": BOOLEAN, "config_drives": shapes.mapping_of(TEXT)}
