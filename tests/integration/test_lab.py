"""The lab keeps to loopback, and leaves nothing behind."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.environment import ROOT

OWNER = """
import sys
from tests.lab import Lab
lab = Lab(sys.argv[1])
lab.start("keystone")
print(*lab.pids(), flush=True)
input()
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_every_service_starts_and_listens_on_loopback_alone(lab):
    lab.start()
    sockets = [one for pid in lab.pids() for one in psutil.Process(pid).net_connections("tcp")]
    addresses = [one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN]
    assert addresses == ["127.0.0.1"] * (len(lab.pids()) + 1)  # Nova has its metadata API too


def test_services_end_when_their_owner_is_killed(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER, tmp_path], cwd=ROOT, text=True, **pipes) as owner:
        pid = int(owner.stdout.readline())
        assert is_running(pid)
        owner.kill()
    for _ in range(600):
        if is_running(pid):
            time.sleep(0.1)
    assert not is_running(pid)
