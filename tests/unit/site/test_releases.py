"""What the parts of a site's run make of a release."""

from tests.support import core
from tests.support.modules import codes, failure_of
from tests.support.sites import site_findings, site_variables


def test_what_the_check_of_an_older_release_passes_does_not_stop_the_hosts(site):
    spec = [{"vendor_id": "8086", "product_id": "1520"}]
    files = {"one_time_use.yml": {"device_spec": spec, "aliases": [{"name": "nic", "vendor_id": "8086"}]}}
    assert [codes(site_findings(site, files, release=one)) for one in (2024.2, 2025.1)] == [[], ["not-in-release"]]
    assert site_variables(site, "one_time_use", "compute1") == {"one_time_use_device_spec": spec}


def test_a_bad_release_is_told_before_the_devices_are_asked_for():
    assert "no supported OpenStack release" in failure_of("one_time_devices_info", cloud="no-such", release="zed")[0]


def test_the_metrics_name_the_release():
    text = core("reports.metrics").as_metrics([], {}, {"cloud": "a", "release": "2025.1", "release_source": "stated"})
    assert 'rackwright_release_info{cloud="a",release="2025.1",release_source="stated"} 1\n' in text
