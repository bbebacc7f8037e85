"""Run a role's molecule scenario. Those of host roles run their modules on HOST_PYTHON."""

import subprocess

from tests.environment import ROOT, system

from .playbooks import CONTROLLER, environment


def molecule(scenario, lab, scratch, **more):
    variables = environment(lab, MOLECULE_GLOB="tests/molecule/*/molecule.yml", MOLECULE_EPHEMERAL_DIRECTORY=scratch)
    del variables["ANSIBLE_CONFIG"]
    command = [CONTROLLER / "molecule", "test", "--scenario-name", scenario]
    variables |= {"HOST_PYTHON": system.host_python(), **more}
    done = subprocess.run(command, cwd=ROOT, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
