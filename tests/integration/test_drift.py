"""Drift inside a listed flavor, drift as an error, and a cloud that is only an Ironic."""

from xml.etree import ElementTree

import pytest

from tests.integration.test_audit import LOGIN, drift_of, files_of
from tests.support.modules import call_module, errors, failure_of
from tests.support.playbooks import ansible_playbook
from tests.support.proxy import Proxy
from tests.support.sites import write_site
from tests.support.templates import bios, template

WEB = {"name": "web", "vcpus": 2, "ram": 2048, "disk": 1}
SPECS = {f"quota:disk_{kind}_{unit}_sec": "9" for kind in ("read", "write") for unit in ("bytes", "iops")}
SPECS |= {"hw:numa_nodes": "1", "hw_rng:allowed": "true"}


def failures(**options):
    result = call_module("audit_info", drift=True, fail_on_drift=True, **options)
    return [(one["code"], one["subject"]) for one in errors(result["findings"])]


def test_each_unstated_key_and_project_is_named(nova):
    nova.add_flavor("web", SPECS, [nova.project("tenant")])
    for action, exact in (("unmanaged", False), ("update", True)):
        result = call_module("audit_info", drift=True, exact_flavors=exact, files=files_of(flavors_src=[WEB]))
        (found,) = (one for one in result["findings"] if one["code"] == "drift")
        assert (drift_of(result), found["severity"], found["line"]) == ({("flavors", "web", action)}, "warning", 1)
        assert [word for word in (*SPECS, "access for tenant") if word not in found["message"]] == []


def test_drift_is_an_error_that_cannot_be_silenced_and_so_is_what_was_not_compared(ironic):
    ironic.add_flavor("web")
    same, other = (files_of(flavors_src=[WEB | {"ram": ram}]) for ram in (2048, 4096))
    templates = files_of(templates_src=[template(bios())])
    silenced = {"ignore": ["drift", "not-audited", "incomplete-listing"]}
    assert failures(files=same) == []  # Ironic cannot be read with this login, but the site has nothing for it
    assert failures(files=other, **silenced) == [("drift", "web")]
    assert failures(files=same | templates, **silenced) == [("not-audited", "deploy templates and nodes")]
    assert failures(files=same, cloud="lab-member", **silenced) == [("incomplete-listing", "flavors")]
    assert failures(files=same, cloud="lab-system") == [("not-audited", "flavors")]
    ironic.add_flavor("own", access=[])
    typo = files_of(flavors_src=[WEB, {"name": "own", "access": ["tennant"]}])
    assert failures(files=typo, ignore=["unknown-project"]) == [("unknown-project", "own")]
    assert "no site to compare" in failure_of("audit_info", fail_on_drift=True)[0]
    same = files_of(flavors_src=[WEB, {"name": "own"}])
    result = call_module("audit_info", drift=True, fail_on_drift=True, not_compared=["a.yml"], files=same, **LOGIN)
    assert [(one["severity"], one["subject"]) for one in result["findings"]] == [("warning", "a.yml")]


@pytest.mark.long
@pytest.mark.controller
def test_a_revert_fails_the_audit_in_junit_too_until_exact_applies_it(lab, nova, tmp_path):
    nova.add_flavor("web", {"hw:numa_nodes": "1"})
    write_site(tmp_path / "site", {"flavors.yml": [WEB], "settings.yml": {"audit_fail_on_drift": True}})

    def run(playbook, more=""):
        answers = f"site=site report_junit=report.xml {more}"
        return ansible_playbook(f"rackwright.openstack.{playbook}", "-e", answers, lab=lab, cwd=tmp_path)

    assert run("audit").returncode == 2
    (failure,) = ElementTree.parse(tmp_path / "report.xml").iter("failure")
    assert (failure.get("type"), "hw:numa_nodes" in failure.get("message")) == ("drift", True)
    assert "does not state the extra spec hw:numa_nodes" in run("site").stdout
    assert (run("site", "flavors_exact=true").returncode, run("audit").returncode) == (0, 0)


@pytest.mark.parametrize(("login", "path"), [("none", ""), ("none", "/v1"), ("http_basic", "")])
def test_a_standalone_ironic_is_not_taken_for_nova(lab, ironic, login, path):
    """The lab's Ironic needs a token, which the proxy adds."""
    ironic.add_template("CUSTOM_A", bios())
    token = ironic._sessions["lab-system"].get_token()

    def signed(request):
        request.headers["X-Auth-Token"] = token
        return request.forward()

    with Proxy(lab.url("ironic"), signed) as proxy:
        auth = {"endpoint": proxy.url + path} | ({} if login == "none" else {"username": "a", "password": "b"})
        result = call_module("audit_info", drift=True, cloud={"auth_type": login, "auth": auth})
    assert drift_of(result) == {("deploy_templates", "CUSTOM_A", "unmanaged")}
    assert [one for one in result["findings"] if one["code"] == "not-audited"] == []
