"""A cloud's release, from real services whose version documents and traits a proxy makes those of older ones."""

import json
import re
from contextlib import ExitStack

import pytest

from tests.support import core
from tests.support.api import Requests
from tests.support.modules import call_module, codes, errors
from tests.support.oracle import JUDGED_RELEASES, ask
from tests.support.playbooks import ansible_playbook
from tests.support.proxy import Proxy
from tests.support.sites import site_findings, write_site

USB = "COMPUTE_USB_MODEL_QEMU_XHCI"


@pytest.fixture
def older(lab, api):
    """Gives the settings of a cloud in which a service offers this version, and Placement lacks these traits."""
    with ExitStack() as stack:

        def cloud(service, version, lacking=(), login="lab"):
            def with_version(request):
                status, content = request.forward()
                if re.fullmatch(r"(/v[\d.]+)?/?", request.path):
                    content = json.loads(
                        re.sub(r'"version": "\d+\.\d+"', f'"version": "{version}"', json.dumps(content))
                    )
                return status, content

            def with_fewer_traits(request):
                status, content = request.forward()
                if request.path.startswith("/traits") and status == 200:
                    content["traits"] = [name for name in content["traits"] if name not in lacking]
                return status, content

            settings = dict(api.clouds[login])
            for name, kind, handle in (
                (service, "compute" if service == "nova" else "baremetal", with_version),
                ("placement", "placement", with_fewer_traits),
            ):
                settings[f"{kind}_endpoint_override"] = stack.enter_context(Proxy(lab.url(name), handle)).url
            return settings

        yield cloud


def found(**options):
    result = call_module("release_info", **options)
    return result["release"], result["release_source"], [(one["severity"], one["code"]) for one in result["findings"]]


def test_the_lab_is_named_with_its_region_and_release(lab, ironic):
    with Requests(lab) as requests:
        about = call_module("release_info", cloud="lab")["about"]
    assert about == {"cloud": "lab", "region": "RegionOne", "release": "2026.2", "release_source": "detected"}
    assert requests.to("placement", "/traits") == []
    assert found(service="ironic", baremetal_cloud="lab-system") == ("2026.2", "detected", [])
    unnamed = call_module("release_info", cloud={"auth": ironic.clouds["lab"]["auth"]})["about"]
    assert (unnamed["cloud"], unnamed["region"]) == ("127.0.0.1", "RegionOne")


@pytest.mark.parametrize("release", JUDGED_RELEASES)
def test_each_release_is_found_by_what_its_own_code_offers(ironic, older, release):
    nova, its_ironic = ask("nova_version", None, release), ask("ironic_version", None, release)
    names = core("standard_names")
    lacking = set(names.standard_traits()) - set(nova["traits"])
    named = core("releases").release_named(release)
    assert {name for name in names.standard_traits() if named not in names.span_of_trait(name)} == lacking
    assert call_module("release_info", cloud=older("nova", nova["api"], lacking))["releases"][-1] == release
    assert found(service="ironic", cloud=older("ironic", its_ironic, login="lab-system")) == (release, "detected", [])


def test_two_releases_remain_until_a_trait_tells_them_apart(nova, providers, older):
    assert found(cloud=older("nova", "2.100")) == ("2025.1 or 2025.2", "detected", [])
    assert found(cloud=older("nova", "2.100"), release="flamingo") == ("2025.2", "stated", [])
    assert found(cloud=older("nova", "2.100", [USB]))[0] == "2025.1"
    assert found(cloud=older("nova", "2.100", [USB], "lab-member"))[0] == "2025.1 or 2025.2"
    host = nova("placement", "POST", "/resource_providers", {"name": "libvirt-host"})["uuid"]
    try:
        body = {"resource_provider_generation": 0, "traits": [USB]}
        nova("placement", "PUT", f"/resource_providers/{host}/traits", body)
        assert found(cloud=older("nova", "2.100"))[0] == "2025.2"
    finally:
        nova("placement", "DELETE", f"/resource_providers/{host}")


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("2.95", ("2024.1", "assumed", [("warning", "unknown-release")])),
        ("2.98", ("2024.2 or 2025.1", "detected", [])),
        ("2.200", ("2026.2", "assumed", [("warning", "unknown-release")])),
    ],
)
def test_a_version_of_no_known_release_is_not_taken_for_the_newest(nova, older, version, expected):
    assert found(cloud=older("nova", version)) == expected


def test_no_upgrade_is_promised_from_a_cloud_older_than_every_release(nova, older):
    cloud = core("cloud").Cloud(core("options").Connection(older("nova", "2.95")))
    target = core("services.detection").nova_target(cloud, core("releases").Release.EPOXY, for_upgrade=True)
    assert [(one.severity, "older than every release" in one.text) for one in target.findings] == [("error", True)]


def test_a_stated_release_that_the_cloud_contradicts_cannot_be_silenced(nova, older):
    for cloud in ("lab", older("nova", "2.100", [USB])):
        result = call_module("release_info", cloud=cloud, release=2025.2, ignore=["wrong-release"])
        assert [(one["severity"], one["code"]) for one in result["findings"]] == [("error", "wrong-release")]
    assert f"Placement lacks the trait {USB}, so it is 2025.1." in result["findings"][0]["message"]


def test_the_next_release_lists_what_an_upgrade_would_stop(ironic, older, tmp_path):
    reset = {"interface": "management", "step": "reset_ilo", "args": {}, "priority": 150}
    ironic.add_template("CUSTOM_ILO", reset)
    ironic.add_flavor("tpm", {"hw:tpm_version": "2.0"})
    site = {"deploy_templates.yml": [{"name": "CUSTOM_ILO", "steps": [reset]}]}

    def audit(nova, its_ironic, release):
        logins = {"cloud": older("nova", nova), "baremetal_cloud": older("ironic", its_ironic, login="lab-system")}
        return call_module("audit_info", **logins, release=release)

    today, upgraded = (audit("2.103", "1.111", release) for release in (None, "hibiscus"))
    assert (today["release"], codes(errors(today["findings"]))) == ("2026.1", [])
    assert [(one["code"], one["subject"]) for one in errors(upgraded["findings"])] == [("not-in-release", "CUSTOM_ILO")]
    assert "as if it had been upgraded to 2026.2" in upgraded["findings"][0]["message"]
    assert [codes(errors(site_findings(tmp_path / "site", site, release=one))) for one in (2026.1, 2026.2)] == [
        [],
        ["not-in-release"],
    ]

    too_far = audit("2.96", "1.90", "2026.1")
    assert codes(errors(too_far["findings"])) == ["wrong-release", "wrong-release"]
    assert "TPM_SECRET" not in json.dumps(too_far["sections"]["fit"])  # Placement is asked as today's Nova asks it
    assert "TPM_SECRET" in json.dumps(today["sections"]["fit"])


@pytest.mark.parametrize("has_flavors", [True, False])
def test_site_checks_against_the_clouds_release_before_its_first_write(lab, ironic, older, tmp_path, has_flavors):
    flavors = [{"name": "loud", "vcpus": 1, "ram": 512, "hw:sound_model": "virtio"}]
    templates = [
        {"name": "CUSTOM_A", "steps": [{"interface": "bios", "step": "factory_reset", "args": {}, "priority": 150}]}
    ]
    settings = {"baremetal_cloud": "lab-system", "cloud": "old", "report_json": "../report.json"}
    files = {"deploy_templates.yml": templates, "settings.yml": settings}
    files |= {"flavors.yml": flavors} if has_flavors else {}
    clouds = tmp_path / "clouds.yaml"
    clouds.write_text(json.dumps({"clouds": ironic.clouds | {"old": older("nova", "2.100", [USB])}}))
    files["one_time_use.yml"] = {"device_spec": [{"address": "0000:0a:00.0", "one_time_use": True}]}
    arguments = "rackwright.openstack.site", "-e", f"site={write_site(tmp_path / 'site', files)}"
    with Requests(lab) as requests:
        done = ansible_playbook(*arguments, lab=lab, OS_CLIENT_CONFIG_FILE=clouds)
    assert (done.returncode, requests.writes) == (2, []), done.stdout
    assert "Cloud old, region RegionOne, OpenStack 2025.1 (detected), Ironic of 2026.2" in done.stdout
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["cloud"], report["region"], report["release"]) == ("old", "RegionOne", "2025.1")
    lacked = [(one["code"], one["key"], "2025.2" in one["message"]) for one in errors(report["findings"])]
    keys = ["hw:sound_model"] * has_flavors + ["one_time_use"]
    assert sorted(lacked) == [("not-in-release", key, True) for key in keys]
