"""What ansible-core does differently before 2.19, when it made every expression's result into text and back."""

import json

import pytest

from tests.support.devices import SimulatedHost
from tests.support.playbooks import ansible_playbook

pytestmark = [pytest.mark.controller, pytest.mark.long]

ADDRESS = "0000:0a:00.0"
TEMPLATE = "{{6*7}}"
# As in a deployment tool's inventory. None of them is ours, and none can be made into text and back.
UNRELATED = """
all:
  vars:
    api_address: "{{ set_by_a_later_play }}"
    renewal: 2027-01-01
    broken: "{{ lookup('ansible.builtin.file', 'not-on-this-controller') }}"
"""


@pytest.fixture
def fleet(providers, tmp_path):
    """Two hosts with a burned device each. The first one's cleaner fails, and its log's path looks like a template."""
    hosts = [SimulatedHost(tmp_path / name, [ADDRESS], name) for name in ("cmp_1", "cmp_2")]
    for host in hosts:
        providers.add(f"{host.name}_{ADDRESS.upper()}", reserved=1)
    inventory = hosts[0].inventory(hosts[1])
    settings = json.loads(inventory.read_text())
    odd = {"__ansible_unsafe": f"{tmp_path}/{TEMPLATE}"}
    first = {"one_time_use_profiles": hosts[0].profiles("exit 1"), "one_time_use_records_dir": odd}
    settings["compute"]["hosts"]["cmp_1"] |= first
    settings["compute"]["vars"] = {"metadata_datapath_become": False, "metadata_datapath_state_dir": str(tmp_path)}
    inventory.write_text(json.dumps(settings))
    (tmp_path / "unrelated.yml").write_text(UNRELATED)
    return "-i", inventory, "-i", tmp_path / "unrelated.yml"


def test_what_a_host_returns_stays_text_on_its_way_through_hostvars(lab, fleet):
    done = ansible_playbook("rackwright.openstack.reclaim_devices", *fleet, lab=lab, ANSIBLE_SHOW_CUSTOM_STATS=1)
    artifacts = done.stdout.partition("CUSTOM STATS")[2].partition("\nLosses\n")[0]
    assert (artifacts.replace(" ", "").count(TEMPLATE), "/42/" in done.stdout) == (3, False), done.stdout
    assert (artifacts.count("outcome: cleaned"), artifacts.count("outcome: failed")) == (1, 1), done.stdout


def test_an_audit_works_out_no_variable_but_its_own(lab, fleet, tmp_path):
    report = f"report_html={tmp_path}/audit.html"
    done = ansible_playbook("rackwright.openstack.audit", *fleet, "-e", report, lab=lab)
    assert (done.returncode, "cmp_2" in (tmp_path / "audit.html").read_text()) == (0, True), done.stdout
