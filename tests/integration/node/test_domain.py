"""The hypervisor's modules on a domain and a config drive that Nova has made."""

import shutil

import pytest

from tests.support.modules import call_module, codes, failure_of


@pytest.mark.long
def test_novas_tags_are_not_taken_for_none_and_its_drive_is_not_emptied(node, tmp_path):
    volume = {"uuid": node.project.add_volume("data"), "tag": "data"}
    guest = node.boot("db", image=node.image(bootable=False), volumes=[volume], config_drive=True)
    found = node.call_module("device_metadata_info", domains=[guest.id])
    assert (found["domains"][0]["devices"], codes(found["findings"])) == ([], ["nova-domain"])

    drive = shutil.copy(node.lab.state / "instances" / guest.id / "disk.config", tmp_path)
    _, result = failure_of("config_drive", path=drive, devices=found["domains"][0])
    assert codes(result["findings"]) == ["emptied-drive"]
    (diff, *_) = call_module("config_drive", check_mode=True, path=drive, devices=[], ignore=["emptied-drive"])["diff"]
    assert [device["tags"] for device in diff["before"]["devices"]] == [["data"]]
