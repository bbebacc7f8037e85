"""settings.yml: what it may hold, and what wins."""

import json
import re

import pytest
import yaml

from tests.environment import ROOT
from tests.support import core
from tests.support.modules import Failure
from tests.support.sites import playbook_options, run_variables, site_findings, site_variables, verdicts, write_site

RULES = core("site.setting_rules").rules()
OPT_INS = [
    *("flavors_prune", "flavors_replace", "deploy_templates_prune", "deploy_templates_force", "export_overwrite"),
    *("one_time_use_erase", "one_time_use_adopt", "one_time_use_force", "device_tags_prune", "device_tags_force"),
    *("server_devices_detach", "server_devices_recreate_ports", "one_time_use_end_holds", "one_time_use_retire"),
]
LOSSES = [
    *({name: ["a"] if RULES[name]["type"] != "bool" else "yes"} for name in OPT_INS),
    {"Flavors-Prune": True},
    {"metadata_datapath_state": "Absent"},
    {"guest_device_roles_state": "absent"},
    {"rackwright_require_preview": False},
    {"previewed_revision": "a1"},
    *({"site_ignore": f"no-host, {code}"} for code in ("unmatched-hold", "mistyped-file", "mistyped-variable")),
    {"one_time_use_ignore": ["never-burned"]},
    {"flavors_ignore": ["mistyped-field"]},
    {"metadata_datapath_options": {"ignore": ["mistyped-variable"]}},
    {"server_devices_connection": {"detach": True}},
    {"flavors_connection": {"overwrite": True}},
    *({name: "a"} for name in ("one_time_use_host", "metadata_datapath_host", "flavors_src")),
    {"one_time_use_records_dir": "/elsewhere"},
    *({name: "a"} for name in ("ansible_host", "tower_project_revision")),
]


def run(site, settings, extra=None, files=None, **inventory):
    write_site(site, {"settings.yml": settings, **(files or {})})
    return run_variables({"site": str(site), **inventory}, extra)


def findings(site, settings, extra=None, **inventory):
    return core("findings").as_dicts(run(site, settings, extra, **inventory).findings())


@pytest.mark.parametrize("settings", LOSSES, ids=json.dumps)
def test_it_cannot_allow_a_loss_unless_the_run_gives_that_very_value(site, settings):
    (name,) = settings
    assert [(one["severity"], one["line"]) for one in findings(site, settings)] == [("error", 2)]
    assert run(site, settings).get(name) != settings[name]
    assert len(findings(site, settings, {name: "other"})) == 1
    assert findings(site, settings, settings) == []
    for role in core("role_variables").ROLES:
        with pytest.raises(Failure, match=r"nothing was written.*\n.*settings\.yml:2"):
            run(site, settings).for_role(role)


def test_a_false_value_is_fine_and_a_blank_name_leaves_each_host_its_own(site):
    settings = dict.fromkeys(OPT_INS, False) | {"rackwright_require_preview": True, "one_time_use_host": ""}
    found = run(site, settings, one_time_use_erase=True, one_time_use_host="own").for_role("one_time_use")["variables"]
    assert (found["one_time_use_erase"], found["one_time_use_retire"], "one_time_use_host" in found) == (
        False,
        [],
        False,
    )


def test_it_takes_the_default_of_every_role_variable(site):
    defaults = {}
    for path in (ROOT / "roles").glob("*/defaults/main.yml"):
        defaults |= yaml.safe_load(path.read_text())
    assert (len(defaults) > 50, findings(site, defaults)) == (True, [])


def test_it_knows_every_variable_that_the_manual_names():
    text = "".join((ROOT / "docs" / name).read_text() for name in ("sites.md", "audit.md", "reports.md"))
    prefixes = "|".join([*core("role_variables").ROLES, "server_devices", "report", "export"])
    named = set(re.findall(rf"`(?:-e )?((?:{prefixes})_[a-z_]+)[`=]", text))
    others = {"one_time_use_holds", "flavors_prune_patterns", "report_summary", "report_findings"}
    others |= {"report_changes", "report_review", "report_outcome"}  # artifacts, like the last two
    assert named - RULES.keys() <= others | {path.stem for path in (ROOT / "plugins/modules").iterdir()}


def test_all_mistakes_are_told_at_once_with_their_lines(site):
    text = """
        flavors_alow: [a]
        allow: [a]
        otu_holds: [a]
        colour: red
        batch_size: some
        one_time_use_concurrency: [4]
        flavors_validation: permisive
        cloud: "{{ lookup('env', 'CLOUD') }}"
        one_time_use_hold:
        site_ignore: [no-hots]
        flavors_connection: {region: a, region_nam: b}
        Batch-Size: 1
        .anchors: are free
        guest_device_roles_timeout: "010"
    """
    assert [(one["line"], one["suggestion"]) for one in findings(site, text)] == [
        *((1, "flavors_allow"), (2, "flavors_allow"), (3, "one_time_use_hold"), (4, None), (5, None), (6, None)),
        *((7, "permissive"), (8, None), (9, None), (10, "no-host"), (11, None), (11, "region_name"), (12, None)),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "metadata_datapath_secret: [31337]",
        "metadata_datapath_secert: 31337",
        "metadata_datapath_secret:31337",
        "{metadata_datapath_secret:31337, cloud: a}",
        "{metadata_datapath_secret 31337, cloud: a}",
        "metadata_datapath_secret: '{{ 31337 }}'",
        "metadata_datapath_secret: *31337",
        "cloud: a\n  metadata_datapath_secret:31337",
        "flavors_connection: {password 31337}",
        "flavors_connection: 'auth: {password: 31337}'",
    ],
)
def test_no_mistake_shows_a_secret(site, text):
    found = findings(site, text)
    assert (len(found), "31337" in json.dumps(found).replace(str(site), "")) == (1, False)


def test_a_file_that_the_run_was_given_whole_follows_ansibles_rules(site):
    path = write_site(site, {"settings.yml": "metadata_datapath_secret: !vault x\nown: 1"}) / "settings.yml"
    assert len(run_variables({"site": str(site)}).findings()) == 1
    assert run_variables({"site": str(site)}, {"own": 1}, [str(path)]).findings() == []
    text = "flavors_prune: yes\nown: {1: [0x10, '{{ a }}', null]}"
    assert findings(site, text, {"flavors_prune": True, "own": {1: [16, "{{ a }}", None]}}) == []


def test_an_extra_variable_wins_and_the_inventory_loses(site):
    settings = {"flavors_allow": "a:*, b:*", "cloud": "ours", "batch_size": 2, "one_time_use_group": "nvme"}
    inventory = {"site": str(write_site(site, {"Settings.JSON": settings})), "flavors_allow": ["c"], "cloud": "theirs"}

    def options(**extra):
        allow, cloud = map(playbook_options("audit_info", inventory, extra).get, ("allow", "cloud"))
        hosts = playbook_options("hosts", inventory, extra, role="one_time_use")
        return allow, cloud, hosts, playbook_options("serial", inventory, extra)

    assert options() == (["a:*", "b:*"], "ours", "nvme", ["2"])
    assert options(cloud="", batch_size=None, one_time_use_group="") == options(), "as AWX passes no answer"
    assert options(flavors_allow=["d"], cloud="e", batch_size=3, one_time_use_group="f") == (["d"], "e", "f", 3)


def test_a_roles_own_login_counts_unless_the_run_names_a_cloud(site):
    settings = {"cloud": "all", "one_time_use_cloud": "own"}
    assert [run(site, settings, flavors_cloud="old").login(role) for role in ("one_time_use", "flavors")] == [
        "own",
        "all",
    ]
    assert run(site, settings, {"cloud": "e"}).for_role("one_time_use")["variables"] == {"one_time_use_cloud": "e"}


def test_the_cloud_of_a_connection_that_the_run_gives_wins(site):
    for name in ("cloud", "flavors_cloud"):
        extra = {"flavors_connection": {"cloud": "staging"}}
        assert run(site, {name: "prod"}, extra).login("flavors") == "staging"
        assert run(site, {name: "prod"}, extra | {"cloud": "e"}).login("flavors") == "e"
        assert run(site, {name: "prod"}, {"flavors_connection": {"region_name": "a"}}).login("flavors") == "prod"


def test_it_only_adds_to_the_holds_and_no_extra_variable_hides_one(site):
    settings = {"one_time_use_hold": ["b"], "one_time_use_keep_holds": False}
    files, inventory = {"one_time_use.yml": "hold: [c]"}, {"one_time_use_hold": "a", "one_time_use_keep_holds": True}
    found = run(site, settings, None, files, **inventory).for_role("one_time_use")["variables"]
    assert found == {"one_time_use_hold": ["a", "b", "c"], "one_time_use_keep_holds": True}
    assert playbook_options("audit_info", {"site": str(site), **inventory})["hold"] == ["a", "b", "c"]
    assert site_variables(site, "one_time_use", "c1", one_time_use_hold=["a"]) == {"one_time_use_hold": ["a", "b", "c"]}
    for given, file in (("c", "settings"), ("b", "one_time_use")):
        with pytest.raises(Failure, match=rf"given both with -e and in \S+/{file}\.yml"):
            run(site, settings, {"one_time_use_hold": given}).for_role("one_time_use")
    assert (
        "one_time_use_hold"
        not in run(site, settings, {"one_time_use_hold": "c,b"}).for_role("one_time_use")["variables"]
    )


@pytest.mark.parametrize(
    ("limit", "pattern", "is_wider"),
    [
        *(("old.*", pattern, False) for pattern in ("old.*", "old.a", "old.a*", "old.?")),
        *(("old.*", pattern, True) for pattern in ("*", "old*", "old.a,new", [])),
        *(("old.?", "old.*", True), ("old.[a*]", "old.*", True), ("*a]*", "[ba]", True), ("", "a", True)),
        ("*", "[ab]", False),
    ],
)
def test_it_cannot_widen_the_inventorys_prune_pattern(site, limit, pattern, is_wider):
    for name in ("flavors_prune_pattern", "deploy_templates_prune_pattern"):
        assert [one["line"] for one in findings(site, {name: pattern}, **{name: limit})] == [2] * is_wider
        assert findings(site, {name: pattern}) == findings(site, {name: pattern}, {name: limit}) == []


def test_a_file_of_the_controller_is_named_from_the_site(site):
    settings = {
        "flavors_definitions_src": "own.yml",
        "report_html": "/a.html",
        "one_time_use_nova_conf": "nova.conf",
        "flavors_connection": {"cacert": "ca.pem", "region_name": "a"},
        "deploy_templates_list": [{"name": "A", "steps_src": "a.json"}],
    }
    assert list(map(run(site, settings).get, settings)) == [
        [f"{site}/own.yml"],
        "/a.html",
        "nova.conf",
        {"cacert": f"{site}/ca.pem", "region_name": "a"},
        [{"name": "A", "steps_src": f"{site}/a.json"}],
    ]


@pytest.mark.parametrize("name", ["setting.yml", "settings.yml.txt", "setings.json"])
def test_a_near_miss_of_its_name_stops_every_role(site, name):
    write_site(site, {"flavors.yml": "[]", name: "{}"})
    for role in core("role_variables").ROLES:
        with pytest.raises(Failure, match="Did you mean settings"):
            run_variables({"site": str(site)}).for_role(role)
    with pytest.raises(Failure, match="Did you mean settings"):
        site_variables(site, "one_time_use", "c1")


def test_the_settings_of_other_tools_are_no_near_miss(site):
    files = dict.fromkeys(("settings.yml", "settings.py", "settings/a.yml", "settings.prod.yml", "meetings.yml"), "{}")
    assert verdicts(site_findings(site, files)) == [("warning", "unknown-file", None)] * 2


def test_a_mistake_stops_a_play_that_might_otherwise_have_no_host(site):
    for name, key in (("settings.yml", "one_time_use_grup"), ("setting.yml", "one_time_use_group")):
        folder = write_site(site / key, {name: {key: "nvme"}})
        with pytest.raises(Failure, match="Did you mean"):
            playbook_options("hosts", {"site": str(folder)}, role="one_time_use")


def test_a_host_whose_datapath_nothing_describes_is_left_alone(site):
    def of(host, **inventory):
        files = {"metadata_datapath.yml": {"hosts": {"a": {"nbthread": 2}}}}
        found = run(site, "{}", None, files, inventory_hostname=host, **inventory).for_role("metadata_datapath")
        return found["left_alone"], found["variables"]

    options = {"nbthread": 2, "tap": "t"}
    assert of("a", metadata_datapath_options="tap: t") == (False, {"metadata_datapath_options": options})
    assert of("b", metadata_datapath_secret="s", metadata_datapath_source="host") == (True, {})
    assert of("b", metadata_datapath_nova_host="nova") == of("b", metadata_datapath_state="absent") == (False, {})
    assert not run_variables({}).for_role("metadata_datapath")["left_alone"]


def test_without_a_site_the_playbooks_see_no_files_and_export_needs_no_folder(site):
    assert playbook_options("files", {}) == {kind: [] for kind in core("site.folder").KINDS}
    assert playbook_options("site_export", {"site": f"{site}/new"}) == {"dest": f"{site}/new"}
    for term in ("audit_info", "deploy_plan_info"):
        with pytest.raises(Failure, match="No such file"):
            playbook_options(term, {"site": f"{site}/new"})


def test_a_reading_is_kept_until_a_file_of_the_site_changes(site):
    def fingerprint(files):
        return core("site.folder").Folder(str(write_site(site, files))).fingerprint()

    first = fingerprint({"settings.yml": "{}", "ansible.log": "a"})
    assert fingerprint({"ansible.log": "ab"}) == first
    edited = fingerprint({"settings.yml": "one_time_use_hold: [a]"})
    assert first != edited != fingerprint({"holds.yml": "hold: [a]"})


def test_a_location_in_the_inventory_is_no_site_where_nothing_is_erased():
    lenient = {"site_may_be_a_location": True}
    assert [run_variables(lenient | {"site": one}).path for one in ("london", {"name": "london"})] == ["", ""]
    assert run_variables(lenient | {"site": "sites/lodnon"}).path == "sites/lodnon"
    assert run_variables(lenient, {"site": "lodnon"}).path == run_variables({"site": "lodnon"}).path == "lodnon"
    assert "site_may_be_a_location" not in (ROOT / "playbooks/reclaim_devices.yml").read_text()


@pytest.mark.parametrize("written", ["2025.1", "'2025.1'", "Epoxy"])
def test_the_release_and_the_deployment_reach_every_role_and_module(site, written):
    given = run(site, f"openstack_release: {written}\nopenstack_deployment: Kolla\n", {}, {"flavors.yml": "[]"})
    named = {"openstack_release": "2025.1", "openstack_deployment": "kolla-ansible"}
    assert given.for_role("flavors")["variables"] == named
    for term in ("site_check", "audit_info", "site_export", "deploy_plan_info", "nova_release", "ironic_release"):
        assert playbook_options(term, {"site": str(site)}, {"openstack_release": ""})["release"] == "2025.1"
        assert playbook_options(term, {"site": str(site)}, {"openstack_release": 2026.1})["release"] == 2026.1


@pytest.mark.parametrize(
    ("setting", "listed", "suggestion"),
    [
        ("openstack_release: 2023.2", "2024.1, 2024.2, 2025.1, 2025.2, 2026.1, 2026.2, or its name", None),
        ("openstack_release: epoxi", "2026.2", "epoxy"),
        ("openstack_deployment: [edpm]", "packages, kolla-ansible, openstack-ansible, edpm", None),
        ("openstack_deployment: edmp", "edpm", "edpm"),
    ],
)
def test_an_unknown_release_or_deployment_gets_the_supported_ones(site, setting, listed, suggestion):
    (found,) = findings(site, f"cloud: a\n{setting}\n")
    assert (found["line"], listed in found["message"], found["suggestion"]) == (2, True, suggestion)


def test_a_blank_extra_variable_cannot_hide_the_deployment(site):
    with pytest.raises(Failure, match="openstack_deployment is given both"):
        run(site, {"openstack_deployment": "edpm"}, {"openstack_deployment": ""}, {"flavors.yml": "[]"}).for_role(
            "flavors"
        )


@pytest.mark.parametrize(
    ("key", "good", "bad"),
    [
        ("timeout", "60", "soon"),
        ("verify", "no", "ca.pem"),
        ("endpoint_type", "internal", "Internal"),
        ("region_name", 1, ["a", "b"]),
        ("auth", {"password": "s3cret"}, "s3cret"),
        ("cloud", {"auth": {}}, ["s3cret"]),
        ("api_timeout", None, {}),
    ],
)
def test_a_connections_values_are_judged_and_not_shown(site, key, good, bad):
    assert site_findings(site, {"settings.yml": {"flavors_connection": {key: good}}}) == []
    (found,) = site_findings(site, {"settings.yml": {"flavors_connection": {key: bad}}})
    assert f"{key} in flavors_connection cannot take this value" in found["message"]
    assert "s3cret" not in str(found)
