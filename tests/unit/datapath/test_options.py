"""One parser judges the module's options and the site file, and names every mistake at once."""

from unittest import mock

import pytest

from tests.support import core
from tests.support.modules import failure_of
from tests.support.sites import site_findings

PORT = {"id": "p1", "instance_id": "i1", "project_id": "t", "mac": "fa:16:3e:00:00:01", "ip": "10.0.0.5"}
MISTAKES = {
    "provider_cidr": "10.0.0.0/31",
    "nova_metadata_port": 0,
    "timeout_server": "soon",
    "lease": 1,
    "ovs_run_dir": "run",
}


def keys_and_lines(findings):
    return sorted((finding["line"], finding["key"]) for finding in findings)


def test_five_mistakes_in_a_file_are_five_findings(tmp_path):
    text = "".join(f"{option}: {value}\n" for option, value in MISTAKES.items())
    assert keys_and_lines(site_findings(tmp_path / "site", {"metadata_datapath.yml": text})) == list(
        enumerate(MISTAKES, 1)
    )


def test_each_mistake_is_told_once_and_on_its_own_line(tmp_path):
    text = """
        tap: br-int
        metadata_datapath_lease: 1
        next_hops:
          - {network_id: red, ip: 10.0.0.2}
          - {network_id: blue}
        hosts:
          a: {nbthread: 2}
          b:
            maxconn: 0
            nova_host: http://nova
            ipv6: perhaps
    """
    assert keys_and_lines(site_findings(tmp_path / "site", {"metadata_datapath.yml": text})) == [
        (1, "tap"),
        (2, "lease"),
        (5, "next_hops"),
        (9, "maxconn"),
        (10, "nova_metadata_host"),
        (11, "ipv6"),
    ]


@pytest.mark.parametrize(
    ("state", "keys"),
    [
        ("present", [*MISTAKES, "metadata_proxy_shared_secret", "ports", "ignore"]),
        ("absent", ["ovs_run_dir", "ignore"]),
    ],
)
def test_the_module_names_all_its_bad_options_and_writes_nothing(tmp_path, state, keys):
    options = {"state": state, "state_dir": str(tmp_path / "state"), "ports": "p1", "ignore": ["nonsense"]}
    message, result = failure_of("metadata_datapath", **MISTAKES, **options)
    assert sorted(finding["key"] for finding in result["findings"]) == sorted(keys)
    assert (len(message.splitlines()), (tmp_path / "state").exists()) == (len(keys) + 1, False)


def test_a_bad_option_cannot_be_ignored(tmp_path):
    options = {"state_dir": str(tmp_path), "ovs_run_dir": str(tmp_path), "ports": [], "ignore": ["invalid-field"]}
    assert "secret is empty" in failure_of("metadata_datapath", **options)[0]


def test_the_ports_at_the_top_are_read_again_only_for_a_host_that_changes_their_range(tmp_path):
    hosts = {f"c{number}": {"nbthread": 2} for number in range(50)} | {"far": {"provider_cidr": "100.64.0.0/24"}}
    file = {"source": "list", "ports": [PORT | {"meta_ip": "100.100.0.9"}], "hosts": hosts}
    ports = core("datapath.parse.ports")
    with mock.patch.object(ports, "read_ports", wraps=ports.read_ports) as reading:
        (found,) = site_findings(tmp_path / "site", {"metadata_datapath.yml": file})
    assert (found["subject"], found["key"], reading.call_count) == ("p1 of far", "meta_ip", 2)
