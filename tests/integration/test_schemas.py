"""The JSON Schemas of a site's files, held against the parsers."""

import copy
import functools
import json
import random
import subprocess

import jsonschema
import pytest
import yaml

from tests import schemas
from tests.environment import ROOT
from tests.schemas.entries import SAMPLE
from tests.support import core
from tests.support.modules import call_module
from tests.support.playbooks import BIN
from tests.support.sites import site_findings
from tests.support.sweeps import sweep
from tests.support.templates import bios, step

KINDS = list(core("site.folder").KINDS)
SOUND = {path.stem: yaml.safe_load(path.read_text()) for path in SAMPLE.iterdir()}
FLAVOR = {"name": "a", "vcpus": 1, "ram": 512}
HELM = {"structured": {"flavors": {"options": {"a": FLAVOR}}}}
HEAT = {"a": {"type": "OS::Nova::Flavor", "properties": FLAVOR}}
STEPS = SOUND["deploy_templates"]["templates"][0]["steps"]
TEMPLATE = {"name": "CUSTOM_A", "steps": STEPS}
AGGREGATE = {"name": "a", "hosts": ["compute1"]}
ASSIGNMENT = {"traits": ["CUSTOM_A"], "state": "Exact"}


@functools.cache
def validator(kind):
    return jsonschema.Draft7Validator(schemas.schemas()[kind])


def underlined(kind, data):
    return [f"{error.json_path}: {error.message[:200]}" for error in validator(kind).iter_errors(data)]


def refused_by_a_real_validator(path):
    """check-jsonschema reads YAML 1.2 and JavaScript's patterns, as an editor does."""
    command = [BIN / "check-jsonschema", "--output-format=json", "--schemafile", schemas.path_of(path.stem), path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return [error["message"] for error in json.loads(done.stdout)["errors"]]


def test_the_schemas_are_up_to_date():
    assert {path.name: path.read_text() for path in schemas.FOLDER.iterdir()} == schemas.texts(), "Run make docs."


def test_the_schemas_are_valid_and_the_sample_has_every_file():
    for schema in schemas.schemas().values():
        jsonschema.Draft7Validator.check_schema(schema)
    assert sorted(SOUND) == sorted(KINDS)


@pytest.mark.parametrize(
    ("module", "name", "complaint"),
    [("flavors.parse.entry", "FLAVOR_FIELDS", "flavor.colour"), ("device_tags.cloud.parse", "_BOOT", "boot.colour")],
)
def test_a_field_that_a_parser_gains_stops_the_generator_until_it_is_described(module, name, complaint, monkeypatch):
    wider = core("fields").Vocabulary(getattr(core(module), name).spellings | {"colour": ()})
    monkeypatch.setattr(core(module), name, wider)
    with pytest.raises(schemas.SchemaError, match=f"{complaint} has no description"):
        schemas.schemas.__wrapped__()


@pytest.mark.parametrize("site", [SAMPLE, ROOT / "docs/examples/site"], ids=["sample", "example"])
def test_a_sound_site_is_not_underlined(site):
    assert [one for one in site_findings(site) if one["severity"] == "error"] == []
    found = {path.stem: underlined(path.stem, yaml.safe_load(path.read_text())) for path in site.glob("*.yml")}
    assert len(found) > 8
    assert {kind: errors for kind, errors in found.items() if errors} == {}


@pytest.mark.parametrize("kind", KINDS)
def test_a_real_validator_takes_the_examples_and_refuses_an_unknown_field(kind, tmp_path):
    wrong = tmp_path / "wrong.yml"
    wrong.write_text("- nmae: a\n" if kind not in (*core("site.variables").HOST_KINDS, "settings") else "nmae: a\n")
    files = [SAMPLE / f"{kind}.yml", *ROOT.glob(f"docs/examples/site/**/{kind}.yml"), wrong]
    command = [BIN / "check-jsonschema", "--output-format=json", "--schemafile", schemas.path_of(kind), *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout, done.stderr
    errors = json.loads(done.stdout)["errors"]
    assert [(one["filename"], "'nmae'" in one["message"]) for one in errors] == [(str(wrong), True)]


def test_the_flawed_example_is_underlined_at_its_mistyped_key():
    errors = underlined("flavors", yaml.safe_load((ROOT / "docs/examples/flawed/flavors.yml").read_text()))
    assert [error for error in errors if "'hw_cpu_policy'" in error]


def test_the_example_of_the_guide_is_underlined_where_it_says():
    text = (ROOT / "docs/editors-and-ci.md").read_text().split("```yaml\n")[1].partition("```")[0]
    (error,) = underlined("flavors", yaml.safe_load(text))
    assert ("'hw:numa_node'" in error, f"/{schemas.path_of('flavors').name}\n" in text) == (True, True)


def test_an_exported_site_is_not_underlined(ironic, tmp_path):
    specs = {"hw:cpu_policy": "dedicated", "hw:numa_nodes": "2", "acme:tier": "1.10", "trait:CUSTOM_A": "required"}
    ironic.add_flavor("no", specs, [ironic.project("tenant")], description="010", swap=512, rxtx_factor=1.5)
    ironic.add_aggregate("rack1", ["compute1"], availability_zone="east", ssd="true")
    ironic.set_custom_traits("compute1", "CUSTOM_RACK1")
    ironic.add_template("CUSTOM_A", bios(Turbo="off"), step("deploy.site_join", password="hunter2"), extra={"a": 1})
    ironic.add_node("1.10", ["CUSTOM_A"])
    call_module("site_export", dest=str(tmp_path / "site"), baremetal_cloud="lab-system")
    found = {path.stem: refused_by_a_real_validator(path) for path in (tmp_path / "site").glob("*.yml")}
    written = ("flavors", "aggregates", "host_traits", "deploy_templates", "node_traits", "settings")
    assert found == {kind: [] for kind in written}


ORDINARY = [
    *(("flavors", {word: [FLAVOR]}) for word in ("flavours", "Flavors", "openstack_flavors", "nova_flavors_catalog")),
    ("flavors", FLAVOR),
    ("flavors", {"bootstrap": HELM, "images": {"tags": {}}}),
    ("flavors", {"kind": "HelmRelease", "spec": {"values": {"bootstrap": HELM}}}),
    ("flavors", {"heat_template_version": "wallaby", "resources": HEAT}),
    ("flavors", {"resources": HEAT}),
    ("flavors", [FLAVOR | {"project": "admin", "disabled": False, "scs:cpu-type": "shared-core"}]),
    ("flavors", {"a": {"vcpus": "1", "ram": 512.0}, ".shared": [1]}),
    ("flavors", {"flavors": {"a": {"vcpus": 1, "ram": 512}}, ".shared": {"any": "thing"}}),
    ("flavors", {"reference": [{"field": "disk", "default": 0}], "mandatory": [FLAVOR], "recommended": None}),
    ("flavors", {"profiles": {"p": {"extra_specs": {"hw:cpu_policy": "shared"}}}, "flavors": [FLAVOR]}),
    ("flavors", [{"Name": "a", "VCPUs": 1, "RAM": 512, "Is Public": "True", "Swap": "", "RXTX Factor": "1.0"}]),
    ("flavors", [FLAVOR | {"OS-FLV-DISABLED:disabled": False, "OS-FLV-EXT-DATA:ephemeral": 0, "links": []}]),
    ("flavors", [FLAVOR | {"properties": "hw:cpu_policy='shared', hw:numa_nodes='1'"}]),
    ("flavors", [FLAVOR | {"extra_specs": ["hw:cpu_policy=shared", {"hw:numa_nodes": 1}]}]),
    ("flavors", [FLAVOR | {"acme:tier": "gold", "extra_specs": {"acme:speed": 1, "capabilities:rack": "r1"}}]),
    ("flavors", [FLAVOR | {"extra_specs": {"trait1:HW_CPU_X86_AVX": "required", "resources1:CUSTOM_A": "1"}}]),
    ("flavors", [FLAVOR | {"extra_specs": {"hw:tpm_version": 2.0, "hw:boot_menu": "Yes", "ssd": True}}]),
    *(("aggregates", {word: [AGGREGATE]}) for word in ("openstack_host_aggregates", "aggregates_list")),
    ("aggregates", AGGREGATE | {"id": 1, "created_at": "2026-01-01", "Is Deleted": False}),
    ("aggregates", {"a": {"host": "compute1", "properties": "ssd='true'"}}),
    ("aggregates", {"gpu": AGGREGATE | {"hosts": "{{ some }}"}, "some": ["c1"], "host_aggregates": ["{{ gpu }}"]}),
    *(("deploy_templates", {word: [TEMPLATE]}) for word in ("deploy-templates", "deploy_templates_list")),
    ("deploy_templates", TEMPLATE | {"created_at": "2026-01-01"}),
    ("deploy_templates", {"CUSTOM_A": STEPS, "CUSTOM_B": {"steps": STEPS}}),
    ("deploy_templates", {"templates": {"CUSTOM_A": STEPS}}),
    *(("node_traits", {word: [ASSIGNMENT | {"node": "*"}]}) for word in ("node_traits", "assignments")),
    ("host_traits", {"aggregates_host_traits": ASSIGNMENT | {"host": "*"}}),
    ("server_devices", {"lab_servers": [{"name": "a", "ports": []}], ".shared": 1}),
    ("server_devices", [{"server": "a", "nics": [{"name": "p", "tag": 1}]}]),
    ("one_time_use", {"one_time_use_hold": "a", ".x": 1, "groups": {"g": {"device_specs": '{"vendor_id": "8086"}'}}}),
    ("one_time_use", {"device_spec": [{"vendor_id": 8086, "address": {"bus": "8[12]"}, "managed": "no"}]}),
    ("metadata_datapath", {"secret": "long enough to be a secret", "nova_host": "a", "timeout_client": 30}),
    ("settings", {"openstack_release": 2025.1, "flavors_validation": False, "site_ignore": "no-host,unknown-file"}),
    ("settings", {"openstack_release": "Epoxy", "batch_size": [1, "50%"], "flavors_replace": "no", ".x": 1}),
    ("settings", {"scheduler": {"filter_scheduler": {"enabled_filters": "ComputeFilter"}}}),
]


@pytest.mark.parametrize(("kind", "data"), ORDINARY)
def test_each_form_that_the_check_takes_is_not_underlined(kind, data, tmp_path):
    findings = site_findings(
        tmp_path / "site", {f"{kind}.yml": data}, allow=["acme:*", "scs:*", "ssd", "capabilities:rack"]
    )
    of_the_form = (
        "invalid-field",
        "mistyped-field",
        "unknown-field",
        "unreadable-file",
        "unknown-key",
        "invalid-value",
    )
    assert ([one for one in findings if one["code"] in of_the_form], underlined(kind, data)) == ([], [])


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_vault_has_encrypted_is_not_underlined_and_other_text_is(kind):
    assert underlined(kind, yaml.safe_load("$ANSIBLE_VAULT;1.1;AES256\n6231\n3863\n")) == []
    assert underlined(kind, "some text")


@pytest.mark.parametrize("name", ["flavors_prune", "one_time_use_erase", "one_time_use_host", "flavors_src"])
def test_a_variable_that_a_file_cannot_set_is_underlined_and_not_offered(name):
    assert underlined("settings", {name: "yes"})
    assert schemas.schemas()["settings"]["definitions"]["settings"]["properties"][name]["doNotSuggest"]


def test_every_key_and_value_of_the_registry_is_offered_with_its_description_and_judged_alike():
    offered = schemas.schemas()["flavors"]["definitions"]["extra_specs"]["properties"]
    fixed = [one for one in core("flavors.registry.lookup").BUILT_IN if not one.parameters]
    assert {"hw:numa_cpus.0", "trait:HW_CPU_X86_AVX2", "resources:VGPU"} < offered.keys()
    for definition in fixed:
        assert offered[definition.name]["description"].startswith(definition.description)
        assert set(definition.rule.choices) <= set(offered[definition.name].get("enum", definition.rule.choices))
    values = ("true", "Off", "1", "4", "1GB", "0-3,^1", "gpu:1", "dedicated", "Dedicated", "2.0", "none", "what ever")
    for definition in fixed[:: sweep(4, 1)]:
        for value in (*values, *definition.rule.choices):
            is_ranged = definition.rule.type == "integer" and value.isdigit()  # only a number has a range in a schema
            flavor = FLAVOR | {"extra_specs": {definition.name: int(value) if is_ranged else value}}
            assert (not underlined("flavors", [flavor])) == definition.rule.accepts(value), flavor


# What stands right under these keys is named by the site.
OWN_NAMES = ("metadata", "extra", "config_drives", "profiles", "hosts")


def places(data, path=()):
    """The path of every key."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from [(*path, key)] if isinstance(key, str) else []
        yield from places(value, (*path, key))


def mistyped(word, chance):
    """A slip in the part after any namespace, since another namespace may be the site's own."""
    at = chance.choice([at for at in range(word.rfind(":") + 1, len(word)) if word[at].isalpha()])
    return chance.choice(
        [word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:], f"{word[:at]}q{word[at + 1 :]}"]
    )


def respelled(word, chance):
    return chance.choice([word.upper(), word.title(), word.replace("_", "-").capitalize(), word.replace("_", " ")])


def retyped(value, chance):
    if isinstance(value, bool):
        return chance.choice([str(value), int(value), "yes" if value else "off", "perhaps", [value]])
    if isinstance(value, (int, float)):
        return chance.choice([str(value), float(value), f"{value} GB", [value]])
    return chance.choice([value.upper(), value + "x", {"a": value}]) if isinstance(value, str) else value


def edits(seed):
    chance = random.Random(seed)
    everywhere = [(kind, path) for kind in sorted(SOUND) for path in places(SOUND[kind])]
    for kind, (*above, key) in everywhere:
        for edit in (mistyped, respelled, retyped):
            data = copy.deepcopy(SOUND[kind])
            holder = functools.reduce(lambda part, step: part[step], above, data)
            value = holder.pop(key)
            word = key if edit is retyped else edit(key, chance)
            holder[word] = retyped(value, chance) if edit is retyped else value
            is_field = "args" not in above and not (above and above[-1] in OWN_NAMES)
            if edit is retyped and above == ["flavors_connection"]:
                continue  # the check leaves these values to the module, which refuses them
            if (word, repr(holder[word])) != (key, repr(value)):
                yield kind, data, edit is mistyped and is_field, (*above, word, holder[word])


@pytest.mark.parametrize("seed", range(sweep(1, 10)))
def test_a_mistyped_field_is_underlined_and_nothing_that_the_check_lets_pass(seed, tmp_path):
    def objections(kind, data):
        return {(one["code"], one["message"]) for one in site_findings(tmp_path / kind, {f"{kind}.yml": data})}

    before = {kind: objections(kind, data) for kind, data in SOUND.items()}
    missed, unfair, passed = [], [], 0
    for kind, data, is_slip, what in edits(seed):
        is_refused, errors = bool(objections(kind, data) - before[kind]), underlined(kind, data)
        missed += [(kind, what)] if is_slip and is_refused and not errors else []
        unfair += [(kind, what, errors)] if errors and not is_refused else []
        passed += not is_refused
    assert not missed + unfair, "\n".join(map(str, missed + unfair))
    assert passed > 150
