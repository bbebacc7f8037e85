"""A site's flavors against its aggregates, its host traits and its scheduler's settings."""

import pytest

from tests.support.modules import Failure, codes, errors
from tests.support.sites import (
    check_site,
    playbook_options,
    run_variables,
    site_findings,
    site_variables,
    spots,
    verdicts,
    write_site,
)

SPEC = "aggregate_instance_extra_specs:"
HELD, OTHER = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
HOSTS = {
    "aggregates.yml": [
        {"name": "db", "zone": "east", "hosts": ["h1"], "metadata": {"type": "database, cache", "cores": "32"}},
        {"name": "spare", "hosts": [], "metadata": {"type": "spare"}},
    ],
    "host_traits.yml": [{"hosts": "h1", "traits": ["CUSTOM_LICENSED"]}],
}
NOVA_CONF = "[database]\nconnection = mysql://nova:hunter2@db\n[filter_scheduler]\nenabled_filters = ComputeFilter{}\n"


def flavor(specs):
    return {"flavors.yml": [{"name": "f", "extra_specs": specs}]}


@pytest.mark.parametrize(
    ("key", "value", "code", "suggestion"),
    [
        (f"{SPEC}tpye", "database", "unmatched-spec", f"{SPEC}type"),
        (f"{SPEC}type", "databse", "unmatched-spec", "database"),
        (f"{SPEC}type", "Cache", "unmatched-spec", "cache"),
        (f"{SPEC}type", "<or> web <or> cahce", "unmatched-spec", "<or> web <or> cache"),
        (f"{SPEC}type", "spare", "unmatched-spec", None),
        (f"{SPEC}cores", "33", "unmatched-spec", None),
        (f"{SPEC}cores", ">= 64", "unmatched-spec", None),
        (f"{SPEC}gpu", "true", "unmatched-spec", None),
        ("trait:CUSTOM_LICENCED", "required", "unprovided-trait", "trait:CUSTOM_LICENSED"),
    ],
)
def test_what_no_stated_host_has_is_a_warning_with_what_was_meant(site, key, value, code, suggestion):
    found = site_findings(site, HOSTS | flavor({key: value}))
    assert (verdicts(found), spots(found)) == ([("warning", code, suggestion)], [(code, "flavors.yml", 5)])


@pytest.mark.parametrize(
    "files",
    [
        HOSTS | flavor({f"{SPEC}type": "cache", f"{SPEC}cores": ">= 16", f"{SPEC}availability_zone": "east"}),
        HOSTS | flavor({"trait:CUSTOM_OF_PROVIDER_YAML": "required", "trait:CUSTOM_LICENCED": "forbidden"}),
        flavor({f"{SPEC}tpye": "x", "trait:CUSTOM_LICENCED": "required"}),
    ],
)
def test_what_may_be_so_in_the_cloud_passes(site, files):
    assert site_findings(site, files) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [("bd", [("warning", "unknown-resource", "db")]), ("old", [("error", "unknown-resource", None)]), ("other", [])],
)
def test_an_assignment_is_held_against_the_aggregates(site, name, expected):
    listed = [{"name": "db"}, {"name": "old", "state": "absent"}]
    files = {"aggregates.yml": listed, "host_traits.yml": [{"aggregate": name, "traits": []}]}
    assert verdicts(site_findings(site, files)) == expected


def test_no_flavor_is_blamed_for_a_broken_list(site):
    files = {"aggregates.yml": [{"name": "db", "metadata": "x"}]} | flavor({f"{SPEC}type": "x"})
    assert codes(site_findings(site, files)) == ["invalid-field"]


@pytest.mark.parametrize(
    "source",
    [
        lambda text: {"nova.conf": text},
        lambda text: {"nova.conf": "[DEFAULT]\n", "settings.yml": "scheduler: etc/own.conf", "etc/own.conf": text},
        lambda text: {"settings.yml": {"scheduler": {"enabled_filters": text.rpartition("= ")[2].strip()}}},
    ],
)
def test_a_spec_or_an_isolation_that_no_enabled_filter_reads_is_a_warning(site, source):
    metadata = {"type": "db", "filter_tenant_id": "a" * 32}
    files = {"aggregates.yml": [{"name": "db", "metadata": metadata}]} | flavor(
        {f"{SPEC}type": "db", "hw:numa_nodes": 2}
    )
    found = site_findings(site / "off", files | source(NOVA_CONF.format("")))
    assert [(one["code"], one["key"]) for one in found] == [
        ("unread-spec", key) for key in (f"{SPEC}type", "hw:numa_nodes", "filter_tenant_id")
    ]
    filters = ",AggregateInstanceExtraSpecsFilter,AggregateMultiTenancyIsolation,NUMATopologyFilter"
    assert site_findings(site / "on", files | source(NOVA_CONF.format(filters))) == []
    assert site_findings(site / "unknown", files) == []


def test_a_nova_conf_that_cannot_be_read_is_an_error_only_if_it_was_named(site):
    files = flavor({}) | {"nova.conf": NOVA_CONF.format("\n  password = hunter2")}
    found = site_findings(site, files)
    assert (verdicts(found), "hunter2" in str(found)) == ([("warning", "unreadable-file", None)], False)
    for named in ("nova.conf", "missing.conf", {"enabled_filter": "a"}, ["a"]):
        found = site_findings(site, {"settings.yml": {"scheduler": named}})
        assert spots(errors(found)) == [("invalid-field", "settings.yml", 2)]


def test_the_text_of_a_nova_conf_in_place_of_its_name_is_not_quoted(site):
    text = NOVA_CONF.format("")
    for found in (
        site_findings(site / "option", flavor({}), scheduler=text),
        site_findings(site / "setting", flavor({}) | {"settings.yml": {"scheduler": text}}),
    ):
        assert "no file name" in errors(found)[0]["message"]
        assert "hunter2" not in str(found)


def test_a_nova_conf_alone_is_no_site(site):
    with pytest.raises(Failure, match="holds no file of a site"):
        check_site(site, {"nova.conf": "[DEFAULT]\n"})


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, "aggregates.yml") for name in ("aggregate.yml", "aggregates.csv", "aggregates.yml.txt")),
        ("openstack-host-aggregates.yml", "aggregates.yml"),
        ("host_trait.yml", "host_traits.yml"),
        *((name, None) for name in ("aggregates.sh", "aggregates.md", "aggregates/a.yml")),
    ],
)
def test_a_name_near_the_two_files_stops_no_site(site, name, meant):
    found = site_findings(site, flavor({}) | {name: "a: b"})
    assert verdicts(found) == ([("warning", "unknown-file", meant)] if meant else [])


def test_a_file_of_steps_is_not_taken_for_the_aggregates(site):
    steps = [{"interface": "raid", "step": "delete_configuration", "priority": 0, "args": {}}]
    files = {"deploy_templates.yml": [{"name": "CUSTOM_A", "steps_src": "aggregates.yml"}], "aggregates.yml": steps}
    assert [one["code"] for one in site_findings(site, files) if one["severity"] == "error"] == ["unreadable-file"]


def test_a_hold_in_the_file_of_aggregates_is_not_lost(site):
    write_site(site, {"aggregates.yml": {"hold_aggregates": [HELD]}})
    with pytest.raises(Failure, match="would not be held"):
        site_variables(site, "one_time_use", "c1")


@pytest.mark.parametrize("name", ["aggregates_prune", "aggregates_host_traits_prune", "aggregates_end_holds"])
def test_no_file_allows_a_loss(site, name):
    (found,) = site_findings(site, HOSTS | {"settings.yml": {name: True}})
    assert "a file cannot set" in found["message"]


def test_the_role_gets_the_sites_holds_and_the_login_of_the_flavors(site):
    settings = {"flavors_cloud": "one", "flavors_connection": {"region_name": "R2"}}
    write_site(site, HOSTS | {"one_time_use.yml": {"hold_aggregates": [HELD]}, "settings.yml": settings})
    given = {"site": str(site), "one_time_use_hold_aggregates": [OTHER]}
    result = run_variables(given).for_role("aggregates")
    variables = {"one_time_use_hold_aggregates": [OTHER, HELD], "aggregates_connection": {"region_name": "R2"}}
    assert (result["cloud"], result["variables"]) == ("one", variables)
    result = run_variables(given, {"aggregates_cloud": "two"}).for_role("aggregates")
    assert (result["cloud"], "aggregates_connection" in result["variables"]) == ("two", False)
    write_site(site, flavor({}))
    assert playbook_options("site_preview", given, {"aggregates_cloud": "two"})["other_login"]
    with pytest.raises(Failure, match="would be lost"):
        run_variables(given, {"one_time_use_hold_aggregates": ""}).for_role("aggregates")


@pytest.mark.parametrize(
    ("tags", "lists"),
    [
        ({}, ["aggregates_src", "flavors_src", "host_traits_src"]),
        ({"ansible_run_tags": ["flavors"]}, ["flavors_src"]),
        ({"ansible_run_tags": ["all"], "ansible_skip_tags": ["flavors"]}, ["aggregates_src", "host_traits_src"]),
    ],
)
def test_only_what_the_tags_will_apply_is_previewed(site, tags, lists):
    write_site(site, HOSTS | flavor({}) | {"nova.conf": "[DEFAULT]\n"})
    options = playbook_options("site_preview", {"site": str(site), "scheduler": "slurm", **tags})
    assert sorted(name for name in options if name.endswith("_src")) == lists
    assert options["scheduler"] == str(site / "nova.conf")
