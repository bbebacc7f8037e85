"""What only the real ansible-playbook shows: files, secrets, output and the shipped playbooks."""

import json
import subprocess

import pytest

from tests.lab.cloud import PASSWORD
from tests.support.api import Requests
from tests.support.playbooks import BIN, ansible_playbook, environment, run_tasks, write_playbook

FLAVORS = "rackwright.openstack.flavors"
SIZES = {"vcpus": 1, "ram": 512}


def test_the_audit_playbook_finds_a_mistake_and_writes_nothing(lab, nova):
    nova.add_flavor("typo", {"hw_cpu_policy": "dedicated"})
    nova.add_flavor("huge", ram=10**6)
    with Requests(lab) as requests:
        done = ansible_playbook("rackwright.openstack.audit", lab=lab)
    assert (done.returncode, requests.writes) == (2, [])
    assert "Did you mean hw:cpu_policy?" in done.stdout
    assert "no host has 1000000 of MEMORY_MB free" in done.stdout


def test_secrets_stay_out_of_output_and_logs_and_other_text_stays_whole(lab, nova, tmp_path):
    cloud, log = nova.clouds["lab"], tmp_path / "sdk.log"
    (tmp_path / "logins.json").write_text(json.dumps({"good": cloud, "bad": cloud["auth"] | {"password": "hunter2"}}))
    flavor = {"name": "admin.small", **SIZES}
    tasks = [
        {FLAVORS: {"cloud": "{{ good }}", "flavors": [flavor], "sdk_log_path": str(log), "sdk_log_level": "DEBUG"}},
        {FLAVORS: {"auth": "{{ bad }}", "flavors": [flavor]}},
        {FLAVORS: {"auth": "{{ bad }}", "flavors": [flavor], "concurrency": "many"}},
    ]
    (good, bad, _), output = run_tasks(tmp_path, tasks, "-vvv", "--diff", "-e", f"@{tmp_path}/logins.json")
    assert good["changes"] == [{"name": "admin.small", "action": "create"}]
    assert (bad["msg"].startswith("Could not log in"), bad["findings"]) == (True, [])
    assert "/flavors" in log.read_text()
    for text in (output, json.dumps([good, bad]), log.read_text()):
        assert not [word for word in (PASSWORD, "hunter2", "Traceback", "gAAAAA") if word in text]


def test_files_are_read_on_the_controller_and_never_templated(lab, nova, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/a.yml").write_text("- {name: a, vcpus: 1, ram: 1, description: '{{ 6 * 7 }}', profiles: [p]}\n")
    (tmp_path / "b.yml").write_text("profiles: {p: {'site:version': 1.10}}\n")
    (tmp_path / "key").write_text("open")
    vault = ("--vault-password-file", tmp_path / "key")
    encrypt = [BIN / "ansible-vault", "encrypt", *vault, tmp_path / "b.yml"]
    subprocess.run(encrypt, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, check=True)
    tasks = [
        {FLAVORS: {"src": ["a.yml", "b.yml"], "allow": ["site:*"]}},
        {FLAVORS: {"src": "missing.yml"}},
        {"rackwright.openstack.flavors_info": {}},
    ]
    (_, missing, info), output = run_tasks(tmp_path, tasks, *vault, lab=lab)
    assert "missing.yml does not exist on the controller" in missing["msg"]
    assert "[altered-value]" in output
    assert (info["flavors"][0]["description"], info["flavors"][0]["extra_specs"]) == (
        "{{ 6 * 7 }}",
        {"site:version": "1.10"},
    )


@pytest.mark.parametrize("variable", ["flavors_catalog", "flavors_prune_pattern"])
def test_a_mistyped_variable_in_the_role_fails_before_anything_is_pruned(lab, nova, tmp_path, variable):
    nova.add_flavor("precious")
    (tmp_path / "a.yml").write_text("- {name: a, vcpus: 1, ram: 1}\n")
    variables = {"flavors_src": "a.yml", "flavors_prune": True, variable: "{{ mistyped }}"}
    done = ansible_playbook(write_playbook(tmp_path / "play.json", [], roles=[FLAVORS], vars=variables), lab=lab)
    assert (done.returncode, "mistyped" in done.stdout, list(nova.flavors())) == (2, True, ["precious"])


@pytest.mark.long
def test_the_role_passes_the_release_on_also_as_a_number(lab, nova, tmp_path):
    variables = {"flavors_catalog": [{"name": "a", **SIZES}], "openstack_release": 2025.1}
    done = ansible_playbook(write_playbook(tmp_path / "play.json", [], roles=[FLAVORS], vars=variables), lab=lab)
    assert (done.returncode, "stated as 2025.1" in done.stdout, nova.flavors()) == (2, True, {})
