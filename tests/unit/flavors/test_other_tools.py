"""Flavors and images in the files of other tools, and files that hold no flavor."""

import json
import textwrap

import pytest
from ansible.module_utils.common.validation import check_type_dict

from tests.support import core
from tests.support.modules import Failure, check_file, codes, findings

HELM = """\
conf: {nova: {DEFAULT: {debug: true}}}
bootstrap:
  structured:
    flavors:
      enabled: true
      options:
        m1_tiny: null
        db:
          name: db.m
          id: auto
          ram: 4096
          vcpus: 2
          is_public: false
          project: research
          extra_specs:
            - hw:numa_nodes=1
            - capabilities:cpu_arch="<or> a <or> b"
"""
HEAT = """\
heat_template_version: 2021-04-16
description: Flavors
parameters:
  sizes: {type: json, default: {db: [2, 4096]}}
  nodes: {type: number, default: 1}
  projects: {type: comma_delimited_list, default: research}
resources:
  network: {type: OS::Neutron::Net, properties: {name: db}}
  db:
    type: OS::Nova::Flavor
    properties:
      name: db.m
      vcpus: {get_param: [sizes, db, 0]}
      ram: {get_param: [sizes, db, 1]}
      is_public: false
      tenants: {get_param: projects}
      extra_specs:
        hw:numa_nodes: {get_param: nodes}
        capabilities:cpu_arch: <or> a <or> b
"""
SPECS = {"capabilities:cpu_arch": "<or> a <or> b", "hw:numa_nodes": "1"}
DB = {"name": "db.m", "vcpus": 2, "ram": 4096, "is_public": False, "extra_specs": SPECS, "access": ["research"]}
FILES = {
    "helm": HELM,
    "flux": "kind: HelmRelease\nmetadata: {name: nova}\nspec:\n  values:\n" + textwrap.indent(HELM, "    "),
    "heat": HEAT,
    "stackhpc": json.dumps(
        {"openstack_flavors": [{"project" if key == "access" else key: value for key, value in DB.items()}]}, indent=1
    ),
}


@pytest.mark.parametrize("tool", FILES)
def test_the_flavors_are_read_and_a_mistake_has_its_line(tool):
    assert check_file("a.yaml", FILES[tool]) == ([DB], [])
    mistyped = FILES[tool].replace("numa_nodes", "numa_ndoes")
    (found,) = check_file("a.yaml", mistyped)[1]
    assert (found["subject"], found["suggestion"]) == ("db.m", "hw:numa_nodes")
    assert "numa_ndoes" in mistyped.splitlines()[found["line"] - 1]


@pytest.mark.parametrize(
    ("text", "old", "new", "severity", "words"),
    [
        (HELM, "enabled: true", "enabled: false", "warning", "creates no flavor"),
        (HELM, "name: db.m", "disk: 1", "error", "has no name"),
        (HELM.partition("extra_specs")[0] + "extra_specs: X", "X", "{hw:pmu: true}", "warning", "not a list"),
        (HEAT, ", default: 1}", "}", "error", "hw:numa_nodes comes from a parameter that has no default"),
        (HEAT, "[sizes, db, 1]", "[sizes, db, 2]", "error", "ram comes from a parameter"),
        (HEAT, "name: db.m", "name: {list_join: [., [db, m]]}", "error", "name comes from list_join"),
        (HEAT, "name: db.m", "disk: 1", "warning", "Heat makes one up"),
        (HEAT, "    properties:\n", "    condition: big\n    properties:\n", "warning", "condition"),
        (HEAT, "is_public: false", "disk: 1", "error", "a public flavor has no access list"),
        (HEAT, "{name: db}", "{resource_def: {type: OS::Nova::Flavor}}", "error", "in a group"),
        (HEAT, "OS::Neutron::Net", "gpu_flavors.yaml", "warning", "may make flavors"),
    ],
)
def test_what_the_other_tool_would_do_differently_is_said_once(text, old, new, severity, words):
    (found,) = check_file("a.yaml", text.replace(old, new))[1]
    assert (found["severity"], words in found["message"]) == (severity, True), found


@pytest.mark.parametrize(
    "text",
    [
        "conf: {nova: {DEFAULT: {debug: true}}}\npod: {replicas: {api: 3}}\nnetwork: {}",
        "bootstrap: {structured: {flavors: {enabled: false}}}",
        "heat_template_version: rocky\nresources: {a: {type: OS::Nova::Server, properties: {name: a}}}",
        "- {name: Deploy, hosts: all, tasks: []}",
        "- {name: rack1, hosts: [a], state: present}",
        "[{ID: 1, Name: debian, Status: active}]",
        "{name: nova, version: 1.0.0, description: A chart}",
        "nova: {flavors: [{name: a, ram: 1}]}",
        "openstack_flavors:\nopenstack_images: [a]",
        "profiles: {a: {hw:pmu: true}}\nimages: {tag: 1}",
        ".flavors: [{name: a}]",
        "debug: true",
        "{}",
        "[a, b]",
    ],
)
def test_a_document_without_a_flavor_is_one_error_that_cannot_be_silenced_for_a_write(text):
    flavors, (found,) = check_file("a.yml", text)
    assert (flavors, found["code"], found["file"]) == ([], "invalid-field", "a.yml")
    assert "not a catalog" in found["message"]


@pytest.mark.parametrize("text", ["[]", "flavors: []", "profiles: {a: {hw:pmu: true}}"])
def test_none_on_purpose(text):
    assert check_file("a.yml", text) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        HEAT + "  gpu: {type: OS::Nova::Flavour, properties: {name: g1}}\n",
        HEAT + "  gpu: {type: sized.yaml, properties: {name: g1, vcpus: 1, ram: 1}}\n",
        HELM + "      gpu: {name: g1, ram: 1}\n",
        HELM + "more: [{name: g1, ram: 1}]\n",
    ],
)
def test_a_flavor_that_is_not_read_is_kept_from_prune(text):
    catalog = core("flavors.api").read_catalog([("a.yaml", text.encode())], None)
    assert ([one.name for one in catalog.flavors], catalog.passed_over) == (["db.m"], {"g1"})


@pytest.mark.parametrize("chart", [HELM, "bootstrap: {structured: {flavors: {enabled: false}}}\n"])
def test_a_list_of_our_own_is_read_beside_a_charts_values(chart):
    flavors, found = check_file("a.yml", f"our_flavors: [{{name: a}}]\nchart:\n{textwrap.indent(chart, '  ')}")
    assert (flavors, codes(found)) == ([{"name": "a"}], ["unknown-field"])


@pytest.mark.parametrize("other", ["- name: b\n", '[{"Name": "b"}]\n', '"ID","Name"\n"1","b"\n'])
def test_flavors_beside_a_table_are_not_dropped(other):
    table = "+------+-----+\n| Name | RAM |\n+------+-----+\n| a    |   1 |\n+------+-----+\n"
    assert check_file("a.yml", f"$ openstack flavor list -c Name -c RAM\n{table}") == ([{"name": "a", "ram": 1}], [])
    for text in (other + table, table + other):
        with pytest.raises(Failure, match="Keep one format"):
            check_file("a.yml", text)


def test_a_parameter_multiplies_no_value_past_the_limit():
    flavor = {"type": "OS::Nova::Flavor", "properties": {"extra_specs": {"get_param": "specs"}}}
    parameters = {"specs": {"default": dict.fromkeys(range(2000), "")}}
    with pytest.raises(Failure, match="more than the limit"):
        check_file("a.json", json.dumps({"parameters": parameters, "resources": dict.fromkeys(range(1001), flavor)}))


@pytest.mark.parametrize("text", ["- {name: a, state: absent, why: old}", "a: {access: [p], tickets: [7]}"])
def test_an_entry_that_needs_no_size_may_have_a_remark(text):
    flavors, found = check_file("a.yml", text)
    assert ([one["name"] for one in flavors], codes(found)) == (["a"], ["unknown-field"])


def test_a_heading_among_flavors_is_no_flavor():
    flavors, (found,) = check_file("a.yml", "small: {ram: 1}\ngpu:\n  g1: {ram: 2}\n")
    assert (flavors, found["severity"], found["line"]) == ([{"name": "small", "ram": 1}], "error", 2)


@pytest.mark.parametrize(
    "listed", ['\n- "{{ tiny }}"', ' "{{ [tiny] + more }}"', '\n- {name: a, ram: "{{ tiny.ram }}"}']
)
def test_a_template_gets_one_message_with_the_way_out(listed):
    (found,) = check_file("a.yml", f"tiny: {{name: t, ram: 1}}\nour_flavors:{listed}\n")[1]
    assert found["line"] == 2 + listed.count("\n")
    assert "files are not templated" in found["message"]
    assert 'flavors: "{{ our_flavors }}"' in found["message"]


def specs_of(given):
    ((flavor,), found) = check_file("a.json", json.dumps([{"name": "a", "extra_specs": given}]), validation="off")
    assert found == []
    return flavor["extra_specs"]


@pytest.mark.parametrize(
    "text", ["a:x=1,a:y=2", "x=1, y=2", "a:x=1 a:y=2", "x=\"1, y=2\",z='3 4'", "x=,y=a=b", '{"x": "1", "y": "2"}']
)
def test_specs_as_text_are_read_as_ansible_reads_a_dict(text):
    assert specs_of(text) == check_type_dict(text)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            "pci_passthrough:alias=a:1,b:2,hw:numa_cpus.0=0,1",
            {"pci_passthrough:alias": "a:1,b:2", "hw:numa_cpus.0": "0,1"},
        ),
        ("capabilities:a=s== x,capabilities:b=>= 4", {"capabilities:a": "s== x", "capabilities:b": ">= 4"}),
        (["site:options=a=1,b=2"], {"site:options": "a=1,b=2"}),
        (['site:a="x"', 'site:b="x" y'], {"site:a": '"x"', "site:b": '"x" y'}),
        ('{"hw:pmu": true}', {"hw:pmu": "true"}),
    ],
)
def test_a_value_keeps_its_own_commas_and_spaces(given, expected):
    assert specs_of(given) == expected


SHARED = {"name": "a", "vcpus": 2, "ram": 512, "disk": 5, "extra_specs": {"hw:cpu_policy": "shared"}}
PINNED = {"hw_cpu_policy": "dedicated"}


@pytest.mark.parametrize(
    "image",
    [
        {"name": "i", "tags": [], "properties": PINNED},
        {"properties": "hw_cpu_policy='dedicated', os_distro='debian'"},
        {"properties": {"hw_cpu_policy": "shared"}, **PINNED},
        {"changed": False, "images": [{"hw_cpu_policy": None, "properties": PINNED}]},
        [PINNED],
        "os_distro=debian,hw_cpu_policy=dedicated",
        "os_distro='debian' hw_cpu_policy='dedicated'",
        json.dumps(PINNED | {"name": "\N{ROCKET}"}),
    ],
)
def test_an_image_in_each_shape(image):
    assert codes(findings([SHARED], image_properties=image)) == ["image-conflict"]


@pytest.mark.parametrize(
    "image",
    [{"propertys": PINNED}, {"properties": 5}, {"images": []}, [PINNED, PINNED], "debian", "", {"rc": 0, "stdout": ""}],
)
def test_an_image_that_would_be_passed_over_is_refused(image):
    with pytest.raises(Exception, match=r"image_properties.*Give"):
        findings([SHARED], image_properties=image)


def test_a_flavor_without_a_disk_boots_an_image_only_from_a_volume():
    (found,) = findings([SHARED | {"disk": 0}], image_properties={"min_disk": 20})
    assert (found["severity"], found["code"]) == ("warning", "volume-needed")
    assert findings([SHARED | {"disk": 0}]) == findings([SHARED | {"disk": None}], image_properties={}) == []


def test_a_header_alone_is_no_catalog():
    with pytest.raises(Failure, match="no row"):
        check_file("a.csv", "ID,Name,Status\n")
