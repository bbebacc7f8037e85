"""deploy_plan_info on real Nova and Ironic."""

import itertools

from tests.support.api import Requests
from tests.support.modules import call_module, failure_of
from tests.support.templates import bios, labels, raid, step

LOGIN = {"baremetal_cloud": "lab-system"}
METAL = {"resources:CUSTOM_COMPUTE_A": "1", "resources:VCPU": "0", "resources:MEMORY_MB": "0", "resources:DISK_GB": "0"}


def requiring(*traits):
    return METAL | {f"trait:{trait}": "required" for trait in traits}


def matching():
    result = call_module("deploy_plan_info", **LOGIN)
    found = {(one["subject"], one["code"]) for one in result["findings"]}
    return {flavor["name"]: flavor for flavor in result["flavors"]}, found


def test_plans_and_what_is_wrong_between_flavors_templates_and_nodes(lab, ironic):
    for name, one in (("CUSTOM_RAID1", raid()), ("CUSTOM_RAID0", raid(raid_level="0")), ("CUSTOM_SPARE", bios())):
        ironic.add_template(name, one)
    ironic.add_node("direct", ["CUSTOM_RAID1", "CUSTOM_RAID0"], deploy_interface="direct", resource_class="compute.a")
    ironic.add_node("no-raid", ["CUSTOM_RAID1", "CUSTOM_OLD"], raid_interface="no-raid")
    ironic.add_node("other-class", ["CUSTOM_RAID1"], resource_class="gpu")
    ironic.add_flavor("mirror", requiring("CUSTOM_RAID1"))
    ironic.add_flavor("new-mirror", requiring("CUSTOM_RAID1") | {"trait:CUSTOM_OLD": "forbidden"})
    ironic.add_flavor("both", requiring("CUSTOM_RAID1", "CUSTOM_RAID0"))
    ironic.add_flavor("nowhere", requiring("CUSTOM_RAID1", "CUSTOM_RARE"))
    ironic.add_flavor("unzeroed", {"resources:CUSTOM_GPU": "1"})
    ironic.add_flavor("virtual", {"resources:CUSTOM_NVME": "1"})
    with Requests(lab) as requests:
        flavors, found = matching()

    assert {name: [(plan["nodes"], plan["deployable"]) for plan in one["plans"]] for name, one in flavors.items()} == {
        "mirror": [(["direct"], True), (["no-raid"], False)],
        "new-mirror": [(["direct"], True)],
        "both": [(["direct"], False)],
        "nowhere": [],
        "unzeroed": [(["other-class"], True)],
    }
    steps = flavors["mirror"]["plans"][0]["steps"]
    assert labels(steps)[:3] == ["deploy.deploy", "raid.apply_configuration", "deploy.write_image"]
    assert [one["source"] for one in steps[:3]] == ["driver", "CUSTOM_RAID1", "driver"]
    assert found == {
        *(("both", "step-collision"), ("nowhere", "no-node"), ("unzeroed", "virtual-resources")),
        *(("mirror", "unsupported-step"), ("no-raid", "unsupported-step"), ("CUSTOM_SPARE", "unused-template")),
    }
    assert (len(requests.to("ironic", "/nodes")), requests.writes) == (1, [])


def test_a_system_token_alone_is_not_taken_for_a_cloud_without_bare_metal_flavors(ironic):
    ironic.add_flavor("metal", METAL)
    assert "project-scoped" in failure_of("deploy_plan_info", cloud="lab-system")[0]


TEMPLATES = {
    "CUSTOM_GOOD": raid(),
    "CUSTOM_SAME_STEP": raid(80),
    "CUSTOM_BIOS": bios(),
    "CUSTOM_NO_ARGUMENT": step("bios.apply_configuration"),
    "CUSTOM_OFF": step("bios.apply_configuration", 0),
    "CUSTOM_ODD_ARGUMENT": step("raid.delete_configuration", fast=True),
    "CUSTOM_CORE": step("deploy.deploy"),
    "CUSTOM_NO_CORE": step("deploy.deploy", 0),
    "CUSTOM_REBOOT": step("power.reboot"),
}


def test_our_verdict_is_that_of_ironics_validate(ironic):
    """Ironic skips a step that it does not know yet, so the node has every step that the templates name."""
    node = ironic.add_node("n1", TEMPLATES)
    for name, one in TEMPLATES.items():
        ironic.add_template(name, one)
    requests = [*itertools.combinations(TEMPLATES, 1), *itertools.combinations(TEMPLATES, 2), ("CUSTOM_LACKING",)]
    theirs = {}
    for traits in requests:
        ironic.add_flavor("+".join(traits), requiring(*traits))
        ironic(
            "ironic", "PATCH", f"/v1/nodes/{node}", [{"op": "add", "path": "/instance_info/traits", "value": traits}]
        )
        theirs["+".join(traits)] = ironic("ironic", "GET", f"/v1/nodes/{node}/validate")["deploy"]["result"]
    flavors, found = matching()
    assert {name: any(plan["deployable"] for plan in one["plans"]) for name, one in flavors.items()} == theirs
    assert 10 < sum(theirs.values()) < 30
    assert {code for subject, code in found if subject == "n1"} == {
        "missing-argument",
        "unexpected-argument",
        "core-step",
    }


def test_a_real_deploy_runs_the_planned_steps_and_drops_a_power_step(ironic):
    ironic.add_template("CUSTOM_A", step("power.power_off", 50))
    node = ironic.add_node(
        "n1", ["CUSTOM_A"], bios_interface="fake", raid_interface="fake", instance_info={"traits": ["CUSTOM_A"]}
    )
    ironic.add_flavor("metal", requiring("CUSTOM_A"))
    for target, state in (("manage", "manageable"), ("provide", "available")):
        ironic.move_node(node, target, state)
    flavors, found = matching()
    (plan,) = flavors["metal"]["plans"]
    ironic("ironic", "PUT", f"/v1/nodes/{node}/states/power", {"target": "power on"})
    assert ironic.move_node(node, "active", "active")["power_state"] == "power on"
    assert (labels(plan["steps"]), plan["available"], found) == (["deploy.deploy"], 1, {("CUSTOM_A", "dropped-step")})
