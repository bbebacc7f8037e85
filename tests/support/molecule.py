"""Run a role's molecule scenario."""

import subprocess

from tests.environment import ROOT

from .playbooks import BIN, environment


def molecule(scenario, lab, scratch, **more):
    variables = environment(lab, MOLECULE_GLOB="tests/molecule/*/molecule.yml", MOLECULE_EPHEMERAL_DIRECTORY=scratch)
    del variables["ANSIBLE_CONFIG"]
    command = [BIN / "molecule", "test", "--scenario-name", scenario]
    variables |= more
    done = subprocess.run(command, cwd=ROOT, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
