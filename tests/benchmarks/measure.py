"""Time whole commands in turns, and report ratios against their targets."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from typing import NamedTuple

from tests.environment import CACHE, ROOT, pip
from tests.support.api import Requests
from tests.support.playbooks import BIN, environment, write_playbook

ROUNDS = 5
PEER = "ansible==14.5.0"  # holds openstack.cloud 2.6.0


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu: float  # seconds, with those of its children


class Bench:
    def __init__(self, lab, folder):
        self.lab, self.folder, self.missed = lab, folder, []
        paths = f"{ROOT / 'tests/collections'}:{_peer_collections()}"
        self._variables = environment(lab, ANSIBLE_COLLECTIONS_PATH=paths)

    def playbook(self, name, *tasks):
        return [BIN / "ansible-playbook", write_playbook(self.folder / f"{name}.play.json", list(tasks))]

    @property
    def empty_playbook(self):
        """One module that does nothing."""
        return self.playbook("empty", {"ping": {}})

    def once(self, command):
        with tempfile.TemporaryFile("w+") as output:
            began = time.perf_counter()
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(command, env=self._variables, **streams)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - began, status
            output.seek(0)
            cost = Cost(seconds, usage.ru_maxrss / 1024, output.read(), usage.ru_utime + usage.ru_stime)
        if status:
            sys.exit(cost.output)
        return cost

    def unchanged(self, command):
        cost = self.once(command)
        if "changed=0" not in cost.output:
            sys.exit(f"This run should have changed nothing:\n{cost.output}")
        return cost

    def in_turns(self, *commands, rounds=ROUNDS):
        """The median times and the highest peak of each."""
        results = [[self.once(command) for command in commands] for _ in range(rounds)]
        return [
            Cost(
                statistics.median(one.seconds for one in costs),
                max(one.megabytes for one in costs),
                costs[0].output,
                statistics.median(one.cpu for one in costs),
            )
            for costs in zip(*results, strict=True)
        ]

    def beside_peer(self, module, options, items, ours, *, least):
        """One run, because it takes minutes, and its loop averages out the noise."""
        with Requests(self.lab) as requests:
            peer = self.unchanged(self.playbook("peer", {f"openstack.cloud.{module}": options, "loop": items}))
        detail = f"{peer.seconds:.0f} s with {len(requests.lines)} requests, {ours.seconds:.2f} s"
        self.report(f"openstack.cloud.{module} / ours", peer.seconds / ours.seconds, least=least, detail=detail)

    def report(self, what, value, *, most=None, least=None, detail=""):
        met = (most is None or value <= most) and (least is None or value >= least)
        target = f"at most {most}" if most is not None else f"at least {least}" if least is not None else ""
        verdict = target and ("met" if met else "MISSED")
        print(f"  {what:<62}{value:7.2f}  {target:<13}{verdict:<8}{detail}", flush=True)
        self.missed += [] if met else [what]


def _peer_collections():
    home = CACHE / PEER.replace("==", "-")
    if not home.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            pip("download", "--no-deps", "--python-version=3.13", "--only-binary=:all:", "--dest", scratch, PEER)
            with zipfile.ZipFile(os.path.join(scratch, os.listdir(scratch)[0])) as wheel:
                names = [name for name in wheel.namelist() if name.startswith("ansible_collections/openstack/cloud/")]
                wheel.extractall(f"{scratch}/peer", names)
            os.rename(f"{scratch}/peer", home)
    return home
