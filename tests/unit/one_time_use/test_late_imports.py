"""On Python 3.9, two threads that import one file of a module's zip can get it half made."""

import json
import subprocess
import sys

import pytest

from tests.environment import ROOT
from tests.support.devices import SimulatedHost
from tests.support.scans import device

# Runs device_clean, and prints each file of the core that a thread was the first to import.
WATCHED_RUN = """
import json, sys, threading
from tests.support.modules import call_module

def note(event, arguments):
    if event == "exec" and threading.current_thread() is not threading.main_thread():
        print(arguments[0].co_filename.partition("/_core/")[2], end="")

sys.addaudithook(note)
try:
    call_module("device_clean", **json.loads(sys.argv[1]))
except Exception as error:
    print(error, file=sys.stderr)
"""


@pytest.mark.parametrize(
    "step",
    [
        {"step": "nvme_erase"},
        {"step": "nvme_health"},
        {"step": "pci_reset"},
        {"step": "command", "argv": ["false"], "driver": "nvme"},
        {"step": "command", "argv": ["false"], "driver": "other"},
    ],
    ids=str,
)
def test_no_thread_of_a_cleaning_is_the_first_to_import_a_file(tmp_path, step):
    burned = device("burned", 5)
    host = SimulatedHost(tmp_path / "host", [burned["address"]])
    profile = {"resource_class": burned["resource_class"], "steps": [step, {"step": "verify", "argv": ["false"]}]}
    options = json.dumps(host.options(profiles=[profile], devices=[burned]), default=str)
    done = subprocess.run([sys.executable, "-c", WATCHED_RUN, options], cwd=ROOT, capture_output=True, text=True)
    last = "verify" if step["step"] == "pci_reset" else step["step"]  # only a reset works on this made-up device
    assert (done.stdout, f"{last} failed" in done.stderr) == ("", True), done.stderr
