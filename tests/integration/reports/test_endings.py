"""However a run ends, and whatever else its command holds, its report and its output are true."""

import json
import subprocess

import pytest

from tests.environment import ROOT
from tests.support.playbooks import BIN, CONTROLLER, ansible_playbook, environment, write_playbook
from tests.support.sites import write_site
from tests.support.templates import bios, template

pytestmark = pytest.mark.controller

SMALL = {"name": "small", "vcpus": 1, "ram": 64, "disk": 1}
FILES = {"json": "a.json", "junit": "a.xml", "html": "a.html", "prometheus": "a.prom"}
STRICT = "site=site audit_fail_on_drift=true"
NO_SUCH_CLOUD = "cloud=unknown"  # it fails before any request


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


def run(folder, *arguments, answers="", **variables):
    """With an earlier run's files in place."""
    write_site(folder / "site", {"flavors.yml": [SMALL]})
    for name in FILES.values():
        (folder / name).write_text("old")
    reports = " ".join(f"report_{kind}={name}" for kind, name in FILES.items())
    done = ansible_playbook(*arguments, "-e", f"{reports} {answers}", cwd=folder, **variables)
    return done, {kind: (folder / name).read_text() for kind, name in FILES.items()}


@pytest.mark.parametrize(
    ("playbook", "answers", "flags", "cause"),
    [
        ("audit", STRICT, ["-i", "cmp1,", "--limit", "cmp1"], "leaves out localhost"),
        ("explain", "scheduler_group={{nothing}}", [], "Ansible has stopped it"),
        long("audit", f"{STRICT} {NO_SUCH_CLOUD}", ["-i", "cmp1,", "--limit", "cmp1,localhost"], "unknown"),
        *(long(name, f"site=site {NO_SUCH_CLOUD}", [], "unknown") for name in ("export", "restore", "deploy_plans")),
        *(long(name, "site=missing", [], "missing") for name in ("check", "site")),
    ],
)
def test_a_run_that_stops_before_its_report_leaves_no_older_one(tmp_path, playbook, answers, flags, cause):
    done, files = run(tmp_path, f"rackwright.openstack.{playbook}", *flags, answers=answers)
    assert (done.returncode != 0, done.stdout.splitlines()[-1]) == (True, "rackwright: 0 changes made; 1 failure.")
    (finding,) = json.loads(files["json"])["findings"]
    assert (finding["severity"], cause in finding["message"]) == ("error", True), done.stdout
    assert ("<failure" in files["junit"], "Failed" in files["html"], files["prometheus"]) == (True, True, "old")


@pytest.mark.long
def test_a_site_that_is_not_the_first_playbook_does_not_pass_for_complete(tmp_path):
    first = write_playbook(tmp_path / "first.json", [])
    done, files = run(tmp_path, first, "rackwright.openstack.site", answers=f"site=site {NO_SUCH_CLOUD}")
    assert (done.returncode, json.loads(files["json"])["outcome"]) == (2, "running"), done.stdout
    assert "import_playbook" in done.stdout


def test_the_output_of_another_callback_stays_its_own(tmp_path):
    (tmp_path / "callback_plugins").mkdir()
    (tmp_path / "callback_plugins/table.py").write_text(
        "from ansible.plugins.callback import CallbackBase\n"
        "class CallbackModule(CallbackBase):\n"
        "    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, 'stdout', 'table'\n"
        "    def v2_playbook_on_stats(self, stats):\n"
        "        self._display.display('a,b')\n"
    )
    (tmp_path / "own.yml").write_text("- import_playbook: rackwright.openstack.check\n")
    command = [CONTROLLER / "ansible-playbook", tmp_path / "own.yml", "--tags", "none"]
    variables = environment(ANSIBLE_STDOUT_CALLBACK="table")
    done = subprocess.run(command, env=variables, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.stdout, done.stderr.splitlines()[-1]) == ("a,b\n", "rackwright: 0 changes made.")


@pytest.mark.long
def test_no_argument_of_an_encrypted_template_is_shown(lab, ironic, tmp_path):
    step = bios() | {"args": {"settings": [{"name": "SnmpCommunity", "value": "open-sesame"}]}}
    (tmp_path / "templates.yml").write_text(json.dumps([template(step)]))
    (tmp_path / "key").write_text("word")
    key = ("--vault-password-file", tmp_path / "key")
    command = [BIN / "ansible-vault", "encrypt", tmp_path / "templates.yml", *key]
    subprocess.run(command, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, check=True)
    tasks = [
        {"rackwright.openstack.deploy_templates": {"src": "templates.yml", "baremetal_cloud": "lab-system"}},
        {"rackwright.openstack.report": {"findings": [], "json": str(tmp_path / "a.json")}},
    ]
    done = ansible_playbook(write_playbook(tmp_path / "play.json", tasks), "--check", *key, lab=lab)
    (change,) = json.loads((tmp_path / "a.json").read_text())["changes"]
    assert {"field": "steps.bios.apply_configuration", "before": None, "after": "******"} in change["fields"]
    assert ("sesame" in f"{change} {done.stdout}", "encrypted" in change["notes"][-1]) == (False, True)
