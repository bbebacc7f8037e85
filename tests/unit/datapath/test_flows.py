"""metadata_flows, and the reading of ports that it shares with the module."""

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import plugin

flows = plugin("filter.metadata_flows").metadata_flows
PORT = {
    "id": "p1",
    "instance_id": "6f1b7e52-3c1d-4a8e-b0f4-92a7d5e3c410",
    "project_id": "tenant",
    "mac": "fa:16:3e:4a:fd:c1",
    "ip": "192.168.1.10",
    "vlan": 1,
    "ofport": 11,
    "meta_ip": "100.100.0.10",
    "meta_mac": "fa:16:ee:00:00:11",
}
OTHER = PORT | {"id": "p2", "vlan": 2, "ofport": 12, "meta_ip": "100.100.0.11", "meta_mac": "fa:16:ee:00:00:22"}


def refusal(ports, **options):
    with pytest.raises(AnsibleFilterError) as caught:
        flows(ports, **options)
    return str(caught.value)


def test_a_port_as_people_write_it_gives_the_same_flows():
    sloppy = {key.upper(): f" {value} " for key, value in PORT.items()} | {"MAC": "FA-16-3E-4A-FD-C1"}
    assert flows([sloppy, sloppy], tap_ofport="2") == flows([PORT])


def test_a_port_in_the_dead_vlan_has_no_flow():
    assert flows([PORT | {"vlan": 4095}]) == flows([])


def test_only_a_ports_flows_on_the_integration_bridge_are_leased():
    made = flows([PORT], lease=90)
    leased = [line for lines in made.values() for line in lines if "hard_timeout=90," in line]
    assert leased == made["integration"][1:]


@pytest.mark.parametrize("field", list(PORT))
@pytest.mark.parametrize("text", ["", "1,actions=NORMAL", "a\nb", "a b", None, ["x"], True])
def test_no_field_lets_text_into_a_flow(field, text):
    if text is True and field.endswith("id"):
        text = "x" * 65
    assert f": {field} is " in refusal([PORT | {field: text}])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("ip", "10.4.0.999"),
        ("ip", "10.0.0.0/8"),
        ("ip", "fe80::1%eth0"),
        ("mac", "01:00:5e:00:00:01"),
        ("vlan", 0),
        ("vlan", 4096),
        ("ofport", -1),
        ("ofport", 65534),
        ("meta_ip", "100.100.0.0"),
        ("meta_ip", "100.100.0.1"),
        ("meta_ip", "100.100.255.255"),
        ("meta_ip", "100.101.0.5"),
        ("meta_mac", "fa:16:ee:00:00:01"),
        ("next_hops", ["10.0.0.2", "10.0.0.2"]),
        ("next_hops", [{"ip": "10.0.0.2", "mca": "fa:16:3e:00:00:02"}]),
        ("next_hops", ["2001:db8::2"]),
    ],
)
def test_a_bad_port_is_named(field, value):
    message = refusal([PORT, OTHER | {field: value}])
    assert (f"p2: {field} " in message, "p1" in message) == (True, False)


@pytest.mark.parametrize("field", ["id", "vlan", "ofport", "meta_ip", "meta_mac"])
def test_two_ports_that_cannot_be_told_apart(field):
    assert flows([PORT, OTHER])
    assert "have the same" in refusal([PORT, OTHER | {field: PORT[field]}])


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("provider_cidr", "100.100.0.1/16"),
        ("provider_cidr", "100.100.0.0/31"),
        ("provider_cidr", "169.254.0.0/16"),
        ("provider_cidr", "fd00::/64"),
        ("provider_vlan_id", 4095),
        ("provider_base_mac", "fa:16:ee:00:10:00"),
        ("service_ip", "example.com"),
        ("service_ip6", "2001:db8::1"),
        ("tap", "tap meta"),
        ("lease", 70000),
        ("tap_ofport", 1),
        ("integration_patch_ofport", 0),
        ("integration_patch_ofport", 11),
        ("provider_cdir", "x"),
    ],
)
def test_a_bad_option_is_named(option, value):
    assert option in refusal([PORT], **{option: value})
