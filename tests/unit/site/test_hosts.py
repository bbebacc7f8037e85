"""What the files for hosts say about one host."""

import json

import pytest

from tests.support.modules import Failure
from tests.support.sites import site_findings, site_variables, verdicts, write_site


def test_a_host_gets_the_top_then_its_groups_in_order_then_its_own_name(site):
    hosts = {"c1": {"maxconn": 400}, "edge": {"maxconn": 300, "nbthread": 2}, "c*": {"nbthread": "3"}}
    write_site(site, {"metadata_datapath.yml": {"maxconn": 100, "metadata_datapath_lease": "60", "hosts": hosts}})

    def of(*host, **inherited):
        variables = site_variables(site, "metadata_datapath", *host, **inherited)
        assert variables.pop("metadata_datapath_lease") == 60
        return variables["metadata_datapath_options"]

    assert of("c1", "edge") == {"maxconn": 400, "nbthread": 3}
    assert of("d1", "edge") == {"maxconn": 300, "nbthread": 2}
    assert of("d1", metadata_datapath_options={"maxconn": 1, "tap": "t"}) == {"maxconn": 100, "tap": "t"}


def test_a_host_that_the_file_does_not_name_gets_nothing(site):
    files = {"one_time_use.yml": {"aliases": [], "hosts": {"a": {"profiles": []}}}, "metadata_datapath.yml": {}}
    write_site(site, files)
    kinds = ("one_time_use", "metadata_datapath", "domain_device_tags")
    assert [site_variables(site, kind, "b") for kind in kinds] == [{}] * 3


def test_a_file_adds_to_the_holds_of_the_inventory(site):
    write_site(site, {"one_time_use.yml": "holds: c1_*"})
    for held in (["a", "b"], "a, b"):
        variables = site_variables(site, "one_time_use", "c1", one_time_use_hold=held)
        assert variables == {"one_time_use_hold": ["a", "b", "c1_*"]}


def test_what_yaml_would_alter_reaches_the_host_as_written(site):
    devices = "device_spec: {vendor_id: 8086, product_id: 0710, address: 0000:03:00.0}"
    domains = "fw_cfg: TRUE\ndomains: [{Domain: 010, tags: [{mac: 52:54:00:12:34:56, tag: no}]}]"
    assert site_findings(site, {"one_time_use.yml": devices, "domain_device_tags.yml": domains}) == []
    assert site_variables(site, "one_time_use", "a") == {
        "one_time_use_device_spec": [{"vendor_id": "8086", "product_id": "0710", "address": "0000:03:00.0"}]
    }
    assert site_variables(site, "domain_device_tags", "a") == {
        "device_tags_domains": [{"name": "010", "tags": [{"mac": "52:54:00:12:34:56", "tag": "no"}]}],
        "device_tags_fw_cfg": True,
    }


@pytest.mark.parametrize(
    ("file", "key", "variable"),
    [
        ("one_time_use", "erase", "one_time_use_erase"),
        ("one_time_use", "one_time_use_force", "one_time_use_force"),
        ("domain_device_tags", "prune", "device_tags_prune"),
        ("metadata_datapath", "state", "metadata_datapath_state"),
    ],
)
def test_a_file_cannot_opt_in(site, file, key, variable):
    (found,) = site_findings(site, {f"{file}.yml": {"hosts": {"a": {key: True}}}}, ignore=["invalid-field"])
    assert (found["severity"], f"Pass the variable {variable} " in found["message"]) == ("error", True)
    with pytest.raises(Failure, match=variable):
        site_variables(site, file, "a")


def test_two_groups_that_clash_only_together_fail_their_host(site):
    hosts = {"a": {"tap": "same"}, "b": {"metadata_bridge": "same"}}
    assert site_findings(site, {"metadata_datapath.yml": {"hosts": hosts}}) == []
    with pytest.raises(Failure, match="are the same"):
        site_variables(site, "metadata_datapath", "c1", "a", "b")


@pytest.mark.parametrize(
    "text",
    [
        "secret: *31337",
        "secret: !31337",
        "secret: [31337]",
        "secret:31337",
        "{secret:31337, nbthread: 1}",
        "secret: ' 31337'",
        "secert: 031337",
        "{secret: 31337, shared_secret: 031337}",
        "hosts: {a: 31337}",
        "{secret 31337, nbthread: 1}",
        "nova_metadata_host: nova\n  shared_secret:31337",
        "nbthread: 1\n  secret=31337",
        "secret: '{{ vault_31337 }}'",
    ],
)
def test_no_mistake_shows_a_secret(site, text):
    found = site_findings(site, {"metadata_datapath.yml": text})
    assert (len(found), "31337" in json.dumps(found).replace(str(site), "")) == (1, False)


def test_a_variable_in_a_setting_of_the_datapath_is_refused_and_not_sent_to_a_host(site):
    text = "state_dir: '{{ base }}/datapath'\nhosts:\n  c1:\n    secret: '{{ vault_secret }}'"
    found = site_findings(site, {"metadata_datapath.yml": text})
    assert [(one["severity"], one["line"], one["message"].split()[-1]) for one in found] == [
        ("error", 1, "metadata_datapath_state_dir."),
        ("error", 4, "metadata_datapath_secret."),
    ]
    with pytest.raises(Failure, match="files are not templated"):
        site_variables(site, "metadata_datapath", "c1")


def test_settings_that_reach_no_host_are_reported(site):
    files = {"domain_device_tags.yml": {"hosts": {name: {} for name in ("hv1", "rack1", "hv*", "rakc1", "db")}}}
    files["domain_device_tags.yml"]["fw_cfg"] = True
    files["one_time_use.yml"] = {"aliases": []}
    groups = {"rack1": ["hv1"], "db": ["db1"]}
    found = site_findings(site, files, hosts={"domain_device_tags": ["hv1"]}, groups=groups)
    assert verdicts(found) == [("warning", "no-host", "rack1"), ("warning", "no-host", None)]
    (found,) = site_findings(site, hosts={"domain_device_tags": [], "one_time_use": []})
    assert "the group hypervisors" in found["message"]
