"""Ask OpenStack's own code, which lives in the lab's environment."""

import json
import os
import subprocess

from tests.environment import ROOT
from tests.environment.older import NEWEST, OLDEST, RELEASES, code_of
from tests.lab import lab_python

from .sweeps import IS_FULL

JUDGED_RELEASES = RELEASES if IS_FULL else (OLDEST, NEWEST)


def ask(script, question, release=NEWEST):
    """A script's name starts with that of the service whose code it runs."""
    older = code_of(script.partition("_")[0], release)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(
        [lab_python(), "-W", "ignore", ROOT / "tests/oracles" / f"{script}.py"],
        input=json.dumps(question),
        env=variables | {"PYTHONPATH": str(older or "")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
