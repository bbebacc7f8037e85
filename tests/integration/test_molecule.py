"""Each role's molecule scenario, on the lab."""

import subprocess

from tests.environment import ROOT
from tests.support.playbooks import BIN, environment


def molecule(scenario, lab, scratch):
    variables = environment(lab, MOLECULE_GLOB="tests/molecule/*/molecule.yml", MOLECULE_EPHEMERAL_DIRECTORY=scratch)
    del variables["ANSIBLE_CONFIG"]
    command = [BIN / "molecule", "test", "--scenario-name", scenario]
    done = subprocess.run(command, cwd=ROOT, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_flavors(lab, nova, tmp_path):
    molecule("flavors", lab, tmp_path)
    assert sorted(nova.flavors()) == ["m1.grown", "m1.new", "other"]


def test_deploy_templates(lab, ironic, tmp_path):
    ironic.add_node("metal1", ["CUSTOM_OTHER"])
    molecule("deploy_templates", lab, tmp_path)
    assert ironic.node_traits() == {"metal1": ["CUSTOM_OTHER", "CUSTOM_SITE_HT_OFF"]}
