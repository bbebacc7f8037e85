"""What audit and export make of a cloud's listings, and what AWX gets of an export."""

import json
from types import SimpleNamespace
from uuid import UUID

import pytest

from tests.environment import ROOT
from tests.support import core
from tests.support.jobs import codes, run_job
from tests.support.playbooks import ansible_playbook, write_playbook
from tests.support.sites import site_findings, write_site
from tests.support.templates import raid

METAL = {"resources:CUSTOM_A": "1", "resources:VCPU": "0", "resources:MEMORY_MB": "0", "resources:DISK_GB": "0"}


@pytest.fixture
def cloud(monkeypatch):
    """Has two templates, and no Placement. Nova is there once a test sets has_nova."""
    listed = [{"uuid": str(UUID(int=n)), "name": f"CUSTOM_T{n}", "steps": [raid()], "extra": {}} for n in (1, 2)]
    made = SimpleNamespace(
        main=SimpleNamespace(offers=lambda service: False, is_admin=False),
        ironic=SimpleNamespace(shows_every_node=True),
        has_nova=False,
        has_ironic=True,
        templates=list(map(core("deploy_templates.model").template_from_ironic, listed)),
        nodes=[],
        flavor_caveats=[],
    )
    for name in ("audit.audit", "audit.export"):
        monkeypatch.setattr(core(name), "LiveCloud", lambda options: made)
    monkeypatch.setattr(core("audit.audit"), "survey_of", lambda *given: ({"flavors": []}, []))
    return made


@pytest.mark.parametrize(
    ("text", "actions", "stops"),
    [
        (None, ["unmanaged", "unmanaged"], False),
        ("[]", ["unmanaged", "unmanaged"], True),
        ("[{name: CUSTOM_T1, state: absent}]", ["delete", "unmanaged"], True),
        ("[{name: CUSTOM_T1}]", ["delete"], False),
    ],
)
def test_an_audit_foretells_no_pruning_that_site_would_not_do(cloud, text, actions, stops):
    files = {"templates_src": [("deploy_templates.yml", text.encode())]} if text else {}
    result = run_job("audit_info", drift=True, prune_templates=["*"], files=files)
    assert [one["action"] for one in result["sections"]["drift"]] == actions
    assert any("site would stop" in one["message"] for one in result["findings"]) == stops


def test_an_export_warns_of_each_error_that_check_will_find_across_its_files(cloud, site):
    specs = METAL | {"trait:CUSTOM_T1": "required", "trait:CUSTOM_T2": "required"}
    entry = {"name": "both", "vcpus": 1, "ram": 512, "disk": 1, "extra_specs": specs}
    cloud.has_nova, cloud.flavors = True, [core("flavors.entry").parse_flavor(entry, "", {})[0]]
    told = run_job("site_export", dest=str(site))["findings"]
    errors = [(one["code"], one["subject"]) for one in site_findings(site) if one["severity"] == "error"]
    assert errors
    assert [(one["code"], one["subject"]) for one in told if one["severity"] == "warning"] == errors


def test_audit_and_export_judge_a_flavor_with_the_image_that_check_is_given(cloud, site, monkeypatch):
    entry = {"name": "rt", "vcpus": 2, "ram": 512, "disk": 1, "extra_specs": {"hw:cpu_thread_policy": "require"}}
    cloud.has_nova, cloud.flavors = True, [core("flavors.entry").parse_flavor(entry, "", {})[0]]
    monkeypatch.setattr(core("audit.audit"), "Placement", lambda cloud: None)
    monkeypatch.setattr(core("audit.audit"), "Fitter", lambda *given: None)
    monkeypatch.setattr(core("audit.audit"), "fit", lambda *given: ([], []))
    for module, options in {"audit_info": {}, "site_export": {"dest": str(site)}}.items():
        assert codes(run_job(module, **options)["findings"]) == ["cpu-policy"]
        assert run_job(module, image_properties={"hw_cpu_policy": "dedicated"}, **options)["findings"] == []


def test_without_a_site_the_playbooks_see_no_files(tmp_path):
    """On ansible-core 2.18, audit and reclaim_devices work out site_files even if they have no use for it."""
    task = {"assert": {"that": "site_files == none_of_each"}}
    variables = {"none_of_each": {kind: [] for kind in core("site.folder").KINDS}}
    play = write_playbook(
        tmp_path / "play.json", [task], vars=variables, vars_files=[str(ROOT / "playbooks/vars/site.yml")]
    )
    done = ansible_playbook(play)
    assert done.returncode == 0, done.stdout


def test_awx_gets_the_exported_files_and_no_other_of_their_folder(site):
    exported = {"Flavors.yaml": "flavors: []\n", "vars/allow.yml": "flavors_allow: []\n"}
    others = dict.fromkeys(("metadata_datapath.yml", "deploy_templates.yml", "vars/own.yml"), "secret: 31337")
    variables = {"site": str(write_site(site, exported | others)), "exported": {"exported": {"flavors": 0}}}
    printing = {"ANSIBLE_SHOW_CUSTOM_STATS": 1, "ANSIBLE_CALLBACK_RESULT_FORMAT": "json"}
    done = ansible_playbook("rackwright.openstack.awx.return_site", "-e", json.dumps(variables), **printing)
    assert done.returncode == 0, done.stdout
    assert json.loads(done.stdout.partition("RUN: ")[2]) == {"exported_site": exported}
