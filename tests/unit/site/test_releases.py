"""What the parts of a site's run make of a release."""

from tests.support import core
from tests.support.modules import codes, failure_of
from tests.support.sites import playbook_options, site_findings, site_variables, write_site


def test_what_the_check_of_an_older_release_passes_does_not_stop_the_hosts(site):
    spec = [{"vendor_id": "8086", "product_id": "1520"}]
    files = {"one_time_use.yml": {"device_spec": spec, "aliases": [{"name": "nic", "vendor_id": "8086"}]}}
    assert [codes(site_findings(site, files, release=one)) for one in (2024.2, 2025.1)] == [[], ["not-in-release"]]
    assert site_variables(site, "one_time_use", "compute1") == {"one_time_use_device_spec": spec}


def test_nova_is_asked_for_the_devices_with_their_login_and_only_if_a_write_comes_before_them(site):
    variables = {"site": str(site), "flavors_connection": {"cloud": "other"}, "one_time_use_cloud": "theirs"}
    write_site(site, {"one_time_use.yml": {"device_spec": [{"address": "0000:0a:00.0", "one_time_use": True}]}})
    assert not playbook_options("asks_for_devices", variables)
    write_site(site, {"deploy_templates.yml": []})
    assert playbook_options("asks_for_devices", variables)
    assert playbook_options("devices_release", variables) == {"cloud": "theirs", "service": "nova"}
    found, *_ = site_findings(site, detected=[{"msg": "No login.", "optional": True}])
    assert (found["severity"], found["code"], "not checked" in found["message"]) == ("warning", "unknown-release", True)


def test_a_bad_release_is_told_before_the_devices_are_asked_for():
    assert "no supported OpenStack release" in failure_of("one_time_devices_info", cloud="no-such", release="zed")[0]


def test_the_metrics_name_the_release():
    text = core("reports.metrics").as_metrics([], {}, {"cloud": "a", "release": "2025.1", "release_source": "stated"})
    assert 'rackwright_release_info{cloud="a",release="2025.1",release_source="stated"} 1\n' in text
