"""The collection as a whole: its layers and its documentation."""

import ast
import re

import pytest
import yaml

from tests import reference
from tests.environment import ROOT
from tests.support import plugin
from tests.support.examples import examples_of
from tests.support.jobs import module_named
from tests.support.playbooks import ansible_playbook, run_tasks

CORE = ROOT / "plugins/module_utils/_core"
MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("*.py"))
FILTERS = sorted(path.stem for path in (ROOT / "plugins/filter").glob("*.py"))
OFFLINE_MODULES = [name for name in MODULES if not hasattr(plugin(f"modules.{name}"), "main")]
CLOUD_MODULES = [name for name in MODULES if name not in OFFLINE_MODULES and "cloud" in module_named(name).spec]
AREAS = {"flavors", "deploy_templates", "one_time_use", "device_tags", "datapath"}


def test_the_core_needs_no_ansible_and_areas_keep_apart():
    for path in CORE.rglob("*.py"):
        other_areas = AREAS - set(path.parts) if AREAS & set(path.parts) else set()
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                top = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
                assert not top.startswith("ansible"), path
                assert top not in other_areas, path


@pytest.mark.parametrize("name", MODULES)
def test_documented_options_are_the_real_ones(name):
    shared = plugin("module_utils._options")
    if name in OFFLINE_MODULES:
        action = plugin(f"action.{name}")
        spec = getattr(action, "SPEC", None) or shared.spec_of(action.ActionModule.spec)  # TRANSITION
    else:
        spec = {shared.FILES: {"type": "str"}} | module_named(name).spec

    def essentials(options):
        rules = ("type", "elements", "default", "choices", "aliases", "required")
        return {option: {rule: given.get(rule) for rule in rules} for option, given in options.items()}

    assert essentials(reference.documented("module")[name]["doc"]["options"]) == essentials(spec)


def test_every_module_that_connects_is_in_the_action_group():
    group = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]["openstack"]
    assert sorted(group) == CLOUD_MODULES


def test_the_offline_examples_run(tmp_path):
    (tmp_path / "flavors.yml").write_text("- {name: a, extra_specs: {'scs:x': y}}\n")
    sources = [plugin(f"filter.{name}") for name in FILTERS] + [plugin(f"modules.{name}") for name in OFFLINE_MODULES]
    tasks = [task for source in sources for task in yaml.safe_load(source.EXAMPLES)]
    results, output = run_tasks(tmp_path, tasks, "--check")
    assert [result for result in results if result.get("failed")] == [], output


@pytest.mark.parametrize("name", MODULES)
def test_examples_give_the_options_that_the_module_takes(name):
    options = reference.documented("module")[name]["doc"]["options"]
    known = {word: rule for option, rule in options.items() for word in (option, *rule.get("aliases", ()))}
    calls = examples_of(name)
    assert calls
    for call in calls:
        assert {option for option, rule in options.items() if rule.get("required")} <= call.keys() <= known.keys()
        for option, value in call.items():
            assert "{{" in str(value) or isinstance(value, list) or value in known[option].get("choices", [value])


def test_links_and_named_pages_exist():
    for path in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md"), *(ROOT / "roles").rglob("*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", path.read_text()):
            assert (path.parent / target).exists(), (path, target)
    for path in (ROOT / "plugins").rglob("*.py"):
        for target in re.findall(r"docs/[\w/-]+\.md", path.read_text()):
            assert (ROOT / target).exists(), (path, target)


@pytest.mark.parametrize("style", ["json", "yaml"])
def test_a_report_is_printed_line_by_line(style):
    arguments = ("rackwright.openstack.check", "-e", "site=docs/examples/flawed")
    output = ansible_playbook(*arguments, ANSIBLE_CALLBACK_RESULT_FORMAT=style).stdout
    assert re.search(r'^ +"?m1\.rt(",)?\n +"? +ERROR', output, re.MULTILINE), output


def test_a_secret_under_a_wrong_option_is_not_echoed(tmp_path):
    (tmp_path / "secret").write_text("out-of-place")
    tasks = [
        {f"rackwright.openstack.{name}": {"password": "{{ lookup('file', 'secret') }}"}}
        for name in MODULES
        if name not in OFFLINE_MODULES
    ]
    results, output = run_tasks(tmp_path, tasks, "-vvv")
    assert [bool(result.get("failed")) for result in results] == [True] * len(tasks)
    assert "out-of-place" not in output + str(results)
