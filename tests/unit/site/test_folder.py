"""Which files make a site, and what becomes of those that cannot be read."""

import codecs
import json
import os

import pytest
import yaml

from tests.environment import ROOT
from tests.support import core
from tests.support.modules import Failure
from tests.support.sites import check_site, site_findings, site_variables, spots, verdicts, write_site

EXAMPLE = {path.name: path.read_text() for path in (ROOT / "docs/examples/site").iterdir()}
EVERY_FILE = EXAMPLE | {"server_devices.yml": "- {name: db1, volumes: [{volume: wal, tag: wal}]}\n"}
FLAVORS = {"flavors.yml": [{"name": "a"}]}
BAD_FLAVOR = {"flavors.yml": "- {name: a, ram: lots}"}


@pytest.mark.parametrize("name", EVERY_FILE)
def test_a_file_alone_has_no_finding_and_neither_has_the_site_without_it(site, name):
    others = {other: text for other, text in EVERY_FILE.items() if other != name}
    assert site_findings(site / "alone", {name: EVERY_FILE[name]}) == []
    assert site_findings(site / "others", others) == []


@pytest.mark.parametrize(
    ("extension", "saved"),
    [
        ("YAML", lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()),
        ("yml", lambda text: text.encode("utf-16")),
        ("Json", lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode()),
    ],
)
def test_every_file_means_the_same_as_people_name_and_save_it(site, extension, saved):
    def meaning(folder, files):
        result = check_site(folder, files)
        host = ("example-hypervisor", "example_nvme_hosts", "example_edge_hosts")
        variables = [site_variables(folder, kind, *host) for kind in core("site.variables").HOST_KINDS]
        assert all([*variables, *result["files"].values(), result["plans"]])
        return result["findings"], result["plans"], variables

    files = {f"{name[:-4].title().replace('_', '-')}.{extension}": saved(text) for name, text in EVERY_FILE.items()}
    assert meaning(site / "saved", files) == meaning(site / "clean", EVERY_FILE)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("deploy_template.yml", ("error", "mistyped-file", "deploy_templates.yml")),
        ("servers.json", ("error", "mistyped-file", "server_devices.json")),
        ("node_traits.yml.txt", ("error", "mistyped-file", "node_traits.yml")),
        ("node_traits", ("error", "mistyped-file", "node_traits.yml")),
        ("node_traits.csv", ("error", "mistyped-file", "node_traits.yml")),
        ("flavours.yml", ("error", "mistyped-file", "flavors.yml")),
        ("networks.yml", ("warning", "unknown-file", None)),
        ("one_time_use/gpu.yml", ("warning", "unknown-file", "one_time_use.yml")),
    ],
)
def test_a_file_that_is_not_read_is_reported(site, name, expected):
    assert verdicts(site_findings(site, FLAVORS | {name: "[]"})) == [expected]


def test_what_lies_in_any_repository_is_passed_over(site):
    names = ["README.md", "LICENSE", ".gitlab-ci.yml", ".git/config", "group_vars/all.yml", "servers.md"]
    names += ["flavors.yml~", "flavors.yml.orig", "flavors.xlsx", "~$flavors.csv", "#flavors.yml#", "._flavors.yml"]
    steps = [{"interface": "bios", "step": "factory_reset", "priority": 150, "args": {}}]
    templates = {"deploy_templates.yml": [{"name": "CUSTOM_A", "steps_src": "reset.json"}], "reset.json": steps}
    assert site_findings(site, FLAVORS | templates | dict.fromkeys(names, "{")) == []


def test_two_spellings_of_one_file_are_never_joined_or_chosen_from(site):
    found = site_findings(site, FLAVORS | {"Flavors.csv": "Name\nb\n"}, ignore=["duplicate-name"])
    assert spots(found) == [("duplicate-name", "flavors.yml", None)]
    with pytest.raises(Failure, match=r"Flavors\.csv is another spelling"):
        core("site.folder").files_of(str(site))


@pytest.mark.parametrize("name", sorted(EVERY_FILE.keys() - {"flavors.yml"}))
@pytest.mark.parametrize(("content", "line"), [("a: 1\nb: [\n", 3), ("# nothing\n", None), ("just text", None)])
def test_a_file_that_cannot_be_read_is_one_finding_and_the_others_are_checked(site, name, content, line):
    found = site_findings(site, EVERY_FILE | BAD_FLAVOR | {name: content}, ignore=["unreadable-file"])
    assert sorted(spots(found)) == [("invalid-field", "flavors.yml", 1), ("unreadable-file", name, line)]


def test_the_total_of_a_spreadsheet_does_not_become_a_flavor(site):
    found = site_findings(site, {"flavors.csv": "Name,RAM\na,1\nb,2\nTotal,3\n"})
    assert spots(found) == [("unreadable-file", "flavors.csv", 4)]
    assert site_findings(site, {"flavors.csv": "Name,RAM\ntotal,3\na,1\n"}) == []


def test_a_pipe_a_dead_link_and_a_missing_file_of_steps_are_findings(site):
    os.mkfifo(site / "flavors.yml")
    (site / "node_traits.yml").symlink_to("gone")
    templates = [{"name": "CUSTOM_A", "steps_src": "a.yml"}, {"name": "CUSTOM_B", "steps_src": "b.yml"}]
    found = site_findings(site, {"deploy_templates.yml": templates, "b.yml": "[]"})
    assert spots(found) == [("unreadable-file", name, None) for name in ("flavors.yml", "a.yml", "node_traits.yml")]


def test_what_is_no_site_is_refused(site):
    write_site(site, {"galaxy.yml": "{}"})
    causes = {site: "holds no file of a site", site / "galaxy.yml": "is a file", site / "x": "No such file"}
    for path, cause in (causes | {"": "No site is named"}).items():
        with pytest.raises(Failure, match=cause):
            check_site(site, path=str(path))


def test_a_code_is_silenced_for_one_file_unless_it_would_stop_a_write(site):
    files = {"flavors.yml": "- {name: a, ram: lots, colour: red}", "deploy_templates.yml": "- {name: CUSTOM_A, x: 1}"}
    found = site_findings(site, files, ignore_in={"flavors": "unknown-field, invalid-field"})
    assert sorted(spots(found)) == [
        ("incomplete-template", "deploy_templates.yml", 1),
        ("invalid-field", "flavors.yml", 1),
        ("unknown-field", "deploy_templates.yml", 1),
    ]
    with pytest.raises(Failure, match="Did you mean flavors"):
        check_site(site, ignore_in={"flavours": []})


def bomb(first, levels):
    return "\n".join([f".0: &a0 {first}", *(f".{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(levels))])


@pytest.mark.parametrize("name", EVERY_FILE)
@pytest.mark.parametrize(
    ("content", "limit"),
    [(bomb("x", 9), "2,000,000 values"), (bomb("x" * 5000, 4), "more text than"), ("[" * 10_000, "32 levels")],
    ids=["values", "text", "depth"],
)
def test_every_file_is_held_to_the_limits(site, name, content, limit):
    (found,) = site_findings(site, {name: content})
    assert (found["code"], limit in found["message"]) == ("unreadable-file", True)


def test_a_list_may_stand_under_the_name_of_its_role_variable(site):
    templates = [{"name": "CUSTOM_A", "steps": [{"interface": "deploy", "step": "nope", "priority": 70, "args": {}}]}]
    lists = {
        "flavors.yml": ("flavors_catalog", [{"name": "a", "ram": "lots"}]),
        "deploy_templates.yml": ("deploy_templates_list", templates),
        "node_traits.yml": ("deploy_templates_node_traits", [{"nodes": "*", "traits": ["lower"]}]),
    }
    bare = site_findings(site / "bare", {name: entries for name, (_, entries) in lists.items()})
    named = site_findings(site / "named", {name: {key: entries} for name, (key, entries) in lists.items()})
    assert len(bare) >= len(lists)
    assert [(one["code"], one["key"]) for one in named] == [(one["code"], one["key"]) for one in bare]
