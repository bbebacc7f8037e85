"""Aggregates and host traits as parts of a site: the preview, the export, drift, and the playbook."""

import json

import pytest
import yaml

from tests.support.api import Requests
from tests.support.modules import call_module, codes
from tests.support.playbooks import ansible_playbook
from tests.support.sites import site_findings, write_site

SPEC = "aggregate_instance_extra_specs:type"
FILTERS = {"enabled_filters": ["ComputeFilter", "AggregateInstanceExtraSpecsFilter"]}
NOVA_CONF = """
    [database]
    connection = hunter2
    [filter_scheduler]
    enabled_filters = ComputeFilter,AggregateInstanceExtraSpecsFilter
"""
SIZE = {"vcpus": 1, "ram": 512, "disk": 1}


def preview(**options):
    found = call_module("site_preview", **{"scheduler": FILTERS, **options})["findings"]
    return sorted((one["code"], one["subject"]) for one in found)


def test_a_change_that_leaves_a_flavor_no_host_is_foretold(lab, nova):
    nova.add_aggregate("db", ["compute1"], type="db")
    nova.set_custom_traits("compute1", "CUSTOM_LICENSED")
    for name, specs in (("db", {SPEC: "db"}), ("win", {"trait:CUSTOM_LICENSED": "required"}), ("plain", {})):
        nova.add_flavor(name, specs)
    nova.add_flavor("hopeless", vcpus=9999)
    renamed, stripped = [{"name": "db", "metadata": {"type": "sql"}}], [{"hosts": "*", "traits": [], "state": "exact"}]
    new = {"name": "new", **SIZE, "extra_specs": {SPEC: "gpu", "trait:CUSTOM_NOT_MADE_YET": "required"}}
    with_a_home = {
        "aggregates": [{"name": "gpu", "hosts": ["compute1"], "metadata": {"type": "gpu"}}],
        "host_traits": [{"aggregate": "gpu", "traits": ["CUSTOM_NOT_MADE_YET"]}],
    }
    with Requests(lab) as requests:
        assert preview(aggregates=renamed, host_traits=stripped) == [("no-host", "db"), ("no-host", "win")]
        assert preview(aggregates=renamed, scheduler=None) == [("no-host", "db")]
        assert preview(aggregates=renamed, flavors=[{"name": "db", "extra_specs": {SPEC: "sql"}}]) == []
        assert preview(host_traits=stripped, flavors=[{"name": "win", "state": "absent"}]) == []
        assert preview(flavors=[{"name": "plain", "vcpus": 9999}, new]) == [("no-host", "new"), ("no-host", "plain")]
        assert preview(flavors=[new], **with_a_home) == []
    assert requests.writes == []
    call_module("host_traits", assignments=stripped)
    assert nova.boot("as foretold", nova.flavors()["win"]["id"])["status"] == "ERROR"


def test_a_preview_that_cannot_ask_says_so_and_one_of_no_change_asks_for_no_host(lab, nova):
    nova.add_flavor("old")
    assert preview(flavors=[{"name": "new", **SIZE}], cloud="lab-member") == [("not-audited", "preview")]
    assert preview(aggregates=[{"name": "x", "hosts": ["a b"]}]) == [("not-audited", "preview")]
    assert preview(other_login=True) == [("not-audited", "preview")]
    assert preview(aggregates=[{"name": "x", "hosts": ["compute2"]}]) == [("unknown-host", "x")]
    with Requests(lab) as requests:
        assert preview(flavors=[{"name": "old", "description": "Asks nothing new of a host"}]) == []
    assert (requests.to("placement", ""), requests.to("nova", "os-hypervisors")) == ([], [])


def test_an_export_applies_back_with_no_change_and_leaves_out_what_is_anothers(nova, hosts, tmp_path):
    hosts.enrol("conductor", "metal1", "ironic")
    nova.add_aggregate("no", ["b", "c"], availability_zone="1.10", ssd="yes", empty="")
    nova.add_aggregate("odd", [], text="{{ 6 * 7 }}")
    nova.add_aggregate("freepool", ["b"])
    for node in ("b", "c-kvm.lab.test", "metal1"):
        nova.set_custom_traits(node, "CUSTOM_A")
    result = call_module("site_export", dest=str(tmp_path / "site"))
    assert [(one["subject"], one["key"]) for one in result["findings"] if one["code"] == "invalid-field"] == [
        ("odd", "metadata")
    ]
    assert (result["exported"]["aggregates"], result["exported"]["host_traits"], site_findings(tmp_path / "site")) == (
        2,
        2,
        [],
    )
    texts = {kind: (tmp_path / f"site/{kind}.yml").read_bytes() for kind in ("aggregates", "host_traits")}
    assert yaml.safe_load(texts["host_traits"]) == [{"hosts": ["b", "c"], "traits": ["CUSTOM_A"], "state": "exact"}]
    for kind, text in texts.items():
        assert not call_module(kind, files={"src": [(f"{kind}.yml", text)]}, prune=True)["changed"]
    refused = call_module("site_export", dest=str(tmp_path / "member"), cloud="lab-member")["findings"]
    assert "aggregates and host traits" in [one["subject"] for one in refused if one["code"] == "not-audited"]


def test_drift_is_what_the_modules_would_do_and_what_nobody_states(nova, hosts):
    for name in ("listed", "pruned", "stray", "freepool"):
        nova.add_aggregate(name, ["b"])
    nova.set_custom_traits("b", "CUSTOM_STRAY", "CUSTOM_KEPT")
    options = {
        "aggregates": [{"name": "listed", "hosts": ["c"]}, {"name": "new"}],
        "host_traits": [{"aggregate": "listed", "traits": ["CUSTOM_A"]}],
        "prune_aggregates": ["pr*"],
        "keep_traits": ["CUSTOM_KEPT"],
    }
    audit = call_module("audit_info", drift=True, **options)
    assert [tuple(one.values()) for one in audit["sections"]["drift"]] == [
        ("aggregates", "listed", "update"),
        ("aggregates", "new", "create"),
        ("aggregates", "pruned", "delete"),
        ("aggregates", "stray", "unmanaged"),
        ("host_traits", "b", "unmanaged"),
        ("host_traits", "c", "update"),
    ]
    assert "does not state CUSTOM_STRAY, and" in json.dumps(audit["findings"])


@pytest.mark.long
def test_site_warns_before_it_writes_and_keeps_to_tags_and_to_the_inventorys_holds(lab, nova, tmp_path):
    nova.add_aggregate("db", ["compute1"], type="db")
    nova.add_flavor("db", {SPEC: "db"})
    held = nova("nova", "GET", "/os-aggregates")["aggregates"][0]["uuid"]
    files = {
        "host-aggregates.yml": {"openstack_host_aggregates": ["{{ db }}"], "db": {"name": "db", "hosts": []}},
        "host_traits.yml": [{"hosts": "compute1", "traits": ["CUSTOM_A"]}],
        "flavors.yml": [{"name": "db"}, {"name": "new", **SIZE}],
        "nova.conf": NOVA_CONF,
    }
    folder, report = write_site(tmp_path / "site", files), tmp_path / "report.json"
    inventory = write_site(
        tmp_path, {"hosts.json": {"compute": {"hosts": {"c1": {"one_time_use_hold_aggregates": [held]}, "c2": {}}}}}
    )

    def site(*flags):
        variables = ("-e", f"site={folder}", "-e", f"report_json={report}")
        output = ansible_playbook("rackwright.openstack.site", *variables, *flags, lab=lab).stdout
        return output, codes(json.loads(report.read_text())["findings"])

    output, found = site("--check", "-vvv")
    assert (found, "hunter2" in output, "failed=0" in output) == (["no-host"], False, True), output[-3000:]
    output, found = site("--tags", "flavors")
    assert (found, sorted(nova.flavors()), nova.aggregates()["db"][0]) == ([], ["db", "new"], ["compute1"]), output
    output, _ = site("-i", inventory / "hosts.json")
    assert ("on hold" in output, nova.aggregates()["db"][0]) == (True, ["compute1"]), output
    output, found = site("-i", inventory / "hosts.json", "--tags", "aggregates", "-e", "aggregates_end_holds=true")
    assert (found, nova.aggregates()["db"][0], "CUSTOM_A" in nova.traits("compute1")) == (["no-host"], [], True), output
    write_site(
        folder, {"host_traits.yml": [{"hosts": "compute2", "traits": []}], "flavors.yml": [{"name": "more", **SIZE}]}
    )
    with Requests(lab) as requests:
        assert site()[1] == ["unknown-host"]
    assert requests.writes == []
