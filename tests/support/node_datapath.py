"""The metadata datapath on the compute node, for the tests beside the real nova-compute and Neutron agent."""

import json

import pytest

from tests.node import SERVICE, SERVICE6

from .compute_host import until
from .modules import Failure

UNIT, METRICS = "rackwright-metadata", "/run/metadata.prom"
PATIENCE = 300


def run_role(node, **variables):
    options = {"service_ip": SERVICE, "service_ip6": SERVICE6, "metrics_file": METRICS}
    extra = json.dumps({"metadata_datapath_options": options, **variables})
    return node.playbook("rackwright.openstack.metadata_datapath", "-e", extra)


def install(node, **variables):
    done = run_role(node, **variables)
    assert done.returncode == 0, done.stdout


def failure(node, **options):
    with pytest.raises(Failure) as caught:
        node.call_module("metadata_datapath", **options)
    return str(caught.value), caught.value.result


def health(node, port=None):
    return node.call_module("metadata_datapath_info", port=port)


def answered_by(guest, **options):
    """Which path answered, if any. An answer about another server fails the test."""
    answer = guest.ask(**{"timeout": 60} | options)
    if answer is None or answer.status != 200:
        return None
    assert answer.document["uuid"] == guest.id
    return answer.path


def until_answered_by(path, guest, families=(4, 6), **options):
    for family in families:
        until(lambda family=family: answered_by(guest, family=family, **{"timeout": 15} | options) == path, PATIENCE)


def until_logged(node, text, unit=UNIT):
    until(lambda: text in node.log(unit), PATIENCE, lambda: node.log(unit)[-6000:], pause=1)


def until_metric(node, line):
    path = node.path(METRICS)
    until(lambda: path.exists() and f"rackwright_metadata_{line}\n" in path.read_text(), PATIENCE, path.read_text, 0.5)


def until_active(node, port_id):
    until(lambda: node.project.port(port_id)["status"] == "ACTIVE", PATIENCE, pause=0.5)


def our_flows(node, match=""):
    mine = f"cookie=0x726b773100000000/0xffffffff00000000,{match}"
    return node.run("ovs-ofctl", "--no-stats", "dump-flows", "br-int", mine).splitlines()


def switch_state(node):
    """All that a run could have changed, but for the flows that the agent keeps changing."""
    tables = "ovs-vsctl --columns=name,external_ids,ports list Bridge | sort; ip -brief address; ss -Hltn sport = :80"
    return node.sh(f"{tables}; ls /var/lib/rackwright/metadata 2>/dev/null || true"), our_flows(node)
