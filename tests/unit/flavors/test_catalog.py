"""Catalogs as sites write and save them."""

import json

import pytest

from tests.support import core
from tests.support.modules import Failure, check_file, codes, findings

FLAVOR = {"name": "m1.é", "vcpus": 2, "ram": 2048, "disk": 10, "extra_specs": {"hw:numa_nodes": "1", "hw:pmu": "true"}}
SIZES = "vcpus: 2, ram: 2048, disk: 10"
SPECS = "{hw:numa_nodes: 1, hw:pmu: true}"
HEADER = "Name,VCPUs,RAM,Disk,Properties\n"
SHAPES = {
    "list.yml": f"- {{name: m1.é, {SIZES}, extra_specs: {SPECS}}}\n",
    "one.yml": f"{{name: m1.é, {SIZES}, extra_specs: {SPECS}}}\n",
    "by-name.yaml": f"m1.é: {{{SIZES}, properties: {SPECS}}}\n",
    "variables.yml": f"---\nopenstack_flavors:\n  - {{name: m1.é, {SIZES}, extra_specs: [{SPECS}]}}\n---\n",
    "scs.yml": "reference: [{field: disk, default: 10}]\n"
    "mandatory: [{name: m1.é, cpus: 2, ram: 2048, hw:numa_nodes: 1, hw:pmu: true}]\n",
    "anchors.yml": f".base: &base {{{SIZES}, extra_specs: {SPECS}}}\nflavors:\n- <<: *base\n  name: m1.é\n",
    "profiles.yml": "profiles: {a: {hw:numa_nodes: 2, hw:cpu_policy: shared}, b: {hw:numa_nodes: 1}}\n"
    f"flavors: [{{name: m1.é, {SIZES}, profiles: [a, b], extra_specs: {{hw:pmu: true, hw:cpu_policy: null}}}}]\n",
    "inline.JSON": json.dumps([{"Name": "m1.é", "CPU": "2", "RAM": "2048", "Disk": "10", **FLAVOR["extra_specs"]}]),
    "client.csv": HEADER + "m1.é,2,2048,10,\"{'hw:numa_nodes': '1', 'hw:pmu': 'true'}\"\n",
    "old-client.csv": HEADER + "m1.é,2,2048,10,\"hw:numa_nodes='1', hw:pmu='true'\"\n",
    "spreadsheet.csv": "Our flavors\n\nname;vcpus;ram;disk;hw:numa_nodes;hw:pmu;\n m1.é;2;2048.0;10;1;true;\n;;;;;;\n",
}
SAVED = {
    "plain": str.encode,
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_same_flavor(name, save):
    assert check_file(name, SAVED[save](SHAPES[name])) == ([FLAVOR], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yml", "- {name: a, ram: 1, ram: 2}"),
        ("a.yml", "- {name: a, ram: 1, RAM: 2}"),
        ("a.yml", "- {name: a, extra_specs: {hw:pmu: true, hw:pmu: false}}"),
        ("a.yml", "- {name: a, hw:pmu: true, extra_specs: {hw:pmu: false}}"),
        ("a.yml", "- {name: a, extra_specs: [{hw:pmu: true, hw:pmu: false}, {hw:numa_nodes: 1}]}"),
        ("a.yml", "a: {ram: 1}\na: {ram: 2}"),
        ("a.yml", "flavors: [{name: a}]\nflavors: [{name: b}]"),
        ("a.yml", "profiles: {p: {hw:pmu: true, hw:pmu: false}}\nflavors: []"),
        ("a.json", '[{"name": "a", "extra_specs": {"hw:pmu": "true", "hw:pmu": "false"}}]'),
        ("a.csv", "name,ram,ram\na,1,2"),
    ],
)
def test_a_key_given_twice_is_an_error(name, text):
    assert codes(check_file(name, text)[1]) == ["duplicate-key"]


@pytest.mark.parametrize("written", ["no", "1.10", "0x10", "1:30", "010", "1_000"])
def test_a_value_that_yaml_alters_is_reported_and_used_as_written(written):
    flavors, found = check_file("a.yml", f"- name: a\n  extra_specs:\n    site:x: {written}\n", allow=["site:*"])
    assert (flavors[0]["extra_specs"], codes(found)) == ({"site:x": written}, ["altered-value"])


@pytest.mark.parametrize(
    ("fields", "code", "key"),
    [
        ({"ram": 0}, "invalid-field", "ram"),
        ({"ram": "4GB"}, "invalid-field", "ram"),
        ({"vcpus": True}, "invalid-field", "vcpus"),
        ({"disk": 1.5}, "invalid-field", "disk"),
        ({"name": " a"}, "invalid-field", "name"),
        ({"name": None}, "invalid-field", "name"),
        ({"id": "a/b"}, "invalid-field", "id"),
        ({"rxtx_factor": "nan"}, "invalid-field", "rxtx_factor"),
        ({"is_public": "perhaps"}, "invalid-field", "is_public"),
        ({"is_public": True, "access": ["p"]}, "invalid-field", "access"),
        ({"description": "two\nlines"}, "invalid-field", "description"),
        ({"extra_specs": "site:a='1', site:b='2"}, "invalid-field", "extra_specs"),
        ({"extra_specs": 5}, "invalid-field", "extra_specs"),
        ({"extra_specs": {"hw:pmu": None}}, "invalid-field", "hw:pmu"),
        ({"extra_specs": {"hw:pmu": "x" * 256}}, "invalid-field", "hw:pmu"),
        ({"extra_specs": {"site:a": "\ud800"}}, "invalid-field", "site:a"),
        ({"extra_spec": {}}, "mistyped-field", "extra_spec"),
        ({"private": True}, "mistyped-field", "private"),
        ({"hw_cpu_policy": "dedicated"}, "mistyped-field", "hw_cpu_policy"),
        ({"price": 3}, "unknown-field", "price"),
        ({"profiles": ["nowhere"]}, "unknown-profile", "profiles"),
    ],
)
def test_a_bad_field_gives_one_finding_even_with_validation_off(fields, code, key):
    assert [(one["code"], one["key"]) for one in findings([{"name": "a"} | fields], validation="off")] == [(code, key)]


def test_names_and_ids_must_differ():
    flavors = [{"name": "a", "id": 1}, {"name": "a"}, {"name": "A", "id": "1"}]
    assert codes(findings(flavors)) == ["duplicate-name", "duplicate-name", "similar-name"]


def test_flavors_under_a_stray_heading_are_never_passed_over():
    assert codes(check_file("a.yml", "flavors: [{name: a}]\ngpu: [{name: b}]")[1]) == ["invalid-field"]


@pytest.mark.parametrize("setting", ["name: production", "manage_flavors: true", "prune_flavors: no"])
def test_a_setting_beside_the_list_does_not_hide_it(setting):
    flavors, found = check_file("a.yml", f"{setting}\nflavors: [{{name: a}}]")
    assert (flavors, codes(found)) == ([{"name": "a"}], ["unknown-field"])


def test_taking_the_last_profile_away_takes_its_specs_away():
    assert check_file("a.yml", "- {name: a, profiles: []}") == ([{"name": "a", "extra_specs": {}}], [])


def test_a_date_is_named_when_it_makes_ansible_2_18_pass_the_list_as_text():
    with pytest.raises(Exception, match="unquoted date"):
        findings("[{'name': 'a', 'extra_specs': {'site:until': datetime.date(2020, 1, 1)}}]")


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
UNREADABLE = {
    "empty.yml": ("# nothing\n", "is empty"),
    "tabs.yml": ("a:\n\tram: 1\n", "line 2.*not tabs"),
    "pasted.yml": ("- name: a\n  ram:\xa01\n  disk: 1\n", "line 3.*no-break spaces"),
    "merged.yml": ("- name: a\n<<<<<<< HEAD\n  ram: 1\n=======\n  ram: 2\n>>>>>>> b\n", "line 2: a merge conflict"),
    "merged.csv": ("name\r\n<<<<<<< HEAD\r\na\r\n=======\r\nb\r\n>>>>>>> b\r\n", "line 2: a merge conflict"),
    "template.yml": ("- name: {{ x }}\n", "not templated"),
    "python.yml": ("- !!python/name:os.getcwd ''\n", "cannot be used here"),
    "text.yml": ("just words", "not a catalog"),
    "latin.yml": (b"- name: a\n- name: \xe9\n", "line 2.*UTF-8"),
    "comma.json": ('[{"name": "a",}]', "line 1, column 1[45]"),
    "ragged.csv": ("name,ram\na,1,2\n", "line 2"),
    "headless.csv": ("a,1\n", "no header"),
    "deep.yml": ("[" * 100_000, "32 levels"),
    "deep.json": ("[" * 100_000 + "]" * 100_000, "32 levels"),
    "33.json": ("[" * 33 + "]" * 33, "32 levels"),
    "bomb.yml": (ALIAS_BOMB, "2,000,000 values"),
    "large.json": (" " * (32 * 2**20 + 1), "32 MiB"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(name):
    content, cause = UNREADABLE[name]
    with pytest.raises(Failure, match=f"^{name}.*{cause}"):
        check_file(name, content)


@pytest.mark.parametrize(
    "entry",
    [
        {"name": "rackwright-internal-lock", "state": "absent"},
        {"name": "Rackwright-Internal-record-1", "vcpus": 1, "ram": 1},
        {"name": "a", "id": "rackwright-internal-lock-1"},
    ],
)
def test_a_catalog_cannot_name_the_lock_or_a_record(entry):
    assert codes(findings([entry, {"name": "rackwright.small"}])) == ["invalid-field"]


@pytest.mark.parametrize(
    ("site", "region", "expected"),
    [
        ({"access": ["p"]}, {"is_public": True}, {"is_public": True}),
        ({"is_public": True}, {"access": ["p"]}, {"is_public": False, "access": ["p"]}),
        ({"access": ["p"]}, {"access": ["q"]}, {"is_public": False, "access": ["q"]}),
        ({"id": "1", "state": "absent"}, {"id": "1", "ram": 2}, {"id": "1", "ram": 2}),
        ({"hw:pmu": "true"}, {"hw:pmu": None}, {"extra_specs": {}}),
    ],
)
def test_a_regions_entry_over_the_sites(site, region, expected):
    entries = {"site/flavors.json": site, "site/regions/Two/flavors.json": region}
    files = [(name, json.dumps([{"name": "a", **entry}]).encode()) for name, entry in entries.items()]
    catalog = core("flavors.api").read_catalog(files, None)
    (flavor,) = catalog.flavors
    assert (flavor.as_entry(), flavor.absent, catalog.findings) == ({"name": "a", **expected}, False, [])
