"""Launch the job templates as AWX would, through real ansible-runner. No AWX server takes part.

Credentials are injected by AWX's own code. The rules for surveys, prompts, slices and workflows follow its source.
"""

import importlib
import itertools
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import yaml

from tests.environment import CACHE, ROOT, locked, pip

from .playbooks import BIN, ansible_playbook, environment

PROJECT = ROOT / "playbooks/awx/project"
_PLUGINS = ("awx-plugins-core==0.2.0a0", "awx-plugins-interfaces==0.0.1a5")
_WITH_AWX_COLLECTION = "ansible==12.3.0"  # holds awx.awx 24.6.1, which ansible 14 has dropped
# The roles of infra.aap_configuration that configure.yml calls, and the list that each reads
_ROLES = {
    "controller_credential_types": "controller_credential_types",
    "controller_job_templates": "controller_templates",
    "controller_workflow_job_templates": "controller_workflows",
    "controller_schedules": "controller_schedules",
}
_PROMPTS = ("job_type", "diff_mode", "limit", "forks", "job_slice_count")
CREDENTIALS = {f"rackwright_{name}_credential": name for name in ("openstack", "ironic", "metadata")}


def configuration(folder, **settings):
    """What configure.yml hands to the roles for AAP, which are stand-ins that write it down."""
    for role, variable in _ROLES.items():
        tasks = folder / "ansible_collections/infra/aap_configuration/roles" / role / "tasks"
        tasks.mkdir(parents=True)
        note = {"set_fact": {"given": f"{{{{ given | default({{}}) | combine({{'{variable}': {variable}}}) }}}}"}}
        save = {"copy": {"content": "{{ given | to_json }}", "dest": str(folder / "given.json")}}
        (tasks / "main.yml").write_text(json.dumps([note, save] if role == list(_ROLES)[-1] else [note]))
    paths = f"{folder}:{ROOT / 'tests/collections'}"
    done = ansible_playbook(
        "rackwright.openstack.awx.configure", "-e", json.dumps(settings), ANSIBLE_COLLECTIONS_PATH=paths
    )
    assert (done.returncode, "WARNING" in done.stdout) == (0, False), done.stdout
    lists = json.loads((folder / "given.json").read_text())
    return {kind: {one["name"]: one for one in listed} for kind, listed in lists.items()}


def awx_collection():
    """A folder for ANSIBLE_COLLECTIONS_PATH that holds the real awx.awx and no other collection."""
    home = CACHE / f"awx.awx-of-{_WITH_AWX_COLLECTION.replace('==', '-')}"
    with locked("awx-collection"):
        if not home.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                pip("download", "--no-deps", "--only-binary=:all:", "--dest", scratch, _WITH_AWX_COLLECTION)
                with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                    wanted = [name for name in wheel.namelist() if name.startswith("ansible_collections/awx/awx/")]
                    wheel.extractall(Path(scratch, "files"), wanted)
                Path(scratch, "files").rename(home)
    return home


def answered(template, answers):
    """The survey's defaults, then the answers. AWX takes no answer that the survey does not allow."""
    questions = {one["variable"]: one for one in template["survey_spec"]["spec"]}
    given = {name: one["default"] for name, one in questions.items() if "default" in one} | answers
    for name, answer in given.items():
        question = questions[name]
        if question["type"] == "multiplechoice":
            assert answer in question["choices"].splitlines()
        else:
            assert (type(answer), question["min"] <= len(answer) <= question["max"]) == (str, True)
    return given


def inject(kind, inputs, folder):
    """The variables and arguments that a credential adds to the job in `folder`. `kind` None is AWX's OpenStack."""
    types = _awx("interfaces._temporary_private_api")
    if kind is None:
        known = _awx("credentials.plugins").openstack
    else:
        known = types.ManagedCredentialType("custom", kind["name"], kind["kind"], kind["inputs"], kind["injectors"])
    assert set(known.inputs["required"]) <= set(inputs) <= {field["id"] for field in known.inputs["fields"]}
    (folder / "env").mkdir(parents=True, exist_ok=True)
    variables, arguments = {}, []
    # There is no container, in which the folder would be /runner.
    with mock.patch.object(_awx("interfaces._temporary_private_container_api"), "CONTAINER_ROOT", folder):
        injection = _awx("interfaces._temporary_private_inject_api")
        injection.inject_credential(known, types.Credential(inputs), variables, {}, arguments, str(folder))
    return variables, arguments


@dataclass
class Job:
    status: str
    output: str
    events: list

    @property
    def artifacts(self):
        (last,) = (event for event in self.events if event["event"] == "playbook_on_stats")
        return last["event_data"]["artifact_data"]

    @property
    def batches(self):
        return sum(event["event"] == "playbook_on_play_start" for event in self.events)

    def expect(self, status):
        assert self.status == status, self.output
        return self


class Awx:
    """Holds a copy of the project, an inventory of one group, and credentials by name."""

    def __init__(self, configured, folder):
        self._configured, self._folder, self._numbers = configured, folder, itertools.count(1)
        self.project, self.revision = shutil.copytree(PROJECT, folder / "project"), "a1b2c3d"
        self.group, self.hosts, self.variables = "ungrouped", {}, {}
        self.prefixes = ("tower",)  # of the job's own variables. AWX is giving up the other, awx
        self._credentials, self._secrets = {}, []

    def add_credential(self, name, kind, **inputs):
        self._credentials[name] = kind and self._configured["controller_credential_types"][kind], inputs
        self._secrets += [inputs[field] for field in ("password", "secret") if field in inputs]

    def log_in_to(self, lab):
        login = lab.credentials()
        shared = {"username": login["username"], "password": login["password"], "region": login["region_name"]}
        place = login["auth_url"]
        self.add_credential("openstack", None, host=place, project="admin", domain="Default", verify_ssl=True, **shared)
        self.add_credential("ironic", "Ironic system scope", auth_url=place, user_domain="", **shared)

    def add_hosts(self, group, hosts):
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        self.group, self.hosts = group, {name: local | variables for name, variables in hosts.items()}

    def launch(self, playbook, answers=None, inherited=None, **prompts):
        """A job, or a list of them if it is sliced. `inherited` is what a workflow hands on to it."""
        template = self._template(playbook, prompts)
        variables = answered(template, answers or {}) | (inherited or {})
        if template["job_slice_count"] > 1:
            return self._run_slices(template, variables)
        return self._run(template, variables, self._prepare(template, self.hosts))

    def slice_anyway(self, playbook):
        """As if someone had changed the template."""
        template = self._template(playbook, {}) | {"job_slice_count": 2}
        return self._run_slices(template, answered(template, {}))

    def run_schedule(self, answers, **prompts):
        (schedule,) = self._configured["controller_schedules"].values()
        return self.launch(schedule["unified_job_template"], schedule["extra_data"] | answers, **prompts)

    def run_workflow(self, approve, answers=None):
        """The jobs by node. `approve` gets those that ran before the approval."""
        (workflow,) = self._configured["controller_workflows"].values()
        own = answered(workflow, answers or {}) | self._about(workflow_job_name=workflow["name"])
        nodes = {node["identifier"]: node for node in workflow["simplified_workflow_nodes"]}
        (name,) = set(nodes) - {child for node in nodes.values() for child in node.get("success_nodes", ())}
        jobs, artifacts = {}, {}
        while name:
            node = nodes[name]
            if "approval_node" in node:
                passed = approve(jobs)
            else:
                prompts = {field: node[field] for field in _PROMPTS if field in node}
                jobs[name] = self.launch(node["unified_job_template"], inherited=artifacts | own, **prompts)
                artifacts |= jobs[name].artifacts
                passed = jobs[name].status == "successful"
            (name,) = node.get("success_nodes", [None]) if passed else [None]
        return jobs

    def _about(self, **facts):
        return {f"{prefix}_{name}": value for prefix in self.prefixes for name, value in facts.items()}

    def _template(self, name, prompts):
        template = self._configured["controller_templates"][f"rackwright {name.removeprefix('rackwright ')}"]
        assert all(template[f"ask_{field}_on_launch"] for field in prompts)
        return template | prompts

    def _run_slices(self, template, variables):
        count, variables = template["job_slice_count"], variables | self._about(workflow_job_name=template["name"])
        prepared = [self._prepare(template, dict(sorted(self.hosts.items())[start::count])) for start in range(count)]
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda one: self._run(template, variables, one), prepared))

    def _prepare(self, template, hosts):
        number = next(self._numbers)
        folder = self._folder / f"job-{number}"
        shutil.copytree(self.project, folder / "project")
        (folder / "env").mkdir()
        (folder / "inventory").mkdir()
        inventory = {"all": {"vars": self.variables, "children": {self.group: {"hosts": hosts}}}}
        (folder / "inventory/hosts.json").write_text(json.dumps(inventory))
        variables = {"ANSIBLE_COLLECTIONS_PATH": str(ROOT / "tests/collections"), "no_proxy": "127.0.0.1"}
        variables["AWX_PRIVATE_DATA_DIR"] = str(folder)
        arguments = ["-u", "root", "-vvv", f"--forks={template.get('forks', 5)}"]
        arguments += ["--check"] * (template["job_type"] == "check") + ["--diff"] * template.get("diff_mode", False)
        for name in template.get("credentials", ()):
            if name in self._credentials:
                more_variables, more_arguments = inject(*self._credentials[name], folder)
                variables, arguments = variables | more_variables, arguments + more_arguments
        (folder / "env/envvars").write_text(json.dumps(variables))
        (folder / "env/cmdline").write_text(shlex.join(arguments))
        return number, folder

    def _run(self, template, variables, prepared):
        number, folder = prepared
        about = self._about(job_id=number, job_template_name=template["name"], project_revision=self.revision)
        extra = template.get("extra_vars", {}) | variables | about
        (folder / "env/extravars").write_text(yaml.dump(extra, Dumper=_UnsafeDumper))
        outer = environment(ANSIBLE_PIPELINING=1)  # only to save time
        del outer["ANSIBLE_CONFIG"]
        command = [BIN / "ansible-runner", "run", folder, "--playbook", template["playbook"], "--ident", "job"]
        done = subprocess.run(command, env=outer, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900)
        kept = folder / "artifacts/job"
        events = [json.loads(path.read_text()) for path in (kept / "job_events").glob("*.json")]
        stored = json.dumps(events)
        assert [secret for secret in self._secrets if secret in done.stdout or json.dumps(secret)[1:-1] in stored] == []
        return Job((kept / "status").read_text(), done.stdout + done.stderr, events)


def joined(jobs):
    """What a later node of a workflow gets from the slices of a job."""
    return {name: value for job in jobs for name, value in job.artifacts.items()}


class _UnsafeDumper(yaml.SafeDumper):
    """AWX lets no answer be read as a template."""


_UnsafeDumper.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


@cache
def _awx(module):
    """Installed apart and without dependencies, which only its plugins for secret stores need."""
    home = CACHE / "_".join(_PLUGINS).replace("==", "-")
    with locked("awx-plugins"):
        if not (home / "awx_plugins").exists():
            pip("install", "--quiet", "--no-deps", "--only-binary=:all:", "--target", home, *_PLUGINS)
    if str(home) not in sys.path:
        sys.path.append(str(home))
    return importlib.import_module(f"awx_plugins.{module}")
