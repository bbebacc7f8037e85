"""What playbooks/awx would create, held against the rules in AWX's source, and the execution environment."""

import re
import shutil
import subprocess

import openstack.config
import pytest
import yaml
from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tests.environment import ROOT
from tests.support import core, plugin
from tests.support.awx import PROJECT, answered, configuration, inject
from tests.support.playbooks import BIN, environment
from tests.support.sites import playbook_options

PLAYBOOKS = sorted(path.name for path in (ROOT / "playbooks").glob("*.yml"))
HOST_LIBRARIES = {"libvirt-python", "ovsdbapp"}
WITH_ANSIBLE = {"Jinja2", "PyYAML"}


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    return configuration(tmp_path_factory.mktemp("configured"))


def surveyed(configured):
    return [*configured["controller_templates"].values(), *configured["controller_workflows"].values()]


def test_each_playbook_has_a_job_template_and_a_file_that_awx_finds_in_the_project(configured):
    templates = configured["controller_templates"]
    assert sorted(one["playbook"] for one in templates.values()) == PLAYBOOKS
    for name in PLAYBOOKS:
        imported = re.findall(r"^ +import_playbook: rackwright\.openstack\.(\S+)", (PROJECT / name).read_text(), re.M)
        assert name.removesuffix(".yml") in imported
        assert templates[f"rackwright {name.removesuffix('.yml')}"]["playbook"] == name


def test_what_has_a_play_on_localhost_can_be_neither_limited_nor_sliced(configured):
    for template in configured["controller_templates"].values():
        plays = yaml.safe_load((ROOT / "playbooks" / template["playbook"]).read_text())
        on_hosts = all(play["hosts"] != "localhost" for play in plays)
        asked = [template.get(f"ask_{field}_on_launch", False) for field in ("limit", "job_slice_count")]
        assert (asked, template["job_slice_count"]) == ([on_hosts] * 2, 1), template["name"]


def test_the_surveys_are_well_formed_and_ask_for_what_is_read(configured):
    words = {"site", "flavor", "server", "image", "availability_zone", "backup", *core("site.setting_rules").rules()}
    for template in surveyed(configured):
        survey = template["survey_spec"]
        assert (template["survey_enabled"], set(survey)) == (True, {"name", "description", "spec"})
        names = [question["variable"] for question in survey["spec"]]
        assert sorted(names) == sorted(set(names) & words)
        assert set(template.get("extra_vars", ())) <= words
        # A schedule or a node of a workflow cannot start while an answer is required.
        assert all(question["question_name"] and question["required"] is False for question in survey["spec"])


def test_nothing_is_erased_or_deleted_unless_someone_says_so(configured):
    defaults = {}
    for path in (ROOT / "roles").glob("*/defaults/main.yml"):
        defaults |= yaml.safe_load(path.read_text())
    unanswered = [answered(template, {}) | template.get("extra_vars", {}) for template in surveyed(configured)]
    unanswered += [schedule["extra_data"] for schedule in configured["controller_schedules"].values()]
    overridden = {(name, value) for given in unanswered for name, value in given.items() if name in defaults}
    # Above all no blank, which would take the place of the inventory's holds.
    assert {pair for pair in overridden if pair[1] != "false"} == {("one_time_use_keep_holds", True)}
    names = {name for name, _ in overridden}
    assert {"one_time_use_erase", "deploy_templates_prune", "device_tags_prune", "flavors_replace"} <= names
    assert "flavors_exact" in names
    assert not any("audit_fail_on_drift" in given or "region_name" in given for given in unanswered)
    assert not any("server_devices_detach" in given for given in unanswered), "there is no volume for the records"


def job(prefix="tower", **facts):
    about = {"job_id": 7, "job_template_name": "site", "project_revision": "a1"} | facts
    return {f"{prefix}_{name}": value for name, value in about.items()}


FLOW, PREVIEWED, WAIVED = (
    {"workflow_job_name": "flow"},
    {"previewed_revision": "a1"},
    {"rackwright_require_preview": False},
)
GUARDED = [
    ({}, None),
    (job(project_revision=""), None),
    (job(**FLOW) | PREVIEWED, None),
    (job("awx", **FLOW) | PREVIEWED, None),
    (job(**FLOW) | WAIVED, None),
    (job(**FLOW, job_scm_branch="c" * 40) | {"previewed_revision": "c" * 40}, None),
    (job(**FLOW, project_revision="b2") | PREVIEWED | WAIVED, "moved from a1 to b2"),
    (job("awx", **FLOW, project_revision="b2") | PREVIEWED, "moved from a1 to b2"),
    (job(**FLOW, project_revision="") | {"previewed_revision": ""}, "names no revision"),
    (job(**FLOW) | {"previewed_revision": None}, "names no revision"),
    (job(**FLOW, job_scm_branch="next", project_scm_branch="main") | PREVIEWED, "names no revision"),
    ({"previewed_revision": ""}, "names no revision"),
    (job(**FLOW), "No earlier node"),
    (job(**FLOW) | {"rackwright_require_preview": ""}, "No earlier node"),
    (job(workflow_job_id=3) | PREVIEWED, "whether it is sliced"),
    (job("awx", workflow_job_name="site") | WAIVED, "site is sliced"),
    (job(workflow_job_name="site") | job("awx", workflow_job_name="site"), "site is sliced"),
    # Once AWX gives no awx_ variables, it no longer overrides those of an inventory or of an earlier node.
    (job(**FLOW, project_revision="b2") | job("awx") | PREVIEWED, "moved from a1 to b2"),
    (job(**FLOW, project_revision="") | {"awx_project_revision": "a1"} | PREVIEWED, "names no revision"),
    (job(workflow_job_name="site") | {"awx_job_template_name": "other"}, "site is sliced"),
    (job() | {"awx_workflow_job_name": "site"}, None),
]


@pytest.mark.parametrize(("variables", "words"), GUARDED)
def test_the_guard_lets_a_job_through_only_if_it_can_tell(variables, words):
    refusal = playbook_options("awx_guard", variables)["refusal"]
    assert (words in refusal) if words else (refusal == "")


def test_a_preview_needs_no_earlier_one_and_names_its_revision():
    guard = playbook_options("awx_guard", job(**FLOW) | {"ansible_check_mode": True})
    assert guard == {"revision": "a1", "refusal": ""}


@pytest.mark.parametrize("prefix", ["awx", "tower"])
def test_a_slice_numbers_its_artifacts_under_either_prefix(prefix):
    artifacts = plugin("filter.job_artifacts").job_artifacts
    assert artifacts(job(prefix, workflow_job_name="site"), {"a": 1}) == {"a": 1, "a_7": 1}
    assert artifacts(job(prefix, **FLOW), {"a": 1}) == artifacts({}, {"a": 1}) == {"a": 1}


def test_a_slice_takes_its_number_from_awx_and_not_from_a_leftover_variable():
    variables = job(workflow_job_name="site") | {"awx_job_id": 3}
    assert plugin("filter.job_artifacts").job_artifacts(variables, {"a": 1}) == {"a": 1, "a_7": 1}


@pytest.mark.parametrize("playbook", ["check", "audit"])
def test_the_release_is_asked_for_and_is_not_set_unless_answered(configured, playbook):
    template = configured["controller_templates"][f"rackwright {playbook}"]
    assert "openstack_release" not in answered(template, {}) | template["extra_vars"]
    for answer in ("", "2025.1", "flamingo"):
        assert answered(template, {"openstack_release": answer})["openstack_release"] == answer


def test_the_schedule_has_a_rule_that_awx_takes(configured):
    (schedule,) = configured["controller_schedules"].values()
    assert re.fullmatch(r"DTSTART:\d{8}T\d{6}Z RRULE:FREQ=MINUTELY;INTERVAL=15", schedule["rrule"])


def test_the_injectors_name_only_their_own_fields(configured):
    strict = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
    for kind in configured["controller_credential_types"].values():
        fields = {field["id"]: "EXAMPLE" for field in kind["inputs"]["fields"]} | {"tower": {"filename": "FILE"}}
        texts = [text for injector in kind["injectors"].values() for text in injector.values()]
        assert "EXAMPLE" in "".join(strict.from_string(text).render(fields) for text in texts)


@pytest.mark.parametrize("password", ["007", "no", "a: 'b' \"c\" #d \\ <&>", "{{ 6 * 7 }}{", " é€\t"])
@pytest.mark.parametrize("more", [{}, {"insecure": True, "region": "1", "user_domain": "Ops"}])
def test_the_two_logins_stand_side_by_side(configured, tmp_path, monkeypatch, password, more):
    own = {"host": "https://a.example", "username": "ann", "password": "p", "project": "admin", "verify_ssl": True}
    system = {"auth_url": "https://b.example", "username": "sam", "password": password, **more}
    variables, _ = inject(None, own, tmp_path)
    added, arguments = inject(configured["controller_credential_types"]["Ironic system scope"], system, tmp_path)
    assert not set(variables) & set(added)
    for name, value in (variables | added).items():
        monkeypatch.setenv(name, value)
    with open(arguments[1].removeprefix("@")) as file:
        named = yaml.safe_load(file)["baremetal_cloud"]
    main, ironic = (openstack.config.OpenStackConfig().get_one(name) for name in (None, named))
    assert (main.auth["username"], "system_scope" in main.auth) == ("ann", False)
    assert ironic.auth == {
        **{field: system[field] for field in ("auth_url", "username", "password")},
        "user_domain_name": more.get("user_domain", "Default"),
        "system_scope": "all",
    }
    assert (ironic.config["verify"], ironic.region_name or "") == (not more, more.get("region", ""))
    chosen = more.get("region", "RegionTwo")
    assert openstack.config.OpenStackConfig().get_one(named, region_name=chosen).region_name == chosen


def test_ansible_builder_takes_the_definition_and_finds_the_libraries_of_the_controller(tmp_path):
    """These are the steps of the Containerfile that need no container."""

    def run(program, *arguments, cwd=tmp_path):
        variables = environment(ANSIBLE_COLLECTIONS_PATH=tmp_path / "installed")
        options = {"env": variables, "cwd": cwd, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run([BIN / program, *arguments], **options)
        assert done.returncode == 0, done.stdout + done.stderr

    shutil.copy(PROJECT / "execution-environment.yml", tmp_path)
    run("ansible-galaxy", "collection", "build", ROOT)
    run("ansible-builder", "create")
    build = tmp_path / "context/_build"
    run("ansible-galaxy", "collection", "install", "--offline", "-r", "requirements.yml", cwd=build)
    lists = ("--user-bindep=bindep.txt", "--write-pip=pip.out", "--write-bindep=bindep.out")
    run("python", "scripts/introspect.py", "introspect", *lists, tmp_path / "installed", cwd=build)

    def listed(name):
        return set(re.findall(r"^[\w-]+", (build / name).read_text(), re.M))

    code = "".join(path.read_text() for path in (ROOT / "plugins").rglob("*.py"))
    needed = set(re.findall(r'MissingLibraryError\("([\w-]+)"', code))
    assert listed("pip.out") == needed - HOST_LIBRARIES - WITH_ANSIBLE
    assert listed("bindep.out") == {"openssh-clients", "sshpass"}
