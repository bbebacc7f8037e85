"""The role and its playbook."""

import json

import pytest

from tests.environment import system
from tests.support.domain_xml import disk, nic
from tests.support.molecule import molecule
from tests.support.playbooks import ansible_playbook

from .rig import MAC


@pytest.mark.host_code
def test_the_role(host):
    system.require(*system.DRIVE_IMAGES)
    guest = host.define(host.disk("vda", "root"), host.disk("vdb", "data"), nic(MAC))
    molecule(
        "device_tags",
        None,
        host.folder / "molecule",
        HYPERVISOR_URI=host.libvirtd.qemu_uri,
        HYPERVISOR_FOLDER=str(host.folder),
    )
    assert host.roles() == {"db": "data", "wan": MAC}
    assert str(host.folder / f"{guest.UUIDString()}.json") in guest.XMLDesc()


def test_the_playbook_takes_answers_as_text(host):
    host.define(disk("vda", "a"), disk("vdb", "b"))
    host.tag({"target": "vda", "tag": "old"})
    answers = {
        "device_tags_group": "localhost",
        "device_tags_uri": host.libvirtd.qemu_uri,
        "device_tags_domains": "- name: db1\n  tags: [{target: vdb, tag: new}]",
        "device_tags_prune": "yes",
        "device_tags_fw_cfg": "",
        "device_tags_fw_cfg_dir": str(host.files),
        "device_tags_become": "no",
    }
    done = ansible_playbook("rackwright.openstack.tag_devices", "--diff", "-e", json.dumps(answers))
    assert (done.returncode, host.roles()) == (0, {"new": "b"}), done.stdout
    assert "+++ after: db1: persistent tags" in done.stdout

    answers |= {"device_tags_domains": [{"name": "db1", "state": "absent"}]}
    answers |= {"device_tags_config_drives": f"db2: {host.folder}/db2.iso"}
    done = ansible_playbook("rackwright.openstack.tag_devices", "-e", json.dumps(answers))
    assert (done.returncode, host.roles()) == (2, {"new": "b"}), done.stdout
    assert "has to give each domain a path of its own" in done.stdout
