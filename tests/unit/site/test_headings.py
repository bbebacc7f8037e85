"""Node traits, host traits and servers among the other variables of a role."""

import pytest

from tests.support.modules import codes
from tests.support.sites import site_findings

KINDS = {
    "node_traits.yml": ("deploy_templates_node_traits", {"nodes": "a", "traits": ["CUSTOM_A"]}),
    "host_traits.yml": ("lab_host_traits", {"hosts": "a", "traits": ["CUSTOM_A"]}),
    "server_devices.yml": ("lab_servers", {"name": "a", "volumes": [{"volume": "v", "tag": "db"}]}),
}
OTHERS = {"lab_venv": "/opt", "ntp_servers": ["a"], "manage_node_traits": True, "flavors": [{"name": "a", "ram": 1}]}


@pytest.fixture(params=KINDS)
def kind(request, site):
    def found(content):
        return [one for one in site_findings(site, {request.param: content}) if one["code"] != "unused-trait"]

    return (found, *KINDS[request.param])


def test_other_variables_only_warn_and_the_list_is_read(kind):
    found, heading, entry = kind
    assert codes(found({heading: [entry], ".old": [entry], **OTHERS})) == ["unknown-field"] * len(OTHERS)
    assert "invalid-field" in codes(found({heading: [entry | {"stat": 1}], **OTHERS}))


def test_entries_under_another_key_and_fields_beside_the_list_are_errors(kind):
    found, heading, entry = kind
    for beside in ({"more": [entry]}, entry):
        assert "invalid-field" in codes(found({heading: [entry], **beside}))


def test_a_template_gets_one_message_with_the_way_out(kind):
    found, heading, entry = kind
    (fault,) = found({heading: [entry, "{{ other }}"], "other": entry})
    assert ("files are not templated" in fault["message"], f"{{{{ {heading} }}}}" in fault["message"]) == (True, True)
