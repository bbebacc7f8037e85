"""The lab keeps to loopback, and leaves nothing behind."""

import subprocess
import sys
import time
from pathlib import Path

from tests.environment import ROOT

OWNER = """
import sys
from tests.lab import Lab
lab = Lab(sys.argv[1])
lab.start("keystone")
print(*lab.pids(), flush=True)
input()
"""
LOOPBACK, LISTENING = "0100007F", "0A"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_every_service_starts_and_listens_on_loopback_alone(lab):
    lab.start()
    held = {link.resolve().name for pid in lab.pids() for link in Path(f"/proc/{pid}/fd").iterdir()}
    tables = [path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    addresses = [row[1].partition(":")[0] for row in rows if row[3] == LISTENING and f"socket:[{row[9]}]" in held]
    assert addresses == [LOOPBACK] * (len(lab.pids()) + 1)  # Nova has its metadata API too


def test_services_end_when_their_owner_is_killed(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER, tmp_path], cwd=ROOT, text=True, **pipes) as owner:
        pid = int(owner.stdout.readline())
        assert is_running(pid)
        owner.kill()
    for _ in range(100):
        if is_running(pid):
            time.sleep(0.1)
    assert not is_running(pid)
