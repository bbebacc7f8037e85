"""The examples of the modules that talk to a cloud, in check mode on the lab."""

import json

import pytest
import yaml

from tests.environment import ROOT
from tests.support.examples import examples_of
from tests.support.modules import Failure, call_module, errors

CLOUD_MODULES = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]["openstack"]
STAND_INS = {"mycloud-system": "lab-system", "mycloud": "lab", '"{{ ansible_play_hosts }}"': '["compute1"]'}
STAND_INS |= {
    '"research"': '"tenant"',
    '"availability_zone": "east", "scheduler": "/etc/kolla/config/nova.conf"': '"availability_zone": "nova"',
}
STEPS = [{"interface": "bios", "step": "factory_reset", "priority": 150, "args": {}}]
FLAVORS = ROOT / "docs/examples/site/flavors.yml"
# An example names servers and devices of its own cloud. That the lab lacks them is no fault of it.
NOT_IN_THE_LAB = {"unknown-inventory", "unknown-resource", "stale-generation"}


@pytest.mark.parametrize("name", CLOUD_MODULES)
def test_an_example_runs(name, lab, ironic):
    lab.start("cinder")
    if name == "flavor_fit_info":
        ironic.boot("db7", ironic.add_flavor("gpu.large"))
    if name == "flavor_restore":
        ironic.add_flavor("m1.old")
        call_module("flavors", flavors=[{"name": "m1.old", "state": "absent"}])
    for example in examples_of(name):
        text = json.dumps(example).replace('"steps_src": "raid1.json"', f'"steps": {json.dumps(STEPS)}')
        for written, meant in (STAND_INS | {"ubuntu-24.04": ironic.image}).items():
            text = text.replace(written, meant)
        options = json.loads(text)
        files = {"src": [(FLAVORS.name, FLAVORS.read_bytes())]} if "src" in options else {}
        try:
            call_module(name, check_mode=True, files=files, **options)
        except Failure as failure:
            codes = {error["code"] for error in errors(failure.result.get("findings", []))}
            if not codes or codes - NOT_IN_THE_LAB:
                raise
