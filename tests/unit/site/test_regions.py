"""region_name, and a site's overrides for a region."""

import pytest

from tests.support import core, plugin
from tests.support.modules import Failure, failure_of
from tests.support.sites import playbook_options, run_variables, site_findings, site_variables, spots, write_site

REGIONS = {"site_regions": ["RegionOne", "RegionTwo"]}
TWO = "regions/RegionTwo"
SMALL = {"name": "small", "vcpus": 1, "ram": 512, "disk": 1}
BIOS = {"interface": "bios", "step": "factory_reset", "priority": 150, "args": {}}
LOGINS = ("site_preview", "nova_release", "ironic_release", "deploy_plan_info", "server_devices", "site_export")
ROLES = ("flavors", "aggregates", "deploy_templates", "one_time_use", "metadata_datapath")


def two_regions(site, settings=None, **files):
    own = {f"{TWO}/{name.replace('_yml', '.yml')}": content for name, content in files.items()}
    common = {"settings.yml": REGIONS | (settings or {}), "flavors.yml": [SMALL], f"{TWO}/.gitkeep": ""}
    return {"site": str(write_site(site, common | own))}


def read_in(region, site, kind, area):
    paths = playbook_options("files", {"site": str(site)}, {"region_name": region})[kind]
    files = [(path, (site / path).read_bytes()) for path in paths]
    return core(f"{area}.api").read_catalog(files, *{"deploy_templates": [()], "flavors": [None]}.get(area, []))


@pytest.mark.parametrize("source", ["-e", "settings", "inventory"])
def test_every_login_and_role_gets_the_region(site, source):
    region = {"region_name": "RegionTwo"}
    write_site(site, {"flavors.yml": [SMALL], **({"settings.yml": region} if source == "settings" else {})})
    variables = {"site": str(site), "flavor": "small", **(region if source == "inventory" else {})}
    extra = region if source == "-e" else {"region_name": ""} if source == "settings" else {}
    for term in (*LOGINS, "audit_info", "explain"):
        assert playbook_options(term, variables, extra)["region_name"] == "RegionTwo", term
    for role in ROLES:
        assert run_variables(variables, extra).for_role(role)["variables"]["rackwright_region"] == "RegionTwo", role


def test_a_connection_that_names_another_region_loses_only_to_the_command_line(site):
    connection, region = {"flavors_connection": {"region_name": "RegionOne"}}, {"region_name": "RegionTwo"}
    assert playbook_options("nova_release", connection, region)["region_name"] == "RegionTwo"
    assert playbook_options("nova_release", connection | region)["region_name"] == "RegionOne"
    stated = {"site": str(write_site(site, {"settings.yml": region}))}
    for variables, extra in (({}, connection | region), (stated | connection, {})):
        with pytest.raises(Failure, match="RegionTwo, and flavors_connection names another region"):
            playbook_options("nova_release", variables, extra)


def test_a_site_with_regions_is_not_applied_to_the_default_one_or_to_a_slip(site):
    variables = two_regions(site)
    for extra, message in (({}, "none is chosen. Give -e region_name"), ({"region_name": "RegionTow"}, "RegionTwo")):
        for term in ("deploy_plan_info", "server_devices", "audit_info"):
            with pytest.raises(Failure, match=message):
                playbook_options(term, variables, extra)
        for role in core("role_variables").ROLES:
            with pytest.raises(Failure, match=message):
                run_variables(variables, extra).for_role(role)


def test_a_flavor_takes_only_the_stated_fields_and_keys_from_its_region(site):
    specs = {"hw:cpu_policy": "dedicated", "hw:mem_page_size": "1GB", "hw:numa_nodes": "1"}
    own = [
        {"name": "small", "ram": 1024, "extra_specs": {"hw:mem_page_size": "2MB", "hw:numa_nodes": None}},
        {"name": "gpu", "state": "absent"},
        SMALL | {"name": "local", "profiles": ["pinned"]},
    ]
    two_regions(site, flavors_yml=own)
    common = [SMALL | {"extra_specs": specs, "access": ["tenant"]}, SMALL | {"name": "gpu"}]
    write_site(site, {"flavors.yml": {"flavors": common, "profiles": {"pinned": {"hw:cpu_policy": "dedicated"}}}})
    one, two = (read_in(region, site, "flavors", "flavors") for region in ("RegionOne", "RegionTwo"))
    assert [(it.name, it.ram, it.absent) for it in one.flavors] == [("small", 512, False), ("gpu", 512, False)]
    small, gpu, local = two.flavors
    assert (two.findings, small.vcpus, small.ram, small.access, gpu.absent) == ([], 1, 1024, ("tenant",), True)
    assert small.extra_specs == {"hw:cpu_policy": "dedicated", "hw:mem_page_size": "2MB"}
    assert local.extra_specs == {"hw:cpu_policy": "dedicated"}


def test_aggregates_and_templates_are_overridden_by_name(site):
    aggregate = {"name": "ssd", "hosts": ["one*"], "purge_hosts": False, "metadata": {"a": "1", "b": "2"}}
    template = {"name": "CUSTOM_A", "steps": [BIOS], "extra": {"by": "us"}}
    two_regions(
        site,
        aggregates_yml=[{"name": "ssd", "hosts": ["two*"], "metadata": {"b": None, "c": "3"}}],
        deploy_templates_yml=[{"name": "CUSTOM_A", "steps": [BIOS | {"priority": 140}]}],
    )
    write_site(site, {"aggregates.yml": [aggregate], "deploy_templates.yml": [template]})
    (ssd,) = read_in("RegionTwo", site, "aggregates", "aggregates").aggregates
    assert (ssd.hosts, ssd.purge_hosts, ssd.metadata) == (("two*",), False, {"a": "1", "c": "3"})
    catalog = read_in("RegionTwo", site, "deploy_templates", "deploy_templates")
    assert [(one.steps[0].priority, one.extra) for one in catalog.templates] == [(140, {"by": "us"})]
    assert catalog.findings == []


@pytest.mark.parametrize("kind", ["flavors", "aggregates", "deploy_templates"])
def test_a_slip_in_the_name_of_what_a_region_lacks_is_told(site, kind):
    two_regions(site, **{f"{kind}_yml": [{"name": name, "state": "absent"} for name in ("CUSTOM_GUP", "CUSTOM_OLD")]})
    write_site(site, {f"{kind}.yml": [{"name": "CUSTOM_GPU"}]})
    (found,) = read_in("RegionTwo", site, kind, kind).findings
    assert (found.subject, found.suggestion) == ("CUSTOM_GUP", "CUSTOM_GPU")


def test_a_finding_is_placed_in_the_file_that_states_its_key(site):
    own = "- name: small\n  extra_specs:\n    hw:cpu_polcy: shared\n- name: twice\n- name: twice\n"
    two_regions(site, flavors_yml=own)
    write_site(site, {"flavors.yml": "- name: small\n  hw:numa_node: 1\n- {name: twice}\n"})
    found = [(one["code"], one["file"], one["line"]) for one in site_findings(site, region_name="RegionTwo")]
    assert sorted(found) == [
        ("duplicate-name", f"{site}/{TWO}/flavors.yml", 5),
        ("unknown-key", f"{site}/flavors.yml", 2),
        ("unknown-key", f"{site}/{TWO}/flavors.yml", 3),
    ]


def test_a_regions_settings_win_and_only_add_to_holds(site):
    common = {"cloud": "one", "one_time_use_hold": ["a"], "one_time_use_keep_holds": True, "batch_size": 2}
    own = {"cloud": "two", "one_time_use_hold": ["b"], "one_time_use_keep_holds": False}
    variables = two_regions(site, common, settings_yml=own)
    one, two = (
        run_variables(variables, {"region_name": name}).for_role("one_time_use") for name in REGIONS["site_regions"]
    )
    assert (one["cloud"], one["variables"]["one_time_use_hold"]) == ("one", ["a"])
    assert (two["cloud"], two["variables"]["one_time_use_hold"]) == ("two", ["a", "b"])
    assert two["variables"]["one_time_use_keep_holds"] is True
    assert playbook_options("serial", variables, {"region_name": "RegionTwo"}) == ["2"]
    with pytest.raises(Failure, match="Give region_name"):
        site_variables(site, "one_time_use", "compute1")


def test_a_regions_nova_conf_wins_over_the_sites_scheduler(site):
    variables = two_regions(site, {"scheduler": {"enabled_filters": ["ComputeFilter"]}})
    write_site(site, {f"{TWO}/nova.conf": "[filter_scheduler]\n"})
    one, two = (playbook_options("audit_info", variables, {"region_name": name}) for name in REGIONS["site_regions"])
    assert (one["scheduler"], two["scheduler"]) == ({"enabled_filters": ["ComputeFilter"]}, f"{site}/{TWO}/nova.conf")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("regions/RegionTow/flavors.yml", [SMALL], "mistyped-file"),
        ("regions/RegionTwo.yml", [SMALL], "mistyped-file"),
        ("regions/regiontwo/flavors.yml", [SMALL], "mistyped-file"),
        ("regions/RegionOne", "../RegionTwo", "mistyped-file"),
        ("RegionOne/settings.yml", {"one_time_use_hold": ["a"]}, "mistyped-file"),
        (f"{TWO}/setting.yml", {"one_time_use_hold": ["a"]}, "mistyped-file"),
        (f"{TWO}/one_time_use.yml", {"hold": ["a"]}, "mistyped-file"),
        (f"{TWO}/settings.yml", {"region_name": "RegionOne"}, "invalid-field"),
        (f"{TWO}/settings.yml", {"flavors_prune": True}, "invalid-field"),
    ],
)
def test_a_slip_in_a_region_stops_the_check_and_the_hosts(site, name, content, code):
    variables = two_regions(site)
    write_site(site, {name: content})
    assert [(one["severity"], one["code"]) for one in site_findings(site, region_name="RegionTwo")] == [("error", code)]
    with pytest.raises(Failure, match="nothing was written"):
        run_variables(variables, {"region_name": "RegionTwo"}).for_role("one_time_use")


def test_a_folder_called_regions_counts_only_with_the_list(site):
    write_site(site, {"flavors.yml": [SMALL], f"{TWO}/flavors.yml": [SMALL]})
    assert spots(site_findings(site)) == [("unknown-file", "RegionTwo", None)]
    assert playbook_options("files", {"site": str(site)})["flavors"] == [f"{site}/flavors.yml"]
    assert spots(site_findings(site, region_name="RegionTwo")) == [("mistyped-file", "RegionTwo", None)]
    (site / "regions").rename(site / "region")
    assert spots(site_findings(site, {"settings.yml": REGIONS})) == [("invalid-field", "settings.yml", 2)]


def test_the_check_covers_every_region_with_its_own_settings_unless_one_is_chosen(site):
    variables = two_regions(site, {"region_name": "RegionOne"}, settings_yml={"openstack_release": "epoxy"})
    options = playbook_options("site_check", variables)
    assert (options["region_name"], "release" in options) == ("RegionOne", False)
    assert [(one["region_name"], one["release"]) for one in options["other_regions"]] == [("RegionTwo", "2025.1")]
    assert "other_regions" not in playbook_options("site_check", variables, {"region_name": "RegionOne"})


def test_the_holds_of_a_region_that_is_not_listed_are_not_lost(site):
    write_site(site, {"one_time_use.yml": {"hold": ["a"]}, f"{TWO}/settings.yml": {"one_time_use_hold": ["b"]}})
    with pytest.raises(Failure, match=r"would not be held\. List all regions"):
        run_variables({"site": str(site)}).for_role("one_time_use")


def test_a_regions_folder_is_no_site(site):
    two_regions(site, flavors_yml=[SMALL])
    assert [one["severity"] for one in site_findings(site / TWO)] == ["error"]
    with pytest.raises(Failure, match=f"Name {site} as the site, with region_name=RegionTwo"):
        run_variables({"site": f"{site}/{TWO}/"}, {"flavors_prune": True}).for_role("flavors")
    (site / "settings.yml").unlink()
    assert site_findings(site / TWO) == []


def test_the_sites_default_does_not_pass_over_the_inventorys_region(site):
    variables = two_regions(site, {"region_name": "RegionOne"})
    for role in ROLES:
        with pytest.raises(Failure, match=r"RegionOne in settings\.yml, and RegionTwo in the inventory"):
            run_variables(variables | {"region_name": "RegionTwo"}).for_role(role)
    for other in ("RegionOne", "eu-west-1"):
        assert playbook_options("nova_release", variables | {"region_name": other})["region_name"] == "RegionOne"


@pytest.mark.parametrize("role", ["one_time_use", "metadata_datapath"])
def test_the_command_line_moves_no_host_to_another_region(role):
    host = {f"{role}_connection": {"region_name": "RegionOne"}}
    assert run_variables(host, {"region_name": "RegionOne"}).for_role(role)["variables"]
    with pytest.raises(Failure, match="Leave this host out with --limit"):
        run_variables(host, {"region_name": "RegionTwo"}).for_role(role)


def test_a_regions_group_is_not_passed_over(site):
    variables, region = two_regions(site, settings_yml={"one_time_use_group": "two"}), {"region_name": "RegionTwo"}
    assert playbook_options("hosts", variables, region, role="one_time_use") == "two"
    assert run_variables(variables, region).for_role("one_time_use")["variables"]
    with pytest.raises(Failure, match="comes too late to choose"):
        run_variables(variables | region).for_role("one_time_use")


def test_no_region_overwrites_the_reports_of_another(site):
    common = {"report_prometheus": "out/cloud.prom", "report_json": "all.json", "report_html": "page.html"}
    variables = two_regions(site, common, settings_yml={"report_json": "two.json"})
    assert playbook_options("report", variables, {"region_name": "RegionTwo", "report_html": "mine.html"}) == {
        "prometheus": f"{site}/out/cloud.RegionTwo.prom",
        "json": f"{site}/{TWO}/two.json",
        "html": "mine.html",
    }
    assert playbook_options("report", variables)["json"] == f"{site}/all.json"


def test_what_every_region_overrides_is_not_held_against_the_site(site):
    def specs(value):
        return [{"name": "small", "hw:cpu_policy": value}]

    two_regions(site, flavors_yml=specs("shared"))
    write_site(site, {"flavors.yml": specs("by region")})
    check, options_of = core("site.check"), plugin("plugin_utils._arguments").options_of

    def messages():
        whole, *regions = (
            options_of(check.SiteCheckOptions, {"path": str(site), "fail_on_error": False, "region_name": name})
            for name in (None, *REGIONS["site_regions"])
        )
        others, extra = [(one, {}) for one in regions], core("site.settings").ExtraVars()
        result = check.check_site(whole, {}, lambda path, _: (site / path).read_bytes(), extra, others)
        return [one["message"].rpartition(". ")[2] for one in result["findings"]]

    assert messages() == ["This is in RegionOne."]
    write_site(site, {"regions/RegionOne/flavors.yml": specs("dedicated")})
    assert messages() == []


def test_nothing_is_exported_onto_a_site_with_overrides(site):
    two_regions(site, host_traits_yml=[])
    assert "Export to another folder" in failure_of("site_export", dest=str(site), overwrite=True, cloud="none")[0]


def test_the_filter_gives_no_files_without_the_regions(site):
    two_regions(site, flavors_yml=[SMALL])
    site_files = plugin("filter.site_files").site_files
    assert site_files(site, region_name="RegionTwo")["flavors"] == [f"{site}/flavors.yml", f"{site}/{TWO}/flavors.yml"]
    for region, words in ((None, "none is chosen"), ("RegionTow", "Did you mean RegionTwo")):
        with pytest.raises(Exception, match=words):
            site_files(site, region_name=region)
