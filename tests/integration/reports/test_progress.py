"""Progress reaches the output while the task still runs. Each task here cannot end until its line has been read."""

import json
import re
import subprocess
import sys
import threading

import pytest

from tests.environment import ROOT
from tests.support.devices import SimulatedHost
from tests.support.playbooks import BIN, CONTROLLER, environment, write_playbook
from tests.support.proxy import Proxy
from tests.support.scans import ADDRESS, device

PATIENCE = 120


def watch(command, pattern, release, **variables):
    """All the output. `release` is called at the first line that matches."""
    output = []
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    buffered = environment(PYTHONUNBUFFERED="", **variables)
    with subprocess.Popen(command, env=buffered, cwd=ROOT, text=True, **streams) as process:
        for line in process.stdout:
            output.append(line)
            if re.search(pattern, line):
                release()
    assert process.returncode == 0, "".join(output)
    return "".join(output)


@pytest.mark.controller
def test_a_cleaning_on_a_remote_host_tells_its_step(tmp_path):
    """The host is reached through Ansible's ssh plugin, and a stand-in for the ssh program."""
    host, gate, ssh = SimulatedHost(tmp_path / "host", [ADDRESS]), tmp_path / "gate", tmp_path / "ssh"
    ssh.write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    wait = f"for n in $(seq {10 * PATIENCE}); do test -e {gate} && exit 0; sleep 0.1; done; exit 1"
    task = {
        "rackwright.openstack.device_clean": host.options(profiles=host.profiles(wait), devices=[device("burned", 5)])
    }
    variables = {"ansible_ssh_executable": str(ssh), "ansible_python_interpreter": sys.executable}
    play = write_playbook(tmp_path / "play.json", [task], hosts="far", vars=variables)
    line = rf"^\[far\] device_clean: 0 of 1 devices done; {ADDRESS}, step 1 of 2 \(command\) \(\d+:\d\d\)$"
    output = watch(
        [CONTROLLER / "ansible-playbook", "-i", "far,", play, "-vvv"], line, gate.touch, ANSIBLE_PIPELINING=1
    )
    (file,) = set(re.findall(r"/tmp/rackwright-progress-\w+", output))
    assert (host.erasures(), (ROOT / file).exists(), "before_header: " in output) == ([ADDRESS], False, False)


@pytest.mark.long
@pytest.mark.controller
def test_creates_are_counted_in_the_output_of_a_job_which_ends_with_the_review(lab, nova, tmp_path):
    """Through ansible-runner, which gives AWX its output and its artifacts."""
    seen = threading.Event()

    def hold_the_third(request):
        is_third = request.method == "POST" and b'"f2"' in request.body
        return (400, None) if is_third and not seen.wait(PATIENCE) else request.forward()

    site = tmp_path / "site"
    site.mkdir()
    (site / "flavors.yml").write_text(
        json.dumps([{"name": f"f{n}", "vcpus": 1, "ram": 64, "disk": 1} for n in range(3)])
    )
    (tmp_path / "job/project").mkdir(parents=True)
    (tmp_path / "job/project/a.yml").write_text("- import_playbook: rackwright.openstack.site\n")
    with Proxy(lab.url("nova"), hold_the_third) as proxy:
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"lab": nova.through(proxy, "compute")}}))
        command = [
            BIN / "ansible-runner",
            "run",
            tmp_path / "job",
            "-p",
            "a.yml",
            "-i",
            "1",
            "--cmdline",
            f"-e site={site}",
        ]
        line = r"\[localhost\] flavors: 2 of 3 changes made \("
        output = watch(command, line, seen.set, lab=lab, OS_CLIENT_CONFIG_FILE=tmp_path / "clouds.yaml")
    events = [json.loads(path.read_text()) for path in (tmp_path / "job/artifacts/1/job_events").glob("*.json")]
    shown = "\n".join(event["stdout"] for event in sorted(events, key=lambda event: event["counter"]))
    last = "rackwright: 3 changes made (3 create)."
    assert (bool(re.search(line, shown)), shown.strip().endswith(last), output.strip().endswith(last)) == (True,) * 3
    (artifacts,) = (event["event_data"]["artifact_data"] for event in events if event["event"] == "playbook_on_stats")
    assert (artifacts["report_review"][:2], artifacts["report_review"][-1]) == (
        ["Changes made", "  create f0 (flavors)"],
        last,
    )
    assert ([one["name"] for one in artifacts["report_changes"]], artifacts["report_outcome"]["outcome"]) == (
        ["f0", "f1", "f2"],
        "complete",
    )
