"""The playbooks that take a whole site."""

import shutil

from tests.environment import ROOT
from tests.support.api import Requests
from tests.support.playbooks import ansible_playbook

LOGIN = ("-e", "baremetal_cloud=lab-system")


def site(lab, folder, *flags):
    return ansible_playbook("rackwright.openstack.site", "-e", f"site={folder}", *LOGIN, *flags, lab=lab).stdout


def test_the_example_site_is_predicted_applied_and_planned_and_then_rests(lab, ironic):
    ironic.add_node("metal1")
    with Requests(lab) as requests:
        predicted = site(lab, "docs/examples/site", "--diff", "--check")
    assert (requests.writes, "hw:cpu_realtime_mask" in predicted) == ([], True)
    assert site(lab, "docs/examples/site", "--diff") == predicted
    assert (len(ironic.flavors()), len(ironic.templates()), len(ironic.node_traits()["metal1"])) == (5, 4, 5)
    assert "changed=0" in site(lab, "docs/examples/site")
    plans = ansible_playbook("rackwright.openstack.deploy_plans", *LOGIN, lab=lab).stdout
    assert ("CUSTOM_BM_CONFIG_RAID_DISK_STRIPE" in plans, "0 errors, 0 warnings" in plans) == (True, True)


def test_an_error_in_the_flavors_keeps_the_templates_from_being_written(lab, ironic, tmp_path):
    shutil.copy(ROOT / "docs/examples/site/deploy_templates.yml", tmp_path)
    shutil.copy(ROOT / "docs/examples/flawed/flavors.yml", tmp_path)
    assert ("failed=1" in site(lab, tmp_path), ironic.templates()) == (True, {})


def test_a_site_of_flavors_alone_needs_no_login_for_ironic(lab, nova, tmp_path):
    shutil.copy(ROOT / "docs/examples/site/flavors.yml", tmp_path)
    assert ansible_playbook("rackwright.openstack.site", "-e", f"site={tmp_path}", lab=lab).returncode == 0
    assert len(nova.flavors()) == 5


def test_a_folder_that_holds_no_site_is_refused(tmp_path):
    assert "holds neither flavors.yml" in site(None, tmp_path)
