"""What differs by release, as an operator meets it. The facts are held against Ironic's code elsewhere."""

import re
from types import SimpleNamespace

import pytest
from ansible.errors import AnsibleFilterError

from tests.environment import ROOT
from tests.support import core
from tests.support.templates import bios, deploy_plan, labels, step, template, template_findings

api, known, releases = core("deploy_templates.api"), core("deploy_templates.known_steps"), core("releases")
NIC = step("firmware.update", 150, settings=[{"component": "nic:1", "url": "https://images.example/nic"}])
RESET_ILO, NVRAM = step("management.reset_ilo", 150), step("deploy.clean_uefi_nvram")


@pytest.mark.parametrize(
    ("entry", "lacking", "severity", "words", "having"),
    [
        (template(NIC), 2025.1, "error", "component starts with nic:, which needs OpenStack 2025.2", "Flamingo"),
        (template(step("deploy.set_boot_to_disk", 60)), "2024.2", "error", "needs OpenStack 2025.1", "epoxy"),
        (template(bios(), name="HW_PCI_LIVE_MIGRATABLE"), "2024.2", "error", "needs OpenStack 2025.1", "2025.1"),
        (template(RESET_ILO), "2026.2", "error", "ends with OpenStack 2026.1", "2026.1"),
        (template(RESET_ILO), None, "warning", "2026.2 is assumed", "2024.1"),
        (template(NVRAM), "2024.1", "warning", "agent of OpenStack 2024.2", "2024.2"),
    ],
)
def test_what_a_release_lacks_names_one_that_has_it(entry, lacking, severity, words, having):
    (found,) = template_findings([entry], release=lacking)
    assert (found["code"], found["severity"], words in found["message"]) == ("not-in-release", severity, True), found
    assert template_findings([entry], release=having) == []


@pytest.mark.parametrize(("release", "verdict"), [("2024.1", "not-in-release"), ("2024.2", "dropped-step")])
def test_a_wait_step_fails_the_deploy_until_ironic_drops_it(release, verdict):
    plan = deploy_plan(["CUSTOM_A"], [template(step("deploy.wait"))], release=release)
    assert ([one["code"] for one in plan["findings"]], bool(plan["steps"])) == ([verdict], release != "2024.1")


@pytest.mark.parametrize(("one", "release"), [(NVRAM, "2024.1"), (RESET_ILO, "2026.2")])
def test_a_declared_step_is_taken_to_be_there(one, release):
    declared = [{"interface": one["interface"], "step": one["step"]}]
    assert template_findings([template(one)], release=release, site_steps=declared) == []


def test_a_plan_names_its_release_and_keeps_the_steps_of_an_older_one_if_none_is_stated():
    assumed, stated = (deploy_plan(["CUSTOM_A"], [template(RESET_ILO)], release=one) for one in (None, "hibiscus"))
    assert (assumed["release"], assumed["release_source"]) == ("2026.2", "assumed")
    assert (stated["release"], stated["release_source"]) == ("2026.2", "stated")
    assert (labels(assumed["steps"])[0], stated["steps"]) == ("management.reset_ilo", [])


def test_a_requested_trait_that_no_node_of_the_release_can_have_is_an_error_unless_the_node_has_it():
    asked = ["HW_PCI_LIVE_MIGRATABLE"]
    assert [one["code"] for one in deploy_plan(asked, [], release="2024.1")["findings"]] == ["not-in-release"]
    assert deploy_plan(asked, [], asked, release="2024.1")["findings"] == []


def test_an_unknown_release_gets_the_list():
    with pytest.raises(AnsibleFilterError, match=r"2024\.1 \(caracal\)"):
        template_findings([], release="2023.2")


@pytest.mark.parametrize(
    ("numbers", "severities"),
    [(["2026.1"], []), (["2026.2"], ["error"] * 3), (["2026.1", "2026.2"], ["warning"] * 3)],
)
def test_a_later_release_lists_the_nodes_templates_and_flavors_that_would_stop_working(numbers, severities):
    node = {"uuid": "u", "name": "hp1", "resource_class": "a", "conductor_group": "", "traits": ["CUSTOM_A"]}
    node |= {"provision_state": "available", "maintenance": False, "deploy_interface": "direct"}
    node |= {"management_interface": "ilo", "power_interface": "ilo"}
    stored = template(RESET_ILO, uuid="t", extra={})
    live = api.LiveBareMetal(SimpleNamespace(nodes=lambda: [node], templates=lambda: [stored], shows_every_node=True))
    specs = {f"resources:{name}": "0" for name in ("VCPU", "MEMORY_MB", "DISK_GB")} | {"resources:CUSTOM_A": "1"}
    flavors = {"plain": specs, "reset": specs | {"trait:CUSTOM_A": "required"}}
    result, found = live.plans(flavors, (), releases.Target(tuple(map(releases.release_named, numbers)), "detected"))
    told = [one for one in found if one.subject != "hp1"]
    assert [(one.subject, one.severity) for one in told] == list(
        zip(("CUSTOM_A", "nodes", "reset"), severities, strict=False)
    )
    assert all("ends with OpenStack 2026.1" in one.text for one in found)
    assert [one["plans"][0]["deployable"] for one in result["flavors"]] == ["error" not in severities] * 2


def test_the_guide_lists_all_that_differs_by_release():
    def wording(span):
        return f"Since {span.since.number}" if span.until == releases.NEWEST else f"Until {span.until.number}"

    spans = [(one.label, known.span_of_step(one.label)) for one in known.OWN_STEPS]
    spans += [(one.label, one.span) for one in known.AGENT_STEPS]
    spans += [(name, one.span) for kind in known.SHIPPED.values() for name, one in kind.items()]
    spans += core("deploy_templates.check.conductor").DROPPED.items()
    spans += [rule[1:] for rules in core("deploy_templates.check.payloads").NEWER_SETTINGS.values() for rule in rules]
    rows = re.findall(r"^\| (\w+ 20\d\d\.\d) \| (.*) \|$", (ROOT / "docs/deploy-templates.md").read_text(), re.M)
    listed = {(name, when) for when, things in rows for name in re.findall(r"`(.+?)`", things)}
    assert listed == {(name, wording(span)) for name, span in spans if span != releases.ALWAYS}
