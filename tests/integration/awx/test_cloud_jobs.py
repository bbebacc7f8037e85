"""The job templates that work on the cloud, and the workflow, with AWX's credential and ours side by side."""

import shutil

import pytest
import yaml

from tests.environment import ROOT
from tests.integration.awx.test_host_jobs import ADDRESS, burned_device, compute_hosts
from tests.support.api import Requests
from tests.support.modules import codes
from tests.support.sites import write_site

EXAMPLES = ROOT / "docs/examples"


def actions(changes):
    return {change["name"]: change["action"] for change in changes}


@pytest.fixture
def cloud(awx, lab, ironic):
    awx.log_in_to(lab)
    return ironic


@pytest.mark.long
def test_the_workflow_applies_what_was_approved_and_the_other_jobs_read_it(awx, lab, cloud, volume):
    shutil.copytree(EXAMPLES / "site", awx.project / "site")
    cloud.add_node("metal1")
    cloud.add_flavor("old.small")
    cloud.add_flavor("kept.small", {"our:own": "1"})
    awx.variables = {"flavors_prune_pattern": ["old.*"]}

    def approve(jobs):
        previewed, awx.revision = awx.revision, "2222222"
        refused = awx.launch("site", inherited=jobs["preview"].artifacts).expect("failed")
        assert f"moved from {previewed} to 2222222" in refused.output
        awx.revision = previewed
        assert (sorted(cloud.flavors()), cloud.templates()) == (["kept.small", "old.small"], {})
        return list(jobs) == ["check", "preview"]

    jobs = awx.run_workflow(approve, {"flavors_prune": "true"})
    check, preview, applied = (job.expect("successful").artifacts for job in jobs.values())
    assert check["report_summary"]["errors"] == 0
    assert actions(applied["flavors_changes"]) == {
        **{name: "create" for name in cloud.flavors() if name != "kept.small"},
        "old.small": "delete",
    }
    assert actions(applied["deploy_templates_changes"]) == dict.fromkeys(cloud.templates(), "create") != {}
    assert [change["name"] for change in applied["deploy_templates_trait_changes"]] == ["metal1"]
    differing = {name for name in preview | applied if preview.get(name) != applied.get(name)}
    assert differing - {"report_findings"} == {"previewed_revision", "report_outcome", "report_review"}
    assert (preview["report_changes"][0]["name"], preview["report_review"][0]) == ("old.small", "Losses")
    assert preview["previewed_revision"] == awx.revision
    assert any("old.small" in path.read_text() for path in (volume / "backups/flavors").rglob("*.json"))

    lost = max(set(cloud.flavors()) - {"kept.small"})
    cloud("nova", "DELETE", f"/flavors/{cloud.flavors()[lost]['id']}")
    with Requests(lab) as requests:
        audit = awx.launch("audit", {"report_html": str(volume / "audit.html")})
        plans = awx.launch("deploy_plans", {"report_html": str(volume / "plans.html")})
        export = awx.launch("export").expect("successful")
    assert requests.writes == []
    assert lost in [finding["subject"] for finding in audit.artifacts["report_findings"]], audit.output
    assert lost in (volume / "audit.html").read_text()
    assert plans.expect("successful").artifacts["report_summary"]["errors"] == 0
    assert "apply_configuration" in (volume / "plans.html").read_text()
    files = {name: yaml.safe_load(text) for name, text in export.artifacts["exported_site"].items()}
    assert files["settings.yml"] == files["vars/allow.yml"] == {"flavors_allow": ["our:own"]}
    assert sorted(one["name"] for one in files["flavors.yml"]["flavors"]) == sorted(cloud.flavors())
    assert sorted(one["name"] for one in files["deploy_templates.yml"]["templates"]) == sorted(cloud.templates())


def test_a_flawed_site_ends_the_workflow_and_still_returns_its_findings(awx):
    shutil.copytree(EXAMPLES / "flawed", awx.project / "sites/new one")
    jobs = awx.run_workflow(pytest.fail, {"site": "sites/new one"})
    assert list(jobs) == ["check"]
    assert "unknown-key" in codes(jobs["check"].expect("failed").artifacts["report_findings"])


@pytest.mark.long
def test_an_answer_names_another_release_and_a_blank_one_leaves_that_of_the_site(awx):
    files = {"flavors.yml": [{"name": "a", "vcpus": 1, "ram": 512, "disk": 1}]}
    write_site(awx.project / "site", files | {"settings.yml": {"openstack_release": "caracal"}})
    for answer, release, other in (("", "2024.1", "2025.2"), ("2025.2", "2025.2", "2024.1")):
        report = awx.project.parent / f"{release}.html"
        awx.launch("check", {"openstack_release": answer, "report_html": str(report)}).expect("successful")
        assert (release in report.read_text(), other in report.read_text()) == (True, False)


def test_the_slices_of_site_refuse_to_run(awx):
    for job in awx.slice_anyway("site"):
        assert (job.batches, "rackwright site is sliced" in job.expect("failed").output) == (1, True)


def test_a_job_without_either_prefix_is_refused(awx):
    awx.prefixes = ()
    job = awx.launch("site").expect("failed")
    assert (job.batches, "neither awx_job_id nor tower_job_id" in job.output) == (1, True)


@pytest.mark.long
def test_the_reclaim_job_keeps_a_hold_until_its_survey_ends_it(awx, lab, providers, tmp_path):
    (host,) = compute_hosts(awx, lab, tmp_path, 1, erase=False)
    held, erase = burned_device(providers, host), {"one_time_use_erase": "true"}
    (awx.project / "site").mkdir()
    (awx.project / "site/one_time_use.yml").write_text("hold: [cmp0_*]\n")
    awx.launch("reclaim_devices", erase).expect("successful")
    (awx.project / "site/one_time_use.yml").write_text("hold: []\n")
    awx.launch("reclaim_devices", erase).expect("successful")
    assert (host.erasures(), providers.reserved(held)) == ([], 1)
    awx.launch("reclaim_devices", erase | {"one_time_use_end_holds": f"cmp0_{ADDRESS.upper()}"}).expect("successful")
    assert (host.erasures(), providers.reserved(held)) == ([ADDRESS], 0)


@pytest.mark.long
def test_the_workflow_applies_a_revert_with_exact_and_restore_takes_that_back(awx, cloud):
    cloud.add_flavor("web", {"hw:numa_nodes": "1"})
    before = cloud.flavors()
    write_site(awx.project / "site", {"flavors.yml": [{"name": "web", "ram": 2048}]})

    def approve(jobs):
        return "hw:numa_nodes" in str(jobs["preview"].artifacts["report_review"]) and cloud.flavors() == before

    awx.run_workflow(approve, {"flavors_exact": "true"})["apply"].expect("successful")
    assert "web: lost specs or access to exact" in awx.launch("restore").expect("successful").output
    assert cloud.flavors()["web"]["extra_specs"] == {}
    awx.launch("restore", {"flavor": "web", "flavors_replace": "true"}).expect("successful")
    assert cloud.flavors() == before
