"""The modules on an older cloud: the newest Nova behind a proxy that shows an older version, and then real Nova 31."""

import json
import re
from contextlib import ExitStack

import pytest

from tests.lab import Lab
from tests.support import core
from tests.support.api import Api, Requests
from tests.support.flavor_runs import kind_of, visible
from tests.support.modules import call_module, codes, converge, errors, failure_of
from tests.support.proxy import Proxy

MODEL = "hw:mem_encryption_model"
PLAIN = {"name": "a.plain", "vcpus": 1, "ram": 512, "disk": 1}
SEV = PLAIN | {"name": "sev", "extra_specs": {"hw:mem_encryption": "true", MODEL: "amd-sev-es"}}
TPM = PLAIN | {"name": "tpm", "extra_specs": {"hw:tpm_version": "2.0"}}
TPM_TRAITS = ["COMPUTE_SECURITY_TPM_2_0", "COMPUTE_SECURITY_TPM_TIS"]
LIMITED = PLAIN | {"extra_specs": {"hw:cpu_max_sockets": "1"}}


@pytest.fixture
def older(lab, nova):
    """Gives a cloud whose Nova offers this version, and whose validator refuses a key."""
    with ExitStack() as stack:

        def cloud(version, refusing=None):
            def handle(request):
                is_validated = any("2.86" in value for value in request.headers.values())
                if refusing and is_validated and refusing.encode() in request.body:
                    return 400, {"badRequest": {"message": "No such extra spec."}}
                status, content = request.forward()
                return status, json.loads(
                    re.sub(r'"version": "2\.\d+"', f'"version": "{version}"', json.dumps(content))
                )

            return nova.through(stack.enter_context(Proxy(lab.url("nova"), handle)), "compute")

        yield cloud


def release_of(result):
    return result["release"], result["release_source"]


def real_writes(requests):
    return [line for line in requests.writes if "-trial-" not in line]


def test_only_an_error_of_every_release_fails_without_a_cloud():
    nowhere = {"cloud": "no-such-cloud"}
    stateless = {"hw_firmware_stateless": "true", "hw_firmware_type": "uefi"}
    clash = PLAIN | {"extra_specs": {"hw:tpm_version": "2.0", "trait:COMPUTE_SECURITY_TPM_TIS": "forbidden"}}
    newer_clash = PLAIN | {
        "name": "b",
        "extra_specs": {"hw:mem_encryption": 1, "trait:HW_CPU_X86_AMD_SEV": "forbidden"},
    }
    _, result = failure_of("flavors", flavors=[clash, newer_clash, SEV], image_properties=stateless, **nowhere)
    assert [(one["subject"], one["code"]) for one in errors(result["findings"])] == [("a.plain", "request-group")]
    message, result = failure_of("flavors", flavors=[newer_clash], **nowhere)
    assert ("no-such-cloud" in message, errors(result["findings"])) == (True, [])
    assert "needs OpenStack 2025.2" in failure_of("flavors", flavors=[SEV], release=2025.1, **nowhere)[0]


@pytest.mark.parametrize("options", [{}, {"check_mode": True}, {"allow": ["hw:*"], "validation": "permissive"}])
def test_a_key_that_the_cloud_lacks_stops_every_write(lab, older, options):
    with Requests(lab) as requests:
        message, result = failure_of("flavors", cloud=older("2.96"), flavors=[PLAIN, SEV], **options)
    assert ("needs OpenStack 2025.2 or later" in message, requests.writes) == (True, [])
    assert release_of(result) == ("2024.1 or 2024.2", "detected")


def test_with_validation_off_it_is_written_and_named(nova, older):
    result = call_module("flavors", cloud=older("2.96"), flavors=[SEV], validation="off")
    assert [(one["severity"], one["key"]) for one in result["findings"]] == [("warning", MODEL)]
    assert nova.flavors()["sev"]["extra_specs"] == SEV["extra_specs"]


@pytest.mark.parametrize("module", ["flavors", "flavors_info", "flavor_fit_info", "metadefs"])
def test_each_module_names_the_release_and_refuses_a_wrong_one(lab, nova, module):
    options = {"flavors": [PLAIN]} if module == "flavors" else {}
    assert release_of(call_module(module, check_mode=True, **options)) == ("2026.2", "detected")
    with Requests(lab) as requests:
        _, result = failure_of(module, release="epoxy", ignore=["wrong-release"], **options)
    assert (codes(result["findings"]), requests.writes) == (["wrong-release"], [])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"allow": ["hw:*"]},
        {"ignore": ["not-in-release"], "release": "2025.1"},
        {"allow": ["hw:*"], "release": "2025.2"},  # which the cloud can neither confirm nor refute
    ],
)
def test_in_doubt_novas_validator_is_asked_before_the_first_write(lab, nova, older, options):
    options = options | {"flavors": [PLAIN, SEV]}
    with Requests(lab) as requests:
        message, result = failure_of("flavors", cloud=older("2.100", refusing=MODEL), **options)
    assert (codes(errors(result["findings"])), real_writes(requests), nova.flavors()) == (["not-in-release"], [], {})
    assert "needs OpenStack 2025.2 or later" in message
    converge(lab, "flavors", cloud=older("2.100"), **options)
    assert nova.flavors().keys() == {"a.plain", "sev"}


def test_a_cloud_older_than_every_release_is_asked_about_each_key(lab, nova, older):
    flavors = [PLAIN, PLAIN | {"name": "b", "extra_specs": {"hw:virtio_packed_ring": "true"}}]
    message, _ = failure_of("flavors", cloud=older("2.95", refusing="packed_ring"), flavors=flavors)
    assert ("Nova refuses hw:virtio_packed_ring=true" in message, nova.flavors()) == (True, {})


def test_real_nova_judges_specs_for_a_flavor_that_it_does_not_have(nova):
    service = core("services.nova").Nova(core("cloud").Cloud(core("options").Connection("lab")))
    assert [service.refuses_specs({key: "none"}) for key in ("hw:usb_model", "hw:no_such")] == [False, True]
    assert nova.flavors() == {}


def test_what_nova_obeys_and_its_validator_refuses_is_written(lab, nova, older):
    converge(lab, "flavors", cloud=older("2.100", refusing="cpu_max"), flavors=[LIMITED])
    backport = {"definitions": [{"name": MODEL}], "release": "2025.1"}
    assert call_module("flavors", cloud=older("2.100", refusing=MODEL), flavors=[SEV], **backport)["changed"]
    assert [one["extra_specs"] for one in nova.flavors().values() if one["name"] == "sev"] == [SEV["extra_specs"]]


def test_an_open_replacement_is_finished_despite_the_catalog_but_not_on_the_wrong_cloud(lab, nova, older):
    def no_creates(request):
        is_create = kind_of(request.method, request.path, request.body) == "create"
        return (400, {"badRequest": {"message": "Not now."}}) if is_create else request.forward()

    nova.add_flavor("web", {MODEL: "amd-sev"})
    with Proxy(lab.url("nova"), no_creates) as proxy:
        failure_of("flavors", cloud=nova.through(proxy, "compute"), flavors=[{"name": "web", "ram": 64}], replace=True)
    failure_of("flavors", flavors=[PLAIN], release="2024.1")
    assert visible(nova) == {}
    message, _ = failure_of("flavors", cloud=older("2.96", refusing=MODEL), flavors=[PLAIN, SEV])
    assert "Only what an earlier run left unfinished was written: web." in message
    assert {name: one["extra_specs"] for name, one in nova.flavors().items()} == {"web": {MODEL: "amd-sev"}}


def test_fit_sends_the_request_of_the_release(nova, older, paper_hosts):
    def fit(**options):
        result = call_module("flavor_fit_info", flavors=[TPM], **options)
        return result["flavors"][0]["hosts"], [(one["key"], "holds on" in one["message"]) for one in result["findings"]]

    path = f"/resource_providers/{paper_hosts.add('tpm1', TPM_TRAITS[:1])}/traits"
    assert fit(cloud=older("2.96"), release="2024.1") == (["tpm1"], [])
    assert fit(cloud=older("2.96")) == (["tpm1"], [("COMPUTE_SECURITY_TPM_TIS", True)])
    nova("placement", "PUT", path, {"resource_provider_generation": 0, "traits": TPM_TRAITS})
    assert fit(cloud=older("2.100")) == (["tpm1"], [])
    assert fit() == ([], [("COMPUTE_SECURITY_TPM_SECRET_SECURITY_USER", False)])


def test_fit_works_without_nova_and_says_what_it_assumed(nova):
    result = call_module("flavor_fit_info", cloud=nova.clouds["lab"] | {"compute_region_name": "None"}, flavors=[PLAIN])
    assert (result["flavors"][0]["fits"], result["release_source"]) == (True, "assumed")
    assert codes(result["findings"]) == ["unknown-release"]


@pytest.mark.long
def test_metadefs_offer_what_the_cloud_has_and_name_what_is_left_over(nova, older):
    namespaces = "/v2/metadefs/namespaces"

    def publish(**options):
        found = call_module("metadefs", **options)["findings"]
        offered = nova("glance", "GET", f"{namespaces}/Rackwright::Flavor::hw")["properties"]
        return {MODEL, "hw:tpm_secret_security"} & offered.keys(), " ".join(one["message"] for one in found)

    def clear():
        for one in nova("glance", "GET", f"{namespaces}?limit=100")["namespaces"]:
            if one["namespace"].startswith("Rackwright::"):
                nova("glance", "DELETE", f"{namespaces}/{one['namespace']}")

    clear()
    keys, told = publish(cloud=older("2.100"))
    assert (keys, "Set openstack_release" in told) == (set(), True)
    assert publish(cloud=older("2.100"), release="2025.2") == ({MODEL}, "")
    assert publish(cloud=older("2.100"), prune=True) == ({MODEL}, "")
    keys, told = publish(cloud=older("2.100"), release="2025.1")
    assert (keys, f"Glance still offers {MODEL}" in told) == ({MODEL}, True)
    assert publish(cloud=older("2.100"), release="2025.1", prune=True) == (set(), "")
    clear()


@pytest.mark.long
def test_real_nova_31(tmp_path, monkeypatch):
    with Lab(tmp_path / "lab", release="2025.1") as lab:
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab.clouds_file))
        monkeypatch.setenv("OS_CLOUD", "lab")
        lab.start("nova", "neutron", "glance")
        api = Api(lab)
        with Requests(lab) as requests:
            for options in ({"check_mode": True}, {}, {"allow": [MODEL]}, {"ignore": ["not-in-release"]}):
                message, result = failure_of("flavors", flavors=[PLAIN, SEV], **options)
                assert ("needs OpenStack 2025.2" in message, release_of(result)) == (True, ("2025.1", "detected"))
            assert codes(failure_of("flavors", flavors=[SEV], release="2025.2")[1]["findings"]) == ["wrong-release"]
        assert (real_writes(requests), api.flavors()) == ([], {})

        converge(lab, "flavors", flavors=[LIMITED, TPM | {"id": "tpm"}], release="epoxy")
        assert not call_module("flavor_fit_info", names=["tpm"])["flavors"][0]["fits"]
        assert api.boot("before", "tpm")["status"] == "ERROR"
        (host,) = api("placement", "GET", "/resource_providers?name=compute1")["resource_providers"]
        path = f"/resource_providers/{host['uuid']}/traits"
        body = api("placement", "GET", path)
        api("placement", "PUT", path, body | {"traits": body["traits"] + TPM_TRAITS})
        assert call_module("flavor_fit_info", names=["tpm"])["flavors"][0]["hosts"] == ["compute1"]
        assert api.boot("after", "tpm")["status"] == "ACTIVE"

        api.add_flavor("promising", SEV["extra_specs"] | {"trait:HW_PCI_ONE_TIME_USE": "forbidden"})
        for module in ("flavors_info", "flavor_fit_info"):
            assert codes(errors(call_module(module)["findings"])) == ["not-in-release"] * 2
        silenced = call_module("flavor_fit_info", names=["promising"], ignore=["not-in-release"])
        assert [one["name"] for one in silenced["flavors"][0]["blockers"]] == ["MEM_ENCRYPTION_CONTEXT"]
