"""The live modules on older releases: the lab's Ironic under an older version number, and the older Ironics."""

from contextlib import contextmanager

import pytest

from tests.environment.older import NEWEST, code_of
from tests.lab import Lab
from tests.support.api import Api, Requests
from tests.support.modules import call_module, codes, converge, failure_of
from tests.support.oracle import JUDGED_RELEASES
from tests.support.proxy import Proxy
from tests.support.templates import bios, raid, step, template

NEWER_TRAIT = "HW_NVME_BES"  # of 2026.2
NIC = step("firmware.update", 150, settings=[{"component": "nic:1", "url": "https://images.example/nic"}])
ILO = template(step("management.reset_ilo", 150))


@contextmanager
def offering(api, version):
    def handle(request):
        status, body = request.forward()
        for offer in (body.get("version"), body.get("default_version"), *body.get("versions", ())) if body else ():
            if isinstance(offer, dict):
                offer["version"] = version
        return status, body

    with Proxy(api.lab.url("ironic"), handle) as proxy:
        yield api.through(proxy, "baremetal", "lab-system")


def refused(lab, module, **options):
    with Requests(lab) as requests:
        message, result = failure_of(module, **options)
    assert requests.writes == []
    return message, codes(result["findings"])


def test_templates_are_held_against_the_clouds_release_and_not_against_the_newest(lab, ironic):
    assert refused(lab, "deploy_templates", templates=[ILO], cloud="lab-system")[1] == ["not-in-release"]
    with offering(ironic, "1.96") as cloud:
        lacking = [ILO, template(NIC, name="CUSTOM_B"), template(bios(), name=NEWER_TRAIT)]
        message, found = refused(lab, "deploy_templates", templates=lacking, cloud=cloud)
        assert (found, "2025.2 or later" in message, "2026.2 or later" in message) == (
            ["not-in-release"] * 2,
            True,
            True,
        )
        results = [converge(lab, "deploy_templates", templates=[ILO], cloud=cloud)]
        results.append(call_module("deploy_templates_info", cloud=cloud))
    assert [(one["release"], one["release_source"], one["findings"]) for one in results] == [
        ("2025.1", "detected", [])
    ] * 2
    assert codes(call_module("deploy_templates_info", cloud="lab-system")["findings"]) == ["not-in-release"]


def test_a_newer_trait_is_refused_unless_this_ironic_has_taken_it_before(lab, ironic):
    ironic.add_node("n1")
    wanted = {"nodes": "n1", "traits": [NEWER_TRAIT]}
    with offering(ironic, "1.90") as cloud:
        assert refused(lab, "node_traits", cloud=cloud, **wanted)[1] == ["not-in-release"]
        assert not call_module("node_traits", cloud=cloud, state="absent", **wanted)["changed"]
        ironic.add_node("n2", [NEWER_TRAIT])
        ironic.add_template(NEWER_TRAIT, bios())
        assert call_module("node_traits", cloud=cloud, **wanted)["release"] == "2024.1"
        assert call_module("deploy_templates", cloud=cloud, templates=[template(raid(), name=NEWER_TRAIT)])["changed"]


def test_between_two_releases_what_differs_is_a_warning(ironic):
    with offering(ironic, "1.99") as cloud:
        result = call_module("deploy_templates", templates=[template(NIC)], cloud=cloud)
    (found,) = result["findings"]
    assert (result["release"], found["severity"], result["changed"]) == ("2025.1 or 2025.2", "warning", True)


@pytest.mark.parametrize(
    ("module", "options"),
    [
        ("deploy_templates", {"templates": [template(bios())]}),
        ("node_traits", {"nodes": "*", "traits": ["CUSTOM_A"]}),
        ("deploy_templates_info", {}),
        ("deploy_plan_info", {}),
    ],
)
def test_a_release_that_the_cloud_contradicts_stops_the_task(lab, ironic, module, options):
    options = options | {"baremetal_cloud": "lab-system", "ignore": ["wrong-release"]}
    assert refused(lab, module, release=2025.1, **options)[1] == ["wrong-release"]
    assert call_module(module, release="hibiscus", **options)["release_source"] == "stated"


class LabWithOlderIronic(Lab):
    def __init__(self, directory, release):
        super().__init__(directory)
        self._older_ironic = code_of("ironic", release)

    def fill(self, databases, *commands):
        if databases == ["ironic"]:  # the kept copy has the newest's tables
            ((service, program, *arguments),) = commands
            self.run(service, self._older_ironic / "bin" / program, *arguments)
        else:
            super().fill(databases, *commands)

    def _spawn(self, service, command):
        if service == "ironic":
            # Ironic 24 nests transactions as Keystone does, and the lab's server allows that only under this name.
            words = (str(word).replace("ironic=", "keystone=") for word in command)
            command = ["env", f"PYTHONPATH={self._older_ironic}", *words]
        return super()._spawn(service, command)


@pytest.mark.long
@pytest.mark.parametrize("release", [one for one in JUDGED_RELEASES if one != NEWEST])
def test_every_call_works_on_the_real_ironic_of_an_older_release(tmp_path, monkeypatch, release):
    with LabWithOlderIronic(tmp_path / "lab", release) as lab:
        lab.start("ironic")
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab.clouds_file))
        api, login = Api(lab), {"cloud": "lab", "baremetal_cloud": "lab-system", "concurrency": 1}
        node = {"name": "n1", "driver": "fake-hardware", "resource_class": "a"}
        api("ironic", "POST", "/v1/nodes", node, headers={"X-OpenStack-Ironic-API-Version": "1.86"})
        secret = step("deploy.join", password="hunter2", users=[{"password": "hunter2"}])
        steps = [
            ("deploy_templates", {"templates": [template(secret), template(bios(), name="CUSTOM_B")]}),
            ("deploy_templates", {"templates": [template(raid(), name="CUSTOM_C", renamed_from="CUSTOM_B")]}),
            ("deploy_templates", {"templates": [template(secret, extra={"by": "us"})], "prune": True}),
            ("node_traits", {"nodes": "n1", "traits": ["CUSTOM_A", "CUSTOM_B"]}),
            ("node_traits", {"nodes": "n1", "traits": ["CUSTOM_B"], "state": "absent"}),
            ("node_traits", {"nodes": "n1", "traits": ["HW_CPU_X86_VMX"]}),
        ]
        results = [converge(lab, module, **options, **login) for module, options in steps]
        assert [one["changed"] for one in results] == [True] * len(steps)
        results += [call_module(module, **login) for module in ("deploy_templates_info", "deploy_plan_info")]
        assert {(one["release"], one["release_source"]) for one in results} == {(release, "detected")}
        assert results[-1]["templates"] == [{"name": "CUSTOM_A", "enabled_on": 1, "unable_nodes": ["n1"]}]
        assert "hunter2" not in str(results)
        assert "system scope" in failure_of("deploy_templates_info", cloud="lab")[0]
        newer = {"nodes": "n1", "traits": [NEWER_TRAIT], **login}
        assert refused(lab, "node_traits", **newer)[1] == ["not-in-release"]
        assert "400" in failure_of("node_traits", ignore=["not-in-release"], **newer)[0]  # Ironic's own word on it
