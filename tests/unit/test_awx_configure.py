"""awx.configure against a stand-in for the API, with the real awx.awx, whose argument specs judge each task."""

import json
import re

import pytest
import yaml

from tests.environment import ROOT
from tests.support import core
from tests.support.awx import awx_collection
from tests.support.awx_api import NODES, PASSWORD, TOKEN, USER, AwxApi
from tests.support.playbooks import ansible_playbook

AWX = ROOT / "playbooks/awx"
WORKFLOW = "rackwright check, approve, apply"
BY_TOKEN = {"aap_token": TOKEN}
BY_PASSWORD = {"aap_username": USER, "aap_password": "{{ lookup('env', 'THE_PASSWORD') }}"}
setup = core("site.awx_setup")


@pytest.fixture
def api():
    with AwxApi() as running:
        yield running


def configure(api, *arguments, login=BY_TOKEN, fails=False, environment=None, **settings):
    """What was printed."""
    # There is no TLS. Not validating saves loading the authorities for each request.
    given = {"aap_hostname": api.url, "aap_validate_certs": False} | login | settings
    variables = {
        "ANSIBLE_COLLECTIONS_PATH": f"{awx_collection()}:{ROOT / 'tests/collections'}",
        "ANSIBLE_PIPELINING": 1,
    }
    variables |= {"THE_PASSWORD": PASSWORD, **(environment or {})}
    done = ansible_playbook(
        "rackwright.openstack.awx.configure", "-vvv", "-e", json.dumps(given), *arguments, **variables
    )
    assert (done.returncode != 0, "Traceback" in done.stdout) == (fails, False), done.stdout
    assert not re.search(f"{TOKEN}|word }}}}", done.stdout)
    assert api.tokens == set(), "a login was left behind"
    return done.stdout


def changed(output):
    return set(re.findall(r"^changed: \[localhost\] => \(item=(.*?)\) ", output, re.M))


def test_the_first_run_creates_everything(api):
    api.add("inventories", name="OpenStack hosts")
    inventory = api.add("inventories", name="OpenStack hosts")["id"]
    output = configure(api, login=BY_PASSWORD, rackwright_inventory=inventory, rackwright_site=2025)

    tasks = re.findall(r"^ +awx\.awx\.(\w+):$", (AWX / "tasks/awx.yml").read_text(), re.M)
    assert set(re.findall(r"awx/awx/plugins/modules/(\w+)\.py", output)) == set(tasks)
    templates, nodes = api.listed("job_templates"), api.listed(NODES)
    assert sorted(one["playbook"] for one in templates.values()) == sorted(api.playbooks)
    assert {(one["project"], one["inventory"]) for one in templates.values()} == {(api.project["id"], inventory)}
    assert all(
        (one["id"], "survey_spec") in api.parts
        for one in [*templates.values(), api.listed("workflow_job_templates")[WORKFLOW]]
    )
    assert api.linked(templates["rackwright site"], "credentials") == ["OpenStack admin", "OpenStack hosts"]
    assert templates["rackwright tag_devices"]["ask_limit_on_launch"] is True
    assert json.loads(templates["rackwright reclaim_devices"]["extra_vars"])["one_time_use_keep_holds"] is True
    assert {
        name: (
            api.things[node["unified_job_template"]]["name"],
            node.get("job_type"),
            api.linked(node, "success_nodes"),
        )
        for name, node in nodes.items()
    } == {
        "check": ("rackwright check", None, ["preview"]),
        "preview": ("rackwright site", "check", ["approve"]),
        "approve": ("Apply the site?", None, ["apply"]),
        "apply": ("rackwright site", None, []),
    }
    (schedule,) = api.listed("schedules").values()
    assert schedule["unified_job_template"] == templates["rackwright reclaim_devices"]["id"]
    assert schedule["extra_data"] == {"one_time_use_erase": "false"}
    # Ansible has to leave these to AWX.
    assert api.listed("credential_types")["Nova metadata secret"]["injectors"]["file"] == {"template": "{{ secret }}"}


@pytest.mark.long
def test_check_mode_predicts_each_run_and_a_second_one_changes_nothing(api):
    preview = configure(api, "--check")
    assert (api.writes, "the nodes of the workflow and the schedule" in " ".join(preview.split())) == ([], True)
    assert changed(preview) == changed(configure(api)) - set(api.listed(NODES)) > {WORKFLOW, "Ironic system scope"}

    api.writes.clear()
    from_environment = {"CONTROLLER_HOST": api.url, "CONTROLLER_OAUTH_TOKEN": TOKEN}
    again = configure(api, login={"aap_hostname": "", "aap_token": None}, environment=from_environment)
    assert (api.writes, "changed=0" in again) == ([], True)

    api.add("credentials", name="Ironic", credential_type=api.listed("credential_types")["Ironic system scope"]["id"])
    api.parts[api.listed(NODES)["approve"]["id"], "success_nodes"].clear()
    more = {"rackwright_ironic_credential": "Ironic", "rackwright_reclaim_minutes": "30", "rackwright_volume": "/kept"}
    preview = configure(api, "--check", **more)
    assert api.writes == []
    assert changed(preview) == changed(configure(api, **more)) > {"approve", WORKFLOW}
    assert "Ironic" in api.linked(api.listed("job_templates")["rackwright export"], "credentials")
    assert api.listed("schedules")["rackwright reclaim_devices"]["rrule"].endswith("INTERVAL=30")

    configure(api, platform_state="absent")
    assert api.listed("credential_types", "job_templates", "workflow_job_templates", NODES, "schedules") == {}


def test_all_that_awx_lacks_is_named_before_anything_is_written(api):
    twin = api.add("inventories", name="OpenStack hosts")["id"]
    api.add("credentials", name="Another login", kind="openstack", credential_type=101)
    api.playbooks.remove("audit.yml")
    named = {"rackwright_ironic_credential": "Another login", "rackwright_metadata_credential": "Secret"}
    output = configure(api, login=BY_PASSWORD, fails=True, rackwright_execution_environment="no++such", **named)
    for words in (
        f"2 inventories named 'OpenStack hosts'. Set rackwright_inventory to the ID, 3 or {twin}.",
        "no execution environment named 'no++such'. Create it, or correct rackwright_execution_environment.",
        "'OpenStack admin' and 'Another login' have the same type",
        "correct rackwright_metadata_credential. If AWX lacks its type, run once with that blank.",
        "The project 'OpenStack site' lacks audit.yml.",
    ):
        assert words in " ".join(output.split())
    assert api.writes == []


def test_a_wrong_login_is_named_and_not_shown(api):
    output = " ".join(configure(api, login={"aap_token": f"{TOKEN}-old"}, fails=True).split())
    assert re.search(r"AWX cannot be read\. .*401.* Check aap_hostname", output)


@pytest.mark.long
def test_an_address_that_is_not_that_of_awx_is_named(api):
    assert "names no host" in " ".join(configure(api, fails=True, aap_hostname="https://").split())
    api.answer = lambda *request: (200, {"status": "fine"})
    assert "is not one of AWX" in " ".join(configure(api, fails=True).split())


def settings(**given):
    return (yaml.safe_load((AWX / "vars/settings.yml").read_text()) | given).get


MODULES, ROLES, OF_AAP = "awx.awx", "infra.aap_configuration", "ansible.controller"


@pytest.mark.parametrize(
    ("installed", "stated", "chosen"),
    [
        ({MODULES}, "", "awx"),
        ({MODULES, ROLES}, "", "awx"),
        ({ROLES, OF_AAP}, "", "aap"),
        ({MODULES, ROLES, OF_AAP}, "", "aap"),
        ({MODULES, ROLES, OF_AAP}, "AWX", "awx"),
        ({MODULES, ROLES}, "aap", "aap"),
    ],
)
def test_what_is_installed_chooses_the_collection_unless_a_setting_does(installed, stated, chosen):
    given = settings(rackwright_controller=stated), installed.__contains__
    assert (setup.controller_of(*given), list(setup.mistaken_settings(*given))) == (chosen, [])


@pytest.mark.parametrize(("stated", "missing"), [("", MODULES), ("aap", ROLES)])
def test_a_missing_collection_is_named(stated, missing):
    (mistake,) = setup.mistaken_settings(settings(rackwright_controller=stated), lambda name: False)
    assert mistake.startswith(f"The collection {missing} is missing. Install it")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rackwright_controller", "tower"),
        ("platform_state", "gone"),
        ("rackwright_project", None),
        ("rackwright_inventory", " "),
        *(("rackwright_reclaim_minutes", value) for value in (0, -5, "1h", 1.5, "", True)),
        ("rackwright_reclaim_erases", "maybe"),
        ("rackwright_volume", "backups"),
    ],
)
def test_a_setting_that_cannot_work_is_named(name, value):
    (mistake,) = setup.mistaken_settings(settings(**{name: value}), MODULES.__eq__)
    assert mistake.startswith(f"{name} is ")


def test_the_requirements_take_the_collection_that_is_tested():
    (required,) = yaml.safe_load((ROOT / "requirements.yml").read_text())["collections"]
    tested = json.loads((awx_collection() / "ansible_collections/awx/awx/MANIFEST.json").read_text())["collection_info"]
    assert (required["name"], required["version"].split(",")[0]) == (MODULES, f">={tested['version']}")
