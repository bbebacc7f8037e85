"""The pre-commit hook, and the examples for GitHub and GitLab."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.environment import ROOT
from tests.support.api import Requests
from tests.support.playbooks import BIN, environment
from tests.support.sites import write_site

EXAMPLES = ROOT / "docs/examples/ci"
(HOOK,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
IN_THE_WHEEL = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
# Each test has a home of its own, and pip still has to find the settings for a mirror.
PIP_SETTINGS = {"XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME") or str(Path.home() / ".config")}
SOUND = {"flavors.yml": [{"name": "new", "vcpus": 1, "ram": 512, "extra_specs": {"hw:cpu_policy": "shared"}}]}
FLAWED = {"flavors.yml": [{"name": "new", "vcpus": 1, "ram": 512, "extra_specs": {"hw_cpu_policy": "shared"}}]}
FIX = "Did you mean hw:cpu_policy?"
STEPS = [{"interface": "bios", "step": "factory_reset", "priority": 150, "args": {}}]


def run(folder, *command, variables=None):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=folder, env=variables, text=True, timeout=1800, **streams)
    return done.returncode, done.stdout


def git(folder, *words, variables=None):
    return run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words, variables=variables)


def away_from_the_checkout(**more):
    variables = environment(**PIP_SETTINGS, **more)
    del variables["ANSIBLE_CONFIG"]
    return variables


def published(folder):
    """A repository of the working tree, so that what is not committed yet is tested too."""
    shutil.copytree(ROOT, folder, symlinks=True, ignore=shutil.ignore_patterns(".git", ".venv", ".lab", ".cache"))
    for words in (["init", "-qb", "main"], ["add", "--all"], ["commit", "-qm", "All"]):
        assert git(folder, *words)[0] == 0
    return folder


def test_the_hook_is_valid_and_asks_for_the_libraries_that_the_collection_does(tmp_path):
    status, output = run(ROOT, BIN / "pre-commit", "validate-manifest", ".pre-commit-hooks.yaml")
    assert status == 0, output
    libraries = {line for line in (ROOT / "meta/requirements.txt").read_text().splitlines() if line[0] != "#"}
    oldest = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["requires_ansible"].removesuffix(".0")
    for_a_cloud = {line for line in libraries if line.startswith("openstacksdk")}
    assert set(PROJECT["project"]["dependencies"]) == libraries - for_a_cloud | {f"ansible-core{oldest}"}


def test_the_command_of_the_hook_checks_with_its_own_collection_and_asks_no_inventory(tmp_path):
    installed = tmp_path / "packages/ansible_collections/rackwright/openstack"
    installed.mkdir(parents=True)
    for name in IN_THE_WHEEL:
        (installed / name).symlink_to(ROOT / name)
    theirs = tmp_path / "theirs/ansible_collections/rackwright/openstack/playbooks"
    theirs.mkdir(parents=True)
    (theirs / "check.yml").write_text("- {hosts: localhost, gather_facts: false}\n")
    (tmp_path / "cloud.sh").write_text("#!/bin/sh\ntouch asked\necho {}\n")
    (tmp_path / "cloud.sh").chmod(0o755)
    (tmp_path / "ansible.cfg").write_text("[defaults]\ninventory = cloud.sh\ncollections_path = theirs\n")
    write_site(tmp_path / "site", FLAWED)
    variables = away_from_the_checkout(PYTHONPATH=tmp_path / "packages")
    status, output = run(tmp_path, *shlex.split(HOOK["entry"]), *HOOK["args"], variables=variables)
    assert (status, FIX in output, "WARNING" in output, (tmp_path / "asked").exists()) == (2, True, False, False), (
        output
    )


@pytest.mark.long
def test_pre_commit_installs_the_hook_and_stops_only_a_flawed_commit(tmp_path):
    source, repository = published(tmp_path / "source"), tmp_path / "mine"
    revision = git(source, "rev-parse", "HEAD")[1].strip()
    config = {"repos": [{"repo": str(source), "rev": revision, "hooks": [{"id": HOOK["id"]}]}]}
    write_site(repository, {".pre-commit-config.yaml": config})
    variables = away_from_the_checkout(PRE_COMMIT_HOME=tmp_path / "hooks", PATH=os.defpath)
    git(repository, "init", "-q")
    assert run(repository, BIN / "pre-commit", "install", variables=variables)[0] == 0

    def commit():
        git(repository, "add", "--all")
        return git(repository, "commit", "-m", "Change the site", variables=variables)

    write_site(repository / "site", FLAWED)
    status, output = commit()
    assert (status, FIX in output) == (1, True), output
    shutil.copytree(ROOT / "docs/examples/site", repository / "site", dirs_exist_ok=True)
    write_site(repository / "site", {"deploy_templates.yml": [{"name": "CUSTOM_A", "steps_src": "steps.json"}]})
    write_site(repository / "site", SOUND | {"steps.json": STEPS})
    status, output = commit()
    assert (status, "Passed" in output) == (0, True), output
    (repository / "site/steps.json").unlink()
    status, output = commit()
    assert (status, "steps.json" in output) == (1, True), output


def github(job, clouds):
    """The job's lines of shell, its variables, and the files that it keeps."""
    workflow = yaml.safe_load((EXAMPLES / "github.yml").read_text())
    steps = workflow["jobs"][job]["steps"]
    secrets = {"${{ secrets.CLOUDS_YAML }}": clouds.read_text() if clouds else ""}
    variables = {name: secrets[value] for step in steps for name, value in step.get("env", {}).items()}
    lines = [line for step in steps for line in step.get("run", "").splitlines()]
    return lines, workflow["env"] | variables, steps[-1]["with"]["path"].split()


def gitlab(job, clouds):
    pipeline = yaml.safe_load((EXAMPLES / "gitlab.yml").read_text())
    artifacts = pipeline[job]["artifacts"]
    lines = [*pipeline["default"]["before_script"], *pipeline[job]["script"]]
    variables = pipeline["variables"] | {"CLOUDS_YAML": str(clouds)}
    return lines, variables, [*artifacts["paths"], *artifacts.get("reports", {}).values()]


def run_job(service, job, folder, clouds=None, **installing):
    """Without `installing`, on the checkout and with no line that installs."""
    lines, variables, kept = service(job, clouds)
    variables |= {"RUNNER_TEMP": folder.parent}
    if installing:
        variables = away_from_the_checkout(**variables | installing)
    else:
        lines, variables = [line for line in lines if " install " not in line], environment(**variables)
    status, output = run(folder, "bash", "-e", "-c", "\n".join(lines), variables=variables)
    assert [name for name in kept if not (folder / name).is_file()] == [], output
    return status, output


@pytest.mark.parametrize(("name", "schema"), [("github.yml", "github-workflows"), ("gitlab.yml", "gitlab-ci")])
def test_an_example_fits_the_schema_of_its_service(name, schema):
    status, output = run(EXAMPLES, BIN / "check-jsonschema", "--builtin-schema", f"vendor.{schema}", name)
    assert status == 0, output


def test_both_services_run_the_same_playbooks():
    for job in ("check", "plan"):
        ours, theirs = ([line for line in one(job, None)[0] if "ansible" in line] for one in (github, gitlab))
        assert (ours, len(ours)) == (theirs, 4)


def test_the_check_fails_a_flawed_site_with_a_junit_report(tmp_path):
    write_site(tmp_path / "site", FLAWED)
    status, output = run_job(gitlab, "check", tmp_path)
    failures = [one.get("message") for one in ElementTree.parse(tmp_path / "junit.xml").iter("failure")]
    assert (status, [FIX in message for message in failures]) == (2, [True]), output


@pytest.mark.long
@pytest.mark.parametrize("service", [github, gitlab])
def test_the_jobs_install_check_and_plan_and_write_nothing_to_the_cloud(service, lab, nova, tmp_path):
    source, folder, clouds = published(tmp_path / "source"), tmp_path / "mine", tmp_path / "secret.yaml"
    write_site(folder, {})
    write_site(folder / "site", SOUND | {"settings.yml": {"cloud": "lab"}})
    shutil.copy(lab.clouds_file, clouds)
    subprocess.run([sys._base_executable, "-m", "venv", tmp_path / "python"], check=True)
    installing = {"COLLECTION": f"git+file://{source},main", "PATH": f"{tmp_path}/python/bin:{os.defpath}"}
    status, output = run_job(service, "check", folder, **installing)
    assert status == 0, output
    shipped = Path.home() / ".ansible/collections/ansible_collections/rackwright/openstack/schemas"
    assert sorted(os.listdir(shipped)) == sorted(os.listdir(ROOT / "schemas"))
    with Requests(lab) as requests:
        status, output = run_job(service, "plan", folder, clouds, **installing)
    assert (status, "hw:cpu_policy" in output, requests.writes, nova.flavors()) == (0, True, [], {}), output
    assert nova.clouds["lab"]["auth"]["password"] not in output + (folder / "plan.html").read_text()
