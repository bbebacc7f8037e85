"""The collection as a whole: its layers and its documentation."""

import ast
import re
import subprocess
import sys

import pytest
import yaml

from tests import reference
from tests.environment import ROOT
from tests.support import plugin
from tests.support.examples import examples_of
from tests.support.modules import module_named
from tests.support.playbooks import ansible_playbook, run_tasks

CORE = ROOT / "plugins/module_utils/_core"
SOURCES = sorted((ROOT / "plugins").rglob("*.py"))
MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("*.py"))
FILTERS = sorted(path.stem for path in (ROOT / "plugins/filter").glob("*.py"))
OFFLINE_MODULES = [name for name in MODULES if not hasattr(plugin(f"modules.{name}"), "main")]
CLOUD_MODULES = [name for name in MODULES if name not in OFFLINE_MODULES and "cloud" in module_named(name).spec]
AREAS = {"flavors", "deploy_templates", "one_time_use", "device_tags", "datapath", "aggregates"}


def test_the_core_needs_no_ansible():
    for path in CORE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                assert not (getattr(node, "module", None) or node.names[0].name).startswith("ansible"), path


def imports_of(path):
    """The files of the collection that this one imports."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            targets = (base, *(base / alias.name for alias in node.names))
            yield from (file for target in targets if (file := target.with_suffix(".py")).is_file())


def area_of(path):
    return next((area for area in AREAS if path.is_relative_to(CORE / area)), None)


def test_an_area_is_entered_only_by_its_api():
    crossings = [(path, target) for path in SOURCES for target in imports_of(path) if area_of(target)]
    crossings = [(path, target) for path, target in crossings if area_of(path) != area_of(target)]
    assert {area_of(target) for _, target in crossings} == AREAS
    assert [(path, target) for path, target in crossings if target.name != "api.py"] == []


def test_only_what_is_above_the_areas_uses_them():
    above = ("site", "audit", "reports", "scheduler")
    for path in CORE.rglob("*.py"):
        layer = path.relative_to(CORE).parts[0]
        used = {target.relative_to(CORE).parts[0] for target in imports_of(path)}
        assert layer in above or not (used - {layer}) & {*AREAS, *above}, path


@pytest.mark.parametrize("area", sorted(AREAS))
def test_every_area_has_the_same_parts(area):
    assert (CORE / area / "api.py").is_file()
    assert {path.stem for path in (CORE / area).rglob("*")} >= {"model", "parse", "check", "plan", "apply"}


def test_options_are_frozen_types_from_the_entry_point_on():
    kinds = [module_named(name).kind for name in MODULES if name not in OFFLINE_MODULES]
    assert [kind for kind in kinds if not kind.__dataclass_params__.frozen] == []
    parameters = ((path, node) for path in CORE.rglob("*.py") for node in ast.walk(ast.parse(path.read_text())))
    named = [(path, node) for path, node in parameters if isinstance(node, ast.arg) and node.arg == "options"]
    assert [path for path, node in named if re.match("dict|Mapping", ast.unparse(node.annotation))] == []


@pytest.mark.parametrize(("call", "home"), [("flock(", "locks.py"), ("mkstemp(", "durable.py")])
def test_there_is_one_lock_and_one_atomic_write(call, home):
    assert [path.name for path in SOURCES if call in path.read_text()] == [home]


def test_every_module_has_an_action_plugin():
    routes = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["plugin_routing"]["modules"]
    assert sorted([*routes, *(name for name in MODULES if (ROOT / f"plugins/action/{name}.py").exists())]) == MODULES


@pytest.mark.parametrize("name", MODULES)
def test_documented_options_are_the_real_ones(name):
    shared = plugin("module_utils._options")
    if name in OFFLINE_MODULES:
        spec = shared.spec_of(plugin(f"action.{name}").ActionModule.spec)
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


@pytest.mark.controller
def test_the_settings_that_a_site_gives_a_role_are_not_echoed(tmp_path):
    (tmp_path / "metadata_datapath.yml").write_text("secret: out-of-place\n")
    (tmp_path / "flavors.yml").write_text("- {name: a}\n")
    tasks = [
        {"rackwright.openstack.site_settings": {"role": "metadata_datapath"}},
        {"rackwright.openstack.site_variables": {"path": str(tmp_path), "file": "metadata_datapath", "host": "a"}},
    ]
    results, output = run_tasks(tmp_path, tasks, "-vvv", "-e", f"site={tmp_path}")
    assert ["out-of-place" in str(result["variables"]) for result in results] == [True, True], output
    assert "out-of-place" not in output


def test_a_result_is_no_template_once_it_is_defused():
    result = {"{{ a }}": ["{{{ b }}", "{% c %}{# d #}", "#jinja2:variable_start_string:'<'\n<e}}", '{"f": {}}', 1]}
    defused = ["{ { { b }}", "{ % c %}{ # d #}", "# jinja2:variable_start_string:'<'\n<e}}", '{"f": {}}', 1]
    assert plugin("plugin_utils._hostvars").defused(result) == {"{ { a }}": defused}


def test_a_list_that_an_older_ansible_made_into_text_is_refused_with_the_cause():
    garbled = str([{"name": "CUSTOM_A", "extra": yaml.safe_load("since: 2027-01-01")}])
    with pytest.raises(Exception, match=r"^templates holds an unquoted date"):
        plugin("filter.deploy_template_findings").deploy_template_findings(garbled)


@pytest.mark.parametrize(
    ("loaded", "unwanted"),
    [
        ([f"filter.{name}" for name in FILTERS], "|".join(AREAS)),
        (["lookup.playbook_options"], "|".join(AREAS)),
        (["modules.one_time_host"], r"hardware\.(nvme|guards|commands)|procedure|read_back|libvirt|\.cloud"),
    ],
    ids=["filters", "lookup", "idle host"],
)
def test_what_many_tasks_load_stays_small(loaded, unwanted):
    """Ansible compiles each of these files anew for every task."""
    code = f"import sys; from tests.support import plugin; list(map(plugin, {loaded})); print(*sys.modules)"
    names = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    of_the_core = [name.partition("._core")[2] for name in names.split() if "._core." in name]
    assert of_the_core
    assert [name for name in of_the_core if re.search(rf"({unwanted})\b", name)] == []
