"""deploy_plan with the built-in steps, and the matching of many nodes."""

import json

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import core
from tests.support.modules import codes
from tests.support.templates import bios, deploy_plan, labels, raid, step, template

model = core("deploy_templates.model")
USUAL = [
    "deploy",
    "write_image",
    "prepare_instance_boot",
    "tear_down_agent",
    "switch_to_tenant_network",
    "boot_instance",
]


def test_with_no_template_the_usual_steps_run():
    plan = deploy_plan([], templates=[])
    assert ([one["step"] for one in plan["steps"]], plan["findings"]) == (USUAL, [])


def test_a_flavor_asks_for_the_required_traits_of_every_group():
    specs = {"trait1:CUSTOM_A": "required", "trait:CUSTOM_B": "forbidden", "trait:CUSTOM_PLAIN": "required"}
    plan = deploy_plan({"name": "bm", "extra_specs": specs}, [template(bios()), template(raid(), name="CUSTOM_B")], [])
    assert plan["templates"] == ["CUSTOM_A"]
    assert [(one["subject"], one["key"]) for one in plan["findings"]] == [("bm", "CUSTOM_A"), ("bm", "CUSTOM_PLAIN")]


@pytest.mark.parametrize(
    ("one", "code"),
    [(step("deploy.site_burn_in", 70), "unknown-step"), (raid(10), "image-destroyed"), (bios(10), "step-order")],
)
def test_what_the_conductor_would_run_is_only_a_warning(one, code):
    plan = deploy_plan(["CUSTOM_A"], [template(one), {"name": "broken and not asked for"}])
    assert [(found["severity"], found["code"]) for found in plan["findings"]] == [("warning", code)]
    assert one | {"source": "CUSTOM_A"} in plan["steps"]


def test_a_site_step_with_a_priority_runs_by_default():
    plan = deploy_plan([], [], site_steps=[{"interface": "deploy", "step": "burn_in", "priority": "90"}])
    assert labels(plan["steps"])[1] == "deploy.burn_in"


@pytest.mark.parametrize(
    "one",
    [
        bios(SysPassword="hunter2"),
        step("deploy.inject_files", 70, files=[{"path": "/etc/shadow", "content": "hunter2"}]),
        step("firmware.update", settings=[{"component": "bmc", "url": "https://me:hunter2@images.example/bmc"}]),
        step("deploy.own", credentials={"user": "hunter2"}),
    ],
)
def test_a_plan_hides_secrets_that_ironic_would_show(one):
    plan = json.dumps(deploy_plan(["CUSTOM_A"], [template(one)]))
    assert ("******" in plan, "hunter2" in plan) == (True, False)


@pytest.mark.parametrize(
    ("request_", "options", "message"),
    [
        (5, {}, "neither a flavor nor a list"),
        ({"name": "a", "profiles": ["p"]}, {}, "profiles"),
        ([], {"driver_steps": [{"interface": "bios"}]}, "driver_steps, entry 1"),
        ([], {"site_steps": [{"interface": "bios", "step": "a", "argsinfo": ["x"]}]}, "argsinfo"),
    ],
)
def test_bad_input_is_named(request_, options, message):
    with pytest.raises(AnsibleFilterError, match=message):
        deploy_plan(request_, [], **options)


def matching(count, raid_interface, one):
    interfaces = ("redfish", "redfish", "redfish", "redfish", "direct", "redfish", raid_interface)
    nodes = [model.Node(str(at), f"n{at}", "A", "", frozenset(["CUSTOM_A"]), interfaces, True) for at in range(count)]
    live = model.template_from_ironic(template(one, uuid="u", extra={}))
    drivers = core("deploy_templates.drivers").Drivers(core("releases").NEWEST)
    made = core("deploy_templates.check.matching").Matching([live], nodes, drivers)
    return made.templates()[0], core("findings").as_dicts(made.findings)


def test_many_unable_nodes_give_few_findings_and_a_whole_list():
    entry, found = matching(500, "no-raid", raid())
    assert (len(entry["unable_nodes"]), codes(found)) == (500, ["unsupported-step"] * 21)


@pytest.mark.parametrize(("interface", "unable"), [("redfish", []), ("agent", ["n0"]), ("out-of-tree", [])])
def test_arguments_are_those_of_the_nodes_own_interface(interface, unable):
    one = step("raid.apply_configuration", create_root_volume=True, **raid()["args"])
    assert matching(1, interface, one)[0]["unable_nodes"] == unable


@pytest.mark.parametrize("key", ["extra_spec", "m1.metal"])
def test_specs_that_would_not_be_read_do_not_give_the_default_plan(key):
    specs = {"trait:CUSTOM_A": "required"}
    with pytest.raises(AnsibleFilterError, match=f"under {key} would not be read"):
        deploy_plan({key: specs if key == "extra_spec" else {"extra_specs": specs}}, [template(bios())])


def test_a_request_that_is_no_trait_gets_a_warning():
    (finding,) = deploy_plan(["custom_a"], [template(bios())])["findings"]
    assert (finding["severity"], finding["suggestion"]) == ("warning", "CUSTOM_A")
