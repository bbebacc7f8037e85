"""What only the real ansible-playbook shows: files and secrets."""

import json

from tests.support.playbooks import run_tasks
from tests.support.templates import bios, raid, step, template

MODULE = "rackwright.openstack.deploy_templates"


def test_steps_come_from_files_and_no_password_is_printed(lab, ironic, tmp_path):
    (tmp_path / "site/steps").mkdir(parents=True)
    (tmp_path / "site/templates.yml").write_text("CUSTOM_A: {steps_src: steps/raid.json}\n")
    (tmp_path / "site/steps/raid.json").write_text(json.dumps([raid()]))
    (tmp_path / "bios.yml").write_text(json.dumps({"steps": [bios(AdminPassword="hunter2")]}))
    inline = [
        template(step("deploy.join", password="hunter2"), name="CUSTOM_C"),
        {"name": "CUSTOM_B", "steps_src": "bios.yml"},
    ]
    (tmp_path / "vars.json").write_text(json.dumps({"inline": inline}))
    log = {"sdk_log_path": str(tmp_path / "sdk.log"), "sdk_log_level": "DEBUG", "baremetal_cloud": "lab-system"}
    tasks = [
        {MODULE: {"src": "site/templates.yml", "templates": "{{ inline }}", **log}},
        {MODULE: {"templates": "{{ inline + inline }}", **log}},
        {MODULE: {"templates": [{"name": "CUSTOM_D", "steps_src": "missing.json"}]}},
        {f"{MODULE}_info": log},
    ]
    results, output = run_tasks(tmp_path, tasks, "-vvv", "--diff", "-e", f"@{tmp_path}/vars.json", lab=lab)
    assert [bool(result.get("failed")) for result in results] == [False, True, True, False]
    assert "steps_src: missing.json does not exist" in results[2]["msg"]
    stored = ironic.templates()
    assert stored["CUSTOM_A"]["steps"] == {"raid.apply_configuration": (90, raid()["args"])}
    assert json.dumps(stored).count("hunter2") == 2
    assert "hunter2" not in output + json.dumps(results) + (tmp_path / "sdk.log").read_text()


def test_an_option_that_does_not_exist_is_not_echoed(tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_INJECT_INVOCATION", "true")  # what older versions always do
    (tmp_path / "vars.json").write_text(json.dumps({"steps": [step("deploy.join", password="hunter2")]}))
    tasks = [{MODULE: {"name": "CUSTOM_A", "steps": "{{ steps }}"}}]
    (result,), output = run_tasks(tmp_path, tasks, "-vvv", "-e", f"@{tmp_path}/vars.json")
    assert ("Unsupported parameters" in result["msg"], "hunter2" in output + json.dumps(result)) == (True, False)
