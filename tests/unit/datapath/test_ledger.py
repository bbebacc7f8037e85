"""Meta IPs, and the formats in which a host stores them and its settings."""

import json
import random
from dataclasses import replace

import pytest

from tests.support import core
from tests.support.modules import Failure, module_named
from tests.support.proxy_host import provider_with

model, allocate, store = core("datapath.model"), core("datapath.plan.ledger").allocate, core("datapath.store")
REST = 100

LEDGER_OF_FORMAT_1 = {
    "rackwright-metadata-format": "1",
    "rackwright-meta-ip:100.100.0.2": "mac=fa:16:ee:00:00:02 port=gone instance=i0 project=t freed=1000",
    "rackwright-meta-ip:100.100.1.7": "mac=fa:16:ee:00:01:07 port=p1 instance=i1 project=t",
}
SETTINGS_OF_FORMAT_1 = """{"format": 1, "options": {
  "ignore": [], "provider_cidr": "100.100.0.0/16", "provider_vlan_id": 998, "provider_base_mac": "fa:16:ee:00:00:00",
  "tap": "tap-meta", "service_ip": "192.0.2.254", "service_ip6": "fe80::5:254", "ipv6": true,
  "nova_metadata_host": "127.0.0.1", "nova_metadata_port": 8775, "nova_metadata_protocol": "http",
  "metadata_proxy_shared_secret": "a secret", "auth_ca_cert": null, "nova_metadata_insecure": false,
  "nova_certificate_name": null, "nova_client_cert": null, "nova_client_priv_key": null, "haproxy_user": "haproxy",
  "haproxy_group": "haproxy", "log_target": "/dev/log", "log_facility": "local0", "log_level": "info", "maxconn": 4096,
  "nbthread": 1, "timeout_connect": "10s", "timeout_client": "30s", "timeout_server": "60s",
  "timeout_http_request": "10s", "guest_maxconn": 32, "guest_request_limit": 300, "lease": 120,
  "state_dir": "/var/lib/rackwright/metadata", "libvirt_uri": "qemu:///system", "next_hops": [], "reuse_after": 1200,
  "ports": [{"id": "p1", "instance_id": "i1", "project_id": "t", "mac": "fa:16:3e:00:00:01", "ip": "10.0.0.5"}],
  "integration_bridge": "br-int", "metadata_bridge": "br-meta", "ovs_run_dir": "/run/openvswitch", "ovsdb": null,
  "ovs_ofctl_command": ["ovs-ofctl"], "ovs_appctl_command": ["ovs-appctl"], "ip_command": ["ip"],
  "haproxy_command": ["haproxy"]}}"""


def port(number, instance=None):
    return model.Port(f"p{number}", instance or f"i{number}", "t", "fa:16:3e:00:00:01", "10.0.0.5")


@pytest.mark.parametrize("seed", range(20))
def test_no_address_is_shared_moved_or_reused_before_its_rest(seed):
    chance, small = random.Random(seed), provider_with(provider_cidr="100.100.0.0/28")
    stored, now, held, last_use = {"foreign": "kept"}, 0, {}, {}
    for _ in range(150):
        now += chance.randrange(40)
        last_use |= {ip: (owner, now) for owner, ip in held.items()}
        ports = [port(number, chance.choice([None] * 9 + ["heir"])) for number in range(16) if chance.random() < 0.6]
        allocation = allocate(ports, stored, small, REST, now)
        before, held = held, {(one.id, one.instance_id): one.meta_ip for one in allocation.ports}
        assert len(set(held.values())) == len(held) == len(ports) - len(allocation.findings)
        assert set(held.values()) <= {f"100.100.0.{number}" for number in range(2, 15)}
        for owner, ip in held.items():
            assert before.get(owner, ip) == ip
            last_owner, freed = last_use.get(ip, (owner, 0))
            assert last_owner == owner or now >= freed + REST
        stored = allocation.external_ids
        assert (stored["foreign"], allocate(ports, stored, small, REST, now).changes) == ("kept", [])
    assert len({owner for owner, _ in last_use.values()}) > 5


def test_a_fixed_ip_is_noted_for_as_long_as_its_meta_ip_is_in_use_or_rests():
    ledger, stored, noted = core("datapath.plan.ledger"), {}, []
    for now, numbers in ((0, [1]), (1, []), (REST, [2]), (2 * REST, [3])):
        allocation = allocate([port(number) for number in numbers], stored, provider_with(), REST, now)
        stored = ledger.noting_fixed_ips(allocation, provider_with()).external_ids
        noted.append(ledger.noted_fixed_ip(stored, port(1).id))
    assert noted == [port(1).ip] * 3 + [""]


def test_time_alone_changes_nothing():
    later = allocate([port(1)], LEDGER_OF_FORMAT_1, provider_with(), REST, 10**9)
    assert (later.changes, later.external_ids) == ([], LEDGER_OF_FORMAT_1)


def test_a_ledger_of_format_1_opens():
    placed = allocate([port(1), port(2)], LEDGER_OF_FORMAT_1, provider_with(), REST, 1050).ports
    assert [(one.meta_ip, one.meta_mac) for one in placed] == [
        ("100.100.1.7", "fa:16:ee:00:01:07"),
        ("100.100.0.3", "fa:16:ee:00:00:03"),
    ]


def test_settings_of_format_1_open(tmp_path):
    (tmp_path / "settings.json").write_text(SETTINGS_OF_FORMAT_1)
    settings = store.settings_of(store.load(tmp_path), tmp_path)
    assert (settings.ports, settings.lease, settings.proxy.secret) == ([port(1)], 120, "a secret")
    assert "a secret" not in repr(settings)


def test_settings_that_lack_a_newer_option_take_its_default(tmp_path):
    older = SETTINGS_OF_FORMAT_1.replace(' "guest_request_limit": 300,', "").replace('"ip_command": ["ip"],', "")
    (tmp_path / "settings.json").write_text(older)
    given = json.loads(older)["options"]
    assert not {"guest_request_limit", "ip_command"} & given.keys()
    settings = store.settings_of(store.load(tmp_path), tmp_path)
    assert (settings.proxy.guest_request_limit, settings.host.ip, settings.lease) == (300, ("ip",), 120)
    options = module_named("metadata_datapath").options(given)
    assert store.plan_save(tmp_path, options) == []
    (change,) = store.plan_save(tmp_path, replace(options, guest_request_limit=5))
    assert change.sides() == ({"guest_request_limit": 300}, {"guest_request_limit": 5})


def test_settings_are_still_written_as_format_1(tmp_path):
    sample = json.loads(SETTINGS_OF_FORMAT_1)
    store.save(tmp_path, module_named("metadata_datapath").options(sample["options"]))
    written = json.loads((tmp_path / "settings.json").read_text())
    assert (written["format"], {name: written["options"][name] for name in sample["options"]}) == (1, sample["options"])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"lease": 120', '"lease": "120"', "is damaged"),
        ('"ip_command": ["ip"]', '"ip_command": 1', "is damaged"),
        ('"metadata_proxy_shared_secret": "a secret",', "", "is damaged"),
        ('"lease": 120', '"lease": 1', "settings.json:\n.*lease is 1"),
    ],
)
def test_a_stored_option_that_cannot_be_used_gets_no_default(tmp_path, old, new, said):
    (tmp_path / "settings.json").write_text(SETTINGS_OF_FORMAT_1.replace(old, new))
    with pytest.raises(Failure, match=said):
        store.settings_of(store.load(tmp_path), tmp_path)


@pytest.mark.parametrize(
    ("content", "said"),
    [("", "is damaged"), ("[]", "is damaged"), ("[" * 10**5, "is damaged"), ('{"format": 2}', "Upgrade the")],
)
def test_settings_that_cannot_be_read(tmp_path, content, said):
    (tmp_path / "settings.json").write_text(content)
    with pytest.raises(Failure, match=said):
        store.load(tmp_path)


def test_a_new_secret_shows_as_a_change_and_no_more(tmp_path):
    (tmp_path / "settings.json").write_text(SETTINGS_OF_FORMAT_1)
    options = module_named("metadata_datapath").options(json.loads(SETTINGS_OF_FORMAT_1)["options"])
    assert store.plan_save(tmp_path, options) == []
    (change,) = store.plan_save(tmp_path, replace(options, metadata_proxy_shared_secret="another"))
    assert [list(side.values()) for side in change.sides()] == [["(the old one)"], ["(the new one)"]]
