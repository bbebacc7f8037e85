"""Files that are each sound, and do not go together."""

import pytest

from tests.environment import ROOT
from tests.support import plugin
from tests.support.sites import check_site, site_findings, verdicts

METAL = {"resources:CUSTOM_GOLD": 1, "resources:VCPU": 0, "resources:MEMORY_MB": 0, "resources:DISK_GB": 0}
RESET = [{"interface": "bios", "step": "factory_reset", "priority": 150, "args": {}}]
TEMPLATES = [{"name": "CUSTOM_RESET", "steps": RESET}]
GIVEN = {"resource_class": "gold", "traits": ["CUSTOM_RESET"]}
NVME = {"vendor_id": "144d", "product_id": "a80a", "resource_class": "nvme", "one_time_use": True}
PROFILE = {"name": "disks", "resource_class": "CUSTOM_NVME", "steps": ["nvme_erase"]}


def flavor(*required, base=METAL, **specs):
    return [{"name": "f", "extra_specs": base | {f"trait:{name}": "required" for name in required} | specs}]


@pytest.mark.parametrize(
    ("flavors", "assignments", "expected"),
    [
        (flavor("CUSTOM_RESET", "HW_CPU_X86_AVX2"), [GIVEN], []),
        (flavor("CUSTOM_RESET"), [GIVEN | {"resource_class": "CUSTOM_GOLD"}], []),
        (flavor("CUSTOM_RESET"), [{"nodes": "n1", "traits": ["CUSTOM_RESET"]}], []),
        (flavor("CUSTOM_FAST"), [GIVEN | {"resource_class": "silver"}], []),
        (flavor("CUSTOM_FAST"), None, []),
        (flavor("CUSTOM_FAST", base={}), [GIVEN], []),
        (flavor("CUSTOM_REST"), None, [("warning", "unprovided-trait", "CUSTOM_RESET")]),
        (flavor("CUSTOM_FAST"), [GIVEN], [("warning", "unprovided-trait", None)]),
        (flavor("CUSTOM_FAST"), [GIVEN | {"state": "exact"}], [("error", "missing-trait", None)]),
        (flavor("CUSTOM_FAST"), [GIVEN | {"state": "exact"}, {"nodes": "n1", "traits": ["CUSTOM_FAST"]}], []),
        (flavor("CUSTOM_RESET"), [GIVEN, GIVEN | {"state": "absent"}], [("error", "missing-trait", None)]),
        (flavor("CUSTOM_RESET"), [GIVEN, GIVEN | {"state": "absent", "nodes": "n1"}], []),
        (flavor(**{"trait:CUSTOM_RESET": "forbidden"}), [GIVEN], [("warning", "no-node", None)]),
        (flavor(), [GIVEN | {"resource_class": "glod"}], [("warning", "no-node", "CUSTOM_GLOD")]),
        (flavor(**{"resources:CUSTOM_GOLD": 2}), None, [("warning", "no-node", None)]),
        (flavor(base={"resources:CUSTOM_GOLD": 1}), [GIVEN], [("warning", "virtual-resources", None)]),
        (flavor("CUSTOM_RESET", base={}), None, [("warning", "virtual-resources", None)]),
        (flavor(), [GIVEN | {"traits": ["CUSTOM_REST"]}], [("warning", "unused-template", "CUSTOM_REST")]),
    ],
)
def test_a_flavor_against_templates_and_nodes(site, flavors, assignments, expected):
    files = {"flavors.yml": flavors, "deploy_templates.yml": TEMPLATES}
    files |= {"node_traits.yml": assignments} if assignments else {}
    assert verdicts(site_findings(site, files)) == expected


def test_a_sibling_of_a_trait_is_not_taken_for_a_slip(site):
    templates = dict.fromkeys(("CUSTOM_RAID1", "CUSTOM_CLASS_A"), RESET)
    files = {"flavors.yml": flavor("CUSTOM_RAID5", "CUSTOM_CLASS_B"), "deploy_templates.yml": templates}
    assert site_findings(site, files) == []


def test_a_flavor_that_asks_for_a_template_that_goes(site):
    templates = [{"name": "CUSTOM_A", "state": "absent"}, {"name": "CUSTOM_NEW", "renamed_from": "CUSTOM_B"}]
    found = site_findings(site, {"flavors.yml": flavor("CUSTOM_A", "CUSTOM_B"), "deploy_templates.yml": templates})
    assert verdicts(found) == [("warning", "template-in-use", None), ("warning", "template-in-use", "CUSTOM_NEW")]


def test_a_plan_is_that_of_the_filter_and_two_templates_with_one_step_have_none(site):
    templates = [*TEMPLATES, {"name": "CUSTOM_AGAIN", "steps": RESET}]
    flavors = [*flavor("CUSTOM_RESET"), flavor("CUSTOM_RESET", "CUSTOM_AGAIN")[0] | {"name": "g"}]
    result = check_site(site, {"flavors.yml": flavors, "deploy_templates.yml": templates})
    (good,), (bad,) = (entry["plans"] for entry in result["plans"])
    assert good["steps"] == plugin("filter.deploy_plan").deploy_plan(["CUSTOM_RESET"], templates=templates)["steps"]
    assert (good["deployable"], bad["deployable"], bad["steps"]) == (True, False, [])
    assert [(one["subject"], one["code"]) for one in result["findings"]] == [("g", "step-collision")]


def asking_for(alias):
    return flavor(base={"pci_passthrough:alias": f"{alias}:1"})


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"device_spec": [NVME]}, []),
        ({"aliases": ['{"name": "nvme", "resource_class": "NVME"}']}, []),
        ({"aliases": [{"name": "nmve", "resource_class": "NVME"}]}, [("error", "unknown-alias", "nmve")]),
        ({"aliases": [{"name": "nvme", "resource_class": "NVME"}], "hosts": {"a": {"device_spec": NVME}}}, []),
        (
            {"aliases": [{"name": "nvme", "resource_class": "NVMME"}], "device_spec": [NVME]},
            [("error", "unmatched-alias", "CUSTOM_NVME")],
        ),
        ({"aliases": [{"resource_class": "NVME"}], "device_spec": [NVME]}, [("error", "invalid-field", None)]),
    ],
)
def test_a_flavor_against_aliases_and_device_specs(site, settings, expected):
    files = {"flavors.yml": asking_for("nvme"), "one_time_use.yml": settings | {"profiles": [PROFILE]}}
    assert verdicts(site_findings(site, files)) == expected


def test_an_alias_of_ids_misses_a_class_only_where_placement_is_surely_used(site):
    def found(spec):
        devices = {"aliases": [{"name": "a", "vendor_id": "144d", "product_id": "a80a"}], "profiles": [PROFILE]}
        return site_findings(
            site, {"flavors.yml": asking_for("a"), "one_time_use.yml": devices | {"device_spec": spec}}
        )

    assert verdicts(found(NVME)) == [("error", "unmatched-alias", None)]
    assert found(NVME | {"one_time_use": False}) == []


def test_a_flavor_that_claims_the_class_of_a_device_without_an_alias(site):
    devices = {"device_spec": [NVME], "profiles": [PROFILE]}
    found = site_findings(site, {"flavors.yml": flavor(base={"resources:CUSTOM_NVME": 1}), "one_time_use.yml": devices})
    assert verdicts(found) == [("warning", "misleading-value", "pci_passthrough:alias")]


@pytest.mark.parametrize(
    ("settings", "is_cleaned"),
    [
        ({"device_spec": [NVME]}, False),
        ({"device_spec": [NVME | {"one_time_use": False}]}, True),
        ({"device_spec": [NVME], "profiles": [PROFILE | {"pci_id": "144d:a80a"}]}, True),
        ({"device_spec": [NVME], "profiles": [PROFILE | {"pci_id": "8086:0a54"}]}, False),
        ({"device_spec": [NVME | {"resource_class": "gpu"}], "profiles": [PROFILE]}, False),
        ({"hosts": {"a": {"device_spec": [NVME]}, "b": {"profiles": [PROFILE]}}}, True),
        ({"profiles": [PROFILE], "hosts": {"a": {"device_spec": [NVME], "profiles": []}}}, False),
    ],
)
def test_a_one_time_use_spec_needs_a_cleaning_profile(site, settings, is_cleaned):
    found = site_findings(site, {"one_time_use.yml": settings})
    assert verdicts(found) == ([] if is_cleaned else [("warning", "no-profile", None)])


def test_the_flawed_example_has_mistakes_across_areas():
    codes = {finding["code"] for finding in site_findings(ROOT / "docs/examples/flawed")}
    assert codes >= {"unprovided-trait", "unknown-alias", "unmatched-alias", "no-profile", "unknown-resource"}
