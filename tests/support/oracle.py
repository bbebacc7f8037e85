"""Ask OpenStack's own code, which lives in the lab's environment."""

import json
import subprocess

from tests.environment import ROOT
from tests.lab import lab_python


def ask(script, question):
    command = [lab_python(), "-W", "ignore", ROOT / "tests/oracles" / f"{script}.py"]
    done = subprocess.run(command, input=json.dumps(question), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
