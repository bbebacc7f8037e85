"""The playbooks explain and audit, with the hosts of the lab in their inventory."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.lab.unlike_hosts import HOSTS
from tests.support.api import Requests
from tests.support.playbooks import ansible_playbook
from tests.support.recorded import libvirt
from tests.support.sites import write_site

PINNED = {"hw:cpu_policy": "dedicated"}


@pytest.fixture
def play(unlike, tmp_path):
    """Runs a playbook on a site that has the scheduler's own nova.conf."""
    lab = unlike.lab
    site = write_site(tmp_path / "site", {"settings.yml": {"openstack_deployment": "packages"}})
    shutil.copy(lab.etc / "nova.conf", site)
    hosts = {
        name: {"one_time_use_root": str(lab.root(name)), "scheduler_uri": str(lab.root(name) / "libvirt")}
        for name in HOSTS
    }
    shared = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable, "one_time_use_become": False}

    def run(playbook, *variables, unread=()):
        listed = {
            name: given | ({"scheduler_uri": "/nowhere"} if name in unread else {}) for name, given in hosts.items()
        }
        (tmp_path / "hosts.json").write_text(json.dumps({"compute": {"hosts": listed, "vars": shared}}))
        extra = [word for variable in (f"site={site}", *variables) for word in ("-e", variable)]
        with Requests(lab) as requests:
            done = ansible_playbook(
                f"rackwright.openstack.{playbook}",
                *("-i", tmp_path / "hosts.json", "-vvv", *extra),
                lab=lab,
                PYTHONPATH=Path(libvirt.__file__).parent,
            )
        assert requests.writes == []
        assert ("lab-password" in done.stdout, lab.metadata_secret in done.stdout) == (False, False)
        return done

    return run


def test_a_server_in_error_gets_its_funnel_and_each_hosts_cause(unlike, play):
    unlike.set_service("sriov", status="disabled", disabled_reason="disk swap")
    flavor = unlike.add_flavor("wide", PINNED, vcpus=11, ram=1024)
    assert unlike.boot("doomed", flavor)["status"] == "ERROR"
    done = play("explain", "server=doomed")
    text = done.stdout[done.stdout.index("TASK [Show the funnel]") :]
    assert done.returncode == 0, done.stdout[-5000:]
    for words in ("No valid host", "wide: no host takes it", "sriov is disabled: disk swap", "Nearest miss: smt"):
        assert words in text
    assert "has 10 free pinned CPUs, and 11 are needed" in text


@pytest.mark.long
def test_an_audit_reads_the_hosts_and_writes_capacity(unlike, play, tmp_path):
    unlike.add_flavor("pinned", PINNED, vcpus=2, ram=1024)
    unlike.add_flavor("plain")
    unlike.add_image("floating", hw_cpu_policy="shared")
    unlike.add_flavor("shared", {"hw:cpu_policy": "shared"})
    unlike.add_image("needs-pinning", hw_cpu_policy="dedicated")
    files = [f"report_prometheus={tmp_path / 'a.prom'}", f"report_json={tmp_path / 'a.json'}"]
    done = play("audit", *files, "site_ignore=never-burned", unread=["smt"])
    assert done.returncode == 0, done.stdout[-5000:]
    metrics = dict(line.rsplit(" ", 1) for line in (tmp_path / "a.prom").read_text().splitlines())
    labels = 'cloud="lab",region="RegionOne",flavor='
    assert [metrics[f'rackwright_flavor_unchecked{{{labels}"{name}"}}'] for name in ("plain", "pinned")] == ["0", "1"]
    assert int(metrics[f'rackwright_flavor_capacity{{{labels}"plain"}}']) > 0
    report = json.loads((tmp_path / "a.json").read_text())
    clashes = [one for one in report["findings"] if one["code"] == "image-conflict"]
    assert [(one["subject"], "needs-pinning" in one["message"]) for one in clashes] == [("shared", True)]
    assert report["scheduler_source"] == "stated"


@pytest.mark.long
@pytest.mark.parametrize(
    ("variables", "words"), [((), "Give either -e flavor=NAME or -e server=NAME"), (("flavor=plian",), "plain")]
)
def test_a_slip_is_no_answer(unlike, play, variables, words):
    unlike.add_flavor("plain")
    done = play("explain", *variables)
    assert (done.returncode, words in done.stdout, "Show the funnel" in done.stdout) == (2, True, False)
