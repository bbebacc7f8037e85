"""The text file for Prometheus, as the real node_exporter reads it."""

import os

from tests.support.node_exporter import scraped
from tests.support.reports import everything, report, verdict

ODD = 'a"b\\c\nd}'


def test_node_exporter_takes_capacity_the_pool_and_the_datapath(tmp_path):
    findings, sections = everything()
    sections["fit"] = [*sections["fit"][-3:], verdict(ODD, {"cmp1": 2}), verdict(ODD, {"cmp1": 2})]
    report(findings, sections, prometheus=str(tmp_path / "a.prom"), about={"cloud": "a"})
    report([], {}, prometheus=str(tmp_path / "b.prom"), about={"cloud": "b"})
    found = scraped(tmp_path)
    assert found["node_textfile_scrape_error"] == 0
    expected = {
        'findings{cloud="a",severity="error"}': 1,
        'findings{cloud="b",severity="error"}': 0,
        'section_read{cloud="a",section="devices"}': 1,
        'section_read{cloud="b",section="devices"}': 0,
        'flavor_capacity{cloud="a",flavor="f.pinned"}': 0,
        'flavor_capacity{cloud="a",flavor="g.roomy"}': 5,
        'flavor_hosts{cloud="a",flavor="g.roomy"}': 2,
        'flavor_unchecked{cloud="a",flavor="h.unsure"}': 1,
        r'flavor_capacity{cloud="a",flavor="a\"b\\c\\nd}"}': 2,
        'devices{cloud="a",resource_class="CUSTOM_NVME",state="burned"}': 1,
        'devices{cloud="a",resource_class="CUSTOM_GPU",state="burned"}': 0,
        'devices_held{cloud="a",resource_class="CUSTOM_GPU"}': 1,
        'datapath_healthy{cloud="a",host="cmp1"}': 1,
        'datapath_ports{cloud="a",host="cmp1"}': 2,
        'datapath_haproxy_up{cloud="a",host="cmp2"}': 0,
        'datapath_healthy{cloud="a",host="cmp3"}': None,
        'datapath_read{cloud="a",host="cmp4"}': 0,
    }
    assert {series: found.get(f"rackwright_{series}") for series in expected} == expected


def test_a_second_run_changes_nothing_but_the_files_time(tmp_path):
    path = tmp_path / "cloud.prom"
    report([], prometheus=str(path))
    os.utime(path, (0, 0))
    assert (report([], prometheus=str(path))["changed"], path.stat().st_mtime > 0) == (False, True)
