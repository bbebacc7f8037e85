"""Each template alone. Schemas and the conductor's rules are held against Ironic in tests/integration."""

import json

import pytest

from tests.support.modules import Failure, codes
from tests.support.templates import bios, raid, read_templates, step, template, template_findings

SITE_STEPS = [{"interface": "deploy", "step": "burn_in", "argsinfo": {"hours": {"required": True}, "fast": {}}}]
CASES = [
    (template(bios(), raid()), None),
    (template(bios(), name="HW_CPU_X86_VMX"), None),
    (template(step("deploy.burn_in", hours=1)), None),
    (template(step("deploy.inject_files", 70, files=[])), None),
    ({"name": "CUSTOM_A", "state": "absent"}, None),
    (template(bios(), name="raid-1"), ("error", "invalid-trait", "CUSTOM_RAID_1")),
    (template(bios(), name="HW_CPU_X86_VXM"), ("error", "invalid-trait", "HW_CPU_X86_VMX")),
    (template(bios(), name="CUSTOM_A, CUSTOM_B"), ("error", "invalid-trait", None)),
    (template(bios(), name="зеркало"), ("error", "invalid-trait", None)),
    (template(), ("error", "invalid-field", None)),
    ({"name": "CUSTOM_A"}, ("error", "incomplete-template", None)),
    ({"name": "CUSTOM_A", "step": [bios()]}, ("error", "mistyped-field", "steps")),
    (template(bios(), CUSTOM_B={"steps": [raid()]}), ("error", "invalid-field", None)),
    (template(bios(), description="x"), ("warning", "unknown-field", None)),
    (template(step("boot.x")), ("error", "invalid-field", None)),
    (template(step("bois.x")), ("error", "invalid-field", "bios")),
    (template(bios(-1)), ("error", "invalid-field", None)),
    (template({"interface": "bios", "step": "factory_reset", "priority": 150}), ("error", "invalid-field", None)),
    (template(step("deploy.burn_in", hours=float("inf"))), ("error", "invalid-field", None)),
    (template(bios(), bios(140)), ("error", "repeated-step", None)),
    (template(step("deploy.deploy", 100)), ("error", "core-step", None)),
    (template(step("deploy.deploy", 0)), ("warning", "disabled-step", None)),
    (template(step("power.reboot")), ("warning", "dropped-step", None)),
    (template(step("deploy.burn_in")), ("error", "missing-argument", None)),
    (template(step("deploy.burn_in", hours=1, fats=1)), ("error", "unexpected-argument", "fast")),
    (template(step("raid.create_configuration", 10)), ("warning", "unknown-step", "raid.apply_configuration")),
    (template(step("bios.aply_configuration")), ("warning", "unknown-step", "bios.apply_configuration")),
    (template(step("raid.factory_reset")), ("warning", "unknown-step", "bios.factory_reset")),
    (template(step("deploy.site_burn_in", 70)), ("warning", "unknown-step", None)),
    (template(raid(raid_level=1)), ("error", "invalid-argument", "1")),
    (template(raid(raid_level="10")), ("error", "invalid-argument", "1+0")),
    (template(raid(disk_typ="ssd")), ("error", "invalid-argument", "disk_type")),
    (template(raid(raid_level="5", number_of_physical_disks=2)), ("warning", "suspect-argument", None)),
    (template(step("bios.apply_configuration", settings={"A": "b"})), ("error", "invalid-argument", None)),
    (template(step("bios.apply_configuration", settings=[{"name": "A"}])), ("error", "invalid-argument", None)),
    (template(bios(**{"": "On"})), ("error", "invalid-argument", None)),
    (template(step("raid.apply_configuration", raid_config={"logical_disks": ["******"]})), None),
    (template(raid(number_of_physical_disks="******")), None),
    (template(raid(10)), ("error", "image-destroyed", None)),
    (template(raid(80)), ("error", "image-destroyed", None)),
    (template(raid(50), step("deploy.write_image", 45), step("deploy.prepare_instance_boot", 42)), None),
    (template(bios(10)), ("warning", "step-order", None)),
    (template(bios(), step("bios.factory_reset", 140)), ("warning", "step-order", None)),
    (template(step("deploy.erase_devices_metadata", 110)), ("warning", "step-order", None)),
    (template(step("deploy.inject_files", 90)), ("warning", "step-order", None)),
]


@pytest.mark.parametrize(("entry", "expected"), CASES)
def test_one_mistake_gives_one_finding(entry, expected):
    found = template_findings([entry], site_steps=SITE_STEPS)
    assert [(one["severity"], one["code"], one["suggestion"]) for one in found] == ([expected] if expected else [])


def test_names_must_differ():
    assert codes(template_findings([template(bios()), template(raid())])) == ["duplicate-name"]


@pytest.mark.parametrize(
    "entry",
    [
        template(step("bios.apply_configuration", settings={"AdminPassword": "hunter2"})),
        template(step("bios.apply_configuration", settings=["AdminPassword=hunter2"])),
        template(step("bios.factory_reset", password="hunter2")),
        template(bios() | {"args": "password=hunter2"}),
        template(bios() | {"password": "hunter2"}),
        template("password=hunter2"),
    ],
)
def test_no_finding_quotes_an_argument(entry):
    found = template_findings([entry])
    assert found
    assert "hunter2" not in json.dumps(found)


def read(name, content):
    catalog, found = read_templates(src=[(name, content if isinstance(content, bytes) else content.encode())])
    return catalog.templates, [finding.code.label for finding in found]


STEPS = json.dumps([bios()])
SHAPES = {
    "list.yml": f"- name: CUSTOM_A\n  steps: {STEPS}\n",
    "one.yml": f"name: CUSTOM_A\nsteps: {STEPS}\n",
    "by-name.yml": f".base: &steps {STEPS}\nCUSTOM_A: *steps\n",
    "variables.yml": f"ironic_deploy_templates:\n  CUSTOM_A: {{steps: {STEPS}}}\n",
    "spec.json": f'{{"deploy-templates": [{{"name": "CUSTOM_A", "steps": {STEPS}}}]}}',
    "client.json": f'[{{"Name": "CUSTOM_A", "Steps": {STEPS}, "Created At": "2026", "Updated At": null}}]',
    "retyped.yml": "CUSTOM_A: " + STEPS.replace('"bios"', "BIOS").replace("150", "'150'").replace('"step"', "Step"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_same_template(name, encoding):
    (parsed,), found = read(name, SHAPES[name].replace("\n", "\r\n").encode(encoding))
    assert (parsed.as_entry(), found) == (template(bios(), extra={}), [])


@pytest.mark.parametrize(
    ("written", "sent", "found"),
    [
        ("value: Off", {"value": "Off"}, ["altered-value"]),
        ("password: 0123", {"password": "0123"}, ["altered-value"]),
        ("mode: 0644", {"mode": 420}, ["altered-value"]),
        ("fast: no", {"fast": False}, ["altered-value"]),
        ("value: True", {"value": True}, []),
        ("a: 1, a: 2", {"a": 2}, ["duplicate-key"]),
    ],
)
def test_what_yaml_alters_in_an_argument_is_reported(written, sent, found):
    (parsed,), labels = read("a.yml", f"CUSTOM_A: [{{interface: bios, step: own, priority: 150, args: {{{written}}}}}]")
    assert (parsed.steps[0].args, labels) == (sent, [*found, "unknown-step"])


def test_text_is_no_list_of_templates():
    with pytest.raises(Failure, match=r"a\.yml is not a list of templates"):
        read("a.yml", "words")


def test_an_entry_cannot_have_two_names():
    assert codes(template_findings({"CUSTOM_B": template(bios())})) == ["invalid-field"]
    assert template_findings({"CUSTOM_A": template(bios())}) == template_findings({"label": template(bios())}) == []


@pytest.mark.parametrize(
    ("content", "found"), [(f"Steps: {STEPS}\n", []), (f"steps: {STEPS}\nsteps: {STEPS}\n", ["duplicate-key"])]
)
def test_a_steps_file_follows_the_rules_for_keys(content, found):
    _, findings = read_templates({"CUSTOM_A": {"steps_src": "a.yml"}}, steps_src=[("a.yml", content.encode())])
    assert [finding.code.label for finding in findings] == found


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        (
            {"lab_venv": "/opt", "lab_auth": {"user": "a"}, "name": "lab", "manage_templates": True},
            ["unknown-field"] * 4,
        ),
        ({"more": [template(bios(), name="CUSTOM_B")]}, ["invalid-field"]),
        ({"kept": [{"name": "CUSTOM_B"}], "more": {"CUSTOM_C": [bios()]}}, ["invalid-field"] * 2),
        ({"nodes_by_trait": {"CUSTOM_B": ["node1"]}}, ["unknown-field"]),
        ({".old_templates": [template(bios())]}, []),
    ],
)
def test_other_variables_beside_the_list_are_no_templates(beside, expected):
    assert codes(template_findings({"lab_templates": [template(bios())], **beside})) == expected


def test_a_field_of_one_template_is_no_heading():
    assert codes(template_findings(template(bios()) | {"see_templates": "wiki"})) == ["unknown-field"]


def test_an_entry_that_names_a_variable_gets_one_message():
    (found,) = template_findings({"lab_templates": ["{{ turbo }}"], "turbo": template(bios())})
    assert "files are not templated" in found["message"]
    assert 'templates: "{{ lab_templates }}"' in found["message"]
