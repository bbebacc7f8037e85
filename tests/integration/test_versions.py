"""The unit tests again, on the oldest and the newest supported ansible-core."""

import subprocess

import pytest
import yaml

from tests.environment import ROOT, ensure, run
from tests.support.playbooks import environment


@pytest.mark.parametrize("name", ["oldest", "newest"])
def test_the_unit_tests_pass(name, tmp_path):
    python = ensure(name)
    variables = {key: value for key, value in environment().items() if not key.startswith("PYTEST_")}
    command = [python, "-m", "pytest", "tests/unit", "-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path}/t"]
    done = subprocess.run(command, cwd=ROOT, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20000:] + done.stderr


def test_the_oldest_is_the_one_that_the_collection_asks_for():
    version = run(ensure("oldest"), "-c", "from ansible.release import __version__; print(__version__)")
    asked = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["requires_ansible"]
    assert asked == f">={version.rpartition('.')[0]}.0"
