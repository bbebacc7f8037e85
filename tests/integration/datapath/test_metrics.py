"""The reconciler's text file, as the real node_exporter reads it, and the example alerts in the real promtool."""

import json
import time

import pytest

from tests.environment import ROOT, run, unpacked
from tests.support.compute_host import until
from tests.support.datapath import DAMAGE, OURS, VM1, VM2, VM3, VM4, Reconciler, apply, converge, fingerprint, listed
from tests.support.modules import failure_of
from tests.support.node_exporter import scraped

PREFIX, ALERTS = "rackwright_metadata_", ROOT / "docs/examples/metadata-alerts.yml"


def says(path, *lines):
    until(lambda: path.exists() and all(f"{PREFIX}{line}\n" in path.read_text() for line in lines), 60, path.read_text)


def metrics_in(folder):
    found = scraped(folder)
    assert found["node_textfile_scrape_error"] == 0
    return {series.removeprefix(PREFIX): value for series, value in found.items() if series.startswith(PREFIX)}


@pytest.mark.host_code
def test_node_exporter_reads_ports_repairs_the_lease_and_haproxys_counts(host, tmp_path):
    guest, path, began = host.plug(VM1), tmp_path / "metadata.prom", int(time.time())
    host.plug_idle([VM2, VM3])
    host.vsctl("set", "Port", VM2.name, "tag=4095")
    options = {"ports": listed(VM1, VM2, VM4), "lease": 600, "metrics_file": str(path)}
    apply(host, **options)
    assert [guest.get(4)[0], guest.get(6)[0]] == [200, 200]
    host.nova.close()
    with Reconciler(host):
        says(path, "ports_served{} 1")
        host.plug_idle([VM4])  # no repair
        says(path, "ports_served{} 2", "repairs_total{} 0")
        assert guest.get(timeout=60)[0] == 503
        DAMAGE["flows swept"](host)
        says(path, "repairs_total{} 1", "reconciler_up{} 1")
    found = metrics_in(tmp_path)
    expected = {
        "reconciler_up": 0,
        "stepped_aside": 0,
        "ports_served": 2,
        'ports_not_served{reason="port-not-ready"}': 1,
        'ports_not_served{reason="not-listed"}': 1,
        'ports_not_served{reason="unsure-identity"}': 0,
        "repairs_total": 1,
        "lease_seconds": 600,
        "haproxy_up": 1,
        "haproxy_requests_total": 3,
        'haproxy_responses_total{code="2xx"}': 2,
        'haproxy_responses_total{code="5xx"}': 1,
        'haproxy_errors_total{kind="nova_unreachable"}': 1,
    }
    assert {name: found.get(name) for name in expected} == expected
    times = [found[f"{name}_timestamp_seconds"] for name in ("heartbeat", "last_pass", "lease_expiry")]
    assert [began <= one <= time.time() for one in (*times[:2], times[2] - 600)] == [True] * 3
    assert path.stat().st_mode & 0o777 == 0o644


def test_the_file_tells_of_trouble_follows_its_option_and_goes_with_the_datapath(host, tmp_path):
    first, second = tmp_path / "first.prom", tmp_path / "second.prom"
    apply(host, ports=[], lease=3, metrics_file=str(first))
    with Reconciler(host) as reconciler:
        says(first, "stepped_aside{} 0")
        apply(host, ports=[], lease=3, metrics_file=str(second))
        says(second, "stepped_aside{} 0")
        host.vsctl("set", "Bridge", "br-int", "external_ids:ovn-nb-cfg=7")
        says(second, "stepped_aside{} 1", "haproxy_up{} 0")
        apply(host, state="absent")
        assert reconciler.process.wait(60) == 0
    assert list(tmp_path.glob("*.prom*")) == []


def test_a_reconciler_that_cannot_work_says_so_and_a_lost_folder_stops_no_service(host, tmp_path):
    guest, path = host.plug(VM1), tmp_path / "folder/metadata.prom"
    before = fingerprint(host)
    for wrong, said in ((path, "must exist"), (tmp_path / "metadata.txt", "ends in .prom"), ("a.prom", "absolute")):
        assert said in failure_of("metadata_datapath", **host.options(ports=[], metrics_file=str(wrong)))[0]
    assert fingerprint(host) == before
    path.parent.mkdir()
    converge(host, ports=listed(VM1), metrics_file=str(path))
    host.stop_database()
    with Reconciler(host) as reconciler:
        says(path, "last_pass_timestamp_seconds{} 0", "reconciler_up{} 1")
        path.parent.rename(tmp_path / "gone")
        host.start_database()
        reconciler.says(f"Cannot write {path}")
        DAMAGE["flows swept"](host)
        until(lambda: host.flows("br-int", f"{OURS},tcp"))
        until(lambda: guest.identity(timeout=0.3) == VM1.instance_id)


@pytest.mark.long
def test_the_example_alerts_fire_for_a_killed_reconciler_and_not_for_a_live_one(host, tmp_path):
    path = tmp_path / "metadata.prom"
    apply(host, ports=[], lease=60000, metrics_file=str(path))
    with Reconciler(host) as reconciler:
        says(path, "ports_served{} 0")
        reconciler.until_quiet()
        written = path.stat().st_mtime
        until(lambda: path.stat().st_mtime > written, 120)  # with no event and no renewal
        reconciler.process.kill()
    found = metrics_in(tmp_path)

    def case(firing, pace=60, **changed):
        """promtool's clock starts at 0. With a pace of 0, the times stand still, as in the file of a dead one."""
        values = {name: f"{value:.0f}+0x30" for name, value in found.items()} | changed
        values |= dict.fromkeys(("heartbeat_timestamp_seconds", "last_pass_timestamp_seconds"), f"0+{pace}x30")
        expected = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing]
        query = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "25m"}
        return {
            "interval": "1m",
            "input_series": [{"series": f"{PREFIX}{name}", "values": text} for name, text in values.items()],
            "promql_expr_test": [query | {"exp_samples": expected}],
        }

    cases = [
        case([]),
        case(["MetadataReconcilerDown", "MetadataPassesFail"], pace=0),
        case(["MetadataReconcilerDown"], reconciler_up="0+0x30"),
        case(["MetadataSteppedAside"], stepped_aside="1+0x30"),
        case(["MetadataPortsNotServed"], **{'ports_not_served{reason="unsure-identity"}': "1+0x30"}),
        case([], **{'ports_not_served{reason="trunk-subport"}': "1+0x30"}),
        case(["MetadataRequestsFail"], **{'haproxy_responses_total{code="5xx"}': "0+5x30"}),
    ]
    (tmp_path / "cases.json").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": cases}))
    promtool = next(unpacked("prometheus").glob("usr/bin/promtool"))
    assert "SUCCESS" in run(promtool, "test", "rules", tmp_path / "cases.json")
